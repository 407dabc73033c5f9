//! Finds the functions of a project that are most like one.

use anyhow::Result;

use super::Settings;
use super::memory::{Held, Memory};
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{self};
use crate::analysis::project::linker_loading;
use crate::app::report::similar::Similar;
use crate::audit::likeness::{Traits, most_like};
use crate::audit::review::{Place, Subject, reloaded_code_of};
use crate::code::source::{Asked, Target};
use crate::support::error::hinted;

pub(crate) fn similar(
    target: &Target,
    settings: &Settings,
    subject: &Subject,
    top: usize,
    emit: impl FnOnce(&Similar) -> Result<()>,
) -> Result<()> {
    let cache = settings.cache(&target.root);
    let tree = target.tree(&cache)?;
    let config = settings.config(&tree)?;
    let memory = Memory::new(&tree, &cache, Held::Units, false);
    let (project, _) = memory.load(&config.scope()?, &Asked::new(&target.asked), |_, _| None::<()>);
    let reload = |path: &str| memory.facts_at(&project.files, path);
    let (files, path) = (reloaded_code_of(&project.files, &reload), &subject.path);
    let refuse = |cause: &str| {
        let hint = "name a function that `riskrank scan --level function` ranks, as FILE:LINE";
        hinted(format!("cannot compare '{path}': {cause}"), hint)
    };
    let file = files.binary_search_by_key(&&**path, |file| file.path).map_err(|_| {
        let skipped = project.skipped.iter().find(|skipped| skipped.path == *path);
        refuse(&skipped.map_or("it is not a source file".into(), |it| it.reason.to_string()))
    })?;
    let mut given = subject.places(&files, file)?;
    if subject.is_whole_file() {
        let units = files[file].facts.ranked_units();
        given = units.map(|(unit, _)| Place { file, unit: Some(unit) }).collect();
    }
    if given.is_empty() {
        return Err(refuse("it has no function, and no code that does anything"));
    }

    let catalogue = Catalogue::with(&config.framework);
    let mut linker = linker_loading(&project.files, &catalogue, |file| memory.program(file));
    let memo = &mut flow::Memo::default();
    let mut flows = flow::flows(&mut linker, memo).all;
    flows.retain(|flow| !flow.is_stored);
    let traits = Traits::of(&files, &flows, &flow::routes(&mut linker, memo));
    drop(linker);
    emit(&Similar {
        files: &files,
        given: &given,
        matches: most_like(&files, &given, &traits, top),
    })
}
