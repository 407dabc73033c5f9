//! Turns a file of settings into one literal of nested lists, line for line.

use saphyr_parser::{Event, Parser};

use super::markup::{REST_OF_TAG, attributes, name_of};
use super::pattern;
use crate::code::source::Settings;

/// The code is in the language of [`Settings::host`]. It ends where the file stops being valid.
pub(crate) fn translate_settings(format: Settings, text: &str) -> String {
    let mut literal = Literal { code: "<?php return [".into(), line: 1, depth: 0 };
    match format {
        Settings::Properties => read_properties(&mut literal, text),
        Settings::Xml => read_xml(&mut literal, text),
        Settings::Yaml => read_yaml(&mut literal, text),
    }
    literal.code + &"]".repeat(literal.depth) + "];"
}

struct Literal {
    code: String,
    line: usize,
    depth: usize,
}

impl Literal {
    fn go_to(&mut self, line: usize) {
        self.code.push_str(&"\n".repeat(line.saturating_sub(self.line)));
        self.line = self.line.max(line);
    }

    fn string(&mut self, text: &str, end: &str) {
        let text = text.trim().replace(['\n', '\r'], " ").replace('\'', "\"");
        self.code.extend(["'", text.trim_end_matches('\\'), "'", end]);
    }

    fn key(&mut self, text: &str) {
        self.string(text, " => ");
    }

    fn value(&mut self, text: &str) {
        self.string(text, ", ");
    }

    fn open(&mut self) {
        self.code.push('[');
        self.depth += 1;
    }

    fn close(&mut self) {
        if self.depth > 0 {
            self.code.push_str("], ");
            self.depth -= 1;
        }
    }
}

fn read_properties(literal: &mut Literal, text: &str) {
    for (line, number) in
        text.lines().zip(1..).filter(|it| !it.0.trim_start().starts_with(['#', '!']))
    {
        if let Some((key, value)) = line.split_once(['=', ':']) {
            literal.go_to(number);
            literal.key(key);
            literal.value(value);
        }
    }
}

/// Later documents of a file are for other profiles.
fn read_yaml(literal: &mut Literal, text: &str) {
    // For each open collection: None for a list, or whether a map's key comes next.
    let mut open: Vec<Option<bool>> = Vec::new();
    let mut key = None;
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        match event {
            Event::DocumentEnd => break,
            Event::SequenceEnd | Event::MappingEnd => {
                open.pop();
                literal.close();
            }
            Event::Scalar(..)
            | Event::Alias(_)
            | Event::SequenceStart(..)
            | Event::MappingStart(..) => {
                let is_key = open
                    .last_mut()
                    .and_then(Option::as_mut)
                    .is_some_and(|it| std::mem::replace(it, !*it));
                literal.go_to(if key.is_some() { 0 } else { span.start.line() });
                key.take().into_iter().for_each(|key: String| literal.key(&key));
                match event {
                    Event::Scalar(text, ..) if is_key => key = Some(text.into()),
                    Event::Scalar(text, ..) => literal.value(&text),
                    Event::Alias(_) => literal.value(""),
                    _ => {
                        open.push(matches!(event, Event::MappingStart(..)).then_some(true));
                        literal.open();
                    }
                }
            }
            _ => {}
        }
    }
}

/// An element is a key, and so is each of its attributes.
fn read_xml(literal: &mut Literal, text: &str) {
    let parts =
        pattern!(&format!(r"(?s)<!--.*?(?:-->|\z)|<[?!][^>]*>|</?[a-zA-Z]{REST_OF_TAG}|[^<]+"));
    let mut line = 1;
    for part in parts.find_iter(text).map(|it| it.as_str()) {
        literal.go_to(line);
        line += part.matches('\n').count();
        if part.starts_with("</") {
            literal.close();
        } else if !part.starts_with('<') {
            Some(part)
                .filter(|it| !it.trim().is_empty())
                .into_iter()
                .for_each(|it| literal.value(it));
        } else if !part.starts_with("<!") && !part.starts_with("<?") {
            literal.key(name_of(part).rsplit(':').next().unwrap_or(""));
            literal.open();
            for attribute in attributes(part) {
                literal.key(attribute.name);
                literal.value(attribute.value);
            }
            part.ends_with("/>").then(|| literal.close());
        }
    }
}

#[test]
fn settings_keep_their_lines() {
    let code = |format, text| translate_settings(format, text).replace("<?php return ", "");
    assert_eq!(
        code(Settings::Yaml, "a:\n  b: [c, d]\n---\ne: f"),
        "[['a' => [\n'b' => ['c', 'd', ], ], ], ];"
    );
    assert_eq!(code(Settings::Yaml, "a: b\nc: 'open"), "[['a' => 'b', \n]];");
    assert_eq!(code(Settings::Properties, "# a=b\r\nc.d = it's"), "[\n'c.d' => 'it\"s', ];");
    assert_eq!(
        code(Settings::Xml, "<a b='c'>\n<d>e</d></a>"),
        "['a' => ['b' => 'c', \n'd' => ['e', ], ], ];"
    );
}
