//! Cases as data. In a case's code, a line that ends in `// sql` or `# sql` has a sure flow of that
//! kind, and one that ends in `// sql?` a possible one. `~` marks a possible one of stored
//! data. No other line has any. `-` marks one that is shown only on request, as others may be.

mod access;
mod bounds;
mod callbacks;
mod concerns;
mod escapes;
mod go;
mod java;
mod javascript;
mod kinds;
mod layers;
mod php;
mod python;
mod routes;
mod rules;
mod stored;
mod templates;

use super::catalogue::Catalogue;
use super::*;
use crate::analysis::project::load::parse_at;
use crate::analysis::project::{File, linker};
use crate::code::lang::language_of;
use crate::code::source::{settings_format, template_engine};

pub(crate) fn project(files: &[(&str, &str)]) -> Vec<File> {
    let file = |&(path, text): &(&str, &str)| {
        let host =
            || template_engine(path).map_or_else(|| settings_format(path)?.host(), |it| it.host());
        let language = language_of(path).or_else(host).unwrap();
        let facts = parse_at(path, language, text.as_bytes()).unwrap();
        File { path: path.into(), facts, is_product: true, is_asked: true }
    };
    let mut files: Vec<_> = files.iter().map(file).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

fn flows_with(catalogue: &Catalogue, files: &[(&str, &str)]) -> Flows {
    flows(&mut linker(&project(files), catalogue), &mut Memo::default())
}

/// A flow is marked where the function that has the input hands it over.
#[track_caller]
fn check_with(catalogue: &Catalogue, files: &[(&str, &str)]) {
    let mut expected = Vec::new();
    for (path, text) in files {
        for (line, number) in text.lines().zip(1..) {
            let marks = line.rsplit_once(" // ").or(line.rsplit_once(" # ")).map_or("", |it| it.1);
            expected.extend(marks.split_whitespace().map(|mark| format!("{path}:{number} {mark}")));
        }
    }
    let mark = |it: &Flow| {
        format!(
            "{}:{} {}{}",
            it.via.path,
            it.via.line,
            it.kind.name(),
            if it.is_weak { "-" } else { ["", "?", "~"][it.certainty() as usize] }
        )
    };
    let Flows { all, weak, .. } = flows_with(catalogue, files);
    let found: Vec<_> = all.iter().chain(&weak).map(mark).collect();
    let missing: Vec<_> = expected.iter().filter(|it| !found.contains(it)).collect();
    let extra: Vec<_> =
        found.iter().filter(|it| !expected.contains(it) && !it.ends_with('-')).collect();
    assert!(missing.is_empty() && extra.is_empty(), "missing {missing:?}, and found {extra:?}");
}

#[track_caller]
fn check(files: &[(&str, &str)]) {
    check_with(Catalogue::bundled(), files);
}

fn steps_in(files: &[(&str, &str)]) -> Vec<String> {
    let step =
        |it: &Step| format!("{}:{} {:?} {}", it.place.path, it.place.line, it.action, it.name);
    flows_with(Catalogue::bundled(), files).all[0].steps.iter().map(step).collect()
}

#[test]
fn a_wrapper_returns_input_and_its_caller_assigns_it() {
    let code = "<?php function raw() {
        return $_GET['a']; }
        function param() {
        return raw(); }
        $a = param();
        system($a);";
    assert_eq!(
        steps_in(&[("a.php", code)]),
        [
            "a.php:2 Read $_GET",
            "a.php:4 Returned raw",
            "a.php:5 Assigned $a",
            "a.php:6 Used system"
        ]
    );
}

#[test]
fn a_flow_has_each_step_once() {
    let files = [
        ("a.php", "<?php\n$a = $_GET['a'];\n$b = trim($a);\nrun($b);"),
        ("b.php", "<?php function run($c) {\n$d = \"ls $c\";\nsystem($d);\n}"),
    ];
    assert_eq!(
        steps_in(&files),
        [
            "a.php:2 Read $_GET",
            "a.php:3 Assigned $b",
            "a.php:4 Passed run",
            "b.php:2 Assigned $d",
            "b.php:3 Used system"
        ]
    );
}

#[test]
fn a_project_adds_entries_of_the_same_form() {
    let own = r#"
        language = "PHP"
        sources = [{ reads = ["Bus.message"] }]
        sinks = [{ kind = "sql", calls = ["*.runRaw"] }]
        sanitisers = [{ kinds = ["sql"], calls = ["tidy"] }]
    "#;
    let code = "<?php $m = Bus::message();
        $store->runRaw($m); // sql
        $store->runRaw(tidy($m));
        system(tidy($m)); // command";
    check_with(&Catalogue::with(&[toml::from_str(own).unwrap()]), &[("a.php", code)]);
    assert!(!flows_with(Catalogue::bundled(), &[("a.php", code)]).has_input);
}
