//! Deals groups of rows into stratified folds.

use std::cmp::Reverse;

use fastrand::Rng;

use super::data::{members, numbered};
use super::sample::Sample;

/// Places of rows; no group is on both sides.
pub(super) struct Fold {
    pub(super) train: Vec<usize>,
    pub(super) test: Vec<usize>,
}

/// One fold for each of `shares`, testing on about that share of every class. A fold that would
/// have an empty side is left out.
pub(super) fn stratified(
    labels: &[usize],
    groups: &[usize],
    shares: &[f64],
    rng: &mut Rng,
) -> Vec<Fold> {
    let totals: Vec<_> = members(labels).iter().map(|rows| rows.len() as f64).collect();
    let weight = |&row: &usize| 1.0 / totals[labels[row]];
    // Heavy groups go first, as in scikit-learn, so that every fold gets some of them. The blur
    // makes repeats differ even where no two groups weigh the same.
    let mut groups = members(&numbered(groups.iter()));
    groups.sort_by_cached_key(|rows| {
        let blurred = rows.iter().map(weight).sum::<f64>() * (1.0 + rng.f64() / 2.0);
        Reverse(blurred.to_bits())
    });

    let mut loads = vec![vec![0.0; totals.len()]; shares.len()];
    // Less than a row, to choose among empty folds by chance.
    let mut sizes: Vec<_> = shares.iter().map(|_| rng.f64()).collect();
    let mut fold_of = vec![0; labels.len()];
    for rows in groups {
        let crowding = |fold: usize| {
            let own: f64 = rows.iter().map(|row| weight(row) * loads[fold][labels[*row]]).sum();
            (own / shares[fold], sizes[fold] / shares[fold])
        };
        let crowdings = (0..shares.len()).map(|fold| (crowding(fold), fold));
        let emptiest = crowdings.reduce(|best, next| if next < best { next } else { best });
        let fold = emptiest.map_or(0, |(_, fold)| fold);
        sizes[fold] += rows.len() as f64;
        for row in rows {
            loads[fold][labels[row]] += weight(&row);
            fold_of[row] = fold;
        }
    }
    let fold = |fold| {
        let (test, train) = (0..labels.len()).partition(|&row| fold_of[row] == fold);
        Fold { train, test }
    };
    (0..shares.len())
        .map(fold)
        .filter(|fold| !fold.train.is_empty() && !fold.test.is_empty())
        .collect()
}

/// Folds within a training sample, for choosing features and settings, and for stacking.
pub(super) fn inner(sample: &Sample, count: usize, seed: u64) -> Vec<Fold> {
    let shares = vec![1.0; count];
    let folds = stratified(&sample.labels, &sample.groups, &shares, &mut Rng::with_seed(seed));
    if !folds.is_empty() {
        return folds;
    }
    // A single group cannot be split. Outer test rows are never among these, so nothing leaks.
    let all: Vec<_> = (0..sample.len()).collect();
    vec![Fold { train: all.clone(), test: all }]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_keep_groups_whole_and_classes_even() {
        for seed in 0..20 {
            let mut rng = Rng::with_seed(seed);
            let groups: Vec<_> = (0..2000).map(|_| rng.usize(..500)).collect();
            let labels: Vec<_> = groups.iter().map(|group| usize::from(group % 10 == 0)).collect();
            let positives =
                |rows: &[usize]| rows.iter().map(|&row| labels[row]).sum::<usize>() as f64;
            let folds = stratified(&labels, &groups, &[0.2, 0.3, 0.5], &mut rng);
            let mut tested: Vec<_> = folds.iter().flat_map(|fold| fold.test.clone()).collect();
            tested.sort_unstable();
            assert!(tested.iter().copied().eq(0..2000));
            for (fold, share) in folds.iter().zip([0.2, 0.3, 0.5]) {
                let trained: foldhash::HashSet<_> =
                    fold.train.iter().map(|&row| groups[row]).collect();
                assert!(fold.test.iter().all(|&row| !trained.contains(&groups[row])));
                assert!((positives(&fold.test) / positives(&tested) - share).abs() < 0.05);
                assert!((fold.test.len() as f64 / 2000.0 - share).abs() < 0.02);
            }
        }
    }
}
