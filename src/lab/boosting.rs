//! Grows the trees of gradient boosting, with XGBoost's gain and leaf values, over binned columns.
//! ARCHITECTURE.md says why no library fits them.

use std::ops::{Add, Range, Sub};

use crate::scoring::model::table::classifier::{Node, Tree};

const LEAST_GAIN: f32 = 1e-6;

pub(super) struct Growth {
    pub(super) depth: usize,
    pub(super) rate: f32,
    /// The L2 penalty on leaf values.
    pub(super) penalty: f32,
    pub(super) least_leaf_curvature: f32,
}

impl Growth {
    fn gain(&self, sum: Gradient) -> f32 {
        sum.slope * sum.slope / (sum.curvature + self.penalty)
    }

    fn value(&self, sum: Gradient) -> f32 {
        (-self.rate * sum.slope / (sum.curvature.max(0.0) + self.penalty)).clamp(-30.0, 30.0)
    }
}

/// The first and second derivative of the loss, for a row or summed over rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Gradient {
    pub(super) slope: f32,
    pub(super) curvature: f32,
}

impl Add for Gradient {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { slope: self.slope + other.slope, curvature: self.curvature + other.curvature }
    }
}

impl Sub for Gradient {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { slope: self.slope - other.slope, curvature: self.curvature - other.curvature }
    }
}

struct Column {
    of_row: Vec<u8>,
    /// The upper edge of each bin but the last.
    edges: Vec<f64>,
    /// Where its bins lie in a histogram of all columns.
    slots: Range<usize>,
    commonest: u8,
}

impl Column {
    fn of(values: &[f64], most_bins: usize, first_slot: usize) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let runs: Vec<_> = sorted.chunk_by(PartialEq::eq).collect();
        let (mut edges, mut sizes, mut rows_left) = (Vec::new(), vec![0], values.len());
        for (rank, run) in runs.iter().enumerate() {
            let (size, bins_left) = (sizes[edges.len()], most_bins - 1 - edges.len());
            if size > 0 && (runs.len() <= most_bins || size * bins_left >= rows_left) {
                edges.push(runs[rank - 1][0].midpoint(run[0]).min(run[0].next_down()));
                sizes.push(0);
            }
            sizes[edges.len()] += run.len();
            rows_left -= run.len();
        }
        let bin = |value: &f64| edges.partition_point(|edge| edge < value) as u8;
        Self {
            of_row: values.iter().map(bin).collect(),
            edges,
            slots: first_slot..first_slot + sizes.len(),
            commonest: (0..sizes.len()).max_by_key(|&bin| sizes[bin]).unwrap_or(0) as u8,
        }
    }
}

/// A table made ready for boosting.
pub(super) struct Binned {
    columns: Vec<Column>,
    /// Each row's histogram slots, without those of a column's commonest bin: half of all metric
    /// values are 0, and what the other bins leave of the total is that bin's.
    slots: Vec<u32>,
    row_starts: Vec<usize>,
    slot_count: usize,
}

struct Branch {
    node: usize,
    rows: Range<usize>,
    depth: usize,
    total: Gradient,
    /// Empty where the branch is too deep to split.
    histogram: Vec<Gradient>,
}

struct Split {
    column: usize,
    /// The last bin that goes left.
    bin: usize,
    left_total: Gradient,
}

impl Binned {
    /// A column gets at most `most_bins` bins, and that is at most 256.
    pub(super) fn new(table: &[Vec<f64>], most_bins: usize) -> Self {
        let (mut columns, mut slot_count) = (Vec::new(), 0);
        for values in table {
            let column = Column::of(values, most_bins, slot_count);
            slot_count = column.slots.end;
            columns.push(column);
        }
        let (mut slots, mut row_starts) = (Vec::new(), vec![0]);
        for row in 0..table.first().map_or(0, Vec::len) {
            let uncommon = columns.iter().filter(|column| column.of_row[row] != column.commonest);
            slots.extend(
                uncommon.map(|column| column.slots.start as u32 + u32::from(column.of_row[row])),
            );
            row_starts.push(slots.len());
        }
        Self { columns, slots, row_starts, slot_count }
    }

    /// Gives the tree, and the value that each of its nodes would have as a leaf. It splits only the
    /// columns that are allowed, and tells `at_leaf` the rows and the value of each leaf.
    pub(super) fn grow(
        &self,
        gradients: &[Gradient],
        growth: &Growth,
        is_allowed: impl Fn(usize) -> bool,
        mut at_leaf: impl FnMut(&[u32], f32),
    ) -> (Tree, Vec<f32>) {
        let mut node_values = Vec::new();
        let mut order: Vec<_> = (0..gradients.len() as u32).collect();
        let mut tree = Tree { nodes: vec![Node::Leaf(0)], values: Vec::new() };
        let (total, histogram) = self.histogram(&order, gradients);
        let mut open = vec![Branch { node: 0, rows: 0..order.len(), depth: 0, total, histogram }];
        while let Some(mut branch) = open.pop() {
            let own = &mut order[branch.rows.clone()];
            let value = growth.value(branch.total);
            node_values.resize(tree.nodes.len(), 0.0);
            node_values[branch.node] = value;
            let split = (branch.depth < growth.depth)
                .then(|| self.best_split(&branch, growth, &is_allowed));
            let Some(Split { column: at, bin, left_total }) = split.flatten() else {
                at_leaf(own, value);
                tree.nodes[branch.node] = Node::Leaf(tree.values.len() as u32);
                tree.values.push(value);
                continue;
            };
            let column = &self.columns[at];
            let count = partition(own, |&row| usize::from(column.of_row[row as usize]) <= bin);
            let left = tree.nodes.len();
            tree.nodes[branch.node] =
                Node::Split { column: at as u32, threshold: column.edges[bin], left: left as u32 };
            tree.nodes.extend([Node::Leaf(0); 2]);

            let (middle, depth) = (branch.rows.start + count, branch.depth + 1);
            let child =
                |node, rows, total| Branch { node, rows, depth, total, histogram: Vec::new() };
            let mut children = [
                child(left, branch.rows.start..middle, left_total),
                child(left + 1, middle..branch.rows.end, branch.total - left_total),
            ];
            if depth < growth.depth {
                children.sort_by_key(|child| child.rows.len());
                let [smaller, larger] = &mut children;
                smaller.histogram = self.histogram(&order[smaller.rows.clone()], gradients).1;
                branch
                    .histogram
                    .iter_mut()
                    .zip(&smaller.histogram)
                    .for_each(|(sum, &part)| *sum = *sum - part);
                larger.histogram = branch.histogram;
            }
            open.extend(children);
        }
        (tree, node_values)
    }

    /// The total of the rows' gradients, and their sum in each slot.
    fn histogram(&self, rows: &[u32], gradients: &[Gradient]) -> (Gradient, Vec<Gradient>) {
        let mut sums = vec![Gradient::default(); self.slot_count];
        let (mut slope, mut curvature) = (0.0, 0.0);
        for row in rows.iter().map(|&row| row as usize) {
            let gradient = gradients[row];
            slope += f64::from(gradient.slope);
            curvature += f64::from(gradient.curvature);
            for &slot in &self.slots[self.row_starts[row]..self.row_starts[row + 1]] {
                sums[slot as usize] = sums[slot as usize] + gradient;
            }
        }
        let total = Gradient { slope: slope as f32, curvature: curvature as f32 };
        for column in &self.columns {
            let sums = &mut sums[column.slots.clone()];
            sums[usize::from(column.commonest)] =
                total - sums.iter().fold(Gradient::default(), |sum, &bin| sum + bin);
        }
        (total, sums)
    }

    fn best_split(
        &self,
        branch: &Branch,
        growth: &Growth,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Option<Split> {
        let (mut best, mut best_gain) = (None, growth.gain(branch.total) + LEAST_GAIN);
        for (at, column) in self.columns.iter().enumerate().filter(|(at, _)| is_allowed(*at)) {
            let mut left = Gradient::default();
            for (bin, &gradient) in
                branch.histogram[column.slots.start..column.slots.end - 1].iter().enumerate()
            {
                left = left + gradient;
                let right = branch.total - left;
                if right.curvature < growth.least_leaf_curvature {
                    break;
                }
                let gain = growth.gain(left) + growth.gain(right);
                if gain > best_gain && left.curvature >= growth.least_leaf_curvature {
                    (best, best_gain) = (Some(Split { column: at, bin, left_total: left }), gain);
                }
            }
        }
        best
    }
}

/// Moves the items that go left to the front, without a branch to mispredict, and counts them.
fn partition<T>(items: &mut [T], goes_left: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    for at in 0..items.len() {
        let left = goes_left(&items[at]);
        items.swap(count, at);
        count += usize::from(left);
    }
    count
}
