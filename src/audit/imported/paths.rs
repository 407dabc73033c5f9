//! Finds the file that another tool means. It may have run on another machine, or in a subfolder.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::code::source::Tree;
use crate::support::path::{endings, name_of};

/// What turns one of the tool's paths into one of ours: a start to drop, and a start to add.
type Shift<'p> = (&'p str, &'p str);

pub(super) struct Paths<'t>(HashMap<String, &'t str>);

impl<'t> Paths<'t> {
    pub(super) fn of<'g>(tree: &'t Tree, given: impl Iterator<Item = &'g str>) -> Self {
        // An alert in a file that git ignores must not pass to a namesake higher up.
        let given = BTreeSet::from_iter(given).into_iter().filter(|path| {
            let mut unlisted = endings(path).take_while(|end| tree.entry(end).is_none());
            !unlisted.any(|end| tree.is_on_disk(end))
        });
        Paths::among(tree.entries.iter().map(|entry| &*entry.path), given)
    }

    fn among<'g>(own: impl Iterator<Item = &'t str>, given: impl Iterator<Item = &'g str>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        own.for_each(|path| by_name.entry(name_of(path)).or_default().push(path));
        let options = |given: &'g str| {
            let namesakes = by_name.get(name_of(given)).into_iter().flatten();
            (
                given,
                namesakes.filter_map(|&own| Some((own, shift(given, own)?))).collect::<Vec<_>>(),
            )
        };
        let all: Vec<_> = BTreeSet::from_iter(given).into_iter().map(options).collect();
        let mut votes = BTreeMap::<Shift, usize>::new();
        for (_, shift) in all.iter().flat_map(|(_, options)| options) {
            *votes.entry(*shift).or_default() += 1;
        }
        // One run has one shift, so `/ci/new/index.php` is not `index.php` if the rest drop `/ci/`.
        let is_outvoted = |given: &str, shift: &Shift| {
            let rivals = given
                .match_indices('/')
                .map(|(at, _)| &given[..=at])
                .chain((!given.starts_with('/')).then_some(""));
            *shift != ("", "")
                && rivals.filter_map(|it| votes.get(&(it, ""))).any(|&count| count > votes[shift])
        };
        let choose = |(given, options): &(&str, Vec<(&'t str, Shift)>)| {
            let merit =
                |shift: &Shift| (votes[shift], *shift == ("", ""), usize::MAX - shift.0.len());
            let (own, best) = options.iter().max_by_key(|(_, shift)| merit(shift))?;
            let is_tied =
                options.iter().filter(|(_, shift)| merit(shift) == merit(best)).count() > 1;
            (!is_tied && !is_outvoted(given, best)).then(|| (given.to_string(), *own))
        };
        Paths(all.iter().filter_map(choose).collect())
    }

    pub(super) fn find(&self, given: &str) -> Option<&'t str> {
        self.0.get(given).copied()
    }
}

/// None unless one path is the end of the other.
fn shift<'p>(given: &'p str, own: &'p str) -> Option<Shift<'p>> {
    let start = |long: &'p str, short: &str| {
        long.strip_suffix(short).filter(|start| start.is_empty() || start.ends_with('/'))
    };
    let dropped = start(given, own).map(|start| (start, ""));
    dropped.or_else(|| start(own, given).map(|start| ("", start)))
}

#[test]
fn paths_match_by_what_their_run_has_in_common() {
    let own = ["index.php", "web/index.php", "web/a.php", "web/lib/b.php", "api/lib/b.php"];
    let check = |given: &[&str], expected: &[&str]| {
        let paths = Paths::among(own.into_iter(), given.iter().copied());
        assert_eq!(Vec::from_iter(given.iter().map(|it| paths.find(it).unwrap_or("-"))), expected);
    };
    check(&["index.php", "web/a.php", "gone/index.php", ""], &["index.php", "web/a.php", "-", "-"]);
    check(
        &["/ci/web/index.php", "/ci/web/a.php", "/ci/new/index.php"],
        &["web/index.php", "web/a.php", "-"],
    );
    check(&["a.php", "index.php", "lib/b.php"], &["web/a.php", "web/index.php", "web/lib/b.php"]);
    check(&["lib/b.php", "xa.php"], &["-", "-"]);
}
