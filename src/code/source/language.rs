//! Which language a file is in, where its extension does not settle that.

use super::{Skip, decode, is_one_of, template_engine};
use crate::code::lang::{
    Language, languages, {self},
};
use crate::support::path::{extension_of, folder_of, name_of};

/// Programming languages that riskrank does not read, by extension.
const OTHER_LANGUAGES: &[(&str, &[&str])] = &[
    ("C", &["c", "h"]),
    ("C++", &["cc", "cpp", "cxx", "hpp", "hh"]),
    ("C#", &["cs", "cshtml", "razor"]),
    ("Clojure", &["clj", "cljs"]),
    ("Dart", &["dart"]),
    ("Elixir", &["ex", "exs"]),
    ("Erlang", &["erl"]),
    ("Groovy", &["groovy"]),
    ("Haskell", &["hs"]),
    ("Kotlin", &["kt"]),
    ("Lua", &["lua"]),
    ("Objective-C", &["m", "mm"]),
    ("Perl", &["pl", "pm"]),
    ("PowerShell", &["ps1"]),
    ("Ruby", &["rb", "erb"]),
    ("Rust", &["rs"]),
    ("Scala", &["scala"]),
    ("Shell", &["sh", "bash"]),
    ("Solidity", &["sol"]),
    ("Swift", &["swift"]),
];

/// Programs that a `#!` line names, by the extension of one of those.
const INTERPRETERS: &[(&str, &str)] = &[
    ("sh", "sh bash dash ash ksh zsh"),
    ("pl", "perl"),
    ("rb", "ruby jruby"),
    ("lua", "lua luajit"),
    ("groovy", "groovy"),
    ("ps1", "pwsh"),
];

/// The language of a source file that riskrank does not read.
fn unread_language(path: &str) -> Option<&'static str> {
    let extension = extension_of(path)?;
    let matches = |known: &&str| known.eq_ignore_ascii_case(extension);
    let unbuilt = languages::ALL.iter().find(|it| !it.is_built() && it.has_extension(extension));
    let other = || OTHER_LANGUAGES.iter().find(|(_, known)| known.iter().any(matches));
    unbuilt.map(|it| it.title).or_else(|| Some(other()?.0))
}

/// The language to read a file in, or why its code is only listed. None if it holds no code.
pub(crate) type Found = Option<Result<&'static Language, Skip>>;

/// Asks for the file's text, or its start, only if its name leaves doubt.
pub(super) fn find(
    path: &str,
    text: impl FnOnce() -> Option<String>,
    start: impl FnOnce() -> Option<Vec<u8>>,
) -> Found {
    let is_shared = |it: &&Language| {
        extension_of(path).is_some_and(|own| is_one_of(it.files.shared_extensions, own))
    };
    if let Some(has_tag) = lang::language_of(path).filter(is_shared).and_then(|it| it.files.has_tag)
    {
        // One that cannot be read keeps its language, so that the failure is reported.
        return text()
            .filter(|it| !has_tag(it))
            .map_or_else(|| by_name(path), |it| by_first_line(&it));
    }
    let start = may_be_script(path).then(start).flatten();
    start.and_then(|start| by_first_line(&decode(&start))).or_else(|| by_name(path))
}

/// The language of a file that has been read, if riskrank parses it.
pub(crate) fn language_of_text(path: &str, text: &str) -> Option<&'static Language> {
    let named = by_name(path).and_then(Result::ok).or_else(|| by_first_line(text)?.ok())?;
    by_content(named, text, || true).ok()
}

/// What a file's name alone says.
pub(crate) fn by_name(path: &str) -> Found {
    let unread = || unread_language(path).map(|name| Skip::Language(name.into()));
    let template = || template_engine(path).map(|engine| Skip::Template(engine.name().into()));
    lang::language_of(path).map(Ok).or_else(|| unread().or_else(template).map(Err))
}

/// Whether a file that names no language of ours is worth opening for a `#!` line. Opening every
/// file would cost more than the scan.
pub(crate) fn may_be_script(path: &str) -> bool {
    let usual = |extension: &str| {
        is_one_of("cgi fcgi wsgi sh bash pl rb txt run bin command script hook", extension)
            || extension.bytes().all(|byte| byte.is_ascii_digit())
    };
    let homes = "bin sbin libexec cgi-bin scripts script tools hooks cron";
    (extension_of(path).is_none_or(usual) || is_one_of(homes, name_of(folder_of(path))))
        && !name_of(path).starts_with('.')
        && lang::language_of(path).is_none()
        && template_engine(path).is_none()
}

/// What a text's `#!` line says.
fn by_first_line(text: &str) -> Found {
    let mut words = text.strip_prefix("#!")?.lines().next()?.split_whitespace().map(name_of);
    let is_launcher =
        |word: &str| is_one_of("env npx", word) || word.starts_with('-') || word.contains('=');
    let program = words.find(|word| !is_launcher(word))?;
    let program = program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    let own = languages::ALL.iter().map(|it| (it.extensions[0], it.files.interpreters));
    let mut all = own.chain(INTERPRETERS.iter().copied());
    let (extension, _) = all.find(|(_, programs)| is_one_of(programs, program))?;
    by_name(&format!("script.{extension}"))
}

/// The language to parse a text as, given the one that its path or its first line names.
/// `parses` says whether the text is valid in that one.
pub(crate) fn by_content(
    named: &'static Language,
    text: &str,
    parses: impl FnOnce() -> bool,
) -> Result<&'static Language, Skip> {
    if let Some(format) = (named.files.other_format)(text) {
        return Err(Skip::Language(format.into()));
    }
    match by_first_line(text) {
        // A web server runs the code between tags whatever its first line says.
        Some(_) if named.files.has_tag.is_some_and(|has_tag| has_tag(text)) => Ok(named),
        Some(Ok(language)) if language.family != named.family => Ok(language),
        // A script may start in the shell only to hand itself to its real interpreter.
        Some(Err(other)) if named.files.has_tag.is_some() || !parses() => Err(other),
        _ => Ok(named),
    }
}

#[cfg(feature = "typescript")]
#[test]
fn first_lines() {
    for (line, expected) in [
        ("#!/usr/bin/php8.2 -q\r", "php"),
        ("#! /usr/bin/env node", "javascript"),
        ("#!/usr/bin/env -S NO_COLOR=1 npx tsx --watch", "typescript"),
        ("#!/bin/bash -e", "unsupported language: Shell"),
        ("#!/usr/bin/make -f", ""),
        ("# php", ""),
    ] {
        let found =
            by_first_line(line).map(|it| it.map_or_else(|it| it.to_string(), |it| it.name.into()));
        assert_eq!(found.unwrap_or_default(), expected, "{line}");
    }
}
