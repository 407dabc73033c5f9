//! The one pass over a file's nodes, for every language.

use foldhash::HashMap;

use super::facts::{Class, Count, Counts, FileFacts, Flow, Span, SyntaxErrors, name_hash};
use super::flow::{Origin, Seen};
use super::language::Role;
use super::naming::{self, Function};
use super::syntax::{Node, Syntax};
use super::tokens::{TokenId, Tokens};
use super::topic::{self, Topic};
use super::units::{self, Draft};
use super::word::WordKind;

/// Code outside functions is cut at the first statement after this many tokens, about 25 lines.
/// Counting tokens keeps the cuts where they are when a file is reformatted.
const PIECE_TOKENS: u32 = 200;
const MAX_HEADER_BYTES: usize = 2000;

/// What to do when the walk leaves a node.
enum Leave<'s> {
    Function,
    Class,
    Import,
    Nesting { unit: usize },
    Call { call: Node<'s>, name: Node<'s>, token: TokenId, before: Seen },
    Assignment(Node<'s>),
}

struct Walker<'s> {
    syntax: &'s Syntax<'s>,
    tokens: Tokens<'s>,
    /// Keywords and operators, by node kind.
    fixed_tokens: Vec<Option<TokenId>>,
    drafts: Vec<Draft>,
    /// The piece that takes code outside functions, then the functions that are open.
    open_units: Vec<usize>,
    classes: Vec<Class>,
    class_ids: HashMap<&'s str, u32>,
    open_classes: Vec<u32>,
    /// Each with the index at which it is due.
    leaves: Vec<(u32, Leave<'s>)>,
    /// The definition of the function that started last, which must not start another.
    claimed: u32,
    /// Nodes below these indexes lie in a comment, an import, a list of parents or of parameters.
    comment_end: u32,
    import_end: u32,
    parents_end: u32,
    parameters_end: u32,
    line: u32,
    counted_line: u32,
    after_string: bool,
    stray_tokens: u32,
    imports: Vec<String>,
    defines: Vec<u32>,
    mentions: Vec<u32>,
    header: String,
}

pub(crate) fn facts(syntax: &Syntax) -> FileFacts {
    walk(syntax, Tokens::default())
}

/// Without the words and flows, which only the ranking reads.
pub(crate) fn bare_facts(syntax: &Syntax) -> FileFacts {
    walk(syntax, Tokens::without_words())
}

fn walk<'s>(syntax: &'s Syntax<'s>, tokens: Tokens<'s>) -> FileFacts {
    let mut walker = Walker {
        syntax,
        tokens,
        fixed_tokens: vec![None; syntax.grammar.kinds.len()],
        drafts: vec![Draft::default()],
        open_units: vec![0],
        classes: Vec::new(),
        class_ids: HashMap::default(),
        open_classes: Vec::new(),
        leaves: Vec::new(),
        claimed: 0,
        comment_end: 0,
        import_end: 0,
        parents_end: 0,
        parameters_end: 0,
        line: 1,
        counted_line: 0,
        after_string: false,
        stray_tokens: 0,
        imports: Vec::new(),
        defines: Vec::new(),
        mentions: Vec::new(),
        header: String::new(),
    };
    for node in syntax.root().subtree().skip(1) {
        walker.leave_nodes_before(node.index);
        walker.enter(node);
    }
    walker.leave_nodes_before(u32::MAX);
    walker.finish()
}

impl<'s> Walker<'s> {
    fn unit_index(&self) -> usize {
        self.open_units[self.open_units.len() - 1]
    }

    fn unit(&mut self) -> &mut Draft {
        let index = self.unit_index();
        &mut self.drafts[index]
    }

    fn count(&mut self, count: Count) {
        self.unit().counts[count] += 1;
    }

    fn in_function(&self) -> bool {
        self.open_units.len() > 1
    }

    fn advance_to(&mut self, offset: u32) {
        let starts = &self.syntax.line_starts;
        while starts.get(self.line as usize).is_some_and(|&next| next <= offset) {
            self.line += 1;
        }
    }

    fn enter(&mut self, node: Node<'s>) {
        let role = node.role();
        self.advance_to(node.start());
        if node.index < self.comment_end {
            return;
        }
        if role == Role::Comment || self.syntax.language.has_docstrings && is_docstring(node) {
            self.comment_end = node.after();
            return self.comment(node);
        }
        if node.is_leaf() {
            return self.token(node);
        }
        if node.index < self.import_end {
            return;
        }
        let is_statement = node.is_statement();
        if is_statement && !self.in_function() && self.unit().counts[Count::Tokens] >= PIECE_TOKENS
        {
            self.cut_piece();
        }
        if role != Role::None && node.index != self.claimed && !self.is_claimed_decorator(node) {
            let function = naming::function_at(node, self.syntax.language, self.in_function());
            function.into_iter().for_each(|function| self.open_function(function));
        }
        if is_statement {
            self.count(Count::Statements);
        }
        if node.parent().role() == Role::Quoted && role != Role::Quoted {
            self.count(Count::Joins);
        }
        self.construct(node);
    }

    fn is_claimed_decorator(&self, node: Node) -> bool {
        node.role() == Role::Annotation && node.index < self.claimed
    }

    fn construct(&mut self, node: Node<'s>) {
        match node.role() {
            Role::Import => {
                self.import_end = node.after();
                // Imports name much and do nothing, so they are kept out of the code that follows.
                let is_last =
                    || node.later_siblings().take(1).all(|next| next.role() != Role::Import);
                if node.is_statement() && !self.in_function() && is_last() {
                    self.leaves.push((node.after(), Leave::Import));
                }
                (self.syntax.language.imports)(node, &mut self.imports);
            }
            Role::Class => self.open_class(node),
            Role::Parents => self.parents_end = node.after(),
            Role::Parameters if node.field() == "parameters" => {
                self.parameters_end = node.after();
                self.unit().counts[Count::Parameters] += node.named_children().count() as u32;
            }
            Role::Annotation => {
                let name = naming::callee(node).map_or("", Node::text);
                self.derive(WordKind::Annotation, name);
            }
            Role::If | Role::Loop | Role::Catch | Role::Switch => self.open_branch(node),
            Role::Call | Role::Builtin => self.open_call(node),
            Role::Assignment => {
                self.count(Count::Assignments);
                self.leaves.push((node.after(), Leave::Assignment(node)));
            }
            Role::Indented => {
                // No token says where such a block ends.
                let statements = node.children().filter(|child| !is_docstring(*child)).count();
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

    fn comment(&mut self, node: Node) {
        if self.drafts.len() == 1 && self.drafts[0].counts[Count::Calls] == 0 {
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
        let in_import = node.index < self.import_end;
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

        let offset = (text.as_ptr() as usize - self.syntax.text.as_ptr() as usize) as u32;
        self.advance_to(offset);
        let start = self.line;
        self.advance_to(offset + text.len() as u32 - 1);
        let span = Span { start, end: self.line };
        let mut new_lines = u32::from(span.start > self.counted_line);
        if span.end > span.start {
            new_lines += text.lines().skip(1).filter(|line| !line.trim().is_empty()).count() as u32;
        }
        self.counted_line = span.end;
        let unit = self.unit();
        unit.counts[Count::CodeLines] += new_lines;
        unit.counts[Count::Tokens] += 1;
        unit.span = Some(unit.span.map_or(span, |known| known.join(span)));
        unit.written.push((token, span.start));
        match role {
            Role::Markup => unit.spelling.extend(text.bytes().filter(|b| !b.is_ascii_whitespace())),
            _ => unit.spelling.extend_from_slice(text.as_bytes()),
        }
        unit.spelling.push(0xff);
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
            Role::Join if self.after_string || node.later_siblings().take(1).any(is_string) => {
                self.count(Count::Joins);
            }
            _ => {}
        }
        *self.fixed_tokens[node.kind_id() as usize]
            .get_or_insert_with(|| self.tokens.intern(WordKind::Keyword, node.kind()))
    }

    fn identifier(&mut self, node: Node<'s>) -> TokenId {
        let token = self.tokens.intern(WordKind::Name, node.text());
        if node.index < self.parents_end {
            self.derive(WordKind::Parent, node.text());
        }
        if node.parent().role() == Role::Quoted {
            self.count(Count::Joins);
        }
        let (line, is_input) = (self.line, self.tokens.topic(token) == Some(Topic::Input));
        let is_parameter = node.index < self.parameters_end && node.kind() != "type_identifier";
        let taint = &mut self.unit().taint;
        if is_input {
            taint.meet(Origin::Input { line }, node.index);
        } else if !is_parameter {
            taint.meet_variable(token, node.index);
        } else if !is_receiver(node) {
            taint.assign(token, Some(Origin::Parameter));
        }
        token
    }

    fn derive(&mut self, kind: WordKind, text: &'s str) -> TokenId {
        let (token, line) = (self.tokens.intern(kind, text), self.line);
        self.unit().derived.push((token, line));
        token
    }

    /// Starts a new piece for the code outside functions that follows.
    fn cut_piece(&mut self) {
        let last = &mut self.drafts[self.open_units[0]];
        // A script's variables outlive the cut.
        let (taint, depth) = (std::mem::take(&mut last.taint), last.depth);
        let class = self.open_classes.last().copied();
        self.open_units[0] = self.drafts.len();
        self.drafts.push(Draft { taint, depth, class, ..Draft::default() });
    }

    fn open_function(&mut self, function: Function<'s>) {
        let receiver = (self.syntax.language.receiver)(function.node);
        let class =
            receiver.map(|name| self.class_named(name)).or(self.open_classes.last().copied());
        if class.is_none() && !self.in_function() {
            self.defines.push(name_hash(&function.name));
        }
        self.claimed = function.definition.index;
        self.leaves.push((function.node.after(), Leave::Function));
        self.open_units.push(self.drafts.len());
        self.drafts.push(Draft { name: Some(function.name), class, ..Draft::default() });
        self.derive(WordKind::Declared, function.named_by.map_or("", Node::text));
    }

    fn class_named(&mut self, name: Node<'s>) -> u32 {
        *self.class_ids.entry(name.text()).or_insert_with(|| {
            self.classes.push(new_class(name, self.line));
            self.classes.len() as u32 - 1
        })
    }

    /// A class inside a function, or without a name, stays part of what is around it.
    fn open_class(&mut self, node: Node<'s>) {
        let Some(name) = node.child("name").filter(|_| !self.in_function()) else { return };
        // Two classes may share a name; only a method's receiver refers back to an earlier one.
        if node.child("body").is_some() {
            self.class_ids.remove(name.text());
        }
        let class = self.class_named(name);
        self.defines.push(name_hash(name.text()));
        self.open_classes.push(class);
        self.leaves.push((node.after(), Leave::Class));
        self.cut_piece();
        self.derive(WordKind::Declared, name.text());
        // Python lists a class's parents as it does a call's arguments.
        self.parents_end = node.child("superclasses").map_or(self.parents_end, Node::after);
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
        let continues_chain =
            node.field() == "alternative" || node.parent().kind() == "else_clause";
        if !(node.role() == Role::If && continues_chain) {
            self.leaves.push((node.after(), Leave::Nesting { unit: self.open_units.len() - 1 }));
            let unit = self.unit();
            unit.depth += 1;
            unit.counts[Count::Nesting] = unit.counts[Count::Nesting].max(unit.depth);
        }
    }

    fn open_call(&mut self, node: Node<'s>) {
        self.count(Count::Calls);
        (self.syntax.language.imports)(node, &mut self.imports);
        let Some(name) = naming::callee(node) else { return };
        if name.start() == node.start() {
            self.mentions.push(name_hash(name.text()));
        }
        let token = self.derive(WordKind::Call, name.text());
        let before = self.unit().taint.seen;
        self.leaves.push((node.after(), Leave::Call { call: node, name, token, before }));
    }

    fn leave_nodes_before(&mut self, index: u32) {
        while let Some((_, leave)) = self.leaves.pop_if(|(due, _)| *due <= index) {
            match leave {
                Leave::Function => {
                    self.open_units.pop();
                    if !self.in_function() {
                        self.cut_piece();
                    }
                }
                Leave::Class => {
                    self.open_classes.pop();
                    self.cut_piece();
                }
                Leave::Import => self.cut_piece(),
                Leave::Nesting { unit } => self.drafts[self.open_units[unit]].depth -= 1,
                Leave::Call { call, name, token, before } => {
                    self.leave_call(call, name, token, before)
                }
                Leave::Assignment(node) => self.leave_assignment(node),
            }
        }
    }

    fn leave_call(&mut self, call: Node<'s>, name: Node<'s>, token: TokenId, before: Seen) {
        let (topic, end) = (self.tokens.topic(token), self.line);
        let sink = topic.filter(|topic| topic.sink().is_some());
        match (self.unit().taint.since(name.index + 1), sink) {
            (Some(Origin::Input { line }), _) => {
                self.derive(WordKind::Fed, name.text());
                let callee = call.text().get(..(name.end() - call.start()) as usize).unwrap_or("");
                if let Some(sink) = sink.or_else(|| topic::qualified_sink(callee)) {
                    self.count(Count::InputFlows);
                    self.unit().flows.push(Flow { sink, span: Span { start: line.min(end), end } });
                }
            }
            (Some(Origin::Parameter), Some(_)) => self.count(Count::ParameterFlows),
            _ => {}
        }
        match topic {
            Some(Topic::Escaping) => self.unit().taint.seen = before,
            Some(Topic::Input) => self.unit().taint.meet(Origin::Input { line: end }, name.index),
            _ => {}
        }
    }

    fn leave_assignment(&mut self, node: Node<'s>) {
        let (Some(target), Some(value)) =
            (naming::assigned_target(node), naming::assigned_value(node))
        else {
            return;
        };
        let is_variable = |name: &Node| name.role() == Role::Identifier && !is_receiver(*name);
        let Some(variable) = target.subtree().take(8).find(is_variable) else { return };
        let origin = self.unit().taint.since(value.index);
        let replaces =
            target.is_leaf() && target.later_siblings().take(1).any(|op| op.kind() == "'=");
        if origin.is_some() || replaces {
            let variable = self.tokens.intern(WordKind::Name, variable.text());
            self.unit().taint.assign(variable, origin);
        }
    }

    fn finish(mut self) -> FileFacts {
        let capitalised = |name: &&str| name.starts_with(|first: char| first.is_ascii_uppercase());
        self.mentions.extend(self.tokens.identifiers().filter(capitalised).map(name_hash));
        let errors = self.syntax.first_error.map(|offset| SyntaxErrors {
            first_line: self.syntax.line_at(offset),
            stray_tokens: self.stray_tokens,
        });
        FileFacts {
            lines: self.syntax.line_at((self.syntax.text.len() as u32).saturating_sub(1)),
            imports: sorted_set(self.imports),
            defines: sorted_set(self.defines),
            mentions: sorted_set(self.mentions),
            header: self.header,
            errors,
            ..units::tally(self.drafts, self.classes, &self.tokens)
        }
    }
}

fn is_docstring(node: Node) -> bool {
    node.is_statement() && node.children().all(|child| naming::literal(child).is_some())
}

fn is_receiver(name: Node) -> bool {
    matches!(name.text(), "$this" | "self" | "cls")
}

fn new_class(name: Node, line: u32) -> Class {
    let span = Span { start: line, end: line };
    Class { name: naming::shorten(name.text()), span, counts: Counts::default() }
}

fn sorted_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
