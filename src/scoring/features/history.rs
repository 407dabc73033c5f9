//! A file's history, as signals.

use super::group::{Group, Table};
use super::magnitude;
use crate::analysis::project::history::FileHistory;

pub(super) const SIGNALS: Table<FileHistory> = &[
    ("commits", Group::Churn, |it| magnitude(it.commits.count)),
    ("commits_recent", Group::Churn, |it| magnitude(it.commits.recent)),
    ("commits_lasting", Group::Churn, |it| magnitude(it.commits.lasting)),
    ("attention_recent", Group::Churn, |it| magnitude(it.attention.recent * 3.0)),
    ("attention_lasting", Group::Churn, |it| magnitude(it.attention.lasting * 3.0)),
    ("sweeps", Group::Churn, |it| magnitude(it.sweeps.count)),
    ("sweeps_lasting", Group::Churn, |it| magnitude(it.sweeps.lasting)),
    ("authors", Group::Churn, |it| magnitude(it.authors)),
    ("age", Group::Churn, |it| magnitude(it.age_days / 30)),
    ("idle", Group::Churn, |it| magnitude(it.idle_days / 30)),
    ("arrived_with", Group::Churn, |it| magnitude(it.arrived_with)),
    ("bug_fixes", Group::Churn, |it| magnitude(it.bug_fixes.count)),
    ("bug_fixes_lasting", Group::Churn, |it| magnitude(it.bug_fixes.lasting * 2.0)),
    ("hardening", Group::Hardening, |it| magnitude(it.hardening.count)),
    ("hardening_lasting", Group::Hardening, |it| magnitude(it.hardening.lasting * 3.0)),
    ("security_fixes", Group::SecurityFixes, |it| magnitude(it.security_fixes.count)),
    ("security_fixes_recent", Group::SecurityFixes, |it| magnitude(it.security_fixes.recent * 5.0)),
    ("security_fixes_lasting", Group::SecurityFixes, |it| {
        magnitude(it.security_fixes.lasting * 5.0)
    }),
];
