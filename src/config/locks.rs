//! The settings that an organisation keeps its projects from changing.

use std::fmt;
use std::mem::take;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::Error;

use super::{Config, RuleName};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Key {
    Include,
    Exclude,
    IncludeRoles,
    Threshold,
    Factor,
    FailOn,
    Rules,
    FailAbove,
    Model,
    LinesPerHour,
    Framework,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub(crate) enum Lock {
    Key(Key),
    Rule(RuleName),
}

impl TryFrom<String> for Lock {
    type Error = Error;

    fn try_from(text: String) -> Result<Lock, Error> {
        match text.strip_prefix("rules.") {
            Some(rule) => RuleName::deserialize(rule.into_deserializer()).map(Lock::Rule),
            None => Key::deserialize(text.into_deserializer()).map(Lock::Key),
        }
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Lock::Key(key) => formatter.write_str(key.into()),
            Lock::Rule(rule) => write!(formatter, "rules.{rule}"),
        }
    }
}

impl Lock {
    /// Takes the setting out of a project's config, and says whether it differed.
    pub(super) fn overrule(self, own: &mut Config, outer: &Config) -> bool {
        fn differs<T: Default + PartialEq>(own: &mut T, outer: &T) -> bool {
            let value = take(own);
            value != T::default() && value != *outer
        }
        match self {
            Lock::Rule(rule) => {
                differs(&mut own.rules.remove(&rule), &outer.rules.get(&rule).copied())
            }
            Lock::Key(Key::Include) => differs(&mut own.include, &outer.include),
            Lock::Key(Key::Exclude) => differs(&mut own.exclude, &outer.exclude),
            Lock::Key(Key::IncludeRoles) => differs(&mut own.include_roles, &outer.include_roles),
            Lock::Key(Key::Threshold) => differs(&mut own.threshold, &outer.threshold),
            Lock::Key(Key::Factor) => differs(&mut own.factor, &outer.factor),
            Lock::Key(Key::FailOn) => differs(&mut own.fail_on, &outer.fail_on),
            Lock::Key(Key::Rules) => differs(&mut own.rules, &outer.rules),
            Lock::Key(Key::FailAbove) => differs(&mut own.fail_above, &outer.fail_above),
            Lock::Key(Key::Model) => differs(&mut own.model, &outer.model),
            Lock::Key(Key::LinesPerHour) => differs(&mut own.lines_per_hour, &outer.lines_per_hour),
            Lock::Key(Key::Framework) => !take(&mut own.framework).is_empty(),
        }
    }
}
