//! `--format` and `--output`, for every command that writes a report.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::support::error::hinted;
use crate::support::output;
use crate::support::wording::value_name;

/// The ends of file names that choose a format. The first that fits counts.
const ENDINGS: [(&str, &str); 8] = [
    (".sarif", "sarif"),
    (".sarif.json", "sarif"),
    (".json", "json"),
    (".csv", "csv"),
    (".md", "markdown"),
    (".markdown", "markdown"),
    (".html", "html"),
    (".htm", "html"),
];

/// `F` is the command's formats, of which the first is the default.
#[derive(Args)]
pub(super) struct OutputFlags<F: ValueEnum + Send + Sync + 'static> {
    #[arg(long, value_enum, help = format!(
        "The form of the report [default: by the extension of --output, or else {}]",
        value_name(&F::value_variants()[0]),
    ))]
    format: Option<F>,
    /// Write to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl<F: ValueEnum + Send + Sync + 'static> OutputFlags<F> {
    pub(super) fn format(&self) -> Result<F> {
        if let Some(format) = &self.format {
            return Ok(format.clone());
        }
        let Some(wanted) = self.file().and_then(format_of) else {
            return Ok(F::value_variants()[0].clone());
        };
        F::from_str(wanted, false).map_err(|_| {
            let known: Vec<_> = F::value_variants().iter().map(value_name).collect();
            hinted(
                format!("the name of --output asks for {wanted}, which this command cannot write"),
                format!("name another file, or give --format, one of: {}", known.join(", ")),
            )
        })
    }

    pub(super) fn file(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    pub(super) fn emit(&self, report: &[u8]) -> Result<()> {
        output::emit(self.file(), report)
    }
}

fn format_of(file: &Path) -> Option<&'static str> {
    let name = file.file_name()?.to_string_lossy().to_lowercase();
    ENDINGS.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, format)| format)
}
