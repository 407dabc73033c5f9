//! A sample of a repository's changes, from which the change model learns.

use std::ops::RangeInclusive;

use anyhow::Result;
use foldhash::HashSet;
use regex::Regex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::fixes::is_product;
use crate::analysis::project::history::{Classifier, Purpose};
use crate::analysis::project::load::{Extract, parse};
use crate::code::git::{Blob, Change, Commit, Repo};
use crate::code::lang::ir::Program;
use crate::code::lang::{
    Syntax, {self},
};
use crate::code::source::decode;
use crate::lab::advisories::Advisory;
use crate::scoring::features::change::Edit;

/// Larger files cost more time than they teach.
const MAX_FILE_BYTES: u64 = 250_000;
/// A file whose lines are longer than this on average is minified.
const MAX_LINE_BYTES: usize = 200;
/// The start of 2012. Older changes are in styles that few write today.
const ORDINARY_SINCE: i64 = 1_325_376_000;
/// For each change that is wanted, this many commits are looked at.
const TRIES: usize = 4;
const ADDS_DEFENCE: &str = r"(?ix) \b(?: escap(?:e|ing) | saniti[sz] | harden | [cx]srf | unauthori[sz]ed
    | (?:permission|access|auth\w*|acl|capability|nonce|security|rights?)s?\ check
    | (?:check|missing|require|enforce|verify).{0,20}(?:permission|access|rights|privilege|authori[sz]) )";

#[derive(Deserialize, Serialize)]
pub(crate) struct Changes {
    pub(crate) repo: String,
    pub(crate) examples: Vec<Example>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Example {
    pub(crate) commit: String,
    pub(crate) kind: Kind,
    /// Its product files.
    pub(crate) edits: Vec<Edit>,
    /// Lines removed and lines added.
    pub(crate) lines: usize,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Kind {
    /// An advisory cites it.
    Fix,
    /// Its subject names a vulnerability.
    SaysFix,
    /// Its subject names a defence.
    SaysDefence,
    /// Drawn from the first-parent line, whatever it does.
    Ordinary,
}

/// How many changes of a kind a repository gives, and how large each may be.
pub(super) struct Limits {
    pub(super) changes: usize,
    pub(super) files: RangeInclusive<usize>,
    pub(super) lines: usize,
}

impl Kind {
    fn limits(self) -> Limits {
        let (changes, files, lines) = match self {
            Kind::Fix => (80, 6, 300),
            Kind::SaysFix => (120, 3, 80),
            Kind::SaysDefence => (50, 2, 40),
            Kind::Ordinary => (100, 100, 10_000),
        };
        Limits { changes, files: 1..=files, lines }
    }
}

pub(super) fn sample(repo: &Repo, head: &str, advisories: &[Advisory]) -> Result<Vec<Example>> {
    let cited: Vec<_> = advisories.iter().flat_map(|it| &it.commits).map(String::as_str).collect();
    let fixes: Vec<_> = repo.commits(&cited)?.into_iter().map(|commit| commit.id).collect();
    let mut seen: HashSet<_> = fixes.iter().cloned().collect();

    let (classifier, adds_defence) = (Classifier::new()?, Regex::new(ADDS_DEFENCE)?);
    let (mut say_fix, mut say_defence, mut ordinary) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_parent = Some(head.to_owned());
    repo.messages(head, |commit| {
        if first_parent.as_ref() == Some(&commit.id) {
            first_parent = commit.parents.first().cloned();
            if commit.time >= ORDINARY_SINCE && !seen.contains(&commit.id) {
                ordinary.push(commit.id.clone());
            }
        }
        let subject = commit.message.lines().next().unwrap_or("");
        let said = match classifier.purpose(subject) {
            Purpose::Security => &mut say_fix,
            _ if adds_defence.is_match(subject) => &mut say_defence,
            _ => return,
        };
        if commit.parents.len() == 1 && !seen.contains(&commit.id) {
            said.push(commit.id);
        }
    })?;
    seen.extend(say_fix.iter().chain(&say_defence).cloned());
    ordinary.retain(|id| !seen.contains(id));

    let mut examples = Vec::new();
    for (kind, ids) in [
        (Kind::Fix, fixes),
        (Kind::SaysFix, say_fix),
        (Kind::SaysDefence, say_defence),
        (Kind::Ordinary, ordinary),
    ] {
        examples.extend(draw(repo, kind, ids, kind.limits())?);
    }
    Ok(examples)
}

/// The same commits are drawn in every run, and a new commit displaces at most one.
fn draw(repo: &Repo, kind: Kind, mut ids: Vec<String>, limits: Limits) -> Result<Vec<Example>> {
    ids.sort_by_cached_key(|id| xxh3_64(id.as_bytes()));
    ids.dedup();
    let (mut examples, mut contents) = (Vec::new(), HashSet::default());
    for batch in ids.chunks(limits.changes).take(TRIES) {
        if examples.len() == limits.changes {
            break;
        }
        let commits = repo.commits(&batch.iter().map(String::as_str).collect::<Vec<_>>())?;
        let example = |Commit { id, mut changes, .. }| {
            changes.retain(|change| is_product(&change.path));
            let blobs: Vec<_> = changes.iter().map(|it| (it.old.clone(), it.new.clone())).collect();
            // A merge or a backport repeats a change.
            let is_wanted = limits.files.contains(&changes.len()) && contents.insert(blobs);
            let (edits, lines) = is_wanted.then(|| edits(repo, &changes, limits.lines))??;
            (!edits.is_empty()).then_some(Example { commit: id, kind, edits, lines })
        };
        let room = limits.changes - examples.len();
        examples.extend(commits.into_iter().filter_map(example).take(room));
    }
    Ok(examples)
}

impl Extract for Program {
    const NAME: &str = "program";
    fn extract(syntax: &Syntax) -> Self {
        lang::lower(syntax)
    }
}

/// Also gives how many lines have changed, and nothing if too many have. Files that cannot be read are left out.
fn edits(repo: &Repo, changes: &[Change], max_lines: usize) -> Option<(Vec<Edit>, usize)> {
    let read = |blob: &Option<String>| match blob.as_ref().map(|id| repo.blob(id, MAX_FILE_BYTES)) {
        None => Some(None),
        Some(Ok(Blob::Found(bytes))) => {
            let lines = memchr::memchr_iter(b'\n', &bytes).count() + 1;
            (bytes.len() <= lines * MAX_LINE_BYTES).then_some(Some(bytes))
        }
        Some(_) => None,
    };
    let compare = |change: &Change| {
        let sides = [read(&change.old)?, read(&change.new)?];
        let [before, after] = sides.each_ref().map(|it| decode(it.as_deref().unwrap_or_default()));
        let hunks = lang::hunks(&before, &after);
        let lines: usize = hunks.iter().map(|hunk| hunk.before.len() + hunk.after.len()).sum();
        (lines > 0).then_some((lang::language_of(&change.path)?, sides, lines))
    };
    let compared: Vec<_> = changes.iter().filter_map(compare).collect();
    let lines: usize = compared.iter().map(|&(.., lines)| lines).sum();
    let edits = compared.into_iter().filter_map(|(language, sides, _)| {
        let [before, after] = sides.map(|it| it.map(|bytes| parse(language, &bytes)).transpose());
        Some(Edit::new(Some(language), [before.ok()?, after.ok()?]))
    });
    (lines <= max_lines).then(|| (edits.collect(), lines))
}
