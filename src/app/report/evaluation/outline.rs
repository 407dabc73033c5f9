//! What the text and HTML reports say, apart from how they show it.

use std::collections::BTreeSet;

use super::{means, scorecards};
use crate::lab::table::{Experiment, Measure, Protocol, Scorecard, Split, Table, Test};
use crate::support::wording::value_name;

pub(super) struct Section<'a> {
    pub(super) title: String,
    pub(super) blocks: Vec<Block<'a>>,
}

pub(super) enum Block<'a> {
    Sentence(String),
    /// The first row is the header, and the first column names the rows.
    Grid(Vec<Vec<String>>),
    /// A confusion matrix and its title.
    Matrix(String, Vec<Vec<String>>),
    Curves(Vec<&'a Scorecard>),
}

const VERDICTS: &[(Measure, &str)] = &[
    (Measure::Accuracy, "accuracy"),
    (Measure::Precision, "precision"),
    (Measure::Recall, "recall"),
    (Measure::InspectionRatio, "inspection"),
    (Measure::SizeRecall, "size's recall"),
];
const AVERAGES: &[(Measure, &str)] = &[
    (Measure::PrecisionMicro, "micro"),
    (Measure::PrecisionMacro, "macro precision"),
    (Measure::RecallMacro, "macro recall"),
    (Measure::PrecisionWeighted, "weighted precision"),
    (Measure::RecallWeighted, "weighted recall"),
];
const RANKING: &[(Measure, &str)] = &[
    (Measure::Auc, "AUC"),
    (Measure::FilesAt10, "files@10"),
    (Measure::InspectAt80, "inspect@80"),
    (Measure::LinesAt20, "lines@20"),
];
const LEGEND: [&str; 5] = [
    "Figures are percentages, except AUC. ± is the standard deviation.",
    "size: no model; the largest rows first, and for lines@20 the smallest.",
    "inspection: rows flagged. size's recall: what flagging as many of the largest rows finds.",
    "files@10, lines@20: vulnerable rows found in 10% of the rows, and in 20% of the lines.",
    "inspect@80: rows read to find 80% of the vulnerable ones; lower is better.",
];

pub(super) fn of<'a>(experiment: &Experiment, tests: &'a [Test]) -> Vec<Section<'a>> {
    let table = &experiment.table;
    let mut sections = vec![method(experiment, tests)];
    sections.extend(tests.iter().map(|test| outcome(experiment, test)));
    if tests.len() > 1 {
        sections.push(Section {
            title: format!("Mean of {} tests", tests.len()),
            blocks: grids(table, &means(tests).iter().collect::<Vec<_>>()),
        });
    }
    sections.push(Section {
        title: "Key".into(),
        blocks: LEGEND.map(|line| Block::Sentence(line.into())).into(),
    });
    sections
}

/// Which learner is best, and whether it beats size. AUC needs no threshold, so it decides.
pub(super) fn verdict(tests: &[Test]) -> Option<String> {
    let (cards, learners) = (means(tests), tests.first()?.learners.len());
    let has =
        |measure: &Measure| cards.iter().take(learners).any(|it| it.figures.contains_key(measure));
    let measure = [Measure::Auc, Measure::Accuracy].into_iter().find(has)?;
    let figure = |card: &Scorecard| card.figures.get(&measure).copied();
    let rated = cards.iter().take(learners).filter_map(|card| Some((&card.name, figure(card)?)));
    let (name, best) = rated.rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let lead = if learners == 1 { "The only learner" } else { "The best learner" };
    let with = match measure {
        Measure::Auc => format!("an AUC of {best:.3}"),
        _ => format!("an accuracy of {:.1}%", best * 100.0),
    };
    let size = match cards.get(learners).and_then(figure) {
        None => "there is no size baseline to compare it with".into(),
        Some(size) if (best * 1e3).round() > (size * 1e3).round() => {
            format!("it beats size alone ({size:.3})")
        }
        Some(size) => format!("it does not beat size alone ({size:.3})"),
    };
    Some(format!("{lead} is {name}, with {with}, and {size}."))
}

fn method(Experiment { table, recipe, plan, .. }: &Experiment, tests: &[Test]) -> Section<'static> {
    let vulnerable = table.rows.iter().filter(|row| row.is_vulnerable()).count();
    let protocol = match plan.protocol {
        Protocol::KFold => format!("{} folds, split {}", plan.folds, value_name(&plan.split)),
        Protocol::HoldOut => {
            format!("{:.0}% held out, split {}", plan.test_share * 100.0, value_name(&plan.split))
        }
        other => value_name(&other),
    };
    let (resample, scale) = (value_name(&recipe.resample), value_name(&recipe.scale));
    let selection = recipe.selection.as_ref().map_or("none".into(), value_name);
    let mut lines = vec![
        format!(
            "Data: {} rows, {vulnerable} vulnerable; features: {}",
            table.rows.len(),
            table.features.len()
        ),
        format!("Protocol: {protocol}; repeats: {}; seed: {}", plan.repeats, plan.seed),
        format!("In each training fold: resample {resample}, scale {scale}, select {selection}"),
    ];
    lines.extend(table.notes.iter().map(|note| format!("Note: {note}")));
    if plan.split == Split::ByValues {
        lines.push(
            "Note: rows are not grouped by file, so two versions of a file can fall in two folds"
                .into(),
        );
    }
    if tests.iter().any(|test| test.size.is_none()) {
        lines.push(
            "Note: there is no size baseline; name the column of lines with --size-column".into(),
        );
    }
    Section { title: "Evaluation".into(), blocks: lines.into_iter().map(Block::Sentence).collect() }
}

fn outcome<'a>(Experiment { table, recipe, .. }: &Experiment, test: &'a Test) -> Section<'a> {
    let (all, vulnerable) = (test.all, test.vulnerable);
    let files = all.same_file_name.map(|count| {
        format!(", the file of {count} ({} vulnerable)", vulnerable.same_file_name.unwrap_or(0))
    });
    let mut lines = vec![
        format!(
            "{} rows, {} vulnerable. Calling all of them neutral is {:.1}% accurate.",
            all.rows,
            vulnerable.rows,
            100.0 * (all.rows - vulnerable.rows) as f64 / all.rows as f64
        ),
        format!(
            "Also seen in training: the numbers of {} rows ({} vulnerable){}.",
            all.same_values,
            vulnerable.same_values,
            files.unwrap_or_default()
        ),
    ];
    if recipe.selection.is_some() {
        let often = table.features.iter().zip(&test.selected).filter(|(_, share)| **share >= 0.5);
        let names: Vec<_> = often.map(|(name, _)| name.as_str()).collect();
        lines.push(format!("Selected in at least half of the folds: {}", names.join(", ")));
    }
    let searched = recipe.grid.varied();
    lines.extend(test.learners.iter().filter_map(|card| chosen_settings(card, &searched)));
    if let Some(importance) = &test.importance {
        let share = |&(feature, share): &(usize, f64)| {
            format!("{} {:.1}", table.features[feature], share * 100.0)
        };
        let first: Vec<_> = importance.ranking.iter().take(12).map(share).collect();
        lines.push(format!("Feature importance here: {}", first.join(", ")));
        lines.extend(importance.agreement.map(|agreement| {
            let shared = importance.shared_top_three;
            format!("Agreement with the training projects: rank correlation {agreement:.2}, and {shared} of the first three.")
        }));
    }
    let mut blocks: Vec<_> = lines.into_iter().map(Block::Sentence).collect();
    blocks.extend(grids(table, &scorecards(test).collect::<Vec<_>>()));
    blocks.push(Block::Curves(scorecards(test).collect()));
    blocks.extend(confusions(table, &test.learners));
    Section { title: format!("Tested on {}", test.name), blocks }
}

fn chosen_settings(card: &Scorecard, searched: &BTreeSet<String>) -> Option<String> {
    let count = |settings| card.settings.iter().filter(|other| *other == settings).count();
    let commonest = card.settings.iter().max_by_key(|settings| count(*settings))?;
    let named = commonest.iter().map(|(name, value)| (format!("{}.{name}", card.name), value));
    let chosen: Vec<_> = named
        .filter(|(name, _)| searched.contains(name))
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    (!chosen.is_empty()).then(|| {
        format!(
            "Grid search chose {} in {} of {} folds.",
            chosen.join(", "),
            count(commonest),
            card.settings.len()
        )
    })
}

fn grids(table: &Table, cards: &[&Scorecard]) -> Vec<Block<'static>> {
    let grid = |columns: &[(Measure, &str)]| {
        let mut grid = vec![labelled("", columns.iter().map(|(_, heading)| heading))];
        for card in cards {
            if columns.iter().any(|(measure, _)| card.figures.contains_key(measure)) {
                grid.push(labelled(
                    &card.name,
                    columns.iter().map(|&(measure, _)| cell(measure, card)),
                ));
            }
        }
        (grid.len() > 1).then_some(Block::Grid(grid))
    };
    let averages = if table.classes.len() > 2 { AVERAGES } else { &[] };
    [VERDICTS, averages, RANKING].into_iter().filter_map(grid).collect()
}

fn cell(measure: Measure, Scorecard { figures, spread, .. }: &Scorecard) -> String {
    let show = |value: &f64| {
        if measure == Measure::Auc {
            format!("{value:.3}")
        } else {
            format!("{:.1}", value * 100.0)
        }
    };
    let deviation = spread.get(&measure).map(|value| format!(" ±{}", show(value)));
    figures.get(&measure).map_or("-".into(), show) + &deviation.unwrap_or_default()
}

fn confusions(table: &Table, learners: &[Scorecard]) -> Vec<Block<'static>> {
    let matrices =
        learners.iter().filter_map(|card| Some((&card.name, &card.detail.confusion.as_ref()?.0)));
    if table.classes.len() == 2 {
        let mut grid = vec![labelled("", ["found", "missed", "false alarms", "rightly passed"])];
        grid.extend(matrices.map(|(name, m)| labelled(name, [m[1][1], m[1][0], m[0][1], m[0][0]])));
        return vec![Block::Grid(grid)];
    }
    let matrix = |(name, matrix): (&String, &Vec<Vec<u64>>)| {
        let mut grid = vec![labelled("actual \\ predicted", 0..matrix.len())];
        let classes = table.classes.iter().enumerate().zip(matrix);
        grid.extend(
            classes.map(|((at, class), counts)| labelled(&format!("{at} {class}"), counts)),
        );
        Block::Matrix(format!("Confusion matrix of {name}"), grid)
    };
    matrices.map(matrix).collect()
}

fn labelled(label: &str, cells: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    std::iter::once(label.to_owned())
        .chain(cells.into_iter().map(|cell| cell.to_string()))
        .collect()
}
