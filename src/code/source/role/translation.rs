//! Finds tables of translated strings. The code that loads, edits and sends them has the same words
//! in its paths, so the content must be a table too.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::code::lang::{Count, FileFacts, WordKind};
use crate::support::path::{folder_of, name_of};

const PLACES: &str = "lang langs language languages locale locales localization localizations \
    localisation i18n l10n intl nls translation translations messages dict dictionary dictionaries";

/// The codes of ISO 639-1 that software is often translated into, and the commonest names.
const LANGUAGES: &str = "af am ar az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fo fr \
    fy ga gd gl gu he hi hr hu hy id is it ja ka kk km kn ko ku ky lb lo lt lv mi mk ml mn mr ms mt \
    my nb ne nl nn no oc pa pl pt ro ru se si sk sl sq sr sv sw ta te tg th tk tl tr tt ug uk ur uz \
    vi zh zu arabic bulgarian catalan chinese croatian czech danish dutch english estonian finnish \
    french german greek hebrew hungarian indonesian italian japanese korean norwegian persian polish \
    portuguese romanian russian serbian slovak slovenian spanish swedish thai turkish ukrainian \
    vietnamese";

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '.', '_', '-', '@'])
}

pub(super) fn is_translation(path: &str, facts: &FileFacts) -> bool {
    static WORDS: LazyLock<[HashSet<&str>; 2]> =
        LazyLock::new(|| [PLACES, LANGUAGES].map(|list| list.split(' ').collect()));
    let [places, languages] = &*WORDS;
    let path = &path.to_ascii_lowercase();
    let count = |count| facts.counts[count];
    let (strings, tokens, decisions) =
        (count(Count::Strings), count(Count::Tokens), count(Count::Decisions));
    let is_place = |part| places.contains(part);
    if decisions * 2 > strings || !parts(path).any(is_place) || serves_requests(facts) {
        return false;
    }
    let names_language = |text: &str| parts(text).any(|part| languages.contains(part));
    let in_place = folder_of(path).split('/').any(is_place);
    let is_table = strings > 0 && decisions * 20 <= strings && strings * 12 >= tokens;
    let only_assigns = count(Count::Calls) == 0
        && facts.defines.is_empty()
        && facts.imports.is_empty()
        && decisions == 0;
    // A browser library's locale has small functions for plurals and dates.
    let is_locale_script = path.ends_with(".js")
        && strings >= 5
        && strings * 30 >= tokens
        && names_language(name_of(path));
    let is_mostly_strings = is_table
        && count(Count::Calls) * 20 <= strings
        && facts.classes.is_empty()
        && count(Count::Returns) <= 1;
    match names_language(path) {
        true => is_table || in_place && (only_assigns || is_locale_script),
        false => in_place && (is_table && only_assigns || is_mostly_strings && strings >= 20),
    }
}

/// Whether it reads the request or writes a page.
fn serves_requests(facts: &FileFacts) -> bool {
    let has = |kind| facts.words.iter().any(|(word, _)| word.kind() == kind);
    // In a long table, some key is bound to be called `request`.
    let reads_input = has(WordKind::Input) && facts.counts[Count::Strings] < 200;
    let writes_page = facts.counts[Count::Markup] > 0 && facts.counts[Count::Calls] > 0;
    reads_input || writes_page || has(WordKind::TaintedCall)
}
