//! CK's counters, for every language. Its ways of counting are kept, however odd.

use super::construct::Construct::{
    *, {self},
};
use super::outline::{Counter, Dialect};
use super::walk::{Leave, Walker};
use crate::code::lang::Node;

impl<'s> Walker<'s> {
    pub(super) fn count(&mut self, counter: Counter) {
        self.open.tally[counter] += 1;
    }

    pub(super) fn count_construct(&mut self, node: Node<'s>, construct: Construct) {
        match construct {
            Block => {
                self.printed_lines += 2;
                self.marks.last_block = node.index;
                if !matches!(self.construct(node.parent()), CaseGroup | CaseRule) {
                    self.nest(node);
                }
            }
            ClassBody => {
                let is_empty_record = node.parent().kind() == "record_declaration"
                    && node.named_children().next().is_none();
                self.printed_lines += if is_empty_record { 1 } else { 2 };
                self.marks.last_block = node.index;
            }
            Switch => {
                self.printed_lines += 2;
                self.marks.last_block = node.index;
                if self.is_switch_statement(node) {
                    self.nest(node);
                }
            }
            Semicolon => self.printed_lines += u32::from(self.ends_statement(node)),
            If | For | ForEach | While | Do | Ternary => self.enter_branch(node, construct),
            Case | Catch => self.count(Counter::Branches),
            Try => self.count(Counter::Tries),
            Return => self.count(Counter::Returns),
            Assignment => self.count(Counter::Assignments),
            Lambda => self.count(Counter::Lambdas),
            Integer | Float => self.count(Counter::Numbers),
            Parenthesized => {
                let parent = self.construct(node.parent());
                if !matches!(parent, If | While | Do | Switch | Synchronized) {
                    self.count(Counter::Parentheses);
                }
            }
            Binary => self.count_operator(node),
            Logical | Bitwise => self.marks.ands_and_ors.push(node.index),
            Text | Character => self.count_literal(node, construct),
            Call => self.mark_log_call(node),
            ExpressionStatement if self.construct(node.parent()) != CaseRule => {
                let call = node.children().next().filter(|&first| self.construct(first) == Call);
                let receiver = call.and_then(|call| call.children().next());
                if receiver.is_some_and(|receiver| self.construct(receiver) != Super) {
                    self.on_leaving(node, Leave::CallStatement(node));
                }
            }
            _ => {}
        }
    }

    fn nest(&mut self, node: Node) {
        self.open.blocks += 1;
        let deepest = &mut self.open.tally[Counter::BlockDepth];
        *deepest = self.open.blocks.max(*deepest);
        self.on_leaving(node, Leave::Block);
    }

    fn is_switch_statement(&self, switch: Node) -> bool {
        let parent = self.construct(switch.parent());
        switch.is_statement()
            || matches!(parent, Block | CaseGroup | Labeled | If | While | Do)
            || matches!(parent, For | ForEach) && switch.field() == "body"
    }

    fn ends_statement(&self, semicolon: Node) -> bool {
        let parent = semicolon.parent();
        match self.construct(parent) {
            ClassBody | BareBody | Resources => false,
            For => semicolon.after() == parent.after(),
            Locals => parent.field() != "init",
            _ => true,
        }
    }

    fn enter_branch(&mut self, node: Node<'s>, construct: Construct) {
        let condition = match (construct, self.out.dialect) {
            (ForEach, Dialect::Java) => node.child("value"),
            (ForEach, Dialect::Php) => node.named_children().next(),
            _ => node.child("condition"),
        };
        if !condition.is_some_and(|condition| self.reaches_ternary(condition)) {
            self.count(Counter::Branches);
        }
        self.open.branches += 1;
        self.on_leaving(node, Leave::Branch(condition));
        if construct == Ternary {
            return;
        }
        if construct != If {
            self.count(Counter::Loops);
        }
        let body = node.child_in(&["consequence", "body"]);
        if !body.is_some_and(|body| self.construct(body) == Block) {
            self.nest(node);
        }
    }

    /// Whether a `?:` lies below only parentheses and binary operators.
    fn reaches_ternary(&self, condition: Node) -> bool {
        let mut next = condition.index;
        while next < condition.after() {
            let node = condition.at(next);
            next = match self.construct(node) {
                Ternary => return true,
                Parenthesized | Binary => next + 1,
                _ => node.after(),
            };
        }
        false
    }

    pub(super) fn leave_branch(&mut self, condition: Option<Node>) {
        self.open.branches -= 1;
        let Some(condition) = condition else { return };
        let before = |index| self.marks.ands_and_ors.partition_point(|&mark| mark < index) as u32;
        self.open.tally[Counter::Branches] += before(condition.after()) - before(condition.index);
    }

    fn count_literal(&mut self, node: Node<'s>, construct: Construct) {
        let text = node.text();
        // CK searches the text of a condition, so it finds operators within strings too.
        if self.open.branches > 0 && node.is_leaf() {
            let runs = text.as_bytes().chunk_by(u8::eq).filter(|run| matches!(run[0], b'&' | b'|'));
            let marks = runs.map(|run| run.len().div_ceil(2)).sum();
            self.marks.ands_and_ors.extend(std::iter::repeat_n(node.index, marks));
        }
        if text.starts_with("\"\"\"") {
            self.printed_lines += text_block_lines(text);
        } else if construct == Text {
            self.count(Counter::Strings);
        }
    }

    /// The token after the left operand.
    pub(super) fn operator(&self, binary: Node<'s>) -> Node<'s> {
        binary.children().nth(1).unwrap_or(binary)
    }

    fn count_operator(&mut self, node: Node<'s>) {
        match self.construct(self.operator(node)) {
            kind @ (Equality | Ordering) => {
                self.open.tally[Counter::Comparisons] += u32::from(kind == Equality);
                self.open.tally[Counter::Branches] += u32::from(self.open.branches == 0);
            }
            Plus | Arithmetic | Shift if node.index >= self.marks.chain_end => {
                self.open.tally[Counter::Arithmetic] += self.count_chain(node);
            }
            _ => {}
        }
    }

    /// Eclipse's parser makes `a + b + c` one node, unless another operator breaks the chain.
    /// The nodes of a chain follow each other in the array, each the left operand of the last.
    fn count_chain(&mut self, top: Node<'s>) -> u32 {
        let operator = self.operator(top).kind_id();
        let differs = |node: Node<'s>| {
            self.construct(node) == Binary && self.operator(node).kind_id() != operator
        };
        let right = |node: Node<'s>| node.children().last().unwrap_or(node);
        let mut left = top.at(top.index + 1);
        while self.construct(left) == Binary {
            if differs(left) || differs(right(left)) {
                self.marks.chain_end = left.index;
                return left.index - top.index;
            }
            left = left.at(left.index + 1);
        }
        // A leading run of string literals is a node of its own.
        let is_text = |node| self.construct(node) == Text;
        let mut rights = (top.index..left.index).rev().map(|index| right(top.at(index)));
        let has_run = is_text(left) && rights.next().is_some_and(is_text) && !rights.all(is_text);
        self.marks.chain_end = left.index;
        1 + u32::from(has_run)
    }

    fn mark_log_call(&mut self, call: Node) {
        let Some(name) = call.child("name").filter(|name| name.start() > call.start()) else {
            return;
        };
        let name = name.text().as_bytes();
        let level = match name {
            [b'a' | b'A', b't' | b'T', level @ ..] => level,
            _ => name,
        };
        let levels = ["info", "warn", "debug", "error", "trace"];
        if levels.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(level)) {
            self.marks.last_log_call = call.index;
        }
    }

    pub(super) fn leave_call_statement(&mut self, statement: Node) {
        if self.marks.last_log_call > statement.index && self.marks.last_block < statement.index {
            self.count(Counter::LogStatements);
        }
    }
}

/// The lines after the first that are not blank and do not look like comments.
fn text_block_lines(text: &str) -> u32 {
    let mut in_comment = false;
    let is_code = |line: &&str| {
        let was_comment = in_comment || line.starts_with("/*");
        in_comment = was_comment && !line.contains("*/");
        !was_comment && !line.is_empty() && !line.starts_with("//")
    };
    text.lines().skip(1).map(str::trim).filter(is_code).count() as u32
}
