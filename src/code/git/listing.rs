//! Lists the files of a commit and of a work tree.

use anyhow::Result;

use super::Repo;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    File,
    Symlink,
    Submodule,
}

impl Mode {
    pub(super) fn parse(octal: &str) -> Mode {
        match octal {
            "120000" => Mode::Symlink,
            "160000" => Mode::Submodule,
            _ => Mode::File,
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Listed {
    pub(crate) path: Vec<u8>,
    pub(crate) mode: Mode,
    /// Where the content is, if not on disk.
    pub(crate) blob: Option<String>,
}

impl Repo {
    pub(crate) fn commit_files(&self, commit: &str) -> Result<Vec<Listed>> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        Ok(records(&listing).filter_map(tree_record).collect())
    }

    /// What is staged, in the index that `GIT_INDEX_FILE` names if it is set. A file in a merge
    /// conflict is listed once for each side.
    pub(crate) fn index_files(&self) -> Result<Vec<Listed>> {
        let listing = self.run(&["ls-files", "-z", "--stage"])?;
        Ok(records(&listing).filter_map(index_record).collect())
    }

    /// Tracked files, whatever any ignore rule says, and untracked ones that git does not ignore.
    /// A file at the root named `kept` is listed even if it is ignored.
    pub(crate) fn work_tree_files(&self, kept: &str) -> Result<Vec<Listed>> {
        let kept = format!("--exclude=!/{kept}");
        let listing = self.run(&[
            "ls-files",
            "-z",
            "-t",
            "--stage",
            "--others",
            "--exclude-standard",
            &kept,
        ])?;
        Ok(records(&listing).filter_map(work_tree_record).collect())
    }
}

fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0)
}

/// The first three fields before the tab, and the path after it.
fn fields_and_path(record: &[u8]) -> Option<([&str; 3], Vec<u8>)> {
    let tab = memchr::memchr(b'\t', record)?;
    let mut fields = str::from_utf8(&record[..tab]).ok()?.split(' ');
    Some(([fields.next()?, fields.next()?, fields.next()?], record[tab + 1..].to_vec()))
}

fn tree_record(record: &[u8]) -> Option<Listed> {
    let ([mode, _, id], path) = fields_and_path(record)?;
    Some(Listed { path, mode: Mode::parse(mode), blob: Some(id.to_owned()) })
}

fn index_record(record: &[u8]) -> Option<Listed> {
    let ([mode, id, _], path) = fields_and_path(record)?;
    Some(Listed { path, mode: Mode::parse(mode), blob: Some(id.to_owned()) })
}

fn work_tree_record(record: &[u8]) -> Option<Listed> {
    if let Some(path) = record.strip_prefix(b"? ") {
        // Git names a repository inside this one by its folder.
        let nested = path.strip_suffix(b"/");
        let mode = if nested.is_some() { Mode::Submodule } else { Mode::File };
        return Some(Listed { path: nested.unwrap_or(path).to_vec(), mode, blob: None });
    }
    let ([tag, mode, id], path) = fields_and_path(record)?;
    let outside_sparse_checkout = tag == "S";
    Some(Listed { path, mode: Mode::parse(mode), blob: outside_sparse_checkout.then(|| id.into()) })
}
