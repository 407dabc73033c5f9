//! Code on a sure flow is in the high tier, however short it is and whatever the model says.

use anyhow::Result;
use foldhash::HashMap;

use super::{Explanation, FileRef, Limits, Part, Scorer, Tier};
use crate::analysis::metrics::Level;
use crate::analysis::project::File;
use crate::code::lang::{Bytes, Span};
use crate::code::source::Skip;
use crate::scoring::features::{Exposure, Linked, Mark};

/// Lifted risks lie within this much above the tier's start, in the order that they had.
const ROOM: f32 = 0.02;

/// The risk at which a level's high tier starts.
#[derive(Clone, Copy)]
struct HighTier(Option<f32>);

impl HighTier {
    /// `score` never falls as the risk grows.
    fn of(score: impl Fn(f32) -> f64) -> HighTier {
        let (mut below, mut within) = (-1e3_f32, 1e3_f32);
        let is_high = |risk| Tier::of(score(risk)) == Tier::High;
        for _ in 0..40 {
            let middle = below.midpoint(within);
            *if is_high(middle) { &mut within } else { &mut below } = middle;
        }
        HighTier(is_high(within).then_some(within))
    }

    fn lift(self, risk: f32) -> f32 {
        self.0.map_or(risk, |start| risk.max(start + ROOM * libm::expf((risk - start).min(0.0))))
    }
}

/// The lift, for a scan and for validation alike. It has the tier of each level.
pub(crate) struct Lift([HighTier; 3]);

impl Lift {
    pub(crate) fn of(score: impl Fn(Level, f32) -> f64) -> Lift {
        Lift(
            [Level::File, Level::Class, Level::Function]
                .map(|level| HighTier::of(|risk| score(level, risk))),
        )
    }

    /// The risk of the code that stands at a place in a file.
    pub(crate) fn risk(
        &self,
        level: Level,
        own: f32,
        file: &Exposure,
        (span, bytes): (Span, Bytes),
    ) -> f32 {
        if file.has_sure_step(span, bytes) { self.0[level as usize].lift(own) } else { own }
    }
}

pub(super) struct WithSureFlows<'m> {
    model: Box<dyn Scorer + 'm>,
    lift: Lift,
    /// By path, of the files that have one.
    exposures: HashMap<String, Exposure>,
}

impl<'m> WithSureFlows<'m> {
    pub(super) fn new<T>(model: Box<dyn Scorer + 'm>, files: &[File<T>], linked: Linked) -> Self {
        let sure = &linked.flows[..linked.flows.partition_point(|flow| flow.is_sure)];
        let exposures = Exposure::of_files(files, Linked { flows: sure, routes: &[] });
        let exposed = files.iter().zip(exposures).filter(|(_, it)| it.count(Mark::SureFlow) > 0);

        WithSureFlows {
            lift: Lift::of(|level, risk| model.score(level, risk)),
            exposures: exposed.map(|(file, exposure)| (file.path.clone(), exposure)).collect(),
            model,
        }
    }

    fn lift(&self, exposure: &Exposure, level: Level, part: &mut Part) {
        part.risk = self.lift.risk(level, part.risk, exposure, (part.span, part.bytes));
    }
}

impl Scorer for WithSureFlows<'_> {
    fn parts(&self, file: FileRef, level: Level) -> Vec<Part> {
        let mut parts = self.model.parts(file, level);
        if let Some(exposure) = self.exposures.get(file.path) {
            parts.iter_mut().for_each(|part| self.lift(exposure, level, part));
        }
        parts
    }

    fn explain(
        &self,
        file: FileRef,
        level: Level,
        ids: &[usize],
        limits: Limits,
    ) -> Vec<Explanation<'_>> {
        let exposure = self.exposures.get(file.path).filter(|_| self.ranks(Level::Function));
        let Some(exposure) = exposure else { return self.model.explain(file, level, ids, limits) };
        let mut all =
            self.model.explain(file, level, ids, Limits { hotspots: usize::MAX, ..limits });
        for Explanation { hotspots, .. } in &mut all {
            for hotspot in hotspots.iter_mut() {
                self.lift(exposure, Level::Function, &mut hotspot.part);
                hotspot.score = self.score(Level::Function, hotspot.part.risk);
            }
            hotspots.sort_by(|a, b| b.part.risk.total_cmp(&a.part.risk));
            hotspots.truncate(limits.hotspots);
        }
        all
    }

    fn score(&self, level: Level, risk: f32) -> f64 {
        self.model.score(level, risk)
    }

    fn obstacle(&self, path: &str) -> Option<Skip> {
        self.model.obstacle(path)
    }

    fn require_level(&self, level: Level) -> Result<()> {
        self.model.require_level(level)
    }
}

#[test]
fn a_lift_reaches_the_high_tier_and_keeps_the_order() {
    let scale = super::Scale::of((0..1000).map(|risk| risk as f32 / 100.0).collect());
    let tier = HighTier::of(|risk| scale.score(risk));
    let lifted = [5.0, 9.0, 9.9].map(|risk| tier.lift(risk));
    assert!(lifted[0] < lifted[1] && lifted[2] == 9.9, "{lifted:?}");
    assert_eq!(Tier::of(scale.score(tier.lift(-50.0))), Tier::High);
    assert_eq!(HighTier::of(|_| 0.0).lift(1.0), 1.0);
}
