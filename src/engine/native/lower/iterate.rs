//! Iteration. A generator that one loop uses up is inlined around that loop's body. Any other is
//! stored: it is an object, with a routine that is resumed for each item.

use std::rc::Rc;

use super::build::is_too_large;
use super::control::{CHANNEL, Consumer, LoopBody};
use super::flow::Label;
use super::locals::Variable;
use super::types::{ClosureId, GeneratorId, Type};
use super::{Flow, Halt, Lowerer, Place, Purpose, TypedValue};
use crate::engine::native::ir::{BinaryOp, Cause, Condition, ObjectKind, Op, Value};
use crate::lang::Uses;
use crate::lang::ast::{Expression, ForLoop, Function, Statement, Target};

/// Hidden variables for the position of a loop, by how deeply it is nested.
const POSITIONS: [&str; 6] = [".a", ".b", ".c", ".d", ".e", ".f"];

/// The body of a loop is lowered once for each `yield` of a generator that is inlined.
const MAX_INLINED_YIELDS: usize = 2;

/// A loop over a tuple is unrolled up to so many items, and so many bytes of its body in all.
const MAX_UNROLLED_ITEMS: usize = 8;
const MAX_UNROLLED_LEN: usize = 2400;

impl<'a> Lowerer<'a> {
    pub(super) fn for_loop(&mut self, statement: &'a ForLoop) -> Flow<()> {
        let (iterable, end) = (self.iterable_after_in(&statement.iterable)?, self.label());
        // Only a failing `assert` shows the position.
        let name = POSITIONS.get(self.body.open_loops).filter(|_| !self.frame().is_library());
        let position = name.map(|&name| Variable { frame: self.at.frame, name });
        if let Some(position) = position {
            let first = self.integer(0);
            self.write(position, &first)?;
        }
        let body =
            LoopBody { statement, place: self.at, control: self.control.clone(), end, position };
        let exhausted = self.iterate(&iterable, Rc::new(Consumer::Loop(body)));
        self.block_then(exhausted, &statement.otherwise, end);
        self.land(end).map(drop)
    }

    /// Gives the `consumer` each item of `iterable`, and goes on after the last.
    pub(super) fn iterate(
        &mut self,
        iterable: &TypedValue,
        consumer: Rc<Consumer<'a>>,
    ) -> Flow<()> {
        let source = self.source_of(iterable)?;
        if let Type::Generator(id, _) = source.ty
            && !self.types.is_stored(id)
        {
            return self.inline_generator(id, &source, consumer);
        }
        if let (Type::Tuple(items), Consumer::Loop(body)) = (&source.ty, &*consumer)
            && self.is_worth_unrolling(items.len(), body)
        {
            return self.parts(&source).iter().try_for_each(|item| self.consume(&consumer, item));
        }
        let (source, start) = self.cursor(&source)?;
        let (exhausted, expected) = (self.label(), self.assigned_by_consumers(Some(&consumer)));
        let (head, Some(index)) = self.loop_head(Some(start), expected)? else {
            return Err(Halt::Jumps);
        };
        if self.counts_up(&source) && self.is_natural(start, 0) {
            self.body.naturals.insert(index);
        }
        self.body.open_loops += 1;
        let next = self
            .advance(&source, index, exhausted)
            .and_then(|(item, next)| self.consume(&consumer, &item).map(|()| next));
        self.body.open_loops -= 1;
        if let Ok(next) = next {
            self.jump_back(&head, Some(next));
        }
        self.land(exhausted).map(drop)
    }

    /// For a user's loop over so many `items`, such as the four directions.
    fn is_worth_unrolling(
        &self,
        items: usize,
        LoopBody { statement, place, .. }: &LoopBody,
    ) -> bool {
        /// About where `block` ends in the file, unless it has a loop or a definition.
        fn end_of_straight(block: &[Statement]) -> Option<usize> {
            block.iter().try_fold(0, |end, statement| match statement {
                Statement::For(_)
                | Statement::While { .. }
                | Statement::Define(_)
                | Statement::Class(_) => None,
                _ => statement
                    .blocks()
                    .into_iter()
                    .try_fold(statement.span().end.max(end), |end, it| {
                        Some(end_of_straight(it)?.max(end))
                    }),
            })
        }
        let frame = &self.inference.frames[place.frame.0 as usize];
        let len = end_of_straight(&statement.body)
            .map(|end| end.saturating_sub(statement.iterable.span.end));
        let is_short =
            items <= MAX_UNROLLED_ITEMS && len.is_some_and(|len| items * len <= MAX_UNROLLED_LEN);
        is_short && !frame.is_library() && frame.function.scope.yields == 0
    }

    fn counts_up(&self, source: &TypedValue) -> bool {
        let step = self
            .made_by(&Op::Pack, source.value)
            .filter(|_| source.ty == Type::Range)
            .map(|parts| parts[2]);
        step.is_some_and(|step| self.is_natural(step, 0))
    }

    fn inline_generator(
        &mut self,
        id: GeneratorId,
        generator: &TypedValue,
        consumer: Rc<Consumer<'a>>,
    ) -> Flow<()> {
        let closure =
            self.inference.specializations[self.inference.generators[id.0 as usize].0].closure;
        let inputs = self.parts(generator);
        self.inline(closure, &self.closure(closure).function.body, inputs, Some(consumer)).map(drop)
    }

    /// The variables that the loop of `consumer` assigns, and those that it in turn yields to.
    fn assigned_by_consumers(&mut self, mut consumer: Option<&Consumer<'a>>) -> Vec<Variable<'a>> {
        let mut variables = Vec::new();
        while let Some(Consumer::Loop(LoopBody { statement, place, control, position, .. })) =
            consumer
        {
            variables.extend(
                self.assigned_in(place, Some(&statement.target), &statement.body)
                    .into_iter()
                    .chain(*position),
            );
            consumer = control.consumer.as_deref();
        }
        variables
    }

    /// Those that a loop at `place` assigns by itself. Any others take one more pass to be found.
    fn assigned_in(
        &mut self,
        place: &Place,
        target: Option<&'a Target>,
        body: &'a [Statement],
    ) -> Vec<Variable<'a>> {
        let locals = &self.inference.frames[place.frame.0 as usize].function.scope.locals;
        let names = self.inference.assigned_names.entry(place.node).or_insert_with(|| {
            let assigned = Uses::of(body).assigned.into_keys();
            let mut names: Vec<_> =
                assigned.filter_map(|name| Some(&**locals.get_key_value(&name)?.0)).collect();
            if let Some(target) = target {
                target.for_each_name(&mut |name| names.push(&name.text));
            }
            names
        });
        names.iter().map(|&name| Variable { frame: place.frame, name }).collect()
    }

    pub(super) fn while_loop(
        &mut self,
        test: &'a Expression,
        body: &'a [Statement],
        otherwise: &'a [Statement],
    ) -> Flow<()> {
        let (exhausted, end, consumer) =
            (self.label(), self.label(), self.control.consumer.clone());
        let expected = [
            self.assigned_in(&{ self.at }, None, body),
            self.assigned_by_consumers(consumer.as_deref()),
        ]
        .concat();
        let (head, _) = self.loop_head(None, expected)?;
        self.body.open_loops += 1;
        let turn = self.branch(test, true, exhausted).and_then(|()| self.loop_body(body, end));
        self.body.open_loops -= 1;
        if turn.is_ok() {
            self.jump_back(&head, None);
        }
        let reached = self.land(exhausted).map(drop);
        self.block_then(reached, otherwise, end);
        self.land(end).map(drop)
    }

    /// It goes on where the next turn would start.
    fn loop_body(&mut self, body: &'a [Statement], end: Label) -> Flow<()> {
        let next = self.label();
        let outer = self.control.innermost_loop.replace([end, next]);
        self.block_then(Ok(()), body, next);
        self.control.innermost_loop = outer;
        self.land(next).map(drop)
    }

    /// The channel of the current function, if that is a coroutine.
    fn channel(&mut self) -> Option<Flow<TypedValue>> {
        let variable = Variable { frame: self.at.frame, name: CHANNEL };
        self.frame().function.scope.is_coroutine.then(|| self.peek(variable))
    }

    /// What a `return` of `result` gives its caller.
    pub(super) fn pass_through_channel(&mut self, result: TypedValue) -> Flow<TypedValue> {
        match self.channel() {
            Some(channel) => {
                self.set_field(&channel?, "result", &result).map(|()| TypedValue::NONE)
            }
            None => Ok(result),
        }
    }

    fn consumer(&mut self) -> Flow<Rc<Consumer<'a>>> {
        match self.control.consumer.clone() {
            // Python runs that code when it drops the generator.
            Some(_) if self.control.has_cleanup => self
                .refuse(self.error("a `yield` within `with` or before `finally` is not supported")),
            Some(consumer) => Ok(consumer),
            None => self.refuse(self.error("this `yield` is outside any generator")),
        }
    }

    /// Returns what is sent.
    pub(super) fn yield_value(&mut self, expression: &'a Expression) -> Flow<TypedValue> {
        match *self.consumer()? {
            Consumer::Assert(assertion) => self.assert_part(expression, assertion)?,
            ref consumer => {
                self.expression(expression).and_then(|item| self.consume(consumer, &item))?
            }
        }
        match self.channel() {
            Some(channel) => self.call_library("generators", "receive", vec![channel?]),
            None => Ok(TypedValue::NONE),
        }
    }

    pub(super) fn yield_from(&mut self, iterable: &'a Expression) -> Flow<TypedValue> {
        let (consumer, iterable) = (self.consumer()?, self.iterable(iterable)?);
        let channel = self.channel().ok_or(Halt::Refused)??;
        let items = self.call_library("generators", "delegate", vec![iterable.clone(), channel])?;
        self.iterate(&items, consumer)?;
        self.call_library("generators", "result_of", vec![iterable])
    }

    fn consume(&mut self, consumer: &Consumer<'a>, item: &TypedValue) -> Flow<()> {
        let body = match *consumer {
            Consumer::Loop(ref body) => body,
            Consumer::Caller(id) => return self.yield_to_caller(id, item),
            Consumer::Assert(_) => return Ok(()),
        };
        let outer = (
            std::mem::replace(&mut self.at, body.place),
            std::mem::replace(&mut self.control, body.control.clone()),
        );
        let (outer_items, ForLoop { target, iterable, .. }) =
            (self.body.loop_items.len(), body.statement);
        let turn = body.position.map_or(Ok(()), |variable| {
            let position = self.peek(variable)?.value;
            self.note_loop_items(target, iterable, position);
            let next = self.binary_with(BinaryOp::Advance, position, 1);
            self.write(variable, &TypedValue::of(Type::Int, next))
        });
        let turn = turn
            .and_then(|()| self.bind(target, item))
            .and_then(|()| self.loop_body(&body.statement.body, body.end));
        self.body.loop_items.truncate(outer_items);
        (self.at, self.control) = outer;
        turn
    }

    pub(super) fn make_coroutine(
        &mut self,
        closure: ClosureId,
        mut inputs: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        let channel = self.call_library("generators", "new_channel", Vec::new())?;
        inputs.push(channel.clone());
        let generator = self.make_generator(closure, inputs)?;
        self.call_library("generators", "coroutine", vec![generator, channel])
    }

    fn new_generator(&mut self, closure: ClosureId, inputs: &[TypedValue]) -> GeneratorId {
        let specialization = self.new_specialization(closure, inputs);
        self.inference.generators.push(specialization);
        self.types.new_generator()
    }

    /// Whether it stands for an iterator of another class, as that of `map` does.
    pub(super) fn is_library_generator(&self, id: GeneratorId) -> bool {
        self.closure(
            self.inference.specializations[self.inference.generators[id.0 as usize].0].closure,
        )
        .is_library()
    }

    /// Whether `ty` is what `map` gives for `function` and a list, and has not started. Its last
    /// part is then that list.
    pub(super) fn is_mapped(&self, ty: &Type, function: &Type) -> bool {
        let Type::Generator(id, parts) = ty else { return false };
        let closure =
            self.inference.specializations[self.inference.generators[id.0 as usize].0].closure;
        self.is_library_generator(*id)
            && self.closure(closure).function.name.text == "_mapped"
            && matches!(&parts[..], [_, own, Type::Object(ObjectKind::List, _)] if own == function)
    }

    /// The place of the generator that the current node makes.
    fn generator_for(&mut self, closure: ClosureId, inputs: &[TypedValue]) -> GeneratorId {
        if let Some(&id) = self.inference.recursive_generators.get(&closure) {
            return id;
        }
        let (key, frame) = (self.key(Purpose::Generator(closure)), self.closure(closure));
        let known = self.inference.generator_ids.get(&key).copied();
        let id = known.unwrap_or_else(|| self.new_generator(closure, inputs));
        self.inference.generator_ids.insert(key, id);
        let Function { name, scope, .. } = frame.function;
        if !frame.is_library()
            && (self.control.generators.contains(&closure) || scope.free.contains(&name.text))
        {
            self.inference.recursive_generators.insert(closure, id);
            self.types.store_generator(id);
        } else if scope.yields > MAX_INLINED_YIELDS {
            self.types.store_generator(id);
        }
        id
    }

    /// What a call of a generator function gives. The `inputs` are its environment and its
    /// arguments.
    pub(super) fn make_generator(
        &mut self,
        closure: ClosureId,
        inputs: Vec<TypedValue>,
    ) -> Flow<TypedValue> {
        let id = self.generator_for(closure, &inputs);
        let unstarted = Type::Generator(id, inputs.iter().map(|input| input.ty.clone()).collect());
        let mut is_within_itself = false;
        unstarted.parts().iter().for_each(|part| {
            part.for_each_within(&mut |ty| is_within_itself |= ty.is_same_variant(&unstarted))
        });
        if is_within_itself || is_too_large(&unstarted) {
            self.types.store_generator(id);
        }
        if !self.types.is_stored(id) {
            return Ok(self.pack(inputs.iter().map(|input| input.value).collect(), unstarted));
        }
        let (routine, arguments) =
            self.prepare_specialization(self.inference.generators[id.0 as usize], &inputs)?;
        Ok(self.checked(
            Op::Start(routine),
            &arguments,
            self.types.canonical(&unstarted),
            Cause::Unstated,
        ))
    }

    /// `iterable` as a generator, or as something that a cursor can walk.
    pub(super) fn source_of(&mut self, iterable: &TypedValue) -> Flow<TypedValue> {
        self.split(iterable, &mut |this, iterable| match iterable.ty {
            Type::Generator(..) | Type::Range | Type::Str | Type::Tuple(_) => Ok(iterable.clone()),
            Type::Object(ObjectKind::List | ObjectKind::Tuple, _) => Ok(iterable.clone()),
            Type::Char => this.tuple(std::slice::from_ref(iterable)),
            _ if this.is_of_file(&iterable.ty) => {
                let source =
                    this.call_library("generators", "source_of_instance", vec![iterable.clone()])?;
                this.source_of(&source)
            }
            _ => {
                let source =
                    this.call_method(iterable, "__iter__", Vec::new(), "is not iterable")?;
                this.source_of(&source)
            }
        })
    }

    /// Something to [`advance`](Self::advance) over, and the index to start at.
    pub(super) fn cursor(&mut self, iterable: &TypedValue) -> Flow<(TypedValue, Value)> {
        let source = self.source_of(iterable)?;
        source
            .ty
            .variants()
            .iter()
            .filter(|ty| matches!(ty, Type::Generator(..)))
            .for_each(|ty| self.types.store_generators_in(ty));
        let source = TypedValue::of(self.types.canonical(&source.ty), source.value);
        let start = self.split(&source, &mut |this, source| {
            Ok(if source.ty == Type::Range { this.part(source, 0) } else { this.integer(0) })
        })?;
        Ok((source, start.value))
    }

    /// The item of `source` at `index`, and the index after that. Where there is none, it jumps to
    /// `exhausted`. A range's index is its next value.
    pub(super) fn advance(
        &mut self,
        source: &TypedValue,
        index: Value,
        exhausted: Label,
    ) -> Flow<(TypedValue, Value)> {
        let both = self.split(source, &mut |this, source| {
            let (item, next) = match source.ty {
                Type::Range => (
                    TypedValue::of(Type::Int, index),
                    this.advance_range(source, index, exhausted)?,
                ),
                Type::Generator(id, _) => {
                    (this.next_of_stored(id, source.value, exhausted)?, index)
                }
                _ => {
                    // A list may grow or shrink on the way.
                    let len = this.length(source)?;
                    let has_more = this.compare(Condition::Less, index, len);
                    this.leave_unless(has_more, true, exhausted)?;
                    let item = if let Type::Tuple(_) = source.ty {
                        this.pick(source, index)?
                    } else {
                        this.item_at(source, index)?
                    };
                    (item, this.binary_with(BinaryOp::Advance, index, 1))
                }
            };
            this.tuple(&[item, TypedValue::of(Type::Int, next)])
        })?;
        Ok((self.part(&both, 0), self.part(&both, 1).value))
    }

    fn advance_range(
        &mut self,
        range: &TypedValue,
        current: Value,
        exhausted: Label,
    ) -> Flow<Value> {
        let (stop, step, zero) =
            (self.part(range, 1).value, self.part(range, 2).value, self.integer(0).value);
        let [rises, is_below, is_above] = [[zero, step], [current, stop], [stop, current]]
            .map(|[a, b]| self.compare(Condition::Less, a, b));
        let has_more = self.select_alike(rises, is_below, is_above, Type::Bool).value;
        self.leave_unless(has_more, true, exhausted)?;
        let is_unit = matches!(self.known_integer(step), Some(1 | -1));
        Ok(self.binary(if is_unit { BinaryOp::Advance } else { BinaryOp::Add }, current, step))
    }

    fn next_of_stored(
        &mut self,
        id: GeneratorId,
        generator: Value,
        exhausted: Label,
    ) -> Flow<TypedValue> {
        let result =
            self.resume_specialization(self.inference.generators[id.0 as usize], generator)?;
        self.split(&result, &mut |this, result| match result.ty {
            Type::None => Err(this.jump(exhausted, TypedValue::NONE)),
            _ => Ok(this.part(result, 0)),
        })
    }
}
