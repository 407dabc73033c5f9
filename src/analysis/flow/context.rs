//! Where in a query, a command or a page a value lands. An escape protects only some such places.

use serde::Deserialize;

use super::kind::{Kind, Kinds};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Context {
    SqlBare,
    SqlQuoted,
    ShellBare,
    ShellQuoted,
    HtmlText,
    /// Inside the quotes of an attribute.
    HtmlAttribute,
    /// Inside a tag, and outside quotes.
    HtmlTag,
    /// At the start of a link's address.
    HtmlUrl,
    /// In a script and outside its strings.
    HtmlScript,
    HtmlScriptString,
    /// In an attribute such as `onclick`, which is decoded before it runs.
    HtmlHandler,
    /// No markup precedes it, as far as its own string shows.
    #[serde(skip)]
    HtmlStart,
}

/// A set of contexts.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(from = "Vec<Context>")]
pub(crate) struct Contexts(u16);

/// Each kind that has contexts, with the one in which a string starts, and all of them.
const GROUPS: [(Kind, Context, u16); 3] = [
    (Kind::Sql, Context::SqlBare, 0b11),
    (Kind::Command, Context::ShellBare, 0b11 << Context::ShellBare as u16),
    (Kind::Html, Context::HtmlStart, 0xff << Context::HtmlText as u16),
];

impl Contexts {
    pub(super) const NONE: Contexts = Contexts(0);
    /// Where a value lands that is a whole string.
    pub(super) const START: Contexts =
        Contexts(1 << GROUPS[0].1 as u16 | 1 << GROUPS[1].1 as u16 | 1 << GROUPS[2].1 as u16);

    pub(super) fn of(kinds: Kinds) -> Contexts {
        Contexts(GROUPS.iter().filter(|it| kinds.has(it.0)).fold(0, |all, it| all | it.2))
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Where a value lands once its string is put at `outer`.
    pub(super) fn within(self, outer: Contexts) -> Contexts {
        let moved = GROUPS.iter().filter(|it| self.0 & Contexts::from(it.1).0 != 0);
        moved.fold(self, |all, &(_, start, group)| {
            all & !Contexts::from(start) | outer & Contexts(group)
        })
    }
}

impl From<Context> for Contexts {
    fn from(context: Context) -> Contexts {
        Contexts(1 << context as u16)
    }
}

impl From<Vec<Context>> for Contexts {
    fn from(contexts: Vec<Context>) -> Contexts {
        contexts.into_iter().fold(Contexts::NONE, |all, context| all | context.into())
    }
}

impl std::ops::BitOr for Contexts {
    type Output = Contexts;
    fn bitor(self, other: Contexts) -> Contexts {
        Contexts(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Contexts {
    type Output = Contexts;
    fn bitand(self, other: Contexts) -> Contexts {
        Contexts(self.0 & other.0)
    }
}

impl std::ops::Not for Contexts {
    type Output = Contexts;
    fn not(self) -> Contexts {
        Contexts(!self.0)
    }
}

/// What a browser is reading. A byte is the quote that is open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Markup {
    #[default]
    Start,
    Text,
    Tag {
        is_script: bool,
    },
    Attribute(u8, Context),
    Script(Option<u8>),
}

impl Markup {
    pub(super) fn after(mut self, text: &str) -> Markup {
        let bytes = text.as_bytes();
        let has = |at: usize, word: &str| {
            bytes
                .get(at..at + word.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        };
        for (at, &byte) in bytes.iter().enumerate().filter(|it| *it.1 != b'\\') {
            self = match (self, byte) {
                (Markup::Script(_), b'<') if has(at, "</script") => {
                    Markup::Tag { is_script: false }
                }
                (Markup::Script(None), b'"' | b'\'' | b'`') => Markup::Script(Some(byte)),
                (Markup::Script(Some(quote)), _) if byte == quote || byte == b'\n' => {
                    Markup::Script(None)
                }
                (Markup::Script(_), _) => self,
                (Markup::Attribute(quote, _), _) if byte == quote => {
                    Markup::Tag { is_script: false }
                }
                (Markup::Attribute(quote, Context::HtmlUrl), _) => {
                    Markup::Attribute(quote, Context::HtmlAttribute)
                }
                (Markup::Attribute(..), _) => self,
                (Markup::Tag { is_script: true }, b'>') => Markup::Script(None),
                (Markup::Tag { is_script: true }, _) => self,
                // A string may start inside a tag that another one opened.
                (Markup::Start | Markup::Tag { .. }, b'"' | b'\'') => {
                    attribute_before(&text[..at]).map_or(self, |it| Markup::Attribute(byte, it))
                }
                (Markup::Start | Markup::Tag { .. }, b'>') => Markup::Text,
                (_, b'<') if bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic) => {
                    Markup::Tag {
                        is_script: has(at, "<script")
                            && !text[at..].split('>').next().is_some_and(|it| it.contains("src=")),
                    }
                }
                _ => self,
            };
        }
        self
    }

    pub(super) fn context(self) -> Context {
        match self {
            Markup::Start => Context::HtmlStart,
            Markup::Text => Context::HtmlText,
            Markup::Tag { .. } => Context::HtmlTag,
            Markup::Attribute(_, context) => context,
            Markup::Script(None) => Context::HtmlScript,
            Markup::Script(Some(_)) => Context::HtmlScriptString,
        }
    }

    /// The shortest text that leads here.
    pub(super) fn lead_in(self) -> &'static str {
        match self.context() {
            Context::HtmlTag => "<p ",
            Context::HtmlAttribute => "<p a='",
            Context::HtmlUrl => "<a href='",
            Context::HtmlHandler => "<p onclick='",
            Context::HtmlScript => "<script>",
            Context::HtmlScriptString => "<script>'",
            _ => "<p>",
        }
    }
}

/// The context inside a quote that follows this text, if that starts an attribute's value.
fn attribute_before(text: &str) -> Option<Context> {
    let named = text.trim_end_matches(['\\', ' ']).strip_suffix('=')?;
    let name = named.rsplit(|it: char| !it.is_ascii_alphabetic() && it != '-').next()?;
    let is = |known: &str| known.eq_ignore_ascii_case(name);
    match name.get(..2) {
        None if name.is_empty() => None,
        Some(start) if start.eq_ignore_ascii_case("on") => Some(Context::HtmlHandler),
        _ if is("href") || is("formaction") => Some(Context::HtmlUrl),
        _ => Some(Context::HtmlAttribute),
    }
}

/// What the constant text of a string has opened so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reader {
    quote: Option<u8>,
    markup: Markup,
    /// Whether its end is text that was not seen, which may have opened a quote.
    is_lost: bool,
}

impl Reader {
    pub(super) fn read(&mut self, text: &str) {
        for byte in text.bytes().filter(|it| b"'\"".contains(it)) {
            self.quote = match self.quote {
                None => Some(byte),
                open => open.filter(|&open| open != byte),
            };
        }
        self.markup = self.markup.after(text);
        // With no quote open, one at the end shows that an earlier one was missed.
        let end = text.trim_end_matches(['%', '_']);
        self.is_lost =
            self.quote.is_none() && end.ends_with(['\'', '"']) || text.is_empty() && self.is_lost;
    }

    /// A value stands here.
    pub(super) fn skip(&mut self) {
        (self.markup, self.is_lost) = (self.markup.after("x"), true);
    }

    /// Text of which only the start is known stands here.
    pub(super) fn lose(&mut self) {
        *self = Reader { is_lost: true, ..Reader::default() };
    }

    /// Another string stands here.
    pub(super) fn append(&mut self, other: Reader) {
        self.quote = self.quote.xor(other.quote);
        self.markup =
            if other.markup == Markup::Start { self.markup.after("x") } else { other.markup };
        self.is_lost = other.is_lost;
    }

    /// Where what follows lands. `has_text` says that it starts with constant text of its own.
    pub(super) fn contexts(self, has_text: bool) -> Contexts {
        let quoting = match self.quote {
            Some(_) => Contexts::from(Context::SqlQuoted) | Context::ShellQuoted.into(),
            None if self.is_lost && !has_text => Contexts::NONE,
            None => Contexts::from(Context::SqlBare) | Context::ShellBare.into(),
        };
        quoting | self.markup.context().into()
    }
}

#[test]
fn markup_shows_where_a_value_lands() {
    for (text, context) in [
        ("Hello ", Context::HtmlStart),
        ("<p>It's ", Context::HtmlText),
        ("<input value=\\\"", Context::HtmlAttribute),
        (" class='a ", Context::HtmlAttribute),
        ("<td width=", Context::HtmlTag),
        ("<a href=\"", Context::HtmlUrl),
        ("<a href=\"/find?q=", Context::HtmlAttribute),
        ("<a onClick=\"go('", Context::HtmlHandler),
        ("<script type=\"module\">let a = ", Context::HtmlScript),
        ("<script>let a = '<b>", Context::HtmlScriptString),
        ("<script>a('x')</script>", Context::HtmlText),
    ] {
        let markup = Markup::Start.after(text);
        assert_eq!(markup.context(), context, "{text}");
        assert!(
            markup == Markup::Start || Markup::Start.after(markup.lead_in()).context() == context
        );
    }
}
