//! Arithmetic on integers of any size. Generated code does the small ones itself.

use std::borrow::Cow;

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{BitTest, DivRem, Gcd, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

use super::{Meter, Runtime, size, value_error};
use crate::engine::arithmetic::{self, Binary};
use crate::engine::native::ir::{BinaryOp, ErrorClass, Tier};
use crate::engine::native::raw::{Exception, Integer, IntegerWord, Outcome, ProductSum, raise};

use Integer::{Big, Small};

/// A constant is worked out while compiling only up to so many bits.
const MAX_FOLDED_BITS: usize = 4096;

fn is_negative(value: &IBig) -> bool {
    value.sign() == Sign::Negative
}

fn bits_of(value: &IBig) -> usize {
    let limbs = value.as_sign_words().1;
    limbs.last().map_or(0, |last| 64 * limbs.len() - last.leading_zeros() as usize)
}

fn floor_divide_with_remainder(a: &IBig, b: &IBig) -> (IBig, IBig) {
    match a.div_rem(b) {
        (quotient, rest) if !rest.is_zero() && rest.sign() != b.sign() => (quotient - 1, rest + b),
        exact => exact,
    }
}

fn floor_modulo(a: &IBig, b: &IBig) -> IBig {
    match a % b {
        rest if !rest.is_zero() && rest.sign() != b.sign() => rest + b,
        rest => rest,
    }
}

/// A divisor is not 0. A count is not negative, and the result has been found affordable.
fn apply(op: BinaryOp, a: &IBig, b: &IBig) -> IBig {
    let count = || usize::try_from(b).unwrap_or(usize::MAX);
    match op {
        BinaryOp::Add | BinaryOp::Advance => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::FloorDivide | BinaryOp::Divide => floor_divide_with_remainder(a, b).0,
        BinaryOp::Modulo => floor_modulo(a, b),
        BinaryOp::ShiftLeft if a.is_zero() => IBig::ZERO,
        BinaryOp::ShiftLeft => a << count(),
        BinaryOp::ShiftRight => a >> count().min(bits_of(a)),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
    }
}

/// The result of `op` on two constants, unless it fails or is large.
pub(crate) fn fold(op: BinaryOp, a: &IBig, b: &IBig) -> Option<IBig> {
    let is_sound = match op {
        BinaryOp::FloorDivide | BinaryOp::Modulo => !b.is_zero(),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
            usize::try_from(b).is_ok_and(|count| count <= MAX_FOLDED_BITS)
        }
        _ => true,
    };
    (is_sound && bits_of(a) + bits_of(b) <= MAX_FOLDED_BITS).then(|| apply(op, a, b))
}

impl Meter<'_> {
    /// Pays for a result of so many words, which takes as long as multiplying it by one of
    /// `factor`.
    pub(super) fn pay_for_integer(self, limbs: usize, factor: usize) -> Outcome<()> {
        if limbs > 4 && self.context.heap.tier() == Tier::Narrow {
            return Err(Exception::Overflow);
        }
        self.afford(limbs.saturating_mul(size_of::<u64>()))?;
        // Long numbers multiply in less than the square of their length.
        self.spend(limbs.saturating_mul(factor.min(4 * factor.isqrt()).max(1)))?;
        // The arithmetic would abort if the system refused it the memory.
        if limbs > 1 << 14 {
            Vec::<u64>::new().try_reserve_exact(limbs.saturating_mul(if factor > 1 {
                8
            } else {
                2
            }))?;
        }
        Ok(())
    }

    pub(super) fn pay_for_digits(self, value: Integer, base: u32) -> Outcome<()> {
        let (limbs, most) = (value.limbs(), self.context.max_digits.get());
        // A digit takes more than three bits.
        if base == 10
            && (1..limbs * 64 / 3).contains(&most)
            && (&*value.big()).unsigned_abs() >= UBig::from(10u8).pow(most)
        {
            return too_many_digits(most, "");
        }
        self.afford(limbs * 64 / base.ilog2() as usize)?;
        self.pay_for_integer(limbs, if base.is_power_of_two() { 64 } else { 16 * limbs })
    }
}

pub(super) fn too_many_digits<T>(most: usize, detail: &str) -> Outcome<T> {
    value_error(format!(
        "Exceeds the limit ({most} digits) for integer string conversion{detail}; use \
         sys.set_int_max_str_digits() to increase the limit"
    ))
}

pub(super) fn limit_digits(runtime: &mut Runtime, most: i64) -> Outcome<()> {
    runtime.context.max_digits.set(size(most));
    Ok(())
}

/// The operands meet what [`apply`] asks.
#[inline(always)]
fn operate(runtime: &Runtime, op: BinaryOp, a: Integer, b: Integer) -> Outcome<IBig> {
    let (longer, shorter) = (a.limbs().max(b.limbs()), a.limbs().min(b.limbs()));
    let (limbs, factor) = match op {
        BinaryOp::Multiply => (longer + shorter, shorter),
        BinaryOp::FloorDivide | BinaryOp::Modulo => (a.limbs(), 4 * shorter),
        BinaryOp::ShiftLeft if a != Small(0) => (a.limbs() + b.clamped() as usize / 64, 1),
        _ => (longer, 1),
    };
    if limbs > 2 {
        runtime.meter().pay_for_integer(limbs, factor)?;
    }
    Ok(apply(op, &a.big(), &b.big()))
}

macro_rules! operations {
    ($($name:ident: $op:ident),*) => {$(
        pub(super) fn $name(runtime: &mut Runtime, a: Integer, b: Integer) -> Outcome<IBig> {
            operate(runtime, BinaryOp::$op, a, b)
        }
    )*};
}

operations!(add: Add, subtract: Subtract, multiply: Multiply);
operations!(bit_and: And, bit_or: Or, bit_xor: Xor);

macro_rules! partial_operations {
    ($($name:ident: $op:ident unless $fails:expr, $class:ident($message:literal);)*) => {$(
        pub(super) fn $name(runtime: &mut Runtime, a: Integer, b: Integer) -> Outcome<IBig> {
            if $fails(b.clamped()) {
                return raise(ErrorClass::$class, $message);
            }
            operate(runtime, BinaryOp::$op, a, b)
        }
    )*};
}

partial_operations! {
    floor_divide: FloorDivide unless |b| b == 0,
        ZeroDivisionError("integer division or modulo by zero");
    modulo: Modulo unless |b| b == 0, ZeroDivisionError("integer modulo by zero");
    shift_left: ShiftLeft unless |b| b < 0, ValueError("negative shift count");
    shift_right: ShiftRight unless |b| b < 0, ValueError("negative shift count");
}

/// -1, 0 or 1.
pub(super) fn order_integers(runtime: &mut Runtime, a: Integer, b: Integer) -> Outcome<i64> {
    runtime.spend(a.limbs().min(b.limbs()))?;
    Ok(a.big().cmp(&b.big()) as i64)
}

pub(super) fn sum_modulo(
    runtime: &mut Runtime,
    ProductSum { terms, operands }: ProductSum,
) -> Outcome<IntegerWord> {
    let terms = || (0..8).map(|at| terms >> (4 * at) & 15).take_while(|&term| term != 0);
    let (heap, count) = (runtime.heap, terms().map(|term| term as usize & 7).sum::<usize>());
    let modulus = operands[count].get();
    if modulus > 0 && !operands[..=count].iter().any(|word| heap.is_big(word.get())) {
        let mut factors = operands.iter().map(|word| i128::from(word.get()));
        let reduce =
            |value: i128| i64::try_from(value).unwrap_or_else(|_| remainder(value, modulus));
        let sum = terms().fold(0, |sum, term| {
            let product =
                factors.by_ref().take(term as usize & 7).reduce(|a, b| i128::from(reduce(a)) * b);
            i128::from(reduce(sum))
                + if term & 8 == 0 { product.unwrap_or(0) } else { -product.unwrap_or(0) }
        });
        return heap.word_of(remainder(sum, modulus)).map(IntegerWord);
    }
    let (mut factors, mut sum) = (operands.iter().map(|word| heap.integer(word.get())), IBig::ZERO);
    for term in terms() {
        let mut own = factors.by_ref().take(term as usize & 7);
        let mut product = own.next().unwrap_or(Small(0)).big();
        for factor in own {
            product = Cow::Owned(operate(runtime, BinaryOp::Multiply, Big(&product), factor)?);
        }
        sum = if term & 8 == 0 { sum + &*product } else { sum - &*product };
    }
    let result = modulo(runtime, Big(&sum), heap.integer(modulus))?;
    heap.word_of_big(result).map(IntegerWord)
}

/// `modulus` is positive.
#[inline]
fn remainder(value: i128, modulus: i64) -> i64 {
    let rest = (value.unsigned_abs() % modulus as u128) as i64;
    if value < 0 && rest != 0 { modulus - rest } else { rest }
}

/// `exponent` is not negative.
pub(super) fn power(
    runtime: &mut Runtime,
    base: Integer,
    exponent: Integer,
) -> Outcome<IntegerWord> {
    // For the bases whose powers stay small, only the parity of a long exponent matters.
    let count = match exponent {
        Small(count) => count.max(0),
        Big(count) => (1 << 62) + i64::from(count.bit(0)),
    };
    if let Small(base) = base
        && let Some(result) = arithmetic::checked(Binary::Power, base.into(), count.into())
    {
        return runtime.heap.word_of_wide(result).map(IntegerWord);
    }
    let base = base.big();
    let bits_each = base.to_f64().value().abs().log2().min(bits_of(&base) as f64);
    let limbs = (bits_each * count as f64 / 64.0) as usize;
    // A power of two is a shift.
    let factor = if base.trailing_zeros() == Some(bits_of(&base) - 1) { 1 } else { limbs };
    runtime.meter().pay_for_integer(limbs, factor)?;
    runtime.heap.word_of_big(base.pow(count as usize)).map(IntegerWord)
}

pub(super) fn power_modulo(
    runtime: &mut Runtime,
    base: Integer,
    exponent: Integer,
    modulus: Integer,
) -> Outcome<IntegerWord> {
    if let (Small(base), Small(exponent @ 0..), Small(modulus @ (..=-1 | 1..))) =
        (base, exponent, modulus)
    {
        let result = arithmetic::power_modulo(base.into(), exponent.into(), modulus.into());
        return runtime.heap.word_of_wide(result).map(IntegerWord);
    } else if modulus == Small(0) {
        return value_error("pow() 3rd argument cannot be 0");
    }
    let limbs = modulus.limbs();
    runtime.spend(base.limbs() + (128 * exponent.limbs() * limbs).saturating_mul(limbs))?;
    let (exponent, modulus) = (exponent.big(), modulus.big());
    let size = (&*modulus).unsigned_abs();
    if size.is_one() {
        return Ok(IntegerWord(0));
    }
    let ring = ConstDivisor::new(size);
    let base = Some(ring.reduce(base.big().into_owned()));
    let Some(base) =
        base.and_then(|base| if is_negative(&exponent) { base.inv() } else { Some(base) })
    else {
        return value_error("base is not invertible for the given modulus");
    };
    let residue = base.pow(&(&*exponent).unsigned_abs()).residue().into();
    runtime.heap.word_of_big(floor_modulo(&residue, &modulus)).map(IntegerWord)
}

pub(super) fn gcd(runtime: &mut Runtime, a: Integer, b: Integer) -> Outcome<IntegerWord> {
    let word = match (a, b) {
        (Small(0), Small(0)) => Ok(0),
        (Small(a), Small(b)) => {
            runtime.heap.word_of_wide(a.unsigned_abs().gcd(b.unsigned_abs()).into())
        }
        _ => {
            runtime.spend((4 * a.limbs()).saturating_mul(b.limbs()))?;
            runtime.heap.word_of_big((&*a.big()).gcd(&*b.big()).into())
        }
    };
    word.map(IntegerWord)
}

pub(super) fn isqrt(runtime: &mut Runtime, value: Integer) -> Outcome<IntegerWord> {
    match value {
        _ if value.clamped() < 0 => value_error("isqrt() argument must be nonnegative"),
        Small(value) => Ok(IntegerWord(value.isqrt())),
        Big(big) => {
            runtime.meter().pay_for_integer(value.limbs(), value.limbs())?;
            runtime.heap.word_of_big(big.sqrt().into()).map(IntegerWord)
        }
    }
}

/// The product of the `count` integers from `top` down, which are all positive.
pub(super) fn falling_product(runtime: &mut Runtime, top: Integer, count: i64) -> Outcome<IBig> {
    let (top, count) = (top.big(), super::size(count));
    let limbs = bits_of(&top).saturating_mul(count) / 64;
    runtime.meter().pay_for_integer(limbs, limbs)?;
    Ok(product_below(&top, count))
}

/// Halves of equal length multiply fastest.
fn product_below(top: &IBig, count: usize) -> IBig {
    match count {
        0..=8 => (0..count).map(|offset| top - offset).product(),
        _ => product_below(top, count / 2) * product_below(&(top - count / 2), count - count / 2),
    }
}

/// Neither is negative, and `k` is at most half of `n`.
pub(super) fn comb(runtime: &mut Runtime, n: Integer, k: i64) -> Outcome<IntegerWord> {
    // Each step's result is a binomial coefficient too, so its division is exact.
    let step = |ways: i128, taken: i64| {
        Some(ways.checked_mul(n.to_i128()? - i128::from(taken - 1))? / i128::from(taken))
    };
    if let Some(ways) = (1..=k).try_fold(1, step) {
        return runtime.heap.word_of_wide(ways).map(IntegerWord);
    }
    let ways = falling_product(runtime, n, k)? / falling_product(runtime, Small(k), k)?;
    runtime.heap.word_of_big(ways).map(IntegerWord)
}

pub(super) fn bit_length(_: &mut Runtime, value: Integer) -> Outcome<usize> {
    Ok(match value {
        Small(value) => (u64::BITS - value.unsigned_abs().leading_zeros()) as usize,
        Big(value) => bits_of(value),
    })
}

pub(super) fn bit_count(runtime: &mut Runtime, value: Integer) -> Outcome<usize> {
    match value {
        Small(value) => Ok(value.unsigned_abs().count_ones() as usize),
        Big(big) => runtime
            .spend(value.limbs())
            .map(|()| big.as_sign_words().1.iter().map(|limb| limb.count_ones() as usize).sum()),
    }
}

pub(super) fn to_float(_: &mut Runtime, value: Integer) -> Outcome<f64> {
    as_float(value)
}

pub(super) fn as_float(value: Integer) -> Outcome<f64> {
    match value {
        Small(value) => Ok(value as f64),
        Big(value) => Some(value.to_f64().value()).filter(|float| float.is_finite()).map_or_else(
            || raise(ErrorClass::OverflowError, "int too large to convert to float"),
            Ok,
        ),
    }
}

/// A float that is whole and finite.
pub(super) fn of_whole_float(value: f64) -> IBig {
    let (bits, exponent) = (value.to_bits(), (value.to_bits() >> 52 & 0x7ff) as isize - 1075);
    if exponent < 0 {
        return (value as i64).into();
    }
    let magnitude = IBig::from(bits & ((1 << 52) - 1) | 1 << 52) << exponent as usize;
    if value < 0.0 { -magnitude } else { magnitude }
}

/// Rounded once, where converting both operands would round three times. `b` is not 0.
pub(super) fn true_divide(runtime: &mut Runtime, a: Integer, b: Integer) -> Outcome<f64> {
    runtime.spend(4 * (a.limbs() + b.limbs()))?;
    let (a, b) = (a.big(), b.big());
    // The quotient gets two or three bits more than a float of its size has.
    let scale = (bits_of(&a) as isize - bits_of(&b) as isize).clamp(-1021, 1100) - 55;
    let dividend = (&*a).unsigned_abs() << (-scale).max(0) as usize;
    let divisor = (&*b).unsigned_abs() << scale.max(0) as usize;
    let magnitude = match dividend.bit_len() > divisor.bit_len() + 60 {
        true => f64::INFINITY,
        false => round_scaled(dividend.div_rem(divisor), scale),
    };
    match magnitude {
        f64::INFINITY => {
            raise(ErrorClass::OverflowError, "integer division result too large for a float")
        }
        _ => Ok(if is_negative(&a) != is_negative(&b) { -magnitude } else { magnitude }),
    }
}

/// The float nearest to `quotient` times `2**scale`, or to a little more if there is a `rest`.
fn round_scaled((quotient, rest): (UBig, UBig), scale: isize) -> f64 {
    let bits = u64::try_from(&quotient).unwrap_or(u64::MAX) | u64::from(!rest.is_zero());
    let surplus = (quotient.bit_len() as isize).max(-1021 - scale) - 53;
    let (kept, half) = (bits >> surplus.max(1), 1 << (surplus.max(1) - 1));
    let rounded = kept + u64::from(bits & half != 0 && (bits & (half - 1) != 0 || kept & 1 == 1));
    // Each of the two factors is a float, where their product might not be.
    let exponent = (scale + surplus.max(1)) as i32;
    rounded as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}

/// A positive integer as a fraction from a half up to 1 and a power of two, as `frexp` has it.
pub(super) fn split_exponent(value: &IBig) -> (f64, usize) {
    let (bits, surplus) = (bits_of(value), bits_of(value).saturating_sub(64));
    let is_inexact = value.trailing_zeros().is_some_and(|zeros| zeros < surplus);
    let top = u64::try_from(value >> surplus).unwrap_or(0) | u64::from(is_inexact);
    match top as f64 / 2f64.powi((bits - surplus) as i32) {
        1.0 => (0.5, bits + 1),
        fraction => (fraction, bits),
    }
}
