//! The groups of features that a model can be trained without, to learn what each is worth.

use crate::code::lang::WordKind;
use crate::scoring::features::Group;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Feature {
    Words,
    Paths,
    Counts,
    Flows,
    Functions,
    Churn,
    SecurityHistory,
    Neighbours,
    Likeness,
    Exposure,
    Routes,
    Trees,
    /// Not a feature of the model, but of a scan.
    SureFlowsAreHigh,
}

impl Feature {
    pub(super) const ALL: [(Feature, &str); 13] = [
        (Feature::Words, "words and topics"),
        (Feature::Paths, "words of the path"),
        (Feature::Counts, "size and complexity"),
        (Feature::Flows, "input reaching a call"),
        (Feature::Functions, "functions pooled into the file"),
        (Feature::Churn, "churn, authors and age"),
        (Feature::SecurityHistory, "earlier security fixes"),
        (Feature::Neighbours, "the folder and linked files"),
        (Feature::Likeness, "likeness to files that were fixed"),
        (Feature::Exposure, "flows across files"),
        (Feature::Routes, "routes, guards and reach"),
        (Feature::Trees, "boosted trees"),
        (Feature::SureFlowsAreHigh, "a sure flow is high tier"),
    ];

    pub(super) fn has_words(self, kind: WordKind) -> bool {
        self == match kind {
            WordKind::FileName | WordKind::Folder => Feature::Paths,
            WordKind::TaintedCall => Feature::Flows,
            _ => Feature::Words,
        }
    }

    /// Whether the word models weigh it, and must be fitted again without it.
    pub(super) fn is_in_word_models(self) -> bool {
        matches!(self, Feature::Words | Feature::Paths | Feature::Counts | Feature::Flows)
    }

    fn of(group: Group) -> Option<Feature> {
        match group {
            Group::Topic(_) => Some(Feature::Words),
            Group::Size => Some(Feature::Counts),
            Group::Flows => Some(Feature::Flows),
            Group::Functions => Some(Feature::Functions),
            Group::Churn => Some(Feature::Churn),
            Group::Hardening | Group::SecurityFixes => Some(Feature::SecurityHistory),
            Group::Folder | Group::Users | Group::Uses => Some(Feature::Neighbours),
            Group::Likeness => Some(Feature::Likeness),
            Group::Exposure => Some(Feature::Exposure),
            Group::Routes | Group::Reach => Some(Feature::Routes),
            Group::FileScore | Group::UnitScore | Group::Unit | Group::Language => None,
        }
    }

    /// `usual`, or the penalty that holds a weight at zero.
    pub(super) fn penalty(without: &[Feature], group: Group, usual: f32) -> f32 {
        if Feature::of(group).is_some_and(|feature| without.contains(&feature)) {
            f32::INFINITY
        } else {
            usual
        }
    }
}
