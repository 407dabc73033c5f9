//! Sets risks against the project's average, which tells apart results of the same top score.

use super::Candidate;

/// Beyond this a risk's exponential could overflow.
const LARGEST_RISK: f32 = 300.0;

/// Sets [`Candidate::times_average`], to three decimals. Without any that counts, the average is
/// the model's own.
pub(super) fn compare(candidates: &mut [Candidate], counts: impl Fn(&Candidate) -> bool) {
    let chance = |it: &Candidate| libm::exp(it.risk.clamp(-LARGEST_RISK, LARGEST_RISK).into());
    let counted = candidates.iter().filter(|it| counts(it));
    let (sum, count) = counted.fold((0.0, 0.0), |(sum, count), it| (sum + chance(it), count + 1.0));
    let average = if count > 0.0 { sum / count } else { 1.0 };
    for candidate in candidates {
        candidate.times_average = (chance(candidate) / average * 1000.0).round() / 1000.0;
    }
}
