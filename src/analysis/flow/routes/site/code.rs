//! Reads what a file of code sets for a whole application.

use super::{Part, Rule, Site};
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::catalogue::access::Filters;
use crate::analysis::flow::catalogue::entry::Names;
use crate::analysis::flow::link::{Scope, Type};
use crate::analysis::flow::routes::address::{spelling, texts};
use crate::analysis::flow::routes::files::is_filter_file;
use crate::analysis::flow::routes::guard::Guard;
use crate::analysis::flow::routes::guards::Guards;
use crate::analysis::flow::routes::judge::Judge;
use crate::analysis::flow::routes::recognise::is_method;
use crate::code::lang::ir::{DEFAULT_EXPORT, Op, Term};

struct Reader<'p, 'j> {
    scope: Scope<'p>,
    judge: &'j Judge,
    parts: Vec<Part>,
    /// Each with the function that has it.
    scopes: Vec<(Term<'p>, Vec<String>)>,
    chains: Vec<(Term<'p>, Vec<Rule>)>,
}

pub(in crate::analysis::flow::routes) fn in_code(scope: Scope, judge: &Judge) -> Vec<Site> {
    let (module, mut reader) = (
        scope.module,
        Reader { scope, judge, parts: Vec::new(), scopes: Vec::new(), chains: Vec::new() },
    );
    if is_filter_file(module.api(), scope.path()) {
        reader.read_filter_file();
    }
    if module.has_any(|it| module.api().site_names.contains(it)) {
        for function in &module.functions {
            reader.scope = scope.in_class(function.class);
            reader.read_function(module.program.at(function.index));
        }
    }
    for (function, rules) in reader.chains {
        // A function may leave its rules to another.
        let holds = |it: &&(Term, _)| {
            it.0.index == function.index
                || it.0.subtree().any(|it| it.name_id() == function.name_id())
        };
        let scope = reader.scopes.iter().find(holds).map(|it| it.1.clone()).unwrap_or_default();
        reader.parts.push(Part::Chain { scope, rules });
    }
    reader.parts.into_iter().map(|part| Site::new(scope, part)).collect()
}

impl<'p> Reader<'p, '_> {
    fn is(&self, list: fn(&Filters) -> &Names, term: Term) -> bool {
        self.scope.module.api().is_filter(list, term.last_name())
    }

    fn guards_of(&self, middleware: Term<'p>) -> Vec<Guard> {
        let mut guards = Guards::default();
        self.judge.add_middleware(&mut guards, self.scope, middleware);
        guards.all
    }

    /// Those that an argument gives. One that is not in the code may be in the settings.
    fn patterns(&self, argument: Term<'p>) -> Vec<String> {
        let is_other = |it: &String| is_method(it).is_some() || it.is_empty();
        let found: Vec<_> =
            texts(self.scope, argument).into_iter().filter(|it| !is_other(it)).collect();
        if !found.is_empty() || is_method(argument.name()).is_some() {
            return found;
        }
        let source = self.scope.value_of(argument).map_or(argument, |it| it.1);
        let getters = source.subtree().take(12).filter_map(|it| it.name().strip_prefix("get"));
        vec![getters.into_iter().next().map_or("?".into(), |it| format!("${{{it}}}"))]
    }

    fn all_patterns(&self, call: Term<'p>) -> Vec<String> {
        call.arguments().flat_map(|it| self.patterns(it)).collect()
    }

    fn read_function(&mut self, function: Term<'p>) {
        let (mut rules, mut scope) = (Vec::new(), Vec::new());
        for term in function.own_subtree() {
            match term.op() {
                Op::Call => {
                    rules.extend(self.rule(term).map(|it| (term.callee().map(Term::after), it)));
                    if self.is(|it| &it.scopes, term) {
                        let given = term.subtree().filter(|it| {
                            it.index > term.callee().map_or(0, Term::after)
                                && it.is_call()
                                && self.is(|it| &it.matchers, *it)
                        });
                        let inner: Vec<_> = given.flat_map(|it| self.all_patterns(it)).collect();
                        scope.extend(if inner.is_empty() {
                            self.all_patterns(term)
                        } else {
                            inner
                        });
                    }
                    self.read_call(term, function);
                }
                Op::Annotation if self.is(|it| &it.prefixes, term) => self.add_prefix(term),
                Op::Class => self.read_class(term),
                Op::Assign | Op::Keyed => self.read_setting(term),
                _ => {}
            }
        }
        // In a chain of calls, the one that is written first ends first.
        rules.sort_by_key(|it| it.0);
        self.scopes.extend((!scope.is_empty()).then_some((function, scope)));
        self.chains.extend(
            (!rules.is_empty()).then(|| (function, rules.into_iter().map(|it| it.1).collect())),
        );
    }

    fn rule(&mut self, call: Term<'p>) -> Option<Rule> {
        let (scope, callee) = (self.scope, call.callee()?);
        let methods = |call: Term| {
            call.arguments()
                .flat_map(|it| it.subtree().take(8))
                .filter_map(|it| is_method(it.name()))
                .map(String::from)
                .collect()
        };

        if let Some(matcher) = call.receiver().filter(|it| {
            it.is_call() && self.is(|it| &it.matchers, *it) && self.is(|it| &it.verdicts, call)
        }) {
            let patterns = if matcher.first_argument().is_some() {
                self.all_patterns(matcher)
            } else {
                Vec::new()
            };
            let patterns = if patterns.is_empty() { vec!["/**".into()] } else { patterns };
            let is_open = scope.module.sense(callee).has(Word::Open);
            return Some(Rule {
                patterns,
                methods: methods(matcher),
                guard: Guard::chained(scope, call),
                is_open,
            });
        }
        if self.is(|it| &it.matchers, call)
            && call.as_call()?.chain().any(|it| self.is(|it| &it.ignores, it.term))
        {
            let rules = vec![Rule {
                patterns: self.all_patterns(call),
                methods: methods(call),
                guard: Guard::chained(scope, call),
                is_open: true,
            }];
            self.parts.push(Part::Chain {
                scope: vec!["^/".into()],
                rules: rules
                    .into_iter()
                    .filter(|it| !it.patterns.iter().any(|it| it == "?"))
                    .collect(),
            });
            return None;
        }
        let (pattern, filter) = (
            call.first_argument()?,
            call.arguments().nth(1).filter(|_| self.is(|it| &it.pairs, call))?,
        );
        let names = spelling(scope, filter)?;
        let guard = Guard {
            is_named_by_value: false,
            ..Guard::new(scope, filter, names.split(['[', ',']).next()?)
        };
        let patterns = self.patterns(pattern);
        let is_open = scope.module.api().sense(names.split(',').next()?).has(Word::Open);
        let is_address = patterns.iter().all(|it| it.starts_with(['/', '$', '?']));
        (is_address && (is_open || patterns[0] != "?")).then(|| Rule {
            patterns,
            methods: Vec::new(),
            guard,
            is_open,
        })
    }

    fn read_call(&mut self, call: Term<'p>, function: Term<'p>) {
        if self.is(|it| &it.prefixes, call) {
            self.add_prefix(call);
        } else if let Some(prefix) = self.dispatched(call) {
            self.parts.push(Part::Prefix {
                prefix: prefix.into(),
                except: Vec::new(),
                folder: None,
                is_outer: false,
            });
        } else if self.is(|it| &it.installs, call) {
            self.read_install(call, function);
        } else if self.is(|it| &it.aliases, call) {
            match call.first_argument().filter(|it| it.is_map()) {
                Some(map) => self.add_aliases(map),
                None => {
                    let group =
                        call.first_argument().and_then(Term::text).unwrap_or(call.last_name());
                    let guards = call
                        .arguments()
                        .filter(|it| !it.is(Op::Text))
                        .flat_map(|it| self.guards_of(it))
                        .collect();
                    self.parts.push(Part::Alias { name: group.into(), guards, is_whole: false });
                }
            }
        }
    }

    fn dispatched(&self, call: Term<'p>) -> Option<&'p str> {
        let prefix =
            call.arguments().filter_map(Term::text).find_map(|it| it.strip_suffix("/*"))?;
        call.arguments()
            .flat_map(Term::subtree)
            .any(|it| self.is(|it| &it.dispatchers, it))
            .then_some(prefix)
    }

    /// Its patterns are given by the calls that are chained to it, or else by those that follow it.
    fn read_install(&mut self, call: Term<'p>, function: Term<'p>) {
        let later = function.own_subtree().filter(|it| it.is_call() && it.index != call.index);
        let chained = |it: &Term| {
            it.as_call().is_some_and(|it| {
                it.chain()
                    .find(|it| self.is(|it| &it.installs, it.term))
                    .is_some_and(|it| it.term.index == call.index)
            })
        };
        let mut settings: Vec<_> = later.clone().filter(chained).collect();
        if settings.is_empty() {
            let following = later.filter(|it| {
                it.index >= call.after()
                    || it.after() <= call.index && call.last_name().starts_with("set")
            });
            settings.extend(following.take_while(|it| {
                it.index < call.index
                    || !it.subtree().any(|it| it.is_call() && self.is(|it| &it.installs, it))
            }));
        }
        let given = |list| {
            Vec::from_iter(
                settings
                    .iter()
                    .filter(|it| self.is(list, **it))
                    .flat_map(|it| self.all_patterns(*it)),
            )
        };
        let (only, except) = (given(|it| &it.includes), given(|it| &it.excludes));
        let guards = call.first_argument().map(|it| self.guards_of(it)).unwrap_or_default();
        self.add_filter(guards, only, except, false);
    }

    fn add_filter(
        &mut self,
        mut guards: Vec<Guard>,
        only: Vec<String>,
        except: Vec<String>,
        is_for_files: bool,
    ) {
        // A container takes `/a/*` for all that lies below `/a`.
        let widened = |it: &String| {
            it.strip_suffix('*')
                .filter(|it| !it.ends_with('*') && !it.contains(':'))
                .map_or(it.clone(), |it| format!("{it}**"))
        };
        for guard in &mut guards {
            if guard.only.is_empty() {
                guard.only.extend(only.iter().map(widened));
            }
            guard.except.extend(except.iter().cloned());
        }
        guards.retain(Guard::is_about_caller);
        self.parts.extend((!guards.is_empty()).then_some(Part::Filter { guards, is_for_files }));
    }

    fn read_class(&mut self, class: Term<'p>) {
        let marks = || class.children().filter(|it| matches!(it.op(), Op::Type | Op::Annotation));
        let is_bound = |annotation: Term<'p>| {
            let Some(Type::Class(at)) = annotation.callee().map(|it| self.scope.constant(it).of)
            else {
                return false;
            };
            self.scope
                .view
                .term(at)
                .is_some_and(|it| it.annotations().any(|it| self.is(|it| &it.bindings, it)))
        };
        if marks().any(|it| self.is(|it| &it.classes, it)) && !class.annotations().any(is_bound) {
            let patterns = class
                .annotations()
                .filter(|it| self.is(|it| &it.classes, *it))
                .flat_map(Term::arguments);
            let only = patterns
                .flat_map(|it| texts(self.scope, it))
                .filter(|it| it.starts_with('/'))
                .collect();
            let mut guards = Guards::default();
            self.judge.add_declared(&mut guards, self.scope, class);
            self.add_filter(guards.all, only, Vec::new(), false);
        }
    }

    fn read_setting(&mut self, term: Term<'p>) {
        let (api, name) = (self.scope.module.api(), term.target().unwrap_or(term).name());
        let name = self.scope.semantics().bare(name);
        let Some(value) =
            term.keyed_value().or(term.as_assign().map(|it| it.value)).filter(|it| it.is(Op::List))
        else {
            return;
        };
        if api.is_filter(|it| &it.aliases, name) {
            self.add_aliases(value);
        } else if api.is_filter(|it| &it.defaults, name) {
            let guards = value.children().filter_map(|it| self.named_guard(it, true)).collect();
            self.parts.push(Part::Alias { name: name.into(), guards, is_whole: true });
        } else if api.is_filter(|it| &it.globals, name) {
            let guards = value.children().filter_map(|it| self.named_guard(it, false)).collect();
            self.add_filter(guards, Vec::new(), Vec::new(), false);
        }
    }

    /// A class that a string names by its path. Most middleware that every request passes refuses
    /// none, so there a name must say that it demands something.
    fn named_guard(&self, path: Term<'p>, is_for_access: bool) -> Option<Guard> {
        let name = crate::code::lang::ir::last_segment(path.text()?);
        let sense = self.scope.module.api().sense(name);
        let is_guard = !sense.has(Word::Open) && (is_for_access || sense.has(Word::Challenge));
        is_guard.then(|| Guard { is_named_by_value: false, ..Guard::new(self.scope, path, name) })
    }

    fn add_aliases(&mut self, map: Term<'p>) {
        for entry in map.children_of(Op::Keyed) {
            let Some(value) = entry.keyed_value() else { continue };
            let is_whole = value
                .object()
                .is_some_and(|it| matches!(self.scope.constant(it).of, Type::Class(_)))
                || matches!(self.scope.constant(value).of, Type::Class(_));
            self.parts.push(Part::Alias {
                name: entry.name().into(),
                guards: self.guards_of(value),
                is_whole,
            });
        }
    }

    fn add_prefix(&mut self, call: Term<'p>) {
        let Some(first) = call.first_argument() else { return };
        let prefix = spelling(self.scope, first.keyed_value().unwrap_or(first))
            .unwrap_or_else(|| "*".into());
        let options = call.subtree().filter(|it| {
            it.is(Op::Keyed) && self.scope.module.api().is_filter(|it| &it.excludes, it.name())
        });
        let except = options.flat_map(|it| texts(self.scope, it)).collect();
        self.parts.push(Part::Prefix { prefix, except, folder: None, is_outer: false });
    }

    fn read_filter_file(&mut self) {
        let (scope, root) = (self.scope, self.scope.module.program.root());
        let is_it =
            |it: Term| it.name() == DEFAULT_EXPORT || scope.module.sense(it).is(Word::Method);
        let mut guards = Guards::default();
        for statement in root.body().into_iter().flat_map(Term::children) {
            match statement.as_assign() {
                Some(assign) if is_it(assign.target) => {
                    self.judge.add_middleware(&mut guards, scope, assign.value)
                }
                None if statement.is(Op::Function) && is_it(statement) => {
                    self.judge.add_declared(&mut guards, scope, statement)
                }
                _ => {}
            }
        }
        let listed = root.own_subtree().filter(|it| {
            it.is(Op::Keyed) && scope.module.api().is_filter(|it| &it.includes, it.name())
        });
        let (mut only, mut except) = (Vec::new(), Vec::new());
        for pattern in listed.flat_map(|it| texts(scope, it)) {
            // As in `/((?!api|static).*)`.
            match pattern
                .split_once("(?!")
                .and_then(|it| Some((it.0.trim_end_matches('('), it.1.rsplit_once(").*")?.0)))
            {
                Some((start, spared)) => except.extend(
                    spared
                        .split('|')
                        .filter(|it| it.starts_with(char::is_alphanumeric))
                        .map(|it| format!("{start}{it}**")),
                ),
                None => only.push(pattern),
            }
        }
        only.retain(|_| except.is_empty());
        self.add_filter(guards.all, only, except, true);
    }
}
