//! Where bytes leave the program: results, notices and progress.

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::escape;

/// Writes a result to a file, or else to stdout. Colour stays only on a terminal that wants it.
pub(crate) fn emit(file: Option<&Path>, result: &[u8]) -> Result<()> {
    let coloured = memchr::memchr(0x1b, result).is_some();
    if let Some(file) = file {
        return match coloured {
            true => replace_file(file, &anstream::adapter::strip_bytes(result).into_vec()),
            false => replace_file(file, result),
        };
    }
    let mut stdout: Box<dyn Write> =
        if coloured { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
    match stdout.write_all(result).and_then(|()| stdout.flush()) {
        // A reader that has seen enough, such as `head`, changes no exit status.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Replaces a file whole or not at all.
pub(crate) fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    try_replace(path, content).with_context(|| format!("cannot write '{}'", path.display()))
}

fn try_replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) || path.starts_with("/dev") {
        // A device or a pipe is written to; a rename would take its place.
        return fs::OpenOptions::new().append(true).open(path)?.write_all(content);
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new()
        .prefix(".riskrank-")
        .make_in(folder, |draft| fs::File::create_new(draft))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Tells the user something on stderr that is not a result.
pub(crate) fn notice(message: impl Display) {
    let _ = writeln!(io::stderr(), "note: {}", escape::terminal(&message.to_string()));
}

/// A bar on stderr, drawn only on a terminal and cleared when dropped.
pub(crate) fn progress(task: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_prefix(task)
        .with_finish(ProgressFinish::AndClear)
}

/// A bar that shows only once the work has taken long enough to wonder about.
pub(crate) struct LateProgress(ProgressBar);

pub(crate) fn progress_if_slow(task: &'static str, steps: usize) -> LateProgress {
    let bar = progress(task, steps);
    bar.set_draw_target(ProgressDrawTarget::hidden());
    LateProgress(bar)
}

impl LateProgress {
    pub(crate) fn advance(&self) {
        self.0.inc(1);
        let is_due = self.0.position().is_multiple_of(32) && self.0.elapsed().as_millis() > 700;
        if is_due && self.0.is_hidden() {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
