//! What an application sets for all its routes, far from their handlers: rules by address, filters,
//! prefixes, and names for middleware.

mod code;
mod settings;

pub(super) use code::in_code;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
pub(super) use settings::{entries, in_settings};

use super::Route;
use super::address::{Patterns, example, joined};
use super::guard::{Demand, Guard, Holder};
use super::guards::push;
use super::survey::plain;
use crate::analysis::flow::link::Scope;

/// Names for middleware are looked up through this many others.
const MAX_ALIASES: usize = 3;

#[derive(Deserialize, Serialize)]
pub(super) struct Site {
    /// The folder of the application.
    root: String,
    /// That of the file's language. Settings hold for any.
    family: Option<String>,
    part: Part,
}

#[derive(Deserialize, Serialize)]
enum Part {
    /// The first rule that fits decides. Without a scope, it is for every address.
    Chain {
        scope: Vec<String>,
        rules: Vec<Rule>,
    },
    Filter {
        guards: Vec<Guard>,
        is_for_files: bool,
    },
    /// It is for the routes in a folder, or else for all. Rules see an address without one that is outer.
    Prefix {
        prefix: String,
        except: Vec<String>,
        folder: Option<String>,
        is_outer: bool,
    },
    Alias {
        name: String,
        guards: Vec<Guard>,
        is_whole: bool,
    },
    Setting {
        key: String,
        values: Vec<String>,
    },
}

#[derive(Deserialize, Serialize)]
struct Rule {
    patterns: Vec<String>,
    methods: Vec<String>,
    guard: Guard,
    is_open: bool,
}

impl Site {
    fn new(scope: Scope, part: Part) -> Site {
        let (api, path) = (scope.module.api(), scope.path());
        let folders: Vec<_> = path.split('/').collect();
        let depth = folders.iter().position(|it| api.is_filter(|it| &it.roots, it));
        let is_code = crate::code::source::settings_format(path).is_none();
        Site {
            root: folders[..depth.unwrap_or(0)].iter().map(|it| format!("{it}/")).collect(),
            family: is_code.then(|| scope.module.language.family.into()),
            part,
        }
    }

    fn guards_all(&self) -> bool {
        matches!(self.part, Part::Chain { .. } | Part::Filter { is_for_files: false, .. })
    }
}

/// The sites that hold for the routes of one file.
struct Sites<'s> {
    all: Vec<&'s Site>,
    /// They are those of another part of the project, which has routes of its own.
    are_borrowed: bool,
    /// Annotations open some routes, so a list of open addresses that is not known is taken for theirs.
    has_opened_routes: bool,
    patterns: &'s Patterns,
}

pub(super) fn apply_all(sites: &[Site], routes: &mut [Route]) {
    let (patterns, mut has_routes) = (Patterns::default(), HashMap::default());
    let has_opened_routes = routes.iter().flat_map(|it| &it.openings).any(|it| it.is_sure);
    for site in sites.iter().filter(|it| it.guards_all()) {
        has_routes
            .entry(&site.root)
            .or_insert_with(|| routes.iter().any(|it| it.place.path.starts_with(&site.root)));
    }
    for routes in routes.chunk_by_mut(|a, b| a.place.path == b.place.path) {
        let (path, family) = (routes[0].place.path.clone(), routes[0].family.clone());
        let related = sites.iter().filter(|it| it.family.as_ref().is_none_or(|it| *it == family));
        let mut all: Vec<_> = related.clone().filter(|it| path.starts_with(&it.root)).collect();
        // A module without rules of its own is served by one that has them, or is another application.
        let others: Vec<_> = related.filter(|it| it.guards_all() && it.family.is_some()).collect();
        let is_shared = |it: &&Site| !has_routes[&it.root];
        let lacks_own = !all.iter().any(|it| it.guards_all());
        let are_borrowed = lacks_own && !others.is_empty() && !others.iter().any(is_shared);
        all.extend(others.into_iter().filter(|it| lacks_own && (are_borrowed || is_shared(it))));
        let sites = Sites { all, are_borrowed, has_opened_routes, patterns: &patterns };
        routes.iter_mut().for_each(|route| sites.apply(route));
    }
}

impl Sites<'_> {
    fn parts(&self) -> impl Iterator<Item = &Part> + Clone {
        self.all.iter().map(|it| &it.part)
    }

    fn apply(&self, route: &mut Route) {
        self.add_prefix(route, false);
        let address = example(&route.route);
        let mut far: Vec<_> = self.ruling(route, &address).into_iter().collect();
        for part in self.parts() {
            match part {
                Part::Filter { guards, is_for_files } if !is_for_files || route.is_by_file => {
                    far.extend(guards.iter().cloned())
                }
                _ => {}
            }
        }
        let far = far.into_iter().map(|it| Guard {
            holder: Holder::Site,
            is_sure: it.is_sure && !self.are_borrowed,
            ..it
        });
        for guard in std::mem::take(&mut route.checks).into_iter().chain(far) {
            let meant = self.meant(guard, MAX_ALIASES).into_iter();
            meant
                .filter_map(|it| self.limited(it, &address))
                .for_each(|it| push(&mut route.checks, it));
        }
        self.add_prefix(route, true);
    }

    /// The values of the setting that has this key, or whose key ends so.
    fn setting(&self, wanted: &str) -> Option<&[String]> {
        self.parts().find_map(|part| match part {
            Part::Setting { key, values }
                if key.ends_with(&plain(wanted)) && !wanted.is_empty() =>
            {
                Some(&values[..])
            }
            _ => None,
        })
    }

    /// With the setting, or else its default, in the place of each `${key:default}`.
    fn filled(&self, text: &str) -> Vec<String> {
        let Some((start, (name, end))) =
            text.split_once("${").and_then(|it| Some((it.0, it.1.split_once('}')?)))
        else {
            return vec![text.into()];
        };
        let (key, default) = name.split_once(':').map_or((name, None), |it| (it.0, Some(it.1)));
        let (values, end) = (self.setting(key), self.filled(end).swap_remove(0));
        let values: Vec<_> = values.map_or(Vec::from_iter(default), |all| {
            all.iter().flat_map(|it| it.split(',')).collect()
        });
        match values.is_empty() {
            true => vec![text.into()],
            false => values.iter().map(|it| format!("{start}{}{end}", it.trim())).collect(),
        }
    }

    /// None if it may fit one that is not known.
    fn fits(&self, patterns: &[String], address: &str) -> Option<bool> {
        let filled = patterns.iter().flat_map(|it| self.filled(it));
        let found: Vec<_> = filled.map(|it| self.patterns.matches(&it, address)).collect();
        let fits = found.contains(&Some(true));
        (fits || !found.contains(&None)).then_some(fits)
    }

    fn add_prefix(&self, route: &mut Route, outer: bool) {
        route.route = self.filled(&route.route).swap_remove(0).replace("//", "/");
        let prefixes = self.all.iter().filter_map(|site| match &site.part {
            Part::Prefix { prefix, except, folder, is_outer } if *is_outer == outer => {
                let is_inside = folder.as_ref().is_none_or(|it| route.place.path.starts_with(it));
                let nearness = folder.as_ref().unwrap_or(&site.root).len();
                is_inside.then(|| {
                    (nearness, self.fits(except, &example(&route.route)) == Some(true), prefix)
                })
            }
            _ => None,
        });
        if let Some((_, false, prefix)) =
            prefixes.max_by_key(|it| (it.0, it.1)).filter(|_| route.route.starts_with('/'))
        {
            route.route = joined(&self.filled(prefix)[0], &route.route);
        }
    }

    /// The guard that the rules by address give a route. One that they open gets that noted.
    fn ruling(&self, route: &mut Route, address: &str) -> Option<Guard> {
        let mut rulings = Vec::new();
        for part in self.parts() {
            let Part::Chain { scope, rules } = part else { continue };
            let in_scope = if scope.is_empty() { Some(true) } else { self.fits(scope, address) };
            let mut doubts = [false; 2];
            for rule in rules.iter().filter(|_| in_scope != Some(false)) {
                let is_for_all = rule.patterns.iter().all(|it| it == "/**");
                let takes_method = rule.methods.is_empty()
                    || route.method.split('|').all(|it| rule.methods.iter().any(|own| own == it));
                let may_take = route.method == "ANY" && rule.methods != ["OPTIONS"];
                match self.fits(&rule.patterns, address) {
                    Some(false) => {}
                    _ if in_scope.is_none() && is_for_all => {}
                    None if rule.is_open && self.has_opened_routes => {}
                    Some(true) if takes_method => {
                        let is_narrow = in_scope.is_none() || scope.iter().any(|it| it != "/**");
                        rulings.push((is_narrow, rule, !doubts[usize::from(!rule.is_open)]));
                        break;
                    }
                    _ => doubts[usize::from(rule.is_open)] |= takes_method || may_take,
                }
            }
        }
        let narrowest = rulings.iter().map(|it| it.0).max()?;
        rulings.retain(|it| it.0 == narrowest);
        let &(_, rule, _) = rulings.iter().min_by_key(|it| it.1.is_open)?;
        let is_sure = rulings.iter().all(|it| it.2 && it.1.is_open == rule.is_open);
        if rule.is_open && is_sure {
            // A rule for everything else says nothing of what this route is meant for.
            route.is_open |= rule.patterns.iter().any(|it| !matches!(&**it, "/**" | "^/"));
            route.openings.push(Guard {
                holder: Holder::Site,
                is_sure: false,
                ..rule.guard.clone()
            });
            return None;
        }
        Some(Guard { is_sure, is_rule: true, ..rule.guard.clone() })
    }

    /// The guards that middleware stands for, where another file gives its name a meaning.
    fn meant(&self, guard: Guard, aliases: usize) -> Vec<Guard> {
        let name = guard.name.split(':').next().unwrap_or("");
        let listed: Vec<_> = self
            .parts()
            .filter_map(|part| match part {
                Part::Alias { name: own, guards, is_whole }
                    if guard.is_alias && aliases > 0 && own == name =>
                {
                    Some((guards, *is_whole))
                }
                _ => None,
            })
            .collect();
        let inner = listed
            .iter()
            .flat_map(|it| it.0)
            .flat_map(|it| self.meant(Guard { holder: guard.holder, ..it.clone() }, aliases - 1));
        let inner: Vec<_> = inner.collect();
        match (guard.demand, inner.iter().max_by_key(|it| it.demand)) {
            (Demand::Unknown, _) => inner,
            (_, Some(most)) => vec![Guard {
                demand: guard.demand.max(most.demand),
                is_sure: most.is_sure,
                ..guard
            }],
            (_, None) if listed.iter().any(|it| it.1) => vec![Guard { is_sure: false, ..guard }],
            (_, None) => vec![guard],
        }
    }

    /// None if the guard is not for this address.
    fn limited(&self, guard: Guard, address: &str) -> Option<Guard> {
        let is_inside =
            if guard.only.is_empty() { Some(true) } else { self.fits(&guard.only, address) };
        let is_spared = self.fits(&guard.except, address);
        let is_sure = guard.is_sure && is_inside.is_some() && is_spared.is_some();
        (is_inside != Some(false) && is_spared != Some(true)).then(|| Guard {
            is_sure,
            only: Vec::new(),
            except: Vec::new(),
            ..guard
        })
    }
}
