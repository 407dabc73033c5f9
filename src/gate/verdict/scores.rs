//! One changed file, scored. Risks are logs, so a difference is a factor.

use std::fmt;

use super::origins::Origin;
use super::stretches::{Stretch, stretches};
use super::{ChangedFile, Scorers};
use crate::analysis::metrics::Level;
use crate::code::lang::FileFacts;
use crate::scoring::model::{FileRef, Scorer};

pub(crate) struct Scores {
    pub(crate) before: Option<f64>,
    pub(crate) after: f64,
    /// How many times its earlier risk the file has. None if it is new.
    pub(crate) factor: Option<f64>,
    /// Whether more than its name, layout and comments changed.
    pub(crate) is_touched: bool,
    pub(super) stretches: Vec<Stretch>,
    /// Whether its riskiest stretch is a defence, as a check that names passwords is.
    pub(super) only_defends: bool,
}

impl Scores {
    pub(super) fn of(
        scorers: &Scorers,
        file: &ChangedFile,
        origins: &[Origin],
        added: &[u32],
    ) -> Scores {
        /// A table model can go from all but impossible to all but certain.
        const LARGEST_RISE: f32 = 20.0;
        let (head, old) = (&*scorers.head, file.before.as_ref());
        let risk = |scorer: &dyn Scorer, file| Some(scorer.parts(file, Level::File).first()?.risk);
        let before = old.and_then(|old| risk(&*scorers.base, FileRef::new(&old.path, &old.facts)));
        let after = risk(head, file.after()).unwrap_or(f32::MIN);
        let rise = before.map(|before| (after - before).min(LARGEST_RISE));
        Scores {
            before: before.map(|risk| head.score(Level::File, risk)),
            after: head.score(Level::File, after),
            // Rounded, so that the figure that is shown is the one that decides.
            factor: rise.map(|rise| (libm::exp(rise.into()) * 100.0).round() / 100.0),
            is_touched: old
                .is_none_or(|old| fingerprints(&old.facts).ne(fingerprints(&file.facts))),
            stretches: stretches(scorers, file, origins, added),
            only_defends: false,
        }
    }
}

/// `81.0 -> 97.2`
impl fmt::Display for Scores {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.before {
            Some(before) => write!(formatter, "{before:.1} -> {:.1}", self.after),
            None => write!(formatter, "{:.1}, a new file", self.after),
        }
    }
}

fn fingerprints(facts: &FileFacts) -> impl Iterator<Item = u64> {
    facts.units.iter().map(|unit| unit.fingerprint)
}
