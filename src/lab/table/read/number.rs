//! Numbers with a decimal point or a decimal comma, and with or without grouped thousands.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// What a cell holds under each of the two conventions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    Missing,
    Text,
    Plain(f64),
    Only(Decimal, f64),
    Ambiguous { point: f64, comma: f64 },
}

impl Reading {
    pub(super) fn of(cell: &str) -> Self {
        if let Ok(whole) = cell.parse::<i32>() {
            return Self::Plain(whole.into());
        }
        if is_missing(cell) {
            return Self::Missing;
        }
        match (parse(cell, '.', ','), parse(cell, ',', '.')) {
            (Some(point), Some(comma)) if point == comma => Self::Plain(point),
            (Some(point), Some(comma)) => Self::Ambiguous { point, comma },
            (Some(value), None) => Self::Only(Decimal::Point, value),
            (None, Some(value)) => Self::Only(Decimal::Comma, value),
            (None, None) => Self::Text,
        }
    }

    /// NaN if the cell is empty; nothing if it is no number under this convention.
    pub(super) fn value(self, decimal: Option<Decimal>) -> Option<f64> {
        match (self, decimal) {
            (Self::Missing, _) => Some(f64::NAN),
            (Self::Plain(value), _)
            | (Self::Ambiguous { point: value, .. }, Some(Decimal::Point))
            | (Self::Ambiguous { comma: value, .. }, Some(Decimal::Comma)) => Some(value),
            (Self::Only(own, value), _) if Some(own) == decimal => Some(value),
            _ => None,
        }
    }
}

pub(super) fn is_missing(cell: &str) -> bool {
    ["", "?", "na", "n/a", "#n/a", "nan", "null"].iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// No metric is larger, and the squares of larger values overflow the learners' arithmetic.
const LARGEST: f64 = 1e15;

fn parse(cell: &str, decimal: char, grouping: char) -> Option<f64> {
    let unsigned = cell.strip_prefix(['-', '\u{2212}']);
    let digits = unsigned.unwrap_or(cell);
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == decimal || first == '+')
    {
        return None;
    }
    let (whole, fraction) = digits.split_at(digits.find(decimal).unwrap_or(digits.len()));
    let mut groups = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}']);
    let mut plain = groups.next()?.to_owned();
    let can_be_grouped = (1..=3).contains(&plain.len()) && !plain.starts_with('0');
    for group in groups {
        if !can_be_grouped || group.len() != 3 || !group.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
        plain += group;
    }
    if let Some(fraction) = fraction.strip_prefix(decimal) {
        plain.extend([".", fraction]);
    }
    let value = plain.parse::<f64>().ok().filter(|value| *value <= LARGEST)?;
    // Subtracting keeps -0 from differing from 0.
    Some(if unsigned.is_some() { 0.0 - value } else { value })
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};
    use super::*;

    #[test]
    fn cells_are_read_under_both_conventions() {
        for (cell, expected) in [
            ("-12", Reading::Plain(-12.0)),
            ("1 234", Reading::Plain(1234.0)),
            ("1E3", Reading::Plain(1000.0)),
            ("0.125", Reading::Only(Point, 0.125)),
            ("1,234.5", Reading::Only(Point, 1234.5)),
            ("\u{2212}1.234,5", Reading::Only(Comma, -1234.5)),
            ("2,5e-1", Reading::Only(Comma, 0.25)),
            ("1,234", Reading::Ambiguous { point: 1234.0, comma: 1.234 }),
            ("NaN", Reading::Missing),
            ("2.3.20", Reading::Text),
            ("inf", Reading::Text),
            ("1e300", Reading::Text),
        ] {
            assert_eq!(Reading::of(cell), expected, "{cell}");
        }
    }
}
