//! Words that several commands' reports share. They are not yet escaped.

use crate::analysis::flow::{Certainty, Kind};
use crate::scoring::model::{CommitKind, Evidence, Family, Hotspot, Reason, Surrounding};
use crate::support::wording::counted;

/// The one CWE that stands for a family, as in `CWE-89`.
pub(super) fn cwe(family: &Family) -> String {
    format!("CWE-{}", family.cwes[0])
}

/// `SQL injection (CWE-89), ...`
pub(super) fn weaknesses(families: &[&Family]) -> String {
    let named = families.iter().map(|family| format!("{} ({})", family.name, cwe(family)));
    named.collect::<Vec<_>>().join(", ")
}

/// `request input reaches a command`
pub(super) fn reach(kind: Kind, certainty: Certainty) -> String {
    format!("{} {} {}", certainty.source(kind), certainty.verb(), kind.sink())
}

/// `lines 4, 9 and 3 more`
fn cited(lines: &[u32]) -> String {
    const MAX_LINES: usize = 4;
    let named: Vec<_> = lines.iter().take(MAX_LINES).map(u32::to_string).collect();
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    let more = match lines.len() - named.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!("{noun} {}{more}", named.join(", "))
}

/// Completes "passes a parameter to ...".
fn dangerous_call(kind: Kind) -> &'static str {
    match kind {
        Kind::Sql => "a database query",
        Kind::Command => "a command",
        Kind::Code => "a call that loads or runs code",
        Kind::Deserialisation => "a deserialiser",
        Kind::Path => "a file operation",
        Kind::Request => "an outbound request",
        Kind::Xml => "an XML parser or query",
        Kind::Html => "HTML or other output",
        Kind::Redirect => "a redirect",
        _ => kind.sink(),
    }
}

/// `41.3x`
pub(super) fn times(times_average: f64) -> String {
    if times_average < 0.05 { "<0.1x".into() } else { format!("{times_average:.1}x") }
}

/// What the scores went by.
pub(super) fn basis(used_history: bool) -> &'static str {
    if used_history { "code and history" } else { "code alone" }
}

/// `Class.method (12-40)`
pub(super) fn hotspot(Hotspot { name, part, .. }: &Hotspot) -> String {
    format!("{name} ({}-{})", part.span.start, part.span.end)
}

pub(super) fn reasons(reasons: &[Reason]) -> Vec<String> {
    reasons.iter().map(reason).collect()
}

pub(super) fn reason(reason: &Reason) -> String {
    match &reason.evidence {
        &Evidence::Flows { kind, certainty, ends_here } => {
            let way = if ends_here { "" } else { " by way of this code" };
            format!("{}{way} ({})", reach(kind, certainty), cited(&reason.lines))
        }
        Evidence::LikeFinding { path, names, of_files } => {
            let both = if *of_files { "both files" } else { "both" };
            let shared = if names.is_empty() { "the same words".into() } else { names.join(", ") };
            format!("like the finding in {path}: {both} use {shared}")
        }
        Evidence::PathLikeFinding(path) => {
            format!("like the finding in {path}, mainly by its path")
        }
        Evidence::FileLikeFinding(path) => format!("its file is like the finding in {path}"),
        Evidence::HasFinding => {
            "a finding was recorded in it, and some of it is unread or has changed".into()
        }
        Evidence::FileHasFinding => "a finding was recorded in its file".into(),
        Evidence::LikeClean(path) => {
            format!(
                "a little lower in the plan: like code in {path} that was read without a finding"
            )
        }
        Evidence::Alerts { count: 1, rule } => format!("another tool's alert: {rule}"),
        Evidence::Alerts { count, rule } => {
            format!("{count} alerts of other tools, such as {rule}")
        }
        &Evidence::ParameterFlows(kind) => {
            format!("passes a parameter to {} ({})", dangerous_call(kind), cited(&reason.lines))
        }
        Evidence::Topic(topic) => format!("{} ({})", topic.does(), cited(&reason.lines)),
        Evidence::Names(topic, names) => {
            let (subject, names) = (topic.subject().unwrap_or_default(), names.join(", "));
            format!("uses names about {subject}: {names} ({})", cited(&reason.lines))
        }
        Evidence::Words(words) => {
            format!("uses words that are common in fixed code: {}", words.join(", "))
        }
        Evidence::Path(words) => {
            format!("its path is like those of fixed files: {}", words.join(", "))
        }
        Evidence::MissingGuard => {
            format!(
                "handles a route that lacks a check which its siblings have ({})",
                cited(&reason.lines)
            )
        }
        Evidence::Surroundings(which) => match which {
            Surrounding::Folder => "the other files in its folder are riskier than most",
            Surrounding::Users => "the files that use it are riskier than most",
            Surrounding::Uses => "the files that it uses are riskier than most",
            Surrounding::Likeness => "shares words with files that had commits about security",
        }
        .into(),
        Evidence::RiskyFile => "lies in a risky file".into(),
        Evidence::RiskyFunction(name, span) => format!("holds risky code: {name} ({span})"),
        Evidence::Branches { count, nesting } => format!("{count} branches, nested {nesting} deep"),
        Evidence::MoreBranches { count, percentile } => {
            format!("more branches ({count}) than {percentile}% of this project's files")
        }
        Evidence::MoreCode { percentile } => {
            format!("more code than {percentile}% of this project's files")
        }
        &Evidence::Commits { kind, count, since_year, is_of_file, .. } => {
            let lead = if is_of_file { "its file had " } else { "" };
            format!("{lead}{} since {since_year}", commits(kind, count as usize))
        }
        Evidence::Metric { name, value, usual } => {
            let [value, usual] = [value, usual].map(|it| (it * 100.0).round() / 100.0);
            format!("{name} is {value}, where {usual} is usual")
        }
        Evidence::Nothing => "nothing stands out".into(),
    }
}

fn commits(kind: CommitKind, count: usize) -> String {
    match kind {
        CommitKind::SecurityFix => counted(count, "security fix"),
        CommitKind::Hardening => counted(count, "commit") + " mentioning defences",
        CommitKind::Any { authors } => {
            format!("{} by {}", counted(count, "commit"), counted(authors as usize, "author"))
        }
    }
}
