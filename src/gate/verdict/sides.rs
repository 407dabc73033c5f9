//! Two full analyses of the project: as the base has it, and as the head does.

use foldhash::HashSet;

use super::{Change, Policy};
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{
    Flows, Linker, Memo, Route, Source, {self},
};
use crate::code::lang::FileFacts;
use crate::code::lang::ir::Program;
use crate::config::{Action, RuleName};

/// The base's product files.
pub(crate) struct Surroundings<'s> {
    pub(crate) files: Vec<Source<'s>>,
    /// Gives the program of one of them, by its place.
    pub(crate) load: Box<dyn Fn(usize) -> Option<Program> + Send + Sync + 's>,
}

#[cfg(test)]
impl Default for Surroundings<'_> {
    fn default() -> Self {
        Surroundings { files: Vec::new(), load: Box::new(|_| None) }
    }
}

pub(super) struct Side<'c> {
    pub(super) linker: Linker<'c>,
    pub(super) flows: Flows,
    pub(super) routes: Vec<Route>,
}

enum Origin<'c> {
    Unchanged(usize),
    Changed(&'c FileFacts),
}

/// The base, then the head. An analysis that no rule wants is left empty.
pub(super) fn analyse<'c>(
    change: &'c Change,
    around: &'c Surroundings,
    catalogue: &'c Catalogue,
    memo: &mut Memo,
    policy: Policy,
) -> [Side<'c>; 2] {
    let old = change.old_versions().chain(change.templates.iter().flat_map(|it| &it.before));
    let old = old.map(|version| (&*version.path, &version.facts));
    let new = change.files.iter().chain(&change.templates).map(|file| (&*file.path, &file.facts));
    let changed: [Vec<_>; 2] = [old.collect(), new.collect()];
    let paths: HashSet<_> = changed.iter().flatten().map(|it| it.0).collect();
    let wants = |rule| policy.action(rule) != Action::Off && !paths.is_empty();
    let [old, new] = changed;
    let link = |changed| linker(changed, &paths, around, catalogue).recording();
    let side = |mut linker| {
        let flows = wants(RuleName::Flow).then(|| flow::flows(&mut linker, memo));
        let wants_routes = wants(RuleName::Defence) || wants(RuleName::Unguarded);
        let routes = wants_routes.then(|| flow::routes(&mut linker, memo));
        Side { linker, flows: flows.unwrap_or_default(), routes: routes.unwrap_or_default() }
    };
    <[_; 2]>::from(rayon::join(|| link(old), || link(new))).map(side)
}

/// `paths` are those of the changed files, on either side.
fn linker<'c>(
    changed: Vec<(&'c str, &'c FileFacts)>,
    paths: &HashSet<&str>,
    around: &'c Surroundings,
    catalogue: &'c Catalogue,
) -> Linker<'c> {
    let unchanged =
        around.files.iter().enumerate().filter(|(_, source)| !paths.contains(source.path));
    let mut all: Vec<_> =
        unchanged.map(|(place, source)| (*source, Origin::Unchanged(place))).collect();
    all.extend(changed.into_iter().filter_map(|(path, facts)| {
        let source = Source { path, language: facts.language()?, interface: &facts.interface };
        Some((source, Origin::Changed(facts)))
    }));
    all.sort_by_key(|(source, _)| source.path);
    let (sources, origins): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    Linker::new(sources, catalogue, move |file| match origins[file] {
        Origin::Unchanged(place) => (around.load)(place),
        Origin::Changed(facts) => facts.program.unpack(),
    })
}
