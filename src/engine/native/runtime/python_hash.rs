//! CPython's hashes, which order its sets.

use dashu_int::Sign;

use super::hash::{hash_object, tuple_items};
use super::{Meter, Runtime};
use crate::engine::native::raw::{Array, Integer, Object, Outcome, View};

/// CPython hashes a number as its residue modulo this prime.
const MERSENNE_BITS: u32 = 61;
const MERSENNE: u64 = (1 << MERSENNE_BITS) - 1;

/// -1 is no hash in CPython, where it tells of an error.
#[inline]
fn signed_residue(is_negative: bool, residue: u64) -> i64 {
    match residue as i64 {
        1 if is_negative => -2,
        residue => {
            if is_negative {
                -residue
            } else {
                residue
            }
        }
    }
}

/// `residue` times `2**exponent`.
fn doubled(residue: u64, exponent: i32) -> u64 {
    let turn = exponent.rem_euclid(MERSENNE_BITS as i32) as u32;
    (residue << turn & MERSENNE) | residue >> (MERSENNE_BITS - turn)
}

/// That of CPython 3.8 to 3.11 with 64 bits. Text, objects and `None`, whose hashes change from one
/// run to the next there, get ours.
#[inline]
pub(super) fn python_hash(key: Object, depth: usize, meter: Meter) -> Outcome<i64> {
    Ok(match key {
        Object::Bool(truth) => truth.into(),
        Object::Int(Integer::Small(value)) => {
            signed_residue(value < 0, value.unsigned_abs() % MERSENNE)
        }
        Object::Int(integer @ Integer::Big(value)) => {
            meter.spend(integer.limbs())?;
            let (sign, limbs) = value.as_sign_words();
            let append = |residue, limb: &u64| (doubled(residue, 64) + limb % MERSENNE) % MERSENNE;
            signed_residue(sign == Sign::Negative, limbs.iter().rev().fold(0, append))
        }
        Object::Float(value) if value.is_infinite() => signed_residue(value < 0.0, 314_159),
        Object::Float(value) if !value.is_nan() => {
            let (fraction, exponent) =
                (value.to_bits() & ((1 << 52) - 1), (value.to_bits() >> 52 & 0x7ff) as i32);
            let mantissa = fraction | u64::from(exponent > 0) << 52;
            signed_residue(value < 0.0, doubled(mantissa, exponent.max(1) - 1075))
        }
        Object::None
        | Object::Float(_)
        | Object::Char(_)
        | Object::Str(_)
        | Object::Bytes(_)
        | Object::Instance(_) => (hash_object(key, depth, meter)? >> 1) as i64,
        _ => python_hash_of_tuple(key, depth, meter)?,
    })
}

fn python_hash_of_tuple(key: Object, depth: usize, meter: Meter) -> Outcome<i64> {
    let (_, items) = tuple_items(key, depth, meter)?;
    combine(items.map(|item| python_hash(item.object(), depth + 1, meter)))
}

/// It is xxHash's round for the hash of each item.
fn combine(hashes: impl Iterator<Item = Outcome<i64>>) -> Outcome<i64> {
    const PRIMES: [u64; 3] =
        [11_400_714_785_074_694_791, 14_029_467_366_897_019_727, 2_870_177_450_012_600_261];
    let (mut len, mut state) = (0, PRIMES[2]);
    for hash in hashes {
        let lane = (hash? as u64).wrapping_mul(PRIMES[1]);
        (len, state) = (len + 1, state.wrapping_add(lane).rotate_left(31).wrapping_mul(PRIMES[0]));
    }
    Ok(match state.wrapping_add(len ^ PRIMES[2] ^ 3_527_539) as i64 {
        -1 => 1_546_275_796,
        hash => hash,
    })
}

pub(super) fn hash_of(runtime: &mut Runtime, key: View) -> Outcome<i64> {
    python_hash(key.object(), 0, runtime.meter())
}

/// An integer of the program that is a hash.
pub(super) fn as_hash(value: Integer) -> i64 {
    value.to_i128().map_or(0, |value| value as i64)
}

fn hashes_in(array: Array) -> impl Iterator<Item = i64> {
    array.items().map(|item| if let Object::Int(hash) = item.object() { as_hash(hash) } else { 0 })
}

/// That of a tuple whose items have these `hashes`.
pub(super) fn hash_of_tuple(_: &mut Runtime, hashes: Array) -> Outcome<i64> {
    combine(hashes_in(hashes).map(Ok))
}

/// That of a `frozenset` whose keys have these `hashes`.
pub(super) fn hash_of_set(_: &mut Runtime, hashes: Array) -> Outcome<i64> {
    let shuffled = |hash: u64| (hash ^ 89_869_747 ^ hash << 16).wrapping_mul(3_644_798_167);
    let all = hashes_in(hashes).fold(0, |all, hash| all ^ shuffled(hash as u64));
    let all = all ^ (hashes.len() as u64 + 1).wrapping_mul(1_927_868_237);
    Ok(match (all ^ all >> 11 ^ all >> 25).wrapping_mul(69_069).wrapping_add(907_133_923) as i64 {
        -1 => 590_923_713,
        hash => hash,
    })
}
