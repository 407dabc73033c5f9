//! The closing lines of a ranking: what was scanned, what was not, and how much the list is.

use super::Report;
use crate::analysis::metrics::Level;
use crate::app::report::dismissals;
use crate::app::report::{coverage, flow, phrases};
use crate::audit::imported::Imported;
use crate::scoring::model::Tier;
use crate::support::wording::{counted, grouped};

/// Past this many, paths that match no file are only counted; JSON names them all.
const MAX_NAMED: usize = 20;

/// Sentences, not yet escaped.
pub(super) fn lines(report: &Report) -> Vec<String> {
    let mut lines = vec![ranked(report)];
    lines.extend((report.audited.is_none() && report.imported.is_none()).then(|| listed(report)));
    lines.extend(report.imported.into_iter().flat_map(of_alerts));
    lines.extend(super::audit::sentences(report));
    lines.extend(coverage::left_out(report.skipped, "ranked"));
    lines.extend(flow::unfollowed_count(report.unfollowed));
    if report.dismissed_flows > 0 {
        let count = grouped(report.dismissed_flows);
        lines.push(format!("Dismissed flows, which lift no score: {count}."));
    }
    if let Some((path, errors)) = report.broken.iter().min_by_key(|(_, it)| !it.is_not_utf8) {
        let (line, note) = (errors.first_line, errors.encoding_note());
        let files = counted(report.broken.len(), "file");
        lines.push(format!(
            "Ranked from what parsed: {files} with syntax errors, such as {path}:{line}{note}."
        ));
    }
    lines
}

fn ranked(report: &Report) -> String {
    let tier = |tier: Tier| {
        let count =
            report.candidates.iter().filter(|candidate| Tier::of(candidate.score) == tier).count();
        format!("{} {}", grouped(count), tier.name())
    };
    let mut what = counted(report.candidates.len(), report.level.noun());
    if report.level != Level::File {
        what += &format!(" in {}", counted(report.files, "file"));
    }
    what.extend(report.since.map(|since| format!(", all that changed since {since},")));
    let basis = phrases::basis(report.used_history);
    format!("Ranked {what} by {basis}: {}.", Tier::ALL.map(tier).join(", "))
}

fn listed(report: &Report) -> String {
    let total: usize = report.candidates.iter().map(|candidate| candidate.lines as usize).sum();
    let listed: usize = report.results.iter().map(|result| result.candidate.lines as usize).sum();
    let share = 100.0 * listed as f64 / total.max(1) as f64;
    format!("This list is {} of {} ({share:.1}%).", grouped(listed), counted(total, "line"))
}

/// Sentences, not yet escaped.
pub(super) fn of_alerts(imported: &Imported) -> Vec<String> {
    let count = |tier| imported.alerts.iter().filter(|it| it.score.map(Tier::of) == tier).count();
    let tiers = Tier::ALL.map(|tier| format!("{} {}", grouped(count(Some(tier))), tier.name()));
    let mut lines = vec![format!(
        "Attached {}, by the tier of their code: {}, and {} in files that are not ranked.",
        counted(imported.alerts.len(), "alert"),
        tiers.join(", "),
        grouped(count(None)),
    )];
    lines.extend(dismissals::tally(imported.dismissed.len(), "alerts"));
    if imported.out_of_scope > 0 {
        let alerts = counted(imported.out_of_scope, "alert");
        lines.push(format!("Left out: {alerts} in code that this scan is not about."));
    }
    if !imported.unmatched.is_empty() {
        let named = imported.unmatched.keys().take(MAX_NAMED);
        let named: Vec<_> =
            named.map(|path| if path.is_empty() { "(no path)" } else { path }).collect();
        lines.push(format!(
            "No file matches {}, with {}: {}{}",
            counted(imported.unmatched.len(), "path"),
            counted(imported.unmatched.values().sum(), "alert"),
            named.join(", "),
            if named.len() < imported.unmatched.len() { " and more." } else { "." },
        ));
    }
    lines
}
