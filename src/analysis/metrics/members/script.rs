//! What Walden's metrics count in the text of a PHP file.

use foldhash::HashSet;

use super::construct::Construct::*;
use super::construct::constructs;
use super::outline::{Dialect, Script};
use crate::code::lang::{Role, Syntax};

pub(super) fn script(syntax: &Syntax) -> Script {
    let constructs = constructs(Dialect::Php, syntax);
    let mut script = Script::default();
    let mut distinct = HashSet::default();
    // The offset at which the last line that was counted ends.
    let mut counted_to = 0;
    for node in syntax.root().subtree().skip(1).filter(|node| node.is_leaf()) {
        let text = node.text();
        if matches!(node.role(), Role::Comment | Role::Markup) || text.trim().is_empty() {
            continue;
        }
        let mut start = node.start();
        for line in text.split_inclusive('\n') {
            if start >= counted_to && !line.trim().is_empty() {
                script.php_lines += 1;
                let next_line = syntax.line_starts.get(syntax.line_at(start) as usize);
                counted_to = next_line.copied().unwrap_or(u32::MAX);
            }
            start += line.len() as u32;
        }

        let parent = node.parent();
        let is_symbol =
            match (constructs[node.kind_id() as usize], constructs[parent.kind_id() as usize]) {
                (Variable, _) => true,
                (Identifier, Call | StaticCall | Method) => node.field() == "name",
                (Identifier, FunctionCall) => true,
                (Identifier, Identifier) => parent.field() == "function",
                (_, Ternary) => text == "?",
                (_, Binary | Unary | Assignment | New) => !node.is_named(),
                _ => {
                    !node.is_named()
                        && parent.role() == Role::Builtin
                        && node.start() == parent.start()
                }
            };
        if is_symbol {
            script.symbols += 1;
            distinct.insert(text);
        }
    }
    Script { distinct_symbols: distinct.len() as u32, ..script }
}
