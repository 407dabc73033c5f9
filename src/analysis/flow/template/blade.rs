//! Blade, whose tags hold PHP.

use std::sync::LazyLock;

use regex::Regex;

use super::markup::{REST_OF_TAG, attributes, name_of};
use super::{Code, INCLUDE, quoted};

/// Brackets around a directive's arguments, which may hold three more levels of them.
const ARGUMENTS: &str = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)";

pub(super) fn read(code: &mut Code) {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        let skipped = r"\{\{--.*?(?:--\}\}|\z)|@verbatim.*?(?:@endverbatim|\z)|@\{";
        let outputs =
            r"\{!!(?<raw>.*?)(?:!!\}|\z)|<\?=(?<echo>.*?)(?:\?>|\z)|\{\{(?<escaped>.*?)(?:\}\}|\z)";
        let directive = format!(r"@(?<directive>[a-zA-Z]+) ?(?<arguments>{ARGUMENTS})");
        let scripts = r"(?:<\?php|@php)(?<script>.*?)(?:\?>|@endphp|\z)";
        Regex::new(&format!("(?s){skipped}|{outputs}|{directive}|{scripts}|<x-{REST_OF_TAG}"))
            .expect("a test runs it")
    });
    code.join = ".";
    code.write("<?php");
    code.each_tag(&TAGS, |code, tag, parts| {
        let part = |name| parts.name(name).map(|it| it.as_str().trim_end_matches([' ', '\n', ';']));
        if let Some(value) = part("raw").or(part("echo")) {
            code.show_raw(value);
        } else if let Some(value) = part("escaped") {
            code.show_escaped(value);
        } else if let Some(script) = part("script") {
            code.write(&format!(
                "{script}{}",
                if script.ends_with(['{', '}', ':']) { "" } else { ";" }
            ));
        } else if let Some((directive, arguments)) = part("directive").zip(part("arguments")) {
            match directive {
                "foreach" | "forelse" => code.write(&format!("foreach {arguments} {{}}")),
                "php" => code.write(&format!("{arguments};")),
                _ if directive.starts_with("include")
                    || ["extends", "component"].contains(&directive) =>
                {
                    code.write(&format!("{INCLUDE}{arguments};"));
                }
                _ => {}
            }
        } else if let Some(name) = tag.starts_with("<x-").then(|| &name_of(tag)[2..]) {
            let bound =
                attributes(tag).filter_map(|it| Some((it.name.strip_prefix(':')?, it.value)));
            let values: Vec<_> = bound
                .map(|(name, value)| format!("{} => {value}", quoted(&name.replace('-', ""))))
                .collect();
            code.write(&format!(
                "{INCLUDE}({}, [{}]);",
                quoted(&format!("components.{name}")),
                values.join(", ")
            ));
        }
    });
}
