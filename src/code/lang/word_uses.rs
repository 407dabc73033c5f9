//! The words that one unit uses. They are most of a project's facts, so they are kept packed.

use serde::{Deserialize, Serialize};

/// How often a unit uses one of its file's words.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct WordUse {
    /// An index into [`FileFacts::words`](super::FileFacts::words).
    pub(crate) word: u32,
    pub(crate) count: u16,
    /// The first use, in lines below the unit's start.
    pub(crate) line_offset: u16,
}

/// The most that one takes, as numbers of variable length.
const MAX_PACKED_BYTES: usize = 11;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct WordUses(#[serde(with = "serde_bytes")] Box<[u8]>);

impl WordUses {
    pub(crate) fn of(uses: &[WordUse]) -> WordUses {
        let (mut room, mut length) = (vec![0; uses.len() * MAX_PACKED_BYTES], 0);
        for used in uses {
            length += postcard::to_slice(used, &mut room[length..]).map_or(0, |it| it.len());
        }
        WordUses(room[..length].into())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = WordUse> + Clone {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let used;
            (used, rest) = postcard::take_from_bytes(rest).ok()?;
            Some(used)
        })
    }

    /// The same uses, for a file that lists its words in another order.
    pub(crate) fn renumbered(&self, mut index: impl FnMut(WordUse) -> u32) -> WordUses {
        WordUses::of(&Vec::from_iter(self.iter().map(|used| WordUse { word: index(used), ..used })))
    }
}

#[test]
fn the_largest_use_survives_packing() {
    let uses = [WordUse { word: u32::MAX, count: u16::MAX, line_offset: u16::MAX }; 2];
    assert!(WordUses::of(&uses).iter().eq(uses));
}
