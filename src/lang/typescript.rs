//! TypeScript and TSX, which have a grammar each and JavaScript's table.

use super::javascript::dialect;
use super::language::Language;

pub(super) static TYPESCRIPT: Language = dialect(
    "typescript",
    &["ts", "mts", "cts"],
    || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    None,
);

pub(super) static TSX: Language =
    dialect("typescript", &["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into(), None);
