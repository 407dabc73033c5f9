//! A project's flows, in each format.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, json};

use super::alert::{Alert, Severity};
use super::coverage::{Coverage, WireCoverage};
use super::flow::{
    SourceLines, WireFlow, WireUnfollowed, {self},
};
use super::quote::Quoting;
use super::style::{BOLD, FAINT, tier_style};
use super::{csv, dismissals, sarif};
use crate::analysis::flow::{Flow, Kind, Place, Unfollowed};
use crate::code::lang::Span;
use crate::code::source::Tree;
use crate::gate::verdict::flow_rule;
use crate::scoring::model::Tier;
use crate::support::escape;
use crate::support::output::{
    Sink, {self},
};
use crate::support::wording::{counted, grouped};

const NO_INPUT: &str = "No request input was recognised in this project, so there was nothing to \
    follow. If it takes requests, describe its framework under [[framework]] in riskrank.toml.";

const LITTLE_INPUT: &str = "Many files import a web framework, but almost no request input was recognised, so flows may \
    be missing. Describe how the project reads requests under [[framework]] in riskrank.toml.";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Sarif,
}

pub(crate) struct Report<'r> {
    pub(crate) coverage: Coverage<'r>,
    /// In order, each with the score of the function that hands the input over.
    pub(crate) results: Vec<(&'r Flow, Option<f64>)>,
    pub(crate) dismissed: &'r [Flow],
    pub(crate) idle_comments: &'r [Place],
    pub(crate) unfollowed: &'r [Unfollowed],
    pub(crate) has_input: bool,
    pub(crate) lacks_input: bool,
    /// How many results only `--all` shows.
    pub(crate) weak: usize,
    pub(crate) tree: &'r Tree<'r>,
}

#[derive(Serialize)]
struct Document<'r> {
    #[serde(flatten)]
    coverage: WireCoverage<'r>,
    has_input: bool,
    results: Vec<WireResult<'r>>,
    dismissed: Vec<WireFlow<'r>>,
    unfollowed: Vec<WireUnfollowed<'r>>,
}

#[derive(Serialize)]
struct WireResult<'r> {
    #[serde(flatten)]
    flow: WireFlow<'r>,
    other_sources: u32,
    score: Option<f64>,
}

impl Report<'_> {
    /// To the file, or else to stdout. Markdown is masked, whatever `quoting` the text has.
    pub(crate) fn emit(&self, format: Format, quoting: Quoting, file: Option<&Path>) -> Result<()> {
        match format {
            Format::Text => output::emit(file, self.text(quoting).as_bytes()),
            Format::Json => output::stream(file, |sink| super::write_json(sink, &self.document())),
            Format::Csv => {
                self.gaps().chain(self.coverage.unread()).for_each(output::notice);
                output::stream(file, |sink| self.csv(sink))
            }
            Format::Markdown => output::emit(file, self.markdown().as_bytes()),
            Format::Sarif => output::emit(file, &self.sarif()?),
        }
    }

    fn source_lines(&self, quoting: Quoting) -> SourceLines {
        SourceLines::of(self.results.iter().map(|it| it.0), |path| self.tree.text(path))
            .quoting(quoting)
    }

    fn input_warning(&self) -> Option<String> {
        (!self.has_input)
            .then_some(NO_INPUT)
            .or(self.lacks_input.then_some(LITTLE_INPUT))
            .map(String::from)
    }

    /// Why flows may be missing, or be there against a comment.
    fn gaps(&self) -> impl Iterator<Item = String> {
        let no_input = self.input_warning();
        let dismissed = dismissals::tally(self.dismissed.len(), "flows").into_iter();
        let idle = self.idle_comments.iter().map(dismissals::idle_comment);
        dismissed.chain(idle).chain(no_input).chain(self.unfollowed.iter().map(flow::unfollowed))
    }

    fn tally(&self) -> Vec<String> {
        let all = self.results.len();
        let sure = self.results.iter().filter(|(flow, _)| flow.is_sure).count();
        let mut found =
            format!("Found {} in {}", counted(all, "flow"), counted(self.coverage.files, "file"));
        if all > 0 {
            found += &format!(": {} sure, {} possible", grouped(sure), grouped(all - sure));
            let stored =
                self.results.iter().filter(|(flow, _)| flow.is_stored && !flow.is_sure).count();
            found.extend((stored > 0).then(|| format!(" ({} of stored data)", grouped(stored))));
        }
        let weak = (self.weak > 0).then(|| {
            format!(
                "--all adds {} that probably had a defence on the way, or no known writer.",
                counted(self.weak, "flow")
            )
        });
        [found + "."]
            .into_iter()
            .chain(weak)
            .chain(self.gaps())
            .chain(self.coverage.left_out())
            .collect()
    }

    fn text(&self, quoting: Quoting) -> String {
        let lines = self.source_lines(quoting);
        let entry = |&(it, _): &(&Flow, _)| {
            let style = tier_style(if it.is_sure { Tier::High } else { Tier::Medium });
            format!(
                "{style}{}{style:#}: {BOLD}{}{BOLD:#} {FAINT}[{}]{FAINT:#}\n{}{}  {FAINT}help:{FAINT:#} {}\n\n",
                flow::sureness(it),
                flow::headline(it),
                it.id,
                flow::text(it, &lines, "  "),
                others(it).map_or(String::new(), |it| format!("  {FAINT}note:{FAINT:#} {it}\n")),
                it.kind.remedy()
            )
        };
        let tally = self.tally().into_iter().map(|line| escape::terminal(&line) + "\n");
        self.results.iter().map(entry).chain(tally).collect()
    }

    fn markdown(&self) -> String {
        let lines = self.source_lines(Quoting::Masked);
        let entry = |&(it, _): &(&Flow, _)| {
            format!(
                "### {}: {}\n\n{}\n{}If no defence lies on the way, {}. Its id is `{}`.\n\n",
                if it.is_sure { "Sure" } else { "Possible" },
                flow::headline(it),
                flow::markdown(it, &lines, ""),
                others(it).map_or(String::new(), |it| it + ". "),
                it.kind.remedy(),
                it.id
            )
        };
        let mut text = String::from("## Where request input goes\n\n");
        text.extend(self.results.iter().map(entry));
        text.extend(self.tally().iter().map(|line| format!("- {}\n", escape::markdown(line))));
        text
    }

    fn document(&self) -> Document<'_> {
        let results = self.results.iter().map(|&(it, score)| WireResult {
            flow: it.into(),
            other_sources: it.other_sources.unwrap_or(0),
            score,
        });
        Document {
            coverage: self.coverage.wire(),
            has_input: self.has_input,
            results: results.collect(),
            dismissed: self.dismissed.iter().map(Into::into).collect(),
            unfollowed: self.unfollowed.iter().map(Into::into).collect(),
        }
    }

    fn csv(&self, sink: &mut Sink) -> std::io::Result<()> {
        let header = "kind,cwe,sure,score,source_path,source_line,sink_path,sink_line,via_path,\
            via_line,steps,stored,id,other_sources";
        csv::write_csv(sink, header.split(','), &self.results, |table, (it, score), _| {
            let score = score.map_or(String::new(), |score| format!("{score:.1}"));
            let mut fields =
                vec![it.kind.name().into(), it.kind.cwe(), it.is_sure.to_string(), score];
            for place in [&it.source().place, &it.sink().place, &it.via] {
                fields.extend([place.path.clone(), place.line.to_string()]);
            }
            let steps: Vec<_> = it.steps.iter().map(|step| step.place.to_string()).collect();
            fields.extend([
                steps.join("; "),
                it.is_stored.to_string(),
                it.id.to_string(),
                it.other_sources.unwrap_or(0).to_string(),
            ]);
            fields.iter().try_for_each(|field| table.write_field(escape::csv_cell(field)))
        })
    }

    fn sarif(&self) -> Result<Vec<u8>> {
        let mut notices = Vec::from_iter(self.input_warning().map(|it| (None, it)));
        notices.extend(self.unfollowed.iter().map(|it| (Some(&it.place), flow::unfollowed(it))));
        let all = self.results.iter().copied().chain(self.dismissed.iter().map(|it| (it, None)));
        let alerts: Vec<_> = all.map(|(it, score)| alert(it, score)).collect();
        let (rules, text_of) = (Kind::ALL.map(flow_rule), |path: &str| self.tree.text(path));
        sarif::render_with(&rules, &alerts, self.coverage.skipped, &text_of, notices)
    }
}

fn others(flow: &Flow) -> Option<String> {
    let count = flow.other_sources.filter(|&it| it > 0)? as usize;
    Some(format!(
        "{} this call",
        counted(count, "more source") + if count == 1 { " reaches" } else { " reach" }
    ))
}

/// It lies where the input is handed over.
fn alert(it: &Flow, score: Option<f64>) -> Alert {
    let (source, sink) = (it.source(), it.sink());
    let properties = [
        ("id", json!(it.id)),
        ("cwes", json!([it.kind.cwe()])),
        ("sure", json!(it.is_sure)),
        ("score", json!(score)),
    ];
    Alert {
        rule: flow_rule(it.kind),
        severity: if it.is_sure { Severity::Warning } else { Severity::Note },
        path: it.via.path.clone(),
        span: Span { start: it.via.line, end: it.via.line },
        message: format!(
            "A {} flow: {}. It is read at {} and used at {}. If no defence lies on the way, {}.",
            flow::sureness(it),
            flow::headline(it),
            source.place,
            sink.place,
            it.kind.remedy()
        ),
        identity: [&*it.function, &source.name, &sink.place.path, &sink.name].join("\0"),
        properties: Map::from_iter(properties.map(|(key, value)| (key.into(), value))),
        trail: flow::trail(it),
        dismissal: it.dismissed.clone(),
    }
}
