//! The cache changes no result.

use std::fs;
use std::time::Duration;

use crate::check::{HANDLERS, check, getters, shop};
use crate::support::{PLAIN_PHP, RISKY_PHP};

#[test]
fn the_cache_changes_nothing_when_shared_or_damaged() {
    let repo = shop();
    (0..40).for_each(|n| repo.write(format!("lib/{n}.php"), format!("<?php\n{}", getters(n))));
    repo.commit("Grow");
    repo.write("box.php", format!("{PLAIN_PHP}{HANDLERS}"));
    let expected = check(&repo, "--no-cache");
    let race = || {
        std::thread::scope(|threads| {
            (0..3).for_each(|_| drop(threads.spawn(|| assert_eq!(check(&repo, ""), expected))));
        });
    };
    race();
    let damages: [fn(&mut Vec<u8>); 3] =
        [|it| it.truncate(it.len() / 2), |it| *it.last_mut().unwrap() ^= 1, Vec::clear];
    for damage in damages {
        let entries = walkdir::WalkDir::new(repo.outside("cache")).into_iter().flatten();
        let files: Vec<_> = entries.filter(|entry| entry.file_type().is_file()).collect();
        assert!(files.len() > 40);
        for file in files {
            let mut bytes = std::fs::read(file.path()).unwrap();
            damage(&mut bytes);
            std::fs::write(file.path(), bytes).unwrap();
        }
        race();
    }
}

#[test]
fn a_renamed_file_that_is_no_text_is_known_with_and_without_the_cache() {
    let repo = shop();
    repo.write("data.php", "\0".repeat(99));
    repo.commit("Add");
    repo.git(&["mv", "data.php", "blob.php"]);
    let cached = check(&repo, "");
    assert_eq!((cached.0, &cached.1["skipped"][0]["path"]), (0, &"blob.php".into()));
    assert_eq!(check(&repo, "--no-cache"), cached);
}

#[test]
fn one_bases_survey_leaves_no_trace_in_the_next() {
    let repo = shop();
    for round in 0..4 {
        repo.write(format!("lib/{round}.php"), RISKY_PHP);
        repo.write("lib/0.php", format!("<?php\n{}", getters(round * 9)));
        if round == 2 {
            repo.git(&["mv", "lib/1.php", "lib/upload_exec.php"]);
            repo.git(&["rm", "-q", "admin/import.php"]);
        }
        repo.commit("Grow");
        repo.write("box.php", format!("{PLAIN_PHP}{HANDLERS}{}", getters(round)));
        assert_eq!(check(&repo, ""), check(&repo, "--no-cache"));
    }
}

#[test]
fn an_edit_that_keeps_a_files_size_and_date_is_seen() {
    let repo = shop();
    // Files are known without reading only once they have settled.
    let settle = || std::thread::sleep(Duration::from_millis(3100));
    settle();
    let before = repo.json("scan");
    assert_eq!(check(&repo, "").1["files"].as_array().unwrap().len(), 0);

    let path = repo.root().join("admin/import.php");
    let date = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, RISKY_PHP.replace("$_GET", "$size")).unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_modified(date).unwrap();
    settle();
    assert_eq!(check(&repo, "").1["files"][0]["path"], "admin/import.php");
    assert_ne!(repo.json("scan"), before);
    assert_eq!(repo.json("scan"), repo.json("scan --no-cache"));
}
