//! What one file shows by itself: the interface that others link to, the model's signals, and the
//! lines at which the catalogue recognises something.

use std::collections::BTreeSet;

use super::catalogue::entry::Sink;
use super::catalogue::{Catalogue, Effect};
use super::eval::{Analysis, Summaries, analyse, may_leak};
use super::key::Key;
use super::kind::Kind;
use super::link::{Linker, Module, Scope, interface_of, note_givers};
use super::routes::{Registration, handler_of, may_shape_routes, shapes_routes};
use super::taint::{Taint, mark};
use crate::code::lang::ir::{Op, Program, Term};
use crate::code::lang::{
    Count, FileFacts, Interface, Language, Syntax, {self},
};

/// A function in which the catalogue may know something, run without the rest of the project.
struct Run<'r> {
    scope: Scope<'r>,
    function: Term<'r>,
    /// Its terms whose names may stand for a source, a sink or a route.
    notable: &'r [Term<'r>],
    is_handler: bool,
    analysis: Analysis,
}

/// Gives each such function of a file to `visit`, and then the file to `finish`.
fn run_alone<T: Default>(
    program: Program,
    language: &'static Language,
    mut visit: impl FnMut(&mut T, Run),
    finish: impl FnOnce(&mut T, &Module),
) -> T {
    let (catalogue, no_links, mut found) =
        (Catalogue::bundled(), Interface::default(), T::default());
    let linker = Linker::alone(Module::new(program, language, catalogue), &no_links, catalogue);
    let Some(scope) = linker.view().scope(0) else { return found };
    let (module, summaries) = (scope.module, Summaries::default());
    let (is_notable, has_setter_input) = (module.notable_names(), module.has_setter_input());
    for declared in &module.functions {
        let (function, scope) = (module.program.at(declared.index), scope.in_class(declared.class));
        let is_known = |it: &Term| is_notable[it.name_id() as usize] && !it.is(Op::Text);
        let notable = &Vec::from_iter(function.own_subtree().filter(is_known));
        if !notable.is_empty()
            || has_setter_input
            || module.is_default_export(function)
            || module.directed_input(function).is_some()
        {
            let analysis = analyse(scope.view, scope.at(function).into(), &summaries);
            let is_handler = handler_of(scope, function).is_some();
            visit(&mut found, Run { scope, function, notable, is_handler, analysis });
        }
    }
    finish(&mut found, module);
    found
}

/// What a file's facts take from the runs. Terms are known by their indexes.
#[derive(Default)]
struct Signals {
    readers: Vec<u32>,
    views: Vec<u32>,
    has_routes: bool,
    sinks: Vec<(Count, u32)>,
    tainted_calls: Vec<u32>,
}

impl Signals {
    fn add(&mut self, Run { scope, function, notable, is_handler, analysis }: Run) {
        let registers = |it: &Term| {
            scope.module.api().routes_list(|entry| &entry.everywhere, it.name())
                || it.index > 0 && shapes_routes(scope, scope.module.program.at(it.index - 1))
        };
        self.has_routes |= is_handler
            || scope.module.directed_input(function).is_some()
            || notable.iter().any(registers);
        self.readers.extend((analysis.reads_input || is_handler).then_some(function.index));

        let names_template = is_handler
            && scope.module.api().get(scope.module.api().at_path(["<handler>", "return"])).effect
                == Effect::Renders;
        self.views.extend(names_template.then_some(function.index));

        // Stored models weigh these counts as calls that request input, or a parameter, reaches.
        let is_call = |taint: &Taint| !taint.has(mark::STORED | mark::ENDS_AT_RETURN);
        let uses = analysis.found.iter().filter(|it| it.kind.is_injection() && !it.stores);
        let input_sinks = uses.filter(|it| is_call(&it.taint)).map(|it| it.sink);
        let hits = analysis
            .summary
            .hits
            .iter()
            .filter(|it| it.entry.kind.is_injection() && !it.entry.stores);
        let parameter_sinks = hits.filter(|it| is_call(&it.taint)).map(|it| it.sink);
        for (count, mut sinks) in [
            (Count::InputFlows, input_sinks.collect::<Vec<_>>()),
            (Count::ParameterFlows, parameter_sinks.collect()),
        ] {
            sinks.sort_unstable();
            sinks.dedup();
            self.sinks.extend(sinks.into_iter().map(|sink| (count, sink.index)));
        }
        self.tainted_calls.extend(analysis.tainted_calls);
    }

    fn write(&mut self, module: &Module, facts: &mut FileFacts) {
        let program = &module.program;
        self.sinks
            .iter()
            .for_each(|&(count, sink)| facts.count_at(program.at(sink).offset(), count));
        self.tainted_calls.sort_unstable();
        self.tainted_calls.dedup();
        facts.add_tainted_calls(self.tainted_calls.iter().map(|&index| program.at(index)));

        self.link(module, module.language.script_of.is_some(), facts);
    }

    fn link(&mut self, module: &Module, is_template: bool, facts: &mut FileFacts) {
        let (program, api) = (&module.program, module.api());
        // What was left out may read input.
        self.readers.splice(..0, program.too_deep.map(|_| 0));
        let shows = |key: &Key| api.render_names.contains(key) || api.raw_names.contains(key);
        let (may_show, has_outlet) =
            (module.has_any(shows), module.has_any(|it| api.outlets.contains_key(it)));
        let mut roots = self.readers.clone();
        for function in module.functions.iter().map(|it| program.at(it.index)) {
            let is_view = is_template && function.index == 0
                || may_show && function.own_subtree().any(|it| shows(&module.key(it)));
            self.views.extend(is_view.then_some(function.index));
            roots.extend((has_outlet && may_leak(module, function)).then_some(function.index));
        }
        facts.interface = Interface {
            code: facts.program.digest(&facts.extension),
            has_routes: self.has_routes || !is_template && may_shape_routes(module),
            is_template,
            readers: BTreeSet::from_iter(roots).into_iter().collect(),
            views: BTreeSet::from_iter(self.views.drain(..)).into_iter().collect(),
            ..interface_of(module)
        };
        note_givers(&mut facts.interface, module, &self.readers);
    }
}

/// A file's facts, with its program and what flows within its functions.
pub(crate) fn facts(syntax: &Syntax) -> FileFacts {
    let program = lang::lower(syntax);
    let mut facts = FileFacts { program: program.pack(), ..lang::facts(syntax) };
    run_alone(program, syntax.language, Signals::add, |it, module| it.write(module, &mut facts));
    if let Some((code, comments)) = &syntax.translation
        && let Ok(translated) = Syntax::parse(syntax.language, code)
    {
        let program = lang::lower(&translated);
        (facts.program, facts.ignores) = (program.pack(), comments.clone());
        run_alone(program, syntax.language, Signals::add, |it, module| {
            it.link(module, true, &mut facts)
        });
    }
    facts
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Use {
    /// Input is read from the request.
    Input,
    /// A route or its handler is declared.
    Route,
    /// A dangerous call, whatever it is given.
    Sink(Kind),
    /// A dangerous call that is given one of its function's parameters.
    ParameterSink(Kind),
}

/// Each use with its line, in no order, whether or not input flows.
pub(crate) fn uses(program: Program, language: &'static Language) -> Vec<(Use, u32)> {
    run_alone(program, language, add_uses, |_, _| ())
}

fn add_uses(found: &mut Vec<(Use, u32)>, Run { scope, function, is_handler, analysis, .. }: Run) {
    let module = scope.module;
    let routes = function.own_subtree().filter(|&it| Registration::of(scope, it).is_some());
    let routes = routes.filter_map(Term::callee).chain(is_handler.then_some(function));
    found.extend(routes.map(|it| (Use::Route, it.line())));
    let reads = analysis.reads.iter().map(|&index| module.program.at(index));
    found.extend(reads.filter(|&it| !is_written(module, it)).map(|it| (Use::Input, it.line())));
    let mut given: Vec<_> = analysis.summary.hits.iter().map(|it| it.sink.index).collect();
    given.sort_unstable();
    for &(call, entry) in &analysis.sink_calls {
        let (call, sink) = (module.program.at(call), &module.api().sinks[entry as usize]);
        let Some(callee) = call.callee().filter(|_| is_certain(sink, call)) else { continue };
        // An include is a sink of paths, though what it does is to load code.
        let known = module.api().get(module.api().at_path([callee.name()]));
        let kind = if known.effect == Effect::Includes { Kind::Code } else { sink.kind };
        found.push((Use::Sink(kind), callee.line()));
        if given.binary_search(&callee.index).is_ok() {
            found.push((Use::ParameterSink(sink.kind), callee.line()));
        }
    }
}

/// As in `request.Header.Set(..)`, which builds a request.
fn is_written(module: &Module, part: Term) -> bool {
    let (api, outer) = (module.api(), module.program.at(part.index.saturating_sub(1)));
    outer.is(Op::Field)
        && matches!(
            api.get(api.on_any(module.key(outer))).effect,
            Effect::Stores | Effect::Collects
        )
}

/// Whether the call does what its kind says, whatever its arguments hold.
fn is_certain(sink: &Sink, call: Term) -> bool {
    let is_conditional = !sink.when.is_empty() || sink.first.is_some() || sink.possible;
    let may_be_other_text = sink.kind == Kind::Html && sink.within.is_some();
    !is_conditional && !may_be_other_text && call.arguments().next().is_some()
}
