//! One language's entries as a tree of symbols: `os`, `os.path`, `os.path.join`.
//!
//! A class, its instances and the result of calling it are one symbol.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::access::{Filters, Lexicon, Sense, Word};
use super::entry::{Idioms, Names, Route, Sanitiser, Setting, Sink, WordList, any_run};
use super::framework::{Effect, Framework};
use crate::analysis::flow::key::{Key, key, part_named};
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::code::lang::Language;
use crate::code::lang::ir::{Term, segments};

/// A member with a name this long is seldom anything but what the catalogue knows it as.
pub(crate) const TELLING_NAME_BYTES: usize = 9;
/// How far `is` is followed from one type to the next.
const MAX_SUPERTYPES: usize = 4;

#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) struct SymbolId(u32);

impl SymbolId {
    pub(crate) const NONE: SymbolId = SymbolId(0);
    /// Its members are the global names.
    pub(crate) const ROOT: SymbolId = SymbolId(1);

    pub(crate) fn or(self, other: impl FnOnce() -> SymbolId) -> SymbolId {
        if self == SymbolId::NONE { other() } else { self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub(crate) kinds: Kinds,
    pub(crate) is_sure: bool,
    pub(crate) is_stored: bool,
    pub(crate) is_segment: bool,
}

impl Input {
    /// A string from the request.
    pub(crate) fn text() -> Input {
        Input { kinds: !Kinds::STRUCTURES, is_sure: true, is_stored: false, is_segment: false }
    }

    pub(crate) fn is_from_request(self) -> bool {
        !self.is_stored && !self.kinds.has(Kind::Random)
    }
}

/// What a rule on a field says of its values, the least first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Limit {
    Free,
    Pattern,
    Unknown,
    Bounded,
}

#[derive(Clone, Default)]
pub(crate) struct Symbol {
    supertypes: Vec<SymbolId>,
    pub(crate) effect: Effect,
    pub(crate) reads: Option<Input>,
    pub(crate) fills: Option<Input>,
    pub(crate) setters: Option<Input>,
    pub(crate) methods: Option<Input>,
    /// Places in [`Api::sinks`].
    pub(crate) sinks: Vec<u32>,
    pub(crate) is_scalar: bool,
}

impl Symbol {
    pub(crate) fn is_of_a_type(&self) -> bool {
        !self.supertypes.is_empty()
    }
}

/// What the words of a call's name suggest that it does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Suggestion {
    pub(crate) clears: Kinds,
    pub(crate) checks: bool,
}

#[derive(Default)]
pub(crate) struct Api {
    pub(crate) ignores_case: bool,
    symbols: Vec<Symbol>,
    members: HashMap<(SymbolId, Key), SymbolId>,
    /// The owner of the members that are written `*.name`.
    any: SymbolId,
    /// Classes by the last part of their name, for code that does not show the import.
    classes: HashMap<Key, SymbolId>,
    conventions: HashMap<Key, SymbolId>,
    annotations: HashMap<Key, Input>,
    pub(crate) sinks: Vec<Arc<Sink>>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) routes: Vec<Route>,
    idioms: Vec<Idioms>,
    /// The last names of whatever gives input or registers a route, and the same for sinks.
    pub(crate) input_names: HashSet<Key>,
    pub(crate) sink_names: HashSet<Key>,
    pub(crate) text_types: HashSet<Key>,
    /// By the last name of a source, the parts that the server chooses.
    trusted_parts: HashSet<(Key, Key)>,
    limits: HashMap<Key, Limit>,
    pub(crate) directives: Vec<(Names, Input)>,
    /// The last names of the calls that show a template, and of the sinks that are `raw`.
    pub(crate) render_names: HashSet<Key>,
    pub(crate) raw_names: HashSet<Key>,
    /// By the last name of a call or of a logger, the places of its sinks for secrets.
    pub(crate) outlets: HashMap<Key, Vec<u32>>,
    pub(crate) imports: HashSet<Key>,
    /// Whether there is a class of requests of which every member is input.
    pub(crate) has_open_request: bool,
    pub(crate) not_secrets: WordList,
    pub(crate) not_models: WordList,
    pub(crate) prepared_columns: WordList,
    pub(crate) text_columns: WordList,
    route_calls: HashMap<Key, Vec<u32>>,
    /// Each with its place among the entries, of which the first decides.
    sanitiser_words: HashMap<String, (usize, Kinds)>,
    /// For the last name of each source, sink and route: other names, one of which a file must
    /// mention for it to be that. Zero stands for none being needed.
    companions: HashMap<Key, HashSet<Key>>,
    pub(crate) check_words: WordList,
    pub(crate) scalar_columns: WordList,
    pub(crate) loggers: Vec<Names>,
    lexicon: Lexicon,
    filters: Vec<Filters>,
    /// The names that show a file to set guards or prefixes for other files.
    pub(crate) site_names: HashSet<Key>,
}

impl Api {
    pub(super) fn new(frameworks: Vec<Framework>, ignores_case: bool) -> Api {
        let mut api = Api { ignores_case, symbols: vec![Symbol::default(); 2], ..Api::default() };
        api.any = api.declare("*");
        api.add_companions(&frameworks);
        frameworks.into_iter().for_each(|framework| api.add(framework));
        api.add_loggers();
        api
    }

    pub(crate) fn key(&self, name: &str) -> Key {
        key(name, self.ignores_case)
    }

    pub(crate) fn get(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }

    pub(crate) fn member(&self, owner: SymbolId, name: Key) -> SymbolId {
        self.inherited(owner, name, MAX_SUPERTYPES)
    }

    fn inherited(&self, owner: SymbolId, name: Key, levels: usize) -> SymbolId {
        if owner == SymbolId::NONE {
            return owner;
        }
        self.members.get(&(owner, name)).copied().unwrap_or_else(|| {
            let supertypes = self.get(owner).supertypes.iter().take_while(|_| levels > 0);
            let found = supertypes.map(|&supertype| self.inherited(supertype, name, levels - 1));
            found.into_iter().find(|&it| it != SymbolId::NONE).unwrap_or_default()
        })
    }

    /// Whether a symbol is a type, or is of it.
    pub(crate) fn is_a(&self, symbol: SymbolId, wanted: &str) -> bool {
        let wanted = self.at_path([wanted]);
        symbol == wanted || self.get(symbol).supertypes.contains(&wanted)
    }

    /// What a class, or one of its types, puts into the parameters of its methods.
    pub(crate) fn input_of_methods(&self, class: SymbolId) -> Option<Input> {
        [class].iter().chain(&self.get(class).supertypes).find_map(|&it| self.get(it).methods)
    }

    /// What a method of this name does, whatever its receiver.
    pub(crate) fn on_any(&self, name: Key) -> SymbolId {
        self.member(self.any, name)
    }

    pub(crate) fn at_path<'p>(&self, parts: impl IntoIterator<Item = &'p str>) -> SymbolId {
        parts.into_iter().fold(SymbolId::ROOT, |owner, part| self.member(owner, self.key(part)))
    }

    /// What an import's path means. Only the end of a qualified name need be known.
    pub(crate) fn imported(&self, language: &Language, path: &str) -> SymbolId {
        let Some(name) = (language.imports.library_name)(path) else { return SymbolId::NONE };
        let ends = 0..if language.imports_modules() { 1 } else { segments(name).count() };
        let mut found = ends.map(|skipped| self.at_path(segments(name).skip(skipped)));
        found.find(|&it| it != SymbolId::NONE).unwrap_or_default()
    }

    pub(crate) fn class_named(&self, name: Key) -> SymbolId {
        self.classes.get(&name).copied().unwrap_or_default()
    }

    /// The type that a variable or a field of this name usually has.
    pub(crate) fn convention(&self, name: Key) -> SymbolId {
        self.conventions.get(&name).copied().unwrap_or_default()
    }

    pub(crate) fn annotated_input(&self, annotation: Key) -> Option<Input> {
        self.annotations.get(&annotation).copied()
    }

    /// Whether the server chooses this part of a source's input.
    pub(crate) fn is_trusted(&self, source: Key, part: Key) -> bool {
        self.trusted_parts.contains(&(source, part))
    }

    /// What a rule of this name says.
    pub(crate) fn limit(&self, rule: &str) -> Limit {
        self.limits.get(&self.key(rule)).copied().unwrap_or(Limit::Free)
    }

    /// The sinks at a path such as `<handler>.return`.
    pub(crate) fn sinks_at(&self, path: [&str; 2]) -> impl Iterator<Item = &Arc<Sink>> {
        self.sinks_of(self.at_path(path))
    }

    pub(crate) fn sinks_of(&self, symbol: SymbolId) -> impl Iterator<Item = &Arc<Sink>> {
        self.get(symbol).sinks.iter().map(|&place| &self.sinks[place as usize])
    }

    /// One of the lists of idioms, from all frameworks.
    pub(crate) fn idioms(&self, list: fn(&Idioms) -> &Names) -> impl Iterator<Item = &str> {
        self.idiom_lists(list).flat_map(Names::iter)
    }

    pub(crate) fn idiom_lists(&self, list: fn(&Idioms) -> &Names) -> impl Iterator<Item = &Names> {
        self.idioms.iter().map(list)
    }

    pub(crate) fn is_idiom(&self, list: fn(&Idioms) -> &Names, name: &str) -> bool {
        self.idioms(list).any(|it| it == name)
    }

    /// The class, if it has one, and the function that a string names as a handler.
    pub(crate) fn class_and_method<'n>(&self, name: &'n str) -> (Option<&'n str>, &'n str) {
        let parts = self.idioms(|it| &it.separators).find_map(|it| name.split_once(it));
        parts.map_or((None, name), |(class, method)| (Some(class), method))
    }

    /// The class of which a callee makes a handler, as `View.as_view` does.
    pub(crate) fn adapted<'p>(&self, callee: Term<'p>) -> Option<Term<'p>> {
        callee
            .object()
            .filter(|_| self.idioms(|it| &it.adapters).any(|it| callee.name().starts_with(it)))
    }

    /// Whether any entry for routes has a name in one of its lists.
    pub(crate) fn routes_list(&self, list: fn(&Route) -> &Names, name: &str) -> bool {
        self.routes.iter().any(|it| list(it).has(name))
    }

    /// The entries under whose `calls` a name stands.
    pub(crate) fn routes_by_call(&self, name: Key) -> impl Iterator<Item = &Route> {
        let places = self.route_calls.get(&name).into_iter().flatten();
        places.map(|&place| &self.routes[place as usize])
    }

    /// The kinds that a call clears, going by the words of its name.
    pub(crate) fn cleared_by_name(&self, name: &str) -> Kinds {
        let mut first = (usize::MAX, Kinds::NONE);
        any_run(name, |run, _| {
            first =
                self.sanitiser_words.get(run).copied().filter(|it| it.0 < first.0).unwrap_or(first);
            false
        });
        first.1
    }

    pub(crate) fn suggestion(&self, name: &str) -> Suggestion {
        Suggestion { clears: self.cleared_by_name(name), checks: self.check_words.matches(name) }
    }

    /// Whether a name may be a source, a sink or a route in a file that mentions these.
    pub(crate) fn is_notable(&self, name: Key, mentioned: &HashSet<Key>) -> bool {
        self.companions
            .get(&name)
            .is_some_and(|all| all.iter().any(|it| *it == 0 || mentioned.contains(it)))
    }

    /// `write` and `get` are everywhere, and matter only beside a name that shows their owner.
    fn add_companions(&mut self, frameworks: &[Framework]) {
        let mut of_type: HashMap<&str, Vec<Key>> = HashMap::default();
        for entry in frameworks.iter().flat_map(|it| &it.types) {
            let names = self.last_keys(&entry.is).into_iter().chain(self.last_keys(&entry.named));
            of_type.entry(&entry.name).or_default().extend(names);
        }
        for framework in frameworks {
            let sources = framework.sources.iter().flat_map(|it| {
                [&it.reads, &it.fills, &it.setters, &it.annotations]
                    .map(|names| (names, !it.stored && !it.kinds.has(Kind::Random)))
            });
            let sources = sources
                .flat_map(|(names, is_request)| names.iter().map(move |name| (name, is_request)));
            // Writes to a database, and secrets, are looked for only where other things lead.
            let sinks = framework.sinks.iter().filter(|it| !it.stores && it.kind.is_injection());
            let sinks = sinks.flat_map(|it| it.calls.iter()).map(|name| (name, false));
            for (name, is_request) in sources.chain(sinks) {
                let mut parts = name.rsplit('.');
                let (last, owner) = (parts.next().unwrap_or(name), parts.next().unwrap_or("*"));
                // A class is named without its package, and another file may show a source's owner.
                let stands_alone = owner == "*"
                    || name.matches('.').count() > 1 && last.starts_with(char::is_uppercase)
                    || is_request && last.len() >= TELLING_NAME_BYTES;
                let own = [if stands_alone { 0 } else { self.key(owner) }];
                let companions = own.iter().chain(of_type.get(owner).into_iter().flatten());
                self.companions.entry(self.key(last)).or_default().extend(companions);
            }
            // Any member of such a request is input, so the request's usual name must show it.
            let has_open_request = framework
                .sources
                .iter()
                .any(|it| it.reads.iter().any(|it| it.ends_with("Request.*")));
            self.has_open_request |= has_open_request;
            let requests =
                of_type.get("<request>").into_iter().flatten().filter(|_| has_open_request);
            requests.for_each(|&name| _ = self.companions.entry(name).or_default().insert(0));
        }
    }

    /// A logger's name is spelt in many ways.
    fn add_loggers(&mut self) {
        let sinks = self.get(self.at_path(["<logger>", "write"])).sinks.clone();
        for name in self.loggers.iter().flat_map(Names::iter) {
            for spelling in
                [name.into(), name.to_uppercase(), format!("_{name}"), format!("${name}")]
            {
                self.outlets.insert(key(&spelling, self.ignores_case), sinks.clone());
            }
        }
    }

    pub(crate) fn is_guard(&self, name: &str) -> bool {
        self.sense(name).is_guard()
    }

    /// Whether a call of this name, as a statement, checks the caller.
    pub(crate) fn is_guarding_call(&self, name: &str) -> bool {
        let sense = self.sense(name);
        sense.is_guard() && !sense.starts(Word::Setter)
    }

    /// Whether the rule that a guard is given, such as `permitAll()`, says no more than "anyone".
    pub(crate) fn only_opens(&self, rule: &str) -> bool {
        let is_plain = rule.chars().all(|it| it.is_alphanumeric() || "_()".contains(it));
        is_plain
            && crate::code::lang::name_parts(rule).count() <= 2
            && self.sense(rule).has(Word::Open)
    }

    pub(crate) fn sense(&self, name: &str) -> Sense {
        self.lexicon.sense(name)
    }

    /// The least rank of those who may see everyone's data.
    pub(crate) fn superior_rank(&self) -> u8 {
        self.lexicon.superior_rank.unwrap_or(u8::MAX)
    }

    /// One of the lists of filters, from all frameworks.
    pub(crate) fn filters(&self, list: fn(&Filters) -> &Names) -> impl Iterator<Item = &str> {
        self.filters.iter().map(list).flat_map(Names::iter)
    }

    pub(crate) fn is_filter(&self, list: fn(&Filters) -> &Names, name: &str) -> bool {
        self.filters(list).any(|it| it == name)
    }

    pub(crate) fn is_guard_as_middleware(&self, name: &str) -> bool {
        self.sense(name).is_guard_as_middleware()
    }

    fn declare(&mut self, name: &str) -> SymbolId {
        let mut symbol = SymbolId::ROOT;
        for part in name.split(['.', '\\']).filter(|part| !part.is_empty()) {
            let (part_key, next) = (self.key(part), SymbolId(self.symbols.len() as u32));
            symbol = *self.members.entry((symbol, part_key)).or_insert(next);
            if symbol == next {
                self.symbols.push(Symbol::default());
                if part.starts_with(char::is_uppercase) && !name.starts_with(['<', '*']) {
                    self.classes.entry(part_key).or_insert(symbol);
                }
            }
        }
        symbol
    }

    fn describe(&mut self, names: &Names, change: impl Fn(&mut Symbol)) {
        for name in names.iter() {
            let id = self.declare(name);
            change(&mut self.symbols[id.0 as usize]);
        }
    }

    fn last_keys(&self, names: &Names) -> Vec<Key> {
        names.iter().map(|name| self.key(name.rsplit(['.', '\\']).next().unwrap_or(name))).collect()
    }

    fn add(&mut self, framework: Framework) {
        for (_, names, effect) in framework.effects() {
            self.describe(names, |symbol| symbol.effect = effect);
            if effect == Effect::Renders {
                self.render_names.extend(self.last_keys(names));
            }
        }
        self.imports.extend(self.last_keys(&framework.imports));
        self.not_secrets.extend(&framework.not_secrets);
        self.not_models.extend(&framework.not_models);
        self.prepared_columns.extend(&framework.prepared_columns);
        self.text_columns.extend(&framework.text_columns);
        self.describe(&framework.scalars, |symbol| {
            (symbol.is_scalar, symbol.effect) = (true, Effect::Clears(Kinds::ALL));
        });
        self.scalar_columns.extend(&framework.scalar_columns);
        self.text_types.extend(self.last_keys(&framework.texts));
        for entry in &framework.types {
            let id = self.declare(&entry.name);
            self.describe(&entry.is, |symbol| symbol.supertypes.push(id));
            self.conventions
                .extend(self.last_keys(&entry.named).into_iter().map(|name| (name, id)));
        }
        for source in &framework.sources {
            let kinds = match source.kinds == Kinds::ALL && !source.structured {
                true => Input::text().kinds,
                false => source.kinds,
            };
            let (is_stored, is_segment) = (source.stored, source.segment);
            let input = Input { kinds, is_sure: !source.possible, is_stored, is_segment };
            self.describe(&source.methods, |symbol| symbol.methods = Some(input));
            self.directives.extend(
                (!source.directives.is_empty()).then(|| (source.directives.clone(), input)),
            );
            self.describe(&source.reads, |symbol| symbol.reads = Some(input));
            self.describe(&source.fills, |symbol| symbol.fills = Some(input));
            self.describe(&source.setters, |symbol| symbol.setters = Some(input));
            for name in self.last_keys(&source.reads) {
                self.trusted_parts
                    .extend(source.except.iter().map(|part| (name, part_named(part))));
            }
            let annotations = self.last_keys(&source.annotations);
            self.annotations.extend(annotations.into_iter().map(|name| (name, input)));
            let names = [&source.reads, &source.fills, &source.setters, &source.annotations];
            for names in names.into_iter().filter(|_| input.is_from_request()) {
                self.input_names.extend(self.last_keys(names));
            }
        }
        for sink in framework.sinks {
            let place = self.sinks.len() as u32;
            if sink.kind == Kind::Secret && !sink.calls.has("<logger>.write") {
                for name in self.last_keys(&sink.calls) {
                    self.outlets.entry(name).or_default().push(place);
                }
            } else {
                self.describe(&sink.calls, |symbol| symbol.sinks.push(place));
            }
            self.sink_names.extend(self.last_keys(&sink.calls));
            self.raw_names.extend(self.last_keys(&sink.calls).into_iter().filter(|_| sink.raw));
            self.sinks.push(sink.into());
        }
        for sanitiser in &framework.sanitisers {
            let Sanitiser { kinds, except, reversible, .. } = *sanitiser;
            let effect = match kinds == Kinds::ALL && except.is_empty() && !reversible {
                true => Effect::Clears(kinds),
                false => Effect::Escapes(kinds, except),
            };
            self.describe(&sanitiser.calls, |symbol| symbol.effect = effect);
            self.describe(&sanitiser.decoders, |symbol| symbol.effect = Effect::Unescapes(kinds));
            let place = self.sanitiser_words.len();
            for word in sanitiser.words.iter() {
                self.sanitiser_words
                    .entry(word.replace('_', "").to_ascii_lowercase())
                    .or_insert((place, sanitiser.kinds));
            }
        }
        for check in &framework.checks {
            let effect = Effect::Checks(check.kinds, check.argument);
            self.describe(&check.calls, |symbol| symbol.effect = effect);
            for (names, limit) in [
                (&check.annotations, Limit::Bounded),
                (&check.patterns, Limit::Pattern),
                (&check.others, Limit::Unknown),
            ] {
                self.limits.extend(self.last_keys(names).into_iter().map(|name| (name, limit)));
            }
            self.check_words.extend(&check.words);
        }
        framework.guards.iter().for_each(|it| self.lexicon.add(it));
        for filters in framework.filters {
            self.site_names.extend(self.last_keys(&filters.signs));
            self.filters.push(filters);
        }
        for route in framework.routes {
            for name in self.last_keys(&route.calls) {
                self.route_calls.entry(name).or_default().push(self.routes.len() as u32);
            }
            for names in [&route.annotations, &route.calls, &route.functions, &route.mounts] {
                self.input_names.extend(self.last_keys(names));
                for name in self.last_keys(names) {
                    self.companions.entry(name).or_default().insert(0);
                }
            }
            for name in self.last_keys(&route.everywhere) {
                self.companions.entry(name).or_default().insert(0);
            }
            if route.starts.is_empty() {
                self.input_names.extend(self.last_keys(&route.groups));
            }
            self.routes.push(route);
        }
        self.settings.extend(framework.settings);
        self.idioms.extend(framework.idioms);
        self.loggers.push(framework.loggers);
    }
}
