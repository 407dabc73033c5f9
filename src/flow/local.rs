//! What one file shows by itself: the interface that others link to, and the model's signals.

use super::catalogue::Catalogue;
use super::eval::{Summaries, analyse};
use super::link::{At, Linker, Module, interface_of, note_givers};
use super::routes::{handler_of, shapes_routes};
use super::taint::{Taint, mark};
use crate::lang::ir::{Op, Term, digest};
use crate::lang::{self, Count, FileFacts, Interface, Syntax};

/// A file's facts, with its program and what flows within its functions.
pub(crate) fn facts(syntax: &Syntax) -> FileFacts {
    let mut facts = lang::facts(syntax);
    add_flows(&mut facts, syntax);
    // They are not cached, and facts are the same from the cache as from the text.
    facts.units.iter_mut().for_each(|unit| unit.bytes = 0..0);
    facts
}

fn add_flows(facts: &mut FileFacts, syntax: &Syntax) {
    let ((program, offsets), catalogue) = (lang::lower(syntax), Catalogue::bundled());
    facts.program = program.pack();
    let module = Module::new(program, syntax.language, catalogue);
    let code = digest((&facts.extension, &facts.program));
    facts.interface = Interface { code, ..interface_of(&module) };
    // What was left out may read input.
    let mut readers = Vec::from_iter(module.program.too_deep.map(|_| 0));
    let has_setter_input = module.has_setter_input();

    let no_links = Interface::default();
    let linker = Linker::alone(module, &no_links, catalogue);
    let view = linker.view();
    let Some(scope) = view.scope(0) else { return };
    let (module, summaries) = (scope.module, Summaries::default());
    let is_notable = module.notable_names();
    let mut tainted_calls = Vec::new();
    for function in &module.functions {
        let (term, scope) = (module.program.at(function.index), scope.in_class(function.class));
        let is_known = |it: &Term| is_notable[it.name_id() as usize] && !it.is(Op::Text);
        let mut notable = term.own_subtree().filter(is_known).peekable();
        let is_default = module.is_default_export(term);
        if notable.peek().is_none() && !is_default && !has_setter_input {
            continue;
        }
        let registers = |it: Term| {
            module.api().routes.iter().any(|entry| entry.everywhere.has(it.name()))
                || it.index > 0 && shapes_routes(scope, module.program.at(it.index - 1))
        };
        let is_handler = handler_of(scope, term).is_some();
        facts.interface.has_routes |= is_handler || notable.any(registers);
        let analysis = analyse(view, At { file: 0, index: function.index }.into(), &summaries);
        readers.extend((analysis.reads_input || is_handler).then_some(function.index));
        // Stored models weigh these counts as calls that request input, or a parameter, reaches.
        let is_call = |taint: &Taint| !taint.has(mark::STORED | mark::ENDS_AT_RETURN);
        let input_sinks = analysis.found.iter().filter(|it| is_call(&it.taint)).map(|it| it.sink);
        let hits = analysis.summary.hits.iter();
        let parameter_sinks = hits.filter(|it| is_call(&it.taint)).map(|it| it.sink);
        for (count, mut sinks) in [
            (Count::InputFlows, input_sinks.collect::<Vec<_>>()),
            (Count::ParameterFlows, parameter_sinks.collect()),
        ] {
            sinks.sort_unstable();
            sinks.dedup();
            sinks.into_iter().for_each(|sink| facts.count_at(offsets[sink.index as usize], count));
        }
        tainted_calls.extend(analysis.tainted_calls);
    }
    note_givers(&mut facts.interface, module, &readers);
    facts.interface.readers = readers.into_iter().collect();
    tainted_calls.sort_unstable();
    tainted_calls.dedup();
    let calls = tainted_calls.into_iter().map(|index| module.program.at(index));
    facts.add_tainted_calls(
        calls.map(|call| (offsets[call.index as usize], call.line(), call.last_name())),
    );
}
