//! The learners, behind one function: a sample and settings in, a classifier out.

mod bayes;
mod boosted;
mod logistic;
mod mlp;
mod settings;
mod svm;
#[cfg(test)]
mod tests;
pub(super) mod tree;

use anyhow::Result;
use clap::ValueEnum;
use rayon::prelude::*;
use settings::Setting;
pub(crate) use settings::{Grid, Settings};

use super::arrays::transposed;
use super::folds;
use super::sample::Sample;
use crate::scoring::model::table::classifier::{Classifier, DecisionFunction, opinions};
use crate::support::error::hinted;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Learner {
    /// Gaussian naive Bayes
    #[value(alias = "nb")]
    NaiveBayes,
    /// Logistic regression
    #[value(alias = "lr")]
    Logistic,
    /// A pruned decision tree
    #[value(alias = "dt")]
    Tree,
    /// A random forest
    #[value(alias = "rf")]
    Forest,
    /// A support vector machine with a radial kernel
    Svm,
    /// Gradient-boosted trees
    #[value(alias = "xgb")]
    Boosted,
    /// A multi-layer perceptron
    Mlp,
    /// One learner on top of the predictions of others
    #[value(alias = "stacking")]
    Stack,
}

/// The members of a stack, which are not stacks themselves.
pub(crate) struct Stack {
    pub(crate) bases: Vec<Learner>,
    pub(crate) top: Learner,
}

impl Learner {
    pub(crate) fn name(self) -> String {
        crate::support::wording::value_name(&self)
    }

    pub(super) fn fit(
        self,
        sample: &Sample,
        settings: &Settings,
        stack: &Stack,
        seed: u64,
    ) -> Result<Classifier> {
        let (real, whole) = (|setting| settings.real(setting), |setting| settings.whole(setting));
        Ok(match self {
            Self::NaiveBayes => bayes::fit(sample, real(Setting::BayesSmoothing)),
            Self::Logistic => one_vs_rest(sample, |positive| {
                let c = real(Setting::LogisticC);
                let (weights, bias) = logistic::fit(&sample.columns, positive, &sample.weights, c);
                DecisionFunction::Linear { weights, bias }
            }),
            Self::Tree => {
                let (depth, alpha) = (whole(Setting::TreeDepth), real(Setting::TreeAlpha));
                tree::classifier(tree::tree(sample, depth, alpha, seed))
            }
            Self::Forest => {
                let [trees, depth, leaf] =
                    [Setting::ForestTrees, Setting::ForestDepth, Setting::ForestLeaf].map(whole);
                tree::classifier(tree::forest(sample, trees, depth, leaf, seed))
            }
            Self::Svm if sample.len() > svm::MOST_ROWS => {
                return Err(hinted(
                    format!(
                        "the SVM takes at most {} distinct rows, and has {}",
                        svm::MOST_ROWS,
                        sample.len()
                    ),
                    "use --resample under, or another learner",
                ));
            }
            Self::Svm => one_vs_rest(sample, |positive| {
                svm::fit(sample, positive, real(Setting::SvmC), real(Setting::SvmGamma))
            }),
            Self::Boosted => {
                let schedule = boosted::Schedule {
                    trees: whole(Setting::BoostedTrees),
                    depth: whole(Setting::BoostedDepth),
                    rate: real(Setting::BoostedRate) as f32,
                };
                let binned = boosted::Booster::new(sample);
                one_vs_rest(sample, |positive| binned.fit(positive, &schedule))
            }
            Self::Mlp => {
                let design = mlp::Design {
                    layers: whole(Setting::MlpLayers),
                    width: whole(Setting::MlpWidth),
                    epochs: whole(Setting::MlpEpochs),
                    rate: real(Setting::MlpRate) as f32,
                };
                mlp::fit(sample, &design, seed)
            }
            Self::Stack => stack.fit(sample, settings, seed)?,
        })
    }
}

fn one_vs_rest(sample: &Sample, fit: impl Fn(&[bool]) -> DecisionFunction + Sync) -> Classifier {
    const CERTAIN: f64 = 40.0;
    let scorer = |class: usize| {
        let positive: Vec<_> = sample.labels.iter().map(|&label| label == class).collect();
        match (positive.contains(&true), positive.contains(&false)) {
            (true, true) => fit(&positive),
            (true, false) => DecisionFunction::Constant(CERTAIN),
            (false, _) => DecisionFunction::Constant(-CERTAIN),
        }
    };
    match sample.classes {
        2 => Classifier::Binary(scorer(1)),
        classes => Classifier::OneVsRest((0..classes).into_par_iter().map(scorer).collect()),
    }
}

impl Stack {
    /// The top learner sees only what the bases say about rows that they were not trained on.
    fn fit(&self, sample: &Sample, settings: &Settings, seed: u64) -> Result<Classifier> {
        let votes = settings.whole(Setting::StackVotes) == 1;
        let fit_bases = |sample: &Sample| {
            self.bases
                .par_iter()
                .map(|base| base.fit(sample, settings, self, seed))
                .collect::<Result<Vec<_>>>()
        };
        let mut heard = vec![Vec::new(); sample.len()];
        for fold in folds::inner(sample, settings.whole(Setting::StackFolds), seed) {
            let bases = fit_bases(&sample.subset(&fold.train))?;
            for row in fold.test {
                heard[row] = opinions(&bases, votes, &sample.row(row), sample.classes);
            }
        }
        let heard =
            sample.with_columns(transposed(heard.iter().map(Vec::as_slice), heard[0].len()));
        let top = self.top.fit(&heard, settings, self, seed)?;
        Ok(Classifier::Stack { bases: fit_bases(sample)?, votes, top: Box::new(top) })
    }
}
