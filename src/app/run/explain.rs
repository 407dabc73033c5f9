//! Gathers all that is known of one file.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::Settings;
use super::scoring::{Needs, Scored, Setup};
use crate::analysis::flow::Flow;
use crate::analysis::metrics::{Level, Measured};
use crate::analysis::project::File;
use crate::analysis::project::graph::Graph;
use crate::app::report::explanation::Explanation;
use crate::app::report::flow::SourceLines;
use crate::code::lang::Count;
use crate::code::source::{Target, decode};
use crate::scoring::model::Limits;
use crate::scoring::rank::{Order, add_flows, describe, rank};
use crate::support::error::hinted;

pub(crate) fn explain(
    path: PathBuf,
    rev: Option<&str>,
    settings: &Settings,
    emit: impl FnOnce(&Explanation) -> Result<()>,
) -> Result<()> {
    let target = Target::find(std::slice::from_ref(&path), rev)?;
    let setup = Setup::new(&target, settings)?;
    let hint = "rank a folder with `riskrank scan`";
    let not_a_file = || hinted(format!("'{}' is not a file", path.display()), hint);
    let entry = setup.tree.entry(&target.asked[0]).ok_or_else(not_a_file)?;
    let Scored { project, flows, scorer, used_history, memory, .. } = setup.score(Needs::LEAST)?;
    let (mut files, scorer) = (project.files, &*scorer);
    let place = files.iter().position(|file| file.is_asked).ok_or_else(not_a_file)?;

    let functions = match scorer.ranks(Level::Function) {
        true => rank(scorer, &files, Level::Function, Order::Risk)?,
        false => Vec::new(),
    };
    files.iter_mut().for_each(|file| file.is_asked = true);
    let all = rank(scorer, &files, Level::File, Order::Risk)?;
    let ahead = all.iter().take_while(|candidate| candidate.file != place).count();
    let reload = |file: &_| memory.facts(file);
    let mut file = describe(scorer, &files, reload, &all[ahead..=ahead], Level::File, Limits::NONE);
    let mut functions = describe(scorer, &files, reload, &functions, Level::Function, Limits::NONE);
    add_flows(&mut file, &flows.all);
    add_flows(&mut functions, &flows.all);
    let file = &mut file[0];
    file.rank += ahead;

    let content =
        setup.tree.read(entry).map_err(|skip| anyhow!("cannot read '{}': {skip}", entry.path))?;
    emit(&Explanation {
        model: &setup.model.id,
        used_history,
        file,
        among: all.len(),
        functions: &functions,
        flow_lines: SourceLines::of(file.flows.iter().copied(), |path| setup.tree.text(path)),
        unfollowed: flows.unfollowed.iter().filter(|it| it.place.path == entry.path).collect(),
        metrics: metrics(&files, place, &file.flows),
        source: decode(&content).lines().collect(),
    })
}

fn metrics(files: &[File<Measured>], place: usize, flows: &[&Flow]) -> Vec<(&'static str, u32)> {
    let (counts, graph) = (&files[place].facts.facts.counts, Graph::of(files));
    vec![
        ("code_lines", counts[Count::CodeLines]),
        ("statements", counts[Count::Statements]),
        ("branches", counts[Count::Decisions]),
        ("deepest_nesting", counts[Count::Nesting]),
        ("calls", counts[Count::Calls]),
        ("halstead_volume", counts.halstead_volume().round() as u32),
        ("fan_in", graph.used_by[place].len() as u32),
        ("fan_out", graph.uses[place].len() as u32),
        ("input_flows", flows.iter().filter(|flow| !flow.is_stored).count() as u32),
    ]
}
