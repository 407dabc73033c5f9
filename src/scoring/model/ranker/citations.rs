//! Finds the lines that show a topic.
//!
//! The model counts a topic's words wherever they stand, in strings and tables too. A reason claims
//! more, so it rests on the lowered code: on what the catalogue recognises, on a call that can mean
//! only one thing, or else on names, which it then quotes without saying what the code does.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::flow::{
    Kind, Use, {self},
};
use crate::code::lang::ir::{Op, Program, Term};
use crate::code::lang::{FileFacts, Span, Topic};

const MAX_NAMES_SHOWN: usize = 3;
/// What is called on a database's session, which has nothing to do with a user's.
const TRANSACTION_METHODS: [&str; 9] =
    ["query", "execute", "commit", "rollback", "begin", "add", "merge", "delete", "flush"];

/// What a set of lines shows.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Claim {
    Does(Topic),
    PassesParameters(Kind),
}

/// A name about a topic, where code uses it.
struct Mention {
    line: u32,
    name: String,
    is_called: bool,
}

#[derive(Default)]
pub(super) struct Citations {
    claims: BTreeMap<Claim, BTreeSet<u32>>,
    /// In the order of their lines.
    mentions: BTreeMap<Topic, Vec<Mention>>,
}

impl Citations {
    pub(super) fn of(facts: &FileFacts) -> Citations {
        let mut citations = Citations::default();
        let Some((program, language)) = facts.program.unpack().zip(facts.language()) else {
            return citations;
        };
        citations.add_names(&program);
        citations.mentions.values_mut().for_each(|all| all.sort_by_key(|it| it.line));
        for (found, line) in flow::uses(program, language) {
            let claim = match found {
                Use::Input => Claim::Does(Topic::Input),
                Use::Route => Claim::Does(Topic::Endpoint),
                Use::Sink(kind) => match kind.topic() {
                    Some(topic) => Claim::Does(topic),
                    None => continue,
                },
                Use::ParameterSink(kind) => Claim::PassesParameters(kind),
            };
            citations.claims.entry(claim).or_default().insert(line);
        }
        citations
    }

    fn add_names(&mut self, program: &Program) {
        // For each name, as a call and as a mere name. Most names are strings, and never asked about.
        let mut topics = vec![(None, None); program.names().len()];
        for owner in program.root().subtree().filter(|it| !it.is_leaf()) {
            for (term, is_called) in used_names(owner) {
                let (as_call, as_name) = &mut topics[term.name_id() as usize];
                let (line, name) = (term.line(), || term.last_name());
                if is_called
                    && let Some(topic) =
                        *as_call.get_or_insert_with(|| Topic::shown_by_call(name()))
                {
                    self.claims.entry(Claim::Does(topic)).or_default().insert(line);
                } else if let Some(topic) = *as_name.get_or_insert_with(|| Topic::named_by(name()))
                    && !(topic == Topic::Authentication
                        && TRANSACTION_METHODS.contains(&owner.name()))
                {
                    let mention = Mention { line, name: name().into(), is_called };
                    self.mentions.entry(topic).or_default().push(mention);
                }
            }
        }
    }

    fn lines(&self, claim: Claim, within: Span) -> impl Iterator<Item = u32> {
        let all = self.claims.get(&claim).into_iter();
        all.flat_map(move |lines| lines.range(within.start..=within.end)).copied()
    }

    /// The lines at which the code does what the topic says.
    pub(super) fn doing(&self, topic: Topic, within: Span) -> Vec<u32> {
        self.lines(Claim::Does(topic), within).collect()
    }

    /// The lines at which a parameter reaches a dangerous call of one kind.
    pub(super) fn passing(&self, kind: Kind, within: Span) -> Vec<u32> {
        self.lines(Claim::PassesParameters(kind), within).collect()
    }

    /// A few names about the topic, called ones first, and their lines. One variable that is used
    /// once says too little.
    pub(super) fn naming(&self, topic: Topic, within: Span) -> Option<(Vec<String>, Vec<u32>)> {
        let all = self.mentions.get(&topic)?;
        let all = &all[all.partition_point(|it| it.line < within.start)..];
        let all = &all[..all.partition_point(|it| it.line <= within.end)];
        let called = all.iter().filter(|it| it.is_called);
        if called.clone().next().is_none() && all.first()?.line == all.last()?.line {
            return None;
        }
        let mut names: Vec<String> = Vec::new();
        for Mention { name, .. } in called.chain(all) {
            if names.len() < MAX_NAMES_SHOWN && !names.contains(name) {
                names.push(name.clone());
            }
        }
        let lines = all.iter().filter(|it| names.contains(&it.name)).map(|it| it.line);
        let lines = Vec::from_iter(lines.collect::<BTreeSet<_>>());
        Some((names, lines))
    }
}

/// The names directly under a term that code works with, and whether each is called. Declarations,
/// imports and the entries of a table only list names.
fn used_names(owner: Term<'_>) -> impl Iterator<Item = (Term<'_>, bool)> {
    let only_lists = match owner.op() {
        Op::Parameter | Op::List | Op::Keyed | Op::Case | Op::Class | Op::Function => true,
        Op::Assign => {
            let is_named =
                |it: Term| it.callee().unwrap_or(it).is(Op::Import) || it.as_import().is_some();
            owner.as_assign().is_none_or(|it| is_named(it.value) || it.value.is(Op::Text))
        }
        _ => false,
    };
    let calls = owner.is_call() || owner.is(Op::Annotation);
    let children = owner.children().enumerate().filter(move |_| !only_lists);
    let named = children.map(move |(place, child)| (child, calls && place == 0));
    named.filter(|&(it, is_called)| {
        matches!(it.op(), Op::Name | Op::Field) || is_called && it.is(Op::Type)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::project::load::parse;

    /// Each topic with its lines, and its names if it rests on those.
    #[track_caller]
    fn check(path: &str, code: &str, expected: &[&str]) {
        let facts = parse(crate::code::lang::language_of(path).unwrap(), code.as_bytes()).unwrap();
        let (citations, whole) = (Citations::of(&facts), Span { start: 1, end: facts.lines });
        let show = |topic: Topic| match &citations.doing(topic, whole)[..] {
            [] => citations.naming(topic, whole).map(|it| format!("{} {it:?}", topic.key())),
            lines => Some(format!("{} {lines:?}", topic.key())),
        };
        assert_eq!(Topic::all().filter_map(show).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn strings_and_tables_show_nothing() {
        check("a.php", "<?php $icons = ['login.svg',\n'logout.svg', 'html' => 'xml'];", &[]);
        #[cfg(feature = "javascript")]
        check(
            "a.js",
            "import Login from './login.svg';\nconst all = { html: 'xml',\nlogin: Login };",
            &[],
        );
    }

    #[test]
    fn input_is_cited_where_a_source_is_read() {
        let code = "<?php function f(Request $request, $container) {
            $a = $container->getParameter('a');
            return $request->query->get('b'); }";
        check("a.php", code, &["input [3]"]);
        let code = "class A { void f(HttpServletRequest request, Method method) {
            method.getParameterTypes();
            request.getParameter(\"a\"); } }";
        check("A.java", code, &["input [3]"]);
    }

    #[test]
    fn a_name_with_several_meanings_needs_the_catalogue() {
        check("a.php", "<?php $pattern->exec($a);\n$page->query($a);", &[]);
        check("a.php", "<?php exec($a);\n$pdo->query($a);", &["sql [2]", "commands [1]"]);
        check("a.php", "<?php $session->add($a);\n$session->commit();", &[]);
        check("a.php", "<?php require_once 'b.php';", &["evaluation [1]"]);
        check("A.java", "class A { void f() { Charset.forName(a); } }", &[]);
    }

    #[test]
    fn names_are_quoted_if_called_or_used_on_several_lines() {
        check("a.php", "<?php f($password);", &[]);
        let cited = r#"authentication (["$password"], [1, 2])"#;
        check("a.php", "<?php f($password);\ng($password);", &[cited]);
        check("a.php", "<?php\n$a->checkLogin();", &[r#"authentication (["checkLogin"], [2])"#]);
    }

    #[test]
    fn a_parameter_is_cited_at_the_dangerous_call() {
        let facts = crate::scoring::model::fake::php(
            "function f($a, $b) {\n$b->select($a);\nunlink($a); }",
        );
        let (citations, whole) = (Citations::of(&facts), Span { start: 1, end: 3 });
        assert_eq!(citations.passing(Kind::Path, whole), [3]);
        assert!(citations.passing(Kind::Sql, whole).is_empty());
    }
}
