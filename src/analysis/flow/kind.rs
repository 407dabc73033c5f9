//! The kinds of dangerous use that input can reach.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::code::lang::Topic;

#[derive(
    Clone,
    Copy,
    Debug,
    Deserialize,
    Eq,
    Hash,
    Ord,
    PartialEq,
    PartialOrd,
    Serialize,
    clap::ValueEnum,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// The text of a database query
    Sql,
    /// A command of the operating system
    Command,
    /// Code or a template that is evaluated
    Code,
    /// A deserialiser that builds any object
    #[serde(alias = "deserialization")]
    #[value(alias = "deserialization")]
    Deserialisation,
    /// The path of a file
    Path,
    /// The address of an outbound request
    Request,
    /// An XML parser that may load entities, or an XPath query
    Xml,
    /// HTML that is not escaped
    Html,
    /// The target of a redirect
    Redirect,
    /// A NoSQL filter, which takes an object's keys for operators
    Nosql,
    /// The fields of a record, all at once
    Assignment,
    /// The keys that lead to an object's prototype
    Prototype,
    /// A regular expression that backtracks
    Regex,
    /// A comparison with a secret that takes variable time
    Timing,
    /// The origins that may read a response with credentials
    Origin,
    /// A secret that is made of predictable random values
    Random,
    /// A log or a response that holds a secret
    Secret,
}

struct About {
    name: &'static str,
    cwe: u32,
    topic: Option<Topic>,
    weakness: &'static str,
    sink: &'static str,
    remedy: &'static str,
}

impl Kind {
    pub(crate) const ALL: [Kind; Kind::VARIANTS.len()] =
        *Kind::VARIANTS.first_chunk().expect("it has that length");

    fn about(self) -> About {
        match self {
            Kind::Sql => About {
                name: "sql",
                cwe: 89,
                topic: Some(Topic::Sql),
                weakness: "SQL injection",
                sink: "the text of a database query",
                remedy: "bind the value as a parameter, or choose from a fixed list",
            },
            Kind::Command => About {
                name: "command",
                cwe: 78,
                topic: Some(Topic::Commands),
                weakness: "command injection",
                sink: "a command",
                remedy: "run a fixed program without a shell, and pass the value as one argument",
            },
            Kind::Code => About {
                name: "code",
                cwe: 94,
                topic: Some(Topic::Evaluation),
                weakness: "code or template injection",
                sink: "code or a template that is evaluated",
                remedy: "evaluate only fixed text, and hand it the value as data",
            },
            Kind::Deserialisation => About {
                name: "deserialisation",
                cwe: 502,
                topic: Some(Topic::Deserialisation),
                weakness: "unsafe deserialisation",
                sink: "a deserialiser",
                remedy: "use a format that holds only data, such as JSON",
            },
            Kind::Path => About {
                name: "path",
                cwe: 22,
                topic: Some(Topic::Files),
                weakness: "path traversal",
                sink: "a file's path",
                remedy: "keep only the file's name, or check that the resolved path stays in its folder",
            },
            Kind::Request => About {
                name: "request",
                cwe: 918,
                topic: Some(Topic::Outbound),
                weakness: "server-side request forgery",
                sink: "the address of an outbound request",
                remedy: "fix the scheme and the host, or choose the host from a fixed list",
            },
            Kind::Xml => About {
                name: "xml",
                cwe: 611,
                topic: Some(Topic::Xml),
                weakness: "XML injection or external entities",
                sink: "an XML parser or query",
                remedy: "switch off external entities, and pass values to a query as variables",
            },
            Kind::Html => About {
                name: "html",
                cwe: 79,
                topic: Some(Topic::Html),
                weakness: "cross-site scripting",
                sink: "HTML that is not escaped",
                remedy: "escape the value for HTML, or render it through a template that does",
            },
            Kind::Redirect => About {
                name: "redirect",
                cwe: 601,
                topic: Some(Topic::Redirects),
                weakness: "open redirect",
                sink: "the target of a redirect",
                remedy: "redirect only to a local path, or choose the target from a fixed list",
            },
            Kind::Nosql => About {
                name: "nosql",
                cwe: 943,
                topic: None,
                weakness: "NoSQL injection",
                sink: "a filter that takes operators",
                remedy: "make sure that the value is a string, or compare it with $eq",
            },
            Kind::Assignment => About {
                name: "assignment",
                cwe: 915,
                topic: None,
                weakness: "mass assignment",
                sink: "any field of a record",
                remedy: "copy only the fields that the caller may set",
            },
            Kind::Prototype => About {
                name: "prototype",
                cwe: 1321,
                topic: None,
                weakness: "prototype pollution",
                sink: "the keys of a nested assignment",
                remedy: "refuse the keys __proto__, constructor and prototype",
            },
            Kind::Regex => About {
                name: "regex",
                cwe: 1333,
                topic: None,
                weakness: "denial of service by a regular expression",
                sink: "a regular expression that backtracks",
                remedy: "write the pattern so that no text matches it in two ways",
            },
            Kind::Timing => About {
                name: "timing",
                cwe: 208,
                topic: None,
                weakness: "timing leak",
                sink: "a comparison with a secret in variable time",
                remedy: "compare in constant time",
            },
            Kind::Origin => About {
                name: "origin",
                cwe: 942,
                topic: None,
                weakness: "permissive CORS",
                sink: "the origin that may read a response with credentials",
                remedy: "choose the origin from a fixed list",
            },
            Kind::Random => About {
                name: "random",
                cwe: 338,
                topic: None,
                weakness: "weak randomness",
                sink: "a secret",
                remedy: "take the value from a cryptographic generator",
            },
            Kind::Secret => About {
                name: "secret",
                cwe: 532,
                topic: None,
                weakness: "exposure of a secret",
                sink: "a log or a response",
                remedy: "leave the secret out, or mask it",
            },
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.about().name
    }

    pub(crate) fn cwe_number(self) -> u32 {
        self.about().cwe
    }

    pub(crate) fn cwe(self) -> String {
        format!("CWE-{}", self.about().cwe)
    }

    pub(crate) fn topic(self) -> Option<Topic> {
        self.about().topic
    }

    pub(crate) fn weakness(self) -> &'static str {
        self.about().weakness
    }

    /// What starts a flow of this kind.
    pub(crate) fn source(self) -> &'static str {
        match self {
            Kind::Random => "a predictable random value",
            Kind::Secret => "a secret",
            _ => "request input",
        }
    }

    /// Whether its sinks read text as syntax. The models know only these.
    pub(crate) fn is_injection(self) -> bool {
        self.topic().is_some()
    }

    /// Completes "request input reaches ...".
    pub(crate) fn sink(self) -> &'static str {
        self.about().sink
    }

    /// What to do about such a flow.
    pub(crate) fn remedy(self) -> &'static str {
        self.about().remedy
    }
}

/// A set of kinds.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq)]
#[serde(from = "Vec<Kind>")]
pub(crate) struct Kinds(u32);

impl Kinds {
    pub(super) const NONE: Kinds = Kinds(0);
    /// All that input can harm. No defence against those makes a random value less predictable.
    pub(super) const ALL: Kinds = Kinds((1 << Kind::Random as u32) - 1);
    /// Those that need input with parts of its sender's choice, which a string has not.
    pub(super) const STRUCTURES: Kinds =
        Kinds(1 << Kind::Nosql as u32 | 1 << Kind::Assignment as u32);
    /// Those in which only the start of the text, its scheme and host, matters.
    pub(super) const ADDRESSES: Kinds =
        Kinds(1 << Kind::Request as u32 | 1 << Kind::Redirect as u32);

    pub(super) fn all() -> Kinds {
        Kinds::ALL
    }

    pub(super) const fn without(self, kind: Kind) -> Kinds {
        Kinds(self.0 & !(1 << kind as u32))
    }

    pub(super) fn has(self, kind: Kind) -> bool {
        self.0 & Kinds::from(kind).0 != 0
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Kinds {
        Kinds(1 << kind as u32)
    }
}

impl From<Vec<Kind>> for Kinds {
    fn from(kinds: Vec<Kind>) -> Kinds {
        kinds.into_iter().fold(Kinds::NONE, |all, kind| all | kind.into())
    }
}

impl std::ops::BitOr for Kinds {
    type Output = Kinds;
    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Kinds {
    type Output = Kinds;
    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl std::ops::Not for Kinds {
    type Output = Kinds;
    fn not(self) -> Kinds {
        Kinds(!self.0 & Kinds::ALL.0)
    }
}
