//! Why the lessons moved some code.

use super::{Lesson, Lessons, OF_NAMES};
use crate::analysis::metrics::Level;
use crate::audit::likeness::{Space, shared_names};
use crate::audit::review::{Code, Place};
use crate::scoring::model::Evidence;
use crate::scoring::rank::Candidate;

/// Nearly any two files are slightly alike. Findings are a reason if they multiply the risk this
/// much more than they do for unrelated code, or if one likeness is close.
const NOTABLE_FACTOR: f32 = 2.0;
const CLOSE: f32 = 4.0;
/// From this likeness on, a function is like a finding itself, and not only by its file.
const NOTABLE_FUNCTION: f32 = 1.0;
const NOTABLE_CLEAN: f32 = 0.25;
const MAX_NAMES_SHOWN: usize = 3;

impl Lessons {
    /// The finding that it is most like, if findings moved it up notably.
    pub(crate) fn why_higher(&self, files: &[Code], candidate: &Candidate) -> Option<Evidence> {
        let lesson @ &Lesson { unit, to_functions, to_files, .. } = self.of(candidate)?;
        let is_close = to_functions.largest.max(to_files.largest) >= CLOSE;
        if !is_close && lesson.rise() - self.usual_rise < libm::logf(NOTABLE_FACTOR) {
            return None;
        }
        let own = Place { file: candidate.file, unit };
        let path = |file: usize| files[file].path.to_owned();
        let by_names = |space: &Space, like: Place| {
            if like == own {
                return Evidence::HasFinding;
            }
            let names = shared_names(files, space, [own, like]).into_iter().take(MAX_NAMES_SHOWN);
            Evidence::LikeFinding {
                path: path(like.file),
                names: names.map(|it| it.name).collect(),
                of_files: like.unit.is_none(),
            }
        };
        let least = NOTABLE_FUNCTION.min(to_files.largest);
        if let Some((like, units)) = to_functions.closest_from(least).zip(self.units.as_ref()) {
            return Some(by_names(&units.space, like));
        }
        let file = to_files.closest?;
        let of_names = || OF_NAMES * self.names.index([file]).cosines(own.file)[0];
        Some(match self.level {
            Level::File if of_names() < to_files.largest / 2.0 && file != own.file => {
                Evidence::PathLikeFinding(path(file))
            }
            Level::File => by_names(&self.names, Place { file, unit: None }),
            _ if file == own.file => Evidence::FileHasFinding,
            _ => Evidence::FileLikeFinding(path(file)),
        })
    }

    /// The clean file that it is most like, if that likeness is notable.
    pub(crate) fn why_lower(&self, files: &[Code], candidate: &Candidate) -> Option<Evidence> {
        let file = self.of(candidate)?.to_clean.closest_from(NOTABLE_CLEAN)?;
        Some(Evidence::LikeClean(files[file].path.to_owned()))
    }
}
