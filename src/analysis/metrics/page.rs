//! The reference page: the catalogue, within the prose of `page.md`.

use super::catalogue::SECTIONS;
use super::column::{Column, Section};

pub(crate) fn page() -> String {
    let sections: Vec<_> = SECTIONS.iter().map(|each| section(each)).collect();
    // A checkout on Windows may have changed the line ends.
    let prose = include_str!("page.md").replace("\r\n", "\n");
    prose.replace("{columns}", sections.join("\n").trim_end())
}

fn section(section: &Section) -> String {
    let levels = section.levels.iter().map(|level| level.noun());
    let levels = levels.collect::<Vec<_>>().join(", ");
    let introduction = format!("Levels: {levels}. {}", section.introduction);
    let rows: String = section.columns.iter().map(table_row).collect();
    let head = "| Column | Definition | Example | Value |\n|---|---|---|---|";
    format!("### {}\n\n{}\n\n{head}\n{rows}", section.title, introduction.trim_end())
}

fn table_row(column: &Column) -> String {
    let (example, value) = column.example;
    let example = example.replace('\n', "`<br>`").replace('\x0c', "`<br>and in another file `");
    let (name, definition) = (column.name, column.definition.replace('|', "\\|"));
    format!("| `{name}` | {definition} | `{}` | `{value}` |\n", example.replace('|', "\\|"))
}
