//! PHP's full names. They need no other file: a namespace and its `use` lines give them. They are
//! kept in lower case, since PHP ignores case.

use foldhash::HashMap;

use crate::code::lang::{Node, clip};

#[derive(Default)]
pub(super) struct Namespace {
    /// As written, with a closing `\`; empty for the global one.
    pub(super) prefix: String,
    /// Full names by their imported ones, here and below.
    classes: HashMap<String, String>,
    functions: HashMap<String, String>,
}

impl Namespace {
    pub(super) fn declared_by(node: Node) -> Namespace {
        Namespace { prefix: as_prefix(node.child("name")), ..Namespace::default() }
    }

    /// Takes in a `use` line.
    pub(super) fn import(&mut self, node: Node) {
        let group = node.child("body");
        let prefix = as_prefix(node.children().find(|child| child.kind() == "namespace_name"));
        let mut clauses = group.unwrap_or(node).named_children().peekable();
        // `use function a, b;` has its keyword in the first clause.
        let shared = clauses.peek().copied().filter(|_| group.is_none()).unwrap_or(node);
        for clause in clauses {
            let Some(path) = clause.named_children().next().map(Node::text) else { continue };
            let alias = clause.child("alias").map(Node::text).or(path.rsplit('\\').next());
            let has = |keyword| {
                clause.children().chain(shared.children()).any(|child| child.kind() == keyword)
            };
            let imports = if has("'function") {
                &mut self.functions
            } else if has("'const") {
                continue;
            } else {
                &mut self.classes
            };
            let full = format!("{prefix}{}", clip(path));
            let full = full.trim_start_matches('\\').to_ascii_lowercase();
            imports.insert(alias.unwrap_or(path).to_ascii_lowercase(), full);
        }
    }

    /// Of a class, or of anything that is written with a `\`.
    pub(super) fn full_name(&self, written: &str) -> String {
        let name = written.to_ascii_lowercase();
        let (first, rest) = name.split_at(name.find('\\').unwrap_or(name.len()));
        match (first, self.classes.get(first)) {
            ("", _) => rest.trim_start_matches('\\').to_owned(),
            ("namespace", _) => self.own(rest.trim_start_matches('\\')),
            (_, Some(imported)) => format!("{imported}{rest}"),
            _ => self.own(&name),
        }
    }

    /// The full names that a call may mean, in the order in which PHP tries them.
    pub(super) fn function_names(&self, written: &str) -> [String; 2] {
        let lower = written.to_ascii_lowercase();
        let only = match self.functions.get(&lower) {
            Some(imported) => imported.clone(),
            None if lower.contains('\\') => self.full_name(written),
            None => return [self.own(written), lower],
        };
        [only.clone(), only]
    }

    /// The full name of something that is declared here.
    pub(super) fn own(&self, name: &str) -> String {
        format!("{}{name}", self.prefix).to_ascii_lowercase()
    }
}

fn as_prefix(namespace: Option<Node>) -> String {
    namespace.map(|name| format!("{}\\", clip(name.text()))).unwrap_or_default()
}
