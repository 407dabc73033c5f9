//! The command line: one file per command, which turns flags into settings for `run`,
//! and writes the report.

mod backtest;
mod check;
mod completions;
mod dataset;
mod evaluate;
mod explain;
mod flows;
mod init;
mod metrics;
mod output_flags;
mod review;
mod routes;
mod scan;
mod scoring_flags;
mod similar;
mod table_flags;
mod train;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::app::report::quote::Quoting;
use crate::app::run::Settings;
use crate::gate::change::Environment;
use crate::support::output;

/// Ranks code by security risk, so that a reviewer knows what to read first.
#[derive(Parser)]
#[command(name = "riskrank", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

/// Flags that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// An organisation's settings, which the repository's riskrank.toml refines
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Rank files, classes or functions by security risk
    Scan(Box<scan::Flags>),
    /// Fail if a change needs a security review: the gate for pull requests and commits
    Check(Box<check::Flags>),
    /// Show every reason for one file's score, with its source lines
    Explain(explain::Flags),
    /// Follow request input to dangerous calls, across functions and files
    Flows(flows::Flags),
    /// List the entry points of a web application, with their handlers and guards
    Routes(routes::Flags),
    /// Record what was reviewed and found, and see how much of the risk that covers
    Review(review::Flags),
    /// List the functions most like one, with what they share
    Similar(similar::Flags),
    /// Measure each file, class or function: CK's and Walden's metrics, and our own
    Metrics(metrics::Flags),
    /// Build labelled training data from git repositories and their advisories
    Dataset(dataset::Flags),
    /// Fit a model to a data set
    Train(Box<train::Flags>),
    /// Rank a past commit, and show where the security fixes that followed fell
    Backtest(Box<backtest::Flags>),
    /// Measure how well learners predict the labels of CSV or ARFF tables
    Evaluate(Box<evaluate::Flags>),
    /// Write a commented riskrank.toml and, on request, the workflow and the hook
    Init(init::Flags),
    /// Print the script that completes riskrank's commands in a shell
    Completions(completions::Flags),
    /// Print the man page, or write one for each command
    Man(completions::ManFlags),
}

/// How a command that could do its job ended.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
}

/// pre-commit puts no `--` before its list, so a file with a name like `-c.php` would be a flag.
fn arguments(environment: &Environment) -> impl Iterator<Item = OsString> {
    std::env::args_os().map(|argument| {
        let is_listed_file = environment.is_pre_commit()
            && argument.as_encoded_bytes().starts_with(b"-")
            && Path::new(&argument).symlink_metadata().is_ok();
        if is_listed_file { Path::new(".").join(argument).into() } else { argument }
    })
}

/// In CI, text goes to a job's log, which others can read.
fn quoting_of_text(environment: &Environment) -> Quoting {
    if environment.is_ci() { Quoting::Masked } else { Quoting::AsWritten }
}

fn dispatch(cli: Cli, environment: &Environment) -> Result<Outcome> {
    let _working = output::show_progress_if_slow();
    let settings = Settings {
        organisation: cli.global.config,
        no_cache: cli.global.no_cache,
        cache_folder: environment.path("RISKRANK_CACHE_DIR").map(PathBuf::from),
        ..Settings::default()
    };
    match cli.command {
        Command::Scan(flags) => scan::run(*flags, settings),
        Command::Check(flags) => check::run(*flags, settings, environment),
        Command::Explain(flags) => explain::run(flags, settings),
        Command::Flows(flags) => flows::run(flags, settings, quoting_of_text(environment)),
        Command::Routes(flags) => routes::run(flags, settings),
        Command::Review(flags) => review::run(flags, settings),
        Command::Similar(flags) => similar::run(flags, settings),
        Command::Metrics(flags) => metrics::run(flags, settings),
        Command::Dataset(flags) => dataset::run(flags),
        Command::Train(flags) => train::run(*flags, settings),
        Command::Backtest(flags) => backtest::run(*flags, settings),
        Command::Evaluate(flags) => evaluate::run(*flags),
        Command::Init(flags) => init::run(flags),
        Command::Completions(flags) => completions::run(flags),
        Command::Man(flags) => completions::man(flags),
    }
}

/// Runs the command that the program's arguments name.
pub fn run() -> ExitCode {
    let environment = std::env::vars_os().collect();
    match dispatch(Cli::parse_from(arguments(&environment)), &environment) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "{}", crate::support::error::describe(&error));
            ExitCode::from(2)
        }
    }
}
