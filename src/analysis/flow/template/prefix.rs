//! Go's templates and Handlebars, in which a helper's name stands before its arguments and a block
//! can change what names are parts of.

use super::infix::variable;
use super::{Code, FILTERS, INCLUDE, inside, pattern, quoted};

const MAX_DEPTH: usize = 16;
const MAX_PIPES: usize = 32;

/// The open blocks.
#[derive(Default)]
struct Blocks {
    /// For each, how many contexts there were before it.
    open: Vec<usize>,
    /// The variables that hold what names are parts of, the innermost last.
    contexts: Vec<String>,
    /// The variables that the template declares.
    declared: foldhash::HashSet<String>,
}

impl Blocks {
    fn open(&mut self) {
        self.open.push(self.contexts.len());
    }

    fn close(&mut self) {
        self.contexts.truncate(self.open.pop().unwrap_or(0));
    }

    /// Makes a value, or each of its elements, the context. `name` is a variable for it too.
    fn enter(&mut self, code: &mut Code, value: &str, iterates: bool, name: Option<&str>) {
        let context = format!("item{}", self.contexts.len());
        if iterates {
            code.iterate(&context, value)
        } else {
            code.assign(&context, value)
        }
        name.into_iter().for_each(|name| self.declare(code, name, &context));
        self.contexts.push(context);
    }

    fn declare(&mut self, code: &mut Code, name: &str, value: &str) {
        code.assign(name, value);
        self.declared.insert(variable(name));
    }

    fn path(&self, written: &str) -> String {
        let outer = written.trim_start_matches("../");
        let visible = self.contexts.len().saturating_sub((written.len() - outer.len()) / 3);
        let mut parts: Vec<_> =
            outer.split(['.', '/']).filter(|it| !["", "this"].contains(it)).collect();
        let is_absolute = parts.first().is_some_and(|it| ["$", "@root"].contains(it));
        parts.drain(..usize::from(is_absolute));
        let parts = parts.into_iter().map(variable).collect::<Vec<_>>();
        let is_rooted = is_absolute || parts.first().is_some_and(|it| self.declared.contains(it));
        let context = self.contexts[..visible].last().filter(|_| !is_rooted);
        let all: Vec<_> = context.cloned().into_iter().chain(parts).collect();
        if all.is_empty() { "null".into() } else { all.join(".") }
    }

    fn value(&self, text: &str) -> String {
        let tokens = pattern!(r#""(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`|[()|]|[^[:space:]()|"'`]+"#)
            .find_iter(text);
        self.pipeline(&mut tokens.map(|it| it.as_str()), 0)
    }

    fn pipeline<'t>(&self, tokens: &mut impl Iterator<Item = &'t str>, depth: usize) -> String {
        let mut piped = None;
        for _ in 0..MAX_PIPES {
            let (mut first, mut terms, mut goes_on) = ("", Vec::new(), false);
            while let Some(token) = tokens.next().filter(|&it| it != ")") {
                first = if terms.is_empty() { token } else { first };
                terms.push(match token {
                    "|" => {
                        goes_on = true;
                        break;
                    }
                    "(" if depth < MAX_DEPTH => format!("({})", self.pipeline(tokens, depth + 1)),
                    _ if token.starts_with(['"', '\'', '`']) => quoted(&token[1..token.len() - 1]),
                    _ if token.starts_with(|it: char| it.is_ascii_digit()) => "0".into(),
                    _ => self.path(token.rsplit('=').next().unwrap_or("")),
                });
            }
            terms.extend(piped.take());
            piped = Some(match &terms[..] {
                [] => "null".into(),
                [only] => only.clone(),
                [method, arguments @ ..] if first.contains(['.', '(']) => {
                    format!("{method}({})", arguments.join(", "))
                }
                [_, arguments @ ..] => {
                    format!("{FILTERS}.{}({})", variable(first), arguments.join(", "))
                }
            });
            if !goes_on {
                break;
            }
        }
        piped.unwrap_or_default()
    }

    /// The other template has the parts of a value as its names.
    fn include(&self, code: &mut Code, name_and_value: &str) {
        let (name, value) = split(name_and_value);
        let value = self.value(if value.is_empty() { "." } else { value });
        code.write(&format!("{INCLUDE}({}, {value});", quoted(name.trim_matches(['"', '\'']))));
    }
}

fn split(text: &str) -> (&str, &str) {
    text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""))
}

/// Go escapes each value for the place where it lands, so only a helper can opt out.
pub(super) fn read_go(code: &mut Code) {
    let mut blocks = Blocks::default();
    code.each_tag(pattern!(r"(?s)\{\{.*?(?:\}\}|\z)"), |code, tag, _| {
        let action = inside(tag);
        let (word, rest) = split(action);
        let (names, value) = action.split_once(":=").unwrap_or(("", rest));
        let name = names.split([' ', ',']).rfind(|it| it.starts_with('$'));
        match (word, name) {
            ("if" | "define" | "block", _) => blocks.open(),
            ("range" | "with", _) => {
                blocks.open();
                blocks.enter(code, &blocks.value(value), word == "range", name);
            }
            ("end", _) => blocks.close(),
            ("template", _) => blocks.include(code, rest),
            _ if word == "else" || word.starts_with("/*") => {}
            (_, Some(name)) => blocks.declare(code, name, &blocks.value(value)),
            _ => code.evaluate(&blocks.value(action)),
        }
    });
}

pub(super) fn read_handlebars(code: &mut Code) {
    let mut blocks = Blocks::default();
    code.each_tag(pattern!(r"(?s)\{\{!--.*?(?:--\}\}|\z)|\{\{.*?(?:\}\}+|\z)"), |code, tag, _| {
        let text = inside(tag).trim_end_matches('}');
        match text.split_at_checked(1).unwrap_or(("", text)) {
            ("{" | "&", value) => code.show_raw(&blocks.value(value)),
            ("#" | "^", block) => {
                blocks.open();
                let (block, names) = block.split_once(" as |").unwrap_or((block, ""));
                let name = names.split([' ', '|']).find(|it| !it.is_empty());
                match split(block) {
                    (word @ ("each" | "with"), value) => {
                        blocks.enter(code, &blocks.value(value), word == "each", name)
                    }
                    (section, "") => blocks.enter(code, &blocks.value(section), true, name),
                    _ => {}
                }
            }
            ("/", _) => blocks.close(),
            (">", partial) => blocks.include(code, partial),
            _ if text.starts_with('!') || split(text).0 == "else" => {}
            _ => code.show_escaped(&blocks.value(text)),
        }
    });
}
