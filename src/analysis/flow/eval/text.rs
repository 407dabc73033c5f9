//! Strings that are joined from parts, and what their constant parts say about the input in them.

use super::{Evaluator, Value};
use crate::analysis::flow::context::Reader;
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{At, Meaning, Type};
use crate::analysis::flow::taint::{Taints, mark};
use crate::code::lang::ir::is_clipped;

/// How much of an address the start of a string has settled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Lead {
    /// What follows chooses the host.
    #[default]
    Open,
    /// What follows may lengthen it.
    InHost,
    /// What follows is a path or a query.
    PastHost,
}

impl Lead {
    fn after(self, text: &str) -> Lead {
        // A header's name, or a prefix such as `redirect:`, is no part of the address.
        let text = match text.split_once(':').filter(|_| self == Lead::Open) {
            Some((name, rest))
                if name.chars().all(char::is_alphabetic) && !rest.starts_with("//") =>
            {
                rest.trim_start()
            }
            _ => text,
        };
        let (lead, rest) = match text.split_once("//") {
            Some((scheme, host)) if self != Lead::PastHost && !scheme.contains(['/', '?']) => {
                (Lead::Open, host)
            }
            _ => (self, text),
        };
        match lead {
            Lead::Open if rest.is_empty() || rest == "/" => Lead::Open,
            _ if lead == Lead::PastHost || rest.contains(['/', '?', '#']) => Lead::PastHost,
            _ => Lead::InHost,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    lead: Lead,
    marks: u16,
    reader: Reader,
    /// It has a scheme or a query, so what follows names no file.
    is_address: bool,
}

/// Whether constant text is a piece of SQL or of HTML.
pub(super) fn marks_of(text: &str) -> u16 {
    let bytes = text.as_bytes();
    let opens_tag = |at: usize| {
        bytes.get(at + 1).is_some_and(|it| it.is_ascii_alphabetic() || b"/!".contains(it))
    };
    let is_html = memchr::memchr_iter(b'<', bytes).any(opens_tag);
    (if is_html { mark::HTML } else { 0 }) | (if is_sql(text) { mark::SQL } else { 0 })
}

/// Prose and addresses have the same words, so those count only in capitals or in SQL's order.
fn is_sql(text: &str) -> bool {
    const CLAUSES: [(&str, &[&str]); 9] = [
        ("select", &["from"]),
        ("insert", &["into"]),
        ("update", &["set"]),
        ("delete", &["from"]),
        ("where", &["=", "like", "in"]),
        ("order", &["by"]),
        ("drop", &["table"]),
        ("alter", &["table"]),
        ("limit", &["offset"]),
    ];
    let is_gap = |it: char| it.is_whitespace() || "(),;".contains(it);
    let mut words = text.split("\\n").flat_map(|it| it.split(is_gap)).filter(|it| !it.is_empty());
    while let Some(word) = words.next() {
        let Some((verb, followers)) = CLAUSES.iter().find(|it| it.0.eq_ignore_ascii_case(word))
        else {
            continue;
        };
        let follows = |word: &str| {
            followers
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word) || *it == "=" && word.contains('='))
        };
        if !word.contains(char::is_lowercase)
            || (word == *verb || text.contains(['*', '='])) && words.clone().any(follows)
        {
            return true;
        }
    }
    false
}

#[derive(Default)]
pub(super) struct Joiner {
    shape: Shape,
    taints: Taints,
    first_text: Option<At>,
    parts: usize,
    /// Whether any part may be text. If none is, the operator adds numbers.
    has_text: bool,
}

impl Joiner {
    fn push_text(&mut self, text: &str) {
        let Shape { lead, marks, reader, is_address } = &mut self.shape;
        *is_address |= text.starts_with("http") && text.contains("://")
            || text.contains('?') && !text.contains(' ');
        (*lead, *marks) = (lead.after(text), *marks | marks_of(text));
        reader.read(text);
        if is_clipped(text) {
            reader.lose();
        }
        self.has_text = true;
    }

    /// `text` is the constant that the part is or starts with.
    pub(super) fn push(&mut self, text: Option<&str>, part: Value) {
        if self.parts == 0 {
            self.first_text = part.meaning.text;
        }
        self.parts += 1;
        self.has_text |= part.meaning.of != Type::Scalar;
        let Shape { lead, is_address, reader, .. } = self.shape;
        let contexts = reader.contexts(part.shape.is_some());
        match (part.shape, text) {
            (Some(shape), _) => {
                self.shape.reader.append(shape.reader);
                self.shape.is_address |= shape.is_address;
                self.shape.marks |= shape.marks;
                self.shape.lead = match (lead, shape.lead) {
                    (Lead::PastHost, _) | (Lead::InHost, Lead::Open) => Lead::PastHost,
                    (_, own) => own,
                };
            }
            (None, Some(text)) => self.push_text(text),
            (None, None) => {
                self.shape.reader.skip();
                self.shape.lead = if lead == Lead::Open { Lead::InHost } else { lead };
            }
        }
        // A list that is joined to another stays a list.
        let is_list = part.taints.iter().all(|it| it.is_held())
            && part.shape.is_none()
            && self.shape.marks == 0;
        self.taints.add_all(part.taints.map(|mut taint| {
            match lead {
                Lead::PastHost => taint.clear(Kinds::ADDRESSES),
                Lead::InHost if is_address => taint.doubt(Kinds::ADDRESSES),
                Lead::InHost => taint.hint(Kinds::ADDRESSES),
                Lead::Open => {}
            }
            taint.clear(if is_address { Kind::Path.into() } else { Kinds::NONE });
            taint.lands = taint.lands.within(contexts);
            if is_list && taint.is_held() {
                taint.doubt(Kinds::ALL);
            }
            taint.flatten(mark::TEXT);
            (!taint.has(mark::KEY) || taint.has(mark::RANDOM)).then_some(taint)
        }));
    }

    pub(super) fn finish(mut self) -> Value {
        let marks = self.shape.marks;
        self.taints.change(|taint| taint.marks |= marks);
        let of = if self.has_text { Type::Unknown } else { Type::Scalar };
        let meaning = Meaning { text: self.first_text, ..Meaning::of(of) };
        Value { meaning, taints: self.taints, shape: Some(self.shape) }
    }
}

/// The text before a template's next placeholder, whether that takes a number, and the rest.
fn next_placeholder(template: &str) -> Option<(&str, bool, &str)> {
    let mut from = 0;
    loop {
        let start = from + template[from..].find(['%', '{'])?;
        let rest = &template[start + 1..];
        let end = match template.as_bytes()[start] {
            _ if rest.starts_with(['%', '{']) => None,
            b'{' => rest.find('}').filter(|&end| !rest[..end].contains([' ', '"'])),
            _ if rest.starts_with('(') => {
                rest.find(')').map(|end| end + 1).filter(|&end| rest.is_char_boundary(end + 1))
            }
            _ => rest
                .find(|it: char| !it.is_ascii_digit() && !"$.-+".contains(it))
                .filter(|&end| rest.as_bytes()[end].is_ascii_alphabetic()),
        };
        match end.filter(|&end| end < rest.len()) {
            Some(end) => {
                return Some((
                    &template[..start],
                    rest[..=end].ends_with(['d', 'f', 'u']),
                    &rest[end + 1..],
                ));
            }
            None => from = start + 1 + usize::from(rest.starts_with(['%', '{'])),
        }
    }
}

impl<'p> Evaluator<'_, 'p> {
    /// A template with the values in its placeholders, in order.
    pub(super) fn format(&self, template: Value, values: impl Iterator<Item = Value>) -> Value {
        let mut joiner = Joiner::default();
        let mut rest = self.text_of(&template).filter(|_| template.shape.is_none());
        match rest {
            Some(text) => {
                joiner.shape.marks = marks_of(text);
                (joiner.first_text, joiner.parts) = (template.meaning.text, 1);
            }
            None => joiner.push(None, template),
        }
        for mut value in values {
            let placeholder = rest.and_then(next_placeholder);
            let is_named = placeholder.is_some_and(|_| value.taints.iter().any(|it| it.is_held()));
            if let Some((before, is_number, after)) = placeholder {
                joiner.push_text(before);
                rest = Some(after);
                if is_number && !is_named {
                    value.taints.change(|taint| taint.clear(Kinds::ALL));
                }
            }
            value.taints.change(|taint| taint.flatten(0));
            joiner.push(self.text_of(&value), value);
        }
        joiner.push_text(rest.unwrap_or(""));
        joiner.finish()
    }

    pub(super) fn text_marks(&self, value: &Value) -> u16 {
        value.shape.map_or_else(|| self.text_of(value).map_or(0, marks_of), |shape| shape.marks)
    }

    /// The mark for the arguments that follow this program's name.
    pub(super) fn shell_mark(&self, program: &Value) -> u16 {
        let name = self
            .text_of(program)
            .map(|path| crate::support::path::name_of(path).trim_end_matches(".exe"));
        let is_shell = name.is_some_and(|name| self.api.is_idiom(|it| &it.shells, name));
        if is_shell { mark::SHELL } else { 0 }
    }
}

#[test]
fn constant_text_settles_an_address() {
    let lead = |parts: &[&str]| parts.iter().fold(Lead::Open, |lead, part| lead.after(part));
    for open in ["", "/", "//", "https://", "Location: ", "redirect:"] {
        assert_eq!(lead(&[open]), Lead::Open, "{open}");
    }
    assert_eq!(lead(&["https://example.com"]), Lead::InHost);
    for settled in ["/next", "index.php?a=", "https://example.com/", "Location: /a?to=http://"] {
        assert_eq!(lead(&[settled]), Lead::PastHost, "{settled}");
    }
}

#[test]
fn only_the_order_of_sql_makes_its_words_a_query() {
    assert!(
        ["SELECT ", "select a from b", " where a=", "Select * From b", "a\\nORDER BY "]
            .into_iter()
            .all(is_sql)
    );
    assert!(
        !["Select a book from ", "/a?select=id&from=", "Order from ", "update of a"]
            .into_iter()
            .any(is_sql)
    );
}
