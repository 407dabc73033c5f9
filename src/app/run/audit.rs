//! Turns a ranking into an audit: what has been read, who owns what, and what to read next.

use anyhow::Result;

use super::ranking::Ranking;
use crate::app::report::scan::{Audience, Audited};
use crate::audit::plan::{Audit, Budget, Grouping, LINES_PER_HOUR, OWNERS_FILES, Owners};
use crate::audit::review::{Reviews, Store};
use crate::code::source::Tree;
use crate::scoring::model::Reason;
use crate::scoring::rank::Ranked;
use crate::support::error::hinted;

/// The flags of these names say what each means.
pub(crate) struct Terms {
    pub(crate) budget: Option<Budget>,
    pub(crate) by: Option<Grouping>,
    pub(crate) depth: Option<u8>,
    pub(crate) owner: Option<String>,
    pub(crate) audience: Audience,
}

impl Terms {
    /// Otherwise a list is a plain ranking, which reads neither review records nor owners.
    pub(crate) fn ask_for_audit(&self) -> bool {
        self.budget.is_some() || self.by.is_some() || self.owner.is_some()
    }

    /// Those of the records that the audience may know.
    pub(super) fn reviews(&self, ranking: &Ranking, store: &Store) -> Result<Reviews> {
        let tree = &ranking.setup.tree;
        let records =
            if self.audience == Audience::Public { store.reviews(tree) } else { store.all(tree) };
        Ok(Reviews::trace(records?, ranking.files, tree))
    }

    /// None unless the terms speak of owners.
    pub(super) fn owners(&self, tree: &Tree) -> Result<Option<Owners>> {
        let are_wanted = self.by == Some(Grouping::Owner) || self.owner.is_some();
        are_wanted.then(|| required_owners(tree, self.owner.as_deref())).transpose()
    }

    pub(super) fn audit<'a>(
        &'a self,
        ranking: &'a Ranking,
        reviews: Reviews,
        owners: Option<Owners>,
    ) -> Audited<'a> {
        let Ranking { setup, request, .. } = ranking;
        let mut audit = Audit::new(ranking.files.to_vec(), &ranking.candidates, reviews);
        (audit.owners, audit.lines_per_hour) =
            (owners, setup.config.lines_per_hour.unwrap_or(LINES_PER_HOUR));
        if let Some(budget) = self.budget {
            audit.plan(budget, request.level);
        }
        Audited {
            audit,
            audience: self.audience,
            by: self.by,
            depth: self.depth.map(usize::from),
            owner: self.owner.as_deref(),
            project: setup.target.name(),
            commit: None,
            is_work_tree: setup.target.revision.is_none(),
            source: (self.audience != Audience::Public).then_some(&setup.tree),
        }
    }
}

pub(super) fn add_lesson(result: &mut Ranked, audited @ Audited { audit, .. }: &Audited) {
    let Some(lessons) = &audit.lessons else { return };
    let why_higher = || lessons.why_higher(&audit.files, &result.candidate);
    match audited.tells_of_findings().then(why_higher).flatten() {
        Some(evidence) => result.put_first(Reason::unweighed(evidence)),
        None => {
            let why_lower = lessons.why_lower(&audit.files, &result.candidate);
            result.reasons.extend(why_lower.map(Reason::unweighed));
        }
    }
}

fn required_owners(tree: &Tree, owner: Option<&str>) -> Result<Owners> {
    let owners = Owners::load(tree)?.ok_or_else(|| {
        let hint = format!("add one as {}, or use --by folder", OWNERS_FILES.join(" or "));
        hinted("this project has no CODEOWNERS file", hint)
    })?;
    match owner.filter(|name| !owners.knows(name)) {
        Some(name) => Err(hinted(
            format!("CODEOWNERS does not name '{name}'"),
            "`riskrank scan --by owner` lists the owners",
        )),
        None => Ok(owners),
    }
}
