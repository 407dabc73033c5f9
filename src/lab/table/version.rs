//! The order of releases in time.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Segment {
    /// Before `End`, so that 2.0-rc1 comes before 2.0.
    Word(String),
    End,
    Number(u64),
}

/// A key that sorts versions oldest first, whatever separates their numbers.
pub(super) fn sort_key(version: &str) -> Vec<Segment> {
    let version = version.to_lowercase();
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let runs = version.as_bytes().chunk_by(|a, b| kind(a) == kind(b));
    let parts = runs.filter(|run| run[0].is_ascii_alphanumeric()).map(String::from_utf8_lossy);
    parts
        .filter(|run| !matches!(&**run, "v" | "final" | "release" | "ga"))
        .map(|run| run.parse().map_or_else(|_| Segment::Word(run.into_owned()), Segment::Number))
        .chain([Segment::End])
        .collect()
}

/// False for names, commit hashes and dates that do not begin with the year.
pub(super) fn tells_time(version: &str) -> bool {
    static UNORDERED: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"^[^0-9]*$|^[0-9a-f]{7,}$|^[0-9]{1,2}[-./ ][0-9A-Za-z]{1,9}[-./ ][0-9]{4}|^[0-9]{1,2}/").ok()
    });
    let short_number = version.len() <= 14 && version.parse::<u64>().is_ok();
    short_number || UNORDERED.as_ref().is_some_and(|pattern| !pattern.is_match(version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_sort_by_their_numbers() {
        let ordered = ["2.3.28", "2.3.28.1", "2.5-RC1", "v2.5", "2_9_2", "2_10_0", "10"];
        assert!(ordered.is_sorted_by_key(|version| sort_key(version)));
    }

    #[test]
    fn hashes_and_ambiguous_dates_have_no_order() {
        assert!(["4", "2_0_0", "2021-07-01", "20210701"].into_iter().all(tells_time));
        assert!(!["84ac9af0", "01/02/2024", "1.7.2021", "trunk"].into_iter().any(tells_time));
    }
}
