//! A quicker second half for the fast parser, where all numbers of a stretch are short.
//!
//! Their lengths follow from the distances between their ends, and several lie within one vector
//! of text. A shuffle then takes the place of a load and a search for each.

use super::index::Stretch;
use crate::schema::{Column, ROWS};

/// Cases of more fields are always decoded a field at a time.
pub(crate) const MAX_SHORT_FIELDS: usize = 8;

#[repr(align(64))]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
pub(crate) struct Scratch(pub [u32; ROWS * MAX_SHORT_FIELDS]);

/// What [`Isa::decode_short`](super::Isa::decode_short) works on.
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
pub(crate) struct ShortRows<'a> {
    /// Only bytes below `0` may stand between its numbers.
    pub stretch: &'a Stretch<'a>,
    pub rows: usize,
    pub columns: &'a mut [Column],
    /// The column of each number of a row.
    pub order: &'a [usize],
    pub scratch: &'a mut Scratch,
}

#[cfg(target_arch = "x86_64")]
impl ShortRows<'_> {
    /// Whether a number with that much before its last eight digits is sure to fit its lane.
    #[inline(always)]
    pub(super) fn fits(high: i32) -> bool {
        high < i32::MAX / 100_000_000
    }
}

/// Evaluates `$body` with `$name` as a constant that is `$fields`, which makes strides constant.
#[cfg(target_arch = "x86_64")]
macro_rules! for_fields {
    ($fields:expr, $name:ident => $body:expr) => {
        for_fields!(@among [1 2 3 4 5 6 7 8] $fields, $name => $body)
    };
    (@among [$($count:literal)*] $fields:expr, $name:ident => $body:expr) => {
        match $fields {
            $($count => {
                const $name: usize = $count;
                $body
            })*
            fields => unreachable!("{fields} fields do not make a short row"),
        }
    };
}
#[cfg(target_arch = "x86_64")]
pub(super) use for_fields;

/// The 32-bit lanes of the first `N` columns in `order`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn lanes_of<'c, const N: usize>(
    columns: &'c mut [Column],
    order: &[usize],
) -> [&'c mut [i32]; N] {
    let Ok(columns) = columns.get_disjoint_mut::<usize, N>(std::array::from_fn(|at| order[at]))
    else {
        unreachable!("each number has a column of its own")
    };
    columns.map(Column::lanes_mut::<i32>)
}
