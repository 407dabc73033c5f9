//! From a model's risk to a score that means the same in every repository.

use serde::{Deserialize, Serialize};

const STEPS: usize = 1000;

/// The risks that split the reference units into a thousand equal parts.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Scale(Vec<f32>);

impl Scale {
    pub(crate) fn of(mut risks: Vec<f32>) -> Scale {
        risks.sort_unstable_by(f32::total_cmp);
        Scale(
            (1..STEPS).filter_map(|step| risks.get(step * risks.len() / STEPS).copied()).collect(),
        )
    }

    /// The percentage of the reference units with a lower risk, from 0 to 99.9.
    pub(crate) fn score(&self, risk: f32) -> f64 {
        self.0.partition_point(|&step| step < risk).min(STEPS - 1) as f64 / 10.0
    }
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tier {
    High,
    Medium,
    Low,
}

impl Tier {
    pub(crate) const ALL: [Tier; 3] = [Tier::High, Tier::Medium, Tier::Low];
    pub(crate) const HIGH_FROM: f64 = 95.0;

    pub(crate) fn of(score: f64) -> Tier {
        match score {
            Tier::HIGH_FROM.. => Tier::High,
            80.0.. => Tier::Medium,
            _ => Tier::Low,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["high", "medium", "low"][self as usize]
    }
}

#[test]
fn a_score_is_a_percentile() {
    let scale = Scale::of((0..10_000).map(|risk| risk as f32).collect());
    assert_eq!([-1.0, 8000.5, 9500.5, 1e9].map(|risk| scale.score(risk)), [0.0, 80.0, 95.0, 99.9]);
    assert_eq!([79.9, 80.0, 95.0].map(Tier::of), [Tier::Low, Tier::Medium, Tier::High]);
}
