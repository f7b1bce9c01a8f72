//! Hashes of keys. Equal values hash alike whatever their shapes, so a key needs no conversion to
//! be looked up.

use std::hash::BuildHasher;

use super::value::{items_of, type_name};
use super::{MAX_DEPTH, NAN, Outcome, raise};
use crate::engine::native::raw::{Object, View, Word};
use crate::engine::native::shape::Container;

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
const STRIDE: u64 = 0xf1de_83e1_9937_733d;
const _: () = assert!(GOLDEN.wrapping_mul(STRIDE) == 1);
const SEED: u64 = 0x243f_6a88_85a3_08d3;

#[inline]
fn mix(state: u64, word: u64) -> u64 {
    let (low, high) = (state ^ word).carrying_mul(GOLDEN, 0);
    low ^ high
}

#[inline]
fn folded(value: i128) -> u64 {
    let beyond_64_bits = (value.wrapping_add(1 << 63) >> 64) as u64;
    value as u64 ^ beyond_64_bits.wrapping_mul(SEED)
}

#[inline]
fn mix_integer(state: u64, value: i128) -> u64 {
    mix(state, folded(value))
}

#[inline]
fn mix_text(state: u64, text: &[u8]) -> u64 {
    match *text {
        [only] => mix(state, only.into()),
        _ => mix(state, foldhash::fast::FixedState::default().hash_one(text)),
    }
}

fn mix_value<W: Word>(state: u64, key: Object<W>, depth: usize) -> Outcome<u64> {
    Ok(match (key, items_of(key)) {
        (Object::Bool(truth), _) => mix_integer(state, truth.into()),
        (Object::Int(value), _) => mix_integer(state, value),
        (Object::Float(value), _) if value.is_nan() => return raise(NAN),
        (Object::Float(value), _) if value.fract() == 0.0 => mix_integer(state, value as i128),
        (Object::Float(value), _) => mix(state, value.to_bits()),
        (Object::Str(text), _) => mix_text(state, &text),
        (Object::None, _) => mix(state, SEED),
        (_, Some((Container::Tuple, _, mut items))) if depth < MAX_DEPTH => {
            items.try_fold(state, |state, item| mix_value(state, item.object(), depth + 1))?
        }
        _ => return raise(format!("a {} cannot be a key or an item of a set", type_name(key))),
    })
}

/// No hash has its top bit set.
#[inline(always)]
pub(super) fn hash<W: Word>(key: View<W>) -> Outcome<usize> {
    let mixed = match key.object() {
        Object::Tuple(_) if key.shape().is_plain => {
            key.words().iter().fold(SEED, |state, word| mix_integer(state, word.get().wide()))
        }
        Object::Str(text) => return Ok(hash_text(&text)),
        Object::Int(value) => return Ok(hash_integer(value)),
        Object::Bool(truth) => return Ok(hash_integer(truth.into())),
        Object::Float(value) if value.fract() == 0.0 => return Ok(hash_integer(value as i128)),
        object => mix_value(SEED, object, 0)?,
    };
    Ok((mixed >> 1) as usize)
}

/// An integer is its own hash, and is left for [`home`] to place.
#[inline(always)]
pub(super) fn hash_integer(value: i128) -> usize {
    (folded(value) & u64::MAX >> 1) as usize
}

#[inline(always)]
pub(super) fn hash_text(text: &[u8]) -> usize {
    (mix_text(SEED, text) >> 1) as usize
}

/// The first slot to try among `slots`, a power of two. A hash below that number is its own home:
/// the keys of a contest are mostly small integers, which then never collide and share cache lines.
#[inline(always)]
pub(super) fn home(hash: usize, slots: usize) -> usize {
    let (hash, mask) = (hash as u64, slots.wrapping_sub(1) as u64);
    (hash.wrapping_add(mix(0, hash & !mask)) & mask) as usize
}

/// The slot to try after `slot`. It is far away, so that no search runs along consecutive keys.
#[inline(always)]
pub(super) fn next_slot(slot: usize, slots: usize) -> usize {
    slot.wrapping_add(STRIDE as usize) & (slots - 1)
}

/// How many steps of [`next_slot`] lead `from` one slot `to` another.
pub(super) fn steps_between(from: usize, to: usize, slots: usize) -> usize {
    to.wrapping_sub(from).wrapping_mul(GOLDEN as usize) & (slots - 1)
}
