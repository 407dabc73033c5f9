//! `riskrank review`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};

use super::Outcome;
use super::output_flags::OutputFlags;
use super::scoring_flags::ScoringFlags;
use crate::analysis::settle::Id;
use crate::app::report::review::Format;
use crate::app::run::review::{Edit, edit, status};
use crate::app::run::{Settings, dismiss};
use crate::audit::review::{Ledger, Named, Severity, Signature, Subject, Weakness};
use crate::code::source::Target;
use crate::support::error::hinted;
use crate::support::{calendar, escape, output};

#[derive(Args)]
pub(super) struct Flags {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Record that files or functions were reviewed as they are on disk, or a finding in them
    Add {
        #[command(flatten)]
        code: CodeFlags,
        #[command(flatten)]
        signature: SignatureFlags,
        /// Record a finding of this weakness, like CWE-89 or `other`; it is kept private
        #[arg(long, value_name = "CWE")]
        finding: Option<Weakness>,
        /// How severe the finding is
        #[arg(long, value_enum, ignore_case = true, requires = "finding")]
        severity: Option<Severity>,
    },
    /// Show the findings, the share of risk that reviews cover, and the reviews that have lapsed
    Status(Box<StatusFlags>),
    /// Close findings, named by their ids or by their code
    Close {
        #[command(flatten)]
        code: CodeFlags,
        #[command(flatten)]
        signature: SignatureFlags,
    },
    /// Put away flows, concerns, alerts or findings of `check`, until their code changes
    Dismiss {
        /// An id as a report gives it, such as flow-a4b5adb89
        #[arg(required = true, value_name = "ID")]
        ids: Vec<Id>,
        #[command(flatten)]
        signature: SignatureFlags,
    },
    /// Copy private findings to .riskrank/findings, where they can be committed
    Share(CodeFlags),
    /// Delete the reviews of files or functions, even of deleted ones, or findings and dismissals by their ids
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
struct SignatureFlags {
    /// What was looked for and what was found, or why a finding is closed or a result dismissed
    #[arg(long, short = 'm', value_parser = not_blank)]
    note: String,
    /// Who did it [default: git's user.name]
    #[arg(long, value_name = "NAME", value_parser = not_blank)]
    by: Option<String>,
}

#[derive(Args)]
struct StatusFlags {
    /// Repositories, folders or files of one project [default: .]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags<Format>,
    #[command(flatten)]
    scoring: ScoringFlags,
}

fn not_blank(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("it must say something")
}

pub(super) fn run(flags: Flags, mut settings: Settings) -> Result<Outcome> {
    let done = match flags.action {
        Action::Status(flags) => {
            let (format, rev) = (flags.output.format()?, flags.scoring.resolve(&mut settings));
            let target = Target::find(&flags.paths, rev.as_deref())?.with_records();
            status(&target, &settings, |it| it.emit(format, flags.output.file()))?;
            return Ok(Outcome::Passed);
        }
        Action::Add { code, signature, finding, severity } => {
            let (target, subjects) = code.subjects(&code.files, |it| Target::find(it, None))?;
            let signature = signature.resolve(&target)?;
            let kind = if finding.is_some() { Edit::AddsFinding } else { Edit::AddsReviews };
            edit(target, &settings, kind, &[], |ledger| match &finding {
                Some(cwe) => ledger.add_finding(&subjects, &signature, cwe, severity),
                None => ledger.add(&subjects, &signature),
            })?
        }
        Action::Close { code, signature } => {
            let (target, named) = code.named()?;
            let signature = signature.resolve(&target)?;
            edit(target, &settings, Edit::Changes, named.ids_alone(), |ledger| {
                ledger.close(&named, &signature)
            })?
        }
        Action::Dismiss { ids, signature } => {
            let target = Target::find(&[], None)?.with_records();
            settings.no_history = true;
            dismiss::dismiss(&target, &settings, &ids, &signature.resolve(&target)?)?
        }
        Action::Share(code) => {
            let (target, named) = code.named()?;
            edit(target, &settings, Edit::Changes, named.ids_alone(), |ledger| {
                ledger.share(&named)
            })?
        }
        Action::Remove(mut code) => {
            let id_of = |text: &PathBuf| text.to_str()?.parse::<Id>().ok();
            let ids: Vec<_> = code.files.iter().filter_map(id_of).collect();
            code.files.retain(|text| id_of(text).is_none());
            let (target, named) = code.named()?;
            let mut done = if ids.is_empty() {
                Vec::new()
            } else {
                dismiss::restore(&target, &settings, &ids)?
            };
            if !code.files.is_empty() {
                let remove = |ledger: &Ledger| ledger.remove(&named);
                done.extend(edit(target, &settings, Edit::Changes, named.ids_alone(), remove)?);
            }
            done
        }
        Action::Prune { path } => {
            let target = Target::find_even_if_deleted(path.as_slice())?.with_records();
            let asked = target.asked.clone();
            settings.no_history = true;
            let dismissals = dismiss::prune(&target, &settings)?;
            [
                dismissals,
                edit(target, &settings, Edit::Changes, &[], |ledger| ledger.prune(&asked))?,
            ]
            .concat()
        }
    };
    let lines: String = done.iter().map(|line| escape::terminal(line) + "\n").collect();
    output::emit(None, lines.as_bytes())?;
    Ok(Outcome::Passed)
}

impl CodeFlags {
    fn subjects(
        &self,
        files: &[PathBuf],
        find: fn(&[PathBuf]) -> Result<Target>,
    ) -> Result<(Target, Vec<Subject>)> {
        let split = |text: &PathBuf| {
            let (code, pin) = Subject::split_pin(text);
            let (path, lines) = Subject::split_lines(code);
            // A file's own name may look like a place in another.
            if text.is_file() { (text.clone(), (None, None)) } else { (path, (lines, pin)) }
        };
        let (paths, parts): (Vec<_>, Vec<_>) = files.iter().map(split).unzip();
        let target = find(&paths)?.with_records();
        let subject =
            |(path, (lines, pin))| Subject { path, lines, function: self.function.clone(), pin };
        let subjects = target.asked.iter().cloned().zip(parts).map(subject).collect();
        Ok((target, subjects))
    }

    fn named(&self) -> Result<(Target, Named)> {
        let is_id = |text: &PathBuf| {
            let text = text.to_string_lossy().to_lowercase();
            text.strip_prefix("f-").is_some_and(|it| u32::from_str_radix(it, 16).is_ok())
        };
        let (ids, files): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(is_id);
        let (target, subjects) = self.subjects(&files, Target::find_even_if_deleted)?;
        let ids = ids.iter().map(|id| id.to_string_lossy().into_owned()).collect();
        Ok((target, Named { ids, subjects }))
    }
}

impl SignatureFlags {
    fn resolve(self, target: &Target) -> Result<Signature> {
        let by = match (self.by, &target.repo) {
            (None, Some(repo)) => repo.user_name()?,
            (by, _) => by,
        };
        let by = by.ok_or_else(|| {
            hinted("a review needs a reviewer", "give --by NAME, or set git's user.name")
        })?;
        Ok(Signature { by, note: self.note, date: calendar::today().to_string() })
    }
}
