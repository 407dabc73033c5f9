//! Which files hold an application's settings that say where its routes are, or who may call them.

use super::is_one_of;
use crate::code::lang::{Language, language_by_extension};
use crate::support::path::{folder_of, name_of};

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
pub(crate) enum Settings {
    Properties,
    Xml,
    Yaml,
}

impl Settings {
    /// The language into which they are translated.
    pub(crate) fn host(self) -> Option<&'static Language> {
        language_by_extension("php")
    }
}

pub(crate) fn settings_format(path: &str) -> Option<Settings> {
    let (stem, extension) = name_of(path).rsplit_once('.')?;
    let (format, stems) = match extension {
        "yml" | "yaml" => (Settings::Yaml, "application security routes routing"),
        "properties" => (Settings::Properties, "application"),
        "xml" => (Settings::Xml, "web security"),
        _ => return None,
    };
    let last = stem.rsplit(['.', '-', '_']).next().unwrap_or(stem);
    let is_in_folder =
        format == Settings::Yaml && is_one_of("routes routing", name_of(folder_of(path)));
    (is_one_of(stems, last) || is_in_folder).then_some(format)
}

#[test]
fn settings_by_path() {
    for path in
        ["config/routes/shop.yaml", "shop.routing.yml", "WEB-INF/web.xml", "application.properties"]
    {
        assert!(settings_format(path).is_some(), "{path}");
    }
    for path in ["application-test.yml", "pom.xml", "routes", "routes.js"] {
        assert!(settings_format(path).is_none(), "{path}");
    }
}
