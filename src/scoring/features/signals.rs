//! The named numbers that a model's combiner weighs.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::code::{
    CODE_SIGNALS, {self},
};
use super::context::{
    Context, Mark, {self},
};
use super::group::{Group, Table};
use super::{history, magnitude};
use crate::analysis::project::history::FileHistory;
use crate::code::lang::Span;

/// What a model's word models made of one file.
#[derive(Clone)]
pub(crate) struct WordScores {
    pub(crate) code: [f32; CODE_SIGNALS],
    pub(crate) file: f32,
    /// For each ranked unit.
    pub(crate) units: Vec<UnitScore>,
    pooled: f32,
    peak: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct UnitScore {
    pub(crate) value: f32,
    pub(crate) tokens: f32,
    pub(crate) is_function: f32,
}

impl UnitScore {
    pub(crate) fn new(value: f32, code: &[f32; CODE_SIGNALS]) -> Self {
        UnitScore { value, tokens: code[PLACES.tokens], is_function: code[PLACES.functions] }
    }
}

impl WordScores {
    pub(crate) fn new(code: [f32; CODE_SIGNALS], file: f32, units: Vec<UnitScore>) -> WordScores {
        // The log of the summed risks: harmless units add next to nothing, and take nothing away.
        let (mut sum, mut sum_of_cubes) = (1.0, 1.0);
        for risk in units.iter().map(|unit| libm::exp(unit.value.min(60.0).into())) {
            sum += risk;
            sum_of_cubes += risk * risk * risk;
        }
        WordScores {
            code,
            file,
            units,
            pooled: libm::log(sum) as f32,
            peak: libm::log(sum_of_cubes) as f32 / 3.0,
        }
    }

    /// The file's signals that come from its own code.
    pub(crate) fn signals(&self) -> impl Iterator<Item = f32> {
        self.code.into_iter().chain(values(WORD_SCORES, self))
    }
}

const WORD_SCORES: Table<WordScores> = &[
    ("file_reading", Group::FileScore, |it| it.file),
    ("units_pooled", Group::Functions, |it| it.pooled),
    ("units_peak", Group::Functions, |it| it.peak),
];

const UNIT: Table<UnitScore> = &[
    ("unit_reading", Group::UnitScore, |it| it.value),
    ("unit_tokens", Group::Unit, |it| it.tokens),
    ("unit_is_function", Group::Unit, |it| it.is_function),
];

/// The lines of the unit that have each mark.
const UNIT_MARKS: [(&str, Group, Mark); 7] = [
    ("unit_sure_flows", Group::Exposure, Mark::SureFlow),
    ("unit_possible_flows", Group::Exposure, Mark::PossibleFlow),
    ("unit_stored_flows", Group::Exposure, Mark::StoredFlow),
    ("unit_flow_sources", Group::Exposure, Mark::Source),
    ("unit_flow_sinks", Group::Exposure, Mark::Sink),
    ("unit_routes", Group::Routes, Mark::Route),
    ("unit_routes_missing_guard", Group::Routes, Mark::MissingGuard),
];

/// These are set when a file is compared with its project.
const LANGUAGE: Table<()> =
    &[("side_language", Group::Language, |()| 0.0), ("side_script", Group::Language, |()| 0.0)];

/// Those of a unit's own follow them.
pub(crate) const FILE_SIGNALS: usize = CODE_SIGNALS
    + WORD_SCORES.len()
    + history::SIGNALS.len()
    + context::SIGNALS.len()
    + LANGUAGE.len();
const SIGNALS: usize = FILE_SIGNALS + UNIT.len() + UNIT_MARKS.len();

/// Each signal's name and group. The code signals come first, and a unit's own come last.
pub(crate) fn catalogue() -> &'static [(String, Group)] {
    fn names<T>(table: Table<T>) -> impl Iterator<Item = (String, Group)> {
        table.iter().map(|&(name, group, _)| (name.to_owned(), group))
    }
    static CATALOGUE: LazyLock<Vec<(String, Group)>> = LazyLock::new(|| {
        let own = code::names().chain(names(WORD_SCORES)).chain(names(history::SIGNALS));
        let file = own.chain(names(context::SIGNALS)).chain(names(LANGUAGE));
        let marks = UNIT_MARKS.map(|(name, group, _)| (name.to_owned(), group));
        file.chain(names(UNIT)).chain(marks).collect()
    });
    &CATALOGUE
}

/// Where the catalogue has the signals that are also read alone.
pub(super) struct Places {
    pub(super) tokens: usize,
    functions: usize,
    units_peak: usize,
}

pub(super) static PLACES: LazyLock<Places> = LazyLock::new(|| {
    let [tokens, functions, units_peak] = ["tokens", "functions", "units_peak"]
        .map(|name| place_of(name).expect("the catalogue has this signal"));
    Places { tokens, functions, units_peak }
});

pub(crate) fn place_of(name: &str) -> Option<usize> {
    catalogue().iter().position(|(known, _)| known == name)
}

/// A number for each signal of the catalogue: a value, or a model's weight. It is stored by name,
/// so that a model outlives changes to the catalogue.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "Vec<(String, f32)>", into = "Vec<(String, f32)>")]
pub(crate) struct Signals(pub(crate) [f32; SIGNALS]);

impl Default for Signals {
    fn default() -> Signals {
        Signals([0.0; SIGNALS])
    }
}

impl From<Signals> for Vec<(String, f32)> {
    fn from(signals: Signals) -> Self {
        let named = catalogue().iter().zip(signals.0).filter(|(_, value)| *value != 0.0);
        named.map(|((name, _), value)| (name.clone(), value)).collect()
    }
}

impl TryFrom<Vec<(String, f32)>> for Signals {
    type Error = String;
    fn try_from(named: Vec<(String, f32)>) -> Result<Signals, String> {
        let mut signals = Signals::default();
        for (name, value) in named {
            let unknown =
                || format!("it needs the feature '{name}', which this release cannot compute");
            signals.0[place_of(&name).ok_or_else(unknown)?] = value;
        }
        Ok(signals)
    }
}

fn values<'t, T>(table: Table<T>, input: &'t T) -> impl Iterator<Item = f32> + 't {
    table.iter().map(move |(_, _, value)| value(input))
}

impl Signals {
    pub(crate) fn of_file(
        scores: &WordScores,
        around: Option<(&FileHistory, &Context)>,
    ) -> Signals {
        Signals::of_code(scores.signals(), around)
    }

    /// The same, from what [`WordScores::signals`] gave.
    pub(crate) fn of_code(
        code: impl Iterator<Item = f32>,
        around: Option<(&FileHistory, &Context)>,
    ) -> Signals {
        let all = code.chain(around.into_iter().flat_map(|(history, context)| {
            values(history::SIGNALS, history).chain(values(context::SIGNALS, context))
        }));
        let mut signals = Signals::default();
        signals.0.iter_mut().zip(all).for_each(|(signal, value)| *signal = value);
        signals
    }

    /// A file's centred signals, with those of one of its units.
    pub(crate) fn of_unit(
        &self,
        scores: &WordScores,
        place: usize,
        span: Span,
        context: Option<&Context>,
    ) -> Signals {
        // A unit's word score is made relative by as much as its file's peak word score was.
        let mut own = scores.units[place];
        own.value -= scores.peak - self.0[PLACES.units_peak];
        let mut signals = self.clone();
        let marks = UNIT_MARKS.iter().map(|&(.., mark)| {
            let lines = context.map_or(0, |it| it.exposure.lines(mark, span).len());
            if lines == 0 { 0.0 } else { magnitude(lines as u32) }
        });
        signals.0[FILE_SIGNALS..]
            .iter_mut()
            .zip(values(UNIT, &own).chain(marks))
            .for_each(|(signal, value)| *signal = value);
        signals
    }

    /// The sum of a group's numbers.
    pub(crate) fn of_group(&self, wanted: Group) -> f32 {
        catalogue()
            .iter()
            .zip(self.0)
            .filter(|((_, group), _)| *group == wanted)
            .map(|(_, value)| value)
            .sum()
    }

    pub(super) fn set_group(&mut self, wanted: Group, values: impl IntoIterator<Item = f32>) {
        let own = self.0.iter_mut().zip(catalogue()).filter(|(_, (_, group))| *group == wanted);
        own.zip(values).for_each(|((signal, _), value)| *signal = value);
    }

    pub(crate) fn dot(&self, other: &Signals) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }
}
