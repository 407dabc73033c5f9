//! Who owns a path, by a CODEOWNERS file as GitHub and GitLab read it.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, ensure};
use foldhash::{HashMap, HashSet};

use crate::code::source::{Patterns, Tree, decode, with_literal};
use crate::support::output;

/// The first of these that exists counts.
pub(crate) const OWNERS_FILES: [&str; 4] =
    [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

/// Past this many, lines that cannot be used are not named.
const MAX_NAMED: usize = 5;

#[derive(Default)]
pub(crate) struct Owners {
    rules: Patterns<Rule>,
    /// The owners that each line names.
    lists: Vec<Vec<String>>,
}

#[derive(Clone, Copy)]
struct Rule {
    /// In GitLab, each `[section]` gives a path owners of its own.
    section: usize,
    /// A place in `lists`. None for GitLab's `!path`, which takes a path out of its section.
    owners: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Host {
    GitHub,
    GitLab,
}

impl Host {
    /// Both hosts read the root and `docs/`. There the file's syntax or the project's CI tells.
    fn of(path: &str, text: &str, tree: &Tree) -> Host {
        let is_gitlabs = |line: &str| line.starts_with('!') || heading(line).is_some();
        let is_gitlab = !path.starts_with(".github/")
            && (path.starts_with(".gitlab/")
                || text.lines().map(str::trim).any(is_gitlabs)
                || tree.holds(".gitlab-ci.yml") && !tree.holds(".github"));
        if is_gitlab { Host::GitLab } else { Host::GitHub }
    }
}

impl Owners {
    pub(crate) fn load(tree: &Tree) -> Result<Option<Owners>> {
        let Some(entry) = OWNERS_FILES.iter().find_map(|path| tree.entry(path)) else {
            return Ok(None);
        };
        let path = &entry.path;
        let bytes = tree.read(entry).map_err(|skip| anyhow!("cannot read {path}: {skip}"))?;
        let text = decode(&bytes);
        let (owners, problems) = Owners::parse(&text, Host::of(path, &text, tree));
        for (line, cause) in problems.iter().take(MAX_NAMED) {
            output::notice(format!("line {line} of {path} is left out: {cause}"));
        }
        Ok(Some(owners))
    }

    /// Like the hosts, it leaves out a line that it cannot use. Those come with their numbers.
    fn parse(text: &str, host: Host) -> (Owners, Vec<(usize, anyhow::Error)>) {
        let (mut owners, mut problems) = (Owners::default(), Vec::new());
        let mut sections = HashMap::default();
        let mut default = Rule { section: 0, owners: Some(owners.list(Vec::new())) };
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if let Some((name, rest)) = heading(line) {
                let unused = sections.len() + 1;
                let section = *sections.entry(name.to_lowercase()).or_insert(unused);
                default = Rule { section, owners: Some(owners.list(names(rest))) };
            } else if !line.is_empty() && !line.starts_with('#') {
                problems.extend(owners.add(line, default, host).err().map(|it| (number, it)));
            }
        }
        (owners, problems)
    }

    fn list(&mut self, names: Vec<String>) -> usize {
        self.lists.push(names);
        self.lists.len() - 1
    }

    fn add(&mut self, line: &str, mut rule: Rule, host: Host) -> Result<()> {
        let ends_pattern =
            |&(at, it): &(usize, char)| it.is_whitespace() && !line[..at].ends_with('\\');
        let end = line.char_indices().find(ends_pattern).map_or(line.len(), |(at, _)| at);
        let (mut pattern, named) = (&line[..end], names(&line[end..]));
        if let Some(excluded) = pattern.strip_prefix('!') {
            ensure!(host == Host::GitLab, "GitHub does not read `!`");
            (pattern, rule.owners) = (excluded, None);
        } else if named.is_empty() {
            let is_bare = words(&line[end..]).next().is_none();
            ensure!(is_bare || host == Host::GitLab, "an owner is an @name or an e-mail address");
        } else {
            rule.owners = Some(self.list(named));
        }
        let add = |glob| self.rules.add(glob, rule).map_err(|_| anyhow!("it is no valid pattern"));
        globs_of(pattern, host).into_iter().try_for_each(add)
    }

    /// A path's owners, sorted and joined by spaces.
    pub(crate) fn of(&self, path: &str) -> String {
        let owners = Vec::from_iter(self.all_of(path));
        if owners.is_empty() { "(no owner)".into() } else { owners.join(" ") }
    }

    pub(crate) fn gives(&self, owner: &str, path: &str) -> bool {
        self.all_of(path).iter().any(|known| is_same(known, owner))
    }

    pub(crate) fn knows(&self, owner: &str) -> bool {
        let used: HashSet<_> = self.rules.values().filter_map(|rule| rule.owners).collect();
        used.into_iter().flat_map(|list| &self.lists[list]).any(|known| is_same(known, owner))
    }

    /// The owners of the last rule that matches, in each section that does not exclude the path.
    fn all_of(&self, path: &str) -> BTreeSet<&str> {
        let mut by_section = HashMap::default();
        for rule in self.rules.matching(path) {
            let owners = by_section.entry(rule.section).or_insert(rule.owners);
            *owners = rule.owners.and(*owners);
        }
        let lists = by_section.into_values().flatten();
        lists.flat_map(|list| &self.lists[list]).map(String::as_str).collect()
    }
}

fn is_same(one: &str, other: &str) -> bool {
    one.trim_start_matches('@').eq_ignore_ascii_case(other.trim_start_matches('@'))
}

/// The name and the rest of `[Name] @owner`, `^[Name]` or `[Name][2]`, but not of `[id].js`.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start_matches('^').strip_prefix('[')?.split_once(']')?;
    rest.chars()
        .next()
        .is_none_or(|next| next == '[' || next.is_whitespace())
        .then_some((name, rest))
}

/// Those before a comment.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().take_while(|word| !word.starts_with('#'))
}

fn names(text: &str) -> Vec<String> {
    words(text).filter(|word| word.contains('@')).map(String::from).collect()
}

/// As in `.gitignore`, except that brackets are plain text and `docs/*` stops at one level.
fn globs_of(pattern: &str, host: Host) -> Vec<String> {
    let body = with_literal(pattern.trim_end_matches('/'), "[]{}");
    let is_anchored = if host == Host::GitLab { body.starts_with('/') } else { body.contains('/') };
    let anchored =
        if is_anchored { body.trim_start_matches('/').to_owned() } else { format!("**/{body}") };
    match pattern {
        "/" => vec!["**".into()],
        _ if pattern.ends_with('/') => vec![format!("{anchored}/**")],
        _ if pattern.ends_with("/*") => vec![anchored],
        _ => vec![anchored.clone(), format!("{anchored}/**")],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(host: Host, file: &str, cases: &[(&str, &str)]) {
        let (owners, _) = Owners::parse(file, host);
        cases.iter().for_each(|(path, owner)| assert_eq!(owners.of(path), *owner, "{path}"));
    }

    #[test]
    fn the_last_rule_that_matches_wins() {
        check(
            Host::GitHub,
            "# all\n* @all\n*.js\t@web a@example.com # not @this\n/api/ @api\nlib @lib\ndocs/* @docs\n\
             /api/free\nmy\\ app/ @app\n[id].ts @route\n",
            &[
                ("a.php", "@all"),
                ("x/a.js", "@web a@example.com"),
                ("api/x/a.js", "@api"),
                ("x/api/a.php", "@all"),
                ("x/lib/y/a.php", "@lib"),
                ("docs/a.php", "@docs"),
                ("docs/x/a.php", "@all"),
                ("api/free/a.php", "(no owner)"),
                ("my app/a.php", "@app"),
                ("x/[id].ts", "@route"),
                ("x/i.ts", "@all"),
            ],
        );
    }

    #[test]
    fn each_gitlab_section_adds_its_owners() {
        check(
            Host::GitLab,
            "* @all\n[Back end][2] @back\napi/\napi/pay/ @pay\n!api/old.php\n^[Other]\n*.js @web\n",
            &[
                ("api/a.php", "@all @back"),
                ("api/pay/a.js", "@all @pay @web"),
                ("api/old.php", "@all"),
            ],
        );
    }

    #[test]
    fn on_gitlab_only_a_leading_slash_anchors() {
        let file = "api/pay/ @pay\nlib/*.php @lib\n/web/ @web\n";
        let none = "(no owner)";
        check(
            Host::GitHub,
            file,
            &[("api/pay/a.php", "@pay"), ("x/api/pay/a.php", none), ("x/lib/a.php", none)],
        );
        check(
            Host::GitLab,
            file,
            &[
                ("api/pay/a.php", "@pay"),
                ("x/api/pay/a.php", "@pay"),
                ("x/lib/a.php", "@lib"),
                ("x/web/a.php", none),
            ],
        );
    }

    #[test]
    fn what_a_gitlab_section_excludes_stays_out_of_it() {
        let file = "* @all\n!*.js\n/web/ @web\n[Scripts]\n/web/app.js @js\n";
        check(
            Host::GitLab,
            file,
            &[("web/a.js", "(no owner)"), ("web/app.js", "@js"), ("web/a.php", "@web")],
        );
    }

    #[test]
    fn a_bad_line_costs_only_itself() {
        let file = "* @all\nold\\\n!a.php\na.php team\nb.php @b\n";
        check(Host::GitHub, file, &[("a.php", "@all"), ("b.php", "@b")]);
        let (_, problems) = Owners::parse(file, Host::GitHub);
        assert_eq!(Vec::from_iter(problems.iter().map(|(line, _)| *line)), [2, 3, 4]);
    }
}
