//! What routes get from the code, often in another file, that serves them.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Route;
use super::guard::{Guard, Holder, names};
use super::guards::Guards;
use crate::support::path::{folder_of, upwards};

/// Routers that are mounted in one another are followed this far.
const MAX_MOUNTS: usize = 6;

/// A digest of its file's path, and its index. It stays the same while that file does.
pub(super) type FunctionId = (u64, u32);

#[derive(Deserialize, Serialize)]
pub(super) enum Mounted {
    /// The routes that a function declares. A file's root stands for all of it.
    Function(FunctionId),
    /// All the routes in a folder and below it, but for those that say that they are for anyone.
    Folder(String),
}

/// Routes are served below a prefix, and behind guards.
#[derive(Deserialize, Serialize)]
pub(super) struct Mount {
    pub(super) of: Mounted,
    /// The function that mounts them.
    pub(super) by: FunctionId,
    pub(super) prefix: String,
    pub(super) guards: Guards,
    /// Those that hold only for the addresses with a start.
    pub(super) below: Vec<(String, Guards)>,
}

impl Mount {
    pub(super) fn apply(&self, route: &mut Route) {
        add_guards(route, self.guards_of(route));
        (route.route, route.mounts) =
            (joined(&self.prefix, &route.route), route.mounts.saturating_add(1));
    }

    fn guards_of(&self, route: &Route) -> Vec<Guard> {
        let mut guards = self.guards.clone();
        guards.add_below(&self.below, &joined(&self.prefix, &route.route));
        guards.held_by(Holder::Group).all
    }
}

fn add_guards(route: &mut Route, guards: Vec<Guard>) {
    route.checks.extend(guards);
    route.guards = names(&route.checks);
}

pub(super) fn apply_all(mounts: &[Mount], routes: &mut [Route]) {
    let mut by_target: HashMap<FunctionId, Vec<&Mount>> = HashMap::default();
    let mut by_folder: HashMap<&str, Vec<&Mount>> = HashMap::default();
    for mount in mounts {
        match &mount.of {
            Mounted::Function(function) => by_target.entry(*function).or_default().push(mount),
            Mounted::Folder(folder) => by_folder.entry(folder).or_default().push(mount),
        }
    }
    let of = |function: FunctionId| by_target.get(&function).or(by_target.get(&(function.0, 0)));
    for route in routes {
        let mut function = route.function;
        for _ in 0..MAX_MOUNTS {
            let Some([first, others @ ..]) = of(function).map(Vec::as_slice) else { break };
            if others.is_empty() {
                first.apply(route);
            } else {
                // What is mounted twice has no one address, and only the guards that all mounts have.
                let mut shared = first.guards_of(route);
                for other in others.iter().take(MAX_MOUNTS).map(|it| it.guards_of(route)) {
                    shared.retain(|guard| other.iter().any(|it| it.is_like(guard)));
                }
                add_guards(route, shared);
                if others.iter().any(|it| it.by != first.by) {
                    break;
                }
            }
            function = first.by;
        }
        let folders = upwards(folder_of(&route.place.path)).filter(|_| route.openings.is_empty());
        let around: Vec<_> = folders.filter_map(|it| by_folder.get(it)).flatten().collect();
        around.into_iter().for_each(|mount| add_guards(route, mount.guards_of(route)));
    }
}

pub(super) fn joined(prefix: &str, route: &str) -> String {
    match (prefix.trim_end_matches('/'), route.trim_start_matches(['/', '^'])) {
        (prefix, "") if !prefix.is_empty() => prefix.into(),
        (prefix, rest) if prefix.is_empty() || prefix.starts_with('/') => {
            format!("{prefix}/{rest}")
        }
        (prefix, rest) => format!("/{prefix}/{rest}"),
    }
}
