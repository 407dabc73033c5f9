//! What, beside a file's words, hints at the kind of weakness that a fix there would be for.

use super::code::topic_signals;
use super::{FeatureVector, magnitude};
use crate::analysis::project::history::{FileHistory, SUBJECTS, Subjects};
use crate::code::lang::Topic;

/// What earlier commits about security were about, in a file and in its whole project.
#[derive(Clone, Copy)]
pub(crate) struct Past<'p> {
    pub(crate) file: &'p Subjects,
    pub(crate) project: &'p Subjects,
}

pub(crate) fn project_subjects<'h>(histories: impl Iterator<Item = &'h FileHistory>) -> Subjects {
    let add = |sum: Subjects, file: &FileHistory| {
        std::array::from_fn(|place| sum[place] + file.subjects[place])
    };
    histories.fold(Subjects::default(), add)
}

fn language_features(language: &str) -> Vec<(String, f32)> {
    vec![("always".to_owned(), 1.0), (format!("language_{language}"), 1.0)]
}

/// What is left when nothing is known but the language. The last feature is on only then, so
/// that one classifier can also learn the language's prior.
pub(crate) fn prior_features(language: &str) -> Vec<(String, f32)> {
    [language_features(language), vec![(format!("prior_{language}"), 1.0)]].concat()
}

/// Whether a feature is the same for all of a project's code.
pub(crate) fn is_of_project(feature: &str) -> bool {
    feature.starts_with("project_")
}

/// Named values, scaled to weigh about as much as a word does. Those left out are zero.
pub(crate) fn cwe_features(
    language: &str,
    row: FeatureVector,
    past: Option<Past>,
) -> Vec<(String, f32)> {
    let mut features = language_features(language);
    let topics = Topic::all().zip(topic_signals(row.code));
    features.extend(topics.map(|(topic, value)| (format!("topic_{}", topic.key()), 0.1 * value)));
    if let Some(Past { file, project }) = past {
        let total: f32 = project.iter().sum();
        for ((name, _), (&own, all)) in SUBJECTS.iter().zip(file.iter().zip(project)) {
            features.push((format!("file_{name}"), 0.5 * magnitude(3.0 * own)));
            features.push((format!("project_{name}"), (all / (total + 2.0)).sqrt()));
        }
    }
    features
}
