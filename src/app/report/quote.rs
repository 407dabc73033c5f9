//! Quoted source code. Any string or comment may hold a secret, so what is published masks them.
//!
//! A line alone does not show whether it lies within a string, so its whole file is parsed.

use std::ops::Range;
use std::sync::OnceLock;

use crate::code::lang::{
    Node, Role, Syntax, {self},
};
use crate::code::source::language_of_text;

pub(super) const MASK: &str = "***";
/// Stands for each byte that is to be masked, so that all offsets stay as they are.
const BLANK: char = '\0';

#[derive(Clone, Copy, Default)]
pub(crate) enum Quoting {
    #[default]
    AsWritten,
    Masked,
}

/// One version of a file.
#[derive(Clone)]
pub(super) struct Source {
    path: String,
    text: String,
    lines: Vec<Range<usize>>,
    blanked: OnceLock<String>,
}

impl Source {
    pub(super) fn new(path: &str, text: String) -> Source {
        let with_range = |start: &mut usize, line: &str| {
            let range = *start..*start + line.trim_end().len();
            *start += line.len();
            Some(range)
        };
        let lines = text.split_inclusive('\n').scan(0, with_range).collect();
        Source { path: path.into(), text, lines, blanked: OnceLock::new() }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Lines are counted from 1.
    pub(super) fn line(&self, number: u32, quoting: Quoting) -> Option<String> {
        let range = self.lines.get(number.checked_sub(1)? as usize)?.clone();
        Some(match quoting {
            Quoting::AsWritten => self.text[range].into(),
            Quoting::Masked => masked(&self.blanked()[range]),
        })
    }

    /// Masks a line that has lost its indent and its number, and perhaps its end. If several lines
    /// fit, the one that shows least counts.
    pub(super) fn mask(&self, quoted: &str) -> Option<String> {
        let fit = |line: &Range<usize>| {
            let code = self.text[line.clone()].trim_start();
            let start = line.end - code.len();
            self.text[start..].starts_with(quoted).then(|| &self.blanked()[start..][..quoted.len()])
        };
        self.lines.iter().filter_map(fit).max_by_key(|it| it.matches(BLANK).count()).map(masked)
    }

    fn blanked(&self) -> &str {
        self.blanked.get_or_init(|| {
            let syntax = language_of_text(&self.path, &self.text)
                .and_then(|language| Syntax::parse(language, &self.text).ok());
            let mut is_hidden = vec![syntax.is_none(); self.text.len()];
            syntax.iter().flat_map(hidden).for_each(|range| is_hidden[range].fill(true));
            let mut blanked = String::with_capacity(self.text.len());
            for (offset, character) in self.text.char_indices() {
                match is_hidden[offset] {
                    true => blanked.extend(std::iter::repeat_n(BLANK, character.len_utf8())),
                    false => blanked.push(character),
                }
            }
            blanked
        })
    }
}

fn masked(blanked: &str) -> String {
    let characters: Vec<_> = blanked.chars().collect();
    let runs = characters.chunk_by(|a, b| (*a == BLANK) == (*b == BLANK));
    runs.map(|run| if run[0] == BLANK { MASK.into() } else { String::from_iter(run) }).collect()
}

/// After a syntax error, such as a string that is not closed, nothing tells strings from code.
fn hidden<'s>(syntax: &'s Syntax) -> impl Iterator<Item = Range<usize>> + 's {
    let nodes = || syntax.root().subtree();
    let strays = nodes().filter(|it| it.kind() == "ERROR").map(|it| syntax.line_at(it.start()));
    let broken = strays.chain(lang::bare_facts(syntax).errors.map(|it| it.first_line)).min();
    let rest = broken.map(|line| syntax.line_starts[line as usize - 1] as usize..syntax.text.len());
    nodes().filter_map(content).chain(rest)
}

/// What a string, a comment or a run of HTML says, without the marks around it.
fn content(node: Node) -> Option<Range<usize>> {
    let marks = match node.role() {
        Role::Comment => "/*#\\ ",
        Role::Text if node.parent().role() != Role::Quoted => "\"'`",
        Role::Text | Role::Markup => "",
        _ if node.kind() == "escape_sequence" => "",
        _ => return None,
    };
    let rest = node.text().trim_start_matches(|it| marks.contains(it));
    let start = node.end() as usize - rest.len();
    Some(start..start + rest.trim_end_matches(|it| marks.contains(it)).len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(path: &str, text: &str, expected: &str) {
        let source = Source::new(path, text.into());
        let lines: Vec<_> = (1..).map_while(|it| source.line(it, Quoting::Masked)).collect();
        assert_eq!(lines.join("\n"), expected);
    }

    #[test]
    fn strings_comments_and_html_are_masked_and_code_is_not() {
        check(
            "a.php",
            "<p>key</p><?php f('k\\'é', \"k\\x41 $id k\", ''); # key\n$a = <<<E\n  key $b\n  E;",
            "***<?php f('***', \"***$id***\", ''); # ***\n$a = <<<E\n***$b\n  E;",
        );
        check(
            "A.java",
            "class A { /* key\n key */ char c = '\"'; String s = \"\"\"\n key\n k\"\"\"; }",
            "class A { /* ***\n*** */ char c = '\"'; String s = \"\"\"\n***\n***\"\"\"; }",
        );
    }

    #[test]
    #[cfg(all(feature = "go", feature = "python", feature = "typescript"))]
    fn each_language_has_its_own_strings() {
        check(
            "a.go",
            "package p\nvar a = f(`k\nk`, \"k\")",
            "package p\nvar a = f(`***\n***`, \"***\")",
        );
        check("a.py", "f(b'k', f\"k{a}\", '''\nk\n''')", "f(b'***', f\"***{a}\", '''\n***\n''')");
        check("a.ts", "f(/k'/, `k${g('k')}`) // it's", "f(/***/, `***${g('***')}`) // ***");
        check("a.jsx", "<a b=\"k\">k</a>", "<a b=\"***\">***</a>");
        check("bin/run", "#!/usr/bin/python\nf('k')", "#***\nf('***')");
    }

    #[test]
    fn what_cannot_be_read_as_code_is_masked_whole() {
        check("a.twig", "{{ f('key')|raw }}\nkey", "***\n***");
        check("a.php", "<?php f();\ng(\"key);\nh(\"key\");", "<?php f();\n***\n***");
        check(
            "A.java",
            "class A {}\nclass B { String s = \"key;\nint key; }",
            "class A {}\n***\n***",
        );
    }

    #[test]
    fn a_clipped_line_is_masked_as_it_is_in_its_file() {
        let source = Source::new("a.php", "<?php\n  f('a key', 1);\ng();\n$a = '\ng();';".into());
        let masked = ["f('a k", "g();", "h();"].map(|line| source.mask(line));
        assert_eq!(masked, [Some("f('***".into()), Some("***".into()), None]);
    }
}
