//! The model file, version 1:
//!
//! ```text
//! "riskrank model\n"  version (u32)  XXH3-64 of the rest (u64)  signal names  the model
//! ```
//!
//! Integers are little-endian, and the last two parts are in postcard's wire format. Users keep
//! these files: a change to a stored type needs a new version, and a reader for the old one.

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::{Kind, Model};
use crate::features::catalogue;

const MAGIC: &[u8] = b"riskrank model\n";
const VERSION: u32 = 1;

impl Model {
    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        let signals: Vec<_> = match self.kind {
            Kind::Ranker(_) => catalogue().iter().map(|(name, _)| name).collect(),
            Kind::Table(_) => Vec::new(),
        };
        let body = postcard::to_stdvec(&(signals, self))?;
        Ok([MAGIC, &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat())
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Model> {
        const DAMAGED: &str = "it is damaged or cut short";
        let rest = bytes.strip_prefix(MAGIC).context("it is not a riskrank model")?;
        let (version, rest) = rest.split_first_chunk().context(DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        ensure!(
            version == VERSION,
            "its format is version {version}, and this release reads {VERSION}"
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
        let model: Model = postcard::from_bytes(rest).ok().context(DAMAGED)?;
        let is_consistent = match &model.kind {
            Kind::Ranker(ranker) => ranker.is_consistent(),
            Kind::Table(table) => table.bind().map(|_| table.table.classes.len() > 1)?,
        };
        ensure!(is_consistent, DAMAGED);
        Ok(Model { id: format!("{checksum:016x}"), ..model })
    }
}

#[cfg(test)]
mod tests {
    use super::super::BUNDLED;
    use super::*;

    fn refusal(bytes: &[u8]) -> String {
        Model::decode(bytes).err().unwrap().to_string()
    }

    #[test]
    fn a_model_survives_a_round_trip() {
        assert!(Model::bundled().unwrap().encode().unwrap() == BUNDLED);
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
        let bytes = [MAGIC, &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat();
        assert!(refusal(&bytes).contains("'moon_phase'"));
    }
}
