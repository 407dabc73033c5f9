//! A scratch project, and the real program run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// PHP that takes request input to a query, a command and the page.
pub(crate) const RISKY_PHP: &str = include_str!("../../examples/shop/web/admin/import.php");
pub(crate) const PLAIN_PHP: &str = "<?php\nfunction width($box) {\n    return $box->width;\n}\n";

const PROGRAM: &str = env!("CARGO_BIN_EXE_riskrank");
/// Five minutes of processor time and 3 GB, and a limit on waiting, as for a pipe. They end a run
/// that would not end by itself, and lie far above what a slow machine needs.
const CAPS: &str = "ulimit -t 300; ulimit -d 3000000";
const MAX_WAIT: &str = "30m";

/// A project folder, beside a home and a cache that are its own.
pub(crate) struct Scratch(TempDir);

pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Scratch {
    pub(crate) fn with(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        fs::create_dir(scratch.root()).unwrap();
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    /// A repository with these files in its first commit, on `main`.
    pub(crate) fn repo(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch::with(files);
        scratch.git(&["init", "-q", "-b", "main"]);
        scratch.commit("Start");
        scratch
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.outside("project")
    }

    /// A path beside the project.
    pub(crate) fn outside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    /// A program in the project, that sees nothing of the machine's git settings, hooks or CI.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env_clear();
        command
            .envs(std::env::vars().filter(|(name, _)| ["PATH", "SYSTEMROOT"].contains(&&**name)));
        command.env("HOME", self.outside("home")).env("RISKRANK_CACHE_DIR", self.outside("cache"));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        Run::of(self.command("git").args(args)).ok().trim().to_owned()
    }

    /// Commits everything, and returns the commit's id.
    pub(crate) fn commit(&self, message: &str) -> String {
        self.commit_on("2020-01-01", message)
    }

    pub(crate) fn commit_on(&self, date: &str, message: &str) -> String {
        self.git(&["add", "-A"]);
        let date = format!("{date}T12:00:00Z");
        let mut git = self.command("git");
        git.env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date);
        Run::of(git.args(["commit", "-q", "--allow-empty", "-m", message])).ok();
        self.git(&["rev-parse", "HEAD"])
    }

    /// Arguments are split at spaces; add any that hold one to the command.
    pub(crate) fn riskrank(&self, args: &str) -> Command {
        if cfg!(target_os = "linux") {
            return self.riskrank_after("", args);
        }
        let mut command = self.command(PROGRAM);
        command.args(args.split_whitespace());
        command
    }

    /// The program under the caps, in a shell that has run `setup`. Linux only.
    pub(crate) fn riskrank_after(&self, setup: &str, args: &str) -> Command {
        let script = format!("{CAPS}\n{setup}\nexec \"$@\"");
        let mut command = self.command("timeout");
        command.args([MAX_WAIT, "sh", "-c", &script, "sh", PROGRAM]).args(args.split_whitespace());
        // Each thread takes memory, and the caps must hold on any number of cores.
        command.env("RAYON_NUM_THREADS", "2");
        command
    }

    pub(crate) fn run(&self, args: &str) -> Run {
        Run::of(&mut self.riskrank(args))
    }

    #[track_caller]
    pub(crate) fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{args} --format json")).ok()).unwrap()
    }
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Run {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: status.code().unwrap_or(-1), stdout: text(stdout), stderr: text(stderr) }
    }

    /// What a run that must succeed printed.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Asserts that the job could not be done, and that the error says this.
    #[track_caller]
    pub(crate) fn refused(self, expected: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        assert!(self.stderr.contains(expected), "{}", self.stderr);
    }
}

/// One field of each item of a list, as text.
pub(crate) fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}
