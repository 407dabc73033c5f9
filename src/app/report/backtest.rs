//! The outcome of `backtest`, as text or JSON.

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Map, Value, json};

use super::table::{
    Column, {self},
};
use super::wire::SCHEMA;
use crate::lab::backtest::{Backtest, Evidence, FixedFile, LeftOut, Measured, Question};
use crate::lab::measures::MEASURES;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

pub(crate) fn render(
    format: Format,
    question: &Question,
    test: &Backtest,
    trained_on_it: bool,
) -> Result<Vec<u8>> {
    match format {
        Format::Text => Ok(text(question, test, trained_on_it).into_bytes()),
        Format::Json => super::json(&json(question, test, trained_on_it)),
    }
}

fn json(question: &Question, test: &Backtest, trained_on_it: bool) -> Value {
    let measures = |ranking: &Measured| {
        let named = MEASURES.iter().zip(ranking.measures);
        (ranking.name.to_owned(), named.map(|(&name, share)| (name, share)).collect::<Value>())
    };
    let fixed = |file: &FixedFile| {
        let ranks = test
            .rankings
            .iter()
            .zip(&file.ranks)
            .map(|(it, rank)| (it.name.to_owned(), json!(rank)));
        json!({"path": file.path, "advisories": file.advisories, "ranks": ranks.collect::<Map<_, _>>()})
    };
    let (labels, days) = match question.evidence {
        Evidence::Advisories(_) => ("advisories", Some(question.days)),
        Evidence::Weak => ("weak", Some(question.days)),
        Evidence::Given(_) => ("given", None),
    };
    json!({
        "schema": SCHEMA,
        "commit": test.commit,
        "date": test.date,
        "labels": labels,
        "days": days,
        "files": test.files,
        "advisories": test.advisories,
        "fixes": test.fixes,
        "left_out": test.left_out,
        "too_few_fixes": test.too_few(),
        "in_training_set": trained_on_it,
        "measures": test.rankings.iter().map(measures).collect::<Map<_, _>>(),
        "fixed": test.fixed.iter().map(fixed).collect::<Value>(),
    })
}

fn text(question: &Question, test: &Backtest, trained_on_it: bool) -> String {
    let Backtest { commit, date, files, fixes, advisories, .. } = test;
    let mut text = format!("Ranked commit {commit:.12} of {date}, knowing nothing later.\n");
    let source = match question.evidence {
        Evidence::Given(_) => "in the given labels".into(),
        _ => format!("in the next {} days", question.days),
    };
    text += &format!("Security fixes {source}: {fixes}");
    if advisories != fixes {
        text += &format!(", for {advisories} advisories");
    }
    text += &format!(". They changed {} of its {files} files.\n", test.fixed.len());
    text += &left_out(test.left_out);
    if matches!(question.evidence, Evidence::Weak) {
        text += "Caution: These are weak labels: commits whose message speaks of a vulnerability. \
            Give --advisories or --fix for better ones.\n";
    }
    if trained_on_it {
        text += "Caution: This repository is in the model's training set, so the model's figures \
            are too good.\n";
    }
    if test.too_few() {
        text += "Caution: There are too few fixes to tell the rankings apart: one fix moves a \
            figure by many points.\n";
    }
    let (measures, places) = (measures(test), places(test));
    format!("{text}\n{measures}\n{KEY}\nWhere each fixed file stood, of {files}:\n\n{places}")
}

fn measures(test: &Backtest) -> String {
    let columns = [&[Column::Words("")][..], &MEASURES.map(Column::Figures)].concat();
    let percent = |share: Option<f64>| share.map_or("-".into(), |it| format!("{:.1}", it * 100.0));
    let row = |it: &Measured| [vec![it.name.into()], it.measures.map(percent).into()].concat();
    table::indented(&columns, &test.rankings.iter().map(row).collect::<Vec<_>>())
}

fn places(test: &Backtest) -> String {
    let mut columns: Vec<_> = test.rankings.iter().map(|it| Column::Figures(it.name)).collect();
    columns.push(Column::Words(""));
    let row = |file: &FixedFile| {
        let ranks = file.ranks.iter().map(|rank| rank.map_or("-".into(), |it| it.to_string()));
        ranks.chain([format!("{}  {}", file.path, file.advisories.join(", "))]).collect()
    };
    table::indented(&columns, &test.fixed.iter().map(row).collect::<Vec<_>>())
}

const KEY: &str = "\
files@10, lines@20: the percentage of fixed files within 10% of the files, and 20% of the lines.
inspect@80: the percentage of files read to find 80% of the fixed ones; lower is better.
reach@10: the percentage of advisories with a fixed function within 10% of the lines.
";

fn left_out(counts: LeftOut) -> String {
    let reasons = [
        (counts.other_time, "fixed at another time"),
        (counts.other_code, "in code that was not there or is not ranked"),
        (counts.unusable, "missing from the clone, too large, or not in product code"),
    ];
    let named: Vec<_> = reasons
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!("{count} {why}"))
        .collect();
    if named.is_empty() { String::new() } else { format!("Not counted: {}.\n", named.join("; ")) }
}
