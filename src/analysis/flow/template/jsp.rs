//! JSP, whose tags hold Java, and which shows `${...}` as it is.

use std::sync::LazyLock;

use regex::Regex;

use super::infix::java_expression;
use super::markup::{REST_OF_TAG, attribute, name_of};
use super::{Code, INCLUDE, quoted};

pub(super) fn read(code: &mut Code) {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        let scripts = r"<%--.*?(?:--%>|\z)|<%([=@!]?)(.*?)(?:%>|\z)";
        Regex::new(&format!(r"(?s){scripts}|\\\$|\$\{{[^{{}}]*\}}|</?[a-zA-Z]+:{REST_OF_TAG}"))
            .expect("a test runs it")
    });
    code.write("HttpServletRequest request; HttpServletResponse response; JspWriter out;");
    code.each_tag(&TAGS, |code, tag, parts| match parts.get(1).map(|it| it.as_str()) {
        Some("=") => code.show_raw(&parts[2]),
        Some("@") => include(code, attribute(tag, "file")),
        Some(_) => code.write(&parts[2]),
        None if tag.starts_with('$') => code.show_raw(&value_of(tag)),
        None if tag.starts_with("<%") || tag.starts_with('\\') => {}
        None => action(code, tag),
    });
}

/// The libraries' other tags escape what they show.
fn action(code: &mut Code, tag: &str) {
    let (value, name) =
        (|name| value_of(attribute(tag, name).unwrap_or("")), attribute(tag, "var"));
    match (name_of(tag).rsplit(':').next(), name) {
        _ if tag.starts_with("</") => {}
        (Some("out"), _) if attribute(tag, "escapeXml") == Some("false") => {
            code.show_raw(&value("value"))
        }
        (Some("out"), _) => code.show_escaped(&value("value")),
        (Some("forEach"), Some(name)) => code.iterate(name, &value("items")),
        (Some("include"), _) => include(code, attribute(tag, "page")),
        (Some("set"), Some(name)) => code.assign(name, &value("value")),
        (_, Some(name)) => code.assign(name, "null"),
        _ => {}
    }
}

fn include(code: &mut Code, path: Option<&str>) {
    path.into_iter().for_each(|path| code.write(&format!("{INCLUDE}({});", quoted(path))));
}

/// What the expressions in a text give, joined.
pub(super) fn value_of(text: &str) -> String {
    let expressions =
        text.split("${").skip(1).map(|it| java_expression(it.split('}').next().unwrap_or("")));
    let values: Vec<_> = expressions.collect();
    if values.is_empty() { "null".into() } else { values.join(" + ") }
}
