//! What GitHub Actions and GitLab CI say about the change that a job runs for.

use anyhow::{Context, Result};
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub(super) enum Event {
    /// Each is a revision, where the event gives one.
    PullRequest {
        base: Option<String>,
        head: Option<String>,
    },
    /// The checkout holds this commit and the change on top of it.
    OnTopOf(String),
    Push {
        before: String,
    },
    NewBranch {
        default_branch: Option<String>,
    },
    /// The push that made the default branch.
    FirstPush,
}

/// None if it is unset or empty.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// None outside CI, and for a job that no change started, such as a scheduled one.
pub(super) fn event() -> Result<Option<Event>> {
    variable("GITHUB_EVENT_NAME").map_or_else(|| Ok(gitlab()), |name| github(&name))
}

fn github(name: &str) -> Result<Option<Event>> {
    let read = |path: String| {
        let parse = || anyhow::Ok(serde_json::from_slice::<Value>(&std::fs::read(&path)?)?);
        parse().with_context(|| format!("cannot read GitHub's event from '{path}'"))
    };
    let payload = variable("GITHUB_EVENT_PATH").map(read).transpose()?.unwrap_or_default();
    let field = |pointer: &str| Some(payload.pointer(pointer)?.as_str()?.to_owned());
    Ok(match name {
        "merge_group" => {
            let base = field("/merge_group/base_sha");
            Some(Event::OnTopOf(base.context("GitHub's event names no base: give --base")?))
        }
        "push" => {
            let reference = field("/ref").or_else(|| variable("GITHUB_REF"));
            let branch = reference.as_deref().and_then(|it| it.strip_prefix("refs/heads/"));
            let is_forced = payload["forced"] == true;
            Some(push(field("/before"), is_forced, branch, field("/repository/default_branch")))
        }
        _ if name.starts_with("pull_request") => {
            let branch = || variable("GITHUB_BASE_REF").map(|name| format!("origin/{name}"));
            let base = field("/pull_request/base/sha").or_else(branch);
            Some(Event::PullRequest { base, head: field("/pull_request/head/sha") })
        }
        _ => None,
    })
}

fn gitlab() -> Option<Event> {
    // Only a pipeline for merged results has the first, and its checkout is the merge.
    let target = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    if let Some(base) = target.or_else(|| variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")) {
        return Some(Event::OnTopOf(base));
    }
    let before = variable("CI_COMMIT_BEFORE_SHA")?;
    let branch = variable("CI_COMMIT_BRANCH");
    let is_push = variable("CI_PIPELINE_SOURCE").is_none_or(|source| source == "push");
    is_push.then(|| push(Some(before), false, branch.as_deref(), variable("CI_DEFAULT_BRANCH")))
}

/// A branch that was rewritten counts as new, since its old tip may be gone.
fn push(
    before: Option<String>,
    is_forced: bool,
    branch: Option<&str>,
    default_branch: Option<String>,
) -> Event {
    let is_default = branch.is_some() && branch == default_branch.as_deref();
    match before.filter(|id| id.contains(|digit| digit != '0')) {
        Some(before) if is_default || !is_forced => Event::Push { before },
        None if is_default => Event::FirstPush,
        _ => Event::NewBranch { default_branch },
    }
}
