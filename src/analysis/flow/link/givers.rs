//! The functions that may return input which they are not given. Only calls of these need a
//! summary when their arguments hold none.

use foldhash::HashSet;

use super::callers::COMMON_FROM;
use super::{List, Module, Question, View};
use crate::analysis::flow::key::Key;
use crate::code::lang::Interface;
use crate::code::lang::ir::{Op, Term};

/// Wrappers around wrappers are followed this far, within a file and again across files.
const ROUNDS: usize = 4;

/// Fills in `givers` and `relays`, given the functions that read input.
pub(crate) fn note_givers(interface: &mut Interface, module: &Module, readers: &[u32]) {
    let (mut givers, mut relays, mut returned) = (Vec::new(), Vec::new(), Vec::new());
    for function in module.functions[1..].iter().map(|it| module.program.at(it.index)) {
        let name = module.key(function);
        let values =
            function.own_subtree().filter(|it| it.is(Op::Return)).filter_map(Term::operand);
        returned.clear();
        returned.extend(values.flat_map(Term::subtree));
        if returned.is_empty() {
            continue;
        }
        givers.extend(readers.binary_search(&function.index).is_ok().then_some(name));
        let variables = returned.iter().filter(|it| it.is(Op::Name)).map(|it| it.name_id());
        let variables: Vec<_> = variables.take(8).collect();
        let is_returned = |it: &Term| {
            it.is(Op::Assign)
                && it.subtree().skip(1).take(2).any(|it| variables.contains(&it.name_id()))
        };
        let assigned =
            function.own_subtree().filter(is_returned).flat_map(|it| it.subtree().take(64));
        let calls = returned.iter().copied().chain(assigned).filter(|it| it.is(Op::Call));
        relays.extend(calls.filter_map(Term::callee).map(|callee| [name, module.key(callee)]));
    }
    relays.sort_unstable();
    relays.dedup();
    let mut givers: HashSet<_> = givers.into_iter().collect();
    for _ in 0..if givers.is_empty() { 0 } else { ROUNDS } {
        let new = relays.iter().filter(|[_, callee]| givers.contains(callee));
        givers.extend(Vec::from_iter(new.map(|[function, _]| *function)));
    }
    relays.retain(|[function, _]| !givers.contains(function));
    let mut givers = Vec::from_iter(givers);
    givers.sort_unstable();
    interface.givers = givers.into_iter().collect();
    interface.relays = relays.into_iter().flatten().collect();
}

impl<'p> View<'p> {
    /// Whether a file's function of this name is one.
    pub(crate) fn may_give_input(self, file: u32, name: Key) -> bool {
        self.ask(Question::Givers(self.path(file)));
        self.givers().contains(&(file, name)) || self.linker.catalogue.has_own_input()
    }

    /// Each with its file.
    pub(super) fn givers(self) -> &'p HashSet<(u32, Key)> {
        self.linker.givers.get_or_init(|| self.linker.view().all_givers())
    }

    fn all_givers(self) -> HashSet<(u32, Key)> {
        let files = || self.linker.sources.iter().map(|source| source.interface).zip(0..);
        let own = files().flat_map(|(it, file)| it.givers.iter().map(move |name| (file, name)));
        let mut new: Vec<_> = own.collect();
        let mut all: HashSet<_> = new.iter().copied().collect();
        for _ in 0..ROUNDS {
            // A common name would make a giver of much of the project.
            let is_telling =
                |name: &Key| self.holders(List::Implements, *name).len() <= COMMON_FROM;
            let names: HashSet<_> = new.drain(..).map(|it| it.1).filter(is_telling).collect();
            for (interface, file) in files().filter(|_| !names.is_empty()) {
                let relays = interface.relays.pairs().filter(|[_, callee]| names.contains(callee));
                new.extend(relays.map(|[name, _]| (file, name)).filter(|&it| all.insert(it)));
            }
        }
        all
    }
}
