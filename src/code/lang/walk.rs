//! The one pass over a file's nodes, for every language.

use std::mem::take;

use super::facts::{Count, FileFacts, SyntaxErrors, free_spare_room, name_hash};
use super::grammar::Role;
use super::ignore::Ignore;
use super::imports::Dependency;
use super::lines::{Lines, TokenLines};
use super::naming::{
    Function, {self},
};
use super::span::Bytes;
use super::subtext;
use super::syntax::Syntax;
use super::tokens::{TokenId, Tokens};
use super::tree::Node;
use super::units::{Draft, Units};
use super::word::WordKind;

const MAX_HEADER_BYTES: usize = 2000;
/// Ends each token in the text that is hashed for a fingerprint. UTF-8 never holds this byte.
const TOKEN_END: u8 = 0xff;

/// What to do when the walk leaves a node.
enum Leave {
    Function,
    Class,
    Import,
    /// `level` is that of the unit in which the nesting began.
    Nesting {
        level: usize,
    },
}

/// The index that follows the latest construct of each kind. The walk is in it until then.
#[derive(Default)]
struct Ends {
    comment: u32,
    import: u32,
    parents: u32,
}

struct Walker<'s> {
    syntax: &'s Syntax<'s>,
    tokens: Tokens<'s>,
    /// Keywords and operators, by node kind.
    fixed_tokens: Vec<Option<TokenId>>,
    units: Units<'s>,
    lines: Lines<'s>,
    /// Each with the index at which it is due.
    leaves: Vec<(u32, Leave)>,
    ends: Ends,
    /// The index of the definition of the function that started last.
    latest_function: u32,
    after_string: bool,
    last_token: &'s str,
    /// Those of the comments since that token. They belong to the unit of the next one.
    annotations: String,
    stray_tokens: u32,
    imports: Vec<Dependency>,
    defines: Vec<u32>,
    mentions: Vec<u32>,
    header: String,
    ignores: Vec<Ignore>,
    /// The line of the latest identifier.
    named_line: u32,
}

pub(crate) fn facts(syntax: &Syntax) -> FileFacts {
    let mut facts = walk(syntax, Tokens::for_nodes(syntax.root().after() as usize));
    // A component's markup has no tokens, but a review of the file must lapse when it changes.
    if let Some(script_of) = syntax.language.script_of {
        let blanked =
            syntax.text.bytes().zip(script_of(syntax.text)).filter(|(own, parsed)| own != parsed);
        let markup: Vec<_> = blanked.map(|it| it.0).collect();
        let outside = facts.units.iter().position(|it| it.kind != super::UnitKind::Function);
        if let Some(unit) = facts.units.get_mut(outside.unwrap_or(0)) {
            unit.subtext = super::subtext::extended(unit.subtext, 0, &markup);
        }
    }
    facts
}

/// Without the words, which only the ranking reads.
pub(crate) fn bare_facts(syntax: &Syntax) -> FileFacts {
    walk(syntax, Tokens::without_words())
}

fn walk<'s>(syntax: &'s Syntax<'s>, tokens: Tokens<'s>) -> FileFacts {
    let mut walker = Walker {
        syntax,
        tokens,
        fixed_tokens: vec![None; syntax.grammar.kinds.len()],
        units: Units::new(),
        lines: Lines::of(syntax),
        leaves: Vec::new(),
        ends: Ends::default(),
        latest_function: 0,
        after_string: false,
        last_token: "",
        annotations: String::new(),
        stray_tokens: 0,
        imports: Vec::new(),
        defines: Vec::new(),
        mentions: Vec::new(),
        header: String::new(),
        ignores: Vec::new(),
        named_line: 0,
    };
    for node in syntax.root().subtree().skip(1) {
        walker.leave_nodes_before(node.index);
        walker.enter(node);
    }
    walker.leave_nodes_before(u32::MAX);
    walker.finish()
}

impl<'s> Walker<'s> {
    fn unit(&mut self) -> &mut Draft {
        self.units.current()
    }

    fn is_docstring(&self, node: Node) -> bool {
        node.is_statement() && (self.syntax.language.is_docstring)(node)
    }

    fn count(&mut self, count: Count) {
        self.unit().counts[count] += 1;
    }

    fn enter(&mut self, node: Node<'s>) {
        let role = node.role();
        self.lines.advance_to(node.start());
        if node.index < self.ends.comment {
            return;
        }
        if role == Role::Comment || self.is_docstring(node) {
            self.ends.comment = node.after();
            return self.comment(node);
        }
        if node.is_leaf() {
            return self.token(node);
        }
        if node.index < self.ends.import {
            return;
        }
        let is_statement = node.is_statement();
        if is_statement {
            if subtext::is_ended_by_line_break(take(&mut self.last_token)) {
                self.add_subtext(";");
            }
            self.units.cut_long_piece();
        }
        if role != Role::None
            && !self.starts_latest_function(node)
            && let Some(function) = naming::function_at(node, self.units.in_function())
        {
            self.open_function(function);
        }
        if is_statement {
            self.count(Count::Statements);
        }
        if node.parent().role() == Role::Quoted && role != Role::Quoted {
            self.count(Count::Joins);
        }
        self.construct(node);
    }

    /// A function is opened at its first decorator or at its binding, and must not open again.
    fn starts_latest_function(&self, node: Node) -> bool {
        node.index == self.latest_function
            || node.role() == Role::Annotation && node.index < self.latest_function
    }

    fn construct(&mut self, node: Node<'s>) {
        match node.role() {
            Role::Import => self.open_import(node),
            Role::Class => self.open_class(node),
            Role::Parents => self.ends.parents = node.after(),
            Role::Annotation => {
                let name = naming::callee(node).map_or("", Node::text);
                self.derive(WordKind::Annotation, name);
            }
            Role::If | Role::Loop | Role::Catch | Role::Switch => self.open_branch(node),
            Role::Call | Role::Builtin => self.open_call(node),
            Role::Assignment => self.count(Count::Assignments),
            Role::Indented => {
                // No token says where such a block ends.
                let statements = node.children().filter(|child| !self.is_docstring(*child)).count();
                self.unit().spelling.extend((statements as u32).to_le_bytes());
            }
            Role::Decision => self.count(Count::Decisions),
            Role::Return => self.count(Count::Returns),
            Role::Throw => self.count(Count::Throws),
            Role::Index => self.count(Count::Indexes),
            Role::Cast => self.count(Count::Casts),
            _ => {}
        }
    }

    fn add_subtext(&mut self, text: &str) {
        let unit = self.unit();
        unit.subtext = subtext::extended(unit.subtext, unit.written.len(), text.as_bytes());
    }

    fn comment(&mut self, node: Node) {
        if node.role() == Role::Comment {
            let (line, follows_code) = (self.lines.current, self.named_line == self.lines.current);
            let last = || self.syntax.lines_of(node).end + u32::from(!follows_code);
            self.ignores.extend(Ignore::in_comment(node.text(), line, last));
        }
        if self.syntax.language.annotates_in_comments {
            self.annotations += &subtext::annotations(node.text());
        }
        if self.units.in_file_header() {
            let text = node.text();
            let room = MAX_HEADER_BYTES.saturating_sub(self.header.len());
            let end = text.char_indices().map(|(at, _)| at).find(|&at| at >= room);
            self.header.push_str(&text[..end.unwrap_or(text.len())]);
            self.header.extend((room > 0).then_some('\n'));
        }
    }

    fn token(&mut self, node: Node<'s>) {
        let role = node.role();
        let text = if role == Role::Markup { node.text().trim() } else { node.text() };
        if text.is_empty() || role != Role::Text && text.as_bytes()[0].is_ascii_whitespace() {
            return;
        }
        let in_import = node.index < self.ends.import;
        let token = match role {
            Role::Identifier | Role::Text if in_import => {
                self.tokens.intern(WordKind::Import, text)
            }
            Role::Identifier => self.identifier(node),
            Role::Text => self.literal(Count::Strings, WordKind::Text, text),
            Role::Markup => self.literal(Count::Markup, WordKind::Markup, text),
            Role::Number => self.literal(Count::Numbers, WordKind::Name, text),
            _ => self.fixed_token(node),
        };
        let parent = node.parent();
        self.after_string = role == Role::Text || parent.role() == Role::Quoted;
        self.stray_tokens += u32::from(parent.kind_id() == self.syntax.grammar.error_kind());

        self.last_token = if self.after_string { "" } else { text };
        if !self.annotations.is_empty() {
            let annotations = take(&mut self.annotations);
            self.add_subtext(&annotations);
        }

        let TokenLines { span, new: new_lines } = self.lines.pass(text);
        let unit = self.unit();
        unit.counts[Count::CodeLines] += new_lines;
        unit.counts[Count::Tokens] += 1;
        unit.span = Some(unit.span.map_or(span, |known| known.join(span)));
        unit.bytes = unit.bytes.join(Bytes { start: node.start(), end: node.end() });
        unit.written.push((token, span.start));
        match role {
            Role::Markup => unit.spelling.extend(text.bytes().filter(|b| !b.is_ascii_whitespace())),
            _ => unit.spelling.extend_from_slice(text.as_bytes()),
        }
        unit.spelling.push(TOKEN_END);
    }

    fn literal(&mut self, count: Count, kind: WordKind, text: &'s str) -> TokenId {
        self.count(count);
        self.tokens.intern(kind, text)
    }

    fn fixed_token(&mut self, node: Node<'s>) -> TokenId {
        let is_string = |next: Node| matches!(next.role(), Role::Text | Role::Quoted);
        match node.role() {
            Role::Decision => self.count(Count::Decisions),
            // `<` is also a bracket of generics and of JSX.
            Role::Comparison if node.parent().role() == Role::Binary => {
                self.count(Count::Comparisons);
            }
            Role::Join if self.after_string || node.next_sibling().is_some_and(is_string) => {
                self.count(Count::Joins);
            }
            _ => {}
        }
        *self.fixed_tokens[node.kind_id() as usize]
            .get_or_insert_with(|| self.tokens.intern(WordKind::Keyword, node.kind()))
    }

    fn identifier(&mut self, node: Node<'s>) -> TokenId {
        self.named_line = self.lines.current;
        let token = self.tokens.intern(WordKind::Name, node.text());
        if node.index < self.ends.parents {
            self.derive(WordKind::Parent, node.text());
        }
        if node.parent().role() == Role::Quoted {
            self.count(Count::Joins);
        }
        token
    }

    /// Adds a token that says what a written one is used as.
    fn derive(&mut self, kind: WordKind, text: &'s str) {
        let (token, line) = (self.tokens.intern(kind, text), self.lines.current);
        self.unit().derived.push((token, line));
    }

    fn open_import(&mut self, node: Node<'s>) {
        self.ends.import = node.after();
        // Imports name much and do nothing, so they are kept out of the code that follows.
        let is_last = || node.next_sibling().is_none_or(|next| next.role() != Role::Import);
        if node.is_statement() && !self.units.in_function() && is_last() {
            self.leaves.push((node.after(), Leave::Import));
        }
        (self.syntax.language.imports.list)(node, &mut self.imports);
    }

    fn open_function(&mut self, function: Function<'s>) {
        let receiver = (self.syntax.language.receiver)(function.node).map(Node::text);
        let (name, is_nested) = (name_hash(&function.name), self.units.in_function());
        self.units.open_function(function.name, receiver, self.lines.current);
        if !is_nested && self.unit().class.is_none() {
            self.defines.push(name);
        }
        let parameters = (self.syntax.language.parameter_count)(function.definition);
        self.unit().counts[Count::Parameters] = parameters as u32;
        self.latest_function = function.definition.index;
        self.leaves.push((function.node.after(), Leave::Function));
        self.derive(WordKind::Declared, function.named_by.map_or("", Node::text));
    }

    /// A class inside a function, or without a name, stays part of what is around it.
    fn open_class(&mut self, node: Node<'s>) {
        let Some(name) = node.child("name").filter(|_| !self.units.in_function()) else { return };
        // Two classes may share a name; only a method's receiver refers back to an earlier one.
        if node.child("body").is_some() {
            self.units.forget_class(name.text());
        }
        self.units.open_class(name.text(), self.lines.current);
        self.defines.push(name_hash(name.text()));
        self.leaves.push((node.after(), Leave::Class));
        self.derive(WordKind::Declared, name.text());
        let parents = node.child_in(node.grammar().parts.parents);
        self.ends.parents = parents.map_or(self.ends.parents, Node::after);
    }

    fn open_branch(&mut self, node: Node<'s>) {
        match node.role() {
            Role::Loop => self.count(Count::Loops),
            Role::Catch => self.count(Count::Catches),
            _ => {}
        }
        if node.role() != Role::Switch {
            self.count(Count::Decisions);
        }
        let continues_chain = node.field() == "alternative" || node.parent().role() == Role::Else;
        if !(node.role() == Role::If && continues_chain) {
            self.leaves.push((node.after(), Leave::Nesting { level: self.units.level() }));
            let unit = self.unit();
            unit.depth += 1;
            unit.counts[Count::Nesting] = unit.counts[Count::Nesting].max(unit.depth);
        }
    }

    fn open_call(&mut self, node: Node<'s>) {
        self.count(Count::Calls);
        (self.syntax.language.imports.list)(node, &mut self.imports);
        let Some(name) = naming::callee(node) else { return };
        if name.start() == node.start() {
            self.mentions.push(name_hash(name.text()));
        }
        if self.tokens.has_words() {
            self.derive(WordKind::Call, name.text());
        }
    }

    fn leave_nodes_before(&mut self, index: u32) {
        while let Some((_, leave)) = self.leaves.pop_if(|(due, _)| *due <= index) {
            match leave {
                Leave::Function => self.units.close_function(),
                Leave::Class => self.units.close_class(),
                Leave::Import => self.units.cut_piece(),
                Leave::Nesting { level } => self.units.at_level(level).depth -= 1,
            }
        }
    }

    fn finish(mut self) -> FileFacts {
        let capitalised = |name: &&str| name.starts_with(|first: char| first.is_ascii_uppercase());
        self.mentions.extend(self.tokens.identifiers().filter(capitalised).map(name_hash));
        let errors = self.syntax.first_error.map(|offset| SyntaxErrors {
            first_line: self.syntax.line_at(offset),
            stray_tokens: self.stray_tokens,
            is_not_utf8: self.syntax.is_not_utf8,
        });
        FileFacts {
            extension: self.syntax.language.extensions[0].into(),
            lines: self.syntax.line_at((self.syntax.text.len() as u32).saturating_sub(1)),
            imports: sorted_set(self.imports),
            defines: sorted_set(self.defines),
            mentions: sorted_set(self.mentions),
            header: self.header,
            ignores: self.ignores,
            errors,
            unparsed: self.syntax.unparsed(),
            ..self.units.finish(&self.tokens)
        }
    }
}

fn sorted_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    free_spare_room(&mut items);
    items
}
