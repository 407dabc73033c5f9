//! Judges a change with a model that was learnt from a table: each side of a file is as risky as
//! its riskiest row of metrics.

use super::describe::{self, Flagged};
use super::origins::Origin;
use super::weigh::{Risks, adds_no_code};
use super::{Change, ChangedFile, Judged, Rule};
use crate::lang::Span;
use crate::metrics::Measured;
use crate::model::table::{BoundModel, HEAVIEST};
use crate::project::Project;
use crate::rank::{MetricScores, Part};
use crate::source::{Skip, Skipped};

/// The whole project on one side of the change, since coupling and inheritance need all of it.
struct Side<'m> {
    project: Project<Measured>,
    scores: MetricScores<'m>,
}

impl<'m> Side<'m> {
    fn of(model: BoundModel<'m>, mut project: Project<Measured>) -> Self {
        Side { scores: MetricScores::of(model, &mut project), project }
    }

    /// Riskiest first.
    fn parts(&self, path: &str) -> &[Part] {
        let place = self.project.files.binary_search_by(|file| file.path.as_str().cmp(path));
        place.map_or(&[], |place| &self.scores.parts[place])
    }
}

pub(crate) struct MetricsJudge<'m> {
    base: Side<'m>,
    head: Side<'m>,
}

impl<'m> MetricsJudge<'m> {
    /// A changed file that lacks what the model needs moves to the change's skipped ones.
    pub(crate) fn new(
        model: BoundModel<'m>,
        [base, head]: [Project<Measured>; 2],
        change: &mut Change,
    ) -> Self {
        let (base, head) = (Side::of(model.clone(), base), Side::of(model, head));
        for file in change
            .files
            .iter_mut()
            .filter(|file| file.is_asked && head.parts(&file.path).is_empty())
        {
            file.is_asked = false;
            match head.project.skipped.iter().find(|skipped| skipped.path == file.path) {
                Some(known) if matches!(known.reason, Skip::Unscored(_)) => {
                    change.skipped.push(known.clone())
                }
                _ => {
                    let reason = Skip::Unreadable("its metrics cannot be measured".into());
                    change.unreadable.push(Skipped { path: file.path.clone(), reason });
                }
            }
        }
        change.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        MetricsJudge { base, head }
    }

    pub(crate) fn judge<'c>(&self, change: &'c Change) -> Vec<Judged<'c>> {
        let weigh = |file: &ChangedFile, origins: &[Origin]| {
            let before =
                file.before.as_ref().and_then(|it| Some(self.base.parts(&it.path).first()?.risk));
            let after = self.head.parts(&file.path).first().map_or(f32::MIN, |part| part.risk);
            // Layout and other files move some metrics, which is no risk that this file's change adds.
            let rise = if adds_no_code(file, origins) {
                Some(0.0)
            } else {
                before.map(|before| (after - before).min(HEAVIEST))
            };
            Risks { before, after, rise }
        };
        super::judge_with(change, weigh, |risk| self.head.scores.model.score(risk))
    }

    pub(crate) fn describe<'c>(&self, rule: &Rule, files: &'c [Judged<'c>]) -> Vec<Flagged<'c>> {
        describe::flag(rule, files, |judged, concern| {
            let (scores, changed_lines) = (&self.head.scores, judged.file.changed_lines());
            let first_changed = |within: Span| {
                Some(
                    changed_lines
                        .iter()
                        .find(|lines| lines.overlaps(within))?
                        .start
                        .max(within.start),
                )
            };
            let parts = self.head.parts(&judged.file.path);
            let changed = parts.iter().filter(|part| first_changed(part.span).is_some());
            let line = parts.iter().find_map(|part| first_changed(part.span));
            Flagged {
                judged,
                concern,
                functions: changed.filter_map(|part| scores.hotspot(part)).collect(),
                line: line.or(changed_lines.first().map(|lines| lines.start)).unwrap_or(1),
                reasons: describe::distinct(
                    parts.first().map_or(Vec::new(), |part| scores.reasons(part)),
                ),
                weaknesses: Vec::new(),
                changed_lines,
            }
        })
    }
}
