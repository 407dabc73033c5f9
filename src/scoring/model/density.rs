//! Risk for each line, by which the gate compares added code with average code.

use super::Part;

/// Opening a function is as much work as reading this many lines.
pub(crate) const FUNCTION_OVERHEAD: f32 = 3.0;
/// A table model can be all but certain, and a sum must be neither infinite nor zero.
const SUREST: f32 = 30.0;

/// The chance of a fix in some parts, and the lines that it is spread over.
#[derive(Clone, Copy, Default)]
pub(crate) struct Density {
    chance: f64,
    lines: f64,
}

impl Density {
    /// That of most projects, by a ranking model. Its risks are already relative to the project.
    pub(crate) const USUAL: Density = Density { chance: 1.0, lines: 30.0 };

    pub(crate) fn of(part: &Part) -> Density {
        let chance = libm::exp(part.risk.clamp(-SUREST, SUREST).into());
        Density { chance, lines: f64::from(part.lines) + f64::from(FUNCTION_OVERHEAD) }
    }

    #[cfg(test)]
    pub(crate) fn usual(per_line: f64) -> Density {
        Density { chance: per_line, lines: 1.0 }
    }

    pub(crate) fn per_line(self) -> f64 {
        if self.lines > 0.0 { self.chance / self.lines } else { 1.0 }
    }
}

impl std::iter::Sum for Density {
    fn sum<All: Iterator<Item = Density>>(all: All) -> Density {
        let add = |a: Density, b: Density| Density {
            chance: a.chance + b.chance,
            lines: a.lines + b.lines,
        };
        all.fold(Density::default(), add)
    }
}
