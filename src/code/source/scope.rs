//! Decides which files are ranked, from their roles and the config.

use anyhow::{Context, Result, anyhow, ensure};

use super::patterns::Patterns;
use super::role::Layout;
use super::{Role, Skip, Tree};
use crate::support::path::below;

/// A match may try every way of choosing from a pattern's braces.
const MAX_EXPANSIONS: usize = 1000;

#[derive(Default)]
pub(crate) struct Scope {
    include: Patterns<()>,
    exclude: Patterns<()>,
    include_roles: Vec<Role>,
}

impl Scope {
    pub(crate) fn new(
        include: &[String],
        exclude: &[String],
        include_roles: &[Role],
    ) -> Result<Scope> {
        Ok(Scope {
            include: globs(include).context("in `include`")?,
            exclude: globs(exclude).context("in `exclude`")?,
            include_roles: include_roles.to_vec(),
        })
    }

    /// The scope in one tree, or in a change from the first to the second. A folder is judged as
    /// it is in the first tree that has it, and only the first's `.gitattributes` count, so that
    /// a change does not move code out of its own gate's sight. With no tree, names alone decide.
    pub(crate) fn within<'s>(&'s self, trees: &[&'s Tree]) -> TreeScope<'s> {
        TreeScope { scope: self, layout: Layout::of(trees) }
    }
}

pub(crate) struct TreeScope<'s> {
    scope: &'s Scope,
    layout: Layout<'s>,
}

impl TreeScope<'_> {
    /// Why a path is left out. Its role is judged below `asked`, the folder or file that the user
    /// pointed at, which is product code whatever its name.
    pub(crate) fn skip_by_path(&self, path: &str, asked: &str) -> Option<Skip> {
        if self.scope.exclude.is_match(path) {
            return Some(Skip::Excluded);
        }
        self.skip_for(path, self.layout.role(path, asked))
    }

    /// Why a file is left out as part of one of these libraries. One that was pointed into is not.
    pub(crate) fn skip_in(&self, libraries: &[String], path: &str, asked: &str) -> Option<Skip> {
        let library = libraries.iter().find(|library| below(library, path).is_some())?;
        self.skip_for(path, below(library, asked).is_none().then_some(Role::Vendored))
    }

    pub(crate) fn skip_for(&self, path: &str, role: Option<Role>) -> Option<Skip> {
        let Scope { include, include_roles, .. } = self.scope;
        let left_out = |&role: &Role| {
            !include_roles.contains(&role)
                && !include.is_match(path)
                && !self.layout.disowns(role, path)
        };
        role.filter(left_out).map(Skip::Role)
    }
}

/// Patterns as in `.gitignore`: one without an inner `/` matches at any depth, and one that
/// matches a folder covers what is in it.
pub(super) fn globs(patterns: &[String]) -> Result<Patterns<()>> {
    let mut set = Patterns::default();
    for pattern in patterns {
        ensure!(!pattern.starts_with('!'), "'{pattern}': a pattern cannot be negated");
        ensure!(!pattern.contains('\\'), "'{pattern}': folders are separated by /");
        let choices = pattern.split('{').skip(1).map(|group| group.split(',').count());
        let is_bounded = choices.fold(1, usize::saturating_mul) <= MAX_EXPANSIONS;
        ensure!(is_bounded, "'{pattern}': its braces give over {MAX_EXPANSIONS} patterns");
        let pattern = pattern.trim_end_matches('/');
        let anchored = match pattern.contains('/') {
            true => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false if pattern.is_empty() => "**".into(),
            false => format!("**/{pattern}"),
        };
        for glob in [anchored.clone(), format!("{anchored}/**")] {
            set.add(glob, ()).map_err(|error| anyhow!("'{pattern}': {error}"))?;
        }
    }
    Ok(set)
}

#[test]
fn a_pattern_covers_what_it_would_in_gitignore() {
    let paths = ["a.php", "x/a.php", "x/y/b.inc", "z/x/a.php"];
    for (pattern, expected) in [
        ("/", "a.php x/a.php x/y/b.inc z/x/a.php"),
        ("x/", "x/a.php x/y/b.inc z/x/a.php"),
        ("/x", "x/a.php x/y/b.inc"),
        ("*/a.php", "x/a.php"),
        ("x/**/[!a].{inc,php}", "x/y/b.inc"),
    ] {
        let set = globs(&[pattern.into()]).unwrap();
        let matched: Vec<_> = paths.into_iter().filter(|path| set.is_match(path)).collect();
        assert_eq!(matched.join(" "), expected, "{pattern}");
    }
}
