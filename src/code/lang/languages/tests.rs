//! A snapshot of each language's lowered form. Its folder has a `sample.EXTENSION.txt` for that.

use std::fmt::Write;
use std::path::Path;

use crate::code::lang::ir::{Op, Term};
use crate::code::lang::{Syntax, lower};

/// A line for each statement and each member, with its line in the source.
fn outline(term: Term, depth: usize, text: &mut String) {
    let has_body = |it: Term| matches!(it.op(), Op::Block | Op::Class | Op::Function);
    write!(text, "{:>3} {}", term.line(), "  ".repeat(depth)).unwrap();
    if !term.subtree().any(has_body) {
        return writeln!(text, "{term:?}").unwrap();
    }
    writeln!(text, "{}", format!("{} {}", term.op().token(), term.name()).trim_end()).unwrap();
    term.children().for_each(|child| outline(child, depth + 1, text));
}

#[test]
fn each_language_lowers_its_sample_as_before() {
    for language in super::built() {
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(file!()).with_file_name(language.family);
        let extension = language.extensions[0];
        let sample = std::fs::read(folder.join(format!("sample.{extension}.txt"))).unwrap();
        let sample = String::from_utf8(sample).unwrap().replace("\r\n", "\n");
        let (syntax, mut text) = (Syntax::parse(language, &sample).unwrap(), String::new());
        assert_eq!(syntax.first_error, None, "{extension}");
        outline(lower(&syntax).root(), 0, &mut text);
        insta::with_settings!({
            snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true
        }, { insta::assert_snapshot!(format!("lowered.{extension}"), text) });
    }
}

#[test]
fn every_language_lowers_to_one_form() {
    let lowered = |path, text| {
        let syntax = Syntax::parse(super::language_of(path).unwrap(), text).unwrap();
        format!("{:?}", lower(&syntax).root())
    };
    let expected =
        "(Function (Block (Call (Field run (Name db)) (Join (Text a ) (Name b) (Name c)))))";
    assert_eq!(lowered("a.php", "<?php $db->run('a ' . $b . $c);").replace('$', ""), expected);
    assert_eq!(lowered("A.java", r#"db.run("a " + b + c);"#), expected);
    #[cfg(feature = "python")]
    assert_eq!(lowered("a.py", "db.run(f'a {b}{c}')"), expected);
    #[cfg(feature = "javascript")]
    assert_eq!(lowered("a.js", "await db.run(`a ${b}${c}`)"), expected);
}
