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
}

struct About {
    name: &'static str,
    cwe: u32,
    topic: Topic,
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
                topic: Topic::Sql,
                weakness: "SQL injection",
                sink: "the text of a database query",
                remedy: "bind the value as a parameter, or choose from a fixed list",
            },
            Kind::Command => About {
                name: "command",
                cwe: 78,
                topic: Topic::Commands,
                weakness: "command injection",
                sink: "a command",
                remedy: "run a fixed program without a shell, and pass the value as one argument",
            },
            Kind::Code => About {
                name: "code",
                cwe: 94,
                topic: Topic::Evaluation,
                weakness: "code or template injection",
                sink: "code or a template that is evaluated",
                remedy: "evaluate only fixed text, and hand it the value as data",
            },
            Kind::Deserialisation => About {
                name: "deserialisation",
                cwe: 502,
                topic: Topic::Deserialisation,
                weakness: "unsafe deserialisation",
                sink: "a deserialiser",
                remedy: "use a format that holds only data, such as JSON",
            },
            Kind::Path => About {
                name: "path",
                cwe: 22,
                topic: Topic::Files,
                weakness: "path traversal",
                sink: "a file's path",
                remedy: "keep only the file's name, or check that the resolved path stays in its folder",
            },
            Kind::Request => About {
                name: "request",
                cwe: 918,
                topic: Topic::Outbound,
                weakness: "server-side request forgery",
                sink: "the address of an outbound request",
                remedy: "fix the scheme and the host, or choose the host from a fixed list",
            },
            Kind::Xml => About {
                name: "xml",
                cwe: 611,
                topic: Topic::Xml,
                weakness: "XML injection or external entities",
                sink: "an XML parser or query",
                remedy: "switch off external entities, and pass values to a query as variables",
            },
            Kind::Html => About {
                name: "html",
                cwe: 79,
                topic: Topic::Html,
                weakness: "cross-site scripting",
                sink: "HTML that is not escaped",
                remedy: "escape the value for HTML, or render it through a template that does",
            },
            Kind::Redirect => About {
                name: "redirect",
                cwe: 601,
                topic: Topic::Redirects,
                weakness: "open redirect",
                sink: "the target of a redirect",
                remedy: "redirect only to a local path, or choose the target from a fixed list",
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

    pub(crate) fn topic(self) -> Topic {
        self.about().topic
    }

    pub(crate) fn weakness(self) -> &'static str {
        self.about().weakness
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
pub(crate) struct Kinds(u16);

impl Kinds {
    pub(super) const NONE: Kinds = Kinds(0);
    pub(super) const ALL: Kinds = Kinds((1 << Kind::ALL.len()) - 1);
    /// Those in which only the start of the text, its scheme and host, matters.
    pub(super) const ADDRESSES: Kinds =
        Kinds(1 << Kind::Request as u16 | 1 << Kind::Redirect as u16);

    pub(super) fn all() -> Kinds {
        Kinds::ALL
    }

    pub(super) fn has(self, kind: Kind) -> bool {
        self.0 & Kinds::from(kind).0 != 0
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Kinds {
        Kinds(1 << kind as u16)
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
