//! Syntax to the intermediate representation. Each language has a table from node kinds to rules,
//! which add terms through the [`Lowerer`].

pub(super) mod rules;

use foldhash::HashMap;
use rules::{block, operator_of, other};

use super::grammar::{Grammar, by_kind_name};
use super::ir::{Entry, MAX_NAME_BYTES, Op, Program, mark};
use super::tree::{Node, Tree};

/// Lowering and every analysis of its result recurse, so deeper code is left out, and marked.
const MAX_DEPTH: u32 = 160;

/// A template needs all its placeholders.
const MAX_TEMPLATE_BYTES: usize = 4000;

/// A rule for an expression adds exactly one term, since children are told apart by their order.
pub(super) type Rule = for<'s> fn(&mut Lowerer<'s>, Node<'s>);
/// Node kinds, separated by spaces, for each rule.
pub(super) type Rules = &'static [(Rule, &'static str)];

pub(super) struct Lowerer<'s> {
    pub(super) syntax: &'s Tree<'s>,
    rules: &'s [Rule],
    pub(super) program: Program,

    name_ids: HashMap<&'s str, u32>,
    depth: u32,
    /// The latest line that was asked for, counted from 0.
    line: usize,
    /// The variable through which a method reaches its object, where the code names it.
    pub(super) receiver: &'s str,
}

pub(super) fn by_kind(rules: Rules, grammar: &Grammar) -> Vec<Rule> {
    let known = by_kind_name(rules);
    grammar.kinds.iter().map(|kind| known.get(&*kind.name).copied().unwrap_or(other)).collect()
}

pub(super) fn program(syntax: &Tree, rules: &[Rule]) -> Program {
    let nodes = syntax.root().after() as usize;
    let mut lowerer = Lowerer {
        syntax,
        rules,
        program: Program {
            entries: Vec::with_capacity(nodes / 2),
            name_bounds: vec![0, 0],
            ..Program::default()
        },
        name_ids: HashMap::with_capacity_and_hasher(nodes / 16, Default::default()),

        depth: 0,
        line: 0,
        receiver: "",
    };
    lowerer.term(Op::Function, "", syntax.root(), |it| block(it, syntax.root()));
    lowerer.program
}

impl<'s> Lowerer<'s> {
    pub(super) fn lower(&mut self, node: Node<'s>) {
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            self.rules[node.kind_id() as usize](self, node);
            self.depth -= 1;
        } else {
            let span = self.syntax.lines_of(node);
            self.program.too_deep = Some(self.program.too_deep.map_or(span, |it| it.join(span)));
            self.leaf(Op::Other, "", node);
        }
    }

    pub(super) fn all(&mut self, nodes: impl IntoIterator<Item = Node<'s>>) {
        nodes.into_iter().for_each(|node| self.lower(node));
    }

    /// One term, even where broken code lacks the node.
    pub(super) fn one(&mut self, node: Option<Node<'s>>, parent: Node<'s>) {
        let before = self.program.entries.len();
        self.all(node);
        if self.program.entries.len() == before {
            self.leaf(Op::Other, "", parent);
        }
    }

    #[inline(always)]
    pub(super) fn field(&mut self, node: Node<'s>, field: &str) {
        self.one(node.child(field), node);
    }

    pub(super) fn term(
        &mut self,
        op: Op,
        name: &'s str,
        at: Node<'s>,
        children: impl FnOnce(&mut Self),
    ) {
        let index = self.program.entries.len();
        self.leaf(op, name, at);
        children(self);
        self.program.entries[index].size = (self.program.entries.len() - index) as u32;
    }

    pub(super) fn leaf(&mut self, op: Op, name: &'s str, at: Node<'s>) {
        let (name, line) = (self.intern(name), self.line_of(at));
        self.program.entries.push(Entry { op, name, line, offset: at.start(), size: 1 });
    }

    /// A term whose children are the node's own.
    pub(super) fn plain(&mut self, op: Op, name: &'s str, node: Node<'s>) {
        self.term(op, name, node, |it| it.all(node.named_children()));
    }

    fn intern(&mut self, name: &'s str) -> u32 {
        if name.is_empty() {
            return 0;
        }
        let limit = if name.len() > MAX_NAME_BYTES
            && (name.contains("%d") || name.contains("${") || name.contains("%s"))
        {
            MAX_TEMPLATE_BYTES
        } else {
            MAX_NAME_BYTES
        };
        let name = (0..=name.len().min(limit)).rev().find_map(|end| name.get(..end));
        let program = &mut self.program;
        *self.name_ids.entry(name.unwrap_or("")).or_insert_with_key(|name| {
            program.spelling.push_str(name);
            program.name_bounds.push(program.spelling.len() as u32);
            program.name_bounds.len() as u32 - 2
        })
    }

    fn line_of(&mut self, node: Node) -> u32 {
        let (starts, offset) = (&self.syntax.line_starts, node.start());
        let holds = |line: usize| {
            starts.get(line).is_some_and(|&start| start <= offset)
                && starts.get(line + 1).is_none_or(|&next| offset < next)
        };
        self.line = match (self.line..self.line + 3).find(|&line| holds(line)) {
            Some(line) => line,
            None => self.syntax.line_at(offset) as usize - 1,
        };
        self.line as u32 + 1
    }

    /// `object.name`, on the line of the name, which in a chain of calls is not the object's.
    pub(super) fn member(&mut self, object: Option<Node<'s>>, name: Node<'s>) {
        self.term(Op::Field, name.text(), name, |it| it.one(object, name));
    }

    /// A call of a function that the language builds in as syntax.
    pub(super) fn builtin(
        &mut self,
        name: &'s str,
        at: Node<'s>,
        arguments: impl FnOnce(&mut Self),
    ) {
        self.term(Op::Call, "", at, |it| {
            it.leaf(Op::Name, name, at);
            arguments(it);
        });
    }

    pub(super) fn arguments_of(&mut self, call: Node<'s>) {
        self.all(call.child("arguments").into_iter().flat_map(Node::named_children));
    }

    /// Binds a name to what a path, or a member of it, refers to.
    pub(super) fn import(
        &mut self,
        name: &'s str,
        path: &'s str,
        member: Option<&'s str>,
        at: Node<'s>,
    ) {
        self.term(Op::Assign, mark::DECLARES, at, |it| {
            it.leaf(Op::Name, name, at);
            match member {
                Some(member) => {
                    it.term(Op::Field, member, at, |it| it.leaf(Op::Import, path, at));
                }
                None => it.leaf(Op::Import, path, at),
            }
        });
    }

    /// A function's body, which may be a single value.
    pub(super) fn body(&mut self, body: Option<Node<'s>>, is_block: impl Fn(Node) -> bool) {
        match body {
            Some(body) if is_block(body) => block(self, body),
            Some(value) => self.term(Op::Block, "", value, |it| {
                it.term(Op::Return, "", value, |it| it.lower(value));
            }),
            None => {}
        }
    }

    /// The branches of a chain of `else if`, which is one term however long it is.
    pub(super) fn branches(&mut self, first: Node<'s>, head: impl Fn(&mut Self, Node<'s>)) {
        self.term(Op::If, "", first, |it| {
            let mut next = Some(first);
            while let Some(branch) = next.take_if(|node| node.kind_id() == first.kind_id()) {
                head(it, branch);
                it.field(branch, "consequence");
                next = branch.child("alternative").and_then(|node| match node.kind() {
                    "else_clause" => node.named_children().next(),
                    _ => Some(node),
                });
            }
            it.all(next);
        });
    }

    /// A binary operator with its operands. A chain of one operator is one term.
    pub(super) fn binary(&mut self, node: Node<'s>, join: &str) {
        let operator = operator_of(node);
        let (op, name) = match operator {
            "&&" | "and" => (Op::And, ""),
            "||" | "or" | "??" => (Op::Or, ""),
            _ if operator == join => (Op::Join, ""),
            _ => (Op::Operator, operator),
        };
        let continues =
            |left: &Node| left.kind_id() == node.kind_id() && operator_of(*left) == operator;
        let mut innermost = node;
        while let Some(left) = innermost.child("left").filter(continues) {
            innermost = left;
        }
        self.term(op, name, node, |it| {
            it.field(innermost, "left");
            let mut link = innermost;
            loop {
                it.field(link, "right");
                if link.index == node.index {
                    break;
                }
                link = link.parent();
            }
        });
    }
}
