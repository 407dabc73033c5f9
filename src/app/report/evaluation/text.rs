//! The report for a terminal.

use super::outline::{Block, Section};
use crate::app::report::style::BOLD;
use crate::app::report::table::{
    Column, {self},
};
use crate::support::escape;

pub(super) fn render(sections: &[Section]) -> String {
    let section = |section: &Section| {
        let title = format!("{BOLD}{}{BOLD:#}\n", escape::terminal(&section.title));
        section.blocks.iter().fold(title, |text, block| match block {
            Block::Sentence(sentence) => text + &escape::terminal(sentence) + "\n",
            Block::Grid(rows) => text + "\n" + &aligned(rows),
            Block::Matrix(title, rows) => text + "\n" + title + "\n" + &aligned(rows),
            Block::Curves(_) => text,
        })
    };
    sections.iter().map(section).collect::<Vec<_>>().join("\n")
}

fn aligned(grid: &[Vec<String>]) -> String {
    let (titles, rows) = (&grid[0], &grid[1..]);
    let mut columns = vec![Column::Words(&titles[0])];
    columns.extend(titles[1..].iter().map(|title| Column::Figures(title)));
    table::indented(&columns, rows)
}
