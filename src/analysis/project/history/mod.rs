//! What the log says about each file. Time is counted back from the scanned commit, never from
//! the clock, and only that commit's ancestors are read.

mod authors;
mod log;
mod message;
mod renames;
mod subtrees;

use anyhow::{Context, Result, ensure};
use authors::{Credit, Credits};
use foldhash::HashMap;
pub(crate) use log::{Log, LogEntry};
use log::{PathId, Touch};
pub(crate) use message::{Classifier, Purpose, SUBJECTS};
use serde::{Deserialize, Serialize};
use subtrees::Grafted;

use crate::code::git::Repo;
use crate::code::source::Target;
use crate::support::cache::Cache;
use crate::support::calendar::DAY;

/// Older commits add nothing to the ranking; the model card has the figures.
const MAX_COMMITS: usize = 10_000;
/// A commit of more files is a sweep, such as a licence update, and says little about each.
const MAX_FOCUSED_FILES: u32 = 30;

/// Commits with older dates are taken to be this old, since those dates are wrong.
const MAX_AGE_DAYS: i64 = 36_500;

/// Half-lives, in days.
const RECENT: f32 = 182.5;
const LASTING: f32 = 730.0;
const SUBJECT_MEMORY: f32 = 1460.0;

pub(crate) type Subjects = [f32; SUBJECTS.len()];

/// Commits of one kind, counted plainly and with older ones fading.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Activity {
    pub(crate) count: u32,
    /// With a half-life of six months.
    pub(crate) recent: f32,
    /// With a half-life of two years.
    pub(crate) lasting: f32,
    /// The time of the oldest.
    pub(crate) since: i64,
}

fn days_between(then: i64, now: i64) -> f32 {
    now.saturating_sub(then).clamp(0, MAX_AGE_DAYS * DAY) as f32 / DAY as f32
}

fn faded(days_ago: f32, half_life: f32) -> f32 {
    libm::exp2f(-days_ago / half_life)
}

impl Activity {
    fn add(&mut self, time: i64, days_ago: f32, weight: f32) {
        self.since = if self.count == 0 { time } else { self.since.min(time) };
        self.count += 1;
        self.recent += weight * faded(days_ago, RECENT);
        self.lasting += weight * faded(days_ago, LASTING);
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct FileHistory {
    /// Focused commits, of any purpose.
    pub(crate) commits: Activity,
    /// The same, each shared out among the source files that it changed.
    pub(crate) attention: Activity,
    pub(crate) bug_fixes: Activity,
    pub(crate) hardening: Activity,
    pub(crate) security_fixes: Activity,
    pub(crate) sweeps: Activity,
    /// For each of the [`SUBJECTS`], the commits about security that named it, older ones fading.
    pub(crate) subjects: Subjects,
    pub(crate) authors: u32,
    pub(crate) age_days: u32,
    /// Days since the last focused commit, or the age if there was none.
    pub(crate) idle_days: u32,
    /// The size of the commit that added it, if that was read. Copied libraries arrive in large ones.
    pub(crate) arrived_with: u32,
}

/// A commit that counts as a security fix or as hardening.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct SecurityCommit {
    pub(crate) id: String,
    pub(crate) time: i64,
    pub(crate) purpose: Purpose,
    /// The first line of its message.
    pub(crate) headline: String,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct History {
    /// Each with places in `security_commits`.
    files: HashMap<String, (FileHistory, Vec<u32>)>,
    /// Newest first.
    security_commits: Vec<SecurityCommit>,
    of_new_file: FileHistory,
}

impl History {
    /// The error says why there is no whole history. In a cut-off one every file would look new.
    pub(crate) fn of_target(target: &Target, cache: &Cache) -> Result<History> {
        let repo = target.repo.as_ref().with_context(|| {
            format!("the project, '{}', is not a git repository", target.root.display())
        })?;
        ensure!(
            !repo.is_shallow()?,
            "this clone is shallow; `git fetch --unshallow` brings its history"
        );
        let head = || repo.commit_id("HEAD")?.context("this repository has no commits yet");
        let commit = &target.revision.clone().map_or_else(head, Ok)?;
        cache.memo(&["history", commit], || {
            // The project is in the key because a repository can claim any id for a commit.
            let key = ["log", &format!("{:?}", repo.root)];
            let mut log: Log = cache.get(&key).unwrap_or_default();
            log.move_to(repo, commit, MAX_COMMITS)
                .context("this clone lacks part of its history")?;
            cache.put(&key, &log);
            History::at(repo, &log, commit)
        })
    }

    pub(crate) fn at(repo: &Repo, log: &Log, commit: &str) -> Result<History> {
        History::of_newest(repo, log, commit, MAX_COMMITS)
    }

    fn of_newest(repo: &Repo, log: &Log, commit: &str, count: usize) -> Result<History> {
        let credits = Credits::at(repo, log, commit)?;
        let mut ancestry = log.ancestry(commit);
        ancestry.truncate(count);
        let now = ancestry.first().map_or(0, |entry| entry.time);
        let start = ancestry.last().filter(|_| ancestry.len() == count).map(|entry| entry.time);
        let Grafted { paths, touches } = subtrees::graft(repo, log, &ancestry)?;
        // For each path, the one that the same file has at `commit`.
        let mut latest: Vec<PathId> = (0..paths.len() as PathId).collect();
        let mut tallies: Vec<Option<Tally>> = vec![None; latest.len()];
        let mut security_commits = Vec::new();
        let copied = log::copied_fixes(&ancestry);
        for ((entry, is_copy), touches) in ancestry.into_iter().zip(copied).zip(touches) {
            let credit = if is_copy { Credit::Ignored } else { credits.of(entry) };
            let place = entry.headline.as_deref().map(|headline| {
                let (id, time, purpose) = (entry.id.clone(), entry.time, entry.purpose);
                security_commits.push(SecurityCommit {
                    id,
                    time,
                    purpose,
                    headline: headline.into(),
                });
                security_commits.len() as u32 - 1
            });
            // All are looked up first, since one commit may give a file the name that another had.
            let files: Vec<PathId> =
                touches.iter().map(|touch| latest[touch.path as usize]).collect();
            for (touch, file) in touches.iter().zip(files) {
                tallies[file as usize]
                    .get_or_insert_default()
                    .add(entry, place, credit, touch, now);
                if let Some(source) = touch.renamed_from {
                    latest[source as usize] = file;
                }
            }
        }
        let tally =
            |(path, &id): (&String, &PathId)| Some((path.clone(), tallies[id as usize].take()?));
        let mut tallies: HashMap<_, _> = paths.iter().filter_map(tally).collect();
        // A file that none of these commits added is as old as the first of them, at least.
        if let Some(start) = start {
            for file in repo.commit_files(commit)? {
                let history = &mut tallies
                    .entry(String::from_utf8_lossy(&file.path).into())
                    .or_default()
                    .history;
                if history.arrived_with == 0 {
                    history.age_days = history.age_days.max(days_between(start, now) as u32);
                }
            }
        }
        let files = tallies.into_iter().map(|(path, tally)| (path, tally.finish())).collect();
        Ok(History { files, security_commits, ..History::default() })
    }

    /// A file that no commit has is new.
    pub(crate) fn of(&self, path: &str) -> &FileHistory {
        self.files.get(path).map_or(&self.of_new_file, |(history, _)| history)
    }

    /// Those that the file's history counts, newest first.
    pub(crate) fn security_commits(&self, path: &str) -> impl Iterator<Item = &SecurityCommit> {
        let places = self.files.get(path).into_iter().flat_map(|(_, places)| places);
        places.map(|&place| &self.security_commits[place as usize])
    }
}

/// A file's history while its commits are added, newest first.
#[derive(Clone, Default)]
struct Tally {
    history: FileHistory,
    security_commits: Vec<u32>,
    authors: Vec<u32>,
    idle_days: Option<u32>,
}

impl Tally {
    /// `place` is the entry's among the commits about security, if it is one.
    fn add(
        &mut self,
        entry: &LogEntry,
        place: Option<u32>,
        credit: Credit,
        touch: &Touch,
        now: i64,
    ) {
        let days = days_between(entry.time, now);
        let history = &mut self.history;
        history.age_days = history.age_days.max(days as u32);
        if touch.is_new {
            history.arrived_with = entry.size;
        }
        // A security fix is evidence about the file, even if a bot wrote it.
        let counts = match credit {
            Credit::Person(_) => true,
            Credit::Bot => entry.purpose == Purpose::Security && entry.size <= MAX_FOCUSED_FILES,
            Credit::Ignored => false,
        };
        if !touch.is_edit || !counts {
            return;
        }
        if entry.size > MAX_FOCUSED_FILES {
            return history.sweeps.add(entry.time, days, 1.0);
        }
        self.security_commits.extend(place);
        let share = 1.0 / entry.sources.max(1) as f32;
        match entry.purpose {
            Purpose::Security => history.security_fixes.add(entry.time, days, share.sqrt()),
            Purpose::Hardening => history.hardening.add(entry.time, days, share.sqrt()),
            Purpose::BugFix => history.bug_fixes.add(entry.time, days, share.sqrt()),
            Purpose::Other => {}
        }
        let sureness = if entry.purpose == Purpose::Security { 1.0 } else { 0.1 };
        for subject in entry.subjects.places() {
            history.subjects[subject] += sureness * share * faded(days, SUBJECT_MEMORY);
        }
        if let Credit::Person(author) = credit {
            history.commits.add(entry.time, days, 1.0);
            history.attention.add(entry.time, days, share);
            self.authors.push(author);
            self.idle_days = Some(self.idle_days.unwrap_or(u32::MAX).min(days as u32));
        }
    }

    fn finish(mut self) -> (FileHistory, Vec<u32>) {
        self.authors.sort_unstable();
        self.authors.dedup();
        let idle_days = self.idle_days.unwrap_or(self.history.age_days);
        let authors = self.authors.len() as u32;
        (FileHistory { authors, idle_days, ..self.history }, self.security_commits)
    }
}
