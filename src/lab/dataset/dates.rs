//! Chooses the days on which to take snapshots of a repository.

use std::collections::BTreeSet;

use crate::analysis::project::history::Log;
use crate::support::calendar::{
    DAY, {self},
};

/// How far ahead a snapshot is asked to see.
pub(crate) const HORIZON: i64 = 730 * DAY;
const MAX_SNAPSHOTS: usize = 2;

/// The first days of January or July with the most advisories fixed in the two years that follow,
/// at least two years apart and not before `first_commit`. `fixed` has each advisory's time.
pub(crate) fn choose(fixed: &[i64], first_commit: i64) -> Vec<i64> {
    let years: BTreeSet<i16> = fixed.iter().map(|&time| calendar::date_of(time).year()).collect();
    let mut days: Vec<_> = years.into_iter().flat_map(calendar::half_years).collect();
    days.retain(|&day| day > first_commit);
    let ahead =
        |day: i64| fixed.iter().filter(|&&time| (day..day + HORIZON).contains(&time)).count();
    let mut chosen: Vec<i64> = Vec::new();
    while let Some(&best) = days.iter().max_by_key(|&&day| (ahead(day), day)) {
        // A second snapshot repeats much of the first, so it must bring more.
        if chosen.len() == MAX_SNAPSHOTS || ahead(best) < 1 + 2 * chosen.len() {
            break;
        }
        chosen.push(best);
        days.retain(|day| (day - best).abs() >= HORIZON);
    }
    chosen.sort_unstable();
    chosen
}

/// The time of the oldest commit.
pub(crate) fn first_commit(log: &Log) -> i64 {
    log.entries.iter().map(|entry| entry.time).min().unwrap_or(0)
}

#[test]
fn snapshots_stand_before_the_busiest_years() {
    let march = |year| calendar::half_years(year).next().unwrap() + 60 * DAY;
    let fixed = [2010, 2014, 2014, 2015, 2020, 2020, 2020, 2021].map(march);
    let dates = |first| {
        choose(&fixed, first)
            .iter()
            .map(|&day| calendar::date_of(day).to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(dates(0), ["2014-01-01", "2020-01-01"]);
    assert_eq!(dates(march(2014)), ["2020-01-01"]);
}
