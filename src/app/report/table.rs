//! Lays out tables, for a terminal and in Markdown.

use crate::support::escape;

/// A column with its title. Words stand to the left, and figures to the right.
#[derive(Clone, Copy)]
pub(super) enum Column<'t> {
    Words(&'t str),
    Figures(&'t str),
}

impl Column<'_> {
    fn title(&self) -> &str {
        let (Column::Words(title) | Column::Figures(title)) = self;
        title
    }
}

/// The line of titles, then a line for each row, without line ends. The cells are escaped here.
pub(super) fn plain(columns: &[Column], rows: &[Vec<String>]) -> Vec<String> {
    let mut cells = vec![Vec::from_iter(columns.iter().map(|it| escape::terminal(it.title())))];
    cells.extend(rows.iter().map(|row| row.iter().map(|cell| escape::terminal(cell)).collect()));
    let width = |at: usize| cells.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded =
            row.iter().zip(columns).zip(&widths).map(|((cell, column), width)| match column {
                Column::Words(_) => format!("{cell:<width$}"),
                Column::Figures(_) => format!("{cell:>width$}"),
            });
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    cells.iter().map(line).collect()
}

/// The same as one text, set off from the sentences around it.
pub(super) fn indented(columns: &[Column], rows: &[Vec<String>]) -> String {
    plain(columns, rows).iter().map(|line| format!("  {line}\n")).collect()
}

/// The cells are Markdown already, so the user's text in them must have been escaped.
pub(super) fn markdown(columns: &[Column], rows: &[Vec<String>]) -> String {
    let titles: Vec<_> = columns.iter().map(Column::title).collect();
    let rule = columns.iter().map(|column| match column {
        Column::Words(_) => "---|",
        Column::Figures(_) => "---:|",
    });
    let mut text = format!("| {} |\n|{}\n", titles.join(" | "), rule.collect::<String>());
    text.extend(rows.iter().map(|row| format!("| {} |\n", row.join(" | "))));
    text
}

#[test]
fn a_column_is_as_wide_as_its_widest_cell() {
    let columns = [Column::Figures("lines"), Column::Words("folder")];
    let rows = [["10,000,000", "a\n/"], ["7", "é/"]].map(|row| row.map(String::from).to_vec());
    assert_eq!(
        plain(&columns, &rows),
        ["     lines  folder", "10,000,000  a\\n/", "         7  é/"]
    );
}
