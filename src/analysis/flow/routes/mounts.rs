//! What routes get from the code, often in another file, that serves them.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Route;
use super::address::joined;
use super::guard::Holder;
use super::guards::Guards;
use crate::support::path::{folder_of, upwards};

/// Routers that are mounted in one another are followed this far.
const MAX_MOUNTS: usize = 8;
/// A route that is served in several places is listed for so many of them.
const MAX_COPIES: usize = 8;

/// A router, a function or a whole file: a digest of the file's path, and the index of the term.
pub(super) type Node = (u64, u32);

#[derive(Deserialize, Serialize)]
pub(super) enum Mounted {
    /// The routes that are declared on a router, or in a function or a file.
    Node(Node),
    /// The routes of a router, which get guards and stay where they are.
    InPlace(Node),
    /// All the routes in a folder and below it.
    Folder(String),
}

/// Routes are served below a prefix, and behind guards.
#[derive(Deserialize, Serialize)]
pub(super) struct Mount {
    pub(super) of: Mounted,
    /// The router that mounts them and the code around that, the nearest first.
    pub(super) by: Vec<Node>,
    pub(super) prefix: String,
    pub(super) guards: Guards,
    /// Those that hold only for the addresses with a start.
    pub(super) below: Vec<(String, Guards)>,
}

impl Mount {
    fn guard(&self, route: &mut Route, holder: Holder) {
        let mut guards = self.guards.clone();
        guards.add_below(&self.below, &route.route);
        let Guards { all, openings, lifted } = guards.held_by(holder);
        all.into_iter().for_each(|it| super::guards::push(&mut route.checks, it));
        route.openings.extend(openings.into_iter().filter(|it| it.is_sure));
        route.lifted.extend(lifted);
    }
}

#[derive(Default)]
struct Mounts<'m> {
    of_nodes: HashMap<Node, Vec<&'m Mount>>,
    in_place: HashMap<Node, Vec<&'m Mount>>,
    of_folders: HashMap<&'m str, Vec<&'m Mount>>,
}

impl Mounts<'_> {
    /// Adds the route once for each place at which it is served. `passed` have been mounted already.
    fn serve(
        &self,
        mut route: Route,
        owners: &[Node],
        passed: &mut Vec<Node>,
        served: &mut Vec<Route>,
    ) {
        let hooks = owners.iter().filter_map(|it| self.in_place.get(it)).flatten();
        hooks.for_each(|it| it.guard(&mut route, Holder::Group));
        let open = owners.iter().filter(|it| passed.len() < MAX_MOUNTS && !passed.contains(it));
        let Some((&node, mounts)) = open.into_iter().find_map(|it| self.of_nodes.get_key_value(it))
        else {
            return served.push(route);
        };
        passed.push(node);
        for mount in mounts.iter().take(MAX_COPIES) {
            if served.len() < MAX_COPIES {
                let mut copy = Route {
                    route: joined(&mount.prefix, &route.route),
                    mounts: route.mounts + 1,
                    ..route.clone()
                };
                mount.guard(&mut copy, Holder::Group);
                self.serve(copy, &mount.by, passed, served);
            }
        }
        passed.pop();
    }
}

pub(super) fn served(all: &[Mount], declared: impl Iterator<Item = Route>) -> Vec<Route> {
    let mut mounts = Mounts::default();
    for mount in all {
        match &mount.of {
            Mounted::Node(node) => mounts.of_nodes.entry(*node).or_default().push(mount),
            Mounted::InPlace(node) => mounts.in_place.entry(*node).or_default().push(mount),
            Mounted::Folder(folder) => mounts.of_folders.entry(folder).or_default().push(mount),
        }
    }
    let copies = |mut route: Route| {
        let (owners, mut served) = (std::mem::take(&mut route.owners), Vec::new());
        mounts.serve(route, &owners, &mut Vec::new(), &mut served);
        // Of two ways to one address, the one with fewer guards says who may call.
        served.sort_by(|a, b| (&a.route, a.checks.len()).cmp(&(&b.route, b.checks.len())));
        served.dedup_by(|a, b| a.route == b.route);
        for route in &mut served {
            let around: Vec<_> = upwards(folder_of(&route.place.path))
                .filter_map(|it| mounts.of_folders.get(it))
                .flatten()
                .collect();
            around.into_iter().for_each(|it| it.guard(route, Holder::Site));
        }
        served
    };
    declared.flat_map(copies).collect()
}
