//! `riskrank explain`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;

use super::output_flags::OutputFlags;
use super::scanning::{Scored, ScoringFlags, Setup};
use super::{Global, Outcome};
use crate::error::hinted;
use crate::lang::Count;
use crate::metrics::Level;

use crate::project::File;
use crate::project::graph::Graph;
use crate::rank::Order;
use crate::report::explanation::{Explanation, Format};
use crate::source::{Target, decode};

#[derive(Args)]
pub(super) struct Flags {
    /// A source file
    file: PathBuf,
    #[command(flatten)]
    output: OutputFlags<Format>,
    #[command(flatten)]
    scoring: ScoringFlags,
}

pub(super) fn run(flags: Flags, global: &Global) -> Result<Outcome> {
    let format = flags.output.format()?;
    let target = Target::find(std::slice::from_ref(&flags.file), flags.scoring.rev.as_deref())?;
    let setup = Setup::new(&target, &flags.scoring, global)?;
    let not_a_file = || {
        hinted(
            format!("'{}' is not a file", flags.file.display()),
            "rank a folder with `riskrank scan`",
        )
    };
    let entry = setup.tree.entry(&target.asked[0]).ok_or_else(not_a_file)?;
    let Scored { mut project, scorer, used_history } = setup.score()?;
    let place = project.files.iter().position(|file| file.is_asked).ok_or_else(not_a_file)?;

    let functions = match scorer.ranks(Level::Function) {
        true => scorer.rank(&project.files, Level::Function, Order::Risk)?,
        false => Vec::new(),
    };
    project.files.iter_mut().for_each(|file| file.is_asked = true);
    let all = scorer.rank(&project.files, Level::File, Order::Risk)?;
    let ahead = all.iter().take_while(|candidate| candidate.file != place).count();
    let mut file =
        scorer.describe(&project.files, &all[ahead..=ahead], Level::File, true).remove(0);
    file.rank += ahead;

    let content =
        setup.tree.read(entry).map_err(|skip| anyhow!("cannot read '{}': {skip}", entry.path))?;
    let source = decode(&content);
    let explanation = Explanation {
        model: &setup.model.id,
        used_history,
        file: &file,
        among: all.len(),
        functions: &scorer.describe(&project.files, &functions, Level::Function, true),
        flows: project.files[place]
            .facts
            .units
            .iter()
            .flat_map(|unit| &unit.flows)
            .copied()
            .collect(),
        metrics: metrics(&project.files, place),
        source: source.lines().collect(),
    };
    flags.output.emit(&explanation.render(format)?)?;
    Ok(Outcome::Passed)
}

fn metrics(files: &[File], place: usize) -> Vec<(&'static str, u32)> {
    let (counts, graph) = (&files[place].facts.counts, Graph::of(files));
    vec![
        ("code_lines", counts[Count::CodeLines]),
        ("statements", counts[Count::Statements]),
        ("branches", counts[Count::Decisions]),
        ("deepest_nesting", counts[Count::Nesting]),
        ("calls", counts[Count::Calls]),
        ("halstead_volume", counts.halstead_volume().round() as u32),
        ("fan_in", graph.used_by[place].len() as u32),
        ("fan_out", graph.uses[place].len() as u32),
        ("input_flows", counts[Count::InputFlows]),
    ]
}
