//! Totals by folder or owner, which take the place of the list in text, Markdown and CSV.

use anyhow::Result;

use super::{Audited, Format, Report, markdown, tally};
use crate::analysis::metrics::Level;
use crate::app::report::style::FAINT;
use crate::app::report::table::{
    Column, {self},
};
use crate::audit::plan::{Audit, Grouping, Total};
use crate::support::escape;
use crate::support::wording::{grouped, percent, value_name};

/// CSV's names for the figures of a group, and for those that a budget adds.
const FIGURES: [&str; 5] = ["risk", "count", "high", "lines", "reviewed_risk"];
const PLAN_FIGURES: [&str; 3] = ["plan_risk", "plan_count", "plan_hours"];

impl Format {
    pub(crate) fn lists_totals(self) -> bool {
        matches!(self, Format::Text | Format::Markdown | Format::Csv)
    }
}

pub(super) fn render(
    format: Format,
    report: &Report,
    Audited { audit, depth, .. }: &Audited,
    grouping: Grouping,
) -> Result<Vec<u8>> {
    let group = value_name(&grouping);
    let names = [&FIGURES[..], if audit.budget.is_some() { &PLAN_FIGURES } else { &[] }].concat();
    let totals = audit.totals(grouping, *depth).into_iter();
    let rows = totals.map(|(name, total)| (name, figures(format, audit, total)));
    if format == Format::Csv {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record([&*group].iter().chain(&names))?;
        for (name, figures) in rows {
            table.write_record([escape::csv_cell(&name)].into_iter().chain(figures))?;
        }
        return Ok(table.into_inner()?);
    }

    let titles: Vec<_> = names.iter().map(|name| title(name, report.level)).collect();
    let mut columns: Vec<_> = titles.iter().map(|title| Column::Figures(title)).collect();
    if format == Format::Markdown {
        columns.insert(0, Column::Words(&group));
        let rows = rows.map(|(name, figures)| [vec![escape::markdown(&name)], figures].concat());
        let table = table::markdown(&columns, &rows.collect::<Vec<_>>());
        return Ok(markdown::page(&format!("Risk by {group}"), &table, report).into_bytes());
    }
    // The name goes last, where a long one pushes nothing aside.
    columns.push(Column::Words(&group));
    let rows: Vec<_> = rows.map(|(name, figures)| [figures, vec![name]].concat()).collect();
    let mut lines = table::plain(&columns, &rows);
    lines[0] = format!("{FAINT}{}{FAINT:#}", lines[0]);
    lines.push(String::new());
    lines.extend(tally::lines(report).iter().map(|line| escape::terminal(line)));
    Ok((lines.join("\n") + "\n").into_bytes())
}

fn figures(format: Format, audit: &Audit, Total { all, planned, reviewed }: Total) -> Vec<String> {
    let is_csv = format == Format::Csv;
    let whole = |number: usize| if is_csv { number.to_string() } else { grouped(number) };
    let share = |risk: f64| if is_csv { format!("{risk:.6}") } else { percent(risk) };
    let mut figures = vec![
        share(all.risk),
        whole(all.count),
        whole(all.high),
        whole(all.lines),
        share(reviewed.risk),
    ];
    if audit.budget.is_some() {
        let hours = match audit.hours(planned.lines) {
            hours if is_csv => format!("{hours:.2}"),
            hours if hours > 0.0 && hours < 0.05 => "<0.1".into(),
            hours => format!("{hours:.1}"),
        };
        figures.extend([share(planned.risk), whole(planned.count), hours]);
    }
    figures
}

/// `plan files`, for `plan_count`.
fn title(name: &str, level: Level) -> String {
    let counted = match level {
        Level::File => "files",
        Level::Class => "classes",
        Level::Function => "functions",
    };
    name.replace("count", counted).replace('_', " ")
}
