//! Jinja, and the engines that share its tags: Django's, Twig, Nunjucks and Pebble.

use super::infix::{Reader, tokens, variable};
use super::{Code, FILTERS, INCLUDE, inside, pattern};

const REQUESTS: &[&str] = &[
    "request.GET",
    "request.POST",
    "request.COOKIES",
    "request.args",
    "request.form",
    "request.values",
    "request.cookies",
    "request.query_params",
    "app.request.query",
    "app.request.request",
    "app.request.get",
];
/// Any other tag may be one of the project's own.
const SILENT_TAGS: &str = "if elif elseif else empty block load import from url static trans translate \
    blocktrans blocktranslate csrf_token spaceless apply filter use";

#[derive(Default)]
struct State {
    /// For each open `autoescape`, whether it switches escaping off.
    is_raw: Vec<bool>,
    open_macros: usize,
    /// Inside a comment, or text that is shown as it is.
    is_skipping: bool,
}

pub(super) fn read(code: &mut Code) {
    let mut state = State::default();
    code.each_tag(
        pattern!(r"(?s)\{#(?:[^#{]|#[^}]|\{[^#])*#\}|\{\{.*?(?:\}\}+|\z)|\{%.*?(?:%\}|\z)"),
        |code, tag, _| match &tag[..2] {
            "{{" if !state.is_skipping => {
                let (value, is_marked) = parse(code, inside(tag), |it| it.expression());
                match state.is_raw.last() {
                    _ if is_marked => code.evaluate(&value),
                    Some(true) => code.show_raw(&value),
                    _ => code.show_escaped(&value),
                }
            }
            "{%" => statement(code, &mut state, inside(tag)),
            _ => {}
        },
    );
    code.write(&"}".repeat(state.open_macros));
}

/// Also says whether a filter has switched escaping off.
fn parse<T>(
    code: &Code,
    text: &str,
    read: impl for<'t, 'r> FnOnce(&mut Reader<'t, 'r>) -> T,
) -> (T, bool) {
    let (mark, text) =
        (|value: &str| code.unescaped(value), text.replace("include(", &format!("{INCLUDE}(")));
    let mut reader = Reader::new(&text, REQUESTS, &mark);
    (read(&mut reader), reader.is_marked)
}

fn statement(code: &mut Code, state: &mut State, text: &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let value = |code: &Code, text| parse(code, text, |it| it.expression()).0;
    let arguments = |code: &Code| parse(code, rest, |it| it.arguments()).0.join(", ");
    match word {
        "comment" | "raw" | "verbatim" => state.is_skipping = true,
        "endcomment" | "endraw" | "endverbatim" => state.is_skipping = false,
        _ if state.is_skipping => {}
        "autoescape" => state
            .is_raw
            .push(["off", "false"].iter().any(|it| it.eq_ignore_ascii_case(rest.trim()))),
        "endautoescape" => _ = state.is_raw.pop(),
        "for" => {
            let (names, collection) = rest.split_once(" in ").unwrap_or_default();
            let collection = value(code, collection.split(" if ").next().unwrap_or(""));
            names.split(',').take(4).for_each(|name| code.iterate(name, &collection));
        }
        "set" | "with" => match (rest.split_once('='), rest.rsplit_once(" as ")) {
            (Some((name, given)), _) | (_, Some((given, name))) => {
                code.assign(name, &value(code, given))
            }
            _ => {}
        },
        "include" | "extends" | "embed" => code.write(&format!("{INCLUDE}({});", arguments(code))),
        "macro" => {
            let words = tokens(rest);
            let parameters =
                words.windows(2).filter(|it| matches!(it[0], "(" | ",") && it[1] != ")");
            let parameters: Vec<_> = parameters.map(|it| variable(it[1])).collect();
            let name = variable(words.first().unwrap_or(&""));
            code.write(&format!("function {name}({}) {{", parameters.join(", ")));
            state.open_macros += 1;
        }
        "endmacro" if state.open_macros > 0 => {
            code.write("}");
            state.open_macros -= 1;
        }
        _ if rest.is_empty()
            || word.starts_with("end")
            || SILENT_TAGS.split_whitespace().any(|it| it == word) => {}
        _ => code.write(&format!("{FILTERS}.{}({});", variable(word), arguments(code))),
    }
}
