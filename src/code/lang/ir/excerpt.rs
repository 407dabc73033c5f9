//! Copies of a part of a program.

use foldhash::HashMap;

use super::{Entry, Op, Program, Term};

impl<'p> Term<'p> {
    /// This term as a program, with the names that `name` gives. A term that is left out leaves an
    /// empty one in its place, unless it is a statement or a member.
    pub(crate) fn excerpt(
        self,
        is_left_out: impl Fn(Term<'p>) -> bool,
        name: impl Fn(Term<'p>) -> &'p str,
    ) -> Program {
        let mut copy = Program { name_bounds: vec![0, 0], ..Program::default() };
        let mut names: HashMap<&str, u32> = HashMap::from_iter([("", 0)]);
        // Each unfinished term's place in the copy, and where it ends in the original.
        let mut open: Vec<(usize, u32)> = Vec::new();
        let mut rest = self.subtree();
        while let Some(term) = rest.next() {
            let (mut next, line, offset) = (term.index + 1, term.line(), term.offset());
            if term.index != self.index && is_left_out(term) {
                rest.by_ref().take((term.after() - next) as usize).for_each(drop);
                next = term.after();
                let parent = open.last().map(|&(place, _)| copy.entries[place].op);
                if !matches!(parent, Some(Op::Block | Op::Class)) {
                    copy.entries.push(Entry { op: Op::Other, name: 0, line, offset, size: 1 });
                }
            } else {
                let name = *names.entry(name(term)).or_insert_with_key(|name| {
                    copy.spelling.push_str(name);
                    copy.name_bounds.push(copy.spelling.len() as u32);
                    copy.name_bounds.len() as u32 - 2
                });
                open.push((copy.entries.len(), term.after()));
                copy.entries.push(Entry { op: term.op(), name, line, offset, size: 1 });
            }
            while let Some((place, _)) = open.pop_if(|(_, end)| *end <= next) {
                copy.entries[place].size = (copy.entries.len() - place) as u32;
            }
        }
        copy
    }
}

#[test]
fn an_excerpt_leaves_terms_out_and_renames_others() {
    let text = "<?php\nfunction a() { one(); }\nfunction b() { two(one(), 3); }\n";
    let syntax =
        crate::code::lang::Syntax::parse(crate::code::lang::language_of("a.php").unwrap(), text)
            .unwrap();
    let program = crate::code::lang::lower(&syntax);
    let excerpt = program.root().excerpt(
        |it| matches!(it.last_name(), "a" | "one"),
        |it| if it.name() == "two" { "pair" } else { it.name() },
    );
    assert_eq!(
        format!("{:?}", excerpt.root()),
        "(Function (Block (Function b (Block (Call (Name pair) (Other) (Literal 3))))))"
    );
}
