//! Guesses at the length of `tuple(map(int, line.split()))`.
//!
//! A tuple of unknown length is an object, and so is every tuple that may take its place. If a
//! script always unpacks such a tuple into the same number of names, it is lowered once more with
//! that length fixed. A run that meets another length starts again in the code without guesses.

use foldhash::HashMap;

use super::types::Type;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, ErrorClass};

const LENGTHS: std::ops::RangeInclusive<u32> = 2..=6;

/// A length for some calls of `tuple`, by where each starts in the file.
pub(crate) type Guesses = HashMap<usize, usize>;

impl Lowerer<'_> {
    /// `tuple`, which the current call has made, with a fixed length if there is a guess at that.
    pub(super) fn guess_length(&mut self, tuple: &TypedValue) -> Flow<TypedValue> {
        let Some(&count) = self.guesses.get(&self.at.span.start) else {
            if let Type::Object(_, aliases) = tuple.ty {
                self.output.read_tuples.push((self.at.span.start, aliases));
            }
            return Ok(tuple.clone());
        };
        let len = self.length(tuple)?;
        let is_right = self.compare_with(Condition::Equal, len, count as i64);
        self.require(is_right, ErrorClass::Unsupported, "this tuple has an unexpected length")?;
        self.items_of_sequence(tuple, count, None).and_then(|items| self.tuple(&items))
    }

    /// Those that the last pass suggests.
    pub(super) fn new_guesses(&self) -> Guesses {
        let mut lengths: HashMap<usize, u64> = HashMap::default();
        for &(call, aliases) in &self.output.read_tuples {
            *lengths.entry(call).or_default() |= self.types.lengths(aliases);
        }
        lengths.retain(|_, all| all.is_power_of_two() && LENGTHS.contains(&all.ilog2()));
        lengths.into_iter().map(|(call, only)| (call, only.ilog2() as usize)).collect()
    }
}
