//! The parts of <https://ossf.github.io/osv-schema/> that name a fix and say how severe the flaw is.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{Advisory, SEVERITIES, cwe_number, is_commit_id, repo_name};
use crate::support::path::name_of;

/// Any of the lists may be null.
#[derive(Deserialize)]
pub(super) struct Record {
    id: String,
    withdrawn: Option<String>,
    #[serde(default)]
    affected: Value,
    #[serde(default)]
    references: Value,
    #[serde(default)]
    severity: Value,
    #[serde(default)]
    database_specific: Value,
}

/// A repository's URL and a commit's id.
type Fix<'r> = (&'r str, &'r str);

/// Those that were not withdrawn, from one record or a list.
pub(super) fn records(text: &str) -> Result<Vec<Record>> {
    let mut records: Vec<Record> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text)?,
        false => vec![serde_json::from_str(text)?],
    };
    records.retain(|record| record.withdrawn.is_none());
    Ok(records)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Record {
    /// Without its commits.
    pub(super) fn advisory(&self) -> Advisory {
        let cwes = items(&self.database_specific["cwe_ids"]);
        Advisory {
            id: self.id.clone(),
            cwes: cwes.filter_map(|cwe| cwe_number(cwe.as_str()?)).collect(),
            severity: self.severity().unwrap_or_default(),
            ..Advisory::default()
        }
    }

    /// The database's own word for it, or else the band of the score in the newest version of CVSS.
    fn severity(&self) -> Option<String> {
        let of_packages = items(&self.affected).flat_map(|affected| items(&affected["severity"]));
        let mut scores: Vec<_> = items(&self.severity).chain(of_packages).collect();
        scores.sort_by_key(|score| std::cmp::Reverse(score["type"].as_str()));
        let stated = std::iter::once(&self.database_specific["severity"]);
        stated.chain(scores.iter().map(|score| &score["score"])).find_map(|text| {
            let text = text.as_str()?;
            let word = text.parse::<cvss::Cvss>().map_or(text, |it| it.severity().as_str());
            let word = word.to_lowercase().replace("moderate", "medium");
            SEVERITIES.contains(&word.as_str()).then_some(word)
        })
    }

    /// Links to commits, and the `fixed` events of git ranges. Such an event is often only the
    /// release that had the fix, so it is left out where a FIX link names a commit of that project.
    pub(super) fn fixes(&self) -> Vec<Fix<'_>> {
        let links = |is_wanted: fn(&Value) -> bool| {
            let wanted = items(&self.references).filter(move |link| is_wanted(&link["type"]));
            wanted.filter_map(|link| linked_commit(link["url"].as_str()?))
        };
        // Without the owner, which a mirror or a move changes.
        let project = |repo: &str| name_of(&repo_name(repo)).to_lowercase();
        let linked: foldhash::HashSet<_> =
            links(|kind| kind == "FIX").map(|(repo, _)| project(repo)).collect();
        let ranges = items(&self.affected).flat_map(|affected| items(&affected["ranges"]));
        let fixed = ranges.filter(|range| range["type"] == "GIT").flat_map(|range| {
            let events = items(&range["events"]);
            events.filter_map(|event| range["repo"].as_str().zip(event["fixed"].as_str()))
        });
        let fixed = fixed.filter(|(repo, id)| is_commit_id(id) && !linked.contains(&project(repo)));
        fixed.chain(links(|kind| kind != "INTRODUCED")).collect()
    }
}

/// The commit that a page of GitHub, GitLab, Gitea, Bitbucket, Gitiles, cgit or gitweb shows.
fn linked_commit(url: &str) -> Option<Fix<'_>> {
    let url = url.split('#').next()?;
    let (page, query) = url.split_once('?').unwrap_or((url, ""));
    let parameter = |key: &str| {
        query.split(['&', ';']).find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
    };
    let before = |marks: &[&str]| marks.iter().find_map(|mark| Some(page.rsplit_once(mark)?.0));
    let in_path = || {
        let marks = ["/commit/", "/commits/", "/+/"];
        let (start, rest) = marks.iter().find_map(|mark| page.rsplit_once(mark))?;
        let repo = before(&["/pull/", "/pulls/"]).filter(|repo| repo.len() < start.len());
        Some((repo.unwrap_or(start), rest.split(['.', '/', '%', '^']).next()?))
    };
    let of_merge_request = before(&["/merge_requests/"]).zip(parameter("commit_id"));
    let of_cgit = before(&["/commit/", "/commit", "/patch/", "/diff/"]).zip(parameter("id"));
    let shows_commit = matches!(parameter("a"), Some("commit" | "commitdiff" | "patch"));
    let of_gitweb = parameter("p").zip(parameter("h")).filter(|_| shows_commit);
    [in_path(), of_merge_request, of_cgit, of_gitweb]
        .into_iter()
        .flatten()
        .find(|(_, id)| is_commit_id(id))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn record(mut fields: Value) -> Record {
        fields["id"] = "A-1".into();
        records(&fields.to_string()).unwrap().remove(0)
    }

    #[test]
    fn links_to_commits() {
        let linked = |page: &str| {
            let url = format!("https://git.example/{page}");
            linked_commit(&url).map(|(repo, commit)| format!("{} {commit}", repo_name(repo)))
        };
        for page in [
            "shop/app/commit/abcdef1.patch",
            "shop/app/commit/abcdef1?diff=split#diff-1",
            "shop/app/pull/12/commits/abcdef1",
            "shop/app/-/commit/abcdef1",
            "shop/app/-/merge_requests/12/diffs?commit_id=abcdef1",
            "shop/app/commits/abcdef1",
            "shop/app/+/abcdef1%5E%21/",
            "cgit/shop/app.git/commit/?id=abcdef1",
            "cgit/shop/app.git/commit?id=abcdef1",
            "cgit/shop/app.git/commit/src/a.php?h=stable&id=abcdef1",
            "cgit/shop/app.git/patch/?id=abcdef1",
            "gitweb?p=shop/app.git;a=commitdiff;h=abcdef1",
        ] {
            assert_eq!(linked(page).as_deref(), Some("shop/app abcdef1"), "{page}");
        }
        for page in ["shop/app/pull/123456", "shop/app/commits/main", "show_bug.cgi?id=123456"] {
            assert_eq!(linked(page), None, "{page}");
        }
    }

    #[test]
    fn a_fix_link_replaces_the_release_of_its_project() {
        let range =
            |repo, fixed| json!({"type": "GIT", "repo": repo, "events": [{"fixed": fixed}]});
        let fixes = |url: &str| {
            let record = record(json!({
                "affected": [{"ranges": [range("x/shop/app.git", "aaaaaaa"), range("x/shop/lib", "bbbbbbb")]}],
                "references": [{"type": "FIX", "url": url}],
            }));
            Vec::from_iter(record.fixes().into_iter().map(|(_, commit)| commit.to_owned()))
        };
        assert_eq!(fixes("x/moved/App/commit/ccccccc"), ["bbbbbbb", "ccccccc"]);
        assert_eq!(fixes("x/shop/app/pull/12"), ["aaaaaaa", "bbbbbbb"]);
    }

    #[test]
    fn lists_may_be_null() {
        let links = json!([{"type": "FIX", "url": "shop/app/commit/abcdef1"}]);
        let linked = record(json!({"affected": null, "severity": null, "references": links}));
        assert_eq!(linked.fixes(), [("shop/app", "abcdef1")]);
        assert_eq!(record(json!({"references": null, "database_specific": null})).fixes(), []);
    }

    #[test]
    fn severity_comes_from_a_word_or_a_score() {
        let two = json!({"type": "CVSS_V2", "score": "AV:N/AC:M/Au:N/C:N/I:P/A:N"});
        let three =
            json!({"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"});
        let vector = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:N/VA:N/SC:N/SI:N/SA:N";
        let four = json!({"type": "CVSS_V4", "score": vector});
        for (fields, expected) in [
            (json!({"severity": [two]}), "medium"),
            (json!({"severity": [two, three]}), "critical"),
            (json!({"affected": [{"severity": [four]}]}), "high"),
            (json!({"severity": [three], "database_specific": {"severity": "LOW"}}), "low"),
            (json!({"severity": [{"type": "CVSS_V3", "score": "none given"}]}), ""),
        ] {
            assert_eq!(record(fields).advisory().severity, expected);
        }
    }
}
