//! The value of each kind of term.

use super::state::{Progress, THIS};
use super::text::Joiner;
use super::{Evaluator, Value};
use crate::analysis::flow::Bound;
use crate::analysis::flow::catalogue::api::{Input, TELLING_NAME_BYTES};
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::key::{ANY_PART, Key, SOME_PART, part_named, position};
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{Meaning, Type};
use crate::analysis::flow::taint::{Action, Origin, Taint, Taints, mark};
use crate::code::lang::ir::{Op, Term};

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn value(&mut self, term: Term<'p>) -> Value {
        if !self.spend(1) {
            return Value::default();
        }
        let mut value = match term.op() {
            Op::Name => self.variable(term),
            Op::Text | Op::Import => return Value::of(self.scope.constant(term)),
            Op::Literal | Op::Type | Op::Annotation | Op::Parameter | Op::Case => {
                return Value::default();
            }
            Op::This => self.object(term),
            Op::Field => self.field(term),
            Op::Index => self.element(term),
            Op::Call | Op::New => self.call(term).0,
            Op::Assign => term
                .as_assign()
                .map(|own| self.untested(|it| it.assignment(own)))
                .unwrap_or_default(),
            Op::Block => self.block(term),
            Op::If | Op::Choice => self.untested(|it| it.conditional(term)),
            Op::Switch => self.switch(term),
            Op::Join => {
                let mut joiner = Joiner::default();
                for part in term.children() {
                    let part = self.value(part);
                    joiner.push(self.text_of(&part), part);
                }
                joiner.finish()
            }
            Op::List => self.list(term),
            Op::Or => self.either(term),
            Op::And => self.both(term),
            Op::Keyed => {
                let mut value = self.value_of(term.keyed_value());
                self.note_raw_name(term);
                if !value.taints.is_empty() {
                    self.reach_assigned_field(term, Meaning::UNKNOWN, &value);
                    self.note_field(term, &mut value.taints);
                }
                value
            }
            Op::Other if term.component().is_some() => self.component(term),
            Op::Spread => self.value_of(term.operand()),
            Op::Cast => {
                let declared = self.scope.declared_type(term);
                let value = self.value_of(term.operand());
                Value { meaning: declared.with_value(value.meaning), ..value }
            }
            Op::Operator | Op::Not | Op::Other => self.operation(term),
            Op::Function => self.function_value(term),
            _ => {
                self.statement(term);
                return Value::default();
            }
        };
        if !value.taints.is_empty() {
            self.spend(value.taints.iter().count() / 4);
            match value.meaning.of {
                Type::Scalar => value.taints.change(|taint| taint.clear(Kinds::ALL)),
                Type::ClaimedScalar => value.taints.change(|taint| match taint.has(mark::STORED) {
                    true => taint.clear(Kinds::ALL),
                    false => taint.doubt(Kinds::ALL),
                }),
                _ => {}
            }
            if self.is_tested {
                self.suspect(value.taints.iter().filter(|taint| taint.has(mark::KEY)));
            }
            if value.taints.overflowed {
                self.analysis.bound.get_or_insert(Bound::Inputs);
            }
        }
        value
    }

    fn statement(&mut self, statement: Term<'p>) {
        match statement.op() {
            Op::Loop => self.repeat(statement),
            Op::Each => self.each(statement),
            Op::Try => self.attempt(statement),
            Op::Return => self.give_back(statement),
            Op::Throw => {
                self.value_of(statement.operand());
                self.state.progress = Progress::Left;
            }
            Op::Jump => self.state.progress = Progress::Jumped,
            // The methods of a class inside a function see its variables.
            Op::Class if self.function.index != 0 => {
                statement
                    .children_of(Op::Function)
                    .for_each(|method| _ = self.function_value(method));
            }
            _ => {}
        }
    }

    pub(super) fn untested<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let was_tested = std::mem::take(&mut self.is_tested);
        let result = run(self);
        self.is_tested = was_tested;
        result
    }

    pub(super) fn value_of(&mut self, term: Option<Term<'p>>) -> Value {
        term.map(|it| self.value(it)).unwrap_or_default()
    }

    /// A named function has its own run, and needs one here only for the input that it captures.
    fn function_value(&mut self, function: Term<'p>) -> Value {
        let captures = || self.function.index != 0 && self.state.holds_input();
        if !function.is_named_function() || captures() {
            self.closure(function, |it| it.bind_closure_parameters(None, &[]));
        }
        Value::of(self.scope.constant(function))
    }

    fn operation(&mut self, operation: Term<'p>) -> Value {
        if operation.is(Op::Other) {
            operation.children().for_each(|part| _ = self.value(part));
            return Value::default();
        }
        let mut taints = Taints::default();
        match (operation.name(), operation.operands()) {
            ("==" | "===" | "!=" | "!==", Some((left, right))) => {
                let (first, second) = (self.value(left), self.value(right));
                self.reach_comparison(left, [(left, &first), (right, &second)]);
                [first, second].into_iter().for_each(|it| taints.add_all(it.taints));
            }
            _ => {
                operation.children().for_each(|operand| taints.add_all(self.value(operand).taints))
            }
        }
        if matches!(operation.name(), "typeof" | "instanceof") {
            self.classify(&taints);
        }
        // Cleared input is kept, to show that a defence lies on this way.
        Value { taints: taints.with(|it| it.flatten(0)), ..Value::of(Meaning::of(Type::Scalar)) }
    }

    fn variable(&mut self, name: Term<'p>) -> Value {
        if let Some(value) = self.state.get(name.name_id()) {
            return value;
        }
        if self.is_own_field(name) {
            let object = self.object(name);
            return self.part(object, name);
        }
        // What is imported under the name of a request is a client that makes them.
        let is_imported = || self.scope.initialiser(name).is_some_and(Term::comes_from_import);
        let declared = self.scope.name(name, None);
        let usual = self.scope.by_convention(declared, name);
        let meaning = if usual != declared
            && usual.symbol == self.api.at_path(["<request>"])
            && is_imported()
        {
            declared
        } else {
            usual
        };
        let input = self.api.get(meaning.symbol).reads;
        let taints = match input {
            Some(input) => self.input(input, name, 0),
            None if meaning.symbol == SymbolId::NONE || self.is_in_template() => {
                self.outer_variable(name)
            }
            None => Taints::default(),
        };
        Value { meaning, taints, shape: None }
    }

    /// A field that the code names without its object.
    pub(super) fn is_own_field(&self, name: Term) -> bool {
        let module = self.scope.module;
        module.language.semantics.has_implicit_this
            && module.has_field(self.scope.class, module.key(name))
    }

    pub(super) fn object(&mut self, this: Term) -> Value {
        let value = self.state.get(THIS).unwrap_or_else(|| Value::of(self.scope.this()));
        match this.is_super() {
            true => Value { meaning: self.scope.parent_of(value.meaning), ..value },
            false => value,
        }
    }

    /// Input that is read here, perhaps under a key.
    pub(super) fn input(&mut self, input: Input, read: Term, part: Key) -> Taints {
        if input.kinds.has(Kind::Random) && self.has_strong_generator() {
            return Taints::default();
        }
        self.analysis.reads_input = true;
        self.analysis.has_input |= input.is_from_request();
        // What counts only as a path is the name of an archive's entry.
        let is_request = input.is_from_request() && input.kinds != Kind::Path.into();
        self.analysis.reads.extend(is_request.then_some(read.index));
        let mut taint = Taint::new(Origin::Input(self.api.key(read.last_name())));
        taint.access.extend(if input.is_stored { 0 } else { part });
        taint.marks |= if input.is_stored { mark::STORED } else { 0 };
        taint.marks |= if input.kinds.has(Kind::Random) { mark::RANDOM | mark::DERIVED } else { 0 };
        if input.is_segment && !self.has_wide_route && part != part_named("*") {
            taint.hint(Kinds::ADDRESSES | Kind::Path.into());
        }
        taint.clear(!input.kinds);
        taint.doubt(if self.has_schema { Kinds::STRUCTURES } else { Kinds::NONE });
        taint.doubt(if input.is_sure { Kinds::NONE } else { Kinds::ALL });
        taint.trail.push(self.scope.at(read), Action::Read);
        self.state.checked(taint.into())
    }

    fn field(&mut self, field: Term<'p>) -> Value {
        if field.as_import().is_some() {
            return Value::of(self.scope.constant(field));
        }
        let object = self.value_of(field.object());
        let value = self.part(object, field);
        if field.is_own_field() { self.set_by_framework(field, value) } else { value }
    }

    /// The part of a value that a field, a key or a variable of this name stands for.
    pub(super) fn part(&mut self, object: Value, name: Term<'p>) -> Value {
        self.part_spelt(object, name, name.name())
    }

    pub(super) fn part_spelt(
        &mut self,
        mut object: Value,
        name: Term<'p>,
        spelling: &str,
    ) -> Value {
        let meaning = self.scope.member(object.meaning, spelling, None);
        let is_own = matches!(object.meaning.of, Type::Class(_));
        if is_own && object.taints.is_live() {
            let limit = self.limit_of_field(object.meaning, spelling);
            object.taints.change(|taint| limit.suggest(taint));
        }
        // A member of the project's own class of requests is input, unless the class declares it.
        let owner = match is_own
            && meaning == Meaning::UNKNOWN
            && object.meaning.symbol != SymbolId::NONE
        {
            true => self.scope.symbols_of(object.meaning).last().unwrap_or_default(),
            false => object.meaning.symbol,
        };
        let is_open = meaning.symbol == SymbolId::NONE;
        let symbol = meaning.symbol.or(|| self.api.member(owner, self.api.key("*")));
        let symbol = match symbol {
            SymbolId::NONE if name.is(Op::Field) => self.api.on_any(self.scope.module.key(name)),
            symbol => symbol,
        };
        let known = self.api.get(symbol);
        // A field is not the method of its name that any object may have: `a.text` is no `text()`.
        let is_typed = object.meaning.symbol != SymbolId::NONE;
        let symbol = if is_typed
            || known.effect == Effect::Unknown && known.sinks.is_empty() && !known.is_of_a_type()
        {
            symbol
        } else {
            meaning.symbol
        };
        let meaning = self.scope.by_convention(Meaning { symbol, ..meaning }, name);
        self.note_possible_input(object.meaning, name);
        let taints = match known.reads.filter(|it| !it.is_stored) {
            Some(input) => {
                let is_any_part =
                    is_open && self.api.member(owner, self.api.key("*")) != SymbolId::NONE;
                let read =
                    self.input(input, name, if is_any_part { part_named(spelling) } else { 0 });
                if is_own && !input.is_sure {
                    self.declared_fields(object.meaning, read, name)
                } else {
                    read
                }
            }
            None if object.taints.is_empty() => Taints::default(),
            None => {
                let read = self.state.checked(object.taints.read(part_named(name.name())));
                let read = self.as_column(name.name(), read);
                match known.effect {
                    Effect::Clears(kinds) | Effect::Escapes(kinds, _) if is_typed => {
                        read.with(|it| it.clear(kinds))
                    }
                    _ if name.name() == "length" => read.with(|it| it.clear(Kinds::ALL)),
                    _ => read,
                }
            }
        };
        let value = Value { meaning, taints, shape: None };
        if name.is(Op::Name) { self.set_by_framework(name, value) } else { value }
    }

    /// Another file may show that the object is a request.
    pub(super) fn note_possible_input(&mut self, object: Meaning, name: Term) {
        self.analysis.reads_input |=
            matches!(object.of, Type::Unknown | Type::Library | Type::Class(_))
                && name.name().len() >= TELLING_NAME_BYTES
                && self.api.input_names.contains(&self.scope.module.key(name))
                || self.api.has_open_request && self.is_request_parameter(name);
    }

    /// Whether the object of a field has the usual name of a request.
    fn is_request_parameter(&self, field: Term) -> bool {
        let usual = field.object().map(|it| self.api.convention(self.scope.module.key(it)));
        usual == Some(self.api.at_path(["<request>"]))
    }

    /// Some frameworks put input into each field of text that has a setter.
    fn set_by_framework(&mut self, field: Term<'p>, mut value: Value) -> Value {
        let Some(class) = self.scope.module.class_named(self.scope.class) else { return value };
        let is_text = || {
            let class = self.scope.semantics().text_class;
            class.is_some_and(|it| value.meaning.symbol == self.api.class_named(self.api.key(it)))
        };
        if class.is_leaf() || value.meaning.symbol == SymbolId::NONE || !is_text() {
            return value;
        }
        let input =
            self.scope.symbols_of(self.scope.this()).find_map(|it| self.api.get(it).setters);
        let sets = |method: Term| {
            method.name().starts_with("set")
                && part_named(method.name()) == part_named(field.name())
        };
        if let Some(input) = input.filter(|_| class.children_of(Op::Function).any(sets)) {
            value.taints = self.input(input, field, 0);
        }
        value
    }

    /// The part that an index names, if it is a constant.
    pub(super) fn part_at(index: Option<Term>) -> Key {
        match index {
            Some(index) if index.is(Op::Text) => part_named(index.name()),
            Some(index) if index.is(Op::Literal) => index.name().parse().map_or(ANY_PART, position),
            Some(index) if !index.is(Op::Other) => SOME_PART,
            _ => ANY_PART,
        }
    }

    fn element(&mut self, element: Term<'p>) -> Value {
        let Some(element) = element.as_index() else { return Value::default() };
        let (object, index) = (self.value(element.object), element.key);
        // A variable that only has a request's name may as well be a row or a list.
        let is_parameter =
            || self.function.parameters().any(|it| it.name() == element.object.name());
        if let Some(input) =
            self.api.get(self.api.member(object.meaning.symbol, self.api.key("[]"))).reads
            && is_parameter()
        {
            return Value::holding(self.input(input, element.object, Self::part_at(index)));
        }
        if let Some(key) =
            index.filter(|it| it.is(Op::Text) && object.meaning.symbol != SymbolId::NONE)
        {
            let value = self.part(object, key);
            return Value { meaning: Meaning { text: None, ..value.meaning }, ..value };
        }
        let key = self.value_of(index);
        let symbol = self.api.member(object.meaning.symbol, self.api.key("*"));
        let taints = self.look_up(object.taints, Self::part_at(index), key.taints);
        let taints = self.as_column(index.and_then(Term::text).unwrap_or(""), taints);
        Value { taints, ..Value::of(Meaning { symbol, ..Meaning::UNKNOWN }) }
    }

    /// Stored data holds no text under a name such as `user_id`.
    pub(super) fn as_column(&self, name: &str, taints: Taints) -> Taints {
        let is_stored = |it: &Taint| it.has(mark::STORED);
        if !taints.iter().any(is_stored) {
            return taints;
        }
        let is_scalar = self.api.scalar_columns.matches(name);
        taints.map(|it| (!(is_scalar && is_stored(&it))).then_some(it))
    }

    /// An element holds what its container does. Input that only chooses it does not pass.
    pub(super) fn look_up(&mut self, container: Taints, part: Key, key: Taints) -> Taints {
        if container.is_live() {
            return self.state.checked(container.read(part));
        }
        key.with(|taint| {
            taint.clear(Kinds::ALL);
            taint.flatten(mark::KEY);
        })
    }

    fn list(&mut self, list: Term<'p>) -> Value {
        let mut elements = Vec::new();
        for element in list.children() {
            let value = self.value(element);
            if elements.is_empty()
                || !value.taints.is_empty()
                || value.meaning.text.is_some() && elements.len() < 4
            {
                elements.push((element, value));
            } else {
                elements.push((element, Value::default()));
            }
        }
        let value = self.gather(elements);
        Value { meaning: self.scope.literal(list).or(value.meaning), ..value }
    }

    /// A list or a map of these elements.
    pub(super) fn gather(&mut self, elements: Vec<(Term<'p>, Value)>) -> Value {
        let first =
            elements.first().filter(|(term, _)| !term.is(Op::Keyed)).map(|(_, first)| first);
        let (text, marks) =
            (first.and_then(|it| it.meaning.text), first.map_or(0, |it| self.shell_mark(it)));
        let mut taints = Taints::default();
        for (place, (term, value)) in elements.into_iter().enumerate() {
            taints.add_all(value.taints.with(|taint| {
                taint.marks |= marks;
                match term.op() {
                    Op::Keyed => taint.hold(part_named(term.name())),
                    Op::Spread if place > 0 && taint.held[0] == position(0) => {
                        taint.held[0] = ANY_PART
                    }
                    Op::Spread if taint.is_held() || place == 0 => {}
                    Op::Spread => taint.hold(ANY_PART),
                    _ => taint.hold(position(place)),
                }
            }));
        }
        Value { taints, ..Value::of(Meaning { text, ..Meaning::UNKNOWN }) }
    }

    fn either(&mut self, either: Term<'p>) -> Value {
        let mut result = Value::default();
        let mut rest = either.children();
        if let Some(first) = rest.next() {
            // In `check(x) or die()` the first operand is a condition.
            if first.is_call() && rest.clone().next().is_some_and(|next| self.is_exit(next)) {
                let verdict;
                (result, verdict) = self.call(first);
                self.state.add_checks(verdict);
            } else {
                result = self.value(first);
            }
        }
        let run =
            self.branch(&[], |it| rest.for_each(|operand| result.alternate(it.value(operand))));
        let skip = self.branch(&[], |_| ());
        self.state.join(&[run, skip]);
        result
    }

    /// In `a && b`, `a` is a condition, and the value is that of `b`.
    fn both(&mut self, both: Term<'p>) -> Value {
        let mut result = Value::default();
        let run = self.branch(&[], |it| {
            for operand in both.children() {
                if operand.after() == both.after() {
                    result = it.value(operand);
                } else {
                    let verdict = it.condition(operand);
                    it.state.add_checks(verdict.when_true);
                }
            }
        });
        let skip = self.branch(&[], |_| ());
        self.state.join(&[run, skip]);
        result
    }
}
