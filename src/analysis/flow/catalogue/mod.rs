//! What is known of frameworks and libraries. The rest of `flow` names none of them.

pub(crate) mod access;
pub(super) mod api;
pub(crate) mod entry;
mod framework;
#[cfg(test)]
mod page;
mod validate;

use std::sync::{Arc, LazyLock, OnceLock};

pub(crate) use access::{Sense, Word};
pub(crate) use api::{Api, SymbolId};
use foldhash::HashMap;
pub(crate) use framework::{Effect, Framework};
use serde::Deserialize;
pub(crate) use validate::validate;

use crate::code::lang::{Language, languages};

const COMMON: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue/common.toml"));

/// The bundled entries and a project's own. A language's are read when a file first needs them.
pub(crate) struct Catalogue {
    own: Vec<Framework>,
    /// By family.
    apis: HashMap<&'static str, OnceLock<Arc<Api>>>,
}

impl Catalogue {
    fn new(own: &[Framework]) -> Arc<Catalogue> {
        let apis = languages::ALL.iter().map(|it| (it.family, OnceLock::new())).collect();
        Arc::new(Catalogue { own: own.to_vec(), apis })
    }

    pub(crate) fn bundled() -> &'static Arc<Catalogue> {
        static CATALOGUE: LazyLock<Arc<Catalogue>> = LazyLock::new(|| Catalogue::new(&[]));
        &CATALOGUE
    }

    pub(crate) fn with(own: &[Framework]) -> Arc<Catalogue> {
        match own {
            [] => Arc::clone(Catalogue::bundled()),
            _ => Catalogue::new(own),
        }
    }

    /// Differs between two catalogues of one build that differ.
    pub(crate) fn identity(&self) -> String {
        format!("{:?}", self.own)
    }

    /// Whether a file may read input though the bundled entries see none in it.
    pub(super) fn has_own_input(&self) -> bool {
        self.own
            .iter()
            .any(|it| it.sources.len() + it.routes.len() + it.types.len() + it.filters.len() > 0)
    }

    pub(super) fn api_of(&self, family: &str) -> &Api {
        let mut all = languages::ALL.iter();
        self.api(all.find(|it| it.family == family).unwrap_or(&languages::ALL[0]))
    }

    pub(crate) fn api(&self, language: &Language) -> &Arc<Api> {
        self.apis[language.family].get_or_init(|| {
            let applies =
                |it: &&Framework| it.language.as_ref().is_none_or(|it| it.0 == language.family);
            let own = self.own.iter().filter(applies).cloned();
            let frameworks = parse(COMMON).into_iter().chain(parse(language.catalogue)).chain(own);
            Arc::new(Api::new(frameworks.collect(), language.semantics.ignores_case))
        })
    }
}

fn parse(bundled: &str) -> Vec<Framework> {
    #[derive(Deserialize)]
    struct File {
        framework: Vec<Framework>,
    }
    toml::from_str::<File>(bundled).expect("a test reads the bundled catalogue").framework
}
