//! Which language a file is in, where its extension does not settle that.

use super::path::extension_of;
use super::{Entry, Skip, Tree, decode, folder_of, is_one_of, name_of, template_engine};
use crate::lang::{self, Language};

/// Programming languages by extension. Those that this build reads are asked about first.
const OTHER_LANGUAGES: &[(&str, &[&str])] = &[
    ("C", &["c", "h"]),
    ("C++", &["cc", "cpp", "cxx", "hpp", "hh"]),
    ("C#", &["cs", "cshtml", "razor"]),
    ("Clojure", &["clj", "cljs"]),
    ("Dart", &["dart"]),
    ("Elixir", &["ex", "exs"]),
    ("Erlang", &["erl"]),
    ("Go", &["go"]),
    ("Groovy", &["groovy"]),
    ("Haskell", &["hs"]),
    ("JavaScript", &["js", "jsx", "mjs", "cjs"]),
    ("JSP", &["jsp", "jspx", "jspf"]),
    ("Kotlin", &["kt"]),
    ("Lua", &["lua"]),
    ("Objective-C", &["m", "mm"]),
    ("Perl", &["pl", "pm"]),
    ("PowerShell", &["ps1"]),
    ("Python", &["py", "pyw"]),
    ("Ruby", &["rb", "erb"]),
    ("Rust", &["rs"]),
    ("Scala", &["scala"]),
    ("Shell", &["sh", "bash"]),
    ("Solidity", &["sol"]),
    ("Svelte", &["svelte"]),
    ("Swift", &["swift"]),
    ("TypeScript", &["ts", "tsx", "mts", "cts"]),
    ("Vue", &["vue"]),
];

/// Programs that a `#!` line names, by an extension of the language that they run.
const INTERPRETERS: &[(&str, &str)] = &[
    ("php", "php php-cgi php-cli"),
    ("py", "python pypy jython uv"),
    ("js", "node nodejs bun zx"),
    ("ts", "ts-node tsx deno"),
    ("java", "java jbang"),
    ("sh", "sh bash dash ash ksh zsh"),
    ("pl", "perl"),
    ("rb", "ruby jruby"),
    ("lua", "lua luajit"),
    ("groovy", "groovy"),
    ("ps1", "pwsh"),
];

/// Debian's packaging, desktop themes, shells and manuals use these too.
const SHARED_PHP_EXTENSIONS: &str = "inc module install theme profile engine";

/// The language of a source file that riskrank does not read.
fn unread_language(path: &str) -> Option<&'static str> {
    let extension = extension_of(path)?;
    let matches = |known: &&str| known.eq_ignore_ascii_case(extension);
    let (name, _) = OTHER_LANGUAGES.iter().find(|(_, known)| known.iter().any(matches))?;
    lang::language_of(path).is_none().then_some(name)
}

/// The language to read a file in, or why its code is only listed. None if it holds no code.
pub(crate) type Found = Option<Result<&'static Language, Skip>>;

impl Tree<'_> {
    /// Opens the file only if its name leaves doubt.
    pub(crate) fn language_of(&self, entry: &Entry) -> Found {
        let path = &entry.path;
        let text = || self.read(entry).ok().map(|bytes| decode(&bytes).into_owned());
        if extension_of(path).is_some_and(|it| is_one_of(SHARED_PHP_EXTENSIONS, it)) {
            // One that cannot be read stays PHP, so that the failure is reported.
            return text()
                .filter(|it| !has_php_tag(it))
                .map_or_else(|| by_name(path), |it| by_first_line(&it));
        }
        let start = may_be_script(path).then(|| self.start_of(entry)).flatten();
        start.and_then(|start| by_first_line(&decode(&start))).or_else(|| by_name(path))
    }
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
    let (extension, _) = INTERPRETERS.iter().find(|(_, programs)| is_one_of(programs, program))?;
    by_name(&format!("script.{extension}"))
}

/// The language to parse a text as, given the one that its path or its first line names.
/// `parses` says whether the text is valid in that one.
pub(crate) fn by_content(
    named: &'static Language,
    text: &str,
    parses: impl FnOnce() -> bool,
) -> Result<&'static Language, Skip> {
    // Qt keeps its translations in XML files that end in `.ts`.
    if named.name == "typescript" && ["<?xml", "<!DOCTYPE TS"].iter().any(|it| text.starts_with(it))
    {
        return Err(Skip::Language("XML".into()));
    }
    match by_first_line(text) {
        // A web server runs the PHP in a file whatever its first line says.
        Some(_) if named.name == "php" && has_php_tag(text) => Ok(named),
        Some(Ok(language)) if language.family != named.family => Ok(language),
        // A script may start in the shell only to hand itself to its real interpreter.
        Some(Err(other)) if named.name == "php" || !parses() => Err(other),
        _ => Ok(named),
    }
}

fn has_php_tag(text: &str) -> bool {
    text.match_indices("<?").any(|(at, _)| !text[at..].starts_with("<?xml"))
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
