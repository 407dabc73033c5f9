//! How text looks on a terminal.

use anstyle::{AnsiColor, Style};

use crate::scoring::model::Tier;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();

pub(super) fn tier_style(tier: Tier) -> Style {
    match tier {
        Tier::High => AnsiColor::Red.on_default().bold(),
        Tier::Medium => AnsiColor::Yellow.on_default(),
        Tier::Low => Style::new(),
    }
}
