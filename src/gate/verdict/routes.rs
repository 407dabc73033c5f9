//! Compares the routes of both sides, and the guards of each.

use foldhash::{HashMap, HashSet};

use super::counterparts::Counterparts;
use super::spots::{Spot, Spots};
use crate::analysis::flow::{Guard, Holder, Route};

pub(super) struct Routes<'c> {
    /// The base's, then the head's.
    pub(super) pairs: Vec<[&'c Route; 2]>,
    /// The guards that a route had, and no longer has as they were.
    pub(super) losses: Vec<Loss<'c>>,
    /// The lines of the base with a guard whose loss, if any, is among those above.
    relieved: HashSet<(&'c str, u32)>,
}

pub(super) struct Loss<'c> {
    pub(super) guard: &'c Guard,
    pub(super) routes: [&'c Route; 2],
    /// A guard that the route has gained.
    pub(super) heir: Option<&'c Guard>,
}

impl<'c> Routes<'c> {
    pub(super) fn compare(routes: [&'c [Route]; 2], spots: &Spots<'c>) -> Self {
        let Counterparts { pairs, .. } = counterparts(routes, spots);
        let (mut losses, mut is_relieved) = (Vec::new(), HashMap::default());
        for &[old, new] in &pairs {
            let lacks =
                |route: &Route, guard: &Guard| !route.checks.iter().any(|it| it.is_like(guard));
            for guard in &old.checks {
                // A check against forgery does not decide who may call.
                let gained = new.checks.iter().filter(|it| lacks(old, it));
                let gained = gained.filter(|it| it.is_about_caller() == guard.is_about_caller());
                let heir =
                    gained.clone().find(|it| it.name == guard.name).or(gained.clone().next());
                let is_lost = lacks(new, guard);
                losses.extend(is_lost.then_some(Loss { guard, routes: [old, new], heir }));

                let spot = spots.in_base(&guard.place);
                let stands =
                    |it: &'c Guard| it.holder == guard.holder && spots.in_head(&it.place) == spot;
                let is_elsewhere =
                    |it: &Guard| it.holder != guard.holder || it.is_like(guard) && !it.is_statement;
                let twins = new.checks.iter().filter(|it| it.is_like(guard));
                // A router's middleware is judged route by route, since only that shows what it covers.
                let is_covered = matches!(guard.holder, Holder::Group | Holder::Site)
                    && heir.is_none_or(|it| it.name != guard.name)
                    || twins.clone().chain(gained).any(is_elsewhere);
                *is_relieved.entry(guard).or_insert(true) &=
                    is_covered && !twins.clone().any(stands);
            }
        }
        let relieved =
            is_relieved.into_iter().filter(|it| it.1).flat_map(|(guard, _): (&Guard, _)| {
                (guard.place.line..=guard.last_line).map(|line| (&*guard.place.path, line))
            });
        Routes { pairs, losses, relieved: relieved.collect() }
    }

    pub(super) fn is_relieved(&self, path: &str, line: u32) -> bool {
        self.relieved.contains(&(path, line))
    }
}

/// A route stays itself when it gets another address, another handler or another file.
fn counterparts<'c>(routes: [&'c [Route]; 2], spots: &Spots<'c>) -> Counterparts<'c, Route> {
    let file =
        |side, it: &'c Route| if side == 0 { spots.path(&it.place.path) } else { &it.place.path };
    let spot = |side, it: &'c Route| {
        if side == 0 { spots.in_base(&it.place) } else { spots.in_head(&it.place) }
    };
    let address = |it: &'c Route| (&it.method, &it.route);
    let handler = |it: &'c Route| it.has_named_handler().then_some(&it.handler);
    let mut all = Counterparts::of(routes);
    all.pair(|side, it| Some((spot(side, it), address(it), &it.handler)));
    all.pair(|side, it| Some((file(side, it), address(it), &it.handler)));
    all.pair(|side, it| Some((file(side, it), &it.method, handler(it)?)));
    all.pair(|side, it| Some((file(side, it), address(it))));
    all.pair(|_, it| Some((address(it), handler(it)?)));
    all.pair(|side, it| {
        Some((spot(side, it), &it.method)).filter(|it| matches!(it.0, Spot::Kept(..)))
    });
    all.pair(|side, it| Some((file(side, it), handler(it)?)));
    // Where a prefix is not known, many routes have one address.
    let mut holders: HashMap<_, usize> = HashMap::default();
    routes[0].iter().for_each(|it| *holders.entry(address(it)).or_default() += 1);
    let is_telling = |it: &'c Route| {
        let has_word = it.route.split('/').any(|part| part.starts_with(char::is_alphabetic));
        has_word && holders.get(&address(it)) == Some(&1)
    };
    all.pair(|_, it| is_telling(it).then(|| address(it)));
    all
}
