//! Thymeleaf, which escapes each value for its place except in `th:utext` and `[(...)]`.

use std::sync::LazyLock;

use regex::Regex;

use super::jsp::value_of;
use super::markup::{REST_OF_TAG, attributes};
use super::{Code, INCLUDE, quoted};

/// The variable that `*{...}` reads from.
const OBJECT: &str = "selected";
/// In the order in which they run.
const ATTRIBUTES: [&str; 7] = ["each", "object", "with", "insert", "replace", "include", "utext"];

pub(super) fn read(code: &mut Code) {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(
            r"(?s)<!--/\*[^/].*?(?:\*/-->|\z)|\[\([$*][^\n\[]*?\)\]|<[a-zA-Z]{REST_OF_TAG}"
        ))
        .expect("a test runs it")
    });
    let value = |text: &str| value_of(&text.replace("*{", &format!("${{{OBJECT}.")));
    code.each_tag(&TAGS, |code, tag, parts| {
        if tag.starts_with('[') {
            return code.show_raw(&value(tag));
        }
        let own = attributes(tag).filter(|_| !tag.starts_with("<!")).filter_map(|it| {
            let name = it.name.strip_prefix("th:").or(it.name.strip_prefix("data-th-"))?;
            Some((ATTRIBUTES.iter().position(|&known| known == name)?, it.value, it.offset))
        });
        let mut own: Vec<_> = own.collect();
        own.sort_unstable();
        code.markup = code.markup.after(tag);
        for (place, text, offset) in own {
            code.go_to(parts.get_match().start() + offset);
            match (ATTRIBUTES[place], text.split_once(['=', ':'])) {
                ("each", Some((names, items))) => {
                    code.iterate(names.split(',').next().unwrap_or(""), &value(items))
                }
                ("object", _) => code.assign(OBJECT, &value(text)),
                ("with", Some((name, given))) => code.assign(name, &value(given)),
                ("utext", _) => code.show_raw(&value(text)),
                _ => {
                    let name =
                        text.split("::").next().unwrap_or("").trim_matches(['~', '{', '}', ' ']);
                    code.write(&format!("{INCLUDE}({});", quoted(name)));
                }
            }
        }
    });
}
