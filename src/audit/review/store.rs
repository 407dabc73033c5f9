//! Where records are kept.
//!
//! Each is a file of its own, named by its content and never rewritten. So branches merge without
//! a conflict on any host, and two runs at once lose nothing.

use std::cmp::Ordering;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rayon::prelude::*;

use super::record::damaged;
use super::{Dismissed, Record, Shelf};
use crate::code::git;
use crate::code::source::{Entry, Target, Tree, decode};
use crate::support::cache::Cache;
use crate::support::draft::IGNORE_ALL;
use crate::support::error::hinted;
use crate::support::output;
use crate::support::path::{below, name_of, stays_inside};

const EXTENSION: &str = ".toml";
/// In git's folder. It holds `findings`, and under [`SUBMODULES`] the same for each submodule.
const HOME: &str = "riskrank";
const SUBMODULES: &str = "modules";
/// Makes one folder's name of a submodule's.
const ENCODED: &AsciiSet = &CONTROLS.add(b'/').add(b'%');

/// A folder of riskrank's within git's, which all of a repository's work trees share.
#[derive(Clone, PartialEq)]
struct Home {
    git_folder: PathBuf,
    within: PathBuf,
}

impl Home {
    fn at(git_folder: PathBuf) -> Home {
        Home { git_folder, within: HOME.into() }
    }

    fn of_submodule(self, name: &str) -> Home {
        let name = utf8_percent_encode(name, ENCODED).to_string();
        Home { within: self.within.join(SUBMODULES).join(name), ..self }
    }
}

pub(crate) struct Store {
    root: PathBuf,
    is_of_revision: bool,
    /// False for a submodule that is known only by its private findings.
    is_checked_out: bool,
    home: Option<Home>,
    home_in_submodule: Option<Home>,
}

impl Store {
    /// For what is kept in the work tree alone, which needs no call of git.
    pub(crate) fn shared(target: &Target) -> Self {
        let (root, is_of_revision) = (target.root.clone(), target.revision.is_some());
        Store { root, is_of_revision, is_checked_out: true, home: None, home_in_submodule: None }
    }

    pub(crate) fn of(target: &Target) -> Result<Self> {
        let git_folder = target.repo.as_ref().map(|repo| repo.common_folder()).transpose()?;
        let home = git_folder.as_deref().map(git::outermost).map(|(outermost, names)| {
            names.iter().fold(Home::at(outermost), |home, name| home.of_submodule(name))
        });
        Ok(Store {
            home_in_submodule: git_folder.map(Home::at).filter(|own| Some(own) != home.as_ref()),
            home,
            ..Store::shared(target)
        })
    }

    /// The submodules that have had private findings, by name, as if none were checked out.
    pub(super) fn of_submodules(&self) -> Vec<(String, Store)> {
        let Some(home) = &self.home else { return Vec::new() };
        let listed = fs::read_dir(home.git_folder.join(&home.within).join(SUBMODULES));
        let folders = listed.into_iter().flatten().flatten();
        let folders = folders.filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
        let mut names: Vec<String> = folders
            .map(|it| {
                percent_decode_str(&it.file_name().to_string_lossy()).decode_utf8_lossy().into()
            })
            .collect();
        names.sort();
        let with_store = |name: String| {
            let store = Store {
                root: self.root.join(&name),
                is_of_revision: false,
                is_checked_out: false,
                home: Some(home.clone().of_submodule(&name)),
                home_in_submodule: None,
            };
            (name, store)
        };
        names.into_iter().filter(|name| stays_inside(name)).map(with_store).collect()
    }

    pub(super) fn shares_findings_with(&self, other: &Store) -> bool {
        self.home == other.home
    }

    /// Where a new finding goes.
    pub(super) fn private_shelf(&self) -> Shelf {
        if self.home.is_some() { Shelf::Private } else { Shelf::PrivateWithoutGit }
    }

    /// Where findings may have gone earlier, and where git could now delete them.
    fn exposed_shelves(&self) -> impl Iterator<Item = Shelf> {
        let in_work_tree = self.home.as_ref().map(|_| Shelf::PrivateWithoutGit);
        let in_submodule = self.home_in_submodule.as_ref().map(|_| Shelf::PrivateInSubmodule);
        in_work_tree.into_iter().chain(in_submodule)
    }

    pub(super) fn folder(&self, shelf: Shelf) -> Result<PathBuf> {
        let (base, folder) = match (shelf, &self.home, &self.home_in_submodule) {
            (Shelf::Private, Some(home), _) | (Shelf::PrivateInSubmodule, _, Some(home)) => {
                (&home.git_folder, home.within.join(shelf.folder()))
            }
            _ => (&self.root, shelf.folder().into()),
        };
        let mut parts = folder.ancestors().filter(|it| *it != Path::new(""));
        let (is_link, shown) = (parts.any(|it| base.join(it).is_symlink()), folder.display());
        ensure!(!is_link, "{shown} is reached through a symlink, which riskrank does not follow");
        Ok(base.join(folder))
    }

    /// Those of the target's revision, or else those on disk, even if git ignores them.
    pub(crate) fn reviews(&self, tree: &Tree) -> Result<Vec<Record>> {
        self.read(Shelf::Reviews, tree)
    }

    /// The reviews, and then the findings.
    pub(crate) fn all(&self, tree: &Tree) -> Result<Vec<Record>> {
        let shelves = [Shelf::Reviews].into_iter().chain(self.shelves_of_findings());
        Ok(shelves.map(|shelf| self.read(shelf, tree)).collect::<Result<Vec<_>>>()?.concat())
    }

    pub(crate) fn findings_on_disk(&self) -> Result<Vec<Record>> {
        let shelves = self.shelves_of_findings();
        Ok(shelves.map(|shelf| self.read_disk(shelf)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn shelves_of_findings(&self) -> impl Iterator<Item = Shelf> {
        [Shelf::SharedFindings, self.private_shelf()].into_iter().chain(self.exposed_shelves())
    }

    pub(crate) fn dismissals(&self, tree: &Tree) -> Result<Vec<Dismissed>> {
        self.read(Shelf::Dismissals, tree)
    }

    fn read<T: Stored>(&self, shelf: Shelf, tree: &Tree) -> Result<Vec<T>> {
        if self.is_of_revision && shelf <= Shelf::Dismissals {
            return read_all(tree, shelf.folder(), shelf, shelf.folder());
        }
        self.read_disk(shelf)
    }

    fn read_disk<T: Stored>(&self, shelf: Shelf) -> Result<Vec<T>> {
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
        folder.strip_prefix(&self.root).unwrap_or(folder).display().to_string()
    }

    pub(super) fn save(&self, record: &Record, shelf: Shelf) -> Result<()> {
        self.save_as(name_of(&record.path), &toml::to_string(record)?, shelf)
    }

    pub(crate) fn save_dismissal(&self, record: &Dismissed) -> Result<()> {
        self.save_as(&record.id.to_string(), &toml::to_string(record)?, Shelf::Dismissals)
    }

    fn save_as(&self, stem: &str, text: &str, shelf: Shelf) -> Result<()> {
        let plain = |it: char| if it.is_ascii_alphanumeric() { it } else { '-' };
        let stem: String = stem.chars().take(40).map(plain).collect();
        let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        let name = format!("{}-{hash:016x}{EXTENSION}", stem.trim_start_matches('-'));
        self.put(shelf, &name, text.as_bytes())
    }

    fn put(&self, shelf: Shelf, name: &str, content: &[u8]) -> Result<()> {
        // Git does not check a submodule out into a folder that holds anything.
        if !self.is_checked_out && shelf != Shelf::Private {
            let message = format!("the submodule '{}' is not checked out", self.root.display());
            return Err(hinted(message, "git submodule update --init --recursive"));
        }
        let folder = self.folder(shelf)?;
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", self.shown(&folder)))?;
        if shelf == Shelf::PrivateWithoutGit {
            output::replace_file(&folder.join(IGNORE_ALL.0), IGNORE_ALL.1)?;
        }
        output::replace_file(&folder.join(name), content)
    }

    pub(super) fn delete(&self, record: &Record) -> Result<()> {
        self.delete_from(record.shelf, &record.id)
    }

    pub(crate) fn delete_dismissal(&self, record: &Dismissed) -> Result<()> {
        self.delete_from(Shelf::Dismissals, &record.file)
    }

    fn delete_from(&self, shelf: Shelf, name: &str) -> Result<()> {
        let file = self.folder(shelf)?.join(name);
        fs::remove_file(&file).with_context(|| format!("cannot delete {}", self.shown(&file)))
    }

    /// Moves findings out of the reach of `git clean` and `git worktree remove`, byte for byte.
    pub(crate) fn shelter_findings(&self) -> Result<()> {
        for shelf in self.exposed_shelves() {
            for record in self.read_disk::<Record>(shelf)? {
                let content = fs::read(self.folder(shelf)?.join(&record.id))?;
                self.put(Shelf::Private, &record.id, &content)?;
                self.delete(&record)?;
            }
        }
        Ok(())
    }
}

/// The reviews in a commit's tree.
pub(crate) fn reviews_in(tree: &Tree) -> Result<Vec<Record>> {
    let folder = Shelf::Reviews.folder();
    read_all(tree, folder, Shelf::Reviews, folder)
}

/// The same, of the dismissals.
pub(crate) fn dismissals_in(tree: &Tree) -> Result<Vec<Dismissed>> {
    let folder = Shelf::Dismissals.folder();
    read_all(tree, folder, Shelf::Dismissals, folder)
}

/// What a shelf holds.
trait Stored: Send + Sized {
    /// `shown` names the file in an error.
    fn read(text: &str, name: &str, shelf: Shelf, shown: &str) -> Result<Self>;
    fn order(&self, other: &Self) -> Ordering;
}

impl Stored for Record {
    fn read(text: &str, name: &str, shelf: Shelf, shown: &str) -> Result<Record> {
        let record = Record::parse(text, shown)?;
        // `check` prints what the reviews' folder holds.
        if record.finding.is_some() == (shelf == Shelf::Reviews) {
            return Err(damaged(shown, "findings and reviews are kept in different folders"));
        }
        Ok(Record { id: name.into(), shelf, ..record })
    }

    fn order(&self, other: &Record) -> Ordering {
        (&self.path, &self.function, &self.date).cmp(&(&other.path, &other.function, &other.date))
    }
}

impl Stored for Dismissed {
    fn read(text: &str, name: &str, _: Shelf, shown: &str) -> Result<Dismissed> {
        let mut record = Dismissed::parse(text, shown)?;
        record.file = name.into();
        Ok(record)
    }

    fn order(&self, other: &Dismissed) -> Ordering {
        self.signature.date.cmp(&other.signature.date)
    }
}

fn read_all<T: Stored>(tree: &Tree, folder: &str, shelf: Shelf, shown: &str) -> Result<Vec<T>> {
    let is_record =
        |name: &str| name.ends_with(EXTENSION) && !name.starts_with('.') && !name.contains('/');
    let read = |entry: &Entry| {
        let name = name_of(&entry.path);
        let file = format!("{shown}/{name}");
        let bytes = tree.read(entry).map_err(|skip| damaged(&file, &skip.to_string()))?;
        T::read(&decode(&bytes), name, shelf, &file)
    };
    let entries =
        tree.entries.par_iter().filter(|it| below(folder, &it.path).is_some_and(is_record));
    let records: Vec<_> = entries.filter(|it| tree.exists(it)).map(read).collect();
    let mut records = records.into_iter().collect::<Result<Vec<_>>>()?;
    records.sort_by(T::order);
    Ok(records)
}
