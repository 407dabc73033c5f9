//! Where bytes leave the program: results, notices and progress.

use std::fmt::Display;
use std::fs;
use std::io::{
    BufWriter, ErrorKind, IsTerminal, Write, {self},
};
use std::path::Path;
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::support::{draft, escape};

pub(crate) type Sink<'s> = BufWriter<&'s mut dyn Write>;

/// Writes a result to a file, or else to stdout. Colour stays only on a terminal that wants it.
pub(crate) fn emit(file: Option<&Path>, result: &[u8]) -> Result<()> {
    match (memchr::memchr(0x1b, result), file.filter(|file| !is_stdout(file))) {
        (None, _) => stream(file, |sink| sink.write_all(result)),
        (Some(_), Some(_)) => emit(file, &anstream::adapter::strip_bytes(result).into_vec()),
        (Some(_), None) => print(&mut anstream::stdout(), |sink| sink.write_all(result)),
    }
}

/// The same for a result without colour that is too large to hold, and is written as it is made.
pub(crate) fn stream(
    file: Option<&Path>,
    write: impl FnOnce(&mut Sink) -> io::Result<()>,
) -> Result<()> {
    let Some(file) = file.filter(|file| !is_stdout(file)) else {
        return print(&mut io::stdout(), write);
    };
    replace(file, write).with_context(|| format!("cannot write '{}'", file.display()))
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Whether it is a device or a pipe, which is written to: a rename would take its place.
pub(crate) fn is_stream(path: &Path) -> bool {
    // These can be links to a regular file that a shell has open.
    let is_descriptor = path.starts_with("/dev/fd") || path.parent() == Some(Path::new("/dev"));
    is_stdout(path) || is_descriptor || fs::metadata(path).is_ok_and(|it| !it.is_file())
}

fn print(stdout: &mut dyn Write, write: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<()> {
    stop_clock();
    match buffered(stdout, write) {
        // A reader that has seen enough, such as `head`, changes no exit status.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

fn buffered(to: &mut dyn Write, write: impl FnOnce(&mut Sink) -> io::Result<()>) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 16, to);
    write(&mut sink).and_then(|()| sink.flush())
}

/// Replaces a file whole or not at all.
pub(crate) fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    stream(Some(path), |sink| sink.write_all(content))
}

fn replace(path: &Path, write: impl FnOnce(&mut Sink) -> io::Result<()>) -> io::Result<()> {
    if is_stream(path) {
        stop_clock();
        return buffered(&mut fs::OpenOptions::new().append(true).open(path)?, write);
    }
    draft::replace(path, |draft| buffered(draft, write))
}

/// Tells the user something on stderr that is not a result.
pub(crate) fn notice(message: impl Display) {
    let message = escape::terminal(&message.to_string());
    let _ = BARS.suspend(|| writeln!(io::stderr(), "note: {message}"));
}

/// Every bar. They are hidden until the command has taken long enough to wonder about.
static BARS: LazyLock<MultiProgress> =
    LazyLock::new(|| MultiProgress::with_draw_target(ProgressDrawTarget::hidden()));
/// The line that shows for as long as the command has no result.
static CLOCK: OnceLock<ProgressBar> = OnceLock::new();
const PATIENCE: Duration = Duration::from_millis(700);

/// Clears the command's line when dropped.
pub(crate) struct Working;

impl Drop for Working {
    fn drop(&mut self) {
        stop_clock();
    }
}

/// Lets bars show on a terminal, if the command turns out to be slow.
pub(crate) fn show_progress_if_slow() -> Working {
    if io::stderr().is_terminal() {
        let clock =
            CLOCK.get_or_init(|| bar("{spinner} working, {elapsed}", ProgressBar::no_length()));
        std::thread::spawn(|| {
            std::thread::sleep(PATIENCE);
            BARS.set_draw_target(ProgressDrawTarget::stderr());
            while !clock.is_finished() {
                clock.tick();
                std::thread::sleep(PATIENCE / 5);
            }
        });
    }
    Working
}

fn stop_clock() {
    CLOCK.get().into_iter().for_each(ProgressBar::finish_and_clear);
}

/// A bar for a task of so many steps, cleared when dropped.
pub(crate) fn progress(task: &'static str, steps: usize) -> ProgressBar {
    bar("  {prefix} {bar:30} {pos}/{len} {wide_msg}", ProgressBar::new(steps as u64))
        .with_prefix(task)
}

/// Names a task of unknown length, until dropped.
pub(crate) fn busy(task: &'static str) -> ProgressBar {
    let line = bar("  {prefix}", ProgressBar::no_length()).with_prefix(task);
    if CLOCK.get().is_some() {
        line.enable_steady_tick(PATIENCE / 5);
    }
    line
}

fn bar(template: &str, bar: ProgressBar) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    BARS.add(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

#[test]
fn a_file_in_shared_memory_is_no_stream() {
    let paths = ["/dev/stderr", "/dev/fd/3", "/dev/shm/report.json"];
    assert_eq!(paths.map(|path| is_stream(Path::new(path))), [true, true, false]);
}
