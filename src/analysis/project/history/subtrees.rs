//! Follows files through a subtree merge, which brings another project's history into a folder.
//!
//! That project's commits name their files without the folder, and the log lists no changes for a
//! merge. Comparing every merge with its parent would be slow, so only suspects are compared: the
//! merges of branches that had a path with which some file ends, though no commit added that file.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::log::{Log, LogEntry, PathId, Touch, path_id};
use crate::code::git::Repo;

/// An ancestry's touches, with the paths that their files got when they were merged.
pub(super) struct Grafted<'l> {
    pub(super) paths: Cow<'l, HashMap<String, PathId>>,
    /// One list for each entry.
    pub(super) touches: Vec<Cow<'l, [Touch]>>,
}

pub(super) fn graft<'l>(
    repo: &Repo,
    log: &'l Log,
    ancestry: &[&'l LogEntry],
) -> Result<Grafted<'l>> {
    let touches = ancestry.iter().map(|entry| Cow::from(&entry.touches)).collect();
    let mut grafted = Grafted { paths: Cow::Borrowed(&log.paths), touches };
    if ancestry.iter().all(|entry| entry.parents.len() < 2) {
        return Ok(grafted);
    }
    let mut names = vec![""; log.paths.len()];
    log.paths.iter().for_each(|(path, &id)| names[id as usize] = path);
    let endings = endings_of_arrivals(repo, log, ancestry, &names)?;
    if endings.is_empty() {
        return Ok(grafted);
    }

    let Branches { order, merged } = Branches::of(ancestry);
    let mut touched_at = vec![Vec::new(); names.len()];
    for (position, &place) in order.iter().enumerate() {
        ancestry[place].touches.iter().for_each(|it| touched_at[it.path as usize].push(position));
    }
    let mut signs: Vec<_> =
        endings.iter().flat_map(|&id| &touched_at[id as usize]).copied().collect();
    signs.sort_unstable();
    let suspects: Vec<_> = merged.iter().filter(|it| has_any_in(&signs, &it.commits)).collect();
    let ids: Vec<_> = suspects.iter().map(|branch| &*ancestry[branch.merge].id).collect();
    let merges = repo.commits(&ids)?;
    let merges: HashMap<_, _> = merges.iter().map(|it| (&it.id, &it.changes)).collect();

    // An inner branch comes after the one that holds it, and its folder is put on first.
    for branch in suspects.into_iter().rev() {
        let changes = merges.get(&ancestry[branch.merge].id).into_iter().copied().flatten();
        let brought: HashSet<_> =
            changes.filter(|it| it.new.is_some()).map(|it| &*it.path).collect();
        let had = |path: &str| {
            log.paths
                .get(path)
                .is_some_and(|&id| has_any_in(&touched_at[id as usize], &branch.commits))
        };
        let folder = destination(&brought, had);
        if !folder.is_empty() {
            grafted.move_into(folder, &order[branch.commits.clone()], &brought);
        }
    }
    Ok(grafted)
}

impl Grafted<'_> {
    /// Puts the files that these entries touch into a folder, unless the merge left them in place.
    fn move_into(&mut self, folder: &str, entries: &[usize], brought: &HashSet<&str>) {
        let touches = entries.iter().flat_map(|&place| self.touches[place].iter());
        let used: HashSet<_> = touches.flat_map(Touch::paths).collect();
        let moves = self.paths.iter().filter(|(_, id)| used.contains(id));
        let moves = moves.map(|(path, &id)| (path, id, format!("{folder}{path}")));
        let moves =
            moves.filter(|(from, _, to)| brought.contains(&**to) || !brought.contains(&***from));
        let moves: Vec<_> = moves.map(|(_, id, to)| (id, to)).collect();
        let moves: HashMap<_, _> =
            moves.iter().map(|(id, to)| (*id, path_id(self.paths.to_mut(), to))).collect();
        let moved = |id| moves.get(&id).copied().unwrap_or(id);
        for &place in entries {
            for touch in self.touches[place].to_mut() {
                (touch.path, touch.renamed_from) =
                    (moved(touch.path), touch.renamed_from.map(moved));
            }
        }
    }
}

/// Each way to cut a path into a folder, with its closing `/`, and the rest.
fn cuts(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = path.match_indices('/').map(|(at, _)| at + 1);
    std::iter::once(0).chain(starts).map(|start| path.split_at(start))
}

/// The paths in the log with which a file ends that came by a merge alone.
fn endings_of_arrivals(
    repo: &Repo,
    log: &Log,
    ancestry: &[&LogEntry],
    names: &[&str],
) -> Result<HashSet<PathId>> {
    let (mut is_seen, mut is_added) = (vec![false; names.len()], vec![false; names.len()]);
    for touch in ancestry.iter().flat_map(|entry| &entry.touches) {
        touch.paths().for_each(|id| is_seen[id as usize] = true);
        is_added[touch.path as usize] |= touch.is_new || touch.renamed_from.is_some();
    }
    let files = repo.commit_files(&ancestry[0].id)?;
    let present = files.iter().filter_map(|file| str::from_utf8(&file.path).ok());
    let present =
        present.filter(|&path| log.paths.get(path).is_none_or(|&id| !is_seen[id as usize]));
    let earlier = (0..names.len()).filter(|&id| is_seen[id] && !is_added[id]).map(|id| names[id]);
    let endings = present.chain(earlier).flat_map(|path| cuts(path).skip(1));
    Ok(endings.filter_map(|(_, rest)| log.paths.get(rest).copied()).collect())
}

/// Which commits each merge brought in.
struct Branches {
    /// Places in the ancestry, in an order that keeps each branch together.
    order: Vec<usize>,
    /// Each comes before the branches that were merged into it.
    merged: Vec<Branch>,
}

struct Branch {
    /// A place in the ancestry.
    merge: usize,
    /// A part of the order.
    commits: Range<usize>,
}

impl Branches {
    fn of(ancestry: &[&LogEntry]) -> Branches {
        enum Step<'l> {
            Enter { tip: &'l str, merge: Option<usize> },
            Leave { branch: usize },
        }
        let mut unclaimed: HashMap<_, _> = ancestry.iter().map(|it| &*it.id).zip(0..).collect();
        let (mut order, mut merged) = (Vec::new(), Vec::<Branch>::new());
        let mut steps = vec![Step::Enter { tip: &ancestry[0].id, merge: None }];
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave { branch } => merged[branch].commits.end = order.len(),
                Step::Enter { tip, merge } => {
                    steps.extend(merge.map(|_| Step::Leave { branch: merged.len() }));
                    merged.extend(merge.map(|merge| Branch { merge, commits: order.len()..0 }));
                    let mut next = Some(tip);
                    // The oldest merge ends on top, and so claims a commit before later ones do.
                    while let Some(place) = next.and_then(|id| unclaimed.remove(id)) {
                        order.push(place);
                        let mut parents = ancestry[place].parents.iter().map(String::as_str);
                        next = parents.next();
                        steps.extend(parents.map(|tip| Step::Enter { tip, merge: Some(place) }));
                    }
                }
            }
        }
        Branches { order, merged }
    }
}

fn has_any_in(sorted: &[usize], range: &Range<usize>) -> bool {
    sorted.get(sorted.partition_point(|&it| it < range.start)).is_some_and(|it| range.contains(it))
}

/// The folder below which most of the brought files have a path that the branch `had`.
fn destination<'b>(brought: &HashSet<&'b str>, had: impl Fn(&str) -> bool) -> &'b str {
    let mut votes: HashMap<&str, usize> = HashMap::default();
    for (folder, _) in brought.iter().flat_map(|path| cuts(path)).filter(|(_, rest)| had(rest)) {
        *votes.entry(folder).or_default() += 1;
    }
    let best = votes.into_iter().max_by_key(|&(folder, votes)| (votes, Reverse(folder)));
    best.map_or("", |(folder, _)| folder)
}
