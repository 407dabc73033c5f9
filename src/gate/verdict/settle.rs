//! Gives each finding its id, and sets aside those that are dismissed.

use foldhash::HashSet;

use super::Concern;
use super::rules::{Context, Finding, rule};
use super::spots::Spot;
use crate::analysis::flow::{Flow, Place};
use crate::analysis::settle::{Anchors, Dismissal, Dismissals, Files, Ids};
use crate::code::lang::ir::digest;
use crate::config::RuleName;

/// What the gate needs to know of both sides to settle findings.
pub(crate) struct Settling<'s> {
    /// For a file of the head.
    pub(crate) anchors_of: &'s (dyn Fn(&str) -> Option<Anchors> + Sync),
    /// The records of the base, and of the head.
    pub(crate) recorded: [Dismissals; 2],
    /// Whether the dismissals that the change itself adds count.
    pub(crate) trusts_head: bool,
}

pub(super) struct Settled {
    /// One of these has a dismissal only if the change adds that, and it does not count.
    pub(super) open: Vec<Finding>,
    pub(super) dismissed: Vec<Finding>,
    /// The comments at open findings that give no reason, or another kind.
    pub(super) idle_comments: Vec<Place>,
}

pub(super) fn settle(
    context: &Context,
    mut findings: Vec<Finding>,
    settling: &Settling,
) -> Settled {
    let twins = older_twins(context, &findings);
    let places = findings.iter().flat_map(commented_places).map(|(path, _)| path);
    let flows = findings.iter().flat_map(|it| &it.flow).chain(twins.iter().copied());
    let paths = places.chain(flows.flat_map(Flow::ends).map(|(place, _)| &*place.path));
    let anchors_of = |path: &str| match context.change.file(path) {
        Some(file) => Some(Anchors::of_code(&file.facts)),
        None => (settling.anchors_of)(path),
    };
    let (files, mut ids) = (Files::read(paths, anchors_of), Ids::default());
    for twin in twins {
        twin.identify(&files, &mut ids);
    }
    findings.iter_mut().for_each(|finding| identify(finding, &files, &mut ids));

    let mut settled =
        Settled { open: Vec::new(), dismissed: Vec::new(), idle_comments: Vec::new() };
    // One finding for each dangerous call is enough, however many inputs reach it.
    let mut seen = HashSet::default();
    for mut finding in findings {
        let ([old, new], idle) = dismissals(context, &finding, &files, settling);
        let counts = old.is_some() || new.is_some() && settling.trusts_head;
        finding.dismissal = old.or(new);
        let call = finding
            .flow
            .as_ref()
            .map(|it| (it.via.clone(), it.kind, it.sink().place.clone(), counts));
        if call.is_none_or(|call| seen.insert(call)) {
            settled.idle_comments.extend(idle.filter(|_| finding.dismissal.is_none()));
            if counts { &mut settled.dismissed } else { &mut settled.open }.push(finding);
        }
    }
    settled.idle_comments.dedup();
    settled
}

/// The flows that the base has too, and that new ones may be copies of. They are numbered first, so
/// that a copy does not take the id, and with it the dismissal, of its original.
fn older_twins<'c>(context: &Context<'c>, findings: &[Finding]) -> Vec<&'c Flow> {
    fn looks(it: &Flow) -> (u64, [(&Place, u32); 3]) {
        (
            digest((it.kind, it.is_sure, &it.function, &it.sink().name, it.wording, it.input())),
            it.ends(),
        )
    }
    let new = || findings.iter().flat_map(|it| &it.flow).map(looks);
    let (alike, same): (HashSet<_>, HashSet<_>) = (new().map(|it| it.0).collect(), new().collect());
    let is_twin = |it: &&'c Flow| alike.contains(&looks(it).0) && !same.contains(&looks(it));
    context.sides[1].flows.all.iter().filter(is_twin).collect()
}

fn identify(finding: &mut Finding, files: &Files, ids: &mut Ids) {
    if let Some(flow) = &mut finding.flow {
        flow.id = flow.identify(files, ids);
        finding.id = flow.id;
    } else if let Some((route, concern)) = &finding.route {
        finding.id = route.identify(concern, files, ids);
    } else {
        let anchor = (finding.rule != RuleName::Config)
            .then(|| files.anchor(&finding.path, finding.line, None));
        let words = [
            finding.kind.id,
            if finding.concern == Concern::Added { "added" } else { "" },
            &finding.identity,
        ];
        finding.id = ids.next(rule(finding.rule).sort, &words, anchor.as_slice());
    }
}

fn commented_places(finding: &Finding) -> Vec<(&str, u32)> {
    let of_flow = finding.flow.iter().flat_map(Flow::commented_places);
    let others =
        of_flow.chain(finding.route.iter().flat_map(|it| it.0.places().chain([&it.1.place])));
    let mut places = Vec::from_iter(others.map(|it| (&*it.path, it.line)));
    match finding.risk.as_ref().and_then(|it| it.stretch) {
        Some(stretch) => places
            .extend((stretch.span.start..=stretch.span.end).map(|line| (&*finding.path, line))),
        None if places.is_empty() => places.push((&finding.path, finding.line)),
        None => {}
    }
    places
}

/// One that the base already had, and one that only the head has. Also a comment that does not count.
fn dismissals(
    context: &Context,
    finding: &Finding,
    files: &Files,
    settling: &Settling,
) -> ([Option<Dismissal>; 2], Option<Place>) {
    let mut found = settling.recorded.each_ref().map(|records| records.get(&finding.id).cloned());
    let is_kind = |word: &str| {
        RuleName::named(word) == Some(finding.rule)
            || finding.flow.as_ref().is_some_and(|it| it.is_kind(word))
            || finding.route.as_ref().is_some_and(|it| it.1.is_kind(word))
    };
    let mut idle = None;
    for (path, line) in commented_places(finding) {
        for comment in files.comments(path, line) {
            let place = |line| Place { path: path.into(), line };
            // A comment speaks of the code that it was written for, and not of an edit to that.
            let is_old = [comment.lines.start, line]
                .iter()
                .all(|&it| matches!(context.spots.in_head(&place(it)), Spot::Kept(..)))
                && context.origin_at(&place(line)).is_none_or(|it| !it.is_written());
            match Dismissal::by_comment(comment, is_kind) {
                None => idle = Some(place(comment.lines.start)),
                dismissal => found[usize::from(!is_old)] = dismissal,
            }
        }
    }
    (found, idle)
}
