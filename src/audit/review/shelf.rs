//! The folders that records are kept in.

/// A folder of records.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Shelf {
    #[default]
    Reviews,
    /// Apart from the reviews, so that `check` and earlier releases never read them.
    SharedFindings,
    /// Apart too, so that earlier releases never read them.
    Dismissals,
    /// Findings in git's own folder, which no commit, push or `git clean` touches. A submodule's
    /// are in its superproject's, since its own goes with the work tree.
    Private,
    /// Findings of a project that is not in git. The folder tells git to ignore it.
    PrivateWithoutGit,
    /// Findings in a submodule's own git folder, from before it became one or from riskrank 0.2.
    PrivateInSubmodule,
}

impl Shelf {
    /// From the project's root, or for private findings from their home in git's folder.
    pub(crate) fn folder(self) -> &'static str {
        match self {
            Shelf::Reviews => ".riskrank/reviews",
            Shelf::SharedFindings => ".riskrank/findings",
            Shelf::Private | Shelf::PrivateInSubmodule => "findings",
            Shelf::Dismissals => ".riskrank/dismissals",
            Shelf::PrivateWithoutGit => ".riskrank/private",
        }
    }
}
