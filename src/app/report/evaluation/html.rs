//! The report as one page with no script and no request.

use anyhow::Result;
use minijinja::{Environment, Value, context};

use super::outline::{Block, Section};
use crate::lab::table::Scorecard;

pub(super) fn render(verdict: Option<String>, sections: &[Section]) -> Result<String> {
    let section = |section: &Section| {
        let blocks: Value = section.blocks.iter().map(block).collect();
        context!(title => section.title.as_str(), blocks)
    };
    let sections: Value = sections.iter().map(section).collect();
    // The name's ending turns escaping on.
    Ok(Environment::new().render_named_str(
        "page.html",
        include_str!("page.html"),
        context!(verdict, sections),
    )?)
}

fn block(block: &Block) -> Value {
    match block {
        Block::Sentence(sentence) => context!(sentence => sentence.as_str()),
        Block::Grid(rows) => context!(rows => rows.clone()),
        Block::Matrix(title, rows) => context!(title => title.as_str(), rows => rows.clone()),
        Block::Curves(cards) => {
            let curves = |Scorecard { name, detail, .. }: &Scorecard| {
                let (roc, effort) = (points(&detail.roc), points(&detail.effort));
                context!(name => name.as_str(), roc, effort)
            };
            context!(curves => cards.iter().copied().map(curves).collect::<Value>())
        }
    }
}

/// In a box of 100 by 100, with y downwards.
fn points(curve: &[[f64; 2]]) -> String {
    curve.iter().map(|[x, y]| format!("{:.1},{:.1} ", x * 100.0, (1.0 - y).abs() * 100.0)).collect()
}
