//! Reads and parses files on all cores, through the cache.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cache::Cache;
use crate::lang::{self, FileFacts, Language, Syntax, TooCostly};
use crate::source::{Entry, Role, Skip, Tree, decode};
use crate::{git, output};

/// Something that is worked out from one file's syntax, and can be cached by its content.
pub(crate) trait Extract: Serialize + DeserializeOwned + Send {
    /// Keeps its cache entries apart from those of other extracts.
    const NAME: &str;
    fn extract(syntax: &Syntax) -> Self;
}

impl Extract for FileFacts {
    const NAME: &str = "facts";
    fn extract(syntax: &Syntax) -> Self {
        lang::facts(syntax)
    }
}

/// One result for each file, in the same order.
pub(crate) fn load<T: Extract>(
    tree: &Tree,
    files: &[(&Entry, &'static Language)],
    cache: &Cache,
) -> Vec<Result<T, Skip>> {
    let progress = output::progress("reading", files.len());
    let load = |&(entry, language): &(&Entry, _)| {
        progress.inc(1);
        load_one(tree, entry, language, cache)
    };
    // Files differ so much in size that larger batches leave a core idle at the end.
    files.par_iter().with_max_len(2).map(load).collect()
}

fn load_one<T: Extract>(
    tree: &Tree,
    entry: &Entry,
    language: &'static Language,
    cache: &Cache,
) -> Result<T, Skip> {
    let grammar = language.extensions[0];
    if let Some(known) = entry.blob().and_then(|id| cache.get(&[T::NAME, grammar, id])) {
        return known;
    }
    let content = tree.read(entry)?;
    if !cache.is_on() {
        return parse(language, &content);
    }
    // Entries are stored under our own hash: a repository can claim any id for its content.
    let id = git::blob_id(&content);
    let Ok(parsed) = cache.memo(&[T::NAME, grammar, &id], || {
        Ok::<_, std::convert::Infallible>(parse(language, &content))
    });
    parsed
}

/// A fault of ours in one file costs that file, not the run.
pub(crate) fn parse<T: Extract>(language: &'static Language, content: &[u8]) -> Result<T, Skip> {
    let text = decode(content);
    if memchr::memchr_iter(0, text.as_bytes()).count() * 16 > text.len() {
        return Err(Skip::Binary);
    }
    // Qt keeps its translations in XML files that end in `.ts`.
    if language.name == "typescript"
        && ["<?xml", "<!DOCTYPE TS"].iter().any(|start| text.starts_with(start))
    {
        return Err(Skip::Role(Role::Translation));
    }
    let extract = || Syntax::parse(language, &text).map(|syntax| T::extract(&syntax));
    match catch_unwind(AssertUnwindSafe(extract)) {
        Ok(parsed) => parsed.map_err(|TooCostly| Skip::TooCostly),
        Err(_) => {
            Err(Skip::Unreadable("a fault in riskrank, which we would like to hear of".into()))
        }
    }
}
