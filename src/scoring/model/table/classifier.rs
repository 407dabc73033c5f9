//! The saved form of every table learner, and the arithmetic that predicts from it.
//!
//! Model files hold these types by position: add variants at the end, and change none.

use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Classifier {
    Bayes(Vec<Gaussian>),
    /// Trees whose leaves hold each class's share; a decision tree is a forest of one.
    Forest(Vec<Tree>),
    /// The odds of class 1 against class 0.
    Binary(DecisionFunction),
    OneVsRest(Vec<DecisionFunction>),
    Network(Vec<Layer>),
    /// `top` learns from what the `bases` say: their chances, or with `votes` their verdicts.
    Stack {
        #[serde(deserialize_with = "Member::many")]
        bases: Vec<Classifier>,
        votes: bool,
        #[serde(deserialize_with = "Member::one")]
        top: Box<Classifier>,
    },
}

/// How a stack's classifiers are read. None is a stack, so no file can nest them without end.
#[derive(Deserialize)]
enum Member {
    Bayes(Vec<Gaussian>),
    Forest(Vec<Tree>),
    Binary(DecisionFunction),
    OneVsRest(Vec<DecisionFunction>),
    Network(Vec<Layer>),
}

impl Member {
    fn one<'de, D: Deserializer<'de>>(input: D) -> Result<Box<Classifier>, D::Error> {
        Ok(Box::new(Member::deserialize(input)?.classifier()))
    }

    fn many<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Classifier>, D::Error> {
        Ok(Vec::deserialize(input)?.into_iter().map(Member::classifier).collect())
    }

    fn classifier(self) -> Classifier {
        match self {
            Self::Bayes(bells) => Classifier::Bayes(bells),
            Self::Forest(trees) => Classifier::Forest(trees),
            Self::Binary(scorer) => Classifier::Binary(scorer),
            Self::OneVsRest(scorers) => Classifier::OneVsRest(scorers),
            Self::Network(layers) => Classifier::Network(layers),
        }
    }
}

impl Classifier {
    /// The chance of each of `classes` classes.
    pub(crate) fn predict(&self, row: &[f64], classes: usize) -> Vec<f64> {
        let mut chances = match self {
            Self::Bayes(bells) => softmax(bells.iter().map(|bell| bell.log_joint(row)).collect()),
            Self::Forest(trees) => {
                let mut sums = vec![0.0; classes];
                for tree in trees {
                    for (sum, share) in sums.iter_mut().zip(tree.leaf(row)) {
                        *sum += f64::from(*share);
                    }
                }
                normalised(sums)
            }
            Self::Binary(scorer) => {
                let log_odds = scorer.log_odds(row);
                vec![sigmoid(-log_odds), sigmoid(log_odds)]
            }
            Self::OneVsRest(scorers) => {
                normalised(scorers.iter().map(|scorer| sigmoid(scorer.log_odds(row))).collect())
            }
            Self::Network(layers) => {
                let mut signals = vec![row.iter().map(|&value| value as f32).collect()];
                signals.resize(layers.len() + 1, Vec::new());
                forward(layers, &mut signals);
                softmax(signals[layers.len()].iter().map(|&logit| f64::from(logit)).collect())
            }
            Self::Stack { bases, votes, top } => {
                top.predict(&opinions(bases, *votes, row, classes), classes)
            }
        };
        chances.resize(classes, 0.0);
        chances
    }
}

/// The input of a stack's top learner. Class 0 is implied by the others.
pub(crate) fn opinions(bases: &[Classifier], votes: bool, row: &[f64], classes: usize) -> Vec<f64> {
    let opinion = |base: &Classifier| {
        let chances = base.predict(row, classes);
        let verdict = likeliest(&chances);
        (1..classes)
            .map(move |class| if votes { f64::from(class == verdict) } else { chances[class] })
    };
    bases.iter().flat_map(opinion).collect()
}

/// One class of naive Bayes.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Gaussian {
    /// The log of the prior and of the densities' constant factors.
    pub(crate) log_scale: f64,
    pub(crate) means: Vec<f64>,
    pub(crate) variances: Vec<f64>,
}

impl Gaussian {
    fn log_joint(&self, row: &[f64]) -> f64 {
        let terms = row.iter().zip(&self.means).zip(&self.variances);
        let distance: f64 = terms.map(|((x, mean), spread)| (x - mean) * (x - mean) / spread).sum();
        self.log_scale - distance / 2.0
    }
}

/// Tells one class from the rest.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum DecisionFunction {
    Constant(f64),
    Linear { weights: Vec<f64>, bias: f64 },
    Boosted(Vec<Tree>),
    Kernel { support: Points, weights: Vec<f64>, bias: f64 },
}

impl DecisionFunction {
    pub(crate) fn log_odds(&self, row: &[f64]) -> f64 {
        match self {
            Self::Constant(log_odds) => *log_odds,
            Self::Linear { weights, bias } => bias + dot(weights, row),
            Self::Boosted(trees) => {
                trees.iter().filter_map(|tree| tree.leaf(row).first()).map(|&v| f64::from(v)).sum()
            }
            Self::Kernel { support, weights, bias } => {
                let likeness = support.likeness(row.iter().map(|&value| value as f32));
                bias + likeness.iter().zip(weights).map(|(&k, w)| f64::from(k) * w).sum::<f64>()
            }
        }
    }
}

/// Points under a radial kernel, stored by column so that the distances vectorise.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Points {
    pub(crate) gamma: f32,
    pub(crate) columns: Vec<Vec<f32>>,
}

impl Points {
    /// The kernel between `other` and each point.
    pub(crate) fn likeness(&self, other: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut distances = vec![0.0; self.columns.first().map_or(0, Vec::len)];
        for (column, value) in self.columns.iter().zip(other) {
            for (distance, own) in distances.iter_mut().zip(column) {
                *distance += (own - value) * (own - value);
            }
        }
        for distance in &mut distances {
            *distance = libm::expf(-self.gamma * *distance);
        }
        distances
    }
}

/// The root comes first, and children come after their parent.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Tree {
    pub(crate) nodes: Vec<Node>,
    pub(crate) values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Node {
    /// Values up to `threshold` go to node `left`, the others to the node after it.
    Split { column: u32, threshold: f64, left: u32 },
    /// Where the leaf's values start.
    Leaf(u32),
}

impl Tree {
    /// The values from the row's leaf on; none if the tree is malformed.
    pub(crate) fn leaf(&self, row: &[f64]) -> &[f32] {
        let mut at = 0;
        loop {
            match self.nodes.get(at) {
                Some(&Node::Split { column, threshold, left }) if left as usize > at => {
                    let above = row.get(column as usize).is_some_and(|&value| value > threshold);
                    at = left as usize + usize::from(above);
                }
                Some(&Node::Leaf(start)) => {
                    return self.values.get(start as usize..).unwrap_or(&[]);
                }
                _ => return &[],
            }
        }
    }
}

/// A dense layer; `weights` holds one run of outputs for each input.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Layer {
    pub(crate) weights: Vec<f32>,
    pub(crate) biases: Vec<f32>,
}

/// Fills `signals[1..]` from `signals[0]`: rectified hidden layers, then the logits.
pub(crate) fn forward(layers: &[Layer], signals: &mut [Vec<f32>]) {
    for (depth, layer) in layers.iter().enumerate() {
        let (before, after) = signals.split_at_mut(depth + 1);
        let outputs = &mut after[0];
        outputs.clone_from(&layer.biases);
        add_products(outputs, &before[depth], &layer.weights);
        if depth + 1 < layers.len() {
            outputs.iter_mut().for_each(|output| *output = output.max(0.0));
        }
    }
}

/// Adds a vector times a matrix to `sums`. The matrix has one run like `sums` for each factor.
pub(crate) fn add_products(sums: &mut [f32], factors: &[f32], matrix: &[f32]) {
    /// Takes `N` sums at a time, which stay in registers, and returns where it stopped.
    fn blocks<const N: usize>(
        sums: &mut [f32],
        mut start: usize,
        factors: &[f32],
        matrix: &[f32],
    ) -> usize {
        let width = sums.len();
        for block in sums[start..].as_chunks_mut::<N>().0 {
            let (mut held, mut at) = (*block, start);
            for factor in factors {
                let Some(run) = matrix.get(at..at + N) else { break };
                for lane in 0..N {
                    held[lane] += factor * run[lane];
                }
                at += width;
            }
            *block = held;
            start += N;
        }
        start
    }
    let start = blocks::<32>(sums, 0, factors, matrix);
    let start = blocks::<8>(sums, start, factors, matrix);
    let start = blocks::<2>(sums, start, factors, matrix);
    blocks::<1>(sums, start, factors, matrix);
}

/// Sums in eight lanes, which vectorises and gives the same digits on every machine.
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let length = left.len().min(right.len());
    let (left, left_rest) = left[..length].as_chunks::<8>();
    let (right, right_rest) = right[..length].as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..8 {
            lanes[lane] += left[lane] * right[lane];
        }
    }
    lanes.iter().sum::<f64>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub(crate) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

pub(crate) fn softmax(mut logits: Vec<f64>) -> Vec<f64> {
    let highest = logits.iter().copied().fold(f64::MIN, f64::max);
    logits.iter_mut().for_each(|logit| *logit = libm::exp(*logit - highest));
    normalised(logits)
}

/// Scaled to sum to 1, unless all are 0.
pub(crate) fn normalised(mut values: Vec<f64>) -> Vec<f64> {
    let total = values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value /= total);
    values
}

/// The place of the highest value; the first of equals.
pub(crate) fn likeliest<T: PartialOrd>(chances: &[T]) -> usize {
    (0..chances.len())
        .fold(0, |best, class| if chances[class] > chances[best] { class } else { best })
}
