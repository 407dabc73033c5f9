//! The metrics that a ranking of classes shows beside each.

use foldhash::HashMap;

use crate::analysis::metrics::{Column, Level, Metrics, Row};
use crate::app::report::wire::Cells;
use crate::scoring::rank::Ranked;

/// The columns that say where a class is, which a ranking has under names of its own.
const PLACE: [&str; 4] = ["file", "language", "startLine", "endLine"];
/// What the text shows, of those that are defined for the class.
const MAIN: [&str; 7] = ["totalMethodsQty", "complexity", "wmc", "cbo", "rfc", "lcom", "dit"];

/// Empty by default, which is what the other levels have.
#[derive(Default)]
pub(crate) struct ClassMetrics<'m> {
    pub(super) columns: Vec<&'static Column>,
    rows: HashMap<(&'m str, usize), Row<'m>>,
}

impl<'m> ClassMetrics<'m> {
    pub(crate) fn of(metrics: &'m Metrics) -> Self {
        let mut columns = Column::all(Level::Class);
        columns.retain(|column| !PLACE.contains(&column.name));
        let rows = metrics.rows(Level::Class).into_iter();
        let rows = rows.filter_map(|row| Some(((row.path, row.part? as usize), row)));
        ClassMetrics { columns, rows: rows.collect() }
    }

    /// None for a Java `@interface`, which CK gives no row.
    pub(super) fn cells(&'m self, result: &Ranked<'m>) -> Option<Cells<'m>> {
        let row = self.rows.get(&(result.path, result.candidate.part))?;
        Some(Cells { columns: &self.columns, row })
    }

    /// `wmc 12, cbo 3`
    pub(super) fn summary(&'m self, result: &Ranked<'m>) -> String {
        let show = |name| {
            let value = Column::named(Level::Class, name)?.value(self.cells(result)?.row)?;
            Some(format!("{} {value}", if name == "totalMethodsQty" { "methods" } else { name }))
        };
        MAIN.into_iter().filter_map(show).collect::<Vec<_>>().join(", ")
    }
}
