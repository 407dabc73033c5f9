//! The model file, version 4:
//!
//! ```text
//! "riskrank model\n"  version (u32)  XXH3-64 of the rest (u64)  signal names  the model
//! the change model, if any  the trees of the combiner with history
//! ```
//!
//! Integers are little-endian, and the last four parts are in postcard's wire format. Version 3
//! has a change model that also weighs the whole change, and version 1 ends before the last two
//! parts. Users keep these files: a change to a
//! stored type needs a new version, and code that opens the old one.

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::ranker::trees::Trees;
use super::{ChangeModel, Kind, Model};
use crate::scoring::features::catalogue;

const MAGIC: &[u8] = b"riskrank model\n";
const VERSION: u32 = 4;
const DAMAGED: &str = "it is damaged or cut short";

impl Model {
    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        let (signals, trees): (Vec<_>, _) = match &self.kind {
            Kind::Ranker(ranker) => {
                (catalogue().iter().map(|(name, _)| name).collect(), &ranker.with_history.trees)
            }
            Kind::Table(_) => (Vec::new(), &Trees::default()),
        };
        Ok(sealed(&postcard::to_stdvec(&(signals, self, &self.change, trees))?))
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Model> {
        let rest = bytes.strip_prefix(MAGIC).context("it is not a riskrank model")?;
        let (version, rest) = rest.split_first_chunk().context(DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        ensure!(
            matches!(version, 1 | 3..=VERSION),
            "its format is version {version}, and this release reads up to {VERSION}"
        );
        let (checksum, body) = rest.split_first_chunk().context(DAMAGED)?;
        let checksum = u64::from_le_bytes(*checksum);
        ensure!(checksum == xxh3_64(body), DAMAGED);

        let (signals, rest): (Vec<&str>, _) =
            postcard::take_from_bytes(body).ok().context(DAMAGED)?;
        let is_known = |name: &&&str| catalogue().iter().any(|(known, _)| known == *name);
        if let Some(unknown) = signals.iter().find(|name| !is_known(name)) {
            bail!("it needs the feature '{unknown}', which this release cannot compute");
        }
        let (mut model, rest): (Model, _) =
            postcard::take_from_bytes(rest).ok().context(DAMAGED)?;
        let later_parts = match version {
            1 => Ok((None, Trees::default())),
            _ => postcard::from_bytes(rest),
        };
        let (change, trees): (Option<ChangeModel>, _) = later_parts.ok().context(DAMAGED)?;
        let change = change.map(|it| ChangeModel { weighs_whole_changes: version == 3, ..it });
        if let Kind::Ranker(ranker) = &mut model.kind {
            ranker.with_history.trees = trees;
        }
        let is_consistent = match &model.kind {
            Kind::Ranker(ranker) => ranker.is_consistent(),
            Kind::Table(table) => table.bind().map(|_| table.is_consistent())?,
        };
        ensure!(is_consistent && change.iter().all(ChangeModel::is_consistent), DAMAGED);
        Ok(Model { id: format!("{checksum:016x}"), change, ..model })
    }
}

fn sealed(body: &[u8]) -> Vec<u8> {
    [MAGIC, &VERSION.to_le_bytes(), &xxh3_64(body).to_le_bytes(), body].concat()
}

#[cfg(test)]
mod tests {
    use super::super::change::Weight;
    use super::super::change::tests::stops;
    use super::super::ranker::Ranker;
    use super::super::ranker::trees::{Node, Signal, Split};
    use super::super::table::classifier::{Classifier, DecisionFunction};
    use super::super::table::{Input, MetricsModel, TableModel, risk};
    use super::super::{BUNDLED, Scale};
    use super::*;
    use crate::scoring::features::change::{Group, key};

    fn encoded(kind: Kind) -> Vec<u8> {
        Model { id: String::new(), trained_on: Vec::new(), kind, change: None }.encode().unwrap()
    }

    fn table_model(change: fn(&mut TableModel)) -> Vec<u8> {
        let mut table = TableModel {
            inputs: vec![Input { name: "calls".into(), typical: 1.0, offset: 0.0, span: 1.0 }],
            classes: vec![String::new(); 2],
            classifier: stack(
                1,
                Classifier::Binary(DecisionFunction::Linear { weights: vec![1.0], bias: 0.0 }),
            ),
        };
        change(&mut table);
        let (level, scale) = (crate::analysis::metrics::Level::File, Scale::default());
        let model = MetricsModel { learner: "stack".into(), level, table, scale, seen: Vec::new() };
        encoded(Kind::Table(Box::new(model)))
    }

    fn stack(bases: usize, member: Classifier) -> Classifier {
        Classifier::Stack {
            bases: vec![member.clone(); bases],
            votes: false,
            top: Box::new(member),
        }
    }

    fn refusal(bytes: &[u8]) -> String {
        Model::decode(bytes).err().unwrap().to_string()
    }

    #[test]
    fn a_model_survives_a_round_trip() {
        assert!(Model::bundled().unwrap().encode().unwrap() == BUNDLED);
    }

    #[test]
    fn a_change_model_of_version_3_still_weighs_the_whole_change() {
        let weights = vec![Weight { key: key(Group::LostInEdits, "call:descale"), weight: 9.0 }];
        let change = ChangeModel { weights, stops_above: 1.0, ..ChangeModel::default() };
        let mut file =
            Model::of_ranker(Ranker::default(), Some(change), Vec::new()).encode().unwrap();
        file[MAGIC.len()] = 3;
        let opened = Model::decode(&file).unwrap().change.unwrap();
        let judged =
            |call| stops(&opened, &[("a.php", &format!("<?php\n-{call}($pot);\nbrew($pot);"))]);
        assert_eq!([judged("descale"), judged("stir")], [vec!["2 model"], vec![]]);
    }

    #[test]
    fn a_model_without_a_change_model_gets_the_bundled_one() {
        let own = Model::decode(&table_model(|_| {})).unwrap();
        assert!(own.change.is_none() && !own.change_model().unwrap().weights.is_empty());
    }

    #[test]
    fn a_change_model_that_would_pass_everything_is_refused() {
        let change = Some(ChangeModel { stops_above: f32::NAN, ..ChangeModel::default() });
        let model = Model::of_ranker(Ranker::default(), change, Vec::new());
        assert_eq!(refusal(&model.encode().unwrap()), DAMAGED);
    }

    #[test]
    fn damage_is_noticed() {
        assert_eq!(refusal(&BUNDLED[..BUNDLED.len() - 1]), "it is damaged or cut short");
        assert_eq!(refusal(&BUNDLED[..17]), "it is damaged or cut short");
        assert_eq!(refusal(b"{}"), "it is not a riskrank model");
    }

    #[test]
    fn an_unknown_feature_is_named() {
        let body = postcard::to_stdvec(&vec!["tokens", "moon_phase"]).unwrap();
        assert!(refusal(&sealed(&body)).contains("'moon_phase'"));
    }

    /// A risk that is no number would get the score 0, and pass every gate.
    #[test]
    fn a_ranker_whose_risks_would_be_no_numbers_is_refused() {
        let changes: [fn(&mut Ranker); 7] = [
            |it| it.with_history.trees.0.push(Vec::new()),
            |it| it.with_history.trees.0.push(vec![Node { step: f32::NAN, split: None }]),
            |it| {
                let split = Some(Split { signal: Signal(0), threshold: 0.0, left: 0 });
                it.with_history.trees.0.push(vec![Node { step: 0.0, split }; 3]);
            },
            |it| it.word_models.file.bias = f32::NAN,
            |it| it.word_models.unit.code.0[0] = f32::INFINITY,
            |it| it.code_only.file.0[0] = -3e38,
            |it| it.with_history.unit.0[0] = f32::NAN,
        ];
        assert!(Model::decode(&encoded(Kind::Ranker(Box::default()))).is_ok());
        for change in changes {
            let mut ranker = Ranker::default();
            change(&mut ranker);
            assert_eq!(refusal(&encoded(Kind::Ranker(ranker.into()))), DAMAGED);
        }
    }

    #[test]
    fn a_table_model_that_training_cannot_give_is_refused() {
        let changes: [fn(&mut TableModel); 5] = [
            |it| it.inputs[0].typical = f64::NAN,
            |it| it.inputs = vec![it.inputs[0].clone(); 1000],
            |it| it.classes = vec![String::new(); 101],
            |it| it.classifier = stack(101, Classifier::Forest(Vec::new())),
            |it| it.classifier = stack(1, it.classifier.clone()),
        ];
        let sound = table_model(|_| {});
        assert_eq!(Model::decode(&sound).unwrap().encode().unwrap(), sound);
        for change in changes {
            assert_eq!(refusal(&table_model(change)), DAMAGED);
        }
        assert_eq!(risk(&[f64::INFINITY; 2]), 0.0);
    }

    #[test]
    fn stacks_within_stacks_overflow_no_stack() {
        // No signals or projects, then a table model of files without a name, inputs or classes.
        let (start, empty_stack) = ([0, 0, 1, 0, 0, 0, 0], [5, 0, 0]);
        assert_eq!(refusal(&sealed(&[&start[..], &empty_stack.repeat(100_000)].concat())), DAMAGED);
    }
}
