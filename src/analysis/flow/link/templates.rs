//! Finds a template by the name that code gives it, and a helper by the name that a template does.

use super::{At, MAX_CANDIDATES, Meaning, Scope, Type, View};
use crate::analysis::flow::catalogue::Api;
use crate::analysis::flow::key::{Key, key};
use crate::code::lang::ir::{Op, Term, last_segment};
use crate::support::path::shared_start;

/// A template is listed under this many of the last parts of its path.
const MAX_PARTS: usize = 3;

fn template_key(parts: &[&str]) -> Key {
    key(&format!("<template>{}", parts[parts.len().saturating_sub(MAX_PARTS)..].join("/")), true)
}

/// The parts of a path or a name, without its extensions.
fn parts_of(path: &str) -> Vec<&str> {
    let mut parts: Vec<_> =
        path.split(['/', ':']).filter(|it| !it.trim_matches('.').is_empty()).collect();
    parts.last_mut().into_iter().for_each(|last| *last = last.split('.').next().unwrap_or(last));
    parts
}

/// The keys under which the template at a path is found.
pub(super) fn template_keys(path: &str) -> Vec<Key> {
    let parts = parts_of(path);
    (0..parts.len()).rev().take(MAX_PARTS).map(|start| template_key(&parts[start..])).collect()
}

/// The helpers that a call, a map or an annotated function registers, each with its key.
pub(super) fn helpers_in<'p>(api: &Api, term: Term<'p>) -> Vec<(Key, Term<'p>)> {
    let registers =
        |it: &Term| api.is_idiom(|it| &it.helpers, last_segment(it.callee().unwrap_or(*it).name()));
    let parts = |map: Term<'p>| {
        let parts = map.children().filter_map(|it| {
            Some((it.name(), it.keyed_value().or(it.is(Op::Function).then_some(it))?))
        });
        parts.collect::<Vec<_>>()
    };
    let named = match term.op() {
        Op::Function => term
            .annotations()
            .filter(registers)
            .map(|it| (it.subtree().find_map(Term::text).unwrap_or(term.name()), term))
            .collect(),
        Op::Call | Op::New if registers(&term) => match term.first_argument() {
            Some(name) if name.is(Op::Text) => {
                Vec::from_iter(term.arguments().nth(1).map(|it| (name.name(), it)))
            }
            map => map.filter(|it| it.is(Op::List)).map(parts).unwrap_or_default(),
        },
        Op::Keyed if registers(&term) => term.keyed_value().map(parts).unwrap_or_default(),
        Op::List if registers(&term) => parts(term),
        Op::Assign => {
            let given = term.as_assign().and_then(|it| {
                Some((
                    it.target.as_index().filter(|it| registers(&it.object))?.key?.text()?,
                    it.value,
                ))
            });
            Vec::from_iter(given)
        }
        _ => Vec::new(),
    };
    named.into_iter().map(|(name, helper)| (key_of_helper(name), helper)).collect()
}

fn key_of_helper(name: &str) -> Key {
    key(&format!("<helper>{name}"), false)
}

impl View<'_> {
    /// Whether a function names something that opts out of escaping.
    pub(crate) fn has_raw_name(self, function: At) -> bool {
        self.open(function).is_some_and(|(Scope { module, .. }, function)| {
            function.own_subtree().any(|it| module.api().raw_names.contains(&module.key(it)))
        })
    }
}

impl<'p> Scope<'p> {
    /// The nearest one whose path ends as the name does, with dots for slashes or without a namespace.
    pub(crate) fn template(self, name: &str) -> Option<u32> {
        if name.is_empty() || name.contains([' ', '<', '?', '\n']) {
            return None;
        }
        let (slashed, dotted) = (
            parts_of(name),
            Vec::from_iter(name.rsplit("::").take(1).flat_map(|it| it.split('.'))),
        );
        let unspaced = slashed.get(1..).filter(|it| !it.is_empty() && name.contains(['@', ':']));
        [Some(&dotted[..]), Some(&slashed[..]), unspaced].into_iter().flatten().find_map(|parts| {
            let files =
                self.definers(template_key(parts)).iter().take(MAX_CANDIDATES).map(|it| it.1);
            let nearness = |&file: &u32| {
                let path = self.view.path(file);
                (shared_start(self.path(), path), std::cmp::Reverse(path.matches('/').count()))
            };
            files.filter(|&it| it != self.file).max_by_key(nearness)
        })
    }

    /// The function, in any language, that a template calls by a name, and whether its result is shown raw.
    pub(crate) fn helper(self, name: &str) -> Option<(Meaning, bool)> {
        let only = |key: Key| match self.definers(key) {
            [(_, file)] => self.view.scope(*file),
            _ => None,
        };
        let registered = || {
            let wanted = key_of_helper(name);
            let scope = only(wanted)?;
            let api = scope.module.api();
            let find =
                |term| Some((term, helpers_in(api, term).into_iter().find(|it| it.0 == wanted)?.1));
            let (call, helper) = scope.module.program.root().subtree().find_map(find)?;
            let scope = scope.in_class(scope.module.class_at(call.index));
            let is_raw = call.is_call()
                && call.subtree().any(|it| api.is_idiom(|it| &it.raw_helpers, it.name()));
            Some((scope.callable(helper), is_raw))
        };
        let named = || Some((only(key(name, false))?.declared(name, None)?, false));
        registered().or_else(named).filter(|it| matches!(it.0.of, Type::Function(_)))
    }

    /// What a value that is handed over to be called means, such as `[$this, "run"]` or `$this->run(...)`.
    fn callable(self, term: Term<'p>) -> Meaning {
        match (term.head(), term.children().nth(1)) {
            (Some(object), Some(method)) if term.is(Op::List) => {
                self.member(self.constant(object), method.name(), Some(1))
            }
            _ => self.constant(term.callee().unwrap_or(term)),
        }
    }

    /// The query that a mapping file gives for a method without a body.
    pub(crate) fn mapped_query(self, method: At) -> Option<At> {
        let (scope, method) = self.view.open(method)?;
        let class = scope.module.class_named(scope.class)?;
        let mapping = self.view.scope(scope.template(class.name())?)?;
        let statement =
            mapping.module.functions_named(0, mapping.module.api().key(method.name())).next()?;
        Some(mapping.at(statement))
    }
}
