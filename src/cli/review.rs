//! `riskrank review`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};

use super::scanning::{Scored, ScoringFlags, Setup};
use super::{Global, Outcome};
use crate::error::hinted;
use crate::lang::FileFacts;
use crate::metrics::Level;
use crate::plan::Audit;
use crate::rank::Order;
use crate::report::review::{Format, Progress};
use crate::review::{Ledger, Reviews, Signature, Subject, code_of, record};
use crate::source::Target;
use crate::{calendar, escape, output};

#[derive(Args)]
pub(super) struct Flags {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Record that files or functions were reviewed, as they are on disk
    Add {
        #[command(flatten)]
        code: CodeFlags,
        /// What was looked for, and what was found
        #[arg(long, short = 'm', value_parser = not_blank)]
        note: String,
        /// Who reviewed it [default: git's user.name]
        #[arg(long, value_name = "NAME", value_parser = not_blank)]
        by: Option<String>,
    },
    /// Show the share of risk that reviews cover, and the reviews that have lapsed
    Status(Box<StatusFlags>),
    /// Delete the records of files or functions
    Remove(CodeFlags),
    /// Delete the records that have lapsed
    Prune {
        /// A repository or a folder [default: .]
        path: Option<PathBuf>,
    },
}

#[derive(Args)]
struct CodeFlags {
    /// FILE, FILE:LINE for the function at a line, or FILE:START-END for those within the lines
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only this function, as `name` or `Class.name`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
}

#[derive(Args)]
struct StatusFlags {
    /// Repositories, folders or files of one project [default: .]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    scoring: ScoringFlags,
}

fn not_blank(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("it must say something")
}

pub(super) fn run(flags: Flags, global: &Global) -> Result<Outcome> {
    let done = match flags.action {
        Action::Status(flags) => return status(*flags, global),
        Action::Add { code, note, by } => {
            let (target, subjects) = code.resolve()?;
            let by = by.map_or_else(|| git_user(&target), Ok)?;
            let signature = Signature { by, note, date: calendar::today().to_string() };
            edit(&target, global, |ledger| ledger.add(&subjects, &signature))?
        }
        Action::Remove(code) => {
            let (target, subjects) = code.resolve()?;
            edit(&target, global, |ledger| ledger.remove(&subjects))?
        }
        Action::Prune { path } => {
            edit(&Target::find(path.as_slice(), None)?, global, |ledger| ledger.prune())?
        }
    };
    let lines: String = done.iter().map(|line| escape::terminal(line) + "\n").collect();
    output::emit(None, lines.as_bytes())?;
    Ok(Outcome::Passed)
}

impl CodeFlags {
    /// There is one subject for each of the target's asked paths.
    fn resolve(&self) -> Result<(Target, Vec<Subject>)> {
        let parse = |file: &PathBuf| Subject::parse(file, self.function.as_deref());
        let (paths, subjects): (Vec<_>, _) = self.files.iter().map(parse).unzip();
        Ok((Target::find(&paths, None)?, subjects))
    }
}

fn git_user(target: &Target) -> Result<String> {
    let name = target.repo.as_ref().map(|repo| repo.user_name()).transpose()?.flatten();
    name.ok_or_else(|| {
        hinted("a review needs a reviewer", "give --by NAME, or set git's user.name")
    })
}

fn edit(
    target: &Target,
    global: &Global,
    change: impl FnOnce(&Ledger) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    if target.revision.is_some() {
        return Err(hinted("a bare repository has no place for records", "use a clone of it"));
    }
    let setup = Setup::new(target, &ScoringFlags::without_history(), global)?;
    let records = record::load(target, &setup.tree)?;
    let (project, _) = setup.load::<FileFacts>()?;
    let files = code_of(&project.files);
    let reviews = Reviews::trace(records, &files, &setup.tree);
    change(&Ledger { target, files, reviews })
}

fn status(flags: StatusFlags, global: &Global) -> Result<Outcome> {
    let target = Target::find(&flags.paths, flags.scoring.rev.as_deref())?;
    let setup = Setup::new(&target, &flags.scoring, global)?;
    let records = record::load(&target, &setup.tree)?;
    let Scored { project, scorer, .. } = setup.score()?;
    let files = code_of(&project.files);
    let reviews = Reviews::trace(records, &files, &setup.tree).under(&target.asked, &files);

    let mut coverage = Vec::new();
    for level in [Level::File, Level::Function].into_iter().filter(|&level| scorer.ranks(level)) {
        let candidates = scorer.rank(&project.files, level, Order::Risk)?;
        coverage.push((level, Audit::new(files.clone(), &candidates, reviews.clone()).total()));
    }
    let progress = Progress { coverage, reviews: &reviews, files: &files };
    output::emit(flags.output.as_deref(), &progress.render(flags.format)?)?;
    Ok(Outcome::Passed)
}
