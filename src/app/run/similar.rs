//! Finds the functions of a project that are most like one.

use anyhow::Result;

use super::Settings;
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{self};
use crate::analysis::project::Project;
use crate::app::report::similar::Similar;
use crate::audit::likeness::{Traits, most_like};
use crate::audit::review::{Place, Subject, code_of};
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
    let project: Project =
        Project::load(&tree, &config.scope()?, &Asked::new(&target.asked), &cache);
    let (files, path) = (code_of(&project.files), &subject.path);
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
    let linker = &mut crate::analysis::project::linker(&project.files, &catalogue);
    let memo = &mut flow::Memo::default();
    let mut flows = flow::flows(linker, memo).all;
    flows.retain(|flow| !flow.is_stored);
    let traits = Traits::of(&files, &flows, &flow::routes(linker, memo));
    emit(&Similar {
        files: &files,
        given: &given,
        matches: most_like(&files, &given, &traits, top),
    })
}
