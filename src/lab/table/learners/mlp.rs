//! A multi-layer perceptron: rectified layers and a softmax, trained with Adam.

use fastrand::Rng;

use crate::lab::table::sample::Sample;
use crate::scoring::model::table::classifier::{Classifier, Layer, add_products, forward, softmax};

const BATCH: usize = 200;
const WEIGHT_DECAY: f32 = 1e-4 / BATCH as f32;
/// Training stops after this many epochs that lower the loss by less than `PROGRESS`.
const PATIENCE: usize = 10;
const PROGRESS: f64 = 1e-4;

pub(super) struct Design {
    pub(super) layers: usize,
    pub(super) width: usize,
    pub(super) epochs: usize,
    pub(super) rate: f32,
}

struct Example {
    inputs: Vec<f32>,
    class: usize,
    weight: f32,
}

pub(super) fn fit(sample: &Sample, design: &Design, seed: u64) -> Classifier {
    let mut rng = Rng::with_seed(seed);
    let widths =
        [vec![sample.columns.len()], vec![design.width; design.layers], vec![sample.classes]];
    let mut layers = random_layers(&widths.concat(), &mut rng);
    let mut examples = examples(sample);
    let mut adam = Adam::new(&layers, design.rate);
    let (mut lowest, mut stalled) = (f64::MAX, 0);
    for _ in 0..design.epochs {
        rng.shuffle(&mut examples);
        let mut loss = 0.0;
        for batch in examples.chunks(BATCH) {
            let (batch_loss, mut gradient) = loss_and_gradient(&layers, batch);
            loss += batch_loss / examples.len() as f64;
            adam.step(&mut layers, &mut gradient, BATCH.min(examples.len()) as f32);
        }
        stalled = if loss < lowest - PROGRESS { 0 } else { stalled + 1 };
        lowest = lowest.min(loss);
        if stalled > PATIENCE {
            break;
        }
    }
    Classifier::Network(layers)
}

/// Heavy rows are split, so that no single one decides a batch. The mean weight is 1.
fn examples(sample: &Sample) -> Vec<Example> {
    let total: f64 = sample.weights.iter().sum();
    let heaviest = 4.0 * total / sample.len() as f64;
    let parts: Vec<_> = sample.weights.iter().map(|weight| (weight / heaviest).ceil()).collect();
    let mean = total / parts.iter().sum::<f64>();
    let rows = (0..sample.len()).flat_map(|row| std::iter::repeat_n(row, parts[row] as usize));
    rows.map(|row| Example {
        inputs: sample.columns.iter().map(|column| column[row] as f32).collect(),
        class: sample.labels[row],
        weight: (sample.weights[row] / parts[row] / mean) as f32,
    })
    .collect()
}

/// Glorot's uniform initialisation.
fn random_layers(widths: &[usize], rng: &mut Rng) -> Vec<Layer> {
    let layer = |pair: &[usize]| {
        let bound = (6.0 / (pair[0] + pair[1]) as f32).sqrt();
        let mut draw = |count| (0..count).map(|_| bound * (2.0 * rng.f32() - 1.0)).collect();
        Layer { weights: draw(pair[0] * pair[1]), biases: draw(pair[1]) }
    };
    widths.windows(2).map(layer).collect()
}

fn zeroed(layers: &[Layer]) -> Vec<Layer> {
    let zeros = |layer: &Layer| Layer {
        weights: vec![0.0; layer.weights.len()],
        biases: vec![0.0; layer.biases.len()],
    };
    layers.iter().map(zeros).collect()
}

fn arrays(layers: &mut [Layer]) -> impl Iterator<Item = &mut Vec<f32>> {
    layers.iter_mut().flat_map(|layer| [&mut layer.weights, &mut layer.biases])
}

/// The summed cross-entropy and its gradient.
fn loss_and_gradient(layers: &[Layer], batch: &[Example]) -> (f64, Vec<Layer>) {
    let mut signals = vec![Vec::new(); layers.len() + 1];
    // Each layer's inputs, and the errors of the last one's outputs, a run for each example.
    let (mut inputs, mut errors) = (vec![Vec::new(); layers.len()], Vec::new());
    let mut loss = 0.0;
    for example in batch {
        signals[0].clone_from(&example.inputs);
        forward(layers, &mut signals);
        let mut chances =
            softmax(signals[layers.len()].iter().map(|&logit| f64::from(logit)).collect());
        loss -= f64::from(example.weight) * libm::log(chances[example.class].max(1e-30));
        chances[example.class] -= 1.0;
        // A row that is already right has nothing to teach.
        if chances[example.class] < -1e-4 {
            errors.extend(chances.iter().map(|&error| flushed(error as f32) * example.weight));
            inputs.iter_mut().zip(&signals).for_each(|(all, own)| all.extend_from_slice(own));
        }
    }

    let mut gradient = zeroed(layers);
    for (depth, (slopes, inputs)) in gradient.iter_mut().zip(&inputs).enumerate().rev() {
        let outputs = slopes.biases.len();
        let (width, rows) = (slopes.weights.len() / outputs, errors.len() / outputs);
        add_products(&mut slopes.biases, &vec![1.0; rows], &errors);
        let by_input = turned(inputs, width);
        for (input, slopes) in slopes.weights.chunks_mut(outputs).enumerate() {
            add_products(slopes, &by_input[input * rows..][..rows], &errors);
        }
        if depth > 0 {
            let (by_output, mut earlier) =
                (turned(&layers[depth].weights, outputs), vec![0.0; inputs.len()]);
            for (earlier, errors) in earlier.chunks_mut(width).zip(errors.chunks(outputs)) {
                add_products(earlier, errors, &by_output);
            }
            earlier
                .iter_mut()
                .zip(inputs)
                .for_each(|(error, &input)| *error *= f32::from(input > 0.0));
            errors = earlier;
        }
    }
    (loss, gradient)
}

/// The transpose of a matrix whose runs are `width` long.
fn turned(matrix: &[f32], width: usize) -> Vec<f32> {
    let mut turned = Vec::with_capacity(matrix.len());
    for column in 0..width {
        turned.extend((0..matrix.len() / width).map(|run| matrix[run * width + column]));
    }
    turned
}

/// Processors are very slow on subnormal numbers, so tiny values, which square to them, become 0.
fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-16 { 0.0 } else { value }
}

struct Adam {
    rate: f32,
    /// For each array of parameters, the running means of its slopes and of their squares.
    means: Vec<(Vec<f32>, Vec<f32>)>,
    /// The share of both means that still comes from their start at zero.
    unwarmed: (f32, f32),
}

impl Adam {
    fn new(layers: &[Layer], rate: f32) -> Self {
        let means =
            arrays(&mut zeroed(layers)).map(|zeros| (zeros.clone(), zeros.clone())).collect();
        Self { rate, means, unwarmed: (1.0, 1.0) }
    }

    fn step(&mut self, layers: &mut [Layer], gradient: &mut [Layer], batch: f32) {
        self.unwarmed = (flushed(self.unwarmed.0 * 0.9), flushed(self.unwarmed.1 * 0.999));
        let rate = self.rate * (1.0 - self.unwarmed.1).sqrt() / (1.0 - self.unwarmed.0);
        for ((values, slopes), (means, squares)) in
            arrays(layers).zip(arrays(gradient)).zip(&mut self.means)
        {
            for ((value, slope), (mean, square)) in
                values.iter_mut().zip(slopes).zip(means.iter_mut().zip(squares))
            {
                let slope = flushed(*slope / batch + WEIGHT_DECAY * *value);
                *mean = flushed(0.9 * *mean + 0.1 * slope);
                *square = (0.999 * *square + 0.001 * slope * slope).max(1e-30);
                *value -= rate * *mean / (square.sqrt() + 1e-8);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut rng = Rng::with_seed(1);
        let layers = random_layers(&[4, 9, 8, 3], &mut rng);
        let example = |class| Example {
            inputs: (0..4).map(|_| rng.f32() * 4.0 - 2.0).collect(),
            class,
            weight: 1.5,
        };
        let batch = [0, 1, 2, 1].map(example);
        let (_, mut gradient) = loss_and_gradient(&layers, &batch);
        assert!(arrays(&mut gradient).flatten().filter(|slope| slope.abs() > 0.01).count() > 20);
        for (at, slope) in arrays(&mut gradient).flatten().enumerate() {
            let loss_at = |change: f32| {
                let mut changed = layers.clone();
                *arrays(&mut changed).flatten().nth(at).unwrap() += change;
                loss_and_gradient(&changed, &batch).0
            };
            // A rectifier's kink can lie on one side.
            let measured = [1e-3, -1e-3].map(|by| (loss_at(by) - loss_at(0.0)) / f64::from(by));
            let agrees = |measured: &f64| (measured - f64::from(*slope)).abs() < 5e-3;
            assert!(measured.iter().any(agrees), "{at}: {measured:?} and {slope}");
        }
    }
}
