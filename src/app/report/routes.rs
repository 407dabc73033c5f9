//! A project's routes, in each format.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::coverage::{Coverage, WireCoverage};
use super::dismissals;
use super::style::BOLD;
use super::table::Column::{Figures, Words};
use super::{csv, table};
use crate::analysis::flow::Concern;
use crate::analysis::flow::{Place, Route};
use crate::analysis::settle::{Dismissal, Id};
use crate::support::escape;
use crate::support::output::{
    Sink, {self},
};
use crate::support::wording::{counted, grouped};

const NO_ROUTES: &str = "No route was recognised. If this code declares routes, describe its \
    framework under [[framework]] in riskrank.toml.";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Markdown,
}

pub(crate) struct Report<'r> {
    pub(crate) coverage: Coverage<'r>,
    /// In the order of their files and lines, each with its handler's score.
    pub(crate) results: Vec<(Route, Option<f64>)>,
}

#[derive(Serialize)]
struct Document<'r> {
    #[serde(flatten)]
    coverage: WireCoverage<'r>,
    results: Vec<WireRoute<'r>>,
}

#[derive(Serialize)]
struct WireRoute<'r> {
    method: &'r str,
    route: &'r str,
    #[serde(flatten)]
    place: &'r Place,
    handler: &'r str,
    handler_place: Option<&'r Place>,
    guards: &'r [String],
    missing_guard: Option<&'r str>,
    concerns: Vec<WireConcern<'r>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dismissed: Vec<WireConcern<'r>>,
    score: Option<f64>,
}

#[derive(Serialize)]
struct WireConcern<'r> {
    id: Id,
    kind: &'r str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    dismissal: Option<&'r Dismissal>,
}

fn concerns(route: &Route, are_dismissed: bool) -> Vec<WireConcern<'_>> {
    let chosen = route.concern.iter().filter(|it| it.dismissed.is_some() == are_dismissed);
    chosen
        .map(|it| WireConcern {
            id: it.id,
            kind: &it.kind,
            message: dismissals::subject_of_route(route, it),
            dismissal: it.dismissed.as_ref(),
        })
        .collect()
}

impl Report<'_> {
    /// To the file, or else to stdout.
    pub(crate) fn emit(&self, format: Format, file: Option<&Path>) -> Result<()> {
        match format {
            Format::Text => output::emit(file, self.text().as_bytes()),
            Format::Json => output::stream(file, |sink| super::write_json(sink, &self.document())),
            Format::Csv => {
                let none = self.results.is_empty().then(|| NO_ROUTES.into());
                none.into_iter().chain(self.coverage.unread()).for_each(output::notice);
                output::stream(file, |sink| self.csv(sink))
            }
            Format::Markdown => output::emit(file, self.markdown().as_bytes()),
        }
    }

    fn tally(&self) -> Vec<String> {
        let routes = || self.results.iter().map(|(route, _)| route);
        let found = match self.results.len() {
            0 => NO_ROUTES.into(),
            all => format!(
                "Found {} in {}; {} with no guard that riskrank recognises.",
                counted(all, "route"),
                counted(self.coverage.files, "file"),
                grouped(routes().filter(|route| route.guards.is_empty()).count())
            ),
        };
        let marked = routes().filter_map(|Route { method, route, place, concern, .. }| {
            let Concern { guard, id, .. } = concern.as_ref().filter(|it| it.dismissed.is_none())?;
            Some(format!(
                "{method} {route} ({place}) lacks {guard}, which most siblings have [{id}]."
            ))
        });
        let dismissed = routes().flat_map(|it| &it.concern).filter(|it| it.dismissed.is_some());
        [found]
            .into_iter()
            .chain(marked)
            .chain(dismissals::tally(dismissed.count(), "concerns"))
            .chain(self.coverage.left_out())
            .collect()
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for of_file in self.results.chunk_by(|a, b| a.0.place.path == b.0.place.path) {
            let rows: Vec<_> =
                of_file.iter().map(|it| row(it, it.0.place.line.to_string())).collect();
            let [method, route, handler, guards] =
                ["method", "route", "handler", "guards"].map(Words);
            let columns = [Figures("line"), Figures("score"), method, route, handler, guards];
            let path = escape::terminal(&of_file[0].0.place.path);
            text += &format!("{BOLD}{path}{BOLD:#}\n{}\n", table::indented(&columns, &rows));
        }
        text.extend(self.tally().iter().map(|line| escape::terminal(line) + "\n"));
        text
    }

    fn markdown(&self) -> String {
        let mut text = String::from("## Routes\n\n");
        if !self.results.is_empty() {
            let escaped = |it: &(Route, _)| {
                row(it, it.0.place.to_string()).iter().map(|it| escape::markdown(it)).collect()
            };
            let [place, method, route, handler, guards] =
                ["Declared at", "Method", "Route", "Handler", "Guards"].map(Words);
            let columns = [place, Figures("Score"), method, route, handler, guards];
            text += &table::markdown(&columns, &Vec::from_iter(self.results.iter().map(escaped)));
            text += "\n";
        }
        text.extend(self.tally().iter().map(|line| format!("- {}\n", escape::markdown(line))));
        text
    }

    fn document(&self) -> Document<'_> {
        let results = self.results.iter().map(|(it, score)| WireRoute {
            method: &it.method,
            route: &it.route,
            place: &it.place,
            handler: &it.handler,
            handler_place: it.handler_place.as_ref(),
            guards: &it.guards,
            missing_guard: it.missing_guard.as_deref(),
            concerns: concerns(it, false),
            dismissed: concerns(it, true),
            score: *score,
        });
        Document { coverage: self.coverage.wire(), results: results.collect() }
    }

    fn csv(&self, sink: &mut Sink) -> std::io::Result<()> {
        let header = "method,route,path,line,handler,guards,missing_guard,score,id";
        csv::write_csv(sink, header.split(','), &self.results, |table, (it, score), _| {
            let fields: [&str; _] = [
                &it.method,
                &it.route,
                &it.place.path,
                &it.place.line.to_string(),
                &it.handler,
                &it.guards.join("; "),
                it.missing_guard.as_deref().unwrap_or_default(),
                &score.map_or(String::new(), |score| format!("{score:.1}")),
                &concerns(it, false).first().map_or(String::new(), |it| it.id.to_string()),
            ];
            fields.iter().try_for_each(|field| table.write_field(escape::csv_cell(field)))
        })
    }
}

/// Not yet escaped.
fn row((it, score): &(Route, Option<f64>), place: String) -> Vec<String> {
    let mut guards = if it.guards.is_empty() { "none".into() } else { it.guards.join(", ") };
    guards.extend(it.missing_guard.as_ref().map(|guard| format!(" (! lacks {guard})")));
    let score = score.map_or("-".into(), |score| format!("{score:.1}"));
    vec![place, score, it.method.clone(), it.route.clone(), it.handler.clone(), guards]
}
