//! What a commit's message says that it does.

use regex::bytes::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    /// It names a vulnerability or a kind of one.
    Security,
    /// It speaks of a defence, such as escaping or a permission check.
    Hardening,
    BugFix,
    Other,
}

const SECURITY: &str = r"cve-\d{4} | ghsa- | vulnerab | \b(?:xss|xxe|ssrf|rce|lfi|rfi|sqli|re?dos|idor|exploit\w*)\b
    | (?:sql|code|command|shell|header|html|script|ldap|template|object|csv|crlf|xml|log)[\ _-]injection
    | cross.site | (?:path|directory).traversal | zip.?slip | open.redirect | denial.of.service
    | \b(?:csrf|xsrf)\b | prototype.pollution | request.smuggling | session.fixation | timing.attack
    | privilege.escalation | (?:remote|arbitrary)\ (?:code|command|file) | (?:information|path).(?:disclosure|leak)
    | security[\ :_-]+(?:fix|issue|bug|hole|flaw|problem|patch|risk|advisor|breach|report|\d)
    | fix\w*\ (?:\w+\ ){0,2}security\b | ^security: | \bhuntr\b | hackerone | \b(?:attackers?|malicious)\b";
const HARDENING: &str = r"\b(?:escap|saniti[sz]|harden|insecure|unsafe|secur|bypass|unauthori[sz]ed|permission|whitelist
    |blacklist|allowlist|validat|overflow|infinite.loop|untrusted|access.(?:check|control)|authenticat|authori[sz])";
const BUG_FIX: &str =
    r"\b(?:fix|bug|crash|regression|hotfix|npe|broken|incorrect|wrong|prevent|avoid)";

pub(super) struct Classifier(Vec<(Purpose, Regex)>);

impl Classifier {
    pub(super) fn new() -> Result<Classifier, regex::Error> {
        let patterns = [
            (Purpose::Security, SECURITY),
            (Purpose::Hardening, HARDENING),
            (Purpose::BugFix, BUG_FIX),
        ];
        let compile = |(purpose, pattern)| Ok((purpose, Regex::new(&format!("(?x-u){pattern}"))?));
        patterns.into_iter().map(compile).collect::<Result<_, _>>().map(Classifier)
    }

    pub(super) fn purpose(&self, message: &str) -> Purpose {
        // Past this lie squashed logs and release notes, which speak of other changes.
        let start = message.as_bytes()[..message.len().min(600)].to_ascii_lowercase();
        let found = self.0.iter().find(|(_, pattern)| pattern.is_match(&start));
        found.map_or(Purpose::Other, |&(purpose, _)| purpose)
    }
}

#[test]
fn purposes() {
    let classifier = Classifier::new().unwrap();
    for (message, purpose) in [
        ("Fix XSS in the search box", Purpose::Security),
        ("Limit part count\n\nThis is CVE-2030-1234.", Purpose::Security),
        ("[SECURITY-12] Check the owner", Purpose::Security),
        ("Escape the title", Purpose::Hardening),
        ("Use dependency injection for the source", Purpose::Other),
        ("Fixed a crash", Purpose::BugFix),
        ("Add a prefix", Purpose::Other),
    ] {
        assert_eq!(classifier.purpose(message), purpose, "{message}");
    }
}
