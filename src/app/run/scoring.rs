//! Loading and scoring a project, for every command that ranks one.

use std::convert::Infallible;
use std::hash::Hash;

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3;

use super::memory::{Held, Memory};
use super::{Settings, load_model};
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{
    Flows, Memo, Route, {self},
};
use crate::analysis::metrics::Measured;
use crate::analysis::project::history::History;
use crate::analysis::project::{File, Project, linker_loading};
use crate::audit::review::{Dismissed, Store};
use crate::code::lang;
use crate::code::source::{Asked, Entry, Skip, Skipped, Target, Tree};
use crate::config::Config;
use crate::scoring::features::Linked;
use crate::scoring::model::{Model, Purpose, Scorer};
use crate::support::cache::Cache;
use crate::support::error::hinted;
use crate::support::output;

/// A project's tree, with the config and the model that apply to it.
pub(super) struct Setup<'t> {
    pub(super) target: &'t Target,
    pub(super) tree: Tree<'t>,
    pub(super) config: Config,
    pub(super) model: Model,
    pub(super) cache: Cache,
    pub(super) dismissals: Vec<Dismissed>,
    wants_history: bool,
}

/// What a command needs of a project, beside scores and flows.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub(super) held: Held,
    /// The scores and the metrics of classes.
    pub(super) classes: bool,
    pub(super) routes: bool,
}

impl Needs {
    pub(super) const LEAST: Needs = Needs { held: Held::Totals, classes: false, routes: false };
}

pub(super) struct Scored<'m> {
    pub(super) project: Project<Measured>,
    pub(super) flows: Flows,
    /// Empty unless the model or the command needs them.
    pub(super) routes: Vec<Route>,
    pub(super) scorer: Box<dyn Scorer + 'm>,
    pub(super) used_history: bool,
    pub(super) memory: Memory<'m>,
}

impl<'t> Setup<'t> {
    pub(super) fn new(target: &'t Target, settings: &Settings) -> Result<Self> {
        let cache = settings.cache(&target.root);
        let tree = target.tree(&cache)?;
        let config = settings.config(&tree)?;
        config.remarks(&tree)?.into_iter().for_each(output::notice);
        let model = load_model(&config, &tree)?;
        let dismissals = Store::shared(target).dismissals(&tree)?;
        let wants_history = !settings.no_history && model.uses_history();
        Ok(Setup { target, tree, config, model, cache, dismissals, wants_history })
    }

    /// An asked file that the model cannot score moves to the project's skipped ones.
    pub(super) fn score(&self, needs: Needs) -> Result<Scored<'_>> {
        self.score_if_any(needs)?
    }

    /// The same. The inner error says why there is nothing to score.
    pub(super) fn score_if_any(&self, needs: Needs) -> Result<Result<Scored<'_>>> {
        let (scope, asked) = (self.config.scope()?, Asked::new(&self.target.asked));
        let uses_members = self.model.uses_members();
        let held = if uses_members { needs.held.max(Held::Units) } else { needs.held };
        let memory = Memory::new(&self.tree, &self.cache, held, needs.classes || uses_members);
        let purpose = Purpose { classes: needs.classes, context: self.wants_history };
        let load = || {
            let (project, readings) =
                memory.load(&scope, &asked, |path, facts| self.model.read(path, facts, purpose));
            let (flows, routes) = self.link(&project, memory, needs.routes || self.wants_history);
            (project, readings, flows, routes)
        };
        // The log holds one of the pool's threads, which leaves git a core of its own.
        let (history, (mut project, readings, flows, routes)) = rayon::join(
            || self.wants_history.then(|| History::of_target(self.target, &self.cache)),
            load,
        );
        if !project.files.iter().any(|file| file.is_asked) {
            return Ok(Err(nothing_to_scan(&project)));
        }
        let say_why =
            |cause: &anyhow::Error| output::notice(format!("scored by the code alone: {cause}"));
        let history = history.and_then(|history| history.inspect_err(say_why).ok());

        let used_history = history.is_some();
        let linked = Linked { flows: &flows.all, routes: &routes };
        let scorer = self.model.scorer(&mut project.files, readings, history, linked)?;
        for file in project.files.iter_mut().filter(|file| file.is_asked) {
            let Some(reason) = scorer.obstacle(&file.path) else { continue };
            project.skipped.push(Skipped { path: file.path.clone(), reason });
            file.is_asked = false;
        }
        project.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        if !project.files.iter().any(|file| file.is_asked) {
            return Ok(Err(nothing_to_scan(&project)));
        }
        Ok(Ok(Scored { project, flows, routes, scorer, used_history, memory }))
    }

    /// What all the files show together. It is cached, since it would take most of a warm scan.
    fn link(
        &self,
        project: &Project<Measured>,
        memory: Memory,
        with_routes: bool,
    ) -> (Flows, Vec<Route>) {
        // The project is in the key because a repository can claim any id for its content.
        let mut identity = Xxh3::new();
        self.tree.cache_key().hash(&mut identity);
        let linked = project.linked();
        for File { path, .. } in &linked {
            (path, self.tree.entry(path).and_then(Entry::blob)).hash(&mut identity);
        }
        let catalogue = Catalogue::with(&self.config.framework);
        let key = format!("{:x} {}", identity.digest128(), catalogue.identity());
        let load = |file: &File<Measured>| memory.program(file);
        let (linker, memo) = (&mut linker_loading(linked, &catalogue, load), &mut Memo::default());
        let anchors = |path: &str| memory.anchors(&project.files, path);
        let Ok(mut flows) = self.cache.memo(&["flows", &key], || {
            Ok::<_, Infallible>(flow::flows(linker, memo).identified(anchors))
        });
        let routes =
            || Ok::<_, Infallible>(flow::with_concerns(flow::routes(linker, memo), anchors));
        let Ok(mut routes) =
            if with_routes { self.cache.memo(&["routes", &key], routes) } else { Ok(Vec::new()) };

        let recorded = Dismissed::by_id(&self.dismissals);
        flows.put_away(&recorded);
        routes.iter_mut().for_each(|route| route.put_away(&recorded));
        (flows, routes)
    }
}

fn nothing_to_scan<T>(project: &Project<T>) -> anyhow::Error {
    let languages = format!("riskrank reads {}", lang::language_names().join(", "));
    let telling = project.skipped.iter().max_by_key(|skipped| {
        (
            skipped.reason.is_failure(),
            matches!(skipped.reason, Skip::Unscored(_)),
            matches!(skipped.reason, Skip::Role(_)),
        )
    });
    let Some(example) = telling else {
        return hinted("nothing to scan: found no source files", languages);
    };
    let hint = match &example.reason {
        Skip::Role(role) => format!("rank such files too with --include-roles {}", role.name()),
        Skip::Excluded => "see `exclude` in riskrank.toml, and --exclude".into(),
        Skip::Language(_) => languages,
        Skip::Unscored(_) => "use a model that was trained on this language's metrics".into(),
        _ => "name a path with source files that can be read".into(),
    };
    hinted(
        format!(
            "nothing to scan: every source file was skipped, such as {} ({})",
            example.path, example.reason
        ),
        hint,
    )
}
