//! The reference page: the catalogue, within the prose of `page.md`.

use super::catalogue::SECTIONS;
use super::column::{Column, Section};

pub(crate) fn page() -> String {
    let sections: Vec<_> = SECTIONS.iter().map(|each| section(each)).collect();
    let prose: Vec<_> = include_str!("page.md").lines().collect();
    prose.join("\n").replace("{columns}", sections.join("\n").trim_end()) + "\n"
}

fn section(section: &Section) -> String {
    let levels = section.levels.iter().map(|level| format!("{level:?}").to_lowercase());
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
