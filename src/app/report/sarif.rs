//! SARIF 2.1.0, within what GitHub code scanning takes.

use std::cell::RefCell;

use anyhow::Result;
use foldhash::HashMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_sarif::sarif as wire;

use super::alert::{Alert, Severity, fingerprints};
use crate::analysis::flow::Place;
use crate::analysis::settle::Dismissal;
use crate::code::lang::Span;
use crate::code::source::Skipped;
use crate::gate::verdict::RuleInfo;
use crate::support::escape;

/// GitHub keeps no more results of a run.
const MAX_RESULTS: usize = 5000;
/// All but RFC 3986's unreserved characters and the separator.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Gives a file's text by its path.
type TextOf<'t> = &'t dyn Fn(&str) -> Option<String>;

pub(crate) fn render(
    rules: &[&RuleInfo],
    alerts: &[Alert],
    skipped: &[Skipped],
    text_of: TextOf,
) -> Result<Vec<u8>> {
    render_with(rules, alerts, skipped, text_of, Vec::new())
}

/// `notices` say what else the run could not do, and where. No category is set, since one in the
/// file would override the upload's.
pub(crate) fn render_with(
    rules: &[&RuleInfo],
    alerts: &[Alert],
    skipped: &[Skipped],
    text_of: TextOf,
    mut notices: Vec<(Option<&Place>, String)>,
) -> Result<Vec<u8>> {
    if alerts.len() > MAX_RESULTS {
        let all = alerts.len();
        notices.push((None, format!("Only the first {MAX_RESULTS} of {all} results are listed.")));
    }
    let alerts = &alerts[..alerts.len().min(MAX_RESULTS)];
    let files = Files { text_of, widths: RefCell::default() };
    let driver = wire::ToolComponent::builder()
        .name("riskrank")
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(rules.iter().map(|rule| descriptor(rule)).collect::<Vec<_>>())
        .build();
    let failures = skipped.iter().filter(|skipped| skipped.reason.is_failure());
    let failures = failures.map(|it| {
        notification(Some(location(&it.path, None)), &format!("Not ranked: {}.", it.reason))
    });
    let notices =
        notices.iter().map(|(place, text)| notification(place.map(|it| files.line(it)), text));
    let invocation = wire::Invocation::builder()
        .execution_successful(true)
        .tool_execution_notifications(failures.chain(notices).collect::<Vec<_>>())
        .build();
    let results = alerts.iter().zip(fingerprints(alerts)).map(|it| result(it, &files));
    let run = wire::Run::builder()
        .tool(wire::Tool::builder().driver(driver).build())
        .invocations(vec![invocation])
        .column_kind(serde_json::json!("utf16CodeUnits"))
        .results(results.collect::<Vec<_>>())
        .build();
    let schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
    super::json(&wire::Sarif::builder().schema(schema).version("2.1.0").runs(vec![run]).build())
}

fn descriptor(rule: &RuleInfo) -> wire::ReportingDescriptor {
    let text = |text: &str| wire::MultiformatMessageString::builder().text(text).build();
    wire::ReportingDescriptor::builder()
        .id(rule.id)
        .name(rule.name)
        .short_description(text(rule.summary))
        .full_description(text(rule.description))
        .help(text(rule.help))
        .properties(wire::PropertyBag::builder().tags(vec!["security".to_owned()]).build())
        .build()
}

fn result((alert, fingerprint): (&Alert, String), files: &Files) -> wire::Result {
    let properties =
        alert.properties.clone().into_iter().collect::<std::collections::BTreeMap<_, _>>();
    let result = wire::Result::builder()
        .rule_id(alert.rule.id)
        .level(match alert.severity {
            Severity::Warning => wire::ResultLevel::Warning,
            Severity::Note => wire::ResultLevel::Note,
        })
        .message(message(&alert.message))
        .locations(vec![files.lines(&alert.path, alert.span)])
        // `primaryLocationLineHash` is left for the upload to fill in.
        .partial_fingerprints(std::collections::BTreeMap::from([(
            "riskrank/v1".to_owned(),
            fingerprint,
        )]))
        .properties(wire::PropertyBag::builder().additional_properties(properties).build())
        .build();
    let code_flows = (!alert.trail.is_empty()).then(|| vec![code_flow(&alert.trail, files)]);
    let suppressions = alert.dismissal.as_ref().map(|it| vec![suppression(it)]);
    wire::Result { code_flows, suppressions, ..result }
}

fn suppression(dismissal: &Dismissal) -> wire::Suppression {
    wire::Suppression::builder()
        .kind(if dismissal.is_comment() { "inSource" } else { "external" })
        .status("accepted")
        .justification(escape::terminal(&dismissal.note))
        .build()
}

fn code_flow(trail: &[(Place, String)], files: &Files) -> wire::CodeFlow {
    let steps = trail.iter().map(|(place, text)| {
        let location = wire::Location { message: Some(message(text)), ..files.line(place) };
        wire::ThreadFlowLocation::builder().location(location).build()
    });
    let thread = wire::ThreadFlow::builder().locations(steps.collect::<Vec<_>>()).build();
    wire::CodeFlow::builder().thread_flows(vec![thread]).build()
}

fn notification(location: Option<wire::Location>, text: &str) -> wire::Notification {
    wire::Notification {
        locations: location.map(|location| vec![location]),
        ..wire::Notification::builder().level("warning").message(message(text)).build()
    }
}

/// Braces make placeholders (section 3.11.5), and brackets make links (3.11.6).
fn message(text: &str) -> wire::Message {
    let text = escape::terminal(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    wire::Message::builder().text(text.replace('{', "{{").replace('}', "}}")).build()
}

/// Makes regions of whole lines. GitHub asks for all four bounds, so it needs their widths.
struct Files<'t> {
    text_of: TextOf<'t>,
    widths: RefCell<HashMap<String, Vec<usize>>>,
}

impl Files<'_> {
    fn line(&self, Place { path, line }: &Place) -> wire::Location {
        self.lines(path, Span { start: *line, end: *line })
    }

    fn lines(&self, path: &str, Span { start, end }: Span) -> wire::Location {
        let mut widths = self.widths.borrow_mut();
        let widths = widths.entry(path.into()).or_insert_with(|| {
            let text = (self.text_of)(path).unwrap_or_default();
            text.lines().map(|line| line.encode_utf16().count()).collect()
        });
        // The end is exclusive (section 3.30.8), and a blank line is marked by its line break.
        // Without an end column, a region runs to the end of its line.
        let width = end.checked_sub(1).and_then(|last| widths.get(last as usize));
        let region = wire::Region {
            end_column: width.map(|&width| width.max(1) as i64 + 1),
            ..wire::Region::builder().start_line(start).start_column(1).end_line(end).build()
        };
        location(path, Some(region))
    }
}

fn location(path: &str, region: Option<wire::Region>) -> wire::Location {
    let artifact = wire::ArtifactLocation::builder()
        .uri(utf8_percent_encode(path, ENCODED).to_string())
        .build();
    let physical = wire::PhysicalLocation {
        region,
        ..wire::PhysicalLocation::builder().artifact_location(artifact).build()
    };
    wire::Location::builder().physical_location(physical).build()
}
