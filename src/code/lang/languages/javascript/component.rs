//! Vue's and Svelte's components, which the parser sees as their scripts. Of the markup, only the
//! loops and the raw outputs stay, as calls.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Each byte keeps its place, so that the tree fits the real text.
pub(super) fn script_of(text: &str) -> Vec<u8> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        let script =
            r#"<script(?:"[^"]*"|[^"<>])*>(?<script>.*?)(?:</script|\z)|<!--.*?(?:-->|\z)"#;
        let outputs = r#"(?<vue>v-html="[^"]+")|(?<svelte>\{@html (?:[^{}]|\{[^{}]*\})+\})"#;
        let vue_loop = r#"v-for="\(?(?<item>\w+)[\w, ]*\)? (?<of>in|of) (?<items>[^"]+)""#;
        let svelte_loop = r"\{(?<each>#each [^{}]+? as \w+)[^{}]*\}";
        Regex::new(&format!(r"(?s-u){script}|{outputs}|{vue_loop}|{svelte_loop}"))
            .expect("a test runs it")
    });
    let text = text.as_bytes();
    let mut code: Vec<_> = text.iter().map(|&it| if it == b'\n' { it } else { b' ' }).collect();
    for parts in PARTS.captures_iter(text) {
        for kept in parts.iter().skip(1).flatten() {
            code[kept.range()].copy_from_slice(kept.as_bytes());
        }
        let (start, end) = (parts.get_match().start(), parts.get_match().end());
        let mut put =
            |at: usize, new: &str| code[at..at + new.len()].copy_from_slice(new.as_bytes());
        if let Some(script) = parts.name("script") {
            put(script.start() - 1, ";");
        } else if parts.name("vue").is_some() {
            put(start, "v_html( ");
            close(&mut code, end - 1, ");");
        } else if parts.name("svelte").is_some() {
            put(start, ";_html(");
            close(&mut code, end - 1, ");");
        } else if let Some(of) = parts.name("of") {
            put(start, "for(");
            put(of.start(), "of");
            close(&mut code, end - 1, ");");
        } else if let Some(each) = parts.name("each") {
            let gap = each.as_bytes().windows(4).rposition(|it| it == b" as ").unwrap_or(0);
            put(start, ";_each(");
            put(each.start() + gap, " ,  ");
            close(&mut code, end - 1, ");");
        }
    }
    code
}

/// Leaves out what does not fit before the end of the line.
fn close(code: &mut [u8], at: usize, ending: &str) {
    let room = code[at..].iter_mut().take_while(|it| **it != b'\n');
    room.zip(ending.bytes()).for_each(|(byte, new)| *byte = new);
}
