//! What `train --validate` measured, as Markdown tables.

use std::fmt::{Error, Write};

use crate::learn::ranker::validate::{
    Estimate, Estimates, Guesses, MEASURES, TierShare, Validation,
};
use crate::model::Tier;

fn header(text: &mut String, title: &str, lead: &[&str], columns: &[&str]) -> Result<(), Error> {
    writeln!(text, "### {title}\n\n| {} | {} |", lead.join(" | "), columns.join(" | "))?;
    writeln!(text, "|{}{}", "---|".repeat(lead.len()), "---:|".repeat(columns.len()))
}

fn cells(estimates: Estimates, show: fn(Estimate) -> String) -> String {
    estimates.map(|estimate| estimate.map_or("-".into(), show)).join(" | ")
}

pub(crate) fn rankings(validation: &Validation) -> Result<String, Error> {
    let mut text = String::new();
    header(&mut text, "Rankings, with 95% intervals", &["Projects", "Ranking"], &MEASURES)?;
    let all = validation.size.languages();
    let mut groups: Vec<_> =
        all.iter().map(|&language| (language.to_owned(), vec![language])).collect();
    if all.len() > 2 && all.contains(&"java") && all.contains(&"php") {
        groups.insert(0, ("java and php".into(), vec!["java", "php"]));
    }
    if all.len() > 1 {
        groups.insert(0, ("all".into(), all));
    }
    let rankings = [
        ("size", &validation.size),
        ("code only", &validation.code_only),
        ("with history", &validation.with_history),
    ];
    for (group, languages) in groups {
        for (name, ranking) in rankings {
            let shown = cells(ranking.estimates(&languages), |it| {
                format!("{:.1} ({:.0}-{:.0})", it.mean, it.low, it.high)
            });
            writeln!(text, "| {group} ({}) | {name} | {shown} |", ranking.count(&languages))?;
        }
    }
    writeln!(text)?;
    header(
        &mut text,
        "What each tier holds, with history",
        &["Level", "Tier"],
        &["units", "lines", "later fixes"],
    )?;
    for (level, tiers) in ["file", "function"].iter().zip(&validation.tiers) {
        for (tier, own) in Tier::ALL.iter().zip(tiers) {
            let share = |count: fn(&TierShare) -> u64| {
                100.0 * count(own) as f64 / tiers.iter().map(count).sum::<u64>().max(1) as f64
            };
            let [units, lines, fixed] =
                [share(|it| it.units), share(|it| it.lines), share(|it| it.fixed)];
            writeln!(
                text,
                "| {level} | {} | {units:.1}% | {lines:.1}% | {fixed:.1}% |",
                tier.name()
            )?;
        }
    }
    Ok(text + "\n")
}

pub(crate) fn guesses(
    weakness: Option<Guesses>,
    severity: Option<Guesses>,
) -> Result<String, Error> {
    let mut text = String::new();
    for (what, guesses) in
        [("family of weakness, in three guesses", weakness), ("severity, in one guess", severity)]
    {
        let Some(Guesses { advisories, right: [language, code, history] }) = guesses else {
            continue;
        };
        if text.is_empty() {
            header(
                &mut text,
                "Guesses that were right",
                &["Guess"],
                &["advisories", "by the language alone", "code only", "with history"],
            )?;
        }
        writeln!(
            text,
            "| {what} | {advisories:.0} | {language:.1}% | {code:.1}% | {history:.1}% |"
        )?;
    }
    Ok(text + "\n")
}

pub(crate) fn worth(whole: &Validation, ablations: &[(&str, Validation)]) -> Result<String, Error> {
    let mut text = String::new();
    header(&mut text, "What each group of features adds, with history", &["Features"], &MEASURES)?;
    for (name, without) in ablations {
        let gains = whole.with_history.gain_over(&without.with_history);
        writeln!(
            text,
            "| {name} | {} |",
            cells(gains, |it| format!("{:+.1} ({:+.1} to {:+.1})", it.mean, it.low, it.high))
        )?;
    }
    Ok(text + "\n")
}
