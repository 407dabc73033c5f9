//! A lexicon of what code deals with. It names the reasons that a reviewer reads.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::ir::last_segment;
use super::word::{Word, WordKind, split_words};

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) enum Topic {
    Input,
    Endpoint,
    Sql,
    Commands,
    Evaluation,
    Files,
    Deserialisation,
    Xml,
    Html,
    Redirects,
    Outbound,
    Permissions,
    Authentication,
    Cryptography,
    Protocol,
    Patterns,
    Escaping,
}

struct Entry {
    topic: Topic,
    /// The name of its feature in a model.
    key: &'static str,
    /// Completes "This code ...".
    does: &'static str,
    /// Completes "names about ...". None if only the catalogue of frameworks can show the topic.
    subject: Option<&'static str>,
    /// Whole names of calls and annotations, without case or punctuation.
    calls: &'static str,
    /// Parts of identifiers, strings and imports.
    parts: &'static str,
}

/// Variables that hold the request.
pub(super) const INPUT_NAMES: &[&str] = &[
    "$_GET",
    "$_POST",
    "$_REQUEST",
    "$_COOKIE",
    "$_FILES",
    "$_SERVER",
    "$HTTP_GET_VARS",
    "$HTTP_POST_VARS",
    "$request",
    "$req",
    "request",
    "req",
];

const ENTRIES: [Entry; 17] = [
    Entry {
        topic: Topic::Input,
        key: "input",
        does: "reads request input",
        subject: None,
        calls: "getparameter getheader getheaders getquerystring getcookies getrequesturi getpathinfo
            getservletpath getremoteaddr getparam getparams getpost getquery getrequest getinput
            getoriginalfilename getclientoriginalname filterinput formvalue postformvalue formfile
            postform urlparam queryparam requestparam pathvariable pathparam requestbody formparam
            queryparameter headerparam getqueryparams getparsedbody getargument shouldbindjson",
        parts: "multipart querystring",
    },
    Entry {
        topic: Topic::Endpoint,
        key: "endpoint",
        does: "handles requests",
        subject: None,
        calls: "requestmapping getmapping postmapping putmapping deletemapping patchmapping route
            restcontroller webservlet webmethod requirepost handlefunc apiview consumes produces",
        parts: "controller servlet endpoint router ajax webhook middleware",
    },
    Entry {
        topic: Topic::Sql,
        key: "sql",
        does: "queries a database",
        subject: Some("databases or directories"),
        calls: "query executequery executeupdate createquery createnativequery preparestatement
            createstatement mysqlquery mysqliquery pgquery dbquery sqlquery whereraw orderbyraw
            selectraw rawquery queryrow querycontext execcontext executemany queryforlist",
        parts: "sql mysql mysqli jdbc pdo sqlite postgre ldap",
    },
    Entry {
        topic: Topic::Commands,
        key: "commands",
        does: "runs commands",
        subject: Some("shells or processes"),
        calls: "exec system shellexec passthru popen procopen processbuilder spawn spawnsync execsync
            execfile checkoutput checkcall commandcontext",
        parts: "shell subprocess sudo bash cmdline",
    },
    Entry {
        topic: Topic::Evaluation,
        key: "evaluation",
        does: "loads or dynamically runs code",
        subject: Some("loading or running code"),
        calls: "eval createfunction calluserfunc forname loadclass defineclass parseexpression
            include includeonce requireonce importmodule runinnewcontext rendertemplatestring",
        parts: "eval sandbox groovy ognl spel jndi classloader",
    },
    Entry {
        topic: Topic::Files,
        key: "files",
        does: "works with files and paths",
        subject: Some("files or archives"),
        calls: "fopen filegetcontents fileputcontents readfile unlink moveuploadedfile mkdir mkdirs
            rmdir opendir scandir realpath fileinputstream fileoutputstream createtempfile sendfile
            getcanonicalpath writefile readfilesync createreadstream createwritestream mkdirall
            openfile removeall extractall extractto getnextentry sendfromdirectory servefile",
        parts: "upload uploaded download filename filepath attachment zip unzip tar archive symlink
            dirname basename",
    },
    Entry {
        topic: Topic::Deserialisation,
        key: "deserialisation",
        does: "deserialises data",
        subject: Some("serialised data"),
        calls: "unserialize readobject objectinputstream deserialize fromxml xmldecoder",
        parts: "unserialize deserialize deserializer pickle yaml unmarshaller",
    },
    Entry {
        topic: Topic::Xml,
        key: "xml",
        does: "processes XML",
        subject: Some("XML"),
        calls: "loadxml simplexmlloadstring newdocumentbuilder newsaxparser createxmlstreamreader
            newtransformer saxreader inputsource domdocument",
        parts: "xml sax xslt xpath dtd etree",
    },
    Entry {
        topic: Topic::Html,
        key: "html",
        does: "writes HTML or other output",
        subject: Some("HTML or other markup"),
        calls: "echo print printf getwriter marksafe markup insertadjacenthtml",
        parts: "html href onclick iframe svg markdown javascript textarea",
    },
    Entry {
        topic: Topic::Redirects,
        key: "redirects",
        does: "redirects or sets headers",
        subject: Some("redirects or origins"),
        calls: "redirect sendredirect header setheader addheader httpresponseredirect",
        parts: "redirect referer referrer cors",
    },
    Entry {
        topic: Topic::Outbound,
        key: "outbound",
        does: "makes outbound requests",
        subject: Some("outbound requests"),
        calls: "curlinit curlexec curlsetopt openconnection urlopen fsockopen httpget httppost
            newrequest resttemplate dial",
        parts: "curl curlopt proxy",
    },
    Entry {
        topic: Topic::Permissions,
        key: "permissions",
        does: "decides who may do what",
        subject: Some("permissions"),
        calls: "checkpermission haspermission isgranted preauthorize secured rolesallowed hasrole
            isadmin can denyaccessunlessgranted loginrequired permissionrequired checkaccess hasaccess",
        parts: "permission perm acl privilege authorize authorized authorization unauthorized
            forbidden denied rbac csrf xsrf nonce",
    },
    Entry {
        topic: Topic::Authentication,
        key: "authentication",
        does: "handles logins, sessions, cookies or secrets",
        subject: Some("logins, sessions, cookies or secrets"),
        calls: "sessionstart setcookie getsession passwordverify passwordhash",
        parts: "password passwd login logout auth authenticate authenticated authentication
            authenticator credential session cookie oauth saml jwt oidc secret principal otp",
    },
    Entry {
        topic: Topic::Cryptography,
        key: "cryptography",
        does: "uses cryptography or random values",
        subject: Some("cryptography"),
        calls: "hashhmac hashequals mtrand uniqid securerandom dofinal",
        parts: "cipher encrypt decrypt crypto hmac digest ssl tls certificate cert keystore salt rsa aes",
    },
    Entry {
        topic: Topic::Protocol,
        key: "protocol",
        does: "parses URLs, protocols or encoded data",
        subject: Some("URLs, protocols or encodings"),
        calls: "parseurl urlparse urldecode readbyte readint readfully",
        parts: "decode decoder uri chunk chunked socket websocket handshake inflate gzip decompress
            mime packet",
    },
    Entry {
        topic: Topic::Patterns,
        key: "patterns",
        does: "matches regular expressions",
        subject: Some("regular expressions"),
        calls: "pregmatch pregmatchall pregreplace matcher mustcompile",
        parts: "regex regexp",
    },
    Entry {
        topic: Topic::Escaping,
        key: "escaping",
        does: "escapes or sanitises data",
        subject: Some("escaping or filtering"),
        calls: "htmlspecialchars htmlentities intval floatval addslashes striptags escapeshellarg
            escapeshellcmd mysqlrealescapestring mysqlirealescapestring urlencode rawurlencode
            encodeuricomponent filtervar parseint parselong atoi",
        parts: "escape escaped esc sanitize sanitized sanitizer sanitise purify xss whitelist blacklist",
    },
];

/// Words of the entries that often mean something else. The model weighs them, and no reason cites them.
const VAGUE_CALLS: &str = "query exec system spawn eval forname include parseexpression echo print
    printf getwriter markup header newrequest dial can getsession matcher intval floatval parseint
    parselong atoi execcontext commandcontext openfile removeall unlink checkoutput checkcall";
const VAGUE_PARTS: &str = "archive proxy chunk digest perm nonce principal svg javascript onclick
    sandbox eval esc denied shell";

/// By their whole names, which a [`Word`] may have cut short.
static TELLING_CALLS: LazyLock<HashMap<&str, Topic>> = LazyLock::new(|| {
    let entries = ENTRIES.iter().filter(|entry| entry.subject.is_some());
    let calls = entries.flat_map(|it| it.calls.split_whitespace().map(|name| (name, it.topic)));
    calls.filter(|(name, _)| VAGUE_CALLS.split_whitespace().all(|it| it != *name)).collect()
});

static TELLING_PARTS: LazyLock<HashMap<Word, Topic>> = LazyLock::new(|| {
    let mut parts = TOPICS.clone();
    split_words(WordKind::Name, VAGUE_PARTS, |word| _ = parts.remove(&word));
    parts.retain(|_, topic| topic.subject().is_some());
    parts
});

static TOPICS: LazyLock<HashMap<Word, Topic>> = LazyLock::new(|| {
    let mut topics = HashMap::default();
    for entry in &ENTRIES {
        for (kind, list) in [(WordKind::Call, entry.calls), (WordKind::Name, entry.parts)] {
            for name in list.split_whitespace() {
                split_words(kind, name, |word| _ = topics.insert(word, entry.topic));
            }
        }
    }
    topics
});

impl Topic {
    pub(crate) const COUNT: usize = ENTRIES.len();

    pub(crate) fn all() -> impl Iterator<Item = Topic> {
        ENTRIES.iter().map(|entry| entry.topic)
    }

    pub(crate) fn of(word: Word) -> Option<Topic> {
        let listed_as = match word.kind() {
            WordKind::Input => return Some(Topic::Input),
            WordKind::Keyword => return None,
            WordKind::Call | WordKind::Annotation | WordKind::TaintedCall => WordKind::Call,
            _ => WordKind::Name,
        };
        TOPICS.get(&word.as_kind(listed_as)).copied()
    }

    /// The topic that a call of this name surely deals with, whoever declares it.
    pub(crate) fn shown_by_call(name: &str) -> Option<Topic> {
        let letters = last_segment(name).chars().filter(char::is_ascii_alphabetic);
        TELLING_CALLS.get(&*letters.map(|it| it.to_ascii_lowercase()).collect::<String>()).copied()
    }

    /// The topic that a part of a name is about. The last such part says most: `sqlEscape` escapes.
    pub(crate) fn named_by(name: &str) -> Option<Topic> {
        let mut topic = None;
        split_words(WordKind::Name, last_segment(name), |word| {
            topic = TELLING_PARTS.get(&word).copied().or(topic);
        });
        topic
    }

    pub(crate) fn subject(self) -> Option<&'static str> {
        ENTRIES[self as usize].subject
    }

    pub(crate) fn key(self) -> &'static str {
        ENTRIES[self as usize].key
    }

    pub(crate) fn does(self) -> &'static str {
        ENTRIES[self as usize].does
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vague_words_are_weighed_and_never_cited() {
        for name in VAGUE_CALLS.split_whitespace() {
            assert!(Topic::of(Word::new(WordKind::Call, name.as_bytes())).is_some(), "{name}");
            assert_eq!(Topic::shown_by_call(name), None);
        }
        for name in VAGUE_PARTS.split_whitespace() {
            assert!(Topic::of(Word::new(WordKind::Name, name.as_bytes())).is_some(), "{name}");
            assert_eq!(Topic::named_by(name), None);
        }
    }

    #[test]
    fn entries_follow_the_enum() {
        assert!(Topic::all().enumerate().all(|(place, topic)| topic as usize == place));
    }
}
