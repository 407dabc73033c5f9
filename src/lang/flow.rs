//! Follows values from the request and from parameters, forward through one unit.
//!
//! It is a hint, not a proof: branches, fields and other functions are ignored. The walk is in
//! source order, so an expression is tainted if a tainted token was met since it began.

use foldhash::HashMap;

use super::facts::{Flow, Span};
use super::language::Role;
use super::naming;
use super::syntax::Node;
use super::tokens::{TokenId, Tokens};
use super::topic::{self, Topic};
use super::word::WordKind;

/// The variable that an assignment sets is looked for among this many nodes of its target.
const MAX_TARGET_NODES: usize = 8;

/// The latest tainted tokens, by their node's index. Zero means none.
#[derive(Clone, Copy, Default)]
struct Seen {
    input: u32,
    /// Where that input was read from the request.
    input_line: u32,
    parameter: u32,
}

#[derive(Clone, Copy)]
enum Origin {
    Input { line: u32 },
    Parameter,
}

/// A call that the walk is in.
pub(super) struct Call<'s> {
    node: Node<'s>,
    pub(super) name: Node<'s>,
    topic: Option<Topic>,
    /// An escaping call goes back to this, which hides the taint of its arguments.
    before: Seen,
}

/// What the tainted arguments of a call amount to.
pub(super) enum Finding {
    InputToSink(Flow),
    InputToOtherCall,
    ParameterToSink,
}

#[derive(Default)]
pub(super) struct Taint {
    variables: HashMap<TokenId, Origin>,
    seen: Seen,
}

impl Taint {
    /// A name that holds the request, such as `$_GET`, or a call that reads it.
    pub(super) fn meet_input(&mut self, name: Node, line: u32) {
        self.meet(Origin::Input { line }, name);
    }

    pub(super) fn meet_variable(&mut self, name: Node, variable: TokenId) {
        if let Some(&origin) = self.variables.get(&variable) {
            self.meet(origin, name);
        }
    }

    pub(super) fn declare_parameter(&mut self, name: Node, variable: TokenId) {
        if !is_receiver(name) {
            self.variables.insert(variable, Origin::Parameter);
        }
    }

    pub(super) fn enter_call<'s>(
        &self,
        node: Node<'s>,
        name: Node<'s>,
        topic: Option<Topic>,
    ) -> Call<'s> {
        Call { node, name, topic, before: self.seen }
    }

    /// `line` is the call's last.
    pub(super) fn leave_call(&mut self, call: &Call, line: u32) -> Option<Finding> {
        let sink = call.topic.filter(|topic| topic.sink().is_some());
        let finding = match self.since(call.name.index + 1) {
            Some(Origin::Input { line: read }) => {
                let span = Span { start: read.min(line), end: line };
                Some(match sink.or_else(|| topic::qualified_sink(call.up_to_arguments())) {
                    Some(sink) => Finding::InputToSink(Flow { sink, span }),
                    None => Finding::InputToOtherCall,
                })
            }
            Some(Origin::Parameter) => sink.map(|_| Finding::ParameterToSink),
            None => None,
        };
        match call.topic {
            Some(Topic::Escaping) => self.seen = call.before,
            Some(Topic::Input) => self.meet_input(call.name, line),
            _ => {}
        }
        finding
    }

    pub(super) fn leave_assignment<'s>(&mut self, node: Node<'s>, tokens: &mut Tokens<'s>) {
        let Some(target) = naming::assigned_target(node) else { return };
        let Some(value) = naming::assigned_value(node) else { return };
        let is_variable = |name: &Node| name.role() == Role::Identifier && !is_receiver(*name);
        let Some(name) = target.subtree().take(MAX_TARGET_NODES).find(is_variable) else { return };
        // `a += b` and `a[0] = b` leave what `a` held.
        let replaces =
            target.is_leaf() && target.next_sibling().is_some_and(|op| op.kind() == "'=");
        let mut variable = || tokens.intern(WordKind::Name, name.text());
        if let Some(origin) = self.since(value.index) {
            self.variables.insert(variable(), origin);
        } else if replaces {
            self.variables.remove(&variable());
        }
    }

    fn meet(&mut self, origin: Origin, node: Node) {
        match origin {
            Origin::Input { line } => (self.seen.input, self.seen.input_line) = (node.index, line),
            Origin::Parameter => self.seen.parameter = node.index,
        }
    }

    /// The taint of everything from a node up to the walk's position.
    fn since(&self, index: u32) -> Option<Origin> {
        if self.seen.input >= index {
            Some(Origin::Input { line: self.seen.input_line })
        } else {
            (self.seen.parameter >= index).then_some(Origin::Parameter)
        }
    }
}

impl Call<'_> {
    fn up_to_arguments(&self) -> &str {
        self.node.text().get(..(self.name.end() - self.node.start()) as usize).unwrap_or("")
    }
}

fn is_receiver(name: Node) -> bool {
    matches!(name.text(), "$this" | "self" | "cls")
}
