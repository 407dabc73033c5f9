//! A family of weaknesses.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::analysis::flow::Kind;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Family {
    pub(crate) name: String,
    /// The first stands for the family.
    pub(crate) cwes: Vec<u32>,
}

impl Family {
    /// What a flow of this kind may be.
    pub(crate) fn of(kind: Kind) -> &'static Family {
        static FAMILIES: LazyLock<[Family; Kind::ALL.len()]> = LazyLock::new(|| {
            Kind::ALL.map(|it| Family { name: it.weakness().into(), cwes: vec![it.cwe_number()] })
        });
        &FAMILIES[kind as usize]
    }

    /// Leaves out each family that shares a CWE with an earlier one.
    pub(crate) fn distinct<'f>(families: impl Iterator<Item = &'f Family>) -> Vec<&'f Family> {
        let mut kept: Vec<&Family> = Vec::new();
        for family in families {
            if kept.iter().all(|known| !family.cwes.contains(&known.cwes[0])) {
                kept.push(family);
            }
        }
        kept
    }
}
