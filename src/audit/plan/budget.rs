//! How much a team can read, as a user says it.

use std::num::NonZeroU32;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

use crate::support::wording::{counted, grouped};

/// A guess at careful reading, for a team that has not timed its own.
pub(crate) const LINES_PER_HOUR: NonZeroU32 = NonZeroU32::new(300).unwrap();

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Budget {
    Lines(usize),
    Files(usize),
    /// Of all the lines that were ranked.
    Percent(f64),
    Hours(f64),
}

/// A budget in a unit that code can be counted in.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    Lines(usize),
    Files(usize),
}

impl Budget {
    /// None for a budget of files.
    pub(crate) fn lines(self, all_lines: usize, lines_per_hour: NonZeroU32) -> Option<usize> {
        if let Limit::Lines(lines) = self.limit(all_lines, lines_per_hour) {
            Some(lines)
        } else {
            None
        }
    }

    pub(super) fn limit(self, all_lines: usize, lines_per_hour: NonZeroU32) -> Limit {
        // 0.29 * 100 is a little under 29.
        let whole = |lines: f64| Limit::Lines((lines + 1e-6) as usize);
        match self {
            Budget::Lines(lines) => Limit::Lines(lines),
            Budget::Files(files) => Limit::Files(files),
            Budget::Percent(percent) => whole(all_lines as f64 * percent / 100.0),
            Budget::Hours(hours) => whole(hours * f64::from(lines_per_hour.get())),
        }
    }
}

impl std::fmt::Display for Budget {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&match *self {
            Budget::Lines(lines) => counted(lines, "line"),
            Budget::Files(files) => counted(files, "file"),
            Budget::Percent(percent) => format!("{percent}% of the lines"),
            Budget::Hours(1.0) => "1 hour".into(),
            Budget::Hours(hours) => format!("{hours} hours"),
        })
    }
}

impl FromStr for Budget {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Budget> {
        const FORMS: &str = "write a budget like 5000lines, 40files, 10% or 16h";
        let text = text.trim().to_lowercase();
        let unit = text.trim_start_matches(|it: char| it.is_ascii_digit() || ".,".contains(it));
        let digits = &text[..text.len() - unit.len()];
        let number: f64 = digits.replace(',', "").parse().ok().context(FORMS)?;
        ensure!(
            !digits.contains(',') || digits == grouped(number as usize),
            "a comma only separates thousands; write a fraction like 1.5"
        );
        ensure!(number > 0.0, "a budget is more than nothing");
        let whole = || {
            ensure!(!digits.contains('.'), "lines and files come in whole numbers");
            Ok(number as usize)
        };
        Ok(match unit.trim_start() {
            "" | "l" | "line" | "lines" => Budget::Lines(whole()?),
            "f" | "file" | "files" => Budget::Files(whole()?),
            "h" | "hour" | "hours" => Budget::Hours(number),
            "%" if number <= 100.0 => Budget::Percent(number),
            "%" => bail!("a percentage is at most 100"),
            _ => bail!(FORMS),
        })
    }
}

#[test]
fn a_budget_is_read_as_people_write_it_or_refused() {
    use Budget::*;
    let read = |text: &str| text.parse::<Budget>().ok();
    assert_eq!(
        ["5000", "5,000 Lines", "40files", "2.5%", " 1.5 hours", "16h"].map(read),
        [Lines(5000), Lines(5000), Files(40), Percent(2.5), Hours(1.5), Hours(16.0)].map(Some)
    );
    for unclear in ["", "h", "0", "-1", "1,5h", "5.000 lines", "101%", "3days", "nan", "1e3"] {
        assert_eq!(read(unclear), None, "{unclear}");
    }
}
