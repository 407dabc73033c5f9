//! The lines of one file at which the catalogue recognises something, whether or not input flows.

use super::catalogue::entry::Sink;
use super::catalogue::{Catalogue, Effect};
use super::eval::{Summaries, analyse};
use super::kind::Kind;
use super::link::{At, Linker, Module};
use super::routes::{Registration, handler_of};
use crate::lang::ir::{Op, Program, Term};
use crate::lang::{Interface, Language};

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

/// Each use with its line, in no order.
pub(crate) fn uses(program: Program, language: &'static Language) -> Vec<(Use, u32)> {
    let (catalogue, no_links) = (Catalogue::bundled(), Interface::default());
    let linker = Linker::alone(Module::new(program, language, catalogue), &no_links, catalogue);
    let view = linker.view();
    let Some(scope) = view.scope(0) else { return Vec::new() };
    let (module, summaries) = (scope.module, Summaries::default());
    let (is_notable, mut found) = (module.notable_names(), Vec::new());
    for function in &module.functions {
        let (term, scope) = (module.program.at(function.index), scope.in_class(function.class));
        if !term.own_subtree().any(|it| is_notable[it.name_id() as usize]) {
            continue;
        }
        let routes = term.own_subtree().filter(|&it| Registration::of(scope, it).is_some());
        let routes = routes.filter_map(Term::callee).chain(handler_of(scope, term).map(|_| term));
        found.extend(routes.map(|it| (Use::Route, it.line())));

        let analysis = analyse(view, At { file: 0, index: function.index }.into(), &summaries);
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
    found
}

/// As in `request.Header.Set(..)`, which builds a request.
fn is_written(module: &Module, part: Term) -> bool {
    let (api, outer) = (module.api(), module.program.at(part.index.saturating_sub(1)));
    outer.is(Op::Field) && api.get(api.on_any(module.key(outer))).effect == Effect::Stores
}

/// Whether the call does what its kind says, whatever its arguments hold.
fn is_certain(sink: &Sink, call: Term) -> bool {
    let is_conditional = !sink.when.is_empty() || sink.first.is_some() || sink.possible;
    let may_be_other_text = sink.kind == Kind::Html && sink.within.is_some();
    !is_conditional && !may_be_other_text && call.arguments().next().is_some()
}
