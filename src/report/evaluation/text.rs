//! The report for a terminal.

use anstyle::Style;

use super::outline::{Block, Section};
use crate::escape;

pub(super) fn render(sections: &[Section]) -> String {
    let bold = Style::new().bold();
    let section = |section: &Section| {
        let title = format!("{bold}{}{bold:#}\n", escape::terminal(&section.title));
        section.blocks.iter().fold(title, |text, block| match block {
            Block::Sentence(sentence) => text + &escape::terminal(sentence) + "\n",
            Block::Grid(rows) => text + "\n" + &aligned(rows),
            Block::Matrix(title, rows) => text + "\n" + title + "\n" + &aligned(rows),
            Block::Curves(_) => text,
        })
    };
    sections.iter().map(section).collect::<Vec<_>>().join("\n")
}

pub(crate) fn aligned(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|cell| escape::terminal(cell)).collect()).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let figures =
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("  {:1$}{2}\n", row[0], widths[0], figures.collect::<String>())
    };
    rows.iter().map(line).collect()
}
