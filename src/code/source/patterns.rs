//! Thousands of globs, matched against thousands of paths.
//!
//! One automaton for them all can take gigabytes. Here each glob is filed under a folder or file
//! name that it spells out, and is tried only on the paths that have that name.

use foldhash::HashMap;

/// Globs, each with what it says of the paths that it matches.
pub(crate) struct Patterns<T> {
    rules: Vec<(String, T)>,
    /// Places in `rules`. Globs that spell out no name are under "".
    by_name: HashMap<String, Vec<usize>>,
}

impl<T> Default for Patterns<T> {
    fn default() -> Self {
        Patterns { rules: Vec::new(), by_name: HashMap::default() }
    }
}

impl<T> Patterns<T> {
    /// The glob is for a whole path from the root.
    pub(crate) fn add(&mut self, glob: String, value: T) -> Result<(), fast_glob::Error> {
        fast_glob::validate(&glob)?;
        let names = glob.split('/').take_while(|name| !name.contains(['[', '{']));
        let spelt_out = names.filter(|name| !name.contains(['*', '?', '\\']));
        let rarest = spelt_out.min_by_key(|&name| self.by_name.get(name).map_or(0, Vec::len));
        self.by_name.entry(rarest.unwrap_or("").into()).or_default().push(self.rules.len());
        // A leading `!` would negate the glob.
        self.rules.push((if glob.starts_with('!') { format!("\\{glob}") } else { glob }, value));
        Ok(())
    }

    /// The values of the globs that match, the last one that was added first.
    pub(crate) fn matching(&self, path: &str) -> impl Iterator<Item = &T> {
        let filed = path.split('/').chain([""]).filter_map(|name| self.by_name.get(name));
        let mut places: Vec<_> = filed.flatten().copied().collect();
        places.sort_unstable();
        places.dedup();
        let rules = places.into_iter().rev().map(|place| &self.rules[place]);
        rules.filter(move |(glob, _)| fast_glob::glob_match(glob, path)).map(|(_, value)| value)
    }

    pub(crate) fn is_match(&self, path: &str) -> bool {
        self.matching(path).next().is_some()
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.rules.iter().map(|(_, value)| value)
    }
}

/// The pattern with each of `marks` as plain text, whether or not it was escaped already.
pub(crate) fn with_literal(pattern: &str, marks: &str) -> String {
    marks.chars().fold(pattern.to_owned(), |pattern, mark| {
        let escaped = format!("\\{mark}");
        pattern.replace(&escaped, &mark.to_string()).replace(mark, &escaped)
    })
}
