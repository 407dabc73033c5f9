//! Reads the results of a SARIF 2.1 log.
//!
//! Only the fields that are used have types here. Tools bend the schema elsewhere, and the whole
//! schema's types would refuse their logs for it.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use foldhash::HashMap;
use serde::Deserialize;

use super::Alert;
use crate::code::source::decode;
use crate::support::error::hinted;

/// Bases refer to bases, and could do so in a circle.
const MAX_BASES: usize = 8;

#[derive(Deserialize)]
struct Log {
    version: String,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: Tool,
    invocations: Option<Vec<Invocation>>,
    results: Option<Vec<SarifResult>>,
    artifacts: Option<Vec<Artifact>>,
    original_uri_base_ids: Option<HashMap<String, ArtifactLocation>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: Option<bool>,
}

#[derive(Deserialize)]
struct Tool {
    driver: Component,
    extensions: Option<Vec<Component>>,
}

#[derive(Deserialize)]
struct Component {
    name: Option<String>,
    rules: Option<Vec<Rule>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: Option<String>,
    default_configuration: Option<Configuration>,
    message_strings: Option<HashMap<String, Message>>,
}

#[derive(Deserialize)]
struct Configuration {
    level: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult {
    rule_id: Option<String>,
    rule_index: Option<i64>,
    rule: Option<Rule>,
    kind: Option<String>,
    level: Option<String>,
    baseline_state: Option<String>,
    message: Option<Message>,
    locations: Option<Vec<Location>>,
    suppressions: Option<Vec<Suppression>>,
}

#[derive(Deserialize)]
struct Message {
    text: Option<String>,
    id: Option<String>,
    arguments: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Suppression {
    status: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: Option<PhysicalLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Option<ArtifactLocation>,
    region: Option<Region>,
}

#[derive(Deserialize)]
struct Artifact {
    location: Option<ArtifactLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactLocation {
    uri: Option<String>,
    uri_base_id: Option<String>,
    index: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: Option<i64>,
    start_column: Option<i64>,
}

/// Each run's results that are open: not passed, suppressed or gone since a baseline.
pub(crate) fn read(file: &Path) -> Result<Vec<Vec<Alert>>> {
    let bytes = std::fs::read(file).map_err(|error| anyhow!(error.kind()));
    bytes.and_then(|bytes| parse(&decode(&bytes))).map_err(|cause| {
        hinted(
            format!("cannot read the alerts in '{}': {cause}", file.display()),
            "name a whole SARIF 2.1 file, as `semgrep --sarif` or CodeQL writes it",
        )
    })
}

fn parse(text: &str) -> Result<Vec<Vec<Alert>>> {
    let log: Log =
        serde_json::from_str(text).map_err(|error| anyhow!("it is not SARIF: {error}"))?;
    ensure!(log.version.starts_with("2.1"), "it is SARIF {}, not 2.1", log.version);
    ensure!(!log.runs.iter().any(Run::has_failed), "its tool failed, and gave no results");
    Ok(log.runs.iter().map(|run| run.alerts().collect()).collect())
}

fn at<T>(list: &Option<Vec<T>>, index: Option<i64>) -> Option<&T> {
    list.as_ref()?.get(usize::try_from(index?).ok()?)
}

impl Run {
    /// Such a run would pass for one that found nothing.
    fn has_failed(&self) -> bool {
        self.invocations.iter().flatten().any(|it| it.execution_successful == Some(false))
            && self.results.as_ref().is_none_or(Vec::is_empty)
    }

    fn alerts(&self) -> impl Iterator<Item = Alert> {
        let Tool { driver, extensions } = &self.tool;
        let rules =
            extensions.iter().flatten().chain([driver]).flat_map(|it| it.rules.iter().flatten());
        let rules: HashMap<_, _> = rules.filter_map(|it| Some((it.id.as_ref()?, it))).collect();
        self.results.iter().flatten().filter(|result| result.is_open()).map(move |result| {
            let id = result.rule_id.as_ref().or_else(|| result.rule.as_ref()?.id.as_ref());
            let rule = id.map_or(at(&driver.rules, result.rule_index), |id| rules.get(id).copied());
            let usual_level = || rule?.default_configuration.as_ref()?.level.clone();
            let place =
                result.locations.iter().flatten().find_map(|it| it.physical_location.as_ref());
            let region = place.and_then(|place| place.region.as_ref());
            let positive = |number: Option<i64>| u32::try_from(number?).ok().filter(|&it| it > 0);
            Alert {
                path: place
                    .and_then(|it| self.path(it.artifact_location.as_ref()?))
                    .unwrap_or_default(),
                line: positive(region.and_then(|it| it.start_line)),
                column: positive(region.and_then(|it| it.start_column)),
                tool: driver.name.clone().unwrap_or("another tool".into()),
                rule: id.or_else(|| rule?.id.as_ref()).cloned().unwrap_or("(no rule)".into()),
                level: result.level.clone().or_else(usual_level).unwrap_or("warning".into()),
                message: result.message.as_ref().and_then(|it| it.text(rule)).unwrap_or_default(),
            }
        })
    }

    fn path(&self, location: &ArtifactLocation) -> Option<String> {
        let listed = || at(&self.artifacts, location.index)?.location.as_ref();
        let location = if location.uri.is_some() { location } else { listed()? };
        let bases = std::iter::successors(Some(location), |it| {
            let is_whole =
                it.uri.as_ref().is_some_and(|uri| uri.starts_with('/') || uri.contains(":/"));
            self.original_uri_base_ids.as_ref().filter(|_| !is_whole)?.get(it.uri_base_id.as_ref()?)
        });
        let mut uris: Vec<_> = bases.take(MAX_BASES).filter_map(|it| it.uri.as_deref()).collect();
        uris.reverse();
        Some(path_of(&uris.join("/")))
    }
}

/// With `/` between its parts, and without a scheme, escapes, `.` or `..`.
fn path_of(uri: &str) -> String {
    let path = percent_encoding::percent_decode_str(uri.strip_prefix("file:").unwrap_or(uri));
    let (path, mut parts) = (path.decode_utf8_lossy(), Vec::new());
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

impl SarifResult {
    fn is_open(&self) -> bool {
        let suppresses = |it: &Suppression| it.status.as_deref().is_none_or(|it| it == "accepted");
        !matches!(self.kind.as_deref(), Some("pass" | "notApplicable"))
            && self.baseline_state.as_deref() != Some("absent")
            && !self.suppressions.iter().flatten().any(suppresses)
    }
}

impl Message {
    /// On one line.
    fn text(&self, rule: Option<&Rule>) -> Option<String> {
        let of_rule = || rule?.message_strings.as_ref()?.get(self.id.as_ref()?)?.text.as_ref();
        let pattern = self.text.as_ref().or_else(of_rule)?;
        let argument = |piece: &str| {
            let (number, rest) = piece.split_once('}')?;
            Some(format!("{}{rest}", at(&self.arguments, number.parse().ok())?))
        };
        let mut pieces = pattern.split('{');
        let mut text = pieces.next()?.to_owned();
        text.extend(pieces.map(|piece| argument(piece).unwrap_or_else(|| format!("{{{piece}"))));
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

#[test]
fn a_result_may_say_everything_by_reference() {
    let log = r#"{"version": "2.1.0", "runs": [{
        "tool": {"driver": {"name": "T", "rules": [{"id": "r", "defaultConfiguration": {"level": "error"},
            "messageStrings": {"m": {"text": "{0} is\n used {x}"}}}]}},
        "originalUriBaseIds": {"SRC": {"uri": "web/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///C:/ci/"}},
        "artifacts": [{"location": {"uri": "lib\\..\\a%20b.php", "uriBaseId": "SRC"}}],
        "results": [
            {"ruleIndex": 0, "message": {"id": "m", "arguments": ["id"]}, "locations":
                [{"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 4}}}]},
            {"kind": "pass"}, {"baselineState": "absent"}, {"suppressions": [{"kind": "inSource"}]},
            {"ruleId": "s", "ruleIndex": -1, "suppressions": [{"status": "rejected"}]}]}]}"#;
    let shown =
        |it: Alert| format!("{} {:?} {} {} {}", it.path, it.line, it.rule, it.level, it.message);
    assert_eq!(
        Vec::from_iter(parse(log).unwrap().into_iter().flatten().map(shown)),
        ["/C:/ci/web/a b.php Some(4) r error id is used {x}", " None s warning "]
    );
}
