//! Reads file contents from git's objects, through one long-lived process per thread.

use std::fmt::Write as _;
use std::io::{
    BufRead, BufReader, Read, Write, {self},
};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use sha1::{Digest, Sha1};

use super::Repo;

pub(crate) enum Blob {
    Found(Vec<u8>),
    TooLarge,
    /// Not in this clone, as in a partial one.
    Missing,
}

#[derive(Default)]
pub(super) struct Readers(Mutex<Vec<Reader>>);

impl Readers {
    fn idle(&self) -> MutexGuard<'_, Vec<Reader>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Reader {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Repo {
    /// The content of the blob with this id, unless it has more than `limit` bytes.
    pub(crate) fn blob(&self, id: &str, limit: u64) -> Result<Blob> {
        let idle = self.blob_readers.idle().pop();
        let mut reader = idle.map_or_else(|| self.start_reader(), Ok)?;
        let questions = reader.process.stdin.as_mut().context("git has no input")?;
        questions.write_all(format!("{id}\n").as_bytes())?;
        let blob = read_answer(&mut reader.answers, limit)?;
        // Otherwise the reader is dropped: it has ended, or holds content that nobody wants.
        if matches!(blob, Some(Blob::Found(_) | Blob::Missing)) {
            self.blob_readers.idle().push(reader);
        }
        Ok(blob.unwrap_or(Blob::Missing))
    }

    fn start_reader(&self) -> Result<Reader> {
        let mut process = self.start(&["cat-file", "--batch"], Stdio::null())?;
        let answers = process.stdout.take().context("git has no output")?;
        Ok(Reader { process, answers: BufReader::with_capacity(1 << 16, answers) })
    }
}

/// None if git has ended.
fn read_answer(answers: &mut impl BufRead, limit: u64) -> Result<Option<Blob>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    Ok(match announced_size(&header) {
        None if header.is_empty() => None,
        None => Some(Blob::Missing),
        Some(size) if size > limit => Some(Blob::TooLarge),
        Some(size) => {
            let mut content = Vec::with_capacity(size as usize);
            answers.take(size).read_to_end(&mut content)?;
            let newline = io::copy(&mut answers.take(1), &mut io::sink())?;
            ensure!(newline == 1, "git stopped in the middle of an object");
            Some(Blob::Found(content))
        }
    })
}

/// From `<id> blob <size>`; there is none in `<id> missing`.
fn announced_size(header: &str) -> Option<u64> {
    header.split_whitespace().nth(2)?.parse().ok()
}

/// The id that a SHA-1 repository gives this content.
pub(crate) fn blob_id(content: &[u8]) -> String {
    let header = format!("blob {}\0", content.len());
    let digest = Sha1::new().chain_update(header).chain_update(content).finalize();
    digest.iter().fold(String::with_capacity(40), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

#[test]
fn blob_ids_are_gits() {
    assert_eq!(blob_id(b""), "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
}

#[test]
fn an_announced_size_is_not_believed() {
    let answer = |text: &str| read_answer(&mut text.as_bytes(), 9);
    assert!(matches!(answer("a blob 2\nhi\n"), Ok(Some(Blob::Found(content))) if content == b"hi"));
    assert!(matches!(answer("a blob 18446744073709551615\n"), Ok(Some(Blob::TooLarge))));
    assert!(answer("a blob 9\nhi\n").is_err());
}
