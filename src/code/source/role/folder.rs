//! The role that a folder gives its files, by its name, where it lies and what it holds.

use super::{Role, matches_any};
use crate::code::source::bundled::is_licence;
use crate::code::source::{Tree, is_one_of};
use crate::support::path::{folder_of, name_of};

/// How far a folder's name can be believed.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Sure,
    /// Unless a framework serves it as a route.
    Usual,
    /// Unless it lies among an application's own parts, or looks like one.
    Likely,
    /// Only at the top of a package, or if it is one. Shops have vendors, and labs have samples.
    Doubtful,
}

/// Files that stand at the top of a package.
const MANIFESTS: &str = "package.json bower.json composer.json pom.xml build.gradle \
    build.gradle.kts go.mod setup.py pyproject.toml";
/// Below these, folders are named for what the application does.
const APPLICATION_PARTS: &str = "pages routes controllers handlers endpoints views commands \
    migrations upgrades updates";
/// Directly in these, too.
const APPLICATION_ROOTS: &str = "app apps api modules features services";
/// Where copied libraries are kept.
const LIBRARY_PLACES: &str = "assets static public js javascript javascripts scripts lib libs \
    libraries plugins resources";
const KINDS_OF_TEST: &str = "unit integration e2e functional system acceptance regression smoke \
    load performance perf ui browser component contract external compatibility";

pub(super) struct Folder<'f> {
    path: &'f str,
    /// In lower case.
    name: String,
    parent: &'f str,
    tree: Option<&'f Tree<'f>>,
}

impl<'f> Folder<'f> {
    pub(super) fn new(path: &'f str, tree: Option<&'f Tree>) -> Self {
        Folder { path, name: name_of(path).to_ascii_lowercase(), parent: folder_of(path), tree }
    }

    pub(super) fn role(&self) -> Option<Role> {
        let (role, claim) = self.claim()?;
        let is_copied = || role == Role::Vendored && self.holds_libraries();
        let is_borne_out = match claim {
            Claim::Sure => true,
            _ if self.is_route() => false,
            Claim::Usual => true,
            // A monorepo's applications are packages too.
            _ if name_of(self.parent) == "apps" => false,
            _ if is_copied() || self.has_manifest(self.path) => true,
            _ if self.is_application_part() => false,
            Claim::Likely => true,
            Claim::Doubtful => self.is_at_top_of_package(),
        };
        is_borne_out.then_some(role)
    }

    fn claim(&self) -> Option<(Role, Claim)> {
        use Claim::*;
        use Role::*;
        let at_top = self.parent.is_empty();
        // Below the top, a capitalised folder is a namespace, such as a shop's `Controllers/Vendor`.
        let plain = at_top || self.name == name_of(self.path);
        let words: Vec<_> = self.name.trim_matches('_').split(['-', '_', '.']).collect();
        Some(match (self.name.as_str(), &words[..]) {
            (
                "thirdparty" | "third_party" | "third-party" | "3rdparty" | "3rd-party"
                | "3rd_party",
                _,
            ) => (Vendored, Likely),
            (
                "node_modules" | "bower_components" | "site-packages" | ".venv" | "venv" | ".yarn"
                | "godeps",
                _,
            ) => (Vendored, Sure),
            ("_vendor" | "vendored", _) if plain => (Vendored, Sure),
            ("vendor", _) if plain => (Vendored, Likely),
            ("vendors", _) if plain => (Vendored, Doubtful),
            ("external" | "externals" | "extern", _) if at_top => (Vendored, Likely),
            _ if is_download(&self.name) => (Vendored, Likely),
            (
                "testdata" | "testutil" | "testutils" | "testsuite" | "unittest" | "unittests"
                | "testfixtures" | "integrationtest" | "androidtest" | "__tests__" | "__fixtures__"
                | "__mocks__" | "cypress" | "jmh",
                _,
            ) => (Test, Sure),
            ("test" | "e2e", _) | (_, ["tests"]) => (Test, Usual),
            ("testing" | "fixtures", _) => (Test, Likely),
            ("mocks", _) if plain => (Test, Usual),
            ("benchmarks", _) if plain => (Test, Likely),
            ("spec" | "specs", _) if at_top => (Test, Likely),
            (_, [.., kind, "test" | "tests"]) if is_one_of(KINDS_OF_TEST, kind) => (Test, Usual),
            _ if self.name.split('-').any(|word| word == "testsuite") => (Test, Sure),
            (name, [.., last]) if *last == "tests" || name.ends_with("-test") => (Test, Doubtful),
            (_, [.., "examples"]) if plain => (Example, Likely),
            ("example" | "sample" | "demo" | "demos" | "docs" | "doc", _)
            | (_, [.., "samples"])
                if plain =>
            {
                (Example, Doubtful)
            }
            ("__generated__" | "generated-sources" | ".next", _) => (Generated, Sure),
            ("generated" | "dist", _) if plain => (Generated, Usual),
            _ => return None,
        })
    }

    /// The paths of the files in it, at any depth, from the folder.
    fn files(&self) -> impl Iterator<Item = &str> {
        let entries = self.tree.into_iter().flat_map(|tree| tree.entries_below(self.path));
        entries.map(|entry| &entry.path[self.path.len() + 1..])
    }

    fn has_file(&self, folder: &str, name: &str) -> bool {
        let path = if folder.is_empty() { name.into() } else { format!("{folder}/{name}") };
        self.tree.is_some_and(|tree| tree.entry(&path).is_some())
    }

    fn has_manifest(&self, folder: &str) -> bool {
        MANIFESTS.split(' ').any(|name| self.has_file(folder, name))
    }

    fn lies_below(&self, names: &str) -> bool {
        self.parent.split('/').any(|folder| is_one_of(names, folder))
    }

    fn is_at_top_of_package(&self) -> bool {
        let has_readme = || ["README.md", "README"].iter().any(|it| self.has_file(self.parent, it));
        self.parent.is_empty() || self.has_manifest(self.parent) || has_readme()
    }

    /// Next.js, Nuxt, SvelteKit, Remix and Astro make a URL of each folder's name.
    fn is_route(&self) -> bool {
        let holds = |globs: &[&str]| self.files().any(|file| matches_any(globs, name_of(file)));
        let is_configured = || {
            let mut above = crate::support::path::upwards(self.parent);
            above.any(|folder| {
                let manifest = format!("{folder}/package.json");
                let text = self.tree.and_then(|tree| tree.text(manifest.trim_start_matches('/')));
                let needs =
                    |name| text.as_ref().is_some_and(|it| it.contains(&format!("\"{name}\"")));
                ["next", "nuxt", "astro"].into_iter().any(needs)
            })
        };
        self.lies_below("app routes")
            && holds(&["{route,page,+server,+page,+page.server}.{js,jsx,ts,tsx}", "+page.svelte"])
            || self.lies_below("pages api")
                && self.name != "tests"
                && holds(&["*.{js,jsx,ts,tsx}"])
                && is_configured()
    }

    fn is_application_part(&self) -> bool {
        // As in `vendor/vendor.service.ts`.
        let subject = self.name.trim_end_matches('s');
        let is_named_for_it = |file: &str| {
            let part = "{controller,service,model,module,route,repository,handler}";
            fast_glob::glob_match(format!("*{part}*"), file.to_ascii_lowercase())
                && file.to_ascii_lowercase().starts_with(subject)
        };
        let is_django_app = self.has_file(self.path, "migrations/__init__.py");
        self.lies_below(APPLICATION_PARTS)
            || is_one_of(APPLICATION_ROOTS, name_of(self.parent))
            || is_django_app
            || self.files().any(is_named_for_it)
    }

    fn holds_libraries(&self) -> bool {
        let is_sign = |file: &str| {
            let name = name_of(file);
            is_licence(name)
                || is_one_of(MANIFESTS, name)
                || matches!(file, "autoload.php" | "modules.txt")
                || name.ends_with(".min.js")
        };
        is_one_of(LIBRARY_PLACES, name_of(self.parent)) || self.files().any(is_sign)
    }
}

/// As in `mailer-6.1.0`, the name under which a download unpacks, but not `upgrade-6.1.0`.
fn is_download(name: &str) -> bool {
    let start = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let is_three_parts = name[start.len()..].split('.').filter(|it| !it.is_empty()).count() == 3;
    let first_word = start.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or("");
    let own = "v api rest version release update upgrade migration migrate patch schema from";
    is_three_parts
        && start.len() > 2
        && start.contains(char::is_alphabetic)
        && !is_one_of(own, first_word)
}
