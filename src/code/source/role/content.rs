//! The roles that show only in a file's content.

use std::sync::LazyLock;

use regex::bytes::RegexSet;

use super::{Role, layout, translation};
use crate::code::lang::{Count, FileFacts, Word, WordKind};
use crate::code::source::is_one_of;
use crate::support::path::folder_of;

impl Role {
    pub(crate) fn of_content(path: &str, facts: &FileFacts) -> Option<Role> {
        if is_minified(path, facts) || is_bundle(path, facts) || says_generated(&facts.header) {
            Some(Role::Generated)
        } else if is_copied_script(path, &facts.header) {
            Some(Role::Vendored)
        } else if layout::is_named_as_test(path) && holds_tests(facts) {
            Some(Role::Test)
        } else {
            translation::is_translation(path, facts).then_some(Role::Translation)
        }
    }
}

fn holds_tests(facts: &FileFacts) -> bool {
    let frameworks = "phpunit codeception junit testng mockito pytest unittest jest vitest mocha \
        chai jasmine ava tape supertest playwright testing-library node:test";
    let imports_framework = |path: &str| {
        let separator = if path.contains('/') { '/' } else { '.' };
        path.split([separator, '@']).any(|it| is_one_of(frameworks, it))
    };
    let has = |kind, word: &str| {
        let word = Word::new(kind, word.as_bytes());
        facts.words.iter().any(|&(known, _)| known == word)
    };
    let calls = |names: &str| names.split(' ').any(|name| has(WordKind::Call, name));
    let cases = facts.units.iter().filter(|unit| unit.name.starts_with("test")).count();
    let asserts = || {
        has(WordKind::Keyword, "assert")
            || has(WordKind::Name, "assert")
            || calls("assert expect assertEqual assertEquals assertSame assertTrue assertThat")
    };
    facts.imports.iter().any(|it| imports_framework(it.path()))
        || has(WordKind::Annotation, "Test")
        || has(WordKind::Parent, "test") && (cases > 0 || has(WordKind::Parent, "case"))
        || cases > 1
        || calls("it") && calls("describe")
        || (cases > 0 || facts.classes.is_empty()) && asserts()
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
        && folder_of(path).split('/').any(|folder| is_one_of(places, folder))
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

/// A page's markup makes long lines too, and only scripts for browsers are shrunk when small.
fn is_minified(path: &str, facts: &FileFacts) -> bool {
    let counts = &facts.counts;
    let (least, per_line) = if path.ends_with(".js") { (500, 60) } else { (2000, 100) };
    counts[Count::Tokens] > least
        && counts[Count::Tokens] > per_line * counts[Count::CodeLines]
        && counts[Count::Markup] == 0
}

/// Plain "do not edit" is not enough: licence headers say it too.
const FORBIDS_EDITS: &str = r"@generated
    | generated .{0,80} do\ not\ (?:edit|modify) | do\ not\ (?:edit|modify) .{0,80} generated";
/// A sentence that opens so. In one that only wraps onto the words, they are in lower case and
/// follow a line that has not ended.
const NAMES_GENERATOR: &str = r"
    (?: (?: ^ | (?:[.!]|\*/) [^a-z\n]* \n | \n [^a-z\n]* \n ) [^a-z\n]* (?:code\ )? (?:auto-?|automatically\ )? generated
      | \n [^a-z\n]* (?: (?-i:C)ode\ generated | (?-i:A)uto(?:-?|matically\ )generated | (?-i:G)enerated ) )
    \ (?: (?:by|from|with|on)\b | (?:file|code) \ * (?:[^a-z\ ]|by\b|from\b|for\b) )
    | \b this\ (?:file|code|class|module|parser) \ (?:is|was|has\ been) \ (?:auto-?|automatically\ |machine.)? generated";
/// A framework writes such a file once, for people to fill in.
const IS_SCAFFOLD: &str = r"start(?:project|app) | scaffold | skeleton | cookiecutter | yeoman | using\ generator-
    | (?:safe|free)\ to\ (?:edit|modify|change) | (?:can|may)\ (?:be\ )?(?:safely\ )?(?:edit|modif|customi)";

fn says_generated(header: &str) -> bool {
    static MARKS: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
        RegexSet::new(
            [FORBIDS_EDITS, NAMES_GENERATOR, IS_SCAFFOLD].map(|it| format!("(?ix-u){it}")),
        )
        .ok()
    });
    // Most headers are licences, and need not pay for compiling the patterns.
    (header.contains("enerated") || header.contains("ENERATED"))
        && MARKS.as_ref().is_some_and(|marks| {
            let found = marks.matches(header.as_bytes());
            let [forbids_edits, names_generator, is_scaffold] =
                [0, 1, 2].map(|it| found.matched(it));
            forbids_edits || names_generator && !is_scaffold
        })
}
