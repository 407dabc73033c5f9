//! The part of the rule `flow` that fails changed code which was not fully followed. A gate that
//! could not check must not pass.

use foldhash::HashSet;

use crate::analysis::flow::{Place, Unfollowed};
use crate::code::lang::{FileFacts, Span};
use crate::gate::verdict::rules::{Context, Finding, RuleInfo};
use crate::gate::verdict::{ChangedFile, Concern};

pub(super) static UNFOLLOWED: RuleInfo = RuleInfo {
    id: "riskrank/flow/unfollowed",
    name: "UnfollowedCode",
    summary: "Request input could not be followed through the changed code",
    description: "The analysis of flows reached one of its limits here, or met code that it could \
        not parse, so it may have missed a flow.",
    help: "Mend the syntax, or split or flatten the function. Or have it read for security and \
        accept the change.",
};

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let [old, new] = context.sides.each_ref().map(|side| &side.flows.unfollowed);
    let old: HashSet<_> =
        old.iter().map(|it| (context.spots.in_base(&it.place), it.bound)).collect();
    let of_bound = |it: &Unfollowed| {
        let (Place { path, line }, bound) = (&it.place, it.bound);
        let edited = context.asked_file(path).and_then(|file| {
            Some(Place {
                path: path.clone(),
                line: first_edit(context, file, Span { start: *line, end: it.last_line })?,
            })
        });
        let is_new = !old.contains(&(context.spots.in_head(&it.place), bound));
        let is_in_change = context.change.file(path).is_some_and(|file| {
            file.before.is_none() || file.hunks.iter().any(|it| it.after.contains(line))
        });
        let place = edited.or_else(|| {
            context.anchor([it.place.clone()].into_iter()).filter(|_| is_new && !is_in_change)
        })?;
        Some(finding(place, &bound.to_string(), "simplify it"))
    };
    let asked = context.change.files.iter().filter(|file| file.is_asked);
    let of_syntax = |file: &ChangedFile| {
        let gaps = &file.facts.unparsed;
        let edited = gaps.iter().find_map(|&gap| first_edit(context, file, gap));
        // An edit can break the code that follows it, as by leaving a bracket open.
        let lines = |facts: &FileFacts| facts.unparsed.iter().map(|it| it.lines()).sum::<u32>();
        let old = file.before.as_ref().map(|it| &it.facts);
        let is_worse = old
            .is_some_and(|old| old.unparsed.len() < gaps.len() && lines(old) < lines(&file.facts));
        let line = edited.or(gaps.last().filter(|_| is_worse).map(|gap| gap.start))?;
        Some(finding(
            Place { path: file.path.clone(), line },
            "the code here does not parse",
            "mend its syntax",
        ))
    };
    let mut findings: Vec<_> =
        new.iter().filter_map(of_bound).chain(asked.filter_map(of_syntax)).collect();
    findings.dedup_by(|a, b| (&a.path, a.line) == (&b.path, b.line));
    findings
}

/// The first of these lines at which the change adds, edits or removes code.
fn first_edit(context: &Context, file: &ChangedFile, lines: Span) -> Option<u32> {
    let edited = file.hunks.iter().flat_map(|hunk| {
        // A deletion counts as an edit of the line that follows it.
        let end = hunk.after.end.max(hunk.after.start + 1);
        hunk.after.start.max(lines.start + u32::from(hunk.after.is_empty()))..end.min(lines.end + 1)
    });
    let is_code = |&line: &u32| {
        let origin = context.origin_at(&Place { path: file.path.clone(), line });
        origin.is_none_or(|origin| origin.is_written())
    };
    edited.into_iter().find(is_code)
}

fn finding(place: Place, cause: &str, remedy: &str) -> Finding {
    let message = format!("input was not followed all the way, since {cause}");
    let next = format!("{remedy}, or have it read for security");
    Finding::new(&UNFOLLOWED, Concern::Added, "Not fully checked", place, message, next)
}
