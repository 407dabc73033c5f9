//! Advisories with their fix commits, from OSV JSON or from a table.

mod osv;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::csv_file::CsvFile;
use crate::code::source::decode;

/// The lowest first.
pub(super) const SEVERITIES: [&str; 4] = ["low", "medium", "high", "critical"];

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Advisory {
    pub(crate) id: String,
    /// Full or abbreviated ids, in lower case.
    pub(crate) commits: Vec<String>,
    pub(crate) cwes: Vec<u32>,
    /// In lower case; empty if unknown.
    pub(crate) severity: String,
}

#[derive(Default)]
pub(crate) struct Advisories {
    /// By `owner/name` in lower case: hosts ignore the case, so sources differ in it.
    pub(crate) by_repo: BTreeMap<String, Vec<Advisory>>,
    /// By repository and id: an advisory's place in its list, and its commits.
    known: HashMap<(String, String), (usize, HashSet<String>)>,
}

impl Advisories {
    /// Each path is a table, an OSV file (one record or a list), or a folder of OSV files.
    pub(crate) fn read(paths: &[PathBuf]) -> Result<Advisories> {
        let mut advisories = Advisories::default();
        for path in paths {
            for found in walkdir::WalkDir::new(path).sort_by_file_name() {
                let found = found?;
                let is_json =
                    found.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
                let read = match (found.path().is_file(), is_json, found.depth()) {
                    (true, true, _) => advisories.read_osv(found.path()),
                    (true, false, 0) => advisories.read_table(found.path()),
                    _ => Ok(()),
                };
                read.with_context(|| format!("in '{}'", found.path().display()))?;
            }
        }
        Ok(advisories)
    }

    fn add(&mut self, repo: &str, commit: &str, advisory: Advisory) {
        let repo = repo_name(repo).to_lowercase();
        let list = self.by_repo.entry(repo.clone()).or_default();
        let (place, commits) = self.known.entry((repo, advisory.id.clone())).or_insert_with(|| {
            list.push(advisory);
            (list.len() - 1, HashSet::default())
        });
        let commit = commit.to_ascii_lowercase();
        if commits.insert(commit.clone()) {
            list[*place].commits.push(commit);
        }
    }

    fn read_table(&mut self, path: &Path) -> Result<()> {
        let table = CsvFile::read(path, &["advisory", "repo", "commit"])?;
        for row in table.rows() {
            let commit = row.cell("commit");
            ensure!(is_commit_id(commit), "line {}: '{commit}' is not a commit id", row.number());
            // Rows without a name would all be taken for one advisory.
            ensure!(
                !row.cell("advisory").is_empty(),
                "line {}: the advisory has no name",
                row.number()
            );
            let advisory = Advisory {
                id: row.cell("advisory").into(),
                cwes: cwe_list(row.cell("cwe")),
                severity: row.cell("severity").to_lowercase(),
                ..Advisory::default()
            };
            self.add(row.cell("repo"), commit, advisory);
        }
        Ok(())
    }

    fn read_osv(&mut self, path: &Path) -> Result<()> {
        for record in osv::records(&decode(&fs::read(path)?))? {
            let advisory = record.advisory();
            for (repo, commit) in record.fixes() {
                self.add(repo, commit, advisory.clone());
            }
        }
        Ok(())
    }
}

/// `owner/name`, from that or from the repository's URL.
pub(crate) fn repo_name(repo: &str) -> String {
    let path = repo.trim_end_matches("/-").trim_end_matches('/').trim_end_matches(".git");
    let start = path.rmatch_indices(['/', ':']).nth(1).map_or(0, |(at, _)| at + 1);
    path[start..].to_owned()
}

pub(crate) fn is_commit_id(text: &str) -> bool {
    (6..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The numbers of a list such as `CWE-79;CWE-80`.
pub(super) fn cwe_list(text: &str) -> Vec<u32> {
    text.split([';', ',', ' ']).filter_map(cwe_number).collect()
}

fn cwe_number(text: &str) -> Option<u32> {
    text.to_ascii_uppercase().trim_start_matches("CWE-").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, text: &str) -> Result<Advisories> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), text).unwrap();
        Advisories::read(&[folder.path().join(name)])
    }

    #[test]
    fn osv_and_a_saved_table_say_the_same() {
        let osv = r#"{"id": "A-1", "database_specific": {"cwe_ids": ["CWE-79"], "severity": "MODERATE"},
            "affected": [{"ranges": [{"type": "GIT", "repo": "https://git.example/shop/app.git",
                "events": [{"introduced": "0"}, {"fixed": "abcdef1"}]}]}],
            "references": [{"type": "WEB", "url": "https://git.example/shop/app/commit/abcdef2#diff"}]}"#;
        let table = "\u{feff}Our fixes\r\nAdvisory;Repo;Commit;CWE;Severity\r\n\r\n\
            A-1;shop/app;ABCDEF1;CWE-79;Medium\r\nA-1;Shop/App;abcdef2;CWE-79;Medium\r\n";
        let commits = vec!["abcdef1".into(), "abcdef2".into()];
        let expected =
            [Advisory { id: "A-1".into(), commits, cwes: vec![79], severity: "medium".into() }];
        assert_eq!(read("a.json", osv).unwrap().by_repo["shop/app"], expected);
        assert_eq!(read("a.csv", table).unwrap().by_repo["shop/app"], expected);
    }

    #[test]
    fn many_advisories_of_one_repository_keep_their_commits() {
        let row = |number| format!("A-{},shop/app,{number:040x}\n", number % 50_000);
        let rows: String = (0..100_000).map(row).collect();
        let all = read("a.csv", &format!("advisory,repo,commit\n{rows}")).unwrap().by_repo;
        assert_eq!(all["shop/app"].len(), 50_000);
        assert_eq!(all["shop/app"][7].commits, [7, 50_007].map(|number| format!("{number:040x}")));
    }

    #[test]
    fn a_bad_row_is_named_with_its_line() {
        let cases = [
            ("A,a/b,--all", "'--all' is not a commit id"),
            (",a/b,abcdef1", "the advisory has no name"),
        ];
        for (row, cause) in cases {
            let error = read("a.csv", &format!("advisory,repo,commit\n{row}\n")).err().unwrap();
            assert!(format!("{error:#}").ends_with(&format!("line 2: {cause}")), "{error:#}");
        }
    }
}
