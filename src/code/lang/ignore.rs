//! Comments of the form `riskrank: ignore[KIND] REASON`, which put a result away.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Span;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Ignore {
    /// From the comment's own line to the last that it speaks for.
    pub(crate) lines: Span,
    /// In lower case.
    pub(crate) kinds: Vec<String>,
    /// Without one, the comment does not count.
    pub(crate) reason: String,
}

impl Ignore {
    /// Those of a comment that starts on a line, and speaks for the lines up to `last`.
    pub(super) fn in_comment(comment: &str, line: u32, last: impl Fn() -> u32) -> Vec<Ignore> {
        let found = Ignore::in_text(comment).into_iter();
        found
            .map(|it| Ignore {
                lines: Span { start: line + it.lines.start - 1, end: last() },
                ..it
            })
            .collect()
    }

    /// For a text that is not parsed. Each speaks for its own line and the next.
    pub(crate) fn in_text(text: &str) -> Vec<Ignore> {
        static FORM: LazyLock<Regex> = LazyLock::new(|| {
            let form = r"(?i-u:riskrank\s*:\s*ignore\b\s*)(?:\[([^\]]*)\])?(.*?)(?:\*/|-->|--\}\}|-*%>|#\}|$)";
            Regex::new(form).expect("a test compiles it")
        });
        let may_have_one = |text: &str| {
            let mut colons = memchr::memchr_iter(b':', text.as_bytes());
            colons.any(|at| {
                let before = text.as_bytes()[..at].trim_ascii_end();
                before.last_chunk::<8>().is_some_and(|it| it.eq_ignore_ascii_case(b"riskrank"))
            })
        };
        if !may_have_one(text) {
            return Vec::new();
        }
        let read = |(line, text): (u32, &str)| {
            let found = FORM.captures(text)?;
            let kinds = found.get(1).map_or("", |it| it.as_str()).split(',');
            let reason = found[2].trim_start_matches([' ', '\t', ':', '-']).trim_end();
            Some(Ignore {
                lines: Span { start: line, end: line + 1 },
                kinds: kinds.map(|it| it.trim().to_lowercase()).collect(),
                reason: if reason.contains(char::is_alphanumeric) {
                    reason.into()
                } else {
                    String::new()
                },
            })
        };
        (1..).zip(text.lines()).filter_map(read).collect()
    }
}

#[test]
fn a_comment_speaks_for_its_own_code_or_else_for_the_next_line() {
    let read = |code: &str| {
        let ignores = super::tests::read("a.php", &format!("<?php {code}")).ignores;
        let show = |it: &Ignore| {
            format!("{}-{} {} {}", it.lines.start, it.lines.end, it.kinds.join("+"), it.reason)
        };
        ignores.iter().map(show).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(read("// riskrank: ignore[sql] a list of ours\r\nf();"), "1-2 sql a list of ours");
    assert_eq!(read("f(); # RiskRank:Ignore[SQL, html]: checked"), "1-1 sql+html checked");
    assert_eq!(read("/**\n * riskrank: ignore[sql] - checked\n */\nf();"), "2-4 sql checked");
    assert_eq!(read("/* riskrank: ignore[sql] */ f();"), "1-2 sql ");
    assert_eq!(read("f('riskrank: ignore[sql] in a string');"), "");
}
