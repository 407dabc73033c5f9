//! Other tools' alerts, which take the place of the ranking in text, Markdown and CSV.

use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;

use super::{Format, Report, markdown, tally};
use crate::analysis::settle::{Dismissal, Id};
use crate::app::report::style::{BOLD, FAINT, tier_style};
use crate::app::report::table::{
    Column, {self},
};
use crate::audit::imported::{Alert, Attached, Imported};
use crate::scoring::model::Tier;
use crate::support::escape::{
    terminal, {self},
};

#[derive(Serialize)]
pub(super) struct WireAlert<'a> {
    rank: usize,
    id: Id,
    pub(super) path: &'a str,
    line: Option<u32>,
    function: Option<&'a str>,
    score: Option<f64>,
    tier: Option<Tier>,
    tool: &'a str,
    rule: &'a str,
    level: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    dismissal: Option<&'a Dismissal>,
}

impl<'a> From<&'a Attached> for WireAlert<'a> {
    fn from(Attached { rank, id, dismissed, alert, function, score }: &'a Attached) -> Self {
        let Alert { path, line, tool, rule, level, message, .. } = alert;
        let (function, tier) = (function.as_deref(), score.map(Tier::of));
        let (rank, id, line, score, dismissal) = (*rank, *id, *line, *score, dismissed.as_ref());
        WireAlert {
            rank,
            id,
            path,
            line,
            function,
            score,
            tier,
            tool,
            rule,
            level,
            message,
            dismissal,
        }
    }
}

impl WireAlert<'_> {
    fn label(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line} {}", self.path, self.function.unwrap_or_default()).trim_end().into()
    }

    fn score(&self) -> String {
        self.score.map_or(String::new(), |score| format!("{score:.1}"))
    }
}

#[derive(Serialize)]
struct WireUnmatched<'u> {
    path: &'u str,
    alerts: usize,
}

/// Fields of a ranking's JSON object.
#[derive(Serialize)]
pub(super) struct WireImported<'i> {
    alerts: Vec<WireAlert<'i>>,
    dismissed_alerts: Vec<WireAlert<'i>>,
    unmatched_alerts: Vec<WireUnmatched<'i>>,
}

impl<'i> WireImported<'i> {
    pub(super) fn of(imported: &'i Imported, top: Option<usize>) -> Self {
        let unmatched = imported.unmatched.iter();
        WireImported {
            alerts: imported
                .alerts
                .iter()
                .take(top.unwrap_or(usize::MAX))
                .map(Into::into)
                .collect(),
            dismissed_alerts: imported.dismissed.iter().map(Into::into).collect(),
            unmatched_alerts: unmatched
                .map(|(path, &alerts)| WireUnmatched { path, alerts })
                .collect(),
        }
    }
}

pub(super) fn render(format: Format, report: &Report, imported: &Imported) -> Result<Vec<u8>> {
    let top = report.top.or((format != Format::Csv).then_some(super::SCREENFUL));
    let alerts = WireImported::of(imported, top).alerts;
    match format {
        Format::Csv => csv(&alerts),
        Format::Markdown => Ok(markdown_page(&alerts, report).into_bytes()),
        _ => Ok(text(&alerts, report)?.into_bytes()),
    }
}

fn text(alerts: &[WireAlert], report: &Report) -> Result<String> {
    let mut text = format!("{FAINT}rank  score  tier    alert{FAINT:#}\n");
    for it in alerts {
        let (style, tier) =
            (tier_style(it.tier.unwrap_or(Tier::Low)), it.tier.map_or("", Tier::name));
        let (score, label) = (it.score(), terminal(&it.label()));
        writeln!(
            text,
            "{:>4}  {score:>5}  {style}{tier:<6}{style:#}  {BOLD}{label}{BOLD:#}",
            it.rank
        )?;
        let rule = terminal(&format!("{} {}: {} [{}]", it.tool, it.level, it.rule, it.id));
        writeln!(text, "      {FAINT}{rule}{FAINT:#}\n      {}\n", terminal(it.message))?;
    }
    text.extend(tally::lines(report).iter().map(|line| terminal(line) + "\n"));
    Ok(text)
}

fn markdown_page(alerts: &[WireAlert], report: &Report) -> String {
    let row = |it: &WireAlert| {
        let (tier, rule) = (it.tier.map_or("", Tier::name), format!("{}: {}", it.tool, it.rule));
        [
            &it.rank.to_string(),
            &it.score(),
            tier,
            &it.label(),
            &rule,
            it.message,
            &it.id.to_string(),
        ]
        .map(escape::markdown)
        .to_vec()
    };
    let mut columns = ["Rank", "Score"].map(Column::Figures).to_vec();
    columns.extend(["Tier", "Code", "Rule", "Message", "Id"].map(Column::Words));
    let table = table::markdown(&columns, &alerts.iter().map(row).collect::<Vec<_>>());
    markdown::page("Which alerts to read first", &table, report)
}

fn csv(alerts: &[WireAlert]) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table
        .write_record("rank,path,line,function,score,tier,tool,rule,level,message,id".split(','))?;
    for it in alerts {
        let line = it.line.map(|line| line.to_string()).unwrap_or_default();
        let (function, tier) = (it.function.unwrap_or_default(), it.tier.map_or("", Tier::name));
        let place = [&it.rank.to_string(), it.path, &line, function, &it.score(), tier];
        let words = [it.tool, it.rule, it.level, it.message, &it.id.to_string()];
        table.write_record(place.into_iter().chain(words).map(escape::csv_cell))?;
    }
    Ok(table.into_inner()?)
}
