//! The gate's rules. A new one is a file here and a [`RuleName`].

mod config;
pub(super) mod defence;
mod flow;
pub(super) mod risk;
mod setting;
mod unguarded;

pub(crate) use flow::flow_rule;
use strum::VariantArray;

use super::origins::Origin;
use super::routes::Routes;
use super::sides::Side;
use super::spots::{Spot, Spots};
use super::{Change, ChangedFile, Concern, Policy, Scorers, Scores};
use crate::analysis::flow::{Flow, Place, Route};
use crate::analysis::settle::{Dismissal, Id, Sort};
use crate::config::RuleName;
use crate::scoring::features::change::Pieces;
use crate::scoring::model::change::ChangeModel;

pub(super) fn rule(name: RuleName) -> &'static Rule {
    match name {
        RuleName::Flow => &flow::RULE,
        RuleName::Defence => &defence::RULE,
        RuleName::Setting => &setting::RULE,
        RuleName::Unguarded => &unguarded::RULE,
        RuleName::Risk => &risk::RULE,
        RuleName::Config => &config::RULE,
    }
}

/// Each rule with its name, in the order in which reports list them.
pub(crate) fn rules() -> impl Iterator<Item = (RuleName, &'static Rule)> {
    RuleName::VARIANTS.iter().map(|&name| (name, rule(name)))
}

pub(crate) struct Rule {
    /// Completes "found no ...".
    pub(crate) sought: &'static str,
    /// What its ids start with, unless a finding is a flow or a route's concern.
    pub(super) sort: Sort,
    /// Sums up one or more of its findings that add risk.
    pub(crate) tally: fn(&[&Finding]) -> String,
    /// Each kind of finding that it gives.
    pub(crate) kinds: fn() -> Vec<&'static RuleInfo>,
    pub(super) check: fn(&Context) -> Vec<Finding>,
}

/// A kind of finding, as code-scanning platforms describe it.
pub(crate) struct RuleInfo {
    pub(crate) id: &'static str,
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) description: &'static str,
    pub(crate) help: &'static str,
}

/// What a rule is given.
pub(super) struct Context<'c> {
    pub(super) change: &'c Change,
    /// For each of the change's files, one for each unit.
    pub(super) origins: &'c [Vec<Origin>],
    /// For each of the change's files that was asked for.
    pub(super) scores: &'c [Option<Scores>],
    /// None where the change has no file to score.
    pub(super) scorers: Option<&'c Scorers<'c>>,
    /// The whole project in the base, and in the head.
    pub(super) sides: &'c [Side<'c>; 2],
    /// Those of the change's edits.
    pub(super) pieces: &'c Pieces<'c>,
    pub(super) routes: &'c Routes<'c>,
    pub(super) spots: &'c Spots<'c>,
    pub(super) change_model: &'c ChangeModel,
    pub(super) policy: Policy,
}

/// Something that a reviewer should look at, in any file of the head.
pub(crate) struct Finding {
    /// The gate fills in these three, and `blocks`.
    pub(crate) rule: RuleName,
    pub(crate) id: Id,
    pub(crate) dismissal: Option<Dismissal>,
    pub(crate) kind: &'static RuleInfo,
    pub(crate) concern: Concern,
    pub(crate) path: String,
    pub(crate) line: u32,
    pub(crate) title: &'static str,
    /// What was found, and what to do about it. Neither has a capital or a full stop.
    pub(crate) message: String,
    pub(crate) next: String,
    /// Whether it fails the check, unless the change is accepted.
    pub(crate) blocks: bool,
    /// What the model says. Reports show it in place of the message.
    pub(crate) risk: Option<risk::Risk>,
    pub(crate) flow: Option<Flow>,
    pub(super) route: Option<(Route, crate::analysis::flow::Concern)>,
    /// What its id holds beside its code: no line number, and no removed string, which may be a secret.
    pub(super) identity: String,
    /// The lines that came or went, each after its sign.
    pub(crate) excerpt: Vec<String>,
}

impl Finding {
    fn new(
        kind: &'static RuleInfo,
        concern: Concern,
        title: &'static str,
        place: Place,
        message: String,
        next: String,
    ) -> Finding {
        let Place { path, line } = place;
        Finding {
            rule: RuleName::Risk,
            id: Id::default(),
            dismissal: None,
            kind,
            concern,
            path,
            line,
            title,
            message,
            next,
            blocks: false,
            risk: None,
            flow: None,
            route: None,
            identity: String::new(),
            excerpt: Vec::new(),
        }
    }
}

impl<'c> Context<'c> {
    fn asked_file(&self, path: &str) -> Option<&'c ChangedFile> {
        self.change.file(path).filter(|file| file.is_asked)
    }

    /// Whether a changed file or template is one that was asked for.
    fn answers_for(&self, path: &str) -> bool {
        self.change.file(path).or(self.change.template(path)).is_some_and(|it| it.is_asked)
    }

    /// The place among the change's edits of the file that had this path in the base.
    fn edit_of_old(&self, path: &str) -> Option<usize> {
        self.change.place_of(self.spots.path(path))
    }

    /// Where the code at a line of a changed file came from.
    pub(super) fn origin_at(&self, place: &Place) -> Option<Origin> {
        let file = self.change.place_of(&place.path)?;
        Some(self.origins[file][self.change.files[file].facts.unit_at(place.line)?])
    }

    /// Which of a finding's places to show it at: the first that the change wrote, or else the
    /// first in a changed file. A change can also bring a finding about without lying on it.
    fn anchor(&self, places: impl Iterator<Item = Place>) -> Option<Place> {
        let places: Vec<_> = places.collect();
        let asked = || places.iter().filter(|it| self.answers_for(&it.path));
        let written = asked().find(|it| matches!(self.spots.in_head(it), Spot::Edited(..)));
        let answers_for_all = self.change.files.iter().all(|file| file.is_asked);
        written.or(asked().next()).or(places.first().filter(|_| answers_for_all)).cloned()
    }
}

/// A line of a text for an excerpt.
fn quoted(sign: char, text: &str, line: u32) -> Option<String> {
    const MAX_CHARACTERS: usize = 160;
    let written = text.lines().nth(line.checked_sub(1)? as usize)?.trim();
    Some([sign, ' '].into_iter().chain(written.chars().take(MAX_CHARACTERS)).collect())
}
