//! Whose work a commit is, going by the scanned commit's `.mailmap` and `.git-blame-ignore-revs`.
//!
//! Git is not asked to apply the mailmap: it would also read the work tree's, and any file that a
//! config names, so one commit's score would differ between clones.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::log::{Log, LogEntry};
use crate::code::git::{Blob, Repo};
use crate::code::lang;
use crate::code::source::{MAX_FILE_BYTES, decode};

#[derive(Clone, Copy)]
pub(super) enum Credit {
    /// With a hash, which only tells people apart.
    Person(u32),
    Bot,
    /// It only repeats another commit, or the project says that it changes nothing of note.
    Ignored,
}

pub(super) struct Credits {
    /// For each of the log's authors.
    by_author: Vec<Credit>,
    ignored: HashSet<String>,
}

impl Credits {
    pub(super) fn at(repo: &Repo, log: &Log, commit: &str) -> Result<Credits> {
        let read = |name| {
            anyhow::Ok(match repo.blob(&format!("{commit}:{name}"), MAX_FILE_BYTES)? {
                Blob::Found(content) => decode(&content).to_lowercase(),
                Blob::TooLarge | Blob::Missing => String::new(),
            })
        };
        let (mailmap, ignored) = (read(".mailmap")?, read(".git-blame-ignore-revs")?);
        let mailmap = Mailmap::parse(&mailmap);
        let mut by_author = vec![Credit::Bot; log.authors.len()];
        for (author, &place) in &log.authors {
            let (name, email) = (author.name.to_lowercase(), author.email.to_lowercase());
            let name = mailmap.name_of(&name, &email);
            if !is_bot(name, &email) {
                by_author[place as usize] = Credit::Person(lang::name_hash(name));
            }
        }
        let ids = ignored.lines().filter_map(|line| line.split('#').next());
        Ok(Credits { by_author, ignored: ids.map(|id| id.trim().to_owned()).collect() })
    }

    pub(super) fn of(&self, entry: &LogEntry) -> Credit {
        match self.ignored.contains(&entry.id) {
            true => Credit::Ignored,
            false => self.by_author[entry.author as usize],
        }
    }
}

/// Proper names, by a commit's address and name. An empty name stands for any.
struct Mailmap<'t>(HashMap<(&'t str, &'t str), &'t str>);

impl<'t> Mailmap<'t> {
    /// A line is `Proper Name <address>`, or `Proper Name <proper address> Name <address>` where
    /// either name may be missing (gitmailmap(5)).
    fn parse(text: &'t str) -> Self {
        let identity = |text: &'t str| {
            let (name, rest) = text.split_once('<')?;
            rest.split_once('>').map(|(email, rest)| (name.trim(), email, rest))
        };
        let mut names = HashMap::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let Some((proper, email, rest)) = identity(line) else { continue };
            let key = identity(rest).map_or((email, ""), |(name, email, _)| (email, name));
            names.extend((!proper.is_empty()).then_some((key, proper)));
        }
        Mailmap(names)
    }

    fn name_of(&self, name: &'t str, email: &'t str) -> &'t str {
        self.0.get(&(email, name)).or_else(|| self.0.get(&(email, ""))).unwrap_or(&name)
    }
}

/// Services whose names do not say "bot", without spaces and punctuation.
const SERVICES: &str = "dependabot dependabotsupport githubaction githubactions gitlabci greenkeeper \
    hostedweblate imgbotapp jenkins jenkinsci precommitci renovate scrutinizerautofixer \
    semanticrelease transifex travisci weblate";

/// Both are in lower case.
fn is_bot(name: &str, email: &str) -> bool {
    let words: Vec<_> =
        name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let says_so = match words[..] {
        // These are surnames.
        [_, .., "le" | "de", "bot"] => false,
        [.., last] => matches!(last, "bot" | "robot"),
        [] => false,
    };
    let joined = words.concat();
    says_so || email.contains("[bot]@") || SERVICES.split(' ').any(|service| service == joined)
}

#[test]
fn a_mailmap_gives_proper_names() {
    let mailmap = Mailmap::parse(
        "# cy <c@x>\nann <a@x>\nann <a@x> <old@x> # moved\nbo <b@x> root <old@x>\n<b@x> <c@x>\nbroken <\n",
    );
    for (name, email, proper) in
        [("a.", "a@x", "ann"), ("a.", "old@x", "ann"), ("root", "old@x", "bo"), ("c.", "c@x", "c.")]
    {
        assert_eq!(mailmap.name_of(name, email), proper);
    }
}

#[test]
fn bots_are_told_from_people() {
    for name in ["dependabot[bot]", "renovate bot", "snyk-bot", "github actions", "weblate"] {
        assert!(is_bot(name, "a@x"), "{name}");
    }
    for name in ["ann talbot", "yann le bot", "bo jenkins", "botond", ""] {
        assert!(!is_bot(name, "a@x"), "{name}");
    }
    assert!(is_bot("helper", "1+helper[bot]@x"));
}
