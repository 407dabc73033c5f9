//! Review records on disk.
//!
//! Each is a file of its own, named by its content and never rewritten. So branches merge without
//! a conflict on any host, and two runs at once lose nothing.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::fingerprint::SCHEME;
use crate::cache::Cache;
use crate::error::hinted;
use crate::output;
use crate::source::{Entry, Target, Tree, below, decode, name_of};

pub(super) const FOLDER: &str = ".riskrank/reviews";
const EXTENSION: &str = ".toml";
const FORMAT: u32 = 1;

/// Unknown fields are ignored, so that a later release can add some within one format.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Record {
    /// The name of its file.
    #[serde(skip)]
    pub(crate) id: String,
    /// Where the code was when it was reviewed.
    pub(crate) path: String,
    /// None for a whole file.
    pub(crate) function: Option<String>,
    #[serde(with = "hexadecimal")]
    pub(super) fingerprint: u64,
    pub(crate) by: String,
    pub(crate) date: String,
    pub(crate) note: String,
    /// The ids of the lapsed records that this review renewed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) renews: Vec<String>,
}

/// What every format will start with.
#[derive(Deserialize, Serialize)]
struct Version {
    format: u32,
    scheme: String,
}

impl Record {
    /// `path`, or `path Class.method`.
    pub(crate) fn label(&self) -> String {
        self.function.as_ref().map_or(self.path.clone(), |name| format!("{} {name}", self.path))
    }

    fn read(tree: &Tree, entry: &Entry) -> Result<Record> {
        let id = name_of(&entry.path);
        let damaged = |cause: &str| {
            hinted(
                format!("the review record {FOLDER}/{id} is damaged: {cause}"),
                "restore it with git, mend it or delete it; riskrank has changed nothing",
            )
        };
        let bytes = tree.read(entry).map_err(|skip| damaged(&skip.to_string()))?;
        let text = decode(&bytes);
        let Version { format, scheme } =
            toml::from_str(&text).map_err(|error| damaged(error.message()))?;
        if format != FORMAT || scheme != SCHEME {
            return Err(hinted(
                format!(
                    "the review record {FOLDER}/{id} has format {format} and scheme '{scheme}'; \
                     this riskrank reads format {FORMAT} and scheme '{SCHEME}'"
                ),
                "use a later release of riskrank",
            ));
        }
        let record = toml::from_str(&text).map_err(|error| damaged(error.message()))?;
        Ok(Record { id: id.into(), ..record })
    }

    pub(super) fn save(&self, root: &Path) -> Result<()> {
        let version = Version { format: FORMAT, scheme: SCHEME.into() };
        let text = toml::to_string(&version)? + &toml::to_string(self)?;
        let plain = |it: char| if it.is_ascii_alphanumeric() { it } else { '-' };
        let stem: String = name_of(&self.path).chars().take(40).map(plain).collect();
        let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        let folder = folder(root)?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {FOLDER}"))?;
        let name = format!("{}-{hash:016x}{EXTENSION}", stem.trim_start_matches('-'));
        output::replace_file(&folder.join(name), text.as_bytes())
    }

    pub(super) fn delete(&self, root: &Path) -> Result<()> {
        fs::remove_file(folder(root)?.join(&self.id))
            .with_context(|| format!("cannot delete {FOLDER}/{}", self.id))
    }
}

fn folder(root: &Path) -> Result<PathBuf> {
    let is_link = Path::new(FOLDER).ancestors().take(2).any(|part| root.join(part).is_symlink());
    ensure!(!is_link, "{FOLDER} is reached through a symlink, which riskrank does not follow");
    Ok(root.join(FOLDER))
}

/// The records of the target's revision, or else those on disk, even if git ignores them.
pub(crate) fn load(target: &Target, tree: &Tree) -> Result<Vec<Record>> {
    if target.revision.is_some() {
        return in_tree(tree);
    }
    let folder = folder(&target.root)?;
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let on_disk = Tree::of_folder(&folder, &Cache::default());
    match on_disk.entry("").and_then(Entry::obstacle) {
        Some(obstacle) => Err(anyhow!("cannot read {FOLDER}: {obstacle}")),
        None => read_all(&on_disk, ""),
    }
}

/// The records in a commit's tree.
pub(crate) fn in_tree(tree: &Tree) -> Result<Vec<Record>> {
    read_all(tree, FOLDER)
}

fn read_all(tree: &Tree, folder: &str) -> Result<Vec<Record>> {
    let is_record =
        |name: &str| name.ends_with(EXTENSION) && !name.starts_with('.') && !name.contains('/');
    let entries = tree.entries.iter().filter(|it| below(folder, &it.path).is_some_and(is_record));
    let mut records = entries.map(|it| Record::read(tree, it)).collect::<Result<Vec<_>>>()?;
    records.sort_by(|a, b| (&a.path, &a.function, &a.date).cmp(&(&b.path, &b.function, &b.date)));
    Ok(records)
}

/// TOML's integers stop at 63 bits.
mod hexadecimal {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub(super) fn serialize<S: Serializer>(value: &u64, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&format!("{value:016x}"))
    }

    pub(super) fn deserialize<'d, D: Deserializer<'d>>(from: D) -> Result<u64, D::Error> {
        let digits = String::deserialize(from)?;
        let value = u64::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 16);
        value.ok_or_else(|| D::Error::custom("a fingerprint is 16 hexadecimal digits"))
    }
}
