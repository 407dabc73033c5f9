use super::*;
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::tests::project;
use crate::analysis::flow::{self};
use crate::code::lang::Span;

const FILES: [(&str, &str); 5] = [
    ("app/a.php", "<?php function upload_photo() { resize_photo(); store_photo($_GET['a']); }"),
    ("app/b.php", "<?php function crop_photo() { resize_photo(); store_photo('b'); }"),
    ("app/c.php", "<?php function add_tax() { round_price(); }"),
    ("lib/d.php", "<?php\nfunction store_photo($to) {\n unlink($to);\n log_it(); }"),
    ("lib/e.php", "<?php function log_it() { round_price(); }"),
];

/// The first file had a security fix, and is the only one that the word model finds risky.
fn contexts(files: &[File]) -> Vec<Context> {
    let flows = flow::flows(
        &mut crate::analysis::project::linker(files, Catalogue::bundled()),
        &mut flow::Memo::default(),
    )
    .all;
    let (mut fixed, plain) = (FileHistory::default(), FileHistory::default());
    fixed.security_fixes.lasting = 1.0;
    let histories: Vec<_> =
        (0..files.len()).map(|it| if it == 0 { &fixed } else { &plain }).collect();
    let readings = (0..files.len()).map(|it| if it == 0 { 5.0 } else { 0.0 }).collect();
    let words = files.iter().map(|file| word_keys(&file.facts)).collect();
    Surroundings::of(files, words, &histories, Linked { flows: &flows, routes: &[] })
        .contexts(readings)
}

#[test]
fn a_file_learns_from_its_neighbours_and_not_from_itself() {
    let all = contexts(&project(&FILES));
    let risky = |group| all.iter().map(|it| it.has_risky(group)).collect::<Vec<_>>();
    assert_eq!(risky(Group::Folder), [false, true, true, false, false]);
    assert_eq!(risky(Group::Users), [false, false, false, true, false]);
    let steps: Vec<_> = all.iter().map(|it| it.steps_from_input).collect();
    assert_eq!(steps, [Some(0), None, None, Some(1), Some(2)]);
    let alike: Vec<_> = all.iter().map(Context::is_like_defended_code).collect();
    assert!(!alike[0] && alike[1] && !alike[2], "{alike:?}");
}

#[test]
fn a_flow_marks_the_lines_of_each_file_on_its_way() {
    let all = contexts(&project(&FILES));
    let lines = |file: usize, mark| {
        Vec::from_iter(all[file].exposure.lines(mark, Span { start: 1, end: 9 }))
    };
    assert_eq!([lines(0, Mark::Crossing), lines(3, Mark::Kind(Kind::Path))], [[1], [3]]);
    assert!(lines(1, Mark::SureFlow).is_empty());
}

#[test]
fn a_file_outside_the_product_changes_no_other() {
    let test = ("lib/test.php", "<?php store_photo($_GET['t']); resize_photo(); log_it();");
    let mut files = project(&[&FILES[..], &[test]].concat());
    files[5].is_product = false;
    let signals = |all: Vec<Context>| {
        let of = |it: &Context| SIGNALS.iter().map(|(.., value)| value(it)).collect::<Vec<_>>();
        all.iter().take(5).map(of).collect::<Vec<_>>()
    };
    assert_eq!(signals(contexts(&files)), signals(contexts(&project(&FILES))));
}
