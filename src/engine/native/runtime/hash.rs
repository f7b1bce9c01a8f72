//! Our own hash of keys. Equal values hash alike whatever their types, so a key needs no conversion
//! to be looked up.

use std::hash::BuildHasher;

use dashu_int::{IBig, Sign};

use super::integer::of_whole_float;
use super::text::utf8;
use super::value::{items_of, type_name};
use super::{MAX_DEPTH, Meter, NAN, type_error, unsupported};
use crate::engine::native::ir::ObjectKind;
use crate::engine::native::raw::{Integer, Object, Outcome, Str, View, Word};

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
const STRIDE: u64 = 0xf1de_83e1_9937_733d;
const _: () = assert!(GOLDEN.wrapping_mul(STRIDE) == 1);
const SEED: u64 = 0x243f_6a88_85a3_08d3;

#[inline(always)]
fn mix(state: u64, word: u64) -> u64 {
    let (low, high) = (state ^ word).carrying_mul(GOLDEN, 0);
    low ^ high
}

/// One character is its code, as it is for a table of characters.
#[inline(always)]
pub(super) fn hash_text(text: Str) -> u64 {
    match text {
        _ if text.len() == 1 => text.code(0).into(),
        Str::Ascii(bytes) => foldhash::fast::FixedState::default().hash_one(bytes),
        _ => foldhash::fast::FixedState::default().hash_one(&*utf8(text)),
    }
}

/// That of a tuple whose words alone compare it.
#[inline(always)]
pub(super) fn hash_words(words: &[Word]) -> u64 {
    words.iter().fold(SEED, |state, word| mix(state, word.get() as u64))
}

fn hash_big(value: &IBig) -> u64 {
    let (sign, limbs) = value.as_sign_words();
    let mixed =
        || limbs.iter().fold(u64::from(sign == Sign::Negative), |state, &limb| mix(state, limb));
    i64::try_from(value).map_or_else(|_| mixed(), |small| small as u64)
}

/// The items of `key`, if it is a tuple. Any other container is an error.
pub(super) fn tuple_items<'a>(
    key: Object<'a>,
    depth: usize,
    meter: Meter,
) -> Outcome<(usize, impl Iterator<Item = View<'a>>)> {
    match items_of(key) {
        _ if depth > MAX_DEPTH => unsupported("this key is nested too deeply"),
        Some((ObjectKind::Tuple, len, items)) => {
            meter.spend(len + 2 * depth).map(|()| (len, items))
        }
        _ if matches!(key, Object::Range(_) | Object::Opaque) => {
            unsupported(format!("a {} as a key is not supported", type_name(key)))
        }
        _ => type_error(format!("unhashable type: '{}'", type_name(key))),
    }
}

/// An integer is its own hash, and is left for [`home`] to place.
#[inline(always)]
pub(super) fn hash(key: View, meter: Meter) -> Outcome<u64> {
    match key.object() {
        Object::Tuple(tuple) if tuple.is_plain() => Ok(hash_words(tuple.words())),
        Object::Str(text) => Ok(hash_text(text)),
        object => hash_object(object, 0, meter),
    }
}

pub(super) fn hash_object(key: Object, depth: usize, meter: Meter) -> Outcome<u64> {
    Ok(match key {
        Object::None => SEED,
        Object::Bool(truth) => truth.into(),
        Object::Int(Integer::Small(value)) => value as u64,
        Object::Int(integer @ Integer::Big(value)) => {
            meter.spend(integer.limbs()).map(|()| hash_big(value))?
        }
        Object::Float(value) if value.is_nan() => return unsupported(NAN),
        Object::Float(value) if value.fract() == 0.0 => hash_big(&of_whole_float(value)),
        Object::Float(value) => mix(SEED, value.to_bits()),
        Object::Char(code) => code.into(),
        Object::Str(text) | Object::Bytes(text) => hash_text(text),
        Object::Instance(address) => mix(SEED, address as u64),
        _ => tuple_items(key, depth, meter)?.1.try_fold(SEED, |state, item| {
            hash_object(item.object(), depth + 1, meter).map(|it| mix(state, it))
        })?,
    })
}

/// The first slot to try among `slots`, a power of two. A hash below that number is its own home:
/// the keys of a contest are mostly small integers, which then never collide and share cache lines.
#[inline(always)]
pub(super) fn home(hash: u64, slots: usize) -> usize {
    let mask = slots.wrapping_sub(1) as u64;
    (hash.wrapping_add(mix(0, hash << 1 >> 1 & !mask)) & mask) as usize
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
