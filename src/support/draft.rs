//! Replaces a file whole or not at all. A report may hold private findings, so a run that is
//! killed must leave no draft that could be committed.

use std::fs::{
    File, {self},
};
use std::io::{
    Write, {self},
};
use std::path::Path;

const PREFIX: &str = ".riskrank-";

pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let fill = |draft: &mut File| {
        if let Ok(existing) = fs::metadata(path) {
            draft.set_permissions(existing.permissions())?;
        }
        write(draft).and_then(|()| draft.sync_all())
    };
    #[cfg(target_os = "linux")]
    if let Some(mut draft) = nameless::Draft::in_folder(folder) {
        return fill(&mut draft.0).and_then(|()| draft.put_at(folder, path));
    }
    through_ignored_folder(folder, path, fill)
}

/// Makes git ignore a folder, with all that it holds.
pub(crate) const IGNORE_ALL: (&str, &[u8]) = (".gitignore", b"*\n");

fn through_ignored_folder(
    folder: &Path,
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let ignored = tempfile::Builder::new().prefix(PREFIX).tempdir_in(folder)?;
    fs::write(ignored.path().join(IGNORE_ALL.0), IGNORE_ALL.1)?;
    let draft = ignored.path().join("draft");
    fill(&mut File::create_new(&draft)?)?;
    fs::rename(draft, path)
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    /// A file that vanishes with the process, unless it is given a name.
    pub(super) struct Draft(pub(super) File);

    impl Draft {
        /// None if the file system has no such files, or `/proc` is missing.
        pub(super) fn in_folder(folder: &Path) -> Option<Draft> {
            let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
            let file = open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
            Some(Draft(file.into())).filter(|draft| draft.handle().exists())
        }

        fn handle(&self) -> PathBuf {
            format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
        }

        /// A link cannot replace a file, so the draft has another name for an instant.
        pub(super) fn put_at(&self, folder: &Path, path: &Path) -> io::Result<()> {
            let link =
                |to: &Path| Ok(linkat(CWD, self.handle(), CWD, to, AtFlags::SYMLINK_FOLLOW)?);
            let named = tempfile::Builder::new().prefix(super::PREFIX).make_in(folder, link)?;
            Ok(named.persist(path)?)
        }
    }
}

#[test]
fn a_draft_that_needs_a_name_is_ignored_by_git_until_it_is_whole() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let entries =
        || fs::read_dir(&folder)?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>();
    let path = folder.path().join("report.html");
    through_ignored_folder(folder.path(), &path, |draft| {
        assert_eq!(fs::read(entries()?[0].join(".gitignore"))?, b"*\n");
        draft.write_all(b"whole")
    })?;
    assert_eq!((fs::read(&path)?, entries()?), (b"whole".to_vec(), vec![path]));
    Ok(())
}
