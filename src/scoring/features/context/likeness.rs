//! What happened to the files that use the same words as a file. A project's flaws recur in its
//! own vocabulary, which no model of other projects knows.
//!
//! Likeness is the cosine of two files' words, each weighed by its rarity. Summing by word first
//! gives every file's total over all others in linear time.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::analysis::project::File;
use crate::code::lang::FileFacts;

/// Security fixes, commits about defences, and all commits.
const VALUES: usize = 3;
/// Each value, and then 1, which counts the files.
type Sums = [f32; VALUES + 1];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Likeness {
    /// Each value's mean over the other files, weighed by their likeness.
    pub(super) means: [f32; VALUES],
    /// The sum of those likenesses.
    pub(super) mass: f32,
    /// The weighed sums of the first two values, in standard deviations among the files.
    pub(super) standing: [f32; 2],
}

#[derive(Default)]
struct Usage {
    files: u32,
    rarity: f32,
    sums: Sums,
}

/// All that likeness needs of a file's words.
pub(crate) fn word_keys(facts: &FileFacts) -> Box<[u32]> {
    facts.words.iter().map(|(word, _)| word.key()).collect()
}

/// Each list of values has one for each file, and 0 is ordinary.
pub(super) fn of<T: Sync>(
    files: &[File<T>],
    words: Vec<Box<[u32]>>,
    values: [&[f32]; VALUES],
) -> Vec<Likeness> {
    let product: Vec<_> = (0..files.len()).filter(|&file| files[file].is_product).collect();
    let words = |file: usize| words[file].iter().copied();
    let mut usage = HashMap::<u32, Usage>::default();
    for word in product.iter().flat_map(|&file| words(file)) {
        usage.entry(word).or_default().files += 1;
    }
    usage.retain(|_, it| it.files > 1);
    for it in usage.values_mut() {
        it.rarity = libm::logf((product.len() as f32 + 1.0) / (it.files as f32 + 0.5));
    }
    let length = |file: usize| {
        let known = words(file).filter_map(|word| usage.get(&word));
        known.map(|it| it.rarity * it.rarity).sum::<f32>().sqrt()
    };
    let lengths: Vec<_> = (0..files.len()).into_par_iter().map(length).collect();
    let own = |file: usize| -> Sums {
        std::array::from_fn(|at| values.get(at).map_or(1.0, |it| it[file]))
    };
    for &file in &product {
        let own = own(file);
        for word in words(file) {
            let Some(it) = usage.get_mut(&word) else { continue };
            add(&mut it.sums, it.rarity / lengths[file], own);
        }
    }

    let of_others = |file: usize| {
        let mut sums = Sums::default();
        for it in words(file).filter_map(|word| usage.get(&word)) {
            add(&mut sums, it.rarity / lengths[file], it.sums);
        }
        let was_counted = files[file].is_product && lengths[file] > 0.0;
        add(&mut sums, -f32::from(was_counted), own(file));
        sums
    };
    let sums: Vec<Sums> = (0..files.len()).into_par_iter().map(of_others).collect();
    // Where next to no file has such commits, the few that do must not sway all others.
    let scale = |at: usize| {
        let trust = (5.0 * deviation(product.iter().map(|&file| values[at][file]))).min(1.0);
        trust / (deviation(product.iter().map(|&file| sums[file][at])) + 1e-3)
    };
    let scales = [0, 1].map(scale);
    let likeness = |sums: &Sums| {
        let mass = sums[VALUES].max(0.0);
        Likeness {
            means: std::array::from_fn(|at| 3.0 * sums[at] / (mass + 1.0)),
            mass,
            standing: [0, 1].map(|at| sums[at] * scales[at]),
        }
    };
    sums.iter().map(likeness).collect()
}

fn add(sums: &mut Sums, weight: f32, values: Sums) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

fn deviation(values: impl ExactSizeIterator<Item = f32> + Clone) -> f32 {
    let (count, values) = (values.len().max(1) as f64, values.map(f64::from));
    let mean = values.clone().sum::<f64>() / count;
    (values.map(|it| (it - mean) * (it - mean)).sum::<f64>() / count).sqrt() as f32
}
