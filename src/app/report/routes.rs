//! A project's routes, in each format.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::coverage::{Coverage, WireCoverage};
use super::dismissals;
use super::style::BOLD;
use super::table::Column::{Figures, Words};
use super::{csv, table};
use crate::analysis::flow::{Demand, Guard, Place, Route, Selection};
use crate::analysis::settle::{Dismissal, Id};
use crate::support::escape;
use crate::support::output::{
    Sink, {self},
};
use crate::support::wording::{counted, grouped};

const NO_ROUTES: &str = "No route was recognised. If this code declares routes, describe its \
    framework under [[framework]] in riskrank.toml.";

const FEW_ROUTES: &str = "Many more files import a web framework than these routes explain. If this \
    code declares routes in another way, describe it under [[framework]] in riskrank.toml.";
/// More files of web code than this for each route make the list implausibly short.
const WEB_FILES_PER_ROUTE: usize = 5;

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
    /// How many files of the project import a web framework, and how many routes it has.
    pub(crate) web_files: usize,
    pub(crate) all_routes: usize,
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
    login: Option<bool>,
    guards: &'r [String],
    checks: Vec<WireCheck<'r>>,
    selections: &'r [Selection],
    missing_guard: Option<&'r str>,
    concerns: Vec<WireConcern<'r>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dismissed: Vec<WireConcern<'r>>,
    score: Option<f64>,
}

#[derive(Serialize)]
struct WireCheck<'r> {
    name: &'r str,
    asks: &'static str,
    sure: bool,
    #[serde(flatten)]
    place: &'r Place,
}

fn check(guard: &Guard) -> WireCheck<'_> {
    let asks = match guard.demand {
        Demand::Permission => "permission",
        Demand::Login => "login",
        Demand::Origin | Demand::Unknown => "origin",
    };
    WireCheck { name: &guard.name, asks, sure: guard.is_sure, place: &guard.place }
}

fn login(route: &Route) -> &'static str {
    route.login.map_or("unknown", |it| if it { "yes" } else { "no" })
}

#[derive(Serialize)]
struct WireConcern<'r> {
    id: Id,
    kind: &'r str,
    message: String,
    strong: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    dismissal: Option<&'r Dismissal>,
}

fn concerns(route: &Route, are_dismissed: bool) -> Vec<WireConcern<'_>> {
    let chosen = route.concerns.iter().filter(|it| it.dismissed.is_some() == are_dismissed);
    chosen
        .map(|it| WireConcern {
            id: it.id,
            kind: it.kind.into(),
            strong: it.is_strong,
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
                let none =
                    self.results.is_empty().then_some(NO_ROUTES).or(self.few()).map(String::from);
                none.into_iter().chain(self.coverage.unread()).for_each(output::notice);
                output::stream(file, |sink| self.csv(sink))
            }
            Format::Markdown => output::emit(file, self.markdown().as_bytes()),
        }
    }

    fn tally(&self) -> Vec<String> {
        let routes = || self.results.iter().map(|(route, _)| route);
        let with_login = |login| grouped(routes().filter(|it| it.login == login).count());
        let found = match self.results.len() {
            0 => NO_ROUTES.into(),
            all => format!(
                "Found {} in {}. A login is needed for {}, and not for {}; for {} riskrank cannot tell.",
                counted(all, "route"),
                counted(self.coverage.files, "file"),
                with_login(Some(true)),
                with_login(Some(false)),
                with_login(None),
            ),
        };
        let dismissed = routes().flat_map(|it| &it.concerns).filter(|it| it.dismissed.is_some());
        [found]
            .into_iter()
            .chain(self.few().map(String::from))
            .chain(dismissals::tally(dismissed.count(), "concerns"))
            .chain(self.coverage.left_out())
            .collect()
    }

    fn few(&self) -> Option<&'static str> {
        (self.all_routes > 0 && self.web_files > WEB_FILES_PER_ROUTE * (self.all_routes + 1))
            .then_some(FEW_ROUTES)
    }

    /// Sentences, not yet escaped. Those with strong evidence come first.
    fn concerns(&self) -> Vec<String> {
        let mut all: Vec<_> = self
            .results
            .iter()
            .flat_map(|(route, _)| route.open_concerns().map(move |it| (route, it)))
            .collect();
        all.sort_by_key(|it| !it.1.is_strong);
        let sentence = |(route, it): (&Route, &crate::analysis::flow::Concern)| {
            format!("{}: {} [{}].", it.place, dismissals::subject_of_route(route, it), it.id)
        };
        all.into_iter().map(sentence).collect()
    }

    fn text(&self) -> String {
        let mut text: String =
            self.concerns().iter().map(|it| format!("  {}\n", escape::terminal(it))).collect();
        if !text.is_empty() {
            text = format!("{BOLD}Concerns{BOLD:#}\n{text}\n");
        }
        for of_file in self.results.chunk_by(|a, b| a.0.place.path == b.0.place.path) {
            let rows: Vec<_> =
                of_file.iter().map(|it| row(it, it.0.place.line.to_string())).collect();
            let [method, route, handler, login, guards] =
                ["method", "route", "handler", "login", "guards"].map(Words);
            let columns =
                [Figures("line"), Figures("score"), method, route, handler, login, guards];
            let path = escape::terminal(&of_file[0].0.place.path);
            text += &format!("{BOLD}{path}{BOLD:#}\n{}\n", table::indented(&columns, &rows));
        }
        text.extend(self.tally().iter().map(|line| escape::terminal(line) + "\n"));
        text
    }

    fn markdown(&self) -> String {
        let mut text: String =
            self.concerns().iter().map(|it| format!("- {}\n", escape::markdown(it))).collect();
        if !text.is_empty() {
            text = format!("## Concerns\n\n{text}\n");
        }
        text += "## Routes\n\n";
        if !self.results.is_empty() {
            let escaped = |it: &(Route, _)| {
                row(it, it.0.place.to_string()).iter().map(|it| escape::markdown(it)).collect()
            };
            let [place, method, route, handler, login, guards] =
                ["Declared at", "Method", "Route", "Handler", "Login", "Guards"].map(Words);
            let columns = [place, Figures("Score"), method, route, handler, login, guards];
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
            login: it.login,
            guards: &it.guards,
            checks: it.checks.iter().map(check).collect(),
            selections: &it.selections,
            missing_guard: it.missing_guard(),
            concerns: concerns(it, false),
            dismissed: concerns(it, true),
            score: *score,
        });
        Document { coverage: self.coverage.wire(), results: results.collect() }
    }

    fn csv(&self, sink: &mut Sink) -> std::io::Result<()> {
        let header = "method,route,path,line,handler,guards,missing_guard,score,id,login,concerns";
        csv::write_csv(sink, header.split(','), &self.results, |table, (it, score), _| {
            let fields: [&str; _] = [
                &it.method,
                &it.route,
                &it.place.path,
                &it.place.line.to_string(),
                &it.handler,
                &it.guards.join("; "),
                it.missing_guard().unwrap_or_default(),
                &score.map_or(String::new(), |score| format!("{score:.1}")),
                &concerns(it, false).first().map_or(String::new(), |it| it.id.to_string()),
                login(it),
                &Vec::from_iter(it.open_concerns().map(|it| &*it.message)).join(". "),
            ];
            fields.iter().try_for_each(|field| table.write_field(escape::csv_cell(field)))
        })
    }
}

/// Not yet escaped.
fn row((it, score): &(Route, Option<f64>), place: String) -> Vec<String> {
    let mut guards = if it.guards.is_empty() { "none".into() } else { it.guards.join(", ") };
    guards.extend(it.open_concerns().map(|it| format!(" (! {})", <&str>::from(it.kind))));
    let score = score.map_or("-".into(), |score| format!("{score:.1}"));
    vec![
        place,
        score,
        it.method.clone(),
        it.route.clone(),
        it.handler.clone(),
        login(it).into(),
        guards,
    ]
}
