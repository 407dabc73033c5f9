//! The verdict for a terminal or a job's log.

use std::fmt::{Error, Write};

use super::{Quotes, Report, words};
use crate::app::report::flow;
use crate::app::report::style::{BOLD, FAINT, tier_style};
use crate::gate::verdict::Concern;
use crate::scoring::model::Tier;
use crate::support::escape::terminal;

pub(super) fn render(report: &Report, quotes: &Quotes) -> Result<String, Error> {
    let mut text = String::new();
    for finding in &report.checked.findings {
        let style =
            tier_style(if finding.concern == Concern::Added { Tier::High } else { Tier::Medium });
        let (title, path) = (finding.title, terminal(&finding.path));
        writeln!(text, "{style}{title}:{style:#} {BOLD}{path}:{}{BOLD:#}", finding.line)?;
        let leads = std::iter::once("why").chain(std::iter::repeat(""));
        let reasons = leads.zip(words::reasons(finding));
        let rows =
            words::scores(report, finding).map(|it| ("score", it)).into_iter().chain(reasons);
        for (lead, detail) in rows.chain(words::details(report, quotes, finding)) {
            writeln!(text, "  {FAINT}{lead:<8}{FAINT:#}  {}", terminal(&detail))?;
        }
        finding.flow.iter().for_each(|it| text += &flow::text(it, &quotes.head, "  "));
        writeln!(text)?;
    }
    writeln!(text, "{BOLD}{}.{BOLD:#}", terminal(&words::headline(report)))?;
    words::notes(report).iter().try_for_each(|note| writeln!(text, "{}", terminal(note)))?;
    Ok(text)
}
