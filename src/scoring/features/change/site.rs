//! A hunk that has lost something, with the features by which the change model scores it.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::compare::Comparison;
use super::part::Part;
use super::piece::Kind;
use super::tokens::{
    Known, stems, {self},
};
use crate::analysis::flow::Defence;

/// The value of a feature that is not a token of the code.
const MEASURE: f32 = 0.3;
/// A function's hunks are each described beside at most this many others.
const MAX_NEIGHBOURS: usize = 8;
/// A hunk loses little if it loses fewer terms than this.
const LITTLE: usize = 8;
/// A check or an escape that goes with more statements may go with what it protected.
const MAX_STATEMENTS_BESIDE: usize = 2;

/// Where a token was found. Models store these numbers, so a number is never reused.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Group {
    Lost = 0,
    Gained = 1,
    FunctionName = 2,
    Size = 3,
    /// Only models of format 3 weigh these three, which described a whole change.
    LostInEdits = 4,
    GainedInEdits = 5,
    DefenceGained = 8,
    /// In the function's other hunks.
    LostNearby = 9,
    GainedNearby = 10,
    /// In code that the hunk calls, and that goes or comes with the call.
    LostHelper = 11,
    GainedHelper = 12,
    /// All that is lost, less all that is gained, so that one side learns from the other.
    Net = 13,
    /// Lost in a hunk that loses little.
    LostAlone = 14,
}

impl Group {
    fn share_in_net(self) -> Option<f32> {
        Some(match self {
            Group::Lost => 0.7,
            Group::LostHelper => 0.5,
            Group::LostNearby => 0.3,
            Group::GainedNearby => -0.3,
            Group::GainedHelper => -0.5,
            Group::Gained => -0.7,
            _ => return None,
        })
    }
}

pub(crate) struct Feature {
    pub(crate) group: Group,
    pub(crate) token: String,
    pub(crate) value: f32,
}

/// What a model knows a feature by.
pub(crate) fn key(group: Group, token: &str) -> u64 {
    xxh3_64_with_seed(token.as_bytes(), group as u64)
}

pub(crate) struct Site<'d> {
    /// The place of its edit on the old side, and on the new.
    pub(crate) files: [usize; 2],
    /// Empty for the code outside functions.
    pub(crate) function: &'d str,
    /// The same for all the sites of one function.
    pub(crate) owner: Option<u32>,
    /// On the new side.
    pub(crate) line: u32,
    pub(crate) features: Vec<Feature>,
    /// Each lost token, with its old line.
    pub(crate) lost: Vec<(&'d str, u32)>,
    /// A defence from the catalogue that is gone, with nothing in its place.
    pub(crate) known: Option<&'d Known>,
    parts: [&'d Part; 2],
}

/// A piece that both sides have.
pub(super) struct Place {
    files: [usize; 2],
    lines: [u32; 2],
    kind: Kind,
    is_one_place: bool,
    family: &'static str,
    name: String,
    hunks: Vec<[Part; 2]>,
}

impl Place {
    pub(super) fn new(comparison: &Comparison, hunks: Vec<[Part; 2]>) -> Place {
        let pieces = comparison.outlines.each_ref().map(|it| it.piece);
        let (kind, name) = (pieces[1].kind, pieces[1].name.clone());
        let family = pieces[1].family;
        let lines = pieces.map(|it| it.program.root().line());
        Place {
            files: pieces.map(|it| it.file),
            lines,
            kind,
            is_one_place: pieces[1].is_one_place(),
            family,
            name,
            hunks,
        }
    }

    pub(super) fn sites(&self, old: usize, new: usize) -> impl Iterator<Item = Site<'_>> {
        let losing =
            (0..self.hunks.len()).filter(move |&it| !self.hunks[it][old].tokens.is_empty());
        losing.map(move |place| self.site(place, [old, new]))
    }

    fn site(&self, place: usize, sides: [usize; 2]) -> Site<'_> {
        let [old, new] = sides.map(|side| &self.hunks[place][side]);
        let is_whole = self.is_one_place;
        let reach = if is_whole { MAX_NEIGHBOURS / 2 } else { 0 };
        let near = place.saturating_sub(reach)..self.hunks.len().min(place + reach + 1);
        let [lost_near, gained_near] = sides.map(|side| {
            near.clone()
                .filter(|&it| it != place)
                .map(|it| &self.hunks[it][side])
                .collect::<Vec<_>>()
        });

        let function = if self.kind == Kind::Function { &*self.name } else { "" };
        let name: Vec<_> = stems(&self.name).collect();
        let mut features = bag(Group::Lost, old.texts());
        features.extend(bag(Group::Gained, new.texts()));
        for (group, parts) in [(Group::LostNearby, &lost_near), (Group::GainedNearby, &gained_near)]
        {
            features.extend(bag(group, parts.iter().flat_map(|it| it.texts())));
        }
        for (group, tokens) in [
            (Group::FunctionName, &name),
            (Group::LostHelper, &old.helpers),
            (Group::GainedHelper, &new.helpers),
        ] {
            features.extend(bag(group, tokens.iter().map(String::as_str)));
        }
        let net = features.iter().filter_map(|it| {
            Some(Feature {
                group: Group::Net,
                token: it.token.clone(),
                value: it.value * it.group.share_in_net()?,
            })
        });
        features.extend(Vec::from_iter(net));
        features.extend(bag(Group::LostAlone, old.texts().filter(|_| old.size < LITTLE)));
        features.push(measure(Group::Size, format!("{} {}", self.family, self.kind.token())));
        let sizes = [
            ("lost", old.size),
            ("gained", new.size),
            ("variables still used", old.still_used),
            ("variables lost", old.variables - old.still_used),
            ("variables gained", new.variables - new.still_used),
            ("statements lost", old.statements),
            ("statements gained", new.statements),
            ("hunks", if is_whole { self.hunks.len() } else { 0 }),
            ("lost nearby", lost_near.iter().map(|it| it.size).sum()),
            ("gained nearby", gained_near.iter().map(|it| it.size).sum()),
        ];
        features.extend(sizes.map(size));

        let heirs = || gained_near.iter().copied().chain([new]);
        let beside = old.statements.saturating_sub(old.known.iter().map(|it| it.statements).sum());
        let is_missed = |known: &&Known| match known.defence {
            Defence::Guard => !known.is_statement || beside <= MAX_STATEMENTS_BESIDE,
            _ => beside <= MAX_STATEMENTS_BESIDE && (old.variables == 0 || old.still_used > 0),
        };
        let mut missed = old.known.iter().filter(is_missed);
        let known = missed.find(|known| !heirs().any(|part| replaces(part, known)));
        Site {
            files: sides.map(|side| self.files[side]),
            function,
            owner: is_whole.then_some(self.lines[sides[1]]),
            line: new.line,
            features,
            lost: old.tokens.iter().map(|it| (&*it.text, it.line)).collect(),
            known,
            parts: [old, new],
        }
    }
}

/// Whether what a function gains may do the work of a defence that it loses.
fn replaces(gained: &Part, lost: &Known) -> bool {
    let has = |defence| {
        gained.defences.contains(&defence)
            || gained.helpers.iter().any(|it| it == tokens::token_of(defence))
    };
    let handles_its_values = || lost.variables.iter().any(|it| gained.handled.contains(it));
    match lost.defence {
        Defence::Guard => {
            has(Defence::Guard)
                || lost.is_statement
                    && (has(Defence::Check) || gained.texts().any(|it| it == tokens::EXITS))
        }
        _ => handles_its_values() || lost.variables.is_empty() && has(lost.defence),
    }
}

impl Site<'_> {
    /// What a model of format 3 would know of a change that had only this hunk.
    pub(crate) fn as_whole_change(&self) -> Vec<Feature> {
        let [old, new] = self.parts;
        let mut features = bag(Group::LostInEdits, old.texts());
        features.extend(bag(Group::GainedInEdits, new.texts()));
        let defences: BTreeSet<_> = new.texts().filter(|it| tokens::is_defence(it)).collect();
        features.extend(defences.into_iter().map(|it| measure(Group::DefenceGained, it.into())));
        let sizes = [("all lost", old.size), ("all gained", new.size), ("deleted", 0), ("new", 0)];
        features.extend(sizes.into_iter().chain([("files", 1), ("functions", 1)]).map(size));
        features
    }
}

/// Each distinct token counts once, and for less the more there are.
fn bag<'t>(group: Group, tokens: impl Iterator<Item = &'t str>) -> Vec<Feature> {
    let tokens: BTreeSet<_> = tokens.collect();
    let value = (tokens.len() as f32 + 8.0).sqrt().recip();
    tokens.into_iter().map(|token| Feature { group, token: token.into(), value }).collect()
}

fn measure(group: Group, token: String) -> Feature {
    Feature { group, token, value: MEASURE }
}

/// A count matters by its number of binary digits.
fn size((name, count): (&str, usize)) -> Feature {
    measure(Group::Size, format!("{name} {}", usize::BITS - count.leading_zeros()))
}
