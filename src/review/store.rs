//! Where records are kept.
//!
//! Each is a file of its own, named by its content and never rewritten. So branches merge without
//! a conflict on any host, and two runs at once lose nothing.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::Record;
use super::record::damaged;
use crate::cache::Cache;
use crate::draft::IGNORE_ALL;
use crate::output;
use crate::source::{Entry, Target, Tree, below, decode, name_of};

const EXTENSION: &str = ".toml";

/// A folder of records.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Shelf {
    #[default]
    Reviews,
    /// Apart from the reviews, so that `check` and earlier releases never read them.
    SharedFindings,
    /// Findings in git's own folder, which no commit, push or `git clean` touches.
    Private,
    /// Findings of a project that is not in git. The folder tells git to ignore it.
    PrivateWithoutGit,
}

impl Shelf {
    /// From the project's root, or for private findings from git's folder.
    pub(super) fn folder(self) -> &'static str {
        match self {
            Shelf::Reviews => ".riskrank/reviews",
            Shelf::SharedFindings => ".riskrank/findings",
            Shelf::Private => "riskrank/findings",
            Shelf::PrivateWithoutGit => ".riskrank/private",
        }
    }
}

pub(crate) struct Store<'s> {
    target: &'s Target,
    /// The one that all of a repository's work trees share.
    git_folder: Option<PathBuf>,
}

impl<'s> Store<'s> {
    pub(crate) fn of(target: &'s Target) -> Result<Self> {
        let git_folder = target.repo.as_ref().map(|repo| repo.common_folder()).transpose()?;
        Ok(Store { target, git_folder })
    }

    /// Where a new finding goes.
    pub(super) fn private_shelf(&self) -> Shelf {
        if self.git_folder.is_some() { Shelf::Private } else { Shelf::PrivateWithoutGit }
    }

    pub(super) fn folder(&self, shelf: Shelf) -> Result<PathBuf> {
        let in_git = self.git_folder.as_ref().filter(|_| shelf == Shelf::Private);
        let (base, folder) = (in_git.unwrap_or(&self.target.root), shelf.folder());
        let is_link = Path::new(folder).ancestors().take(2).any(|it| base.join(it).is_symlink());
        ensure!(!is_link, "{folder} is reached through a symlink, which riskrank does not follow");
        Ok(base.join(folder))
    }

    /// Those of the target's revision, or else those on disk, even if git ignores them.
    pub(crate) fn reviews(&self, tree: &Tree) -> Result<Vec<Record>> {
        self.read(Shelf::Reviews, tree)
    }

    /// The reviews, and then the findings.
    pub(crate) fn all(&self, tree: &Tree) -> Result<Vec<Record>> {
        let mut records = self.reviews(tree)?;
        let in_git = self.git_folder.as_ref().map(|_| Shelf::Private);
        for shelf in [Shelf::SharedFindings, Shelf::PrivateWithoutGit].into_iter().chain(in_git) {
            records.extend(self.read(shelf, tree)?);
        }
        Ok(records)
    }

    fn read(&self, shelf: Shelf, tree: &Tree) -> Result<Vec<Record>> {
        if self.target.revision.is_some() && shelf <= Shelf::SharedFindings {
            return read_all(tree, shelf.folder(), shelf, shelf.folder());
        }
        let folder = self.folder(shelf)?;
        if !folder.exists() {
            return Ok(Vec::new());
        }
        let (on_disk, shown) = (Tree::of_folder(&folder, &Cache::default()), self.shown(&folder));
        match on_disk.entry("").and_then(Entry::obstacle) {
            Some(obstacle) => Err(anyhow!("cannot read {shown}: {obstacle}")),
            None => read_all(&on_disk, "", shelf, &shown),
        }
    }

    pub(super) fn shown(&self, folder: &Path) -> String {
        folder.strip_prefix(&self.target.root).unwrap_or(folder).display().to_string()
    }

    pub(super) fn save(&self, record: &Record, shelf: Shelf) -> Result<()> {
        let text = toml::to_string(record)?;
        let plain = |it: char| if it.is_ascii_alphanumeric() { it } else { '-' };
        let stem: String = name_of(&record.path).chars().take(40).map(plain).collect();
        let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        let folder = self.folder(shelf)?;
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", self.shown(&folder)))?;
        if shelf == Shelf::PrivateWithoutGit {
            output::replace_file(&folder.join(IGNORE_ALL.0), IGNORE_ALL.1)?;
        }
        let name = format!("{}-{hash:016x}{EXTENSION}", stem.trim_start_matches('-'));
        output::replace_file(&folder.join(name), text.as_bytes())
    }

    pub(super) fn delete(&self, record: &Record) -> Result<()> {
        let file = self.folder(record.shelf)?.join(&record.id);
        fs::remove_file(&file).with_context(|| format!("cannot delete {}", self.shown(&file)))
    }

    /// Once a folder has become a repository, `git clean` could reach the findings that it has.
    pub(crate) fn shelter_findings(&self, tree: &Tree) -> Result<()> {
        if self.git_folder.is_none() {
            return Ok(());
        }
        let exposed = self.read(Shelf::PrivateWithoutGit, tree)?;
        let shelter = |record| self.save(record, Shelf::Private).and_then(|()| self.delete(record));
        exposed.iter().try_for_each(shelter)
    }
}

/// The reviews in a commit's tree.
pub(crate) fn reviews_in(tree: &Tree) -> Result<Vec<Record>> {
    let folder = Shelf::Reviews.folder();
    read_all(tree, folder, Shelf::Reviews, folder)
}

fn read_all(tree: &Tree, folder: &str, shelf: Shelf, shown: &str) -> Result<Vec<Record>> {
    let is_record =
        |name: &str| name.ends_with(EXTENSION) && !name.starts_with('.') && !name.contains('/');
    let read = |entry: &Entry| {
        let id = name_of(&entry.path);
        let file = format!("{shown}/{id}");
        let bytes = tree.read(entry).map_err(|skip| damaged(&file, &skip.to_string()))?;
        let record = Record::parse(&decode(&bytes), &file)?;
        // `check` prints what the reviews' folder holds.
        if record.finding.is_some() == (shelf == Shelf::Reviews) {
            return Err(damaged(&file, "findings and reviews are kept in different folders"));
        }
        Ok(Record { id: id.into(), shelf, ..record })
    };
    let entries =
        tree.entries.par_iter().filter(|it| below(folder, &it.path).is_some_and(is_record));
    let records: Vec<_> = entries.map(read).collect();
    let mut records = records.into_iter().collect::<Result<Vec<_>>>()?;
    records.sort_by(|a, b| (&a.path, &a.function, &a.date).cmp(&(&b.path, &b.function, &b.date)));
    Ok(records)
}
