//! Where git keeps a submodule's repository: within its superproject's, as gitrepository-layout says.

use std::path::{Path, PathBuf};

use super::is_git_dir;

/// The git folder of the outermost superproject, and the names of the submodules that lead from it
/// to this one. They are the same from every work tree, though each has its own copy of a submodule.
pub(crate) fn outermost(git_folder: &Path) -> (PathBuf, Vec<String>) {
    let real = dunce::canonicalize(git_folder).unwrap_or_else(|_| git_folder.into());
    let mut lists = real.ancestors().skip(1).filter(|folder| folder.ends_with("modules"));
    let superproject = lists.find_map(|modules| {
        let holder = modules.parent()?;
        // A linked work tree's folder is `worktrees/NAME`.
        let is_linked = holder.join("commondir").is_file();
        let common = if is_linked { holder.parent()?.parent()? } else { holder };
        let name = real.strip_prefix(modules).ok()?.to_string_lossy().replace('\\', "/");
        is_git_dir(common).then_some((common, name))
    });
    let Some((common, name)) = superproject else { return (git_folder.into(), Vec::new()) };
    let (outermost, names) = outermost(common);
    (outermost, [names, vec![name]].concat())
}
