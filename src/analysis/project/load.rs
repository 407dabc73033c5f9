//! Reads and parses files on all cores, through the cache.

use std::borrow::{Borrow, Cow};
use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::analysis::flow;
use crate::analysis::settle::Anchors;
use crate::code::lang::ir::PackedProgram;
use crate::code::lang::{
    FileFacts, Ignore, Language, Syntax, TooCostly, {self},
};
use crate::code::source::{
    Engine, Entry, Skip, Tree, decode, template_engine, {self},
};
use crate::support::cache::Cache;
use crate::support::output;

/// Something that is worked out from one file's syntax, and can be cached by its content.
pub(crate) trait Extract: Serialize + DeserializeOwned + Send {
    /// Keeps its cache entries apart from those of other extracts.
    const NAME: &str;
    fn extract(syntax: &Syntax) -> Self;
}

impl Extract for FileFacts {
    const NAME: &str = "facts";
    fn extract(syntax: &Syntax) -> Self {
        flow::facts(syntax)
    }
}

pub(crate) type Wanted<'t> = (&'t Entry, &'static Language);

/// One result for each file, in the same order.
pub(crate) fn load<T: Extract>(
    tree: &Tree,
    files: &[Wanted],
    cache: &Cache,
) -> Vec<Result<T, Skip>> {
    load_and(tree, files, cache, |_, extract| extract)
}

/// The same, with each extract handed to `digest`, together with its path, as soon as it is made.
pub(crate) fn load_and<T: Extract, U: Send>(
    tree: &Tree,
    files: &[Wanted],
    cache: &Cache,
    digest: impl Fn(&str, T) -> U + Sync,
) -> Vec<Result<U, Skip>> {
    let progress = output::progress("reading", files.len());
    let load = |&(entry, language): &(&Entry, _)| {
        progress.inc(1);
        load_one(tree, entry, language, cache).map(|extract| digest(&entry.path, extract))
    };
    // Files differ so much in size that larger batches leave a core idle at the end.
    files.par_iter().with_max_len(2).map(load).collect()
}

/// Only the program of a file, for an extract that starts with [`FileFacts`].
pub(crate) fn load_program<T: Extract + Borrow<FileFacts>>(
    tree: &Tree,
    entry: &Entry,
    language: &'static Language,
    cache: &Cache,
) -> Result<PackedProgram, Skip> {
    let known = entry.blob().and_then(|id| cache.get(&[T::NAME, reader_of(entry, language), id]));
    known.unwrap_or_else(|| {
        Ok(load_one::<T>(tree, entry, language, cache)?.borrow().program.clone())
    })
}

pub(crate) fn load_one<T: Extract>(
    tree: &Tree,
    entry: &Entry,
    language: &'static Language,
    cache: &Cache,
) -> Result<T, Skip> {
    let grammar = reader_of(entry, language);
    if let Some(known) = entry.blob().and_then(|id| cache.get(&[T::NAME, grammar, id])) {
        return known;
    }
    let content = tree.read(entry)?;
    if !cache.is_on() {
        return parse_at(&entry.path, language, &content);
    }
    // Entries are stored under our own hash: a repository can claim any id for its content.
    let id = entry.identify(&content);
    let Ok(parsed) = cache.memo(&[T::NAME, grammar, &id], || {
        Ok::<_, std::convert::Infallible>(parse_at(&entry.path, language, &content))
    });
    parsed
}

/// Tells apart the ways in which one content may be read.
fn reader_of(entry: &Entry, language: &Language) -> &'static str {
    let settings = || source::settings_format(&entry.path).map(Into::into);
    template_engine(&entry.path)
        .map(Engine::name)
        .or_else(settings)
        .unwrap_or(language.extensions[0])
}

/// What ties a result to the file at a path, whether or not that is code.
pub(crate) fn load_anchors(tree: &Tree, path: &str, cache: &Cache) -> Option<Anchors> {
    let entry = tree.entry(path)?;
    let facts = || load_one::<FileFacts>(tree, entry, tree.linked_language(entry)?, cache).ok();
    facts().map(|it| Anchors::of_code(&it)).or_else(|| Some(Anchors::of_text(&tree.text(path)?)))
}

pub(crate) fn parse<T: Extract>(language: &'static Language, content: &[u8]) -> Result<T, Skip> {
    parse_at("", language, content)
}

/// The same, where the path may be a template's. A fault of ours in one file costs that file, not the run.
pub(crate) fn parse_at<T: Extract>(
    path: &str,
    language: &'static Language,
    content: &[u8],
) -> Result<T, Skip> {
    let text = decode(content);
    if source::is_binary(&text) {
        return Err(Skip::Binary);
    }
    let extract = || {
        let parses = || {
            Syntax::parse(language, &text).is_ok_and(|it| lang::bare_facts(&it).errors.is_none())
        };
        let engine = template_engine(path).filter(|it| it.host().is_some());
        let settings = source::settings_format(path).filter(|_| engine.is_none());
        let is_code = engine.is_none() && settings.is_none() || lang::language_of(path).is_some();
        let language =
            if is_code { source::by_content(language, &text, parses)? } else { language };
        let code =
            if is_code { Cow::from(&*text) } else { "\n".repeat(text.lines().count()).into() };
        let mut syntax = Syntax::parse(language, &code).map_err(|TooCostly| Skip::TooCostly)?;
        (_, _, syntax.is_not_utf8) = encoding_rs::UTF_8.decode(content);
        let translated = engine.map(|it| flow::translate(it, &text));
        let translated = translated.or_else(|| Some(flow::translate_settings(settings?, &text)));
        syntax.translation = translated.map(|code| (code, Ignore::in_text(&text)));
        Ok(T::extract(&syntax))
    };
    match catch_unwind(AssertUnwindSafe(extract)) {
        Ok(parsed) => parsed,
        Err(_) => {
            Err(Skip::Unreadable("a fault in riskrank, which we would like to hear of".into()))
        }
    }
}
