//! Turns a template into code of a language that riskrank reads, line for line. Only what can show
//! a value is kept. The catalogue describes the functions that the code calls.

mod blade;
mod ejs;
mod infix;
mod jinja;
mod jsp;
mod markup;
mod mybatis;
mod prefix;
mod settings;
mod thymeleaf;

pub(super) use mybatis::joined_names;
use regex::{Captures, Regex};
pub(crate) use settings::translate_settings;

use super::context::{Context, Markup};
use crate::code::source::Engine;

/// The object whose methods are a template's filters and helpers.
pub(super) const FILTERS: &str = "$filter";
const REQUEST: &str = "request_input";
const INCLUDE: &str = "include_template";

/// A regular expression that is compiled when it is first used.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($text).expect("a test runs each scanner")
        });
        &*PATTERN
    }};
}
use pattern;

/// The code is in the language of [`Engine::host`].
pub(crate) fn translate(engine: Engine, text: &str) -> String {
    let mut code = Code { text, join: "+", ..Code::default() };
    match if engine == Engine::Html { engine_of(text) } else { engine } {
        Engine::Blade => blade::read(&mut code),
        Engine::Ejs => ejs::read(&mut code),
        Engine::Go => prefix::read_go(&mut code),
        Engine::Handlebars | Engine::Mustache => prefix::read_handlebars(&mut code),
        Engine::Jsp => jsp::read(&mut code),
        Engine::MyBatis => mybatis::read(&mut code),
        Engine::Thymeleaf => thymeleaf::read(&mut code),
        _ => jinja::read(&mut code),
    }
    code.written
}

fn engine_of(text: &str) -> Engine {
    match text {
        _ if text.contains("{%") => Engine::Jinja,
        _ if text.contains(" th:") || text.contains("data-th-") => Engine::Thymeleaf,
        _ if text.contains("<%") => Engine::Ejs,
        _ if pattern!(r"\{\{-? *(?:\.[A-Z]|(?:define|range|template|end)[ }])").is_match(text) => {
            Engine::Go
        }
        _ if ["{{#", "{{{", "{{>"].iter().any(|it| text.contains(it)) => Engine::Handlebars,
        _ => Engine::Jinja,
    }
}

/// The code for a template, as far as that has been read.
#[derive(Default)]
struct Code<'t> {
    text: &'t str,
    written: String,
    /// The operator that joins strings.
    join: &'static str,
    /// The offset in the text that the end of the code stands for, and the lines that the code is ahead.
    offset: usize,
    lines_ahead: usize,
    markup: Markup,
}

impl<'t> Code<'t> {
    /// Visits each tag, once the markup before it is known.
    fn each_tag(&mut self, tags: &Regex, mut visit: impl FnMut(&mut Self, &'t str, &Captures<'t>)) {
        let (text, mut end) = (self.text, 0);
        for parts in tags.captures_iter(text) {
            let tag = parts.get_match();
            self.markup = self.markup.after(&text[end..tag.start()]);
            self.go_to(tag.start());
            end = tag.end();
            visit(self, tag.as_str(), &parts);
        }
    }

    fn go_to(&mut self, offset: usize) {
        let lines = self.text.get(self.offset..offset).unwrap_or("").matches('\n').count();
        self.written.push_str(&"\n".repeat(lines.saturating_sub(self.lines_ahead)));
        (self.offset, self.lines_ahead) =
            (self.offset.max(offset), self.lines_ahead.saturating_sub(lines));
    }

    fn write(&mut self, code: &str) {
        let ends_in_comment =
            code.rsplit('\n').next().is_some_and(|it| it.contains(" //") || it.starts_with("//"));
        self.written.push_str(code);
        self.written.push(if ends_in_comment { '\n' } else { ' ' });
        self.lines_ahead += code.matches('\n').count() + usize::from(ends_in_comment);
    }

    fn unescaped(&self, value: &str) -> String {
        format!("unescaped_output(\"{}\" {} ({value}))", self.markup.lead_in(), self.join)
    }

    fn show_raw(&mut self, value: &str) {
        self.write(&(self.unescaped(value) + ";"));
        self.markup = self.markup.after("x");
    }

    /// Escaping does not protect everywhere, and a helper may opt out of it.
    fn show_escaped(&mut self, value: &str) {
        use Context::*;
        match self.markup.context() {
            HtmlTag | HtmlUrl | HtmlScript | HtmlHandler => {
                self.show_raw(&format!("escaped_output({value})"))
            }
            _ => self.evaluate(value),
        }
    }

    fn evaluate(&mut self, value: &str) {
        if value.contains('(') {
            self.write(&format!("({value});"));
        }
        self.markup = self.markup.after("x");
    }

    /// The variable stays set after its loop, which does no harm.
    fn iterate(&mut self, variable: &str, collection: &str) {
        self.write(&format!("{} = ({collection})[null];", infix::variable(variable)));
    }

    fn assign(&mut self, variable: &str, value: &str) {
        self.write(&format!("{} = {value};", infix::variable(variable)));
    }
}

/// The text of a tag between its delimiters, without the marks that trim spaces.
fn inside(tag: &str) -> &str {
    let mut rest = &tag[2..];
    for _ in 0..2 {
        rest = rest.strip_suffix(['}', '%']).unwrap_or(rest);
    }
    rest.trim_matches(|it: char| it.is_whitespace() || "-~+".contains(it))
}

/// A string of the template's, as one of the code's.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace(['\\', '\n', '\r'], " ").replace('"', "\\\""))
}
