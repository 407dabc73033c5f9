//! Results kept between runs, outside the scanned tree.
//!
//! An entry is one file, named by its key, that starts with a checksum. One that is torn by a
//! kill, a full disk or a second run fails the checksum and counts as absent, so there are no
//! locks, and no failure here is an error.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

/// A hash of the sources, so that no build reads another's entries.
const BUILD: &str = env!("RISKRANK_BUILD");
const MAX_BYTES: u64 = 2 << 30;
const SHARDS: u64 = 64;
/// A shard is swept about once for each this many bytes written to it.
const BYTES_PER_SWEEP: u64 = MAX_BYTES / SHARDS / 16;

#[derive(Clone, Default)]
pub(crate) struct Cache {
    /// None switches the cache off.
    folder: Option<PathBuf>,
}

impl Cache {
    /// The user's cache. The scanned tree could forge entries, so a folder inside it is not used.
    pub(crate) fn open(chosen: Option<PathBuf>, scanned: &Path) -> Cache {
        let is_chosen = chosen.is_some();
        let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("riskrank")));
        let is_outside = |folder: &PathBuf| {
            let existing = folder.ancestors().find_map(|part| dunce::canonicalize(part).ok());
            !existing.is_some_and(|folder| folder.starts_with(scanned))
        };
        let folder = folder.and_then(|folder| std::path::absolute(folder).ok());
        let folder = folder.filter(is_outside);
        if is_chosen && folder.is_none() {
            crate::support::output::notice(
                "RISKRANK_CACHE_DIR is inside the project, and so is not used",
            );
        }
        Cache { folder }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.folder.is_some()
    }

    fn place(&self, key: &[&str]) -> Option<(PathBuf, u64)> {
        let folder = self.folder.as_ref()?;
        let hash = xxh3_128(format!("{BUILD}\0{}", key.join("\0")).as_bytes());
        let shard = (hash >> 64) as u64 % SHARDS;
        Some((folder.join(format!("{shard:02x}/{hash:032x}{EXTENSION}")), hash as u64))
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: &[&str]) -> Option<T> {
        let (path, seed) = self.place(key)?;
        unseal(&fs::read(path).ok()?, seed)
    }

    pub(crate) fn put<T: Serialize>(&self, key: &[&str], value: &T) {
        let Some((path, seed)) = self.place(key) else { return };
        let (Some(shard), Some(bytes)) = (path.parent(), seal(value, seed)) else { return };
        if fs::write(&path, &bytes).is_err() {
            let _ = create_private_folder(shard).and_then(|()| fs::write(&path, &bytes));
        }
        // The key is as good as a random number, and needs no count kept between runs.
        if seed % BYTES_PER_SWEEP < bytes.len() as u64 {
            sweep(shard, MAX_BYTES / SHARDS);
        }
    }

    /// The cached value, or else the computed one, which is then kept.
    pub(crate) fn memo<T: Serialize + DeserializeOwned, E>(
        &self,
        key: &[&str],
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.get(key).map_or_else(|| compute().inspect(|value| self.put(key, value)), Ok)
    }
}

/// Only files with this ending are ever deleted, whatever folder the user named.
const EXTENSION: &str = ".riskrank";

/// A checksum, then the value.
pub(crate) fn seal<T: Serialize>(value: &T, seed: u64) -> Option<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(&([0_u8; 8], value)).ok()?;
    let checksum = xxh3_64_with_seed(&bytes[8..], seed);
    bytes[..8].copy_from_slice(&checksum.to_le_bytes());
    Some(bytes)
}

pub(crate) fn unseal<T: DeserializeOwned>(bytes: &[u8], seed: u64) -> Option<T> {
    let (checksum, value) = bytes.split_first_chunk()?;
    let intact = u64::from_le_bytes(*checksum) == xxh3_64_with_seed(value, seed);
    intact.then(|| postcard::from_bytes(value).ok())?
}

/// Entries hold the words of private code.
fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Deletes the oldest entries until the rest fit. The newest stays, however large.
fn sweep(shard: &Path, limit: u64) {
    let found = fs::read_dir(shard).into_iter().flatten().flatten();
    let mut entries: Vec<_> = found
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(EXTENSION))
        .filter_map(|entry| {
            entry.metadata().ok().map(|it| (it.modified().ok(), it.len(), entry.path()))
        })
        .collect();
    entries.sort_unstable_by(|a, b| b.cmp(a));
    let mut kept = 0;
    for (place, (_, size, path)) in entries.into_iter().enumerate() {
        kept += size;
        if kept > limit && place > 0 {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_entry_is_absent() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: Some(folder.path().into()) };
        cache.put(&["a"], &vec![7u32; 9]);
        assert_eq!(cache.get(&["a"]), Some(vec![7u32; 9]));
        let (path, _) = cache.place(&["a"]).unwrap();
        let whole = fs::read(&path).unwrap();
        for length in 0..whole.len() {
            fs::write(&path, &whole[..length]).unwrap();
            assert_eq!(cache.get::<Vec<u32>>(&["a"]), None);
        }
    }

    #[test]
    fn a_sweep_deletes_the_oldest_entries_and_nothing_else() {
        let shard = tempfile::tempdir().unwrap();
        for (age, name) in ["new.riskrank", "old.riskrank", "notes.txt"].iter().enumerate() {
            let file = fs::File::create(shard.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(
                std::time::UNIX_EPOCH + std::time::Duration::from_secs(9 - age as u64),
            )
            .unwrap();
        }
        sweep(shard.path(), 15);
        let exists = |name| shard.path().join(name).exists();
        assert_eq!(
            [exists("new.riskrank"), exists("old.riskrank"), exists("notes.txt")],
            [true, false, true]
        );
    }
}
