//! Models and tables that are cut short or made to hurt.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::support::{RISKY_PHP, Scratch};

const MODEL: &[u8] = include_bytes!("../../models/bundled.model");

#[test]
fn a_truncated_model_is_refused_by_scan_and_by_the_gate() {
    let scratch = Scratch::repo(&[("a.php", RISKY_PHP), ("riskrank.toml", "model = 'm.model'")]);
    for length in [15, 27, MODEL.len() / 2, MODEL.len() - 1] {
        scratch.write("m.model", &MODEL[..length]);
        scratch.commit("Cut the model");
        scratch.write("a.php", format!("{RISKY_PHP}f({length});"));
        for args in ["scan", "explain a.php --model m.model", "check --base HEAD"] {
            scratch.run(args).refused("the model 'm.model': it is damaged or cut short\nhint: ");
        }
    }
}

#[test]
fn a_model_past_the_limit_is_not_read() {
    let scratch = Scratch::with(&[("a.php", RISKY_PHP), ("riskrank.toml", "model = 'm.model'")]);
    let model = std::fs::File::create(scratch.root().join("m.model")).unwrap();
    model.set_len((256 << 20) + 1).unwrap();
    scratch.run("scan").refused("the model 'm.model': it is over 256 MiB");
}

#[test]
fn a_model_that_is_all_but_certain_still_gives_a_plan() {
    let row = |at| format!("{},{}\n", if at < 45 { 1 + at % 3 } else { at * 2 }, at / 45);
    let table = format!("wmc,vulnerable\n{}", (0..60).map(row).collect::<String>());
    let scratch = Scratch::with(&[("t.csv", &table)]);
    let body = "if (x > 1) x--;\n".repeat(200);
    for at in 0..10 {
        scratch.write(format!("A{at}.java"), format!("class A{at} {{ void f() {{ {body} }} }}"));
    }
    scratch.run("train t.csv --learner nb --folds 2 -o m.model").ok();
    let plan = scratch.run("scan --model m.model --budget 50%").ok();
    assert!(plan.contains("5 files, 1,005 lines, 50.0% of the estimated risk"), "{plan}");
}

#[test]
fn a_table_of_half_a_million_columns_is_refused() {
    let names: String = (0..500_000).map(|at| format!("c{at},")).collect();
    let table = format!("{names}label\n{0}1\n{0}0\n", "1,".repeat(500_000));
    Scratch::with(&[("t.csv", &table)]).run("evaluate t.csv").refused("more than 1000 columns");
}

#[test]
fn a_packed_table_cannot_fill_the_memory() {
    let mut megabyte = GzEncoder::new(Vec::new(), Compression::best());
    megabyte.write_all(&vec![b'\n'; 1 << 20]).unwrap();
    let scratch = Scratch::repo(&[("a.php", RISKY_PHP)]);
    scratch.write("../a.csv.gz", megabyte.finish().unwrap().repeat(4000));
    scratch.run("backtest --rev HEAD --advisories ../a.csv.gz").refused("unpacks to over 256 MiB");
}
