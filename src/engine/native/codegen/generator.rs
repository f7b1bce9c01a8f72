//! Generators that are objects. A frame holds a state, which says where to go on, and the words of
//! the values that are still needed there.

use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_frontend::Switch;

use super::translator::{Region, Translator, ValueLocation, Words};
use super::word_types;
use crate::engine::native::ir::{
    BlockId, Routine, RoutineId, Terminator, Type, TypeId, Types, Value,
};
use crate::engine::native::passes::live_values;
use crate::engine::native::raw::{ObjectLayout, Stop};

/// A frame starts in the state 0. After a `yield`, its state is one more than that one's index.
const RUNNING: i64 = -1;
const FINISHED: i64 = -2;

pub(super) struct FramePlan {
    suspensions: Vec<Suspension>,
    /// The most that it holds at once.
    words: usize,
}

struct Suspension {
    /// The block that yields, and the one that goes on.
    from: BlockId,
    to: BlockId,
    saved: Vec<Value>,
}

impl FramePlan {
    pub fn of(types: &Types, routine: &Routine) -> Self {
        let live_in = live_values(routine);
        let mut suspensions = Vec::new();
        for (from, block) in (0..).map(BlockId).zip(&routine.blocks) {
            if let Terminator::Yield(_, to) = block.terminator {
                suspensions.push(Suspension { from, to, saved: live_in[to.index()].clone() });
            }
        }
        let words_of = |values: &[Value]| {
            values.iter().map(|&value| types[routine[value].ty].words).sum::<usize>()
        };
        let words = suspensions
            .iter()
            .map(|it| words_of(&it.saved))
            .fold(words_of(routine.parameters()), usize::max);
        Self { suspensions, words }
    }
}

impl Translator<'_> {
    /// Where the saved words start in a frame of `routine`, whatever its type.
    fn start_of_saved(&self, routine: RoutineId) -> usize {
        let layouts = self.types.all().iter().filter(|layout| layout.ty == Type::Frame(routine));
        layouts.map(|layout| ObjectLayout::of(self.unit.code, layout.id).len).max().unwrap_or(0)
    }

    pub(super) fn start(
        &mut self,
        callee: RoutineId,
        ty: TypeId,
        operands: &[Value],
    ) -> clif::Value {
        let offset = self.start_of_saved(callee);
        let len = offset + size_of::<i64>() * self.unit.frames[&callee].words;
        let (frame, _) = self.allocate(ty, len - ObjectLayout::of(self.unit.code, ty).len);
        let words = self.all_words(operands);
        self.store_words(Region::Field, frame, offset, &words);
        frame
    }

    pub(super) fn resume(&mut self, result: Value, generator: Value) -> Words {
        let (Type::Frame(callee), frame) =
            (&self.types[self.type_of(generator)].ty, self.word(generator))
        else {
            return Words::new();
        };
        let state = self.load(Region::Field, frame, 0);
        let is_running = self.compare_with(IntCC::Equal, state, RUNNING);
        self.stop_if(is_running, Stop::Failure);
        self.call_with_words(result, *callee, &[frame])
    }

    fn set_state(&mut self, state: i64) {
        if let Some(frame) = self.frame {
            let state = self.integer(state);
            self.store_words(Region::Field, frame, 0, &[state]);
        }
    }

    pub(super) fn finish_generator(&mut self) {
        self.set_state(FINISHED);
    }

    /// Goes from the start of a generator's function to where its frame says.
    pub(super) fn dispatch_on_state(&mut self) {
        let (Some(frame), routine, offset) =
            (self.frame, self.routine, self.start_of_saved(self.id))
        else {
            return;
        };
        let suspensions = &self.unit.frames[&self.id].suspensions;
        for &value in suspensions.iter().flat_map(|suspension| &suspension.saved) {
            let variables = word_types(self.types, routine[value].ty)
                .into_iter()
                .map(|ty| self.builder.declare_var(ty));
            self.locations[value.index()] = ValueLocation::Variables(variables.collect());
        }
        let (mut switch, finished) = (Switch::new(), self.builder.create_block());
        let blocks: Vec<_> = (0..=suspensions.len()).map(|_| self.builder.create_block()).collect();
        (0..).zip(&blocks).for_each(|(state, &block)| switch.set_entry(state, block));
        let state = self.load(Region::Field, frame, 0);
        switch.emit(&mut self.builder, state, finished);

        self.builder.switch_to_block(finished);
        let none = self.unit_as_union(TypeId::NONE, routine.result);
        self.return_words(&none);

        self.builder.switch_to_block(blocks[0]);
        self.set_state(RUNNING);
        let types: Vec<_> = routine.parameters().iter().map(|&value| routine[value].ty).collect();
        let arguments = self.load_values(Region::Field, frame, offset, &types);
        self.jump(self.blocks[0], &arguments);

        for (Suspension { to, saved, .. }, &block) in suspensions.iter().zip(&blocks[1..]) {
            self.builder.switch_to_block(block);
            self.set_state(RUNNING);
            let mut place = offset;
            for &value in saved {
                let words = self.load_values(Region::Field, frame, place, &[routine[value].ty]);
                place += size_of::<i64>() * words.len();
                self.define(value, words);
            }
            self.jump(self.blocks[to.index()], &[]);
        }
    }

    /// Saves what the generator needs after the `yield` that ends `block`.
    pub(super) fn suspend(&mut self, block: BlockId) {
        let mut suspensions = (1..).zip(&self.unit.frames[&self.id].suspensions);
        let (Some(frame), Some((state, suspension))) =
            (self.frame, suspensions.find(|(_, it)| it.from == block))
        else {
            return;
        };
        let words = self.all_words(&suspension.saved);
        self.store_words(Region::Field, frame, self.start_of_saved(self.id), &words);
        self.set_state(state);
    }
}
