//! The change switches a protection off, in code or in a template.

use super::{Context, Finding, Rule, RuleInfo};
use crate::analysis::flow::{
    Place, SwitchedOff, {self},
};
use crate::analysis::settle::Sort;
use crate::code::lang::Hunk;
use crate::code::source::template_engine;
use crate::gate::verdict::Concern;
use crate::gate::verdict::counterparts::Counterparts;
use crate::gate::verdict::spots::{
    Spot, {self},
};
use crate::scoring::features::change::Piece;
use crate::support::wording::counted;

pub(super) static RULE: Rule = Rule {
    sought: "protection surely switched off",
    sort: Sort::Setting,
    tally: |all| format!("{} switched off", counted(all.len(), "protection")),
    kinds: || vec![&SWITCHED_OFF],
    check,
};

static SWITCHED_OFF: RuleInfo = RuleInfo {
    id: "riskrank/setting",
    name: "ProtectionSwitchedOff",
    summary: "The change switches a protection off",
    description: "The changed line switches off a check of certificates or signatures, the \
        protection against request forgery, automatic escaping, a limit on XML entities, or the limit on which sites may read a response.",
    help: "Leave the protection on. If it must be off here, have that reviewed and accept the change.",
};

/// One place that switches a protection off.
struct Use<'c> {
    /// Its file's path in the head, and its text on this side.
    path: &'c str,
    text: &'c str,
    spot: Spot<'c>,
    /// The same number on both sides of a piece of code, or of a template.
    owner: usize,
    /// That piece as the head has it. A template has none.
    piece: Option<&'c Piece<'c>>,
    /// Whether only this side has the owner.
    is_lone: bool,
    found: SwitchedOff<'c>,
    /// How many addresses or the like it lists.
    exceptions: usize,
}

/// One side of a file.
#[derive(Clone, Copy)]
struct File<'c> {
    side: usize,
    path: &'c str,
    text: &'c str,
    hunks: &'c [Hunk],
}

fn check<'c>(context: &Context<'c>) -> Vec<Finding> {
    let uses = [0, 1].map(|side| uses(context, side));

    let mut all = Counterparts::of(uses.each_ref().map(Vec::as_slice));
    let excepts_no_more = |old: &Use, new: &Use| new.exceptions <= old.exceptions;
    all.pair_if(|_, it| Some((it.found.protection, it.owner, it.spot)), excepts_no_more);
    all.pair_if(|_, it| Some((it.found.protection, it.owner, it.line())), excepts_no_more);
    let in_one_place =
        |_, it: &Use<'c>| it.piece?.is_one_place().then_some((it.found.protection, it.owner));
    all.pair_if(in_one_place, excepts_no_more);
    let has_moved = |old: &Use, new: &Use| match (old.piece, new.piece) {
        (Some(owner), Some(heir)) => {
            let is_called =
                !heir.name.is_empty() && owner.program.names().any(|it| it == heir.name);
            // The owner is rewritten under another name, or has handed the line to a new helper.
            if old.is_lone { old.spot == new.spot } else { new.is_lone && is_called }
        }
        (None, None) => (old.is_lone || new.is_lone) && old.line() == new.line(),
        _ => false,
    };
    all.pair_if(|_, it| Some(it.found.protection), has_moved);

    let [_, mut new] = all.lone;
    new.sort_by_key(|it| (it.path, it.found.line));
    new.dedup_by_key(|it| (it.path, it.found.line));

    new.iter()
        .filter(|it| context.answers_for(it.path))
        .map(|it| finding(it.path, it.text, &it.found))
        .collect()
}

/// Those of the base, for 0, or of the head, for 1.
fn uses<'c>(context: &Context<'c>, side: usize) -> Vec<Use<'c>> {
    let change = context.change;
    let file_of = |edit: usize| {
        let (kept, old) = (change.files.get(edit), change.old_version(edit));
        let text = if side == 0 { &old?.text } else { &kept?.text };
        let path = kept.map(|it| &it.path).or(old.map(|it| &it.path))?;
        Some(File { side, path, text, hunks: kept.map_or(&[], |it| &it.hunks) })
    };
    let mut uses = Vec::new();
    let paired = context.pieces.paired().map(|pair| (pair[side], pair[1], false));
    let lone = context.pieces.unpaired(side).into_iter().map(|piece| (piece, piece, true));
    for (place, (piece, in_head, is_lone)) in paired.chain(lone).enumerate() {
        let Some(file) = file_of(piece.file) else { continue };
        let owner = if is_lone { usize::MAX / 2 + 2 * place + side } else { place };
        let found = flow::switched_off(piece.api, piece.program.root()).into_iter();
        let facts = match side {
            0 => change.old_version(piece.file).map(|it| &it.facts),
            _ => change.files.get(piece.file).map(|it| &it.facts),
        };
        uses.extend(found.map(|it| {
            let whole = facts.filter(|_| it.lists).and_then(|it| it.program.unpack());
            let exceptions =
                whole.map_or(0, |whole| flow::strings_given(whole.root(), it.name, it.line));
            Use { exceptions, ..file.with(it, owner, Some(in_head), is_lone) }
        }));
    }
    let templates = change.templates.iter().map(|it| {
        let text = if side == 0 { &it.before.as_ref()?.text } else { &it.text };
        Some((
            File { side, path: &it.path, text, hunks: &it.hunks },
            it.text.is_empty() || it.before.is_none(),
        ))
    });
    // Some templates are code as well.
    let is_lone = |edit: usize| change.files.get(edit).is_none_or(|it| it.before.is_none());
    let code = (0..change.files.len() + change.deleted.len())
        .map(|edit| Some((file_of(edit)?, is_lone(edit))));
    for (place, found) in templates.chain(code).enumerate() {
        let Some((file, is_lone)) = found else { continue };
        let engine = template_engine(file.path).into_iter();
        let found = engine.flat_map(|it| flow::switched_off_in_template(it.name(), file.text));
        uses.extend(found.map(|it| file.with(it, usize::MAX - place, None, is_lone)));
    }
    uses
}

impl<'c> File<'c> {
    fn with(
        self,
        found: SwitchedOff<'c>,
        owner: usize,
        piece: Option<&'c Piece<'c>>,
        is_lone: bool,
    ) -> Use<'c> {
        let spot = [spots::in_base, spots::in_head][self.side](self.path, self.hunks, found.line);
        Use { path: self.path, text: self.text, spot, owner, piece, is_lone, found, exceptions: 0 }
    }
}

impl Use<'_> {
    /// Without its spaces.
    fn line(&self) -> String {
        self.text
            .lines()
            .nth(self.found.line as usize - 1)
            .unwrap_or("")
            .split_whitespace()
            .collect()
    }
}

fn finding(path: &str, text: &str, found: &SwitchedOff) -> Finding {
    let concern = if found.has_ordinary_uses { Concern::Touched } else { Concern::Added };
    let message = format!("`{}` switches off {}", found.name, found.protection);
    let next = "leave the protection on, or make sure that it is not needed here".into();
    let place = Place { path: path.into(), line: found.line };
    let finding =
        Finding::new(&SWITCHED_OFF, concern, "Protection switched off", place, message, next);
    Finding {
        identity: found.name.to_string(),
        excerpt: super::quoted('+', text, found.line).into_iter().collect(),
        ..finding
    }
}
