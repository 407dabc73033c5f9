//! Every column. The tables' headers, the reference page and a test of each example come from here.

mod classes;
mod counters;
mod general;
mod methods;
mod walden;

use super::column::{Section, Value};
use super::{Column, Level, Row};
use crate::analysis::metrics::members::Counter;
use crate::code::lang::Count;

pub(super) static SECTIONS: [&Section; 10] = [
    &general::PLACE,
    &general::SIZE,
    &classes::NAME,
    &classes::DESIGN,
    &classes::MEMBERS,
    &methods::METHODS,
    &counters::COUPLING,
    &counters::COUNTERS,
    &walden::TEXT,
    &walden::CALLS,
];

const CK_CLASS: &str = "file class type cbo cboModified fanin fanout wmc dit noc rfc lcom lcom* tcc
    lcc totalMethodsQty staticMethodsQty publicMethodsQty privateMethodsQty protectedMethodsQty
    defaultMethodsQty visibleMethodsQty abstractMethodsQty finalMethodsQty synchronizedMethodsQty
    totalFieldsQty staticFieldsQty publicFieldsQty privateFieldsQty protectedFieldsQty
    defaultFieldsQty finalFieldsQty synchronizedFieldsQty nosi loc returnQty loopQty comparisonsQty
    tryCatchQty parenthesizedExpsQty stringLiteralsQty numbersQty assignmentsQty mathOperationsQty
    variablesQty maxNestedBlocksQty anonymousClassesQty innerClassesQty lambdasQty uniqueWordsQty
    modifiers logStatementsQty";

const CK_METHOD: &str =
    "file class method constructor line cbo cboModified fanin fanout wmc rfc loc
    returnsQty variablesQty parametersQty methodsInvokedQty methodsInvokedLocalQty
    methodsInvokedIndirectLocalQty loopQty comparisonsQty tryCatchQty parenthesizedExpsQty
    stringLiteralsQty numbersQty assignmentsQty mathOperationsQty maxNestedBlocksQty
    anonymousClassesQty innerClassesQty lambdasQty uniqueWordsQty modifiers logStatementsQty
    hasJavaDoc";

const WALDEN: &str = "file nonecholoc loc nmethods ccomdeep ccom nest hvol nIncomingCalls
    nIncomingCallsUniq nOutgoingInternCalls nOutgoingExternFlsCalled nOutgoingExternFlsCalledUniq
    nOutgoingExternCallsUniq";

const OWN: &str = "language startLine endLine codeLines statements functionCount complexity
    nesting halsteadVolume calls fileFanIn fileFanOut";

/// The names of each level's columns: those of the table that it stands in for, then our own.
pub(super) const HEADERS: [[&str; 2]; 3] = [[WALDEN, OWN], [CK_CLASS, OWN], [CK_METHOD, OWN]];

fn count<'m>(count: u32) -> Option<Value<'m>> {
    Some(Value::Count(count.into()))
}

fn java_only<'m>(row: &Row, value: Option<Value<'m>>) -> Option<Value<'m>> {
    value.filter(|_| row.is_java())
}

/// CK's counter, or else the count of the same thing that every language has.
fn tallied_or_counted<'m>(row: &Row, counter: Counter, same: Count) -> Option<Value<'m>> {
    count(row.tally().map(|tally| tally[counter]).or(row.counts.map(|counts| counts[same]))?)
}

impl Column {
    /// The column of that name, as the header of the level's table spells it.
    pub(crate) fn named(level: Level, name: &str) -> Option<&'static Column> {
        let sections = SECTIONS.iter().filter(|section| section.levels.contains(&level));
        sections.flat_map(|section| section.columns).find(|column| column.name == name)
    }

    /// In the order of the table.
    pub(crate) fn all(level: Level) -> Vec<&'static Column> {
        let names = HEADERS[level as usize].iter().flat_map(|names| names.split_whitespace());
        names.filter_map(|name| Column::named(level, name)).collect()
    }
}
