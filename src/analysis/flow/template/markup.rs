//! The attributes of an element.

use super::pattern;

/// What follows the name in an element's tag. A tag that is not closed ends at the next `<`.
pub(super) const REST_OF_TAG: &str = r#"(?:"[^"]*"|'[^']*'|[^'"<>])*>"#;

pub(super) struct Attribute<'t> {
    pub(super) name: &'t str,
    pub(super) value: &'t str,
    /// From the start of the tag.
    pub(super) offset: usize,
}

pub(super) fn attributes(tag: &str) -> impl Iterator<Item = Attribute<'_>> {
    pattern!(r#"([-:.a-zA-Z0-9_]+) *= *(?:"([^"]*)"|'([^']*)')"#).captures_iter(tag).filter_map(
        |parts| {
            let (name, value) = (parts.get(1)?, parts.get(2).or(parts.get(3))?);
            Some(Attribute { name: name.as_str(), value: value.as_str(), offset: name.start() })
        },
    )
}

pub(super) fn attribute<'t>(tag: &'t str, name: &str) -> Option<&'t str> {
    attributes(tag).find(|it| it.name == name).map(|it| it.value)
}

/// With the slash of an end tag.
pub(super) fn name_of(tag: &str) -> &str {
    let name = tag[1..].split(|it: char| it.is_whitespace() || it == '>').next().unwrap_or("");
    name.trim_end_matches('/')
}
