//! The least that any tool on these grammars can take: parse each file and visit each node once,
//! on all cores. `benches/speed.py` times it beside riskrank. Give it a file that lists the paths.

use std::error::Error;

use rayon::prelude::*;
use tree_sitter::{Language, Parser};

fn grammar(path: &str) -> Language {
    match path.rsplit('.').next() {
        Some("java") => tree_sitter_java_orchard::LANGUAGE.into(),
        Some("py" | "pyw") => tree_sitter_python::LANGUAGE.into(),
        Some("go") => tree_sitter_go::LANGUAGE.into(),
        Some("js" | "jsx" | "mjs" | "cjs") => tree_sitter_javascript::LANGUAGE.into(),
        Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX.into(),
        _ => tree_sitter_php::LANGUAGE_PHP.into(),
    }
}

/// A sum over the nodes, so that the walk cannot be optimised away.
fn visit(parser: &mut Parser, path: &str) -> Option<u64> {
    parser.set_language(&grammar(path)).ok()?;
    let tree = parser.parse(std::fs::read(path).ok()?, None)?;
    let (mut cursor, mut sum) = (tree.walk(), 0);
    loop {
        sum += u64::from(cursor.node().kind_id());
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(sum);
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let list = std::env::args().nth(1).filter(|argument| !argument.starts_with('-'));
    let list = std::fs::read_to_string(list.ok_or("run benches/speed.py instead")?)?;
    let paths: Vec<_> = list.lines().collect();
    let sums =
        paths.par_iter().with_max_len(2).map_init(Parser::new, |parser, path| visit(parser, path));
    std::hint::black_box(sums.sum::<Option<u64>>().ok_or("cannot read a listed file")?);
    Ok(())
}
