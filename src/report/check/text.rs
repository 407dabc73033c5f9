//! The verdict for a terminal or a job's log.

use std::fmt::{Error, Write};

use super::{Report, words};
use crate::escape::terminal;
use crate::gate::Concern;
use crate::model::Tier;
use crate::report::style::{BOLD, FAINT, tier_style};

pub(super) fn render(report: &Report) -> Result<String, Error> {
    let mut text = String::new();
    for flagged in report.flagged {
        let style =
            tier_style(if flagged.concern == Concern::Added { Tier::High } else { Tier::Medium });
        let (title, path) = (words::title(flagged.concern), terminal(&flagged.judged.file.path));
        writeln!(text, "{style}{title}:{style:#} {BOLD}{path}:{}{BOLD:#}", flagged.line)?;
        let leads = std::iter::once("why").chain(std::iter::repeat(""));
        let reasons = leads.zip(flagged.reasons.iter().cloned());
        let rows = [("score", words::scores(flagged.judged))].into_iter().chain(reasons);
        for (lead, detail) in rows.chain(words::details(report, flagged)) {
            writeln!(text, "  {FAINT}{lead:<8}{FAINT:#}  {}", terminal(&detail))?;
        }
        writeln!(text)?;
    }
    writeln!(text, "{BOLD}{}.{BOLD:#}", terminal(&words::headline(report)))?;
    words::notes(report).iter().try_for_each(|note| writeln!(text, "{}", terminal(note)))?;
    Ok(text)
}
