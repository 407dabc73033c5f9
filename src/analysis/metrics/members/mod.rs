//! A second pass over a Java or PHP file, for CK's tables: its classes and methods as CK
//! counts them, and the references that the project's symbol table will resolve.

mod cohesion;
mod construct;
mod count;
mod declaration;
mod java;
mod java_declarations;
mod java_terms;
mod outline;
mod php;
mod php_namespace;
mod scope;
mod script;
mod state;
mod walk;
mod words;

pub(crate) use outline::{
    ClassKind, ClassOutline, Counter, Dialect, FieldKind, List, Members, MethodKind, MethodOutline,
    Name, Script, Site, Tally, Target, Term, TermId, Variance, modifier,
};

use crate::code::lang::Syntax;

/// None for a language that CK's rules are not written for.
pub(crate) fn members(syntax: &Syntax) -> Option<Members> {
    match syntax.language.name {
        "java" => Some(walk::walk(syntax, Dialect::Java)),
        "php" => {
            let script = Some(script::script(syntax));
            Some(Members { script, ..walk::walk(syntax, Dialect::Php) })
        }
        _ => None,
    }
}
