//! Finds the names in a construct: what a call calls, and what a function is called.

use super::grammar::Role;
use super::tree::Node;

const MAX_NAME_CHARS: usize = 80;
const MAX_PATH_BYTES: usize = 1000;
/// Real names lie a few levels below their call; the bound keeps a chain from costing its square.
const MAX_CALLEE_DEPTH: usize = 4;
const MAX_DECORATORS: usize = 32;

/// The last name of what a call or an annotation refers to: `c` in `a.b.c(x)`.
pub(super) fn callee(call: Node) -> Option<Node> {
    if call.role() == Role::Builtin {
        return call.children().next();
    }
    let mut node = call;
    for _ in 0..MAX_CALLEE_DEPTH {
        node = node
            .child_in(call.grammar().parts.callee)
            .or_else(|| node.children().filter(|child| child.role() == Role::Identifier).last())
            .or_else(|| node.named_children().next())?;
        if node.role() == Role::Identifier {
            return Some(node);
        }
        if node.role() == Role::Call && call.role() != Role::Annotation {
            break;
        }
    }
    None
}

pub(super) fn assigned_target(assignment: Node) -> Option<Node> {
    assignment.child_in(assignment.grammar().parts.target)
}

pub(super) fn assigned_value(assignment: Node) -> Option<Node> {
    assignment.child_in(assignment.grammar().parts.value)
}

/// What stands in a function's list of parameters.
pub(super) fn parameters(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.child("parameters").into_iter().flat_map(Node::named_children)
}

/// The content of a string that has no interpolated part.
pub(super) fn literal(node: Node<'_>) -> Option<&str> {
    let plain = node.role() == Role::Text
        || node.role() == Role::Quoted && node.children().all(|part| part.is_leaf());
    plain.then(|| node.text().trim_matches(['"', '\'', '`']))
}

/// A function that starts at some node.
pub(super) struct Function<'s> {
    pub(super) name: String,
    /// The node whose words say what it is for.
    pub(super) named_by: Option<Node<'s>>,
    /// The construct that ends with it.
    pub(super) node: Node<'s>,
    /// The node with its parameters and body.
    pub(super) definition: Node<'s>,
}

/// The function that starts at this node, if it is worth reading apart from what is around it.
pub(super) fn function_at<'s>(node: Node<'s>, in_function: bool) -> Option<Function<'s>> {
    let binds_closures = node.grammar().nests_functions || !in_function;
    match node.role() {
        Role::Function => Some(declared(node)),
        // Decorators stand before their function in some grammars, and are part of it.
        Role::Annotation => {
            let decorated = node
                .later_siblings()
                .take(MAX_DECORATORS)
                .find(|next| next.role() != Role::Annotation);
            decorated.filter(|next| next.role() == Role::Function).map(declared)
        }
        Role::Assignment if binds_closures => {
            let definition = assigned_value(node).filter(|value| value.role() == Role::Closure)?;
            let target = assigned_target(node)?;
            let name = shorten(literal(target).unwrap_or(target.text()));
            Some(Function { name, named_by: Some(target), node, definition })
        }
        Role::Call => callback(node, binds_closures),
        Role::Closure if !in_function || node.child("name").is_some() => Some(declared(node)),
        _ => None,
    }
}

fn declared(node: Node) -> Function {
    let named_by = node.child("name");
    let unnamed = if node.role() == Role::Closure { "(anonymous)" } else { "(initializer)" };
    let name = named_by.map_or(unnamed.into(), |name| shorten(name.text()));
    Function { name, named_by, node, definition: node }
}

/// A call like `app.get("/orders", closure)`, which is named `get("/orders")`.
/// Without `any_label`, the label must be a route.
fn callback(call: Node, any_label: bool) -> Option<Function> {
    fn unwrap(node: Node) -> Node {
        if node.role() == Role::Argument {
            node.named_children().last().unwrap_or(node)
        } else {
            node
        }
    }
    let mut arguments = call.child("arguments")?.named_children().map(unwrap);
    let first = arguments.next()?;
    let label = literal(first).filter(|label| any_label || label.starts_with('/'))?;
    let definition = arguments.last().filter(|last| last.role() == Role::Closure)?;
    // In `a.on("x", f).on("y", g)` the second call holds the first, and starts where it does.
    let chained = call.subtree().skip(1).take(MAX_CALLEE_DEPTH).any(|inner| {
        inner.role() == Role::Call && inner.start() == call.start() && inner.index < first.index
    });
    let name = shorten(&format!("{}(\"{label}\")", callee(call)?.text()));
    (!chained).then_some(Function { name, named_by: Some(first), node: call, definition })
}

/// A name on one line, of bounded length, that does not depend on layout.
pub(super) fn shorten(text: &str) -> String {
    let mut kept = text.chars().take(MAX_NAME_CHARS * 4).collect::<String>();
    if kept.contains(char::is_whitespace) {
        kept = kept.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    kept.truncate(kept.char_indices().nth(MAX_NAME_CHARS).map_or(kept.len(), |(end, _)| end));
    kept
}

/// The start of a path or a qualified name. One such may be copied for each of thousands of
/// others, as a package is for its classes, so a file could otherwise cost the square of its size.
pub(crate) fn clip(path: &str) -> &str {
    (0..=path.len().min(MAX_PATH_BYTES)).rev().find_map(|end| path.get(..end)).unwrap_or("")
}
