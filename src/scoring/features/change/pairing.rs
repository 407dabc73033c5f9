//! Finds which piece of the old side each piece of the new one continues.

use std::hash::Hash;

use foldhash::HashMap;

use super::piece::{Kind, Piece};
use super::stock::Stock;
use crate::code::lang::ir::{Term, digest};

/// A piece is compared with at most this many others.
const MAX_CANDIDATES: usize = 64;
/// Smaller pieces are alike by chance.
const MIN_TELLING_NAMES: usize = 12;

struct Pairing<'a, 'c> {
    pieces: &'a [Vec<Piece<'c>>; 2],
    is_paired: [Vec<bool>; 2],
    pairs: Vec<[usize; 2]>,
}

/// The places of the old and the new piece of each pair, in the order of the new side.
pub(super) fn pairs(pieces: &[Vec<Piece>; 2]) -> Vec<[usize; 2]> {
    let is_paired = pieces.each_ref().map(|side| vec![false; side.len()]);
    let mut pairing = Pairing { pieces, is_paired, pairs: Vec::new() };
    let name = |it: &Piece| digest((it.kind, &it.name));
    let own_name = |it: &Piece| (it.file, digest(&it.class), name(it));
    let can_move = |it: &Piece| it.kind != Kind::Script;
    pairing.pair(|it| Some((own_name(it), it.program.root().digest())), None);
    pairing.pair(|it| Some(own_name(it)), Some(0.0));
    // It has moved.
    pairing.pair(|it| can_move(it).then(|| it.program.root().digest()), None);
    pairing.pair(|it| Some((it.file, name(it))), Some(0.5));
    pairing.pair(|it| can_move(it).then(|| name(it)), Some(0.6));
    // It has another name.
    pairing.pair(|it| Some((it.file, it.kind, inside(it))), None);
    pairing.pair(|it| Some((it.file, it.kind)), Some(0.6));
    let is_telling = |it: &Piece| can_move(it) && names(it).count() >= MIN_TELLING_NAMES;
    pairing.pair(|it| is_telling(it).then_some(it.kind), Some(0.8));
    pairing.pairs.sort_unstable_by_key(|&[_, new]| new);
    pairing.pairs
}

impl Pairing<'_, '_> {
    /// Pairs the free pieces that have one key: in their order, or with `least_likeness` the
    /// likest first.
    fn pair<K: Eq + Hash>(
        &mut self,
        key: impl Fn(&Piece) -> Option<K>,
        least_likeness: Option<f32>,
    ) {
        let mut groups: HashMap<K, [Vec<usize>; 2]> = HashMap::default();
        for side in [0, 1] {
            let free =
                self.pieces[side].iter().enumerate().filter(|it| !self.is_paired[side][it.0]);
            for (place, key) in free.filter_map(|(place, it)| Some((place, key(it)?))) {
                groups.entry(key).or_default()[side].push(place);
            }
        }
        for [olds, news] in groups.into_values() {
            let candidates = match least_likeness {
                Some(least) => self.likest(&olds, &news, least),
                None => olds.into_iter().zip(news).map(<[usize; 2]>::from).collect(),
            };
            for [old, new] in candidates {
                if !self.is_paired[0][old] && !self.is_paired[1][new] {
                    (self.is_paired[0][old], self.is_paired[1][new]) = (true, true);
                    self.pairs.push([old, new]);
                }
            }
        }
    }

    fn likest(&self, olds: &[usize], news: &[usize], least: f32) -> Vec<[usize; 2]> {
        if olds.is_empty() || olds.len().min(news.len()) > MAX_CANDIDATES {
            return Vec::new();
        }
        let stocks = |side: usize, places: &[usize]| -> Vec<_> {
            places
                .iter()
                .map(|&place| (place, Stock::of(names(&self.pieces[side][place]))))
                .collect()
        };
        let (olds, news) = (stocks(0, olds), stocks(1, news));
        let all = olds.iter().flat_map(|old| news.iter().map(move |new| (old, new)));
        let scored = all.map(|(old, new)| (old.1.likeness(&new.1), [old.0, new.0]));
        let mut scored: Vec<_> = scored.filter(|it| it.0 >= least).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|it| it.1).collect()
    }
}

/// Without its own.
fn names<'p>(piece: &'p Piece) -> impl Iterator<Item = &'p str> {
    piece.program.root().subtree().skip(1).map(Term::name).filter(|name| !name.is_empty())
}

fn inside(piece: &Piece) -> u64 {
    piece.program.root().children().fold(0, |all, it| digest((all, it.digest())))
}
