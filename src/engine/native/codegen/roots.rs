//! Lists of the values that a caller still needs, which the collector reads in place of its frame.
//!
//! A frame keeps stale words. In a deep recursion that makes a large temporary at each level, they
//! would keep all of those alive.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, InstBuilder, StackSlotData, StackSlotKind};

use super::translator::Translator;
use crate::engine::native::ir::{Code, Op, RoutineId, Tier, TypeId, Value};
use crate::engine::native::passes::live_across;
use crate::engine::native::raw::{Context, RootList};

/// For each routine, whether its callers list their values. If a callee's do, so do those of its
/// callers.
pub(super) fn needs_lists(code: &Code, entry: RoutineId, reachable: &[RoutineId]) -> Vec<bool> {
    let deep = code.leads_to_recursion();
    let below: Vec<_> =
        reachable.iter().copied().filter(|&id| id != entry && deep[id.0 as usize]).collect();
    let mut instructions =
        code.reachable_routines(&below).into_iter().flat_map(|id| code[id].instructions());
    let makes_objects = instructions.any(|it| match it.op {
        Op::New => true,
        Op::Native(native) => native.result == TypeId::STR,
        _ => false,
    });
    deep.into_iter().map(|is_deep| is_deep && makes_objects).collect()
}

impl Translator<'_> {
    pub(super) fn plan_roots(&mut self) {
        let Self { unit, types, routine, .. } = *self;
        if !unit.needs_lists[self.id.0 as usize] {
            return;
        }
        let is_listed = |call| {
            unit.code
                .callee(routine, &routine[call])
                .is_some_and(|it| unit.needs_lists[it.0 as usize])
        };
        let may_lead_on = |&value: &Value| {
            let layout = &types[routine[value].ty];
            layout.has_addresses || layout.has_integers && unit.tier == Tier::Wide
        };
        let mut most_words = 0;
        for (call, mut live) in live_across(routine, is_listed) {
            live.retain(may_lead_on);
            most_words = most_words.max(live.iter().map(|&it| types[routine[it].ty].words).sum());
            self.roots.lists.insert(call, live);
        }
        let len = size_of::<RootList>()
            + size_of::<i64>() * (most_words + usize::from(routine.is_generator));
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, len as u32, 3);
        self.roots.slot = Some(self.builder.create_sized_stack_slot(slot));
    }

    /// Has `make` the machine's call for `call`, with the list in place if it needs one.
    pub(super) fn with_roots(
        &mut self,
        call: Value,
        make: impl FnOnce(&mut Self) -> clif::Inst,
    ) -> clif::Inst {
        let Some((live, slot)) = self.roots.lists.remove(&call).zip(self.roots.slot) else {
            return make(self);
        };
        let (mut words, outer) = (self.all_words(&live), self.load_context(Context::ROOTS));
        words.extend(self.frame);
        let head = [outer, self.integer(words.len() as i64)];
        for (&word, offset) in head.iter().chain(&words).zip((0..).step_by(size_of::<i64>())) {
            self.builder.ins().stack_store(I64, word, slot, offset);
        }
        let list = self.builder.ins().stack_addr(I64, slot, 0);
        self.store_context(Context::ROOTS, list);
        let instruction = make(self);
        let outer = self.builder.ins().stack_load(I64, I64, slot, 0);
        self.store_context(Context::ROOTS, outer);
        instruction
    }
}
