//! Projects whose fixes all add a call that neither the catalogue nor the bundled model knows.

use super::*;
use crate::lab::dataset::Stored;
use crate::lab::dataset::changes::{Changes, Example};
use crate::scoring::model::change::tests::{edit, stops};

fn marked(sign: char, call: &str) -> String {
    format!("<?php\nfunction pour($pot) {{\n{sign}{call}($pot);\nbrew($pot);\n}}")
}

fn trainer(owners: usize) -> Option<ChangeTrainer> {
    let folder = tempfile::tempdir().unwrap();
    let names: Vec<_> = (0..owners).map(|owner| format!("owner{owner}/app")).collect();
    let kinds = [
        (Kind::Fix, '+', "descale", MIN_FIXES / MIN_OWNERS),
        (Kind::Ordinary, '+', "stir", 2),
        (Kind::Ordinary, '-', "stir", 2),
    ];
    let examples = kinds.into_iter().flat_map(|(kind, sign, call, count)| {
        let edits = vec![edit("a.php", &marked(sign, call))];
        (0..count).map(move |_| Example {
            commit: String::new(),
            kind,
            edits: edits.clone(),
            lines: 1,
        })
    });
    let changes = Changes { repo: String::new(), examples: examples.collect() };
    names.iter().for_each(|name| changes.write(&Changes::file(folder.path(), name), 0).unwrap());
    let projects: Vec<_> = names.iter().map(String::as_str).zip((0..FOLDS).cycle()).collect();
    ChangeTrainer::new(folder.path(), &projects, true).unwrap()
}

#[test]
fn a_model_learns_a_defence_from_the_fixes_that_add_it() {
    let trainer = trainer(MIN_OWNERS).unwrap();
    let model = trainer.model_without(Folds::default());
    let judged = |sign, call| stops(&model, &[("a.php", &marked(sign, call))]);
    assert_eq!(judged('-', "descale"), ["3 model"]);
    assert!(judged('+', "descale").is_empty());
    let stopped: Vec<_> = trainer.validate().iter().map(|it| it.stopped.round()).collect();
    assert_eq!((stopped[0], stopped[2]), (1.0, 0.0));
}

#[test]
fn too_few_fixes_give_no_model() {
    assert!(trainer(MIN_OWNERS - 1).is_none());
}
