//! A change to the change model's input; the same code for training and for checking.
//!
//! Both sides are cut into pieces (`piece`), which are paired (`pairing`) and compared (`compare`).
//! What is left of a hunk after `renames` and `moves` becomes `tokens`, and then a `site`. Nothing
//! about a site depends on the rest of the change, unless that renames or takes over its code.

mod compare;
mod edit;
mod moves;
mod order;
mod outline;
mod pairing;
mod part;
mod piece;
mod renames;
mod site;
mod stock;
mod tokens;

use compare::Comparison;
pub(crate) use edit::Edit;
use foldhash::HashSet;
use moves::Supplies;
pub(crate) use piece::Piece;
use renames::Renames;
use site::Place;
pub(crate) use site::{Feature, Group, Site, key};
pub(crate) use tokens::stems;

use crate::analysis::flow::catalogue::Catalogue;

/// The place of a function's edit, and its name.
pub(crate) type Function<'n> = (usize, &'n str);

/// What the rest of the project shows about a change. Without it, the change speaks for itself.
pub(crate) trait Project {
    /// Whether anything but these calls a function of the new side.
    fn has_other_callers(&self, _function: Function, _callers: &[Function]) -> bool {
        false
    }

    /// Whether an old line held a guard whose routes are now guarded from somewhere else.
    fn is_relieved(&self, _file: usize, _line: u32) -> bool {
        false
    }
}

pub(crate) struct Alone;

impl Project for Alone {}

/// Both sides of a change, cut into pieces and paired. The old side has the new side's names.
pub(crate) struct Pieces<'c> {
    sides: [Vec<Piece<'c>>; 2],
    pairs: Vec<[usize; 2]>,
    renames: Renames,
}

impl<'c> Pieces<'c> {
    pub(crate) fn of(edits: &[Edit], catalogue: &'c Catalogue) -> Self {
        let mut sides = [0, 1].map(|side| {
            let of_file = |(file, edit): (usize, &Edit)| {
                let program = edit.sides[side].as_ref()?.unpack()?;
                Some(piece::pieces(file, &program, edit.language()?, catalogue))
            };
            edits.iter().enumerate().filter_map(of_file).flatten().collect::<Vec<_>>()
        });
        let pairs = pairing::pairs(&sides);
        let renames = renames::apply(&mut sides, &pairs);
        Pieces { sides, pairs, renames }
    }

    /// The old and the new side of each piece that both have.
    pub(crate) fn paired(&self) -> impl Iterator<Item = [&Piece<'c>; 2]> {
        self.pairs.iter().map(|&[old, new]| [&self.sides[0][old], &self.sides[1][new]])
    }

    /// Those that only the old side has, for 0, or only the new, for 1.
    pub(crate) fn unpaired(&self, side: usize) -> Vec<&Piece<'c>> {
        let mut pieces: Vec<_> = self.sides[side].iter().map(Some).collect();
        self.pairs.iter().for_each(|pair| pieces[pair[side]] = None);
        pieces.into_iter().flatten().collect()
    }

    /// Whether the change gives another name to a function, a class or a field of this name.
    pub(crate) fn renames(&self, name: &str) -> bool {
        self.renames.contains_key(name)
    }
}

/// What each side of a change has that the other lacks.
pub(crate) struct Difference {
    places: Vec<Place>,
    /// The edit and the old line of the code that has moved to where it still covers its piece.
    moved: HashSet<(usize, u32)>,
}

impl Difference {
    pub(crate) fn of(pieces: &Pieces, project: &dyn Project) -> Difference {
        let differs =
            |[old, new]: &[&Piece; 2]| old.program.root().digest() != new.program.root().digest();
        let mut comparisons: Vec<_> = pieces.paired().filter(differs).map(Comparison::of).collect();
        let supplies = [0, 1].map(|side| Supplies::of(side, &comparisons, &pieces.unpaired(side)));
        let mut difference = Difference { places: Vec::new(), moved: HashSet::default() };
        for comparison in &mut comparisons {
            let (old, file) = (&comparison.outlines[0], comparison.outlines[0].piece.file);
            for [run, _] in &mut comparison.hunks {
                run.keep(old, |term| project.is_relieved(file, term.line()));
            }
            let lines =
                |it: &Comparison| it.lone(0).map(|it| (file, it.line())).collect::<HashSet<_>>();
            let lost = lines(comparison);
            supplies[1].take_from(1, comparison, project);
            supplies[0].take_from(0, comparison, &Alone);
            difference.moved.extend(lost.difference(&lines(comparison)));
            difference.places.push(Place::new(comparison, part::parts(comparison, &supplies)));
        }
        difference
    }

    pub(crate) fn done(&self) -> Vec<Site<'_>> {
        self.places.iter().flat_map(|place| place.sites(0, 1)).collect()
    }

    /// The sites of the change that takes this one back.
    pub(crate) fn undone(&self) -> Vec<Site<'_>> {
        self.places.iter().flat_map(|place| place.sites(1, 0)).collect()
    }

    pub(crate) fn has_moved(&self, file: usize, old_line: u32) -> bool {
        self.moved.contains(&(file, old_line))
    }
}
