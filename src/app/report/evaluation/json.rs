//! Every figure, for programs. docs/training.md describes the fields.

use anyhow::Result;
use serde_json::{Value, json};

use super::means;
use crate::app::report::wire::SCHEMA;
use crate::lab::table::{Experiment, Exposure, Protocol, Scorecard, Table, Test};

pub(super) fn render(experiment: &Experiment, tests: &[Test]) -> Result<Vec<u8>> {
    let Experiment { table, recipe, plan, .. } = experiment;
    let mean = |card: Scorecard| json!({"name": card.name, "measures": card.figures, "spread": card.spread});
    let report = json!({
        "schema": SCHEMA,
        "data": {
            "rows": table.rows.len(),
            "vulnerable": table.rows.iter().filter(|row| row.is_vulnerable()).count(),
            "features": table.features,
            "classes": table.classes,
            "notes": table.notes,
        },
        "method": {
            "protocol": plan.protocol,
            "split": plan.split,
            "folds": (plan.protocol == Protocol::KFold).then_some(plan.folds),
            "test_share": (plan.protocol == Protocol::HoldOut).then_some(plan.test_share),
            "repeats": plan.repeats,
            "seed": plan.seed,
            "resample": recipe.resample,
            "scale": recipe.scale,
            "select": recipe.selection,
        },
        "summary": means(tests).into_iter().map(mean).collect::<Value>(),
        "tests": tests.iter().map(|one| test(table, one)).collect::<Value>(),
    });
    crate::app::report::json(&report)
}

fn test(table: &Table, test: &Test) -> Value {
    let share = |(feature, share): (usize, f64)| json!({"feature": table.features[feature], "share": share});
    let used = test.selected.iter().copied().enumerate().filter(|(_, share)| *share > 0.0);
    json!({
        "name": test.name,
        "all": exposure(test.all),
        "vulnerable": exposure(test.vulnerable),
        "learners": test.learners.iter().map(scorecard).collect::<Value>(),
        "size": test.size.as_ref().map(scorecard),
        "selected": used.map(share).collect::<Value>(),
        "importance": test.importance.as_ref().map(|importance| json!({
            "ranking": importance.ranking.iter().copied().map(share).collect::<Value>(),
            "agreement": importance.agreement,
            "shared_top_three": importance.shared_top_three,
        })),
    })
}

fn exposure(counts: Exposure) -> Value {
    json!({
        "rows": counts.rows,
        "values_seen_in_training": counts.same_values,
        "file_seen_in_training": counts.same_file_name,
    })
}

fn scorecard(card: &Scorecard) -> Value {
    json!({
        "name": card.name,
        "measures": card.figures,
        "spread": card.spread,
        "confusion": card.detail.confusion,
        "settings": card.settings,
    })
}
