//! The expressions of Jinja, Django, Twig and Java's expression languages. Of a choice, only the
//! values are kept.

use super::{FILTERS, REQUEST, pattern, quoted};

/// Deeper brackets, and longer chains, are read as separate values.
const MAX_DEPTH: usize = 24;
const MAX_LINKS: usize = 64;

/// A name that is a keyword in the code gets an underscore, which no comparison of names sees.
pub(super) fn variable(name: &str) -> String {
    const KEYWORDS: &str = "break case catch class const continue default delete do double else enum \
        export extends final finally float for function if import in int interface let long new \
        package private public return short static super switch this throw try typeof var void while with";
    let name = name.replace(|it: char| !it.is_alphanumeric() && !"_$".contains(it), "");
    match KEYWORDS.split(' ').any(|it| it == name) || !name.starts_with(|it: char| !it.is_numeric())
    {
        true => format!("_{name}"),
        false => name,
    }
}

pub(super) fn tokens(text: &str) -> Vec<&str> {
    let token = pattern!(
        r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[a-zA-Z0-9_$]+|\?[?:.]|\|\||&&|[=!<>]=+|[[:punct:]]"#
    );
    token.find_iter(text).map(|it| it.as_str()).collect()
}

fn is_name(token: &str) -> bool {
    token.starts_with(|it: char| it.is_ascii_alphabetic() || "_$".contains(it))
}

pub(super) struct Reader<'t, 'r> {
    /// The next is the last.
    tokens: Vec<&'t str>,
    depth: usize,
    /// The paths by which the template reads the request.
    requests: &'static [&'static str],
    /// Gives the code for a value that a filter marks as needing no escape.
    mark: &'r dyn Fn(&str) -> String,
    pub(super) is_marked: bool,
}

impl<'t, 'r> Reader<'t, 'r> {
    pub(super) fn new(
        text: &'t str,
        requests: &'static [&'static str],
        mark: &'r dyn Fn(&str) -> String,
    ) -> Self {
        let mut tokens = tokens(text);
        tokens.reverse();
        Reader { tokens, depth: 0, requests, mark, is_marked: false }
    }

    fn peek(&self) -> &'t str {
        self.tokens.last().copied().unwrap_or("")
    }

    pub(super) fn next(&mut self) -> &'t str {
        self.tokens.pop().unwrap_or("")
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|it| *it == token).is_some()
    }

    pub(super) fn expression(&mut self) -> String {
        if self.depth == MAX_DEPTH {
            return "null".into();
        }
        self.depth += 1;
        let mut code = self.operand();
        loop {
            let operator = match self.peek() {
                "~" | "+" => "+",
                "or" | "||" | "??" | "?:" => "||",
                "and" | "&&" => "&&",
                "==" | "===" | "!=" | "<" | ">" | "<=" | ">=" | "-" | "*" | "/" | "%" | "in"
                | "is" | "eq" | "ne" | "gt" | "lt" => "<",
                start @ ("if" | "?") => {
                    self.next();
                    let second = self.expression();
                    code = if start == "?" { second } else { code };
                    if self.peek() != "else" && self.peek() != ":" {
                        break;
                    }
                    "||"
                }
                _ => break,
            };
            self.next();
            code += &format!(" {operator} {}", self.operand());
        }
        self.depth -= 1;
        code
    }

    /// Up to a closing bracket or the end. Those with a name come last, as one map.
    pub(super) fn arguments(&mut self) -> Vec<String> {
        let (mut values, mut named) = (Vec::new(), Vec::new());
        while !self.tokens.is_empty() && ![")", "]", "}"].iter().any(|it| self.eat(it)) {
            let before = self.tokens.len();
            match self.tokens[..] {
                [.., "=" | ":", name] => {
                    self.tokens.truncate(before - 2);
                    named.push(format!(
                        "{}: {}",
                        quoted(name.trim_matches(['"', '\''])),
                        self.expression()
                    ));
                }
                [.., "," | "with" | "only"] => {}
                _ => values.push(self.expression()),
            }
            self.tokens.truncate(self.tokens.len().min(before - 1));
        }
        values.extend((!named.is_empty()).then(|| format!("({{{}}})", named.join(", "))));
        values
    }

    fn primary(&mut self) -> String {
        while ["#", "@", "-", "$"].iter().any(|it| self.eat(it)) {}
        if matches!(self.peek(), "" | "," | ")" | "]" | "}") {
            return "null".into();
        }
        match self.next() {
            "(" | "{" => self.arguments().pop().map_or("null".into(), |it| format!("({it})")),
            "[" => format!("[{}]", self.arguments().join(", ")),
            text if text.len() > 1 && text.starts_with(['"', '\'']) => {
                quoted(&text[1..text.len() - 1])
            }
            name if is_name(name) => variable(name),
            _ => "0".into(),
        }
    }

    fn operand(&mut self) -> String {
        let mut sign = "";
        while ["not", "!", "empty"].iter().any(|it| self.eat(it)) {
            sign = "!";
        }
        let mut code = self.primary();
        for _ in 0..MAX_LINKS {
            if self.requests.contains(&&*code) {
                code = REQUEST.into();
            }
            if self.eat(".") || self.eat("?.") {
                let name = self.next();
                code += &if is_name(name) { format!(".{name}") } else { "[null]".into() };
            } else if self.eat("[") {
                code += &format!("[{}]", self.arguments().pop().unwrap_or("null".into()));
            } else if self.eat("(") {
                code += &format!("({})", self.arguments().join(", "));
            } else if self.eat("|") {
                code = self.filter(code);
            } else {
                break;
            }
        }
        format!("{sign}{code}")
    }

    fn filter(&mut self, value: String) -> String {
        let name = self.next();
        if matches!(name, "safe" | "safeseq" | "raw") {
            self.is_marked = true;
            return (self.mark)(&value);
        }
        let mut arguments = vec![value];
        if self.eat("(") {
            arguments.extend(self.arguments());
        } else if self.tokens.len() > 1 && self.peek() == ":" && self.depth == 1 {
            self.next();
            arguments.push(self.primary());
        }
        format!("{FILTERS}.{}({})", if is_name(name) { name } else { "_" }, arguments.join(", "))
    }
}

/// An expression of Java's templates, which have no filters.
pub(super) fn java_expression(text: &str) -> String {
    let text =
        text.replace("fn:", &format!("{FILTERS}.")).replace("#strings.", &format!("{FILTERS}."));
    Reader::new(&text, &["param", "paramValues", "header", "cookie"], &str::to_owned).expression()
}
