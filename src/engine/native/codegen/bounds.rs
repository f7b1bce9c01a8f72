//! What the one path to an instruction has already loaded and checked, which saves doing it again.

use cranelift_codegen::ir::{self as clif};

use crate::engine::native::ir::{Op, Value};

/// Only so many facts of each kind are kept, so that a long routine takes no quadratic time.
const MAX_FACTS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct KnownBounds {
    /// Each array with the word that holds its length.
    lens: Vec<(Value, clif::Value)>,
    /// An index and a length, with the position below that length which the index stands for.
    positions: Vec<([clif::Value; 2], clif::Value)>,
}

fn keep<T>(facts: &mut Vec<T>, fact: T) {
    facts.drain(..facts.len().saturating_sub(MAX_FACTS - 1));
    facts.push(fact);
}

impl KnownBounds {
    pub fn len_of(&self, array: Value) -> Option<clif::Value> {
        self.lens.iter().find(|(known, _)| *known == array).map(|&(_, len)| len)
    }

    pub fn note_len(&mut self, array: Value, len: clif::Value) {
        keep(&mut self.lens, (array, len));
    }

    pub fn position_of(&self, index_and_len: [clif::Value; 2]) -> Option<clif::Value> {
        self.positions
            .iter()
            .find(|(known, _)| *known == index_and_len)
            .map(|&(_, position)| position)
    }

    pub fn note_position(&mut self, index_and_len: [clif::Value; 2], position: clif::Value) {
        keep(&mut self.positions, (index_and_len, position));
    }

    /// Forgets what `op` may have changed.
    pub fn pass(&mut self, op: &Op) {
        if matches!(op, Op::Push | Op::Pop(_) | Op::Native(_) | Op::Call(_) | Op::Resume) {
            self.lens.clear();
        }
    }
}
