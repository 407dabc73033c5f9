//! Loading and scoring a project, for every command that ranks one.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::hash::Hash;

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3;

use super::{Settings, load_model};
use crate::cache::Cache;
use crate::config::Config;
use crate::error::hinted;
use crate::features::Linked;
use crate::flow::catalogue::Catalogue;
use crate::flow::{self, Flows, Memo, Route};
use crate::lang::{self, FileFacts};
use crate::metrics::Measured;
use crate::model::{Model, Scorer};
use crate::output;
use crate::project::history::History;
use crate::project::load::load_one;
use crate::project::{File, Project, linker_loading};
use crate::source::{Asked, Entry, Skip, Skipped, Target, Tree};

/// A project's tree, with the config and the model that apply to it.
pub(super) struct Setup<'t> {
    pub(super) target: &'t Target,
    pub(super) tree: Tree<'t>,
    pub(super) config: Config,
    pub(super) model: Model,
    pub(super) cache: Cache,
    /// Whether files keep their programs. Else only the cache does, which saves a third of the memory.
    pub(super) keeps_programs: bool,
    /// Whether the metrics of classes will be asked for.
    pub(super) wants_members: bool,
    pub(super) wants_routes: bool,
    wants_history: bool,
}

pub(super) struct Scored<'m> {
    pub(super) project: Project<Measured>,
    pub(super) flows: Flows,
    /// Empty unless the model or the command wants them.
    pub(super) routes: Vec<Route>,
    pub(super) scorer: Box<dyn Scorer + 'm>,
    pub(super) used_history: bool,
}

impl<'t> Setup<'t> {
    pub(super) fn new(target: &'t Target, settings: &Settings) -> Result<Self> {
        let cache = settings.cache(&target.root);
        let tree = target.tree(&cache)?;
        let config = settings.config(&tree)?;
        let model = load_model(&config, &tree)?;
        let wants_history = !settings.no_history && model.uses_history();
        let keeps_programs = !cache.is_on();
        Ok(Setup {
            target,
            tree,
            config,
            model,
            cache,
            keeps_programs,
            wants_members: false,
            wants_routes: wants_history,
            wants_history,
        })
    }

    fn reads_members(&self) -> bool {
        self.wants_members || self.model.uses_members()
    }

    /// An asked file that the model cannot score moves to the project's skipped ones.
    pub(super) fn score(&self) -> Result<Scored<'_>> {
        self.score_if_any()?
    }

    /// The same. The inner error says why there is nothing to score.
    pub(super) fn score_if_any(&self) -> Result<Result<Scored<'_>>> {
        let (scope, asked) = (self.config.scope()?, Asked::new(&self.target.asked));
        let load = || {
            let (tree, cache) = (&self.tree, &self.cache);
            let keep = |mut measured: Measured| {
                if !self.keeps_programs {
                    measured.facts.program = Default::default();
                }
                measured
            };
            let plain = |facts| keep(Measured::without_members(facts));
            let project = match self.reads_members() {
                true => Project::load_as(tree, &scope, &asked, cache, keep),
                false => Project::load_as(tree, &scope, &asked, cache, plain),
            };
            let (flows, routes) = self.link(&project.files);
            (project, flows, routes)
        };
        // The log holds one of the pool's threads, which leaves git a core of its own.
        let (history, (mut project, flows, routes)) = rayon::join(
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
        let scorer = self.model.scorer(&mut project.files, history, linked)?;
        for file in project.files.iter_mut().filter(|file| file.is_asked) {
            let Some(reason) = scorer.obstacle(&file.path) else { continue };
            project.skipped.push(Skipped { path: file.path.clone(), reason });
            file.is_asked = false;
        }
        project.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        if !project.files.iter().any(|file| file.is_asked) {
            return Ok(Err(nothing_to_scan(&project)));
        }
        Ok(Ok(Scored { project, flows, routes, scorer, used_history }))
    }

    /// What all the files show together. It is cached, since it would take most of a warm scan.
    fn link(&self, files: &[File<Measured>]) -> (Flows, Vec<Route>) {
        // The project is in the key because a repository can claim any id for its content.
        let mut identity = Xxh3::new();
        self.tree.cache_key().hash(&mut identity);
        for File { path, .. } in files {
            (path, self.tree.entry(path).and_then(Entry::blob)).hash(&mut identity);
        }
        let catalogue = Catalogue::with(&self.config.framework);
        let key = format!("{:x} {}", identity.digest128(), catalogue.identity());
        let load = |file: &File<Measured>| {
            self.reload(file).as_ref().unwrap_or(&file.facts.facts).program.unpack()
        };
        let (linker, memo) = (&mut linker_loading(files, &catalogue, load), &mut Memo::default());
        let Ok(flows) =
            self.cache.memo(&["flows", &key], || Ok::<_, Infallible>(flow::flows(linker, memo)));
        let routes = || {
            self.cache.memo(&["routes", &key], || Ok::<_, Infallible>(flow::routes(linker, memo)))
        };
        let Ok(routes) = self.wants_routes.then(routes).unwrap_or(Ok(Vec::new()));
        (flows, routes)
    }

    /// A file's facts with its program. None if it holds that itself, or has changed since.
    pub(super) fn reload<T: Borrow<FileFacts>>(&self, file: &File<T>) -> Option<FileFacts> {
        let (tree, cache) = (&self.tree, &self.cache);
        let entry = tree.entry(&file.path).filter(|_| !self.keeps_programs)?;
        let language = tree.language_of(entry)?.ok()?;
        let again: FileFacts = match self.reads_members() {
            true => load_one::<Measured>(tree, entry, language, cache).ok()?.facts,
            false => load_one(tree, entry, language, cache).ok()?,
        };
        (again.units == file.facts.borrow().units).then_some(again)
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
