//! Code and the signals that it gives, as data.

use super::*;
use crate::scoring::model::fake::php;

fn value(signals: &[f32], name: &str) -> f32 {
    signals[catalogue().iter().position(|(known, _)| known == name).unwrap()]
}

/// Each signal of the whole file must be the magnitude of its count.
#[track_caller]
fn check(code: &str, expected: &[(&str, u32)]) {
    let encoded = Vocabulary::default().encode("a.php", &php(code));
    for &(name, count) in expected {
        assert_eq!(value(encoded.file().code, name), magnitude(count), "{name}");
    }
}

#[test]
fn counts_become_the_signals_of_their_names() {
    check(
        "if ($a > 1 && $b) { f($a[0]); }",
        &[("decisions", 2), ("calls", 1), ("indexes", 1), ("loops", 0)],
    );
    check(
        "function f($a, $b) { while ($a) { return 'x' . $b; } }",
        &[("parameters", 2), ("joins", 1), ("functions", 1)],
    );
    check("f(); // g(); if", &[("calls", 1), ("decisions", 0)]);
}

#[test]
fn a_repeated_word_counts_more_up_to_a_limit() {
    let weight = |times: usize| {
        let facts = php(&"fetch();".repeat(times));
        let words: Vec<_> = facts.words.iter().map(|&(word, _)| word).collect();
        let call =
            words.iter().position(|word| word.kind() == crate::code::lang::WordKind::Call).unwrap();
        Vocabulary::new(&words[call..=call]).encode("a.php", &facts).file().words[0].1
    };
    assert!(weight(1) < weight(2) && weight(2) < weight(8));
    assert_eq!([weight(8), weight(20)], [3.0 * weight(1); 2]);
}

#[test]
fn a_path_gives_each_of_its_words_once() {
    let mut words: Vec<_> =
        path_words("admin/user_admin/FileUpload.php").iter().map(ToString::to_string).collect();
    words.sort();
    assert_eq!(words, ["admin", "file", "upload", "user"]);
}

#[test]
fn a_file_and_its_units_are_taken_relative_to_the_project() {
    let encoded = Vocabulary::default().encode("a.php", &php("function f() { g(); }"));
    let scores = |score: f32| {
        WordScores::new(
            *encoded.file().code,
            score,
            vec![UnitScore::new(score, encoded.unit(0).code)],
        )
    };
    let files = [1.0, 3.0].map(|score| ("php", Signals::of_file(&scores(score), None)));
    let [low, high] = files.clone().map(|(_, signals)| signals);
    let mut centred = high.clone();
    Averages::of(files.into_iter(), &Averages::default()).centre("php", &mut centred);
    assert_eq!([value(&centred.0, "file_reading"), value(&centred.0, "tokens")], [1.0, 0.0]);

    let usual_peak = (value(&low.0, "units_peak") + value(&high.0, "units_peak")) / 2.0;
    let unit = centred.of_unit(&scores(3.0), 0, Default::default(), None);
    assert!((value(&unit.0, "unit_reading") - (3.0 - usual_peak)).abs() < 1e-6);
    assert_eq!(value(&unit.0, "unit_is_function"), magnitude(1));
    assert_eq!(value(&unit.0, "unit_tokens"), value(encoded.unit(0).code, "tokens"));
}

#[test]
fn signals_are_stored_by_name() {
    let signals = Signals::try_from(vec![("loops".to_owned(), 2.0)]).unwrap();
    assert_eq!(value(&signals.0, "loops"), 2.0);
    assert_eq!(Vec::from(signals), [("loops".to_owned(), 2.0)]);
    assert!(Signals::try_from(vec![("moon_phase".to_owned(), 1.0)]).is_err());
}
