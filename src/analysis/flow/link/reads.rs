//! What an analysis asks of the project, and what the project answers. A result holds for any
//! project that gives the same answers to what it read.

use std::sync::Mutex;

use strum::VariantArray;
use xxhash_rust::xxh3::xxh3_64;

use super::{List, View};
use crate::analysis::flow::key::Key;
use crate::code::lang::KeyList;
use crate::code::lang::ir::digest;

/// The table of answers has this many slots for each file, so that few questions share one.
const SLOTS_PER_FILE: usize = 64;
const MIN_SLOTS: usize = 1 << 16;

/// Every way in which one file's analysis learns of another.
#[derive(Clone, Copy)]
pub(super) enum Question<'q> {
    /// Whether there is a file at a path, and its code.
    File(&'q str),
    /// The paths with this start, which ends in `/` or `.`.
    Start(&'q str),
    /// The files that have a name in a list.
    Holders(List, Key),
    /// Which functions of the file at a path may return input.
    Givers(&'q str),
}

impl Question<'_> {
    pub(super) fn id(self) -> u32 {
        let of_path = |path: &str| xxh3_64(path.as_bytes()) as u32;
        match self {
            Question::File(path) | Question::Start(path) => of_path(path),
            Question::Holders(list, name) => name.wrapping_add(list as u32),
            Question::Givers(path) => !of_path(path),
        }
    }
}

/// The ids of the questions that were asked.
#[derive(Default)]
pub(crate) struct Reads(Mutex<Vec<u32>>);

impl Reads {
    pub(super) fn add(&self, ids: &[u32]) {
        if let Ok(mut all) = self.0.lock()
            && !all.ends_with(ids)
        {
            all.extend(ids);
        }
    }

    /// Sorted.
    pub(crate) fn distinct(self) -> Vec<u32> {
        let mut all = self.0.into_inner().unwrap_or_default();
        all.sort_unstable();
        all.dedup();
        all
    }
}

/// A digest of the answer to each question. Two that share a slot only make a result lapse sooner.
pub(crate) struct Answers(Vec<u64>);

impl Answers {
    pub(super) fn of(view: View) -> Answers {
        let sources = &view.linker.sources;
        let mut slots =
            vec![0_u64; (sources.len() * SLOTS_PER_FILE).next_power_of_two().max(MIN_SLOTS)];
        let last = slots.len() - 1;
        let mut answer = |question: Question, answer: u64| {
            let slot = &mut slots[question.id() as usize & last];
            *slot = slot.wrapping_add(answer);
        };
        for source in sources {
            let (path, file) = (source.path, digest((source.path, source.language.family)));
            answer(Question::File(path), digest((file, source.interface.code)));
            for (end, _) in path.match_indices(['/', '.']) {
                answer(Question::Start(&path[..=end]), file);
            }
            for &list in List::VARIANTS {
                for name in list.of(*source) {
                    answer(Question::Holders(list, name), digest((file, list as u8, name)));
                }
            }
        }
        for &(file, name) in view.givers() {
            let path = sources[file as usize].path;
            answer(Question::Givers(path), digest((path, name)));
        }
        Answers(slots)
    }

    pub(crate) fn to(&self, reads: &KeyList) -> u64 {
        let last = self.0.len() - 1;
        reads.iter().fold(last as u64, |all, id| all.wrapping_add(self.0[id as usize & last]))
    }
}
