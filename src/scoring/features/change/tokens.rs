//! The tokens of a term: its names and their words, its shape, and what the catalogue calls it.
//!
//! Models store these spellings, so a token never changes its meaning.

use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::outline::Outline;
use crate::analysis::flow::catalogue::Api;
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::{Defence, guard_in, is_string_in};
use crate::code::lang::ir::{Assign, AssignKind, Op, Term};
use crate::code::lang::name_parts;

/// Words are cut to this length, so that `sanitise` and `sanitized` are one.
const STEM_LETTERS: usize = 6;
const MAX_WORDS: usize = 12;
const SEARCHED_TERMS: usize = 30;
const MAX_NAME_BYTES: usize = 40;
/// Longer strings are prose, which may speak of permissions without being one.
const MAX_GUARD_BYTES: usize = 60;

/// The token of a test that ends the function.
pub(super) const EXITS: &str = "if exits";

pub(super) struct Token {
    pub(super) text: String,
    pub(super) line: u32,
}

/// A defence that the catalogue knows, in a place where it surely acts as one.
pub(crate) struct Known {
    pub(crate) defence: Defence,
    /// Empty for a guard that is known only by how it refuses, or by a string, which may be a secret.
    pub(crate) name: String,
    pub(crate) lines: RangeInclusive<u32>,
    /// Otherwise it is declared, as an annotation is, or it gives a value.
    pub(super) is_statement: bool,
    /// How many it takes up.
    pub(super) statements: usize,
    /// Those that it was given.
    pub(super) variables: Vec<String>,
}

pub(super) struct Tokeniser<'t, 'p> {
    outline: &'t Outline<'p>,
    /// The hashes of the changed terms that the other side has too.
    others: &'t HashSet<u64>,
    pub(super) tokens: Vec<Token>,
    pub(super) known: Vec<Known>,
    pub(super) defences: HashSet<Defence>,
}

/// The token of whatever is a defence of this kind, wherever it stands.
pub(super) fn token_of(defence: Defence) -> &'static str {
    match defence {
        Defence::Guard => "is:guard",
        Defence::Sanitiser => "is:sanitiser",
        Defence::Check => "is:check",
    }
}

fn is_route(term: Term) -> bool {
    term.text().is_some_and(|text| text.starts_with('/'))
}

pub(super) fn is_defence(token: &str) -> bool {
    token.starts_with("is:")
}

pub(crate) fn stems(name: &str) -> impl Iterator<Item = String> {
    let is_word = |part: &&str| part.len() > 1 && !part.as_bytes()[0].is_ascii_digit();
    name_parts(name).filter(is_word).take(MAX_WORDS).map(|word| {
        let singular = word.strip_suffix('s').filter(|it| it.len() > 2 && !it.ends_with('s'));
        let word = singular.unwrap_or(word);
        word[..word.len().min(STEM_LETTERS)].to_ascii_lowercase()
    })
}

/// The coarser tokens of a helper: its words, and the catalogue's.
pub(super) fn names_in<'p>(api: &Api, terms: impl Iterator<Item = Term<'p>>) -> Vec<String> {
    let mut tokens = Vec::new();
    for term in terms {
        tokens.extend(stems(term.name()).map(|stem| format!("word:{stem}")));
        match (term.op(), term.callee()) {
            (Op::Call | Op::New | Op::Annotation, Some(callee)) => {
                tokens.extend(api.defence_called(callee).map(|it| token_of(it).into()));
                tokens.extend(api.is_sink(callee).then(|| "is:sink".into()));
            }
            (Op::Text, _) => {
                let marks = term.name().chars().filter(char::is_ascii_punctuation).take(MAX_WORDS);
                tokens.extend(marks.map(|mark| format!("mark:{mark}")));
            }
            (Op::Name | Op::Field | Op::Block | Op::Other, _) => {}
            (op, _) => tokens.push(format!("op:{}", op.token())),
        }
    }
    tokens
}

impl<'t, 'p> Tokeniser<'t, 'p> {
    pub(super) fn new(outline: &'t Outline<'p>, others: &'t HashSet<u64>) -> Self {
        Tokeniser {
            outline,
            others,
            tokens: Vec::new(),
            known: Vec::new(),
            defences: HashSet::default(),
        }
    }

    fn push(&mut self, term: Term<'p>, parts: &[&str]) {
        self.tokens.push(Token { text: parts.concat(), line: term.line() });
    }

    fn words(&mut self, term: Term<'p>, prefix: &str, name: &str) {
        stems(name).for_each(|stem| self.push(term, &[prefix, &stem]));
    }

    fn whole(&mut self, term: Term<'p>, prefix: &str, name: &str) {
        if !name.is_empty() && name.len() <= MAX_NAME_BYTES {
            self.push(term, &[prefix, &name.replace(['_', '$'], "").to_ascii_lowercase()]);
        }
    }

    fn defence(&mut self, term: Term<'p>, defence: Defence) {
        self.push(term, &[token_of(defence)]);
        self.defences.insert(defence);
    }

    fn know(&mut self, term: Term<'p>, defence: Defence, name: &'p str, place: &str) {
        self.push(term, &[token_of(defence), " known ", place]);
        let variables =
            term.subtree().take(SEARCHED_TERMS).filter(|&it| self.outline.is_variable(it));
        self.defences.insert(defence);
        self.known.push(Known {
            defence,
            // What follows is an argument, as in `token:1234`.
            name: name.split(':').next().unwrap_or("").into(),
            lines: term.lines(),
            is_statement: self.outline.is_statement(term),
            statements: term
                .subtree()
                .map(|it| self.outline.statement_of(it))
                .collect::<HashSet<_>>()
                .len(),
            variables: variables.map(|it| it.name().into()).collect(),
        });
    }

    /// Whether the other side has it too.
    fn stays(&self, term: Term) -> bool {
        !self.outline.is_changed(term) || self.others.contains(&self.outline.hash(term))
    }

    pub(super) fn add(&mut self, term: Term<'p>) {
        let (outline, name) = (self.outline, term.name());
        let is_tested = outline.is_in_condition(term);
        match term.op() {
            Op::Name | Op::Field | Op::Import | Op::Type if outline.is_callee(term) => {
                self.callee(term);
            }
            Op::Name | Op::Field | Op::Import | Op::Type | Op::Keyed | Op::Function => {
                self.name(term);
            }
            Op::Text => self.text(term),
            Op::Literal => self.literal(term),
            Op::If => self.branch(term),
            Op::Call | Op::New => self.call(term),
            Op::Annotation => self.annotation(term),
            Op::Assign => self.assignment(term),
            Op::Cast => self.cast(term),
            Op::Operator | Op::Not | Op::And | Op::Or if is_tested => {
                self.push(term, &["if-op:", term.op().token(), name]);
            }
            Op::Block | Op::Other | Op::This | Op::Class => return,
            op => self.push(term, &["op:", op.token(), name]),
        }
        let parent = outline.parent(term);
        if parent.is_call()
            && !outline.is_callee(term)
            && parent.callee().is_some_and(|it| self.stays(it))
        {
            self.push(term, &["argument"]);
            self.whole(term, "argument-of:", parent.last_name());
        }
        if matches!(parent.op(), Op::And | Op::Or) && parent.children().any(|it| self.stays(it)) {
            self.push(term, &["operand-of:", parent.op().token()]);
        }
        if parent.is(Op::List) && parent.children().take(MAX_WORDS).any(|it| self.stays(it)) {
            self.push(term, &["element:", term.op().token()]);
        }
    }

    fn name(&mut self, term: Term<'p>) {
        let name = if term.is(Op::Keyed) { term.name() } else { term.last_name() };
        self.words(term, "word:", name);
        if self.outline.is_in_condition(term) {
            self.words(term, "if:", name);
        }
        if !term.is(Op::Name) {
            self.whole(term, "name:", name);
        }
        if let Some(value) = term.keyed_value() {
            self.setting(term, name, value);
        }
        self.guard_name(term, name);
    }

    fn guard_name(&mut self, term: Term<'p>, name: &'p str) {
        let api = self.outline.api;
        let is_guard = api.is_guard(name);
        let guards_route =
            self.is_middleware(term) && (is_guard || api.is_guard_as_middleware(name));
        if is_guard || guards_route {
            self.defence(term, Defence::Guard);
        }
        if guards_route {
            let is_option = term.is(Op::Text) && self.outline.parent(term).is(Op::Keyed);
            self.know(term, Defence::Guard, if is_option { "" } else { name }, "middleware");
        }
        // Other parents with such words, such as `Authenticator`, say what a class is.
        let only_guards = || api.idioms(|it| &it.guard_parents).any(|it| name.ends_with(it));
        if is_guard && only_guards() && self.outline.parent(term).is(Op::Class) {
            self.know(term, Defence::Guard, name, "parent");
        }
    }

    /// Whether it is given to a router, or to a route before its handler.
    fn is_middleware(&self, term: Term<'p>) -> bool {
        let (outline, api) = (self.outline, self.outline.api);
        let mut given = if outline.is_callee(term) { outline.parent(term) } else { term };
        while matches!(outline.parent(given).op(), Op::List | Op::Keyed) {
            given = outline.parent(given);
        }
        let call = outline.parent(given);
        let is_before_handler = || {
            call.first_argument().is_some_and(is_route)
                && given.after() < call.after()
                && !term.is(Op::Text)
        };
        // As in `use("/auth", auth)`.
        let may_be_router =
            || call.first_argument().is_some_and(is_route) && given.after() == call.after();
        call.is(Op::Call)
            && !outline.is_callee(given)
            && !is_route(term)
            && (api.adds_middleware(call.last_name()) && !may_be_router()
                || api.declares_route(call.last_name()) && is_before_handler())
    }

    fn callee(&mut self, term: Term<'p>) {
        let (api, name) = (self.outline.api, term.last_name());
        self.whole(term, "call:", name);
        self.words(term, "word:", name);
        self.words(term, "called:", name);
        let call = self.outline.parent(term);
        let place = match () {
            () if self.outline.is_in_condition(term) => "tested",
            () if self.outline.is_statement(call) => "statement",
            () => "value",
        };
        self.words(term, &[place, ":"].concat(), name);
        let defence = api.defence_called(term);
        match defence {
            Some(Defence::Guard) | None => self.guard_name(term, name),
            Some(defence) => self.defence(term, defence),
        }
        if let Some(defence) = defence {
            self.push(term, &[token_of(defence), " ", place]);
        }
        if api.is_sink(term) {
            self.push(term, &["is:sink"]);
        }
    }

    fn call(&mut self, term: Term<'p>) {
        let Some(callee) = term.callee() else { return };
        let (api, name) = (self.outline.api, term.last_name());
        let is_statement = self.outline.is_statement(term);
        self.push(term, &[if is_statement { "call statement" } else { "call" }]);
        let is_guard = |it: Term| api.is_guard(it.name()) || api.is_guard_as_middleware(it.name());
        let given = term.arguments().filter(|it| !is_route(*it)).flat_map(Term::subtree);
        if api.covers_routes(name) && given.take(SEARCHED_TERMS).any(is_guard) {
            self.push(term, &["shared guard"]);
        }
        if is_statement && !self.stays(callee) {
            self.guard_statement(term);
        }
        let is_value = |it: &Term| !matches!(it.op(), Op::Text | Op::Literal | Op::This);
        let receiver = callee.object();
        let mut given = term.arguments().chain(receiver).filter(is_value);
        let parent = self.outline.parent(term);
        // As in `name = escape(name)`, whose removal leaves the variable as it came.
        let target =
            parent.as_assign().filter(|it| it.kind() == AssignKind::Sets).map(|it| it.target);
        let is_target =
            |it| target.is_some_and(|target| self.outline.hash(target) == self.outline.hash(it));
        let is_reassigned = given.clone().any(is_target);
        if !is_statement && !self.stays(callee) && (is_reassigned || given.any(|it| self.stays(it)))
        {
            self.push(term, &[if is_reassigned { "reassigns" } else { "wraps" }]);
            self.whole(term, "wrapper:", name);
            self.words(term, "wraps:", name);
            if api.escapes(callee) {
                self.know(term, Defence::Sanitiser, name, "wrapper");
            }
        }
    }

    fn guard_statement(&mut self, statement: Term<'p>) {
        let Some(name) = guard_in(self.outline.api, statement) else { return };
        let is_refusal = name.contains(' ') || self.outline.api.sense(name).has(Word::Refusal);
        let name = if is_refusal || is_string_in(statement, name) { "" } else { name };
        let mut rest = self.outline.parent(statement).children();
        let protects = rest.any(|it| it.index > statement.index && self.stays(it));
        match protects {
            true => self.know(statement, Defence::Guard, name, statement.op().token()),
            false => self.push(statement, &["guard of nothing"]),
        }
    }

    fn branch(&mut self, term: Term<'p>) {
        self.push(term, &["if"]);
        let Some((condition, body)) = term.first_branch() else { return };
        let statements = || body.children().filter(|_| body.is(Op::Block));
        let last = statements().last().unwrap_or(body);
        let exit = match last.op() {
            Op::Throw => Some("throw"),
            Op::Jump => Some("jump"),
            Op::Return => Some(match last.children().last() {
                None => "return",
                Some(value) if value.is(Op::Literal) => "return constant",
                Some(_) => "return value",
            }),
            Op::Call if last.callee().is_some_and(|it| self.outline.api.exits(it)) => Some("call"),
            _ => None,
        };
        if self.stays(last) {
            self.push(term, &["if around what stays"]);
        } else if let Some(exit) = exit {
            self.push(term, &[EXITS]);
            self.push(term, &["if exits by ", exit]);
            let mut rest = self.outline.parent(term).children();
            if rest.any(|it| it.index > term.index && self.stays(it)) {
                self.push(term, &["if exits before what stays"]);
            }
        }
        if term.branches().count() > 1 {
            self.push(term, &["else"]);
        }
        if !self.stays(condition) {
            self.guard_statement(term);
        }
    }

    fn annotation(&mut self, term: Term<'p>) {
        self.push(term, &["annotation"]);
        if self.outline.api.is_guard(term.name()) && term.callee().is_some_and(|it| !self.stays(it))
        {
            self.know(term, Defence::Guard, term.name(), "annotation");
        }
    }

    fn assignment(&mut self, term: Term<'p>) {
        self.push(term, &["assign", term.name()]);
        if let Some(Assign { target, value, .. }) = term.as_assign() {
            self.setting(term, target.last_name(), value);
        }
    }

    fn setting(&mut self, term: Term<'p>, name: &str, value: Term) {
        let value = value.name().to_ascii_lowercase();
        if value == "true" || value == "false" {
            self.words(term, &[&value, ":"].concat(), name);
        }
    }

    fn cast(&mut self, term: Term<'p>) {
        self.push(term, &["cast"]);
        self.whole(term, "cast:", term.written_type().map_or("", Term::last_name));
    }

    fn literal(&mut self, term: Term<'p>) {
        match term.name() {
            pattern if pattern.starts_with('/') => self.marks(term),
            short if short.len() <= 5 => self.whole(term, "constant:", short),
            _ => self.push(term, &["constant"]),
        }
        if self.outline.api.sense(term.name()).has(Word::Refusal) {
            self.defence(term, Defence::Guard);
        }
    }

    fn text(&mut self, term: Term<'p>) {
        let text = term.name();
        self.push(term, &[if self.outline.is_in_condition(term) { "if-text" } else { "text" }]);
        self.words(term, "word:", text);
        self.words(term, "text:", text);
        self.marks(term);
        if text.len() <= MAX_GUARD_BYTES {
            self.guard_name(term, text);
        }
    }

    /// Punctuation, which tells a pattern, a path or a query from another.
    fn marks(&mut self, term: Term<'p>) {
        let text = term.name();
        if (1..=3).contains(&text.len()) && !text.contains(char::is_alphanumeric) {
            return self.push(term, &["only:", text]);
        }
        for run in text.split(|it: char| !it.is_ascii_punctuation()).take(4 * MAX_WORDS) {
            for start in 0..run.len().saturating_sub(1).max(run.len().min(1)).min(MAX_WORDS) {
                self.push(term, &["mark:", &run[start..run.len().min(start + 2)]]);
            }
        }
    }
}
