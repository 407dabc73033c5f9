//! `scan --alerts`

use serde_json::json;

use crate::support::{PLAIN_PHP, RISKY_PHP, Scratch, column};

fn sarif(tool: &str, places: &[(&str, u32)]) -> String {
    let result = |&(uri, line): &(&str, u32)| {
        let place = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line}});
        json!({"ruleId": "=rule", "message": {"text": "<b>\u{1b}[2J"}, "locations": [{"physicalLocation": place}]})
    };
    let results: Vec<_> = places.iter().map(result).collect();
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": tool}}, "results": results}]})
        .to_string()
}

fn project() -> Scratch {
    let scratch = Scratch::repo(&[
        ("lib/a box.php", PLAIN_PHP),
        ("web/import.php", RISKY_PHP),
        ("page.twig", "a"),
    ]);
    let places = [("page.twig", 1), ("./lib/a%20box.php", 3), ("gone.php", 1), ("gone.php", 2)];
    scratch.write("one.sarif", format!("\u{feff}{}", sarif("One", &places)));
    scratch.write("two.sarif", sarif("Two", &[("file:///home/ci/web/import.php", 15)]));
    scratch
}

const SCAN: &str = "scan --alerts one.sarif --alerts two.sarif --alerts two.sarif";

#[test]
fn alerts_are_attached_and_listed_by_risk() {
    let scratch = project();
    let scan = scratch.json(SCAN);
    assert_eq!(column(&scan["alerts"], "path"), ["web/import.php", "lib/a box.php", "page.twig"]);
    assert_eq!(scan["alerts"][1]["function"], "width");
    assert_eq!(scan["unmatched_alerts"], json!([{"path": "gone.php", "alerts": 2}]));
    assert_eq!(scan["results"][0]["alerts"][0]["tool"], "Two");
    assert_eq!(
        column(&scan["results"], "score"),
        column(&scratch.json("scan")["results"], "score")
    );

    let text = scratch.run(&format!("{SCAN} --top 1")).ok();
    assert!(
        text.contains("web/import.php:15") && !text.contains("box.php") && !text.contains('\u{1b}'),
        "{text}"
    );
    assert!(text.contains("No file matches 1 path, with 2 alerts: gone.php."), "{text}");
    let csv = scratch.run(&format!("{SCAN} --format csv"));
    assert!(csv.stdout.contains(",'=rule,") && csv.stderr.contains("gone.php"));
    assert!(!scratch.run(&format!("{SCAN} --format markdown")).ok().contains("<b>"));
    assert!(
        scratch.run(&format!("{SCAN} --budget 1file")).ok().contains("another tool's alert: =rule")
    );

    assert_eq!(column(&scratch.json(&format!("{SCAN} lib"))["alerts"], "path"), ["lib/a box.php"]);
    scratch.write("page.twig", "b");
    assert_eq!(
        column(&scratch.json(&format!("{SCAN} --since HEAD"))["alerts"], "path"),
        ["page.twig"]
    );
}

#[test]
fn an_alert_in_an_ignored_file_is_not_given_to_its_namesake() {
    let scratch = Scratch::repo(&[("index.php", RISKY_PHP), (".gitignore", "plugins/")]);
    scratch.write("plugins/a/index.php", RISKY_PHP);
    for (uri, attached) in
        [("plugins/a/index.php", 0), ("/ci/plugins/a/index.php", 0), ("/ci/index.php", 1)]
    {
        scratch.write("one.sarif", sarif("One", &[(uri, 3)]));
        let scan = scratch.json("scan --alerts one.sarif");
        let counts = ["alerts", "unmatched_alerts"].map(|it| column(&scan[it], "path").len());
        assert_eq!(counts, [attached, 1 - attached], "{uri}");
    }
}

#[test]
fn a_damaged_file_is_refused() {
    let (scratch, whole) = (project(), sarif("One", &[]));
    for (text, cause) in [
        ("", "it is not SARIF"),
        (&whole[..whole.len() - 2], "it is not SARIF"),
        (r#"{"version": "1.9", "results": []}"#, "it is not SARIF"),
        (&whole.replace("2.1.0", "2.0.0"), "it is SARIF 2.0.0, not 2.1"),
        (
            &whole
                .replace("\"tool\"", r#""invocations": [{"executionSuccessful": false}], "tool""#),
            "its tool failed",
        ),
    ] {
        scratch.write("one.sarif", text);
        scratch.run(SCAN).refused(&format!("cannot read the alerts in 'one.sarif': {cause}"));
    }
    scratch.run("scan --alerts none.sarif").refused("'none.sarif'");
}
