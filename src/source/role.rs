//! Tells product code from tests, examples, vendored, generated and translation files.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::{folder_of, name_of};
use crate::lang::{self, Count, FileFacts, Word, WordKind};

#[derive(
    Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Test,
    Example,
    Vendored,
    Generated,
    Translation,
}

impl Role {
    /// The role that shows only in a file's content.
    pub(crate) fn of_content(path: &str, facts: &FileFacts) -> Option<Role> {
        if is_minified(facts) || is_bundle(path, facts) || says_generated(&facts.header) {
            Some(Role::Generated)
        } else if is_copied_script(path, &facts.header) {
            Some(Role::Vendored)
        } else {
            is_translation(path, facts).then_some(Role::Translation)
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Role::Test => "test",
            Role::Example => "example",
            Role::Vendored => "vendored",
            Role::Generated => "generated",
            Role::Translation => "translation",
        }
    }
}

/// The role that a path gives a file.
pub(super) fn of_path(path: &str) -> Option<Role> {
    let is_java = lang::language_of(path).is_some_and(|language| language.name == "java");
    let mut folders: Vec<&str> = folder_of(path).split('/').collect();
    let in_main_sources = folders.windows(2).any(|pair| pair == ["src", "main"]);
    if is_java {
        folders.truncate(package_start(&folders));
    }
    let by_folder = folders.iter().enumerate().find_map(|(depth, folder)| of_folder(folder, depth));
    by_folder.or_else(|| of_name(name_of(path)).filter(|_| !(is_java && in_main_sources)))
}

/// Folders from here on spell a Java package, and say nothing of a file's role.
fn package_start(folders: &[&str]) -> usize {
    let is_domain = |folder: &&str| matches!(*folder, "com" | "org" | "net" | "io" | "edu" | "gov");
    let source_root = folders.windows(3).position(|run| run[0] == "src" && run[2] == "java");
    source_root
        .map(|at| at + 3)
        .or_else(|| folders.iter().position(is_domain))
        .unwrap_or(folders.len())
}

fn of_folder(folder: &str, depth: usize) -> Option<Role> {
    let name = folder.to_ascii_lowercase();
    // Below the top, a capitalised folder is a namespace, such as a shop's `Controllers/Vendor`.
    let plain = depth == 0 || name == folder;
    let last_word = name.trim_matches('_').rsplit(['-', '_', '.']).next().unwrap_or("");
    let hyphenated = |word: &str| name.contains('-') && name.split('-').any(|part| part == word);
    match name.as_str() {
        "thirdparty" | "third_party" | "third-party" | "3rdparty" | "3rd-party" | "3rd_party"
        | "node_modules" | "bower_components" | "site-packages" | ".venv" | "venv" | ".yarn"
        | "godeps" => Some(Role::Vendored),
        "vendor" | "vendors" | "_vendor" | "vendored" if plain => Some(Role::Vendored),
        "external" | "externals" | "extern" if depth == 0 => Some(Role::Vendored),
        _ if has_release_number(folder) => Some(Role::Vendored),
        "test" | "testing" | "testdata" | "testutil" | "testutils" | "testsuite" | "unittest"
        | "unittests" | "testfixtures" | "integrationtest" | "androidtest" | "fixtures"
        | "__fixtures__" | "__mocks__" | "e2e" | "cypress" | "jmh" => Some(Role::Test),
        "mocks" | "benchmarks" if plain => Some(Role::Test),
        "spec" | "specs" if depth == 0 => Some(Role::Test),
        "example" | "sample" | "demo" | "demos" | "docs" | "doc" if plain => Some(Role::Example),
        "generated" | "__generated__" | "generated-sources" | "dist" | ".next" if plain => {
            Some(Role::Generated)
        }
        _ if last_word == "tests" || hyphenated("testsuite") || name.ends_with("-test") => {
            Some(Role::Test)
        }
        _ if plain && matches!(last_word, "examples" | "samples") => Some(Role::Example),
        _ => None,
    }
}

/// As in `mailer-6.1.0`, the name under which a download unpacks.
fn has_release_number(name: &str) -> bool {
    let number = &name
        [name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.').len()..];
    let is_three_parts =
        number.trim_start_matches('.').split('.').filter(|part| !part.is_empty()).count() == 3;
    is_three_parts && name.len() > number.len() + 2
}

fn of_name(name: &str) -> Option<Role> {
    let language = lang::language_of(name)?;
    let matches =
        |patterns: &[&str]| patterns.iter().any(|pattern| fast_glob::glob_match(pattern, name));
    let test = matches(language.test_files).then_some(Role::Test);
    test.or_else(|| matches(language.generated_files).then_some(Role::Generated))
}

/// A browser library's banner, among a site's assets. A library's own sources lie elsewhere.
fn is_copied_script(path: &str, header: &str) -> bool {
    let places = "js javascript javascripts jscripts scripts static assets public plugins libs res resources webapp";
    let is_release = |word: &str| {
        let mut parts = word.trim_start_matches('v').split('.');
        parts
            .by_ref()
            .take(3)
            .filter(|part| part.starts_with(|it: char| it.is_ascii_digit()))
            .count()
            == 3
    };
    path.ends_with(".js")
        && folder_of(path)
            .split('/')
            .any(|folder| places.split(' ').any(|it| it.eq_ignore_ascii_case(folder)))
        && (header.starts_with("/*!") || header.to_lowercase().contains("licen"))
        && header
            .lines()
            .take(12)
            .any(|line| !line.contains("@since") && line.split_whitespace().any(is_release))
}

/// A bundler's output loads each module through its own function, which sources seldom name.
fn is_bundle(path: &str, facts: &FileFacts) -> bool {
    let loader = Word::new(WordKind::Call, b"__webpack_require__");
    path.ends_with(".js") && facts.words.iter().any(|&(word, calls)| word == loader && calls >= 5)
}

fn is_minified(facts: &FileFacts) -> bool {
    let counts = &facts.counts;
    counts[Count::Tokens] > 2000 && counts[Count::Tokens] > 100 * counts[Count::CodeLines]
}

/// Plain "do not edit" is not enough: licence headers say it too.
fn says_generated(header: &str) -> bool {
    static MARK: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(
            r"(?ix-u) @generated
            | (?:^|\n) [^a-z\n]* (?:code\ )? (?:auto-?|automatically\ )? generated \ (?:by|from|with|file|code|on)\b
            | \b this\ (?:file|code|class|module|parser) \ (?:is|was|has\ been) \ (?:auto-?|automatically\ |machine.)? generated
            | generated .{0,80} do\ not\ (?:edit|modify) | do\ not\ (?:edit|modify) .{0,80} generated",
        )
        .ok()
    });
    // Most headers are licences, and need not pay for compiling the pattern.
    (header.contains("enerated") || header.contains("ENERATED"))
        && MARK.as_ref().is_some_and(|mark| mark.is_match(header.as_bytes()))
}

/// A table of strings in a place for translations. Code that loads them lives there too.
fn is_translation(path: &str, facts: &FileFacts) -> bool {
    let counts = &facts.counts;
    let is_table = counts[Count::Strings] > 0
        && counts[Count::Decisions] * 20 <= counts[Count::Strings]
        && counts[Count::Strings] * 12 >= counts[Count::Tokens];
    let places = "lang langs language languages locale locales i18n l10n translation translations messages nls";
    let names_place = |part: &str| places.split(' ').any(|place| place.eq_ignore_ascii_case(part));
    is_table && path.split(['/', '.', '_', '-']).any(names_place)
}

#[cfg(test)]
mod tests {
    use super::Role::*;
    use super::*;

    #[test]
    fn roles_by_path() {
        for (path, role) in [
            ("src/main/java/com/example/demo/App.java", None),
            ("src/main/java/demo/SpeedTest.java", None),
            ("java/org/shop/test/Runner.java", None),
            ("app/Controllers/Vendor/Orders.php", None),
            ("src/latest.php", None),
            ("shop/src/test/java/com/shop/Util.java", Some(Test)),
            ("src/CartTest.java", Some(Test)),
            ("src/Cart/Tests/Helper.php", Some(Test)),
            ("shop-integration-tests/src/main/java/A.java", Some(Test)),
            ("cart/cart_test.go", Some(Test)),
            ("cart/conftest.py", Some(Test)),
            ("web/cart.spec.tsx", Some(Test)),
            ("examples/shop/src/main/java/A.java", Some(Example)),
            ("vendor/mail/tests/a.php", Some(Vendored)),
            ("web/node_modules/a/index.js", Some(Vendored)),
            ("inc/mailer-6.1.0/send.php", Some(Vendored)),
            ("upgrades/6.1.0/run.php", None),
            ("web/app.min.js", Some(Generated)),
            ("web/types.d.ts", Some(Generated)),
            ("api/cart.pb.go", Some(Generated)),
            ("api/cart_pb2.py", Some(Generated)),
        ] {
            assert_eq!(of_path(path), role, "{path}");
        }
    }

    #[test]
    fn roles_by_content() {
        for (path, text, role) in [
            ("a.go", "// Code generated by stringer. DO NOT EDIT.\npackage a\n", Some(Generated)),
            (
                "A.java",
                "/* Generated By:JavaCC: Do not edit this line. */ class A {}",
                Some(Generated),
            ),
            ("A.java", "class A { void f() { /* TODO Auto-generated method stub */ } }", None),
            ("a.php", "<?php /* Do not edit this file if you wish to upgrade. */ f();", None),
            ("a.php", "<?php /** Checks the token generated by the form. */ class A {}", None),
            ("lang/de.php", "<?php $t['yes'] = 'ja'; $t['no'] = 'nein';", Some(Translation)),
            ("lang/load.php", "<?php if ($_GET['l']) include $_GET['l'];", None),
            ("site/js/slider.js", "/*! slider v2.0.1 */ f();", Some(Vendored)),
            ("src/slider.js", "/*! slider v2.0.1 */ f();", None),
            ("a.js", &"__webpack_require__(1);\n".repeat(5), Some(Generated)),
            ("a.js", &"if(a)b(c);".repeat(400), Some(Generated)),
        ] {
            let syntax = lang::Syntax::parse(lang::language_of(path).unwrap(), text).unwrap();
            assert_eq!(Role::of_content(path, &lang::facts(&syntax)), role, "{text}");
        }
    }
}
