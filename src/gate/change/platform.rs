//! What GitHub Actions, GitLab CI, git and pre-commit say about the change that a job runs for.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use foldhash::HashMap;
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub(super) enum Event {
    PullRequest {
        /// The commit that the target branch had when the event was made. It may be old.
        base: Option<String>,
        target_branch: Option<String>,
        head: Option<String>,
    },
    /// The checkout holds this commit and the change on top of it.
    OnTopOf(String),
    PushToDefaultBranch {
        /// None if the push made the branch.
        before: Option<String>,
    },
    Push {
        /// None for a branch that is new or was rewritten.
        before: Option<String>,
        /// GitLab does not say that a push was forced. It shows in a `before` that is gone.
        may_be_forced: bool,
        default_branch: Option<String>,
    },
}

/// What pre-commit says of a push, or of `--from-ref` and `--to-ref`.
#[derive(Debug, PartialEq)]
pub(super) struct HookRange<'e> {
    /// None if the remote has no commit of this history.
    pub(super) from: Option<&'e str>,
    pub(super) to: &'e str,
    pub(super) remote: &'e str,
    /// The full name of the branch that is pushed to.
    pub(super) remote_branch: Option<&'e str>,
}

/// The environment variables of the process.
pub(crate) struct Environment(HashMap<OsString, OsString>);

impl<Name: Into<OsString>, Text: Into<OsString>> FromIterator<(Name, Text)> for Environment {
    /// In CI a variable that nobody set is often empty, so those are left out.
    fn from_iter<All: IntoIterator<Item = (Name, Text)>>(variables: All) -> Self {
        let variables = variables.into_iter().map(|(name, text)| (name.into(), text.into()));
        Environment(variables.filter(|(_, text): &(_, OsString)| !text.is_empty()).collect())
    }
}

impl Environment {
    pub(crate) fn path(&self, name: &str) -> Option<&Path> {
        self.0.get(Path::new(name).as_os_str()).map(Path::new)
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.path(name)?.to_str()
    }

    fn owned(&self, name: &str) -> Option<String> {
        self.text(name).map(str::to_owned)
    }

    /// The reason for accepting the change: the flag's, or else the variable's. A CI expression
    /// that does not hold gives a word like `false`, which is no reason.
    pub(crate) fn acceptance(&self, flag: Option<String>) -> Option<String> {
        const DENIALS: [&str; 8] = ["false", "0", "no", "n", "off", "none", "null", "undefined"];
        let is_denial =
            |reason: &str| DENIALS.iter().any(|it| it.eq_ignore_ascii_case(reason.trim()));
        flag.or_else(|| self.owned("RISKRANK_ACCEPT")).filter(|reason| !is_denial(reason))
    }

    /// A sentence for the end of a failed check, from whatever runs it.
    pub(crate) fn how_to_accept(&self) -> Option<String> {
        self.owned("RISKRANK_HOW_TO_ACCEPT")
    }

    pub(crate) fn is_ci(&self) -> bool {
        const SIGNS: [&str; 6] =
            ["CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"];
        SIGNS.iter().any(|name| self.path(name).is_some_and(|it| it != Path::new("false")))
    }

    /// The index that git names while it makes a commit. It may be another repository's.
    pub(crate) fn index_file(&self) -> Option<&Path> {
        self.path("GIT_INDEX_FILE")
    }

    pub(crate) fn is_pre_commit(&self) -> bool {
        self.path("PRE_COMMIT").is_some()
    }

    pub(super) fn hook_range(&self) -> Option<HookRange<'_>> {
        let remote = self.text("PRE_COMMIT_REMOTE_NAME");
        let remote_branch = self.text("PRE_COMMIT_REMOTE_BRANCH");
        let (from, to) = match self.text("PRE_COMMIT_FROM_REF").zip(self.text("PRE_COMMIT_TO_REF"))
        {
            Some((from, to)) => (Some(from), to),
            None if remote.or(remote_branch).is_none() => return None,
            None => (None, self.text("PRE_COMMIT_LOCAL_BRANCH").unwrap_or("HEAD")),
        };
        Some(HookRange { from, to, remote: remote.unwrap_or("origin"), remote_branch })
    }

    /// None outside CI, and for a job that no change started, such as a scheduled one.
    pub(super) fn event(&self) -> Result<Option<Event>> {
        self.text("GITHUB_EVENT_NAME").map_or_else(|| Ok(self.gitlab()), |name| self.github(name))
    }

    fn github(&self, name: &str) -> Result<Option<Event>> {
        let read = |path: &Path| {
            let parse = || anyhow::Ok(serde_json::from_slice::<Value>(&std::fs::read(path)?)?);
            parse().with_context(|| format!("cannot read GitHub's event from '{}'", path.display()))
        };
        let payload = self.path("GITHUB_EVENT_PATH").map(read).transpose()?.unwrap_or_default();
        let field = |pointer: &str| Some(payload.pointer(pointer)?.as_str()?.to_owned());
        let default_branch = field("/repository/default_branch");
        Ok(match name {
            "merge_group" => {
                let base = field("/merge_group/base_sha");
                Some(Event::OnTopOf(base.context("GitHub's event names no base: give --base")?))
            }
            "push" => {
                let reference = field("/ref").or_else(|| self.owned("GITHUB_REF"));
                let branch = reference.as_deref().and_then(|it| it.strip_prefix("refs/heads/"));
                let is_forced = Some(payload["forced"] == true);
                Some(push(field("/before"), is_forced, branch, default_branch))
            }
            _ if name.starts_with("pull_request") => Some(Event::PullRequest {
                base: field("/pull_request/base/sha"),
                target_branch: (field("/pull_request/base/ref"))
                    .or_else(|| self.owned("GITHUB_BASE_REF"))
                    .or(default_branch),
                head: field("/pull_request/head/sha"),
            }),
            _ => None,
        })
    }

    fn gitlab(&self) -> Option<Event> {
        // Only a pipeline for merged results has the first, and its checkout is the merge.
        let target = self.owned("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
        if let Some(base) = target.or_else(|| self.owned("CI_MERGE_REQUEST_DIFF_BASE_SHA")) {
            return Some(Event::OnTopOf(base));
        }
        let before = self.owned("CI_COMMIT_BEFORE_SHA")?;
        let branch = self.text("CI_COMMIT_BRANCH");
        let is_push = self.text("CI_PIPELINE_SOURCE").is_none_or(|source| source == "push");
        is_push.then(|| push(Some(before), None, branch, self.owned("CI_DEFAULT_BRANCH")))
    }
}

/// A branch that was rewritten counts as new, since its old tip may be gone.
fn push(
    before: Option<String>,
    is_forced: Option<bool>,
    branch: Option<&str>,
    default_branch: Option<String>,
) -> Event {
    let before = before.filter(|id| id.contains(|digit| digit != '0'));
    if branch.is_some() && branch == default_branch.as_deref() {
        return Event::PushToDefaultBranch { before };
    }
    let before = before.filter(|_| is_forced != Some(true));
    Event::Push { before, may_be_forced: is_forced.is_none(), default_branch }
}

#[test]
fn a_word_for_no_accepts_nothing() {
    let reason = |flag: Option<&str>, variable: &str| {
        Environment::from_iter([("RISKRANK_ACCEPT", variable)]).acceptance(flag.map(Into::into))
    };
    for denial in ["", "false", "False", " FALSE\n", "0", "no", "off", "null"] {
        assert_eq!(reason(None, denial), None, "{denial}");
    }
    assert_eq!(reason(Some("false"), "read by Ann"), None);
    assert_eq!(reason(None, "false alarm").as_deref(), Some("false alarm"));
    assert_eq!(reason(Some("read by Ann"), "false").as_deref(), Some("read by Ann"));
}
