//! `--output` chooses the format by its file's name, in every command that has formats.

use crate::support::{PLAIN_PHP, RISKY_PHP, Scratch};

fn project() -> Scratch {
    let rows = (0..20).map(|at| format!("f{at}.php,{at},{}\n", at % 2));
    let table = format!("file,loc,vulnerable\n{}", rows.collect::<String>());
    let scratch = Scratch::repo(&[("a.php", RISKY_PHP), ("b.php", PLAIN_PHP), ("t.csv", &table)]);
    scratch.write("b.php", PLAIN_PHP.replace("width;", "height;"));
    scratch.commit_on("2020-02-01", "Mend");
    scratch
}

#[test]
fn the_extension_chooses_the_format_unless_a_flag_does() {
    let scratch = project();
    let cases = [
        ("scan", "r.html", "html"),
        ("scan", "R.JSON", "json"),
        ("scan", "r.sarif", "sarif"),
        ("scan", "r.sarif.json", "sarif"),
        ("scan", "r.csv", "csv"),
        ("scan", "r.md", "markdown"),
        ("scan", "r.log", "text"),
        ("scan", "r.json --format gitlab", "gitlab"),
        ("check --base HEAD~1", "r.sarif", "sarif"),
        ("check --replay 1", "r.md", "markdown"),
        ("explain a.php", "r.json", "json"),
        ("explain a.php", "r.html --format text", "text"),
        ("metrics", "r.json", "json"),
        ("metrics", "r.txt", "csv"),
        ("review status", "r.md", "markdown"),
        ("backtest --fix HEAD --rev HEAD~1", "r.json", "json"),
        ("evaluate t.csv --learner nb --folds 2", "r.html", "html"),
    ];
    for (command, output, format) in cases {
        let expected = scratch.run(&format!("{command} --format {format}")).ok();
        scratch.run(&format!("{command} --output ../{output}")).ok();
        let file = output.split(' ').next().unwrap();
        assert!(scratch.read(&format!("../{file}")) == expected, "{command} --output {output}");
    }
}

#[test]
fn an_extension_of_a_format_that_the_command_lacks_is_refused() {
    let scratch = project();
    scratch.run("explain a.php -o r.html").refused("asks for html");
    assert!(!scratch.root().join("r.html").exists());
    scratch.run("metrics --describe -o columns.md").ok();
}

#[test]
fn a_sarif_region_runs_to_the_end_of_its_last_line() {
    let scratch = Scratch::repo(&[("a.php", "<?php\n")]);
    scratch.write("a.php", "<?php\r\nsystem($_GET['é😀']);\r\n");
    for command in ["scan", "flows", "check --base HEAD"] {
        let sarif = scratch.run(&format!("{command} --format sarif")).stdout;
        let sarif: serde_json::Value = sarif.parse().unwrap();
        let region = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"];
        let bounds = ["startLine", "startColumn", "endLine", "endColumn"].map(|it| &region[it]);
        assert_eq!(bounds, [2, 1, 2, 22], "{command}");
    }
}
