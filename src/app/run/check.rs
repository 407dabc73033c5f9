//! Checks one change, or each of a branch's past changes in the same way.

use std::sync::Mutex;

use anyhow::{Context, Result};

use super::{Settings, load_model};
use crate::analysis::flow::Memo;
use crate::analysis::project::load::load_anchors;
use crate::app::report::check::Report;
use crate::app::report::check::replay::Replay;
use crate::app::report::flow::SourceLines;
use crate::audit::review::{Dismissed, dismissals_in};
use crate::code::git::{Commit, Repo};
use crate::code::source::{Asked, CONFIG_FILE, Tree};
use crate::config::{Config, Relaxation, relaxations};
use crate::gate::change::{
    Baseline, ChangeLoader, Environment, Hook, Range, Request, Selection, base_tree, {self},
};
use crate::gate::verdict::{
    Acceptance, Change, Checked, Policy, Settling, {self},
};
use crate::support::cache::Cache;
use crate::support::error::hinted;
use crate::support::output;

/// The steps that a check and a replay share. `narrow` takes out what is not the change's doing.
fn check_trees(
    (baseline, memo): (&mut Baseline, &mut Memo),
    [base, head]: [&Tree; 2],
    (policy, cache, trusts_head): (Policy, &Cache, bool),
    narrow: impl FnOnce(&mut Change) -> Result<()>,
) -> Result<Checked> {
    let (catalogue, lost) = (baseline.catalogue(), Mutex::default());
    let change_model = baseline.model.change_model()?;
    let (mut change, scorers, around) = baseline.read(base, head, &lost)?;
    narrow(&mut change)?;
    let recorded = |tree| {
        let records = dismissals_in(tree)
            .inspect_err(|cause| output::notice(format!("no dismissal counts: {cause}")));
        Dismissed::by_id(&records.unwrap_or_default())
    };
    let anchors_of = &|path: &str| load_anchors(head, path, cache);
    let settling = Settling { anchors_of, recorded: [base, head].map(recorded), trusts_head };
    let known = (&*catalogue, &*change_model);
    let mut checked =
        verdict::check(change, scorers.as_ref(), (&around, memo), known, &settling, policy);
    checked.change.unreadable.extend(lost.lock().into_iter().flat_map(|lost| lost.clone()));
    Ok(checked)
}

pub(crate) fn check(
    repo: &Repo,
    settings: &Settings,
    request: &Request,
    environment: &Environment,
    acceptance: Acceptance,
) -> Result<Report> {
    let range = Range::find(repo, request, environment)?;
    let cache = settings.cache(&repo.root);
    let (base, head) = range.trees(repo, &cache)?;
    let is_unknown =
        |path: &&String| !(repo.root.join(path).exists() || base.holds(path) || head.holds(path));
    if let Some(path) = request.paths.iter().find(is_unknown) {
        let hint = "name a file or a folder; a revision to compare with goes after --base";
        return Err(hinted(format!("neither side of the change has '{path}'"), hint));
    }
    let changes_config = base.text(CONFIG_FILE) != head.text(CONFIG_FILE);
    let config =
        base_config(settings, &base, changes_config.then_some(&head), acceptance.whole.is_some())?;
    let model = load_model(&config, &base)?;
    let lists_unchanged = range.pre_commit == Some(Hook::Files);
    let selection = Selection {
        paths: range.asked(repo, request.paths, [&base, &head]),
        overrides_roles: range.pre_commit.is_none(),
        includes_unchanged: lists_unchanged,
    };
    let loader = ChangeLoader::new(&config, &cache, selection)?;

    let mut baseline = Baseline::new(&loader, &model, &base);
    let policy = Policy::of(&config).listing_unchanged(lists_unchanged);
    let narrow = |change: &mut Change| {
        change.relaxed_config =
            (head.text(CONFIG_FILE).unwrap_or_default(), relaxed(settings, [&base, &head]));
        range.leave_out_merged(repo, &head, change)
    };
    // Only the author is there to answer a hook. Anywhere else, a change cannot excuse itself.
    let is_hook = (request.staged || range.pre_commit.is_some()) && !environment.is_ci();
    let mut memo = baseline.memo();
    let checked =
        check_trees((&mut baseline, &mut memo), [&base, &head], (policy, &cache, is_hook), narrow)?;
    baseline.finish(memo);
    change::require_readable(&checked.change.unreadable)?;
    let lapsing = loader.lapsing([&base, &head], &checked.change).unwrap_or_else(|cause| {
        output::notice(format!("cannot say which reviews lapse: {cause}"));
        Vec::new()
    });
    let flows = checked.findings.iter().filter_map(|finding| finding.flow.as_ref());
    let lines = SourceLines::of(flows, |path| head.text(path));
    let (remarks, how_to_accept) = (config.remarks(&head)?, environment.how_to_accept());
    Ok(Report {
        lines,
        model: model.id,
        range,
        checked,
        acceptance,
        how_to_accept,
        lapsing,
        changes_config,
        remarks,
    })
}

/// The flags are left out, since they are not the change's to keep.
fn relaxed(settings: &Settings, trees: [&Tree; 2]) -> Vec<Relaxation> {
    match trees.map(|tree| Config::load(settings.organisation.as_deref(), tree)) {
        [Ok(old), Ok(new)] => relaxations([&old, &new], trees),
        _ => Vec::new(),
    }
}

/// A change may not break the config, since every later check would then stop. If the base's is
/// broken, only an accepted change that mends it can go on.
fn base_config(
    settings: &Settings,
    base: &Tree,
    edited: Option<&Tree>,
    is_accepted: bool,
) -> Result<Config> {
    let load = |tree| settings.config(tree).and_then(|it| it.scope().map(|_| it));
    let new = edited.map(load).transpose().context("the change breaks the config")?;
    match (load(base), new) {
        (Err(_), Some(new)) if is_accepted => Ok(new),
        (Err(cause), Some(_)) => Err(hinted(
            format!("the base's config is broken: {cause:#}"),
            "have the mended config reviewed, then pass it with --accept or RISKRANK_ACCEPT",
        )),
        (config, _) => config,
    }
}

/// The config is the one on disk, since trying it out is what a replay is for.
pub(crate) fn replay(
    repo: &Repo,
    settings: &Settings,
    request: &Request,
    count: u32,
) -> Result<Replay> {
    let tip = repo.require_commit(request.head.unwrap_or("HEAD"))?;
    let cache = settings.cache(&repo.root);
    let today = match repo.is_bare() {
        true => Tree::of_commit(repo, &tip)?,
        false => Tree::of_work_tree(repo, &[], &cache)?,
    };
    let config = settings.config(&today)?;
    let (model, policy) = (load_model(&config, &today)?, Policy::of(&config));
    let paths = Asked::new(request.paths);
    let selection = Selection { paths, overrides_roles: true, includes_unchanged: false };
    let loader = ChangeLoader::new(&config, &cache, selection)?;

    let commits = past_commits(repo, &tip, count)?;
    let start = commits.last().and_then(|oldest| oldest.parents.first());
    let mut base = base_tree(repo, start.map(String::as_str))?;
    let mut baseline = Baseline::new(&loader, &model, &base);
    let mut memo = baseline.memo();
    let mut replay = Replay::new(&model.id, policy);
    let progress = output::progress("replaying", commits.len());
    for commit in commits.iter().rev() {
        let head = Tree::of_commit(repo, &commit.id)?;
        memo.prune();
        replay.add(
            commit,
            &check_trees(
                (&mut baseline, &mut memo),
                [&base, &head],
                (policy, &cache, false),
                |_| Ok(()),
            )?,
        );
        base = head;
        progress.inc(1);
    }
    baseline.finish(memo);
    Ok(replay)
}

/// The last `count` first-parent commits whose parents this clone has, newest first.
fn past_commits(repo: &Repo, tip: &str, count: u32) -> Result<Vec<Commit>> {
    let ids = repo.first_parents(tip, count)?;
    let mut commits = repo.commits(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
    if let Some(oldest) = commits.last()
        && oldest.parents.len() < repo.parents(&oldest.id)?.len()
    {
        commits.pop();
        output::notice("this clone is shallow; for more history: git fetch --unshallow origin");
    }
    Ok(commits)
}
