//! Dates in UTC, from and to git's seconds since 1970.

use jiff::Timestamp;
use jiff::civil::{Date, date};
use jiff::tz::TimeZone;

pub(crate) const DAY: i64 = 24 * 60 * 60;

/// A commit may claim any time; one that is out of range counts as 1970.
pub(crate) fn date_of(time: i64) -> Date {
    TimeZone::UTC.to_datetime(Timestamp::from_second(time).unwrap_or_default()).date()
}

pub(crate) fn today() -> Date {
    date_of(Timestamp::now().as_second())
}

/// The times at which each January and July of a year begin.
pub(crate) fn half_years(year: i16) -> impl Iterator<Item = i64> {
    let start = move |month| TimeZone::UTC.to_timestamp(date(year, month, 1).at(0, 0, 0, 0)).ok();
    [1, 7].into_iter().filter_map(start).map(Timestamp::as_second)
}
