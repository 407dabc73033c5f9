//! Advisories with their fix commits, from OSV JSON or from a table.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::csv_file::CsvFile;
use crate::source::decode;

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

    fn add(&mut self, repo: &str, commit: &str, mut advisory: Advisory) {
        let known = self.by_repo.entry(repo_name(repo).to_lowercase()).or_default();
        let commit = commit.to_ascii_lowercase();
        match known.iter_mut().rfind(|known| known.id == advisory.id) {
            Some(known) if known.commits.contains(&commit) => {}
            Some(known) => known.commits.push(commit),
            None => {
                advisory.commits = vec![commit];
                known.push(advisory);
            }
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
        let json: Value = serde_json::from_str(&decode(&fs::read(path)?))?;
        let records = match json.is_array() {
            true => Vec::<Osv>::deserialize(json)?,
            false => vec![Osv::deserialize(json)?],
        };
        for record in records.into_iter().filter(|record| record.withdrawn.is_none()) {
            let specific = &record.database_specific;
            let cwes = specific["cwe_ids"].as_array().into_iter().flatten();
            let advisory = Advisory {
                id: record.id.clone(),
                cwes: cwes.filter_map(|cwe| cwe_number(cwe.as_str()?)).collect(),
                severity: specific["severity"]
                    .as_str()
                    .unwrap_or("")
                    .to_lowercase()
                    .replace("moderate", "medium"),
                ..Advisory::default()
            };
            for (repo, commit) in record.fixes().filter(|(_, commit)| is_commit_id(commit)) {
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

/// The parts of <https://ossf.github.io/osv-schema/> that name fixes.
#[derive(Deserialize)]
struct Osv {
    id: String,
    withdrawn: Option<String>,
    #[serde(default)]
    affected: Vec<Value>,
    #[serde(default)]
    references: Vec<Value>,
    #[serde(default)]
    database_specific: Value,
}

impl Osv {
    /// Repositories and commits: the `fixed` events of git ranges, and links to commits.
    fn fixes(&self) -> impl Iterator<Item = (&str, &str)> {
        fn list<'v>(value: &'v Value, key: &str) -> impl Iterator<Item = &'v Value> + use<'v> {
            value[key].as_array().into_iter().flatten()
        }
        let ranges = self.affected.iter().flat_map(|affected| list(affected, "ranges"));
        let fixed = ranges.filter(|range| range["type"] == "GIT").flat_map(|range| {
            list(range, "events")
                .filter_map(|event| range["repo"].as_str().zip(event["fixed"].as_str()))
        });
        let links = self.references.iter().filter(|link| link["type"] != "INTRODUCED");
        fixed.chain(links.filter_map(|link| {
            let (repo, commit) = link["url"].as_str()?.split_once("/commit/")?;
            Some((repo, commit.split(['#', '?', '.', '/']).next()?))
        }))
    }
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
            "references": [{"type": "FIX", "url": "https://git.example/shop/app/commit/abcdef2#diff"}]}"#;
        let table = "\u{feff}Our fixes\r\nAdvisory;Repo;Commit;CWE;Severity\r\n\r\n\
            A-1;shop/app;ABCDEF1;CWE-79;Medium\r\nA-1;Shop/App;abcdef2;CWE-79;Medium\r\n";
        let commits = vec!["abcdef1".into(), "abcdef2".into()];
        let expected =
            [Advisory { id: "A-1".into(), commits, cwes: vec![79], severity: "medium".into() }];
        assert_eq!(read("a.json", osv).unwrap().by_repo["shop/app"], expected);
        assert_eq!(read("a.csv", table).unwrap().by_repo["shop/app"], expected);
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
