//! What `train --validate` measured, as Markdown tables.

use super::table::{
    Column, {self},
};
use crate::lab::change::Outcome;
use crate::lab::measures::MEASURES;
use crate::lab::ranker::{Accuracy, Estimate, Estimates, Guesses, Rankings, TierShare, Validation};
use crate::scoring::model::Tier;

pub(crate) fn rankings(Validation { held_out, others, .. }: &Validation) -> String {
    rankings_of("Rankings, with 95% intervals", held_out)
        + &rankings_of("The same for the snapshots that were not given", others)
}

fn rankings_of(title: &str, validation: &Rankings) -> String {
    let rankings = [
        ("size", &validation.size),
        ("code only", &validation.code_only),
        ("with history", &validation.with_history),
    ];
    let show = |it: Estimate| format!("{:.1} ({:.0}-{:.0})", it.mean, it.low, it.high);
    let mut rows = Vec::new();
    for (group, languages) in language_groups(validation.size.languages()) {
        for (name, ranking) in rankings {
            let labels = vec![format!("{group} ({})", ranking.count(&languages)), name.into()];
            rows.push([labels, cells(ranking.estimates(&languages), show)].concat());
        }
    }
    section(title, &["Projects", "Ranking"], &MEASURES, &rows)
}

/// All languages together, the two that the papers studied, and each alone.
fn language_groups(all: Vec<&'static str>) -> Vec<(&'static str, Vec<&'static str>)> {
    let mut groups: Vec<_> = all.iter().map(|&language| (language, vec![language])).collect();
    if all.len() > 2 && all.contains(&"java") && all.contains(&"php") {
        groups.insert(0, ("java and php", vec!["java", "php"]));
    }
    if all.len() > 1 {
        groups.insert(0, ("all", all));
    }
    groups
}

pub(crate) fn tiers(validation: &Validation) -> String {
    let mut rows = Vec::new();
    for (level, tiers) in
        [("file", &validation.file_tiers), ("function", &validation.function_tiers)]
    {
        for (tier, own) in Tier::ALL.iter().zip(tiers) {
            let share = |count: fn(&TierShare) -> u64| {
                percent(count(own) as f64, tiers.iter().map(count).sum::<u64>().max(1) as f64)
            };
            let shares = vec![share(|it| it.units), share(|it| it.lines), share(|it| it.fixed)];
            rows.push([vec![level.into(), tier.name().into()], shares].concat());
        }
    }
    let figures = ["units", "lines", "later fixes"];
    section("What each tier holds, with history", &["Level", "Tier"], &figures, &rows)
}

pub(crate) fn accuracies(weakness: Accuracy, severity: Accuracy) -> String {
    let row = |(what, it): (&str, Accuracy)| {
        let right = [it.by_language, it.by_code, it.with_history]
            .map(|right| percent(right, it.advisories));
        [vec![what.into(), format!("{:.0}", it.advisories)], right.into()].concat()
    };
    let both =
        [("family of weakness, in three guesses", weakness), ("severity, in one guess", severity)];
    let rows: Vec<_> = both.into_iter().filter(|(_, it)| it.advisories > 0.0).map(row).collect();
    let figures = ["advisories", "by the language alone", "code only", "with history"];
    section("Guesses that were right", &["Guess"], &figures, &rows)
}

pub(crate) fn guesses(guesses: [Guesses; 3]) -> String {
    let row = |(what, it): (&str, Guesses)| {
        let lead = [what.into(), format!("{:.0}", it.advisories), percent(it.given, it.advisories)];
        let given = [
            format!("{:.1}", it.named / it.given),
            percent(it.right, it.given),
            percent(it.right_by_language, it.given),
        ];
        [lead, given.map(|cell| if it.given > 0.0 { cell } else { "-".into() })].concat()
    };
    let all = ["file, code only", "file, with history", "function"].into_iter().zip(guesses);
    let rows: Vec<_> = all.filter(|(_, it)| it.advisories > 0.0).map(row).collect();
    let figures =
        ["advisories", "guess given", "families named", "right", "right by the language alone"];
    section("Guesses under \"look for\"", &["Fixed code"], &figures, &rows)
}

pub(crate) fn changes(outcomes: &[Outcome]) -> String {
    let row = |it: &Outcome| {
        let shares = [it.stopped, it.by_catalogue, it.only_listed].map(|it| percent(it, 1.0));
        [vec![it.name.into(), it.changes.to_string()], shares.into()].concat()
    };
    let rows: Vec<_> = outcomes.iter().map(row).collect();
    let figures = ["number", "stopped", "by the catalogue alone", "only listed"];
    section("What the rule `defence` does", &["Changes"], &figures, &rows)
}

pub(crate) fn worth(whole: &Validation, ablations: &[(&str, Validation)]) -> String {
    let show = |it: Estimate| format!("{:+.1} ({:+.1} to {:+.1})", it.mean, it.low, it.high);
    let row = |(name, without): &(&str, Validation)| {
        let gains = whole.held_out.with_history.gain_over(&without.held_out.with_history);
        [vec![name.to_string()], cells(gains, show)].concat()
    };
    let rows: Vec<_> = ablations.iter().map(row).collect();
    section("What each group of features adds, with history", &["Features"], &MEASURES, &rows)
}

/// A table whose columns of words come before those of figures. Nothing, if it has no rows.
fn section(title: &str, words: &[&str], figures: &[&str], rows: &[Vec<String>]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let words = words.iter().copied().map(Column::Words);
    let columns: Vec<_> = words.chain(figures.iter().copied().map(Column::Figures)).collect();
    format!("### {title}\n\n{}\n", table::markdown(&columns, rows))
}

fn cells(estimates: Estimates, show: fn(Estimate) -> String) -> Vec<String> {
    estimates.map(|estimate| estimate.map_or("-".into(), show)).into()
}

fn percent(part: f64, whole: f64) -> String {
    format!("{:.1}%", 100.0 * part / whole)
}
