//! The paths on the command line.

use crate::support::path::{below, upwards};

/// The files and folders that a command is about. A hook can name thousands.
pub(crate) struct Asked(Vec<String>);

impl Asked {
    pub(crate) fn new(paths: impl IntoIterator<Item = impl Into<String>>) -> Asked {
        let mut paths: Vec<_> = paths.into_iter().map(Into::into).collect();
        paths.sort_unstable();
        paths.dedup();
        Asked(paths)
    }

    pub(crate) fn all() -> Asked {
        Asked::new([""])
    }

    /// These, and the rest of the project.
    pub(crate) fn with_all(&self) -> Asked {
        Asked::new(self.0.iter().map(String::as_str).chain([""]))
    }

    pub(crate) fn names(&self, path: &str) -> bool {
        self.0.binary_search_by(|named| named.as_str().cmp(path)).is_ok()
    }

    /// The nearest of them that holds this path.
    pub(crate) fn holder<'p>(&self, path: &'p str) -> Option<&'p str> {
        match &self.0[..] {
            [only] => below(only, path).map(|_| &path[..only.len()]),
            _ => upwards(path).find(|part| self.names(part)),
        }
    }
}

#[test]
fn the_nearest_asked_path_holds_a_file() {
    let paths = ["web/admin/a.php", "web/a.php", "website/a.php"];
    let holders = |asked: &[&str]| paths.map(|path| Asked::new(asked.to_vec()).holder(path));
    assert_eq!(holders(&["web"]), [Some("web"), Some("web"), None]);
    assert_eq!(holders(&["web/admin", ""]), [Some("web/admin"), Some(""), Some("")]);
}
