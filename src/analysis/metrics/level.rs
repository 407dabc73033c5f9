//! What a row of a table, or a result of a ranking, is about.

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    File,
    Class,
    Function,
}

impl Level {
    pub(crate) fn noun(self) -> &'static str {
        ["file", "class", "function"][self as usize]
    }
}
