//! What is known of frameworks and libraries. The rest of `flow` names none of them.

pub(super) mod api;
pub(crate) mod entry;
#[cfg(test)]
mod page;
mod validate;

use std::sync::{Arc, LazyLock, OnceLock};

use serde::Deserialize;

use crate::lang::Language;
pub(crate) use api::Api;
pub(super) use api::{Effect, SymbolId};
pub(crate) use entry::Framework;
pub(crate) use validate::validate;

const COMMON: &str = include_str!("../../../catalogue/common.toml");
const BUNDLED: [(&str, &str); 5] = [
    ("java", include_str!("../../../catalogue/java.toml")),
    ("php", include_str!("../../../catalogue/php.toml")),
    ("python", include_str!("../../../catalogue/python.toml")),
    ("javascript", include_str!("../../../catalogue/javascript.toml")),
    ("go", include_str!("../../../catalogue/go.toml")),
];

/// The bundled entries and a project's own. A language's are read when a file first needs them.
#[derive(Default)]
pub(crate) struct Catalogue {
    own: Vec<Framework>,
    apis: [OnceLock<Arc<Api>>; BUNDLED.len()],
}

impl Catalogue {
    pub(crate) fn bundled() -> &'static Arc<Catalogue> {
        static CATALOGUE: LazyLock<Arc<Catalogue>> = LazyLock::new(Arc::default);
        &CATALOGUE
    }

    pub(crate) fn with(own: &[Framework]) -> Arc<Catalogue> {
        match own {
            [] => Arc::clone(Catalogue::bundled()),
            _ => Arc::new(Catalogue { own: own.to_vec(), ..Catalogue::default() }),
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
            .any(|it| !(it.sources.is_empty() && it.routes.is_empty() && it.types.is_empty()))
    }

    pub(crate) fn api(&self, language: &Language) -> &Arc<Api> {
        let place = BUNDLED.iter().position(|(family, _)| *family == language.family).unwrap_or(0);
        self.apis[place].get_or_init(|| {
            let applies =
                |it: &&Framework| it.language.as_ref().is_none_or(|it| it.0 == language.family);
            let own = self.own.iter().filter(applies).cloned();
            let frameworks = parse(COMMON).into_iter().chain(parse(BUNDLED[place].1)).chain(own);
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
