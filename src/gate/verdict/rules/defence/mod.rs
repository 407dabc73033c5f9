//! The change removes or weakens a defence, and the code that it protected stays.

mod guards;

use std::ops::Range;
use std::slice;

use foldhash::{HashMap, HashSet};

use super::{Context, Finding, Rule, RuleInfo, quoted};
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{Defence, Defences, Guard, Place};
use crate::analysis::settle::Sort;
use crate::code::lang::ir::CONSTRUCTOR;
use crate::code::lang::{Count, FileFacts, clip};
use crate::gate::verdict::spots::Spot;
use crate::gate::verdict::{ChangedFile, Concern};
use crate::scoring::features::change::{Alone, Difference, Function, Pieces, Project};
use crate::scoring::model::change::{ChangeModel, Loss};
use crate::support::wording::counted;

pub(super) static RULE: Rule = Rule {
    sought: "lost defence",
    sort: Sort::Defence,
    tally: |all| format!("{} removed or weakened", counted(all.len(), "defence")),
    kinds: || vec![&DEFENCE],
    check,
};

static DEFENCE: RuleInfo = RuleInfo {
    id: "riskrank/defence",
    name: "DefenceRemoved",
    summary: "The change removes or weakens a defence",
    description: "A function or a route loses a check, guard, escape or limit, and the rest of it \
        stays. Either the catalogue knows the defence, or the edit resembles a security fix that \
        is taken back.",
    help: "Put the defence back. If something else now does its work, or it was never needed, \
        have that reviewed and accept the change.",
};

const NEXT: &str = "put it back, or have a reviewer confirm that it is no longer needed";

/// An excerpt shows at most this many lines of each side.
const SHOWN_LINES: usize = 3;

const LINES_PER_DEFENCE: usize = 6;

fn check(context: &Context) -> Vec<Finding> {
    let difference = Difference::of(context.pieces, context);
    let sites = difference.done();
    let losses = context.change_model.losses(&sites);
    let mut handed_over = HashMap::default();
    let of_edits = losses.iter().filter_map(|loss| finding(context, loss, &mut handed_over));
    let mut of_edits: Vec<_> = of_edits.collect();
    let mut of_routes = guards::lost(context, &difference);

    // A guard may be missed in both ways. The clearer finding stands.
    let lines = |guard: &Guard| {
        let Place { path, line } = guard.place.clone();
        (line..=guard.last_line).map(move |line| Place { path: path.clone(), line })
    };
    let told: HashSet<_> = of_edits.iter().map(|(old, it)| (old.clone(), it.concern)).collect();
    of_routes.retain(|(guard, own)| {
        let is_told = |old: Place| {
            [Concern::Added, own.concern].iter().any(|&it| told.contains(&(old.clone(), it)))
        };
        !lines(guard).any(is_told)
    });
    let by_route: HashSet<_> = of_routes.iter().flat_map(|(guard, _)| lines(guard)).collect();
    let mut findings = guards::opened(context);
    let opened: HashSet<_> = findings.iter().map(|it| (&it.path, it.line)).collect();
    of_edits.retain(|(old, it)| !by_route.contains(old) && !opened.contains(&(&it.path, it.line)));
    findings.extend(of_edits.into_iter().map(|it| it.1));
    findings.extend(of_routes.into_iter().map(|it| it.1));
    findings
}

impl Project for Context<'_> {
    fn has_other_callers(&self, (file, name): Function, known: &[Function]) -> bool {
        let path = |file: usize| &*self.change.files[file].path;
        let is_known =
            |caller: &(&str, &str)| known.iter().any(|&(file, name)| (path(file), name) == *caller);
        let callers = self.sides[1].linker.view().callers_of(path(file), name);
        !callers.iter().all(|it| is_known(it) || *it == (path(file), name))
    }

    fn is_relieved(&self, file: usize, line: u32) -> bool {
        self.change.old_version(file).is_some_and(|old| self.routes.is_relieved(&old.path, line))
    }
}

/// Whether taking back the change to this file would look like the removal of a defence.
pub(in crate::gate::verdict) fn only_adds_defences(
    file: &ChangedFile,
    catalogue: &Catalogue,
    model: &ChangeModel,
) -> bool {
    let flows =
        |facts: &FileFacts| facts.counts[Count::InputFlows] + facts.counts[Count::ParameterFlows];
    let adds_no_sink =
        file.before.as_ref().is_some_and(|it| flows(&file.facts) <= flows(&it.facts));
    adds_no_sink && {
        let pieces = Pieces::of(slice::from_ref(&file.edit()), catalogue);
        let difference = Difference::of(&pieces, &Alone);
        let undone = difference.undone();
        // A defence that comes with a page of new code is not all that the change adds.
        let known = undone.iter().filter(|site| site.known.is_some()).count();
        model.suspects(&undone) || (1..=known * LINES_PER_DEFENCE).contains(&file.lines_added())
    }
}

/// For the edits and the lines of both sides of a hunk, whether a helper has taken its defences over.
type HandedOver = HashMap<([usize; 2], [Range<u32>; 2]), bool>;

/// Also gives the place in the base of what was lost.
fn finding(
    context: &Context,
    loss: &Loss,
    handed_over: &mut HandedOver,
) -> Option<(Place, Finding)> {
    let [old_file, new_file] = loss.site.files;
    let (before, file) = (context.change.old_version(old_file)?, &context.change.files[new_file]);
    let old =
        Some(Place { path: before.path.clone(), line: loss.line }).filter(|_| file.is_asked)?;
    let (old_lines, line, new_lines) = match context.spots.in_base(&old) {
        Spot::Edited(path, hunk) if path == file.path => {
            let hunk = &file.hunks[hunk];
            (hunk.before.clone(), context.spots.place(&old)?.line, hunk.after.clone())
        }
        Spot::Kept(path, line) if path == file.path => (old.line..old.line + 1, line, line..line),
        // The function has moved to another file.
        _ => (old.line..old.line + 1, loss.site.line, loss.site.line..loss.site.line),
    };
    let defences =
        |side: usize, path, lines| Defences::on(context.sides[side].linker.view(), path, lines);
    // The helper may apply it in other cases, or to another value, so it is still listed.
    let hunk = (loss.site.files, [old_lines.clone(), new_lines.clone()]);
    let is_clear = loss.is_clear
        && !*handed_over.entry(hunk).or_insert_with(|| {
            defences(0, &old.path, &old_lines).are_handed_over(&defences(1, &file.path, &new_lines))
        });
    let removed = (old.line..old_lines.end).filter_map(|line| quoted('-', &before.text, line));
    let added =
        (line.max(new_lines.start)..new_lines.end).filter_map(|line| quoted('+', &file.text, line));
    let excerpt = removed.take(SHOWN_LINES).chain(added.take(SHOWN_LINES)).collect();

    let subject = match loss.site.function {
        "" => "this code".into(),
        CONSTRUCTOR => "the constructor".into(),
        name => format!("`{}`", clip(name)),
    };
    let (title, message) = match loss.site.known.filter(|_| is_clear) {
        Some(known) => {
            let noun = if known.defence == Defence::Guard { "guard" } else { "escape" };
            let what = match known.name.is_empty() {
                true => "a check that refused access".into(),
                false => format!("the {noun} `{}`", clip(&known.name)),
            };
            ("Defence removed", format!("{subject} loses {what}, and nothing takes its place"))
        }
        None => (
            if is_clear { "Defence removed or weakened" } else { "Defence perhaps weakened" },
            format!(
                "what {subject} loses at old line {} resembles what security fixes add",
                loss.line
            ),
        ),
    };
    let concern = if is_clear { Concern::Added } else { Concern::Touched };
    let place = Place { path: file.path.clone(), line };
    let identity =
        format!("{} {}", loss.site.known.map_or("", |it| &it.name), old_lines.end - old.line);
    Some((
        old,
        Finding {
            excerpt,
            identity,
            ..Finding::new(&DEFENCE, concern, title, place, message, NEXT.into())
        },
    ))
}
