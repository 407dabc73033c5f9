//! What lies around a file: its folder, and the files that it refers to and is referred to by.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::magnitude;
use super::signals::{Group, Reading, Table};
use super::statistics::family_of;
use crate::lang::{FileFacts, Topic};
use crate::project::File;
use crate::project::graph::Graph;
use crate::project::history::FileHistory;
use crate::source::folder_of;

/// Further from an entry point than this is as good as unreachable.
const FAR: u32 = 4;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Surroundings {
    pub(crate) fan_in: u32,
    pub(crate) fan_out: u32,
    entry_distance: u32,
    folder_size: u32,
    depth: u32,
    language_share: f32,
    is_script: bool,
    holder_share: f32,
    folder: Mean,
    used: Mean,
    users: Mean,
}

/// How other files stand against the project's average.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
struct Mean {
    reading: f32,
    attention: f32,
    security_fixes: f32,
}

pub(super) const SIGNALS: Table<Surroundings> = &[
    ("fan_in", Group::References, |it| magnitude(it.fan_in)),
    ("fan_out", Group::References, |it| magnitude(it.fan_out)),
    ("entry_distance", Group::Entry, |it| magnitude(it.entry_distance)),
    ("used_reading", Group::References, |it| it.used.reading),
    ("users_reading", Group::References, |it| it.users.reading),
    ("folder_size", Group::Folder, |it| magnitude(it.folder_size)),
    ("depth", Group::Folder, |it| magnitude(it.depth)),
    ("folder_reading", Group::Folder, |it| it.folder.reading),
    ("holder_share", Group::Holder, |it| it.holder_share),
    ("language_share", Group::Language, |it| libm::logf(it.language_share.max(0.01))),
    ("side_script", Group::Language, |it| if it.is_script { 1.0 - it.language_share } else { 0.0 }),
    ("folder_attention", Group::NearbyHistory, |it| it.folder.attention),
    ("folder_security_fixes", Group::NearbyHistory, |it| it.folder.security_fixes),
    ("used_security_fixes", Group::NearbyHistory, |it| it.used.security_fixes),
    ("users_security_fixes", Group::NearbyHistory, |it| it.users.security_fixes),
    ("users_attention", Group::NearbyHistory, |it| it.users.attention),
];

impl Surroundings {
    pub(crate) fn describe_entry(&self) -> Option<&'static str> {
        ["request input enters here", "is used by code that reads request input"]
            .get(self.entry_distance as usize)
            .copied()
    }
}

impl Mean {
    fn plus(self, other: Mean, times: f32) -> Mean {
        Mean {
            reading: self.reading + other.reading * times,
            attention: self.attention + other.attention * times,
            security_fixes: self.security_fixes + other.security_fixes * times,
        }
    }

    /// Few files say little, so they are averaged with two that are ordinary.
    fn of_sum(sum: Mean, count: u32) -> Mean {
        Mean::default().plus(sum, 1.0 / (count + 2) as f32)
    }
}

/// The part of the surroundings that no model changes.
pub(crate) struct Neighbourhood {
    graph: Graph,
    places: Vec<Place>,
    folders: usize,
}

struct Place {
    is_product: bool,
    language: &'static str,
    folder: usize,
    fixed: Surroundings,
}

fn holder(header: &str) -> String {
    let lower = header.to_lowercase();
    let line = lower
        .lines()
        .find(|line| line.contains("copyright") || line.contains("(c)"))
        .or(lower.lines().find(|l| l.contains("licen")))
        .unwrap_or("");
    line.split(|c: char| !c.is_alphabetic())
        .filter(|w| w.len() > 1 && *w != "copyright")
        .take(2)
        .collect()
}

impl Neighbourhood {
    pub(crate) fn of<T: std::borrow::Borrow<FileFacts> + Sync>(files: &[File<T>]) -> Neighbourhood {
        let graph = Graph::of(files);
        let mut folders: HashMap<&str, usize> = HashMap::default();
        let mut languages: HashMap<&str, f32> = HashMap::default();
        let mut holders: HashMap<String, f32> = HashMap::default();
        for file in files.iter().filter(|file| file.is_product) {
            *languages.entry(family_of(&file.path)).or_default() += 1.0;
            *holders.entry(holder(&file.facts.borrow().header)).or_default() += 1.0;
        }
        let commonest = languages.values().copied().fold(1.0, f32::max);
        let top_holder = holders.values().copied().fold(1.0, f32::max);
        let is_entry = |file: &File<T>| {
            let topics = file.facts.borrow().words.iter().filter_map(|&(word, _)| Topic::of(word));
            file.is_product && topics.into_iter().any(|topic| topic == Topic::Input)
        };
        let distances = distances(&graph, files.iter().map(is_entry));
        let places = (files.iter().enumerate())
            .map(|(place, file)| {
                let (language, next) = (family_of(&file.path), folders.len());
                let fixed = Surroundings {
                    fan_in: graph.used_by[place].len() as u32,
                    fan_out: graph.uses[place].len() as u32,
                    entry_distance: distances[place],
                    depth: file.path.matches('/').count() as u32,
                    language_share: languages.get(language).map_or(1.0, |count| count / commonest),
                    is_script: language == "javascript",
                    holder_share: holders
                        .get(&holder(&file.facts.borrow().header))
                        .map_or(1.0, |c| (c / top_holder).sqrt()),
                    ..Surroundings::default()
                };
                let folder = *folders.entry(folder_of(&file.path)).or_insert(next);
                Place { is_product: file.is_product, language, folder, fixed }
            })
            .collect();
        Neighbourhood { graph, places, folders: folders.len() }
    }

    /// One for each file. Without history, `histories` is empty.
    pub(crate) fn surroundings(
        &self,
        readings: &[Reading],
        histories: &[FileHistory],
    ) -> Vec<Surroundings> {
        let standing = self.standings(readings, histories);
        let mut folders = vec![(Mean::default(), 0); self.folders];
        for (place, own) in self.places.iter().zip(&standing).filter(|(place, _)| place.is_product)
        {
            let (sum, count) = &mut folders[place.folder];
            (*sum, *count) = (sum.plus(*own, 1.0), *count + 1);
        }
        let mean_of = |files: &[u32]| {
            let sum = files
                .iter()
                .fold(Mean::default(), |sum, &file| sum.plus(standing[file as usize], 1.0));
            Mean::of_sum(sum, files.len() as u32)
        };
        let surround = |(index, place): (usize, &Place)| {
            let (sum, count) = folders[place.folder];
            let others = count - u32::from(place.is_product);
            Surroundings {
                folder_size: others,
                folder: Mean::of_sum(
                    sum.plus(standing[index], -f32::from(place.is_product)),
                    others,
                ),
                used: mean_of(&self.graph.uses[index]),
                users: mean_of(&self.graph.used_by[index]),
                ..place.fixed.clone()
            }
        };
        self.places.iter().enumerate().map(surround).collect()
    }

    fn standings(&self, readings: &[Reading], histories: &[FileHistory]) -> Vec<Mean> {
        let own = |(index, reading): (usize, &Reading)| Mean {
            reading: reading.file,
            attention: histories.get(index).map_or(0.0, |it| magnitude(it.attention.lasting * 3.0)),
            security_fixes: histories
                .get(index)
                .map_or(0.0, |it| magnitude(it.security_fixes.lasting * 5.0)),
        };
        let mut standing: Vec<_> = readings.iter().enumerate().map(own).collect();
        let mut languages: HashMap<&str, (Mean, f32)> = HashMap::default();
        for (place, own) in self.places.iter().zip(&standing).filter(|(place, _)| place.is_product)
        {
            let (sum, count) = languages.entry(place.language).or_default();
            (*sum, *count) = (sum.plus(*own, 1.0), *count + 1.0);
        }
        for (place, own) in self.places.iter().zip(&mut standing) {
            *own = languages
                .get(place.language)
                .map_or(Mean::default(), |&(sum, count)| own.plus(sum, -1.0 / count));
        }
        standing
    }
}

fn distances(graph: &Graph, is_entry: impl Iterator<Item = bool>) -> Vec<u32> {
    let mut distances: Vec<_> = is_entry.map(|is_entry| if is_entry { 0 } else { FAR }).collect();
    let mut queue: VecDeque<_> =
        (0..distances.len()).filter(|&file| distances[file] == 0).collect();
    while let Some(file) = queue.pop_front() {
        for used in graph.uses[file].iter().map(|&used| used as usize) {
            if distances[file] + 1 < distances[used] {
                distances[used] = distances[file] + 1;
                queue.push_back(used);
            }
        }
    }
    distances
}
