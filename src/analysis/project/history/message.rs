//! What a commit's message says that it does.

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Purpose {
    /// It names a vulnerability or a kind of one.
    Security,
    /// It speaks of a defence, such as escaping or a permission check.
    Hardening,
    BugFix,
    Other,
}

/// Past this lie squashed logs and release notes, which speak of other changes.
const MAX_MESSAGE_BYTES: usize = 600;

const SECURITY: &str = r"cve-\d{4} | ghsa- | vulnerab | \b(?:xss|xxe|ssrf|rce|lfi|rfi|sqli|re?dos|idor|exploit\w*)\b
    | (?:sql|code|command|shell|header|html|script|ldap|template|object|csv|crlf|xml|log)[\ _-]injection
    | cross.site | (?:path|directory).traversal | zip.?slip | open.redirect | denial.of.service
    | (?:fix|prevent|missing|protect|against).{0,30}[cx]srf | [cx]srf.{0,20}(?:fix|attack|issue|bug|protect)
    | prototype.pollution | request.smuggling | session.fixation | timing.attack
    | auth\w*.bypass | bypass\w*\ (?:of\ |the\ )?auth | privilege.escalation
    | (?:remote|arbitrary)\ (?:code|command|file) | (?:information|path).(?:disclosure|leak)
    | security[\ :_-]+(?:fix|issue|bug|hole|flaw|problem|patch|risk|advisor|breach|report|\d)
    | fix\w*\ (?:\w+\ ){0,2}security\b | ^security: | \bhuntr\b | hackerone | \b(?:attackers?|malicious)\b";
const HARDENING: &str = r"\b(?:[cx]srf|escap|saniti[sz]|harden|insecure|unsafe|secur|bypass|unauthori[sz]ed|permission|whitelist
    |blacklist|allowlist|validat|overflow|infinite.loop|untrusted|access.(?:check|control)|authenticat|authori[sz])";
const BUG_FIX: &str =
    r"\b(?:fix|bug|crash|regression|hotfix|npe|broken|incorrect|wrong|prevent|avoid)";

/// What a commit about security may be about, with the parts of words that say so.
pub(crate) const SUBJECTS: [(&str, &str); 13] = [
    ("scripting", "xss script escap html"),
    ("sql", "sql"),
    ("execution", "command shell execut eval sandbox expression"),
    ("deserialisation", "serializ serialis pollution gadget"),
    ("xml", "xxe xml"),
    ("paths", "traversal upload zip symlink director filename"),
    ("forgery", "csrf xsrf forgery"),
    ("redirects", "ssrf redirect"),
    ("access", "permission authoriz authoris privilege access idor"),
    ("sessions", "authentic session password login cookie"),
    ("cryptography", "crypt tls ssl certificate timing random signature"),
    ("leaks", "leak disclos sensitive expos"),
    ("exhaustion", "dos denial overflow infinite memory smuggl"),
];

/// Some of the [`SUBJECTS`], with a bit for each.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct SubjectSet(u16);

impl SubjectSet {
    fn named_in(message: &[u8]) -> SubjectSet {
        let is_named = |part: &str| memchr::memmem::find(message, part.as_bytes()).is_some();
        let named = (0..).zip(SUBJECTS).filter(|(_, (_, parts))| parts.split(' ').any(is_named));
        SubjectSet(named.map(|(place, _)| 1 << place).sum())
    }

    /// Where they are in [`SUBJECTS`].
    pub(super) fn places(self) -> impl Iterator<Item = usize> {
        (0..SUBJECTS.len()).filter(move |place| self.0 >> place & 1 == 1)
    }
}

/// The first pattern that a message matches gives its purpose.
pub(crate) struct Classifier(Vec<(Purpose, Regex)>);

impl Classifier {
    pub(crate) fn new() -> Result<Classifier, regex::Error> {
        let patterns = [
            (Purpose::Security, SECURITY),
            (Purpose::Hardening, HARDENING),
            (Purpose::BugFix, BUG_FIX),
        ];
        let compile = |(purpose, pattern)| Ok((purpose, Regex::new(&format!("(?x-u){pattern}"))?));
        patterns.into_iter().map(compile).collect::<Result<_, _>>().map(Classifier)
    }

    pub(crate) fn purpose(&self, message: &str) -> Purpose {
        self.classify(message).0
    }

    /// Only a message about security has subjects.
    pub(super) fn classify(&self, message: &str) -> (Purpose, SubjectSet) {
        let start = message.as_bytes()[..message.len().min(MAX_MESSAGE_BYTES)].to_ascii_lowercase();
        let found = self.0.iter().find(|(_, pattern)| pattern.is_match(&start));
        let purpose = found.map_or(Purpose::Other, |&(purpose, _)| purpose);
        match purpose {
            Purpose::Security | Purpose::Hardening => (purpose, SubjectSet::named_in(&start)),
            Purpose::BugFix | Purpose::Other => (purpose, SubjectSet::default()),
        }
    }
}

#[test]
fn purposes() {
    let classifier = Classifier::new().unwrap();
    for (message, purpose) in [
        ("Fix XSS in the search box", Purpose::Security),
        ("Limit part count\n\nThis is CVE-2030-1234.", Purpose::Security),
        ("[SECURITY-12] Check the owner", Purpose::Security),
        ("Add CSRF protection to the form", Purpose::Security),
        ("Upgrade the CSRF library", Purpose::Hardening),
        ("Fix authentication bypass", Purpose::Security),
        ("Escape the title", Purpose::Hardening),
        ("Use dependency injection for the source", Purpose::Other),
        ("Fixed a crash", Purpose::BugFix),
        ("Add a prefix", Purpose::Other),
    ] {
        assert_eq!(classifier.classify(message).0, purpose, "{message}");
    }
    let subjects = |message| -> Vec<_> {
        classifier.classify(message).1.places().map(|place| SUBJECTS[place].0).collect()
    };
    assert_eq!(subjects("Fix SQL injection and XSS"), ["scripting", "sql"]);
    assert!(subjects("Tidy the SQL").is_empty());
}
