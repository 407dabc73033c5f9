//! Splits a risk into what each group of features added to it, and finds the evidence for each.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::citations::Citations;
use super::cwe::MAX_GUESSES;
use super::reading::RankedUnit;
use super::{RankingScorer, WordModel};
use crate::analysis::flow::Kind;
use crate::analysis::metrics::Level;
use crate::analysis::project::history::Purpose;
use crate::code::lang::{Count, Counts, FileFacts, Topic, Unit, Word, WordKind};
use crate::scoring::features::{
    Encoded, FeatureVector, Group, Mark, Past, Signals, WordScores, catalogue, cwe_features,
};
use crate::scoring::model::{
    CommitKind, Evidence, Family, FileRef, Hotspot, Limits, Part, Reason, Scale, Scorer,
    Surrounding, Tier,
};
use crate::support::calendar;

const MAX_WORDS_SHOWN: usize = 4;
/// Less than each of these tells a reviewer nothing.
const MIN_WORDS: usize = 2;
const MIN_COMMITS: u32 = 5;
const MIN_BRANCHES: u32 = 5;
const MIN_PERCENTILE: f64 = 80.0;
/// The model weighs these too, but they stand in any code.
const EMPTY_WORDS: &str = "util utility helper common core base main src lib app index impl get set new the and for not \
    str string int object value data name type result item list map self this true false null none";
/// With fewer files, "more than 90% of this project" says nothing.
const MIN_FILES_TO_COMPARE: usize = 20;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Cause {
    Signals(Group),
    /// Words of no topic.
    Words,
    Path,
    /// For a unit: all that the rest of its file says.
    File,
}

impl Cause {
    /// Under this, it is not worth a reviewer's attention. Any code has some words of some weight.
    fn least_weight(self) -> f32 {
        match self {
            Cause::Signals(Group::Topic(_) | Group::Flows | Group::Routes) => 0.03,
            Cause::Words | Cause::Path | Cause::File | Cause::Signals(Group::Functions) => 0.25,
            Cause::Signals(Group::Folder | Group::Users | Group::Uses | Group::Likeness) => 0.2,
            Cause::Signals(_) => 0.1,
        }
    }
}

#[derive(Default)]
struct Share {
    weight: f32,
    words: Vec<(f32, Word)>,
}

/// A whole file's code, which its classes share. It is only read if a reason needs lines.
pub(super) struct Source<'e> {
    facts: &'e FileFacts,
    citations: OnceCell<Citations>,
}

impl<'e> Source<'e> {
    pub(super) fn new(facts: &'e FileFacts) -> Self {
        Source { facts, citations: OnceCell::new() }
    }

    fn citations(&self) -> &Citations {
        self.citations.get_or_init(|| Citations::of(self.facts))
    }
}

/// Explains one file and its units.
pub(super) struct Explainer<'e, 'm> {
    scorer: &'e RankingScorer<'m>,
    path: &'e str,
    facts: &'e FileFacts,
    encoded: Encoded,
    scores: WordScores,
    signals: Signals,
    /// Each ranked unit, with its risk.
    units: Vec<(&'e Unit, Part)>,
    source: &'e Source<'e>,
}

impl<'e, 'm> Explainer<'e, 'm> {
    pub(super) fn new(
        scorer: &'e RankingScorer<'m>,
        file: FileRef<'e>,
        source: &'e Source<'e>,
    ) -> Self {
        let (path, facts) = (file.scored_as, file.facts);
        let encoded = scorer.ranker.vocabulary().encode(path, facts);
        let scores = scorer.ranker.word_models.score(&encoded);
        let signals = scorer.signals(file, &scores);
        let parts = scorer.units(file, &scores, &RankedUnit::all(facts));
        let units = facts.ranked_units().map(|(_, unit)| unit).zip(parts);
        Explainer { scorer, path, facts, encoded, signals, units: units.collect(), scores, source }
    }

    /// What to look for in the file, by its words and its past.
    pub(super) fn weaknesses(&self) -> Vec<&'m Family> {
        let project = &self.scorer.subjects;
        let past = self.scorer.history(self.path).map(|own| Past { file: &own.subjects, project });
        self.guesses(self.encoded.file(), past).collect()
    }

    /// What to look for in one of `units`, by where its parameters go and then by its own words.
    pub(super) fn unit_weaknesses(&self, place: usize) -> Vec<&'m Family> {
        let unit = [self.units[place].0];
        let reached = self.parameter_flows(&unit).map(|(kind, _)| Family::of(kind));
        let guessed = self.guesses(FeatureVector { path: &[], ..self.encoded.unit(place) }, None);
        let mut families = Family::distinct(reached.chain(guessed));
        families.truncate(MAX_GUESSES);
        families
    }

    fn guesses(
        &self,
        row: FeatureVector,
        past: Option<Past>,
    ) -> impl Iterator<Item = &'m Family> + use<'m> {
        let (classifier, language) = (&self.scorer.ranker.cwe_classifier, self.facts.family());
        let places = classifier.guess(language, row, &cwe_features(language, row, past));
        places.into_iter().map(|place| &classifier.families[place])
    }

    pub(super) fn unit_name(&self, id: usize) -> String {
        self.facts.unit_name(self.units[id].0)
    }

    /// What raises the file's risk, and its riskiest units.
    pub(super) fn of_file(&self, limits: Limits) -> (Vec<Reason>, Vec<Hotspot>) {
        let weights = &self.scorer.combiner().file;
        let mut shares = shares_of(weights, &self.signals, Cause::Signals);
        shares.remove(&Cause::Signals(Group::FileScore));
        self.scorer.combiner().trees.walk(&self.signals, |signal, step| {
            let group = catalogue()[signal].1;
            let cause =
                if group == Group::FileScore { Cause::Words } else { Cause::Signals(group) };
            shares.entry(cause).or_default().weight += step;
        });
        let (word_model, scale) =
            (&self.scorer.ranker.word_models.file, weights.of_group(Group::FileScore));
        // The signals of the file's counts are relative to the project's, which a reason must be.
        self.add_word_score(&mut shares, word_model, scale, &self.signals.0, self.encoded.file());
        let mut units = self.units.clone();
        units.sort_by(|a, b| b.1.risk.total_cmp(&a.1.risk));
        let hotspots = units.iter().take(limits.hotspots).map(|&(unit, part)| {
            let score = self.scorer.score(Level::Function, part.risk);
            Hotspot { name: self.facts.unit_name(unit), part, score }
        });
        let units: Vec<_> = units.iter().map(|&(unit, _)| unit).collect();
        (self.reasons(shares, &self.facts.counts, &units, limits.reasons), hotspots.collect())
    }

    /// What raises the risk of one of `units`.
    pub(super) fn of_unit(&self, place: usize, limit: usize) -> Vec<Reason> {
        let weights = &self.scorer.combiner().unit;
        let (unit, context) = (self.units[place].0, self.scorer.context(self.path));
        let signals = self.signals.of_unit(&self.scores, place, unit.span, context);
        let cause = |group: Group| {
            if group.is_from_file_code() { Cause::File } else { Cause::Signals(group) }
        };
        let mut shares = shares_of(weights, &signals, cause);
        shares.remove(&Cause::Signals(Group::UnitScore));
        shares.remove(&Cause::Signals(Group::Unit));
        let (word_model, scale) =
            (&self.scorer.ranker.word_models.unit, weights.of_group(Group::UnitScore));
        let row = self.encoded.unit(place);
        self.add_word_score(&mut shares, word_model, scale, row.code, row);
        // Any code has a size; the bias is what an ordinary unit's adds.
        shares.entry(Cause::Signals(Group::Size)).or_default().weight += scale * word_model.bias;
        self.reasons(shares, &unit.counts, &[unit], limit)
    }

    fn add_word_score(
        &self,
        shares: &mut BTreeMap<Cause, Share>,
        word_model: &WordModel,
        scale: f32,
        code: &[f32],
        row: FeatureVector,
    ) {
        for (((_, group), weight), value) in catalogue().iter().zip(&word_model.code.0).zip(code) {
            shares.entry(Cause::Signals(*group)).or_default().weight += scale * weight * value;
        }
        for &(id, value) in row.words.iter().chain(row.path) {
            let (word, weight) = (
                self.scorer.ranker.words[id as usize],
                scale * word_model.words[id as usize] * value,
            );
            let cause = match (word.kind(), Topic::of(word)) {
                (WordKind::FileName | WordKind::Folder, _) => Cause::Path,
                (WordKind::TaintedCall, _) => Cause::Signals(Group::Topic(Topic::Input)),
                (_, Some(topic)) => Cause::Signals(Group::Topic(topic)),
                (_, None) => Cause::Words,
            };
            let share = shares.entry(cause).or_default();
            share.weight += weight;
            share.words.extend((weight > 0.0).then_some((weight, word)));
        }
    }

    /// `units` are those to point into, the riskiest first.
    fn reasons(
        &self,
        mut shares: BTreeMap<Cause, Share>,
        counts: &Counts,
        units: &[&Unit],
        limit: usize,
    ) -> Vec<Reason> {
        // The words of a topic that no line shows are words like any other.
        for topic in Topic::all() {
            let cause = Cause::Signals(Group::Topic(topic));
            let is_unshown = |share: &Share| {
                share.weight >= cause.least_weight() && self.topic_reason(topic, units).is_none()
            };
            if let Some(share) = shares.get_mut(&cause).filter(|it| is_unshown(it)) {
                let Share { weight, words } = std::mem::take(share);
                let plain = shares.entry(Cause::Words).or_default();
                plain.weight += if words.is_empty() { 0.0 } else { weight };
                plain.words.extend(words);
            }
        }
        // A route's concern is worth saying, however little it weighs.
        if self.missing_guards(units).is_some() {
            shares.entry(Cause::Signals(Group::Routes)).or_default();
        }
        let is_concern = |cause: &Cause| *cause == Cause::Signals(Group::Routes);
        let mut shares: Vec<_> = shares
            .into_iter()
            .filter(|(cause, share)| share.weight >= cause.least_weight() || is_concern(cause))
            .collect();
        // What a reviewer can act on comes before what only describes, unless that is far weightier.
        let urgency = |(cause, share): &(Cause, Share)| match cause {
            Cause::Signals(Group::Routes) => f32::INFINITY,
            Cause::Signals(Group::Topic(_) | Group::Flows | Group::SecurityFixes) => {
                share.weight * 4.0
            }
            // Results name their riskiest functions anyway.
            Cause::Signals(Group::Functions) | Cause::Words => share.weight / 4.0,
            Cause::Signals(Group::Folder | Group::Users | Group::Uses) => share.weight / 2.0,
            _ => share.weight,
        };
        shares.sort_by(|a, b| urgency(b).total_cmp(&urgency(a)));
        let reason = |(cause, share): (Cause, Share)| {
            let (evidence, lines) = match cause {
                Cause::Signals(Group::Topic(topic)) => self.topic_reason(topic, units)?,
                Cause::Signals(Group::Flows) => {
                    let (kind, lines) = self.parameter_flows(units).next()?;
                    (Evidence::ParameterFlows(kind), lines)
                }
                Cause::Signals(Group::Routes) => {
                    (Evidence::MissingGuard, self.missing_guards(units)?)
                }
                _ => (self.evidence(cause, &share, counts, units)?, Vec::new()),
            };
            Some(Reason { evidence, weight: share.weight, lines })
        };
        let mut reasons: Vec<Reason> = Vec::new();
        for reason in shares.into_iter().filter_map(reason) {
            match reasons.iter_mut().find(|known| known.evidence == reason.evidence) {
                Some(known) => known.weight += reason.weight,
                None => reasons.push(reason),
            }
            if reasons.len() == limit {
                break;
            }
        }
        reasons
    }

    /// Nothing where the weight comes from the absence of something, which shows a reviewer nothing.
    fn evidence(
        &self,
        cause: Cause,
        share: &Share,
        counts: &Counts,
        units: &[&Unit],
    ) -> Option<Evidence> {
        match cause {
            Cause::Words => {
                leading_words(share).filter(|it| it.len() >= MIN_WORDS).map(Evidence::Words)
            }
            Cause::Path => leading_words(share).map(Evidence::Path),
            Cause::File => {
                let risk = self.scorer.combiner().file_risk(&self.signals);
                let is_risky = Tier::of(self.scorer.score(Level::File, risk)) != Tier::Low;
                is_risky.then_some(Evidence::RiskyFile)
            }
            Cause::Signals(Group::Size) => self.size(counts),
            Cause::Signals(Group::Functions) => units
                .first()
                .map(|unit| Evidence::RiskyFunction(self.facts.unit_name(unit), unit.span)),
            Cause::Signals(group) if group.is_from_context() => self.surroundings(group),
            Cause::Signals(group) => self.commits(group, *counts != self.facts.counts),
        }
    }

    /// Flows are shown whatever their weight, and so are not among these.
    fn surroundings(&self, group: Group) -> Option<Evidence> {
        let context = self.scorer.context(self.path)?;
        let (evidence, holds) = match group {
            Group::Folder => (Surrounding::Folder, context.has_risky(group)),
            Group::Users => (Surrounding::Users, context.has_risky(group)),
            Group::Uses => (Surrounding::Uses, context.has_risky(group)),
            Group::Likeness => (Surrounding::Likeness, context.is_like_defended_code()),
            _ => return None,
        };
        holds.then_some(Evidence::Surroundings(evidence))
    }

    fn missing_guards(&self, units: &[&Unit]) -> Option<Vec<u32>> {
        let exposure = &self.scorer.context(self.path)?.exposure;
        let lines = units.iter().flat_map(|unit| exposure.lines(Mark::MissingGuard, unit.span));
        Some(Vec::from_iter(BTreeSet::from_iter(lines))).filter(|lines| !lines.is_empty())
    }

    /// In the first unit that does what the topic says, or else in the first that names it.
    fn topic_reason(&self, topic: Topic, units: &[&Unit]) -> Option<(Evidence, Vec<u32>)> {
        let citations = self.source.citations();
        let mut doing = units.iter().map(|unit| citations.doing(topic, unit.span));
        let naming = || {
            let (names, lines) = units.iter().find_map(|it| citations.naming(topic, it.span))?;
            Some((Evidence::Names(topic, names), lines))
        };
        doing.find(|it| !it.is_empty()).map(|lines| (Evidence::Topic(topic), lines)).or_else(naming)
    }

    /// For each unit, and each kind of dangerous call that its parameters reach.
    fn parameter_flows(&self, units: &[&Unit]) -> impl Iterator<Item = (Kind, Vec<u32>)> {
        let passing = units.iter().filter(|unit| unit.counts[Count::ParameterFlows] > 0);
        let all = passing.flat_map(|unit| {
            let lines = |kind| self.source.citations().passing(kind, unit.span);
            Kind::ALL.map(|kind| (kind, lines(kind)))
        });
        all.filter(|(_, lines)| !lines.is_empty())
    }

    fn size(&self, counts: &Counts) -> Option<Evidence> {
        let can_compare = *counts == self.facts.counts && self.scorer.files >= MIN_FILES_TO_COMPARE;
        let standing = |scale: &Scale, count| {
            Some(scale.score(counts[count] as f32).floor())
                .filter(|&it| can_compare && it >= MIN_PERCENTILE)
        };
        let (count, nesting) = (counts[Count::Decisions], counts[Count::Nesting]);
        let branches =
            standing(&self.scorer.decisions, Count::Decisions).filter(|_| count >= MIN_BRANCHES);
        let tokens = standing(&self.scorer.tokens, Count::Tokens);
        (branches.map(|percentile| Evidence::MoreBranches { count, percentile }))
            .or(tokens.map(|percentile| Evidence::MoreCode { percentile }))
            .or((count >= MIN_BRANCHES).then_some(Evidence::Branches { count, nesting }))
    }

    fn commits(&self, group: Group, is_of_file: bool) -> Option<Evidence> {
        let history = self.scorer.history(self.path)?;
        let (kind, activity) = match group {
            Group::SecurityFixes => (CommitKind::SecurityFix, &history.security_fixes),
            Group::Hardening => (CommitKind::Hardening, &history.hardening),
            Group::Churn => (CommitKind::Any { authors: history.authors }, &history.commits),
            _ => return None,
        };
        let (count, since_year) = (activity.count, calendar::date_of(activity.since).year());
        let purpose = match kind {
            CommitKind::SecurityFix => Some(Purpose::Security),
            CommitKind::Hardening => Some(Purpose::Hardening),
            CommitKind::Any { .. } => None,
        };
        let named = self.scorer.history.as_ref()?.security_commits(self.path);
        let named = named.filter(|it| Some(it.purpose) == purpose).cloned().collect();
        let least = if purpose.is_some() { 1 } else { MIN_COMMITS };
        (count >= least).then_some(Evidence::Commits { kind, count, since_year, is_of_file, named })
    }
}

fn shares_of(
    weights: &Signals,
    signals: &Signals,
    cause: impl Fn(Group) -> Cause,
) -> BTreeMap<Cause, Share> {
    let mut shares: BTreeMap<_, Share> = BTreeMap::new();
    for (((_, group), weight), value) in catalogue().iter().zip(&weights.0).zip(&signals.0) {
        shares.entry(cause(*group)).or_default().weight += weight * value;
    }
    shares
}

fn leading_words(share: &Share) -> Option<Vec<String>> {
    let mut words = share.words.clone();
    words.retain(|(_, word)| !word.is_cut() && word.kind() != WordKind::Keyword);
    words.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let is_telling = |word: &String| word.len() > 2 && !EMPTY_WORDS.split(' ').any(|it| it == word);
    let mut shown: Vec<String> = Vec::new();
    for word in words.iter().map(|(_, word)| word.to_string()).filter(is_telling) {
        if !shown.contains(&word) {
            shown.push(word);
        }
        if shown.len() == MAX_WORDS_SHOWN {
            break;
        }
    }
    (!shown.is_empty()).then_some(shown)
}
