//! Iteration. No iterator exists at run time: each is a loop, inlined around its consumer.

use super::flow::{Label, LoopHead};
use super::function::Consumer;
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{BinaryOp, Condition, HeaderField, Register};
use crate::engine::native::shape::Container;
use crate::engine::native::types::{ClosureId, Type};

/// The first item, and the head to jump back to for each further one.
type Opened<'a> = (TypedValue, LoopHead<'a>);

/// The state of a walk that needs no generator.
struct LoopState {
    source: TypedValue,
    /// An index, or the next value of a range.
    next: Register,
    /// How many are left of a range whose step is not 1 or -1.
    left: Option<Register>,
    /// Where a deque's items were, and how many.
    extent: Option<[Register; 2]>,
}

impl<'a> Lowerer<'a> {
    /// Goes on with each item of `iterable`, and jumps to `exhausted` after the last.
    pub(super) fn open(&mut self, iterable: &TypedValue, exhausted: Label) -> Flow<Opened<'a>> {
        match iterable.ty {
            Type::Union(_) => self.open_union(iterable, exhausted),
            Type::Generator(Some(closure), _) => {
                self.open_generator(closure, iterable.parts(), exhausted)
            }
            Type::Generator(None, _) => self.open_zip(&iterable.parts(), exhausted),
            _ => match self.cursor(iterable)? {
                Some(cursor) => {
                    let head = self.counted_head()?;
                    Ok((self.advance(&cursor, exhausted)?, head))
                }
                None => {
                    let generator =
                        self.call_method(iterable, "__iter__", Vec::new(), "is not iterable")?;
                    self.open(&generator, exhausted)
                }
            },
        }
    }

    fn counted_head(&mut self) -> Flow<LoopHead<'a>> {
        self.loop_head().inspect(|_| self.count_step())
    }

    fn open_generator(
        &mut self,
        closure: ClosureId,
        arguments: Vec<TypedValue>,
        exhausted: Label,
    ) -> Flow<Opened<'a>> {
        let (body, yielded) = (&self.closure(closure).frame.function.body, self.label());
        match self.run(closure, body, arguments, exhausted, Consumer::Loop(yielded, None)) {
            Consumer::Loop(_, Some(head)) => Ok((self.land(yielded)?, head)),
            _ => Err(Halt),
        }
    }

    fn open_union(&mut self, iterable: &TypedValue, exhausted: Label) -> Flow<Opened<'a>> {
        let mut heads = Vec::new();
        let item = self.split(iterable, &mut |this, variant| {
            let (item, head) = this.open(variant, exhausted)?;
            heads.push((this.types.tag(&variant.ty), head));
            Ok(item)
        })?;
        let with_item = self.bookmark();
        let head = self.resumption(&with_item)?;
        for (tag, own_head) in &heads {
            let has_tag = self.builder().compare_with(Condition::Equal, iterable.words[0], *tag);
            let others = self.fork(has_tag);
            self.jump_back(own_head);
            self.resume(others);
        }
        self.resume(with_item);
        Ok((item, head))
    }

    /// The first iterable drives the loop. Each other generator is resumed from within that loop.
    fn open_zip(&mut self, iterables: &[TypedValue], exhausted: Label) -> Flow<Opened<'a>> {
        let start = |iterable| Ok((self.cursor(iterable)?, self.builder().counter(0)));
        let states = iterables.iter().map(start).collect::<Flow<Vec<_>>>()?;
        let (mut items, mut first_head) = (Vec::new(), None);
        for (iterable, (cursor, is_started)) in iterables.iter().zip(states) {
            items.push(match (cursor, &first_head) {
                (Some(cursor), None) => {
                    first_head = Some(self.counted_head()?);
                    self.advance(&cursor, exhausted)?
                }
                (Some(cursor), Some(_)) => self.advance(&cursor, exhausted)?,
                (None, None) => {
                    let (item, head) = self.open(iterable, exhausted)?;
                    first_head = Some(head);
                    item
                }
                (None, Some(_)) => self.pull(iterable, is_started, exhausted)?,
            });
        }
        match first_head {
            Some(head) => Ok((self.tuple(&items)?, head)),
            None => Err(self.jump(exhausted, TypedValue::NONE)),
        }
    }

    /// The next item of `iterable`, which is opened the first time that control gets here.
    fn pull(
        &mut self,
        iterable: &TypedValue,
        is_started: Register,
        exhausted: Label,
    ) -> Flow<TypedValue> {
        let is_first = self.builder().not(is_started);
        let later = self.fork(is_first);
        self.builder().increment(is_started, 1);
        let (item, head) = self.open(iterable, exhausted)?;
        let with_item = self.bookmark();
        self.resume(later);
        self.jump_back(&head);
        self.resume(with_item);
        Ok(item)
    }

    fn cursor(&mut self, source: &TypedValue) -> Flow<Option<LoopState>> {
        let mut cursor = LoopState {
            source: source.clone(),
            next: self.builder().counter(0),
            left: None,
            extent: None,
        };
        match source.ty {
            Type::Range => {
                cursor.next = self.builder().variable(source.words[0]);
                if !matches!(self.builder().known(source.words[2]), Some(1 | -1)) {
                    cursor.left =
                        Some(self.length(source).map(|len| self.builder().variable(len))?);
                }
            }
            Type::Str => _ = self.ascii_length(source)?,
            Type::Container(Container::Deque, _) => cursor.extent = Some(self.extent(source)),
            Type::Tuple(_) | Type::Container(Container::List | Container::Tuple, _) => {}
            _ => return Ok(None),
        }
        Ok(Some(cursor))
    }

    fn extent(&mut self, array: &TypedValue) -> [Register; 2] {
        [HeaderField::Data, HeaderField::Len]
            .map(|field| self.builder().field(array.words[0], field))
    }

    fn advance(&mut self, cursor: &LoopState, exhausted: Label) -> Flow<TypedValue> {
        let &LoopState { ref source, next, left, extent } = cursor;
        if source.ty == Type::Range {
            return self.advance_range(&source.words, next, left, exhausted);
        }
        if let Some(before) = extent {
            for (before, now) in before.into_iter().zip(self.extent(source)) {
                let is_same = self.builder().compare(Condition::Equal, before, now);
                self.require(is_same, "the deque changed during the loop")?;
            }
        }
        // A list may grow or shrink on the way.
        let len = if source.ty == Type::Str { source.words[1] } else { self.length(source)? };
        let has_more = self.builder().compare(Condition::Less, next, len);
        self.leave_unless(has_more, true, exhausted)?;
        let item = match source.ty {
            Type::Str => self.character_at(source, next),
            Type::Tuple(_) => self.pick(&source.parts(), next)?,
            _ => self.load(source, next, 0)?,
        };
        self.builder().increment(next, 1);
        Ok(item)
    }

    fn advance_range(
        &mut self,
        range: &[Register],
        next: Register,
        left: Option<Register>,
        exhausted: Label,
    ) -> Flow<TypedValue> {
        let (stop, step) = (range[1], range[2]);
        let has_more = match (left, self.builder().known(step)) {
            (Some(left), _) => left,
            (None, Some(1)) => self.builder().compare(Condition::Less, next, stop),
            (None, _) => self.builder().compare(Condition::Less, stop, next),
        };
        self.leave_unless(has_more, true, exhausted)?;
        let item = self.builder().variable(next);
        // After the last item this may wrap, but is not used.
        let following = self.builder().binary(BinaryOp::Add, next, step);
        self.builder().assign(next, following);
        left.inspect(|&left| self.builder().increment(left, -1));
        Ok(TypedValue::of(Type::Int, item))
    }
}
