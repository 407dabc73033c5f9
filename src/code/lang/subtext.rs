//! The layout and comments that change what code does, and that its tokens do not show.
//!
//! Review records keep this hash, so what goes into it must not change.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// In JavaScript and Go, `return` and a line break before `x` do not return `x`.
const ENDED_BY_LINE_BREAK: [&str; 7] =
    ["return", "yield", "break", "continue", "async", "++", "--"];

/// A hash with one more part. `position` counts the tokens, or the units, before that part.
pub(crate) fn extended(subtext: u32, position: usize, part: &[u8]) -> u32 {
    xxh3_64_with_seed(part, u64::from(subtext) << 32 | position as u64) as u32
}

/// Whether only a line break can have put a new statement after this token.
pub(super) fn is_ended_by_line_break(token: &str) -> bool {
    ENDED_BY_LINE_BREAK.contains(&token)
}

/// Those of a docblock that frameworks act on, as on `@IsGranted("ADMIN")`, without their spacing.
/// Tags that only document, such as `@param`, start in lower case.
pub(super) fn annotations(comment: &str) -> String {
    let Some(body) = comment.strip_prefix("/**") else { return String::new() };
    let (mut found, mut depth) = (String::new(), 0);
    let starts_class = |first: char| first.is_uppercase() || first == '\\';
    for line in body.trim_end_matches("*/").lines() {
        let line = line.trim_start_matches([' ', '\t', '*']);
        if depth > 0 || line.strip_prefix('@').is_some_and(|tag| tag.starts_with(starts_class)) {
            depth = (depth + line.matches('(').count()).saturating_sub(line.matches(')').count());
            found.extend(line.split_whitespace());
        }
    }
    found
}
