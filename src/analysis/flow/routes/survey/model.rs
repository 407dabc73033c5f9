//! The name of the model, or the table, that a query is about.

use crate::analysis::flow::catalogue::{Api, Word};
use crate::analysis::flow::link::{Meaning, Scope, Type};
use crate::code::lang::ir::{Call, Op, Term};
use crate::code::lang::{name_parts, without_extension};
use crate::support::path::name_of;

/// Its words in lower case and in the singular, without those of layers and of queries.
pub(super) fn in_name(api: &Api, name: &str) -> Option<String> {
    let words = name_parts(name).map(str::to_ascii_lowercase).take_while(|it| it != "by");
    let is_telling = |word: &String| {
        let sense = api.sense(word);
        word.len() > 2 && ![Word::Layer, Word::Query, Word::Id].iter().any(|&it| sense.is(it))
    };
    let name = words.filter(is_telling).collect::<Vec<_>>().join("_");
    let singular = match name.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => {
            name.strip_suffix('s').filter(|it| !it.ends_with(['s', 'u'])).unwrap_or(&name).into()
        }
    };
    Some(singular).filter(|it| !it.is_empty())
}

/// `UserId` for `getUserId`.
pub(super) fn without_verb<'n>(api: &Api, name: &'n str) -> &'n str {
    let verb =
        name_parts(name).next().filter(|it| it.len() < name.len() && api.sense(it).is(Word::Query));
    verb.and_then(|it| name.strip_prefix(it)).unwrap_or(name).trim_start_matches('_')
}

fn in_sql(api: &Api, text: &str) -> Option<String> {
    let mut words = text
        .split_whitespace()
        .skip_while(|it| !["from", "update"].iter().any(|word| it.eq_ignore_ascii_case(word)));
    in_name(api, words.nth(1)?)
}

pub(super) fn of_query<'p>(scope: Scope<'p>, call: Call<'p>, receiver: Meaning) -> Option<String> {
    let api = scope.module.api();
    let chain: Vec<_> = call.chain().take(12).collect();
    let first = chain.last().copied().unwrap_or(call);
    let by_sql = || {
        let given =
            call.term.arguments().take(3).map(|it| scope.value_of(it).map_or(it, |it| it.1));
        given
            .filter_map(|it| it.subtree().take(4).find_map(Term::text))
            .find_map(|it| in_sql(api, it))
    };
    // As in `query(Note)`, and in `table("notes")` at the start of a chain.
    let by_argument = |call: &Call| {
        let argument = call.term.first_argument()?;
        let is_class = matches!(argument.op(), Op::Name | Op::Field)
            && argument.name().starts_with(char::is_uppercase)
            && argument.name().contains(char::is_lowercase)
            && matches!(scope.constant(argument).of, Type::Class(_) | Type::Unknown)
            && !api.sense(argument.name()).ends(Word::Id);
        let is_table = argument.is(Op::Text)
            && call.term.arguments().count() == 1
            && call.term.index != chain[0].term.index
            && call.term.index == first.term.index;
        (is_class || is_table).then(|| in_name(api, argument.name()))?
    };
    let by_type = || {
        let Type::Class(at) = receiver.of else { return None };
        in_name(api, scope.view.term(at)?.name())
    };
    let by_receiver = || {
        let fields = std::iter::successors(first.callee.object(), |it| it.object());
        fields.filter(|it| !it.is(Op::This)).find_map(|it| in_name(api, it.last_name()))
    };
    let by_layer = || {
        let is_of_store = first
            .callee
            .subtree()
            .take(6)
            .any(|it| api.sense(it.name()).ends(Word::Layer) || it.is(Op::This));
        let class = scope.module.class_named(scope.class).map(Term::name);
        let own = class.into_iter().chain([name_of(without_extension(scope.path()))]);
        is_of_store.then(|| own.into_iter().find_map(|it| in_name(api, it)))?
    };
    by_sql()
        .or_else(|| chain.iter().rev().find_map(by_argument))
        .or_else(by_type)
        .or_else(by_receiver)
        .or_else(|| in_name(api, call.name()))
        .or_else(by_layer)
}
