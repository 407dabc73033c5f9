//! Every learner's settings: their names, defaults, limits and search grids.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::Learner;
use crate::support::error::hinted;

#[derive(Clone, Copy)]
pub(super) enum Setting {
    BayesSmoothing,
    LogisticC,
    TreeAlpha,
    TreeDepth,
    ForestTrees,
    ForestDepth,
    ForestLeaf,
    SvmC,
    SvmGamma,
    BoostedTrees,
    BoostedDepth,
    BoostedRate,
    MlpLayers,
    MlpWidth,
    MlpEpochs,
    MlpRate,
    StackFolds,
    StackVotes,
}

struct Entry {
    learner: Learner,
    name: &'static str,
    /// What `--grid` tries. The first is the default.
    grid: &'static [f64],
    limits: Limits,
}

enum Limits {
    Whole(u32, u32),
    Real(f64, f64),
}

/// In the order of `Setting`.
const CATALOGUE: [Entry; 18] = {
    use Learner::{Boosted, Forest, Logistic, Mlp, NaiveBayes, Stack, Svm, Tree};
    use Limits::{Real, Whole};
    const fn entry(
        learner: Learner,
        name: &'static str,
        grid: &'static [f64],
        limits: Limits,
    ) -> Entry {
        Entry { learner, name, grid, limits }
    }
    [
        entry(NaiveBayes, "smoothing", &[1e-9, 1e-5, 1e-2], Real(0.0, 1e3)),
        entry(Logistic, "c", &[1.0, 0.01, 0.1, 10.0], Real(1e-6, 1e6)),
        entry(Tree, "alpha", &[0.036, 0.01, 0.003, 0.001], Real(0.0, 1.0)),
        entry(Tree, "depth", &[100.0], Whole(1, 1000)),
        entry(Forest, "trees", &[100.0], Whole(1, 10_000)),
        entry(Forest, "depth", &[100.0, 6.0], Whole(1, 1000)),
        entry(Forest, "leaf", &[1.0, 10.0], Whole(1, 1_000_000)),
        entry(Svm, "c", &[1.0, 10.0], Real(1e-6, 1e6)),
        entry(Svm, "gamma", &[1.0, 0.1], Real(1e-6, 1e6)),
        entry(Boosted, "trees", &[500.0, 100.0], Whole(1, 10_000)),
        entry(Boosted, "depth", &[3.0, 6.0], Whole(1, 20)),
        entry(Boosted, "rate", &[0.1], Real(1e-6, 1.0)),
        entry(Mlp, "layers", &[2.0, 1.0], Whole(1, 10)),
        entry(Mlp, "width", &[32.0, 8.0], Whole(1, 1024)),
        entry(Mlp, "epochs", &[200.0], Whole(1, 10_000)),
        entry(Mlp, "rate", &[0.005], Real(1e-6, 1.0)),
        entry(Stack, "folds", &[3.0], Whole(2, 20)),
        entry(Stack, "votes", &[0.0], Whole(0, 1)),
    ]
};

const MOST_CANDIDATES: usize = 1000;

impl Entry {
    fn full_name(&self) -> String {
        format!("{}.{}", self.learner.name(), self.name)
    }

    fn parse(&self, text: &str) -> Option<f64> {
        text.trim().parse().ok().filter(|value: &f64| match self.limits {
            Limits::Whole(least, most) => {
                value.fract() == 0.0 && (least.into()..=most.into()).contains(value)
            }
            Limits::Real(least, most) => (least..=most).contains(value),
        })
    }

    fn allowed(&self) -> String {
        match self.limits {
            Limits::Whole(least, most) => format!("whole numbers from {least} to {most}"),
            Limits::Real(least, most) => format!("numbers from {least} to {most}"),
        }
    }
}

/// One value for each setting.
#[derive(Clone, Copy)]
pub(crate) struct Settings([f64; CATALOGUE.len()]);

impl Settings {
    pub(super) fn real(&self, setting: Setting) -> f64 {
        self.0[setting as usize]
    }

    pub(super) fn whole(&self, setting: Setting) -> usize {
        self.real(setting) as usize
    }

    /// The learner's own settings, by name.
    pub(crate) fn of(&self, learner: Learner) -> BTreeMap<&'static str, f64> {
        let own = CATALOGUE.iter().zip(self.0).filter(|(entry, _)| entry.learner == learner);
        own.map(|(entry, value)| (entry.name, value)).collect()
    }
}

/// The values to try for each setting.
pub(crate) struct Grid([Vec<f64>; CATALOGUE.len()]);

impl Grid {
    /// `assignments` read `boosted.depth=3,6`. With `search`, the other settings have several values too.
    pub(crate) fn new(assignments: &[String], search: bool) -> Result<Self> {
        let mut grid =
            CATALOGUE.map(|entry| if search { entry.grid } else { &entry.grid[..1] }.to_vec());
        for assignment in assignments {
            let (name, values) = assignment.split_once('=').unwrap_or((assignment, ""));
            let Some(at) = CATALOGUE.iter().position(|entry| entry.full_name() == name) else {
                let known = CATALOGUE.map(|entry| entry.full_name()).join(", ");
                return Err(hinted(
                    format!("there is no setting '{name}'"),
                    format!("the settings are {known}"),
                ));
            };
            let entry = &CATALOGUE[at];
            grid[at] = values
                .split(',')
                .map(|value| entry.parse(value))
                .collect::<Option<_>>()
                .ok_or_else(|| {
                    hinted(
                        format!("cannot set {name} to '{values}'"),
                        format!("it takes {}", entry.allowed()),
                    )
                })?;
        }
        for entry in &CATALOGUE {
            let own =
                CATALOGUE.iter().zip(&grid).filter(|(other, _)| other.learner == entry.learner);
            let count = own.fold(1, |count: usize, (_, values)| count.saturating_mul(values.len()));
            ensure!(
                count <= MOST_CANDIDATES,
                "the grid has {count} points; the limit is {MOST_CANDIDATES}"
            );
        }
        Ok(Self(grid))
    }

    /// The names of the settings that have several values.
    pub(crate) fn varied(&self) -> BTreeSet<String> {
        let varied = CATALOGUE.iter().zip(&self.0).filter(|(_, values)| values.len() > 1);
        varied.map(|(entry, _)| entry.full_name()).collect()
    }

    /// Every combination of the learner's own settings. The others have their first value.
    pub(crate) fn candidates(&self, learner: Learner) -> Vec<Settings> {
        let mut candidates = vec![Settings(self.0.each_ref().map(|values| values[0]))];
        for at in (0..CATALOGUE.len()).filter(|&at| CATALOGUE[at].learner == learner) {
            let vary = |mut settings: Settings| {
                self.0[at].iter().map(move |&value| {
                    settings.0[at] = value;
                    settings
                })
            };
            candidates = candidates.into_iter().flat_map(vary).collect();
        }
        candidates
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_setting_and_its_grid() {
        let manual = include_str!("../../../../docs/training.md");
        for entry in CATALOGUE {
            let grid: Vec<_> = entry.grid.iter().map(f64::to_string).collect();
            let row = format!("| `{}` | {} |", entry.full_name(), grid.join(", "));
            assert!(manual.contains(&row), "{row}");
        }
    }

    #[test]
    fn a_grid_holds_every_combination() {
        let grid =
            Grid::new(&["boosted.depth=2,4".into(), "boosted.rate=0.5,1".into()], false).unwrap();
        let pair = |settings: &Settings| {
            (settings.whole(Setting::BoostedDepth), settings.real(Setting::BoostedRate))
        };
        let pairs: Vec<_> = grid.candidates(Learner::Boosted).iter().map(pair).collect();
        assert_eq!(pairs, [(2, 0.5), (2, 1.0), (4, 0.5), (4, 1.0)]);
        assert_eq!(grid.candidates(Learner::Svm).len(), 1);
    }
}
