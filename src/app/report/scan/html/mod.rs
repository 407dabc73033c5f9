//! A ranking as one page that makes no request. The page gets data, and its scripts draw it.

mod details;
mod highlight;
mod overview;
mod places;
mod texts;
mod unplanned;

use anyhow::{Context, Result};
use minijinja::{Environment, context};
use serde::Serialize;

use super::Report;

/// More rows than these, beside the plan's, would make the page slow to open.
pub(super) const MAX_ROWS: usize = 60_000;

/// They share one scope. The last starts the page.
const SCRIPTS: [&str; 15] = [
    include_str!("model.js"),
    include_str!("state.js"),
    include_str!("kept.js"),
    include_str!("verdicts.js"),
    include_str!("progress.js"),
    include_str!("source.js"),
    include_str!("about.js"),
    include_str!("detail.js"),
    include_str!("rows.js"),
    include_str!("places.js"),
    include_str!("views.js"),
    include_str!("tables.js"),
    include_str!("treemap.js"),
    include_str!("curve.js"),
    include_str!("page.js"),
];

pub(super) fn render(report: &Report) -> Result<Vec<u8>> {
    let audited = report.audited.context("a page needs an audit")?;
    let places = places::Places::of(report, audited);
    let overview = embed(&overview::Overview::of(report, audited, &places))?;
    let details = details::embedded(report, audited, &places, overview.len())?;
    let from = match &audited.commit {
        Some(commit) if audited.is_work_tree => format!("the work tree on commit {commit:.12}"),
        Some(commit) => format!("commit {commit:.12}"),
        None => "the files on disk".into(),
    };
    let since = report.since.map(|since| format!(", for what changed since {since}"));
    let made = format!(
        "Made on {} from {from}{}.",
        crate::support::calendar::today(),
        since.unwrap_or_default()
    );
    let values = context! {
        project => crate::support::escape::terminal(&audited.project),
        made => crate::support::escape::terminal(&made),
        style => include_str!("page.css"),
        script => SCRIPTS.concat(),
        overview,
        details,
    };
    // The name's ending turns escaping on.
    let page =
        Environment::new().render_named_str("page.html", include_str!("page.html"), values)?;
    Ok(page.into_bytes())
}

/// JSON that can stand in a `<script>`: only a `<` could end the element.
fn embed(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}
