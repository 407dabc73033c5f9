//! A change to the gate's own settings, and settings that have no effect.

use crate::check::check;
use crate::support::{PLAIN_PHP, Scratch, column};

const START: &str = "include = ['lib']\nthreshold = 90\n[[framework]]\nsinks = [{ kind = 'sql', calls = ['ask'] }]\n";

#[test]
fn a_change_that_relaxes_the_config_needs_acceptance() {
    let repo = Scratch::repo(&[("a.php", PLAIN_PHP), ("riskrank.toml", START)]);
    let found = |config: &str| {
        repo.write("riskrank.toml", config);
        let (code, report) = check(&repo, "--base HEAD");
        let messages = report["results"].get(0).map(|it| column(&it["findings"], "message"));
        assert_eq!(code, i32::from(messages.is_some()));
        messages.unwrap_or_default().join("; ").replace("the change ", "")
    };
    let hides = "edits `[[framework]]` in a way that can hide a flow or an open route";
    for (config, expected) in [
        (format!("# A note\nfail_on = 'touched'\n{}", START.replace("90", "80")), ""),
        (format!("{START}sources = [{{ reads = ['given'] }}]"), ""),
        (format!("exclude = ['web']\n{START}"), "excludes `web`"),
        (format!("fail_on = 'never'\n{START}"), "sets `fail_on` to `never`"),
        (format!("rules.flow = 'list'\n{START}"), "sets the rule `flow` to `list`"),
        (
            START.replace("'lib'", "").replace("90", "91"),
            "no longer includes `lib`; raises `threshold` from 90 to 91",
        ),
        (START.replace("ask", "tell"), hides),
        (format!("{START}sanitisers = [{{ kinds = ['sql'], calls = ['trim'] }}]"), hides),
    ] {
        assert_eq!(found(&config), expected, "{config}");
    }
    assert_eq!(check(&repo, "--base HEAD --accept agreed").0, 0);
}

#[test]
fn an_organisation_locks_settings() {
    let own = "exclude = ['web']\n[rules]\nflow = 'off'\nrisk = 'off'\n";
    let repo = Scratch::repo(&[("a.php", PLAIN_PHP), ("riskrank.toml", own)]);
    repo.write("web/b.php", "<?php\nsystem($_GET['a']);\n");
    assert_eq!(check(&repo, "--base HEAD").0, 0);
    std::fs::write(repo.outside("all.toml"), "locked = ['exclude', 'rules.flow']").unwrap();
    let (code, report) = check(&repo, "--base HEAD --config ../all.toml");
    assert_eq!((code, column(&report["results"][0]["findings"], "rule")), (1, vec!["flow".into()]));
    let text = repo.run("check --base HEAD --config ../all.toml").stdout;
    assert!(text.contains("`rules.flow` in riskrank.toml is not used"), "{text}");

    std::fs::write(repo.outside("all.toml"), "locked = ['rules.flaw']").unwrap();
    repo.run("scan --config ../all.toml").refused("unknown variant `flaw`");
    repo.write("riskrank.toml", "locked = ['exclude']");
    repo.run("scan").refused("only the file that --config names");
}

#[test]
fn a_nested_config_is_named_as_unused() {
    let repo = Scratch::repo(&[
        ("web/a.php", PLAIN_PHP),
        ("web/riskrank.toml", ""),
        ("tests/riskrank.toml", ""),
    ]);
    for said in [repo.run("scan").stderr, repo.run("check --base HEAD").stdout] {
        assert!(
            said.contains("web/riskrank.toml is not used") && !said.contains("tests/"),
            "{said}"
        );
    }
}
