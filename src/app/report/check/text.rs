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
        let code =
            std::iter::once("code").chain(std::iter::repeat("")).zip(quotes.excerpt(finding));
        let last = [("next", words::next_step(report, finding)), ("id", finding.id.to_string())];
        for (lead, detail) in rows.chain(code).chain(words::details(report, finding)).chain(last) {
            writeln!(text, "  {FAINT}{lead:<8}{FAINT:#}  {}", terminal(&detail))?;
        }
        finding.flow.iter().for_each(|it| text += &flow::text(it, &quotes.head, "  "));
        writeln!(text)?;
    }
    writeln!(text, "{BOLD}{}.{BOLD:#}", terminal(&words::headline(report)))?;
    words::notes(report).iter().try_for_each(|note| writeln!(text, "{}", terminal(note)))?;
    if !report.checked.focus.is_empty() {
        writeln!(text, "\n{BOLD}Read first:{BOLD:#}")?;
    }
    for (number, place) in (1..).zip(&report.checked.focus) {
        writeln!(text, "  {number}. {BOLD}{}{BOLD:#}", terminal(&words::place(place)))?;
        let reasons = words::reasons_to_read(report, place);
        reasons.iter().try_for_each(|reason| writeln!(text, "     {}", terminal(reason)))?;
    }
    Ok(text)
}
