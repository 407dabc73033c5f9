//! The input that a value holds, and what has been done to it on the way.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::context::{Context, Contexts};
use super::key::{ANY_PART, KEYS, Key, SOME_PART, is_named};
use super::kind::{Kind, Kinds};
use super::link::At;

/// A value holds at most this many pieces of input. Those that matter least give way.
pub(super) const MAX_TAINTS: usize = 48;
/// It holds this many before any from the request is lost, as a form's fields may be many.
const MAX_REQUEST_TAINTS: usize = 256;
/// A longer trail keeps its start, and its sink.
const MAX_STEPS: u16 = 24;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub(super) enum Origin {
    /// The request, through something of this name.
    Input(Key),
    /// A parameter of the function at hand, which a caller may fill with input.
    Parameter(u16),
    /// Its object, likewise.
    This,
}

/// An origin, and the parts of it that were read: `req.body`, then `user`, then `name`.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub(super) struct Access {
    pub(super) origin: Origin,
    pub(super) parts: [Key; 4],
}

impl Access {
    pub(super) fn parts(&self) -> impl Iterator<Item = Key> {
        self.parts.into_iter().take_while(|&part| part != 0)
    }

    pub(super) fn extend(&mut self, part: Key) {
        self.parts.iter_mut().filter(|it| **it == 0).take(1).for_each(|free| *free = part);
    }

    /// The last part that has a name.
    pub(super) fn field(&self) -> Option<Key> {
        self.parts().filter(|&part| is_named(part)).last()
    }

    pub(super) fn is_within(&self, whole: &Access) -> bool {
        self.origin == whole.origin && whole.parts().zip(self.parts).all(|(a, b)| a == b)
    }
}

/// What a piece of input has been made part of.
pub(super) mod mark {
    /// It is no longer the value that was read.
    pub(crate) const DERIVED: u16 = 1;
    pub(crate) const TEXT: u16 = 1 << 1;
    pub(crate) const SQL: u16 = 1 << 2;
    pub(crate) const HTML: u16 = 1 << 3;
    pub(crate) const PATH: u16 = 1 << 4;
    /// It follows a shell in a list of arguments.
    pub(crate) const SHELL: u16 = 1 << 5;
    /// It went into a call that is not known, which may give anything.
    pub(crate) const OPAQUE: u16 = 1 << 6;
    /// It chose this value from a table, so a test of the value is a test of it.
    pub(crate) const KEY: u16 = 1 << 7;
    /// It was read from a database, not from this request.
    pub(crate) const STORED: u16 = 1 << 8;
    /// A function has returned it as part of markup.
    pub(crate) const RETURNED_AS_HTML: u16 = 1 << 9;
    /// That `return` is its sink.
    pub(crate) const ENDS_AT_RETURN: u16 = 1 << 10;
    /// It is stored data only by assumption: some call gave it, and nothing shows what it is.
    pub(crate) const ASSUMED: u16 = 1 << 11;
    /// It is no input, but comes from a generator that can be predicted.
    pub(crate) const RANDOM: u16 = 1 << 12;
    /// The unknown call that it went into had nothing else to go by, as a parser has not.
    pub(crate) const PARSED: u16 = 1 << 13;
    /// It is part of a path in which `..` has been resolved.
    pub(crate) const RESOLVED: u16 = 1 << 15;
    /// It is an object whose fields the request has filled.
    pub(crate) const RECORD: u16 = 1 << 14;
}

#[derive(Clone, Debug)]
pub(super) struct Taint {
    pub(super) access: Access,
    /// The part of the value that holds it, and the parts of that. None if it is all of the value.
    pub(super) held: [Key; 3],
    pub(super) cleared: Kinds,
    /// The kinds against which something on the way may have defended.
    pub(super) doubted: Kinds,
    /// Those of them against which it probably did.
    pub(super) hinted: Kinds,
    /// The cleared kinds for which it is only escaped, so that a decoder undoes that.
    pub(super) escaped: Kinds,
    /// The kinds for which a decoder has undone whatever a caller escaped.
    pub(super) decoded: Kinds,
    /// Where its escapes do not protect, and where it has landed since.
    pub(super) gaps: Contexts,
    pub(super) lands: Contexts,
    pub(super) marks: u16,
    pub(super) trail: Trail,
}

/// A trail says how, not what.
impl PartialEq for Taint {
    fn eq(&self, other: &Taint) -> bool {
        let state = |it: &Taint| {
            (
                [it.cleared, it.doubted, it.hinted, it.escaped, it.decoded],
                it.gaps,
                it.lands,
                it.marks,
            )
        };
        self.is_same(other) && state(self) == state(other)
    }
}

impl Taint {
    pub(super) fn new(origin: Origin) -> Taint {
        Taint {
            access: Access { origin, parts: [0; 4] },
            held: [0; 3],
            cleared: Kinds::NONE,
            doubted: Kinds::NONE,
            hinted: Kinds::NONE,
            escaped: Kinds::NONE,
            decoded: Kinds::NONE,
            gaps: Contexts::NONE,
            lands: Contexts::START,
            marks: 0,
            trail: Trail::default(),
        }
    }

    pub(super) fn is_same(&self, other: &Taint) -> bool {
        self.access == other.access && self.held == other.held
    }

    pub(super) fn is_live(&self) -> bool {
        self.cleared != Kinds::ALL || !self.gaps.is_empty() || self.has(mark::RANDOM)
    }

    pub(super) fn is_input(&self) -> bool {
        matches!(self.access.origin, Origin::Input(_))
    }

    pub(super) fn is_from_request(&self) -> bool {
        self.is_input() && !self.has(mark::STORED | mark::RANDOM)
    }

    /// Whether it has all the fields that its sender chose to send.
    pub(super) fn is_whole_request(&self) -> bool {
        self.is_from_request()
            && self.access.field().is_none()
            && !self.cleared.has(Kind::Assignment)
            && !self.has(mark::DERIVED)
    }

    pub(super) fn is_held(&self) -> bool {
        self.held[0] != 0
    }

    pub(super) fn has(&self, marks: u16) -> bool {
        self.marks & marks != 0
    }

    pub(super) fn is_sure(&self, kind: Kind) -> bool {
        !(self.cleared | self.doubted).has(kind)
    }

    pub(super) fn clear(&mut self, kinds: Kinds) {
        self.cleared = self.cleared | kinds;
        if self.escaped != Kinds::NONE {
            (self.escaped, self.gaps) = (self.escaped & !kinds, self.gaps & !Contexts::of(kinds));
        }
    }

    /// It is made harmless for these kinds, except where it lands in one of the gaps.
    pub(super) fn escape(&mut self, kinds: Kinds, gaps: Contexts) {
        let (all, new) = (Contexts::of(kinds), kinds & !self.cleared);
        self.gaps = self.gaps & (gaps | !all) | gaps & Contexts::of(new);
        self.lands = self.lands & !all | Contexts::START & all;
        (self.cleared, self.escaped) = (self.cleared | kinds, self.escaped | new);
    }

    pub(super) fn decode(&mut self, kinds: Kinds) {
        let undone = self.escaped & kinds;
        (self.cleared, self.escaped) = (self.cleared & !undone, self.escaped & !undone);
        (self.gaps, self.decoded) = (self.gaps & !Contexts::of(undone), self.decoded | kinds);
    }

    /// Whether it is harmless for a kind wherever it lands.
    pub(super) fn is_harmless(&self, kind: Kind) -> bool {
        self.cleared.has(kind) && (self.gaps & Contexts::of(kind.into())).is_empty()
    }

    /// Undoes an escape that does not protect where the value has landed. `start` is where its string does.
    pub(super) fn expose(&mut self, kind: Kind, start: Contexts) {
        let open = self.lands.within(start) & self.gaps & Contexts::of(kind.into());
        if !open.is_empty() {
            self.decode(kind.into());
            // The value may well start with a scheme or a slash.
            self.doubt(if open == Context::HtmlUrl.into() { kind.into() } else { Kinds::NONE });
        }
    }

    /// The same for HTML, which starts as text unless it is added to a `stream` of unknown state.
    pub(super) fn expose_in_page(&mut self, stream: bool) {
        self.expose(Kind::Html, if stream { Contexts::NONE } else { Context::HtmlText.into() });
    }

    /// Something on the way has probably defended against these kinds.
    pub(super) fn hint(&mut self, kinds: Kinds) {
        (self.doubted, self.hinted) = (self.doubted | kinds, self.hinted | kinds);
    }

    /// Does to it what a function did to the parameter that it was given as.
    pub(super) fn follow(&mut self, inner: &Taint) {
        self.decode(inner.decoded);
        self.clear(inner.cleared & !inner.escaped);
        self.escape(inner.escaped, inner.gaps);
        self.lands = self.lands.within(inner.lands);
        self.doubt(inner.doubted);
        self.hint(inner.hinted);
        self.marks |= inner.marks;
    }

    pub(super) fn doubt(&mut self, kinds: Kinds) {
        self.doubted = self.doubted | kinds;
    }

    /// It goes into text, whichever part held it.
    pub(super) fn flatten(&mut self, marks: u16) {
        (self.held, self.marks) = ([0; 3], self.marks | marks | mark::DERIVED);
    }

    /// It goes into a part of a list or an object.
    pub(super) fn hold(&mut self, part: Key) {
        if self.held[2] != 0 {
            self.doubt(Kinds::ALL);
        }
        self.held = [part, self.held[0], self.held[1]];
    }

    /// What a part of the value holds of it.
    pub(super) fn read(mut self, part: Key) -> Option<Taint> {
        // The keys of a map that the code builds are its own, and those of a list are numbers.
        if part == KEYS && (self.is_held() || self.has(mark::DERIVED)) {
            return None;
        }
        let is_any = |part| part == ANY_PART || part == SOME_PART;
        // Of an object's named parts, few are the one that is asked for.
        if part == SOME_PART && is_named(self.held[0]) {
            self.doubt(Kinds::ALL);
        }
        match self.held {
            [0, ..] if self.has(mark::PARSED) && !self.has(mark::TEXT) && !is_any(part) => {
                self.hint(Kinds::ALL)
            }
            [0, ..] if self.has(mark::OPAQUE | mark::KEY | mark::TEXT) && !is_any(part) => {
                return None;
            }
            [0, ..]
                if self.has(mark::DERIVED)
                    && !(self.has(mark::STORED) && self.access.field().is_none()) => {}
            [0, ..] => {
                // Of stored data, only the last name tells what it is.
                if self.has(mark::STORED) && self.access.parts[3] != 0 {
                    self.access.parts = [0; 4];
                }
                self.access.extend(part);
            }
            [held, inner, last] if held == part || is_any(held) || is_any(part) => {
                self.held = [inner, last, 0]
            }
            _ => return None,
        }
        Some(self)
    }

    /// Both reach one value, so the less defended counts.
    fn combine(&mut self, other: &Taint) {
        let sure = |it: &Taint| !(it.cleared | it.doubted);
        let is_sure = sure(self) | sure(other);
        if sure(self) != is_sure || !self.is_live() {
            self.trail = other.trail.clone();
        }
        let on_both = self.cleared & other.cleared;
        let (own, others) =
            (self.hinted | self.cleared & !on_both, other.hinted | other.cleared & !on_both);
        self.doubted = !is_sure & !on_both | self.doubted & other.doubted;
        (self.cleared, self.hinted) = (on_both, own & others);
        self.merge_marks(other);
    }

    /// It takes one way or the other. A defence on one of them only is reason for doubt.
    fn alternate(&mut self, other: &Taint) {
        // Each way builds its own markup, and must defend that itself.
        if self.has(mark::HTML) && other.has(mark::HTML) {
            return self.combine(other);
        }
        if !self.is_live() {
            self.trail = other.trail.clone();
        }
        let on_both = self.cleared & other.cleared;
        self.doubted = (self.doubted | other.doubted | self.cleared | other.cleared) & !on_both;
        (self.cleared, self.hinted) = (on_both, (self.hinted | other.hinted) & !on_both);
        self.merge_marks(other);
    }

    fn merge_marks(&mut self, other: &Taint) {
        const ON_BOTH: u16 = mark::OPAQUE | mark::KEY;
        let exposed = self.gaps & self.lands | other.gaps & other.lands;
        self.gaps = (exposed | self.gaps & other.gaps) & Contexts::of(self.cleared);
        (self.lands, self.decoded) = (self.lands | other.lands, self.decoded | other.decoded);
        self.escaped = (self.escaped | other.escaped) & self.cleared;
        self.marks = (self.marks | other.marks) & !ON_BOTH | self.marks & other.marks;
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Taints {
    all: Vec<Taint>,
    /// Whether some were dropped for lack of room.
    pub(super) overflowed: bool,
}

impl Taints {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Taint> + Clone {
        self.all.iter()
    }

    pub(super) fn live(&self) -> impl Iterator<Item = &Taint> + Clone {
        self.iter().filter(|taint| taint.is_live())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn is_live(&self) -> bool {
        self.live().next().is_some()
    }

    pub(super) fn change(&mut self, change: impl FnMut(&mut Taint)) {
        self.all.iter_mut().for_each(change);
    }

    /// Each as `change` leaves it, if it does.
    pub(super) fn map(self, change: impl FnMut(Taint) -> Option<Taint>) -> Taints {
        if self.is_empty() {
            return self;
        }
        let mut changed = Taints { all: Vec::new(), overflowed: self.overflowed };
        self.all.into_iter().filter_map(change).for_each(|taint| changed.add(taint));
        changed
    }

    pub(super) fn with(self, mut change: impl FnMut(&mut Taint)) -> Taints {
        self.map(|mut taint| {
            change(&mut taint);
            Some(taint)
        })
    }

    pub(super) fn read(self, part: Key) -> Taints {
        self.map(|taint| taint.read(part))
    }

    /// Those of them that are wanted.
    pub(super) fn only(&self, is_wanted: impl Fn(&Taint) -> bool) -> Taints {
        Taints { all: self.iter().filter(|it| is_wanted(it)).cloned().collect(), ..*self }
    }

    pub(super) fn add(&mut self, taint: Taint) {
        self.merge(taint, Taint::combine);
    }

    pub(super) fn add_all(&mut self, others: Taints) {
        self.merge_all(others, Taint::combine);
    }

    /// Takes in what another branch gives.
    pub(super) fn alternate(&mut self, others: Taints) {
        self.merge_all(others, Taint::alternate);
    }

    fn merge_all(&mut self, others: Taints, merge: fn(&mut Taint, &Taint)) {
        self.overflowed |= others.overflowed;
        match self.all.is_empty() {
            true => self.all = others.all,
            false => others.all.into_iter().for_each(|taint| self.merge(taint, merge)),
        }
    }

    fn merge(&mut self, taint: Taint, merge: fn(&mut Taint, &Taint)) {
        if let Some(known) = self.all.iter_mut().find(|known| known.is_same(&taint)) {
            return merge(known, &taint);
        }
        if self.all.len() < MAX_TAINTS {
            return self.all.push(taint);
        }
        let worth = |it: &Taint| {
            let is_fresh = it.cleared | it.doubted == Kinds::NONE;
            (it.is_live(), !it.has(mark::STORED), it.is_input(), is_fresh)
        };
        let has_room = self.all.len() < MAX_REQUEST_TAINTS;
        let Some(least) = self.all.iter_mut().min_by_key(|it| worth(it)) else { return };
        let both_matter = [&*least, &taint].iter().all(|it| it.is_live() && it.is_from_request());
        if both_matter && has_room {
            return self.all.push(taint);
        }
        self.overflowed |= both_matter;
        if worth(least) < worth(&taint) {
            *least = taint;
        }
    }
}

impl From<Taint> for Taints {
    fn from(taint: Taint) -> Taints {
        Taints { all: vec![taint], overflowed: false }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Action {
    Read,
    Assigned,
    Passed,
    Returned,
    /// It is written to a database.
    Stored,
    Used,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub(super) at: At,
    pub(super) action: Action,
}

/// The steps so far. Trails share their parts, and are spelt out only for the few that are shown.
#[derive(Clone, Debug, Default)]
pub(super) struct Trail {
    last: Option<Arc<(Trail, Addition)>>,
    length: u16,
}

#[derive(Debug)]
enum Addition {
    Step(Step),
    Trail(Trail),
}

impl Trail {
    fn add(&mut self, addition: Addition, steps: u16) {
        let length = self.length + steps;
        *self = Trail { last: Some(Arc::new((std::mem::take(self), addition))), length };
    }

    pub(super) fn push(&mut self, at: At, action: Action) {
        if self.length < MAX_STEPS {
            self.add(Addition::Step(Step { at, action }), 1);
        }
    }

    pub(super) fn append(&mut self, later: &Trail) {
        // Dropping a trail recurses, so one that is far too long is cut to what can be shown.
        if later.length > 16 * MAX_STEPS {
            later.steps().into_iter().for_each(|step| self.push(step.at, step.action));
        } else if self.length < MAX_STEPS && later.length > 0 {
            self.add(Addition::Trail(later.clone()), later.length);
        }
    }

    pub(super) fn steps(&self) -> Vec<Step> {
        fn spell(trail: &Trail, steps: &mut Vec<Step>) {
            let Some((earlier, addition)) = trail.last.as_deref() else { return };
            spell(earlier, steps);
            match addition {
                _ if steps.len() >= MAX_STEPS.into() => {}
                Addition::Step(step) => steps.push(*step),
                Addition::Trail(later) => spell(later, steps),
            }
        }
        let mut steps = Vec::new();
        spell(self, &mut steps);
        steps
    }
}
