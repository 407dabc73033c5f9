//! Who owns a path, by a CODEOWNERS file as GitHub and GitLab read it.

use anyhow::{Context, Result, anyhow};
use globset::{GlobBuilder, GlobSet};

use crate::source::{Tree, decode};

/// The first of these that exists counts.
pub(crate) const OWNERS_FILES: [&str; 4] =
    [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

pub(crate) struct Owners {
    globs: GlobSet,
    /// One for each glob.
    rules: Vec<Rule>,
}

struct Rule {
    /// In GitLab, each `[section]` gives a path owners of its own.
    section: String,
    owners: Vec<String>,
}

impl Owners {
    pub(crate) fn load(tree: &Tree) -> Result<Option<Owners>> {
        let Some(entry) = OWNERS_FILES.iter().find_map(|path| tree.entry(path)) else {
            return Ok(None);
        };
        let path = &entry.path;
        let bytes = tree.read(entry).map_err(|skip| anyhow!("cannot read {path}: {skip}"))?;
        Owners::parse(&decode(&bytes)).map(Some).with_context(|| format!("in {path}"))
    }

    fn parse(text: &str) -> Result<Owners> {
        let (mut globs, mut rules) = (GlobSet::builder(), Vec::new());
        let (mut section, mut defaults) = (String::new(), Vec::new());
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if let Some((name, rest)) = heading(line) {
                (section, defaults) = (name.to_lowercase(), names(rest));
                continue;
            }
            let ends_pattern =
                |&(at, it): &(usize, char)| it.is_whitespace() && !line[..at].ends_with('\\');
            let end = line.char_indices().find(ends_pattern).map_or(line.len(), |(at, _)| at);
            let (pattern, named) = (&line[..end], names(&line[end..]));
            let (pattern, owners) = match pattern.strip_prefix('!') {
                Some(excluded) => (excluded, Vec::new()),
                None => (pattern, if named.is_empty() { defaults.clone() } else { named }),
            };
            for glob in globs_of(pattern) {
                let glob =
                    GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build();
                globs.add(glob.map_err(|error| anyhow!("line {number}: {}", error.kind()))?);
                rules.push(Rule { section: section.clone(), owners: owners.clone() });
            }
        }
        Ok(Owners { globs: globs.build()?, rules })
    }

    /// A path's owners, sorted and joined by spaces.
    pub(crate) fn of(&self, path: &str) -> String {
        let mut owners = self.all_of(path);
        owners.sort_unstable();
        owners.dedup();
        if owners.is_empty() { "(no owner)".into() } else { owners.join(" ") }
    }

    pub(crate) fn gives(&self, owner: &str, path: &str) -> bool {
        self.all_of(path).iter().any(|known| is_same(known, owner))
    }

    pub(crate) fn knows(&self, owner: &str) -> bool {
        self.rules.iter().flat_map(|rule| &rule.owners).any(|known| is_same(known, owner))
    }

    /// The owners of the last rule that matches in each section.
    fn all_of(&self, path: &str) -> Vec<&str> {
        let (mut sections, mut owners) = (Vec::new(), Vec::new());
        for rule in self.globs.matches(path).into_iter().rev().map(|place| &self.rules[place]) {
            if !sections.contains(&&rule.section) {
                sections.push(&rule.section);
                owners.extend(rule.owners.iter().map(String::as_str));
            }
        }
        owners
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

fn names(text: &str) -> Vec<String> {
    let words = text.split_whitespace().take_while(|word| !word.starts_with('#'));
    words.filter(|word| word.contains('@')).map(String::from).collect()
}

/// As in `.gitignore`, except that brackets are plain text and `docs/*` stops at one level.
fn globs_of(pattern: &str) -> Vec<String> {
    let literal = |pattern: String, mark: char| {
        pattern.replace(&format!("\\{mark}"), &mark.to_string()).replace(mark, &format!("\\{mark}"))
    };
    let body = "[]{}".chars().fold(pattern.trim_end_matches('/').to_owned(), literal);
    let anchored = match body.contains('/') {
        true => body.trim_start_matches('/').to_owned(),
        false => format!("**/{body}"),
    };
    match pattern {
        "/" => vec!["**".into()],
        _ if pattern.ends_with('/') => vec![format!("{anchored}/**")],
        _ if pattern.ends_with("/*") => vec![anchored],
        _ => vec![format!("{anchored}/**"), anchored],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(file: &str, cases: &[(&str, &str)]) {
        let owners = Owners::parse(file).unwrap();
        cases.iter().for_each(|(path, owner)| assert_eq!(owners.of(path), *owner, "{path}"));
    }

    #[test]
    fn the_last_rule_that_matches_wins() {
        check(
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
            "* @all\n[Back end][2] @back\napi/\napi/pay/ @pay\n!api/old.php\n^[Other]\n*.js @web\n",
            &[
                ("api/a.php", "@all @back"),
                ("api/pay/a.js", "@all @pay @web"),
                ("api/old.php", "@all"),
            ],
        );
    }
}
