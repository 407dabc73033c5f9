//! Finds renames by ids and names alone. Git's own search by similarity would read every blob.

use foldhash::HashMap;

use crate::code::git::Change;
use crate::code::lang;
use crate::support::path::name_of;

/// What a deleted and a new file may share, from their path and the id of their content.
type Likeness = for<'c> fn(&'c str, &'c str) -> Option<(&'c str, &'c str)>;

/// The surest first.
const LIKENESSES: [Likeness; 7] = [
    |path, content| Some((name_of(path), content)),
    |_, content| Some(("", content)),
    // Before names, since many folders may have an `index.js`.
    |path, _| stem_and_family(path),
    |path, _| last_parts(path, 3),
    |path, _| last_parts(path, 2),
    |path, _| Some((name_of(path), "")),
    |path, _| stem_and_family(name_of(path)),
];

/// `m.js` and `m.ts` have the same, and `m.php` has another.
fn stem_and_family(path: &str) -> Option<(&str, &str)> {
    Some((path.rsplit_once('.')?.0, lang::language_of(path)?.family))
}

/// A folder that moves takes its subfolders along, which tells its files from their namesakes.
fn last_parts(path: &str, count: usize) -> Option<(&str, &str)> {
    let start = path.rmatch_indices('/').nth(count - 1).map_or(0, |(slash, _)| slash + 1);
    Some((&path[start..], ""))
}

/// For each change that adds a file, the change that deletes the file which it continues.
pub(super) fn sources(changes: &[Change]) -> Vec<Option<&Change>> {
    let mut sources = vec![None; changes.len()];
    let places = |is_wanted: fn(&Change) -> bool| {
        Vec::from_iter((0..changes.len()).filter(|&place| is_wanted(&changes[place])))
    };
    let (mut deleted, mut added) = (places(|it| it.new.is_none()), places(|it| it.old.is_none()));
    for likeness in LIKENESSES {
        if deleted.is_empty() || added.is_empty() {
            break;
        }
        let key = |place: usize| {
            let Change { path, old, new } = &changes[place];
            likeness(path, old.as_ref().or(new.as_ref())?)
        };
        let mut alike: HashMap<_, Vec<usize>> = HashMap::default();
        // Reversed, so that files which are alike pair up in the order of their paths.
        deleted.drain(..).rev().for_each(|place| alike.entry(key(place)).or_default().push(place));
        added.retain(|&place| {
            let source = key(place).and_then(|key| alike.get_mut(&Some(key))?.pop());
            sources[place] = source.map(|source| &changes[source]);
            source.is_none()
        });
        deleted.extend(alike.into_values().flatten());
        deleted.sort_unstable();
    }
    sources
}

#[cfg(feature = "typescript")]
#[test]
fn each_deleted_file_goes_on_in_the_new_one_most_like_it() {
    let check = |deleted: &[(&str, &str)], added: &[(&str, &str)], expected: &[&str]| {
        let change = |path: &str, old: Option<&str>, new: Option<&str>| Change {
            path: path.into(),
            old: old.map(Into::into),
            new: new.map(Into::into),
        };
        let added = added.iter().map(|(path, id)| change(path, None, Some(id)));
        let deleted = deleted.iter().map(|(path, id)| change(path, Some(id), None));
        let changes: Vec<_> = added.chain(deleted).collect();
        let found = sources(&changes).into_iter().map(|source| source.map_or("", |it| &it.path));
        assert_eq!(Vec::from_iter(found.take(expected.len())), expected);
    };
    check(&[("a/m.js", "1")], &[("b/m.tsx", "2")], &["a/m.js"]);
    check(&[("m.php", "1")], &[("m.js", "2")], &[""]);
    check(
        &[("a/m.js", "1"), ("b/m.js", "2")],
        &[("b/m.ts", "3"), ("c/m.js", "4")],
        &["b/m.js", "a/m.js"],
    );
    check(&[("a/m.js", "1")], &[("b/m.js", "2"), ("c/n.js", "1")], &["", "a/m.js"]);
    check(
        &[("db/m.js", "1"), ("old/api/web/m.js", "2"), ("old/web/m.js", "3"), ("z/a/m.js", "4")],
        &[
            ("new/a/m.js", "5"),
            ("new/store/m.js", "6"),
            ("new/web/m.js", "7"),
            ("x/api/web/m.js", "8"),
        ],
        &["z/a/m.js", "db/m.js", "old/web/m.js", "old/api/web/m.js"],
    );
}
