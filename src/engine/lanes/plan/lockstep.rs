//! Operations that loop, run on a group of rows at a time until the slowest is done.
//!
//! Each step is the same for every row and has no branch, so it becomes vector instructions.

use crate::engine::arithmetic::{Integer, power_modulo};

pub(super) const GROUP: usize = 32;

/// Stein's algorithm, for whole groups of 32-bit lanes.
#[inline(always)]
pub(super) fn gcd<T: Integer>(out: &mut [T], operands: [&[T]; 2]) {
    let [left, right] = operands.map(|operand| operand.as_chunks::<GROUP>().0);
    for ((out, left), right) in out.as_chunks_mut::<GROUP>().0.iter_mut().zip(left).zip(right) {
        let (mut odd, mut other, mut twos) = ([0; GROUP], [0; GROUP], [0; GROUP]);
        for row in 0..GROUP {
            let a = (left[row].wide() as i32).unsigned_abs();
            let b = (right[row].wide() as i32).unsigned_abs();
            twos[row] = trailing_zeros(a | b);
            odd[row] = a.max(b).wrapping_shr(trailing_zeros(a.max(b)));
            other[row] = a.min(b);
        }
        while other.iter().fold(0, |any, value| any | value) != 0 {
            for row in 0..GROUP {
                let (a, b) = (odd[row], other[row].wrapping_shr(trailing_zeros(other[row])));
                // A finished row takes `a` against itself, which leaves it as it is.
                let b = if b == 0 { a } else { b };
                (odd[row], other[row]) = (a.min(b), a.max(b) - a.min(b));
            }
        }
        for row in 0..GROUP {
            out[row] = T::wrap(odd[row].wrapping_shl(twos[row]).into());
        }
    }
}

/// Few vector units can count zeros, but a float's exponent tells them. Anything for 0.
#[inline(always)]
fn trailing_zeros(value: u32) -> u32 {
    let lowest_bit = (value & value.wrapping_neg()).cast_signed() as f32;
    (lowest_bit.to_bits() >> 23).wrapping_sub(127) % 32
}

/// Python's `pow` with three arguments. Odd moduli of up to 31 bits take Montgomery's products.
#[inline(always)]
pub(super) fn powers_modulo<T: Integer>(out: &mut [T], operands: [&[T]; 3]) {
    let [bases, exponents, moduli] = operands.map(|operand| operand.chunks(GROUP));
    for (((out, bases), exponents), moduli) in
        out.chunks_mut(GROUP).zip(bases).zip(exponents).zip(moduli)
    {
        let mut group = Powers { squares: [0; _], exponents: [0; _], moduli: [1; _] };
        let mut is_in_group = [false; GROUP];
        for (row, out) in out.iter_mut().enumerate() {
            let [base, exponent, modulus] = [bases, exponents, moduli].map(|all| all[row].wide());
            match (i64::try_from(base), u64::try_from(exponent), i32::try_from(modulus)) {
                (Ok(base), Ok(exponent), Ok(modulus @ 3..)) if modulus % 2 == 1 => {
                    let modulus = i64::from(modulus);
                    let base = if base >> 31 == 0 { base } else { base.rem_euclid(modulus) };
                    group.squares[row] = ((base << 32) % modulus) as u32;
                    (group.exponents[row], group.moduli[row]) = (exponent, modulus as u32);
                    is_in_group[row] = true;
                }
                _ => *out = T::wrap(power_modulo(base, exponent, modulus)),
            }
        }
        for ((out, power), is_in_group) in out.iter_mut().zip(group.raise()).zip(is_in_group) {
            *out = if is_in_group { T::wrap(power.into()) } else { *out };
        }
    }
}

struct Powers {
    /// Times 2^32, which each product divides out again.
    squares: [u32; GROUP],
    exponents: [u64; GROUP],
    moduli: [u32; GROUP],
}

impl Powers {
    #[inline(always)]
    fn raise(mut self) -> [u32; GROUP] {
        let (mut inverses, mut powers) = (self.moduli, [1; GROUP]);
        // Each of Newton's steps doubles the three bits in which a modulus is its own inverse.
        for _ in 0..4 {
            for (inverse, &modulus) in inverses.iter_mut().zip(&self.moduli) {
                *inverse = inverse.wrapping_mul(2u32.wrapping_sub(inverse.wrapping_mul(modulus)));
            }
        }
        let all_bits = self.exponents.iter().fold(0, |all, exponent| all | exponent);
        for bit in 0..u64::BITS - all_bits.leading_zeros() {
            for row in 0..GROUP {
                let (square, modulus, inverse) =
                    (self.squares[row], self.moduli[row], inverses[row]);
                let product = montgomery_product(powers[row], square, modulus, inverse);
                powers[row] =
                    if self.exponents[row] >> bit & 1 == 1 { product } else { powers[row] };
                self.squares[row] = montgomery_product(square, square, modulus, inverse);
            }
        }
        powers
    }
}

/// `a * b / 2^32` modulo `modulus`, of which `inverse` is the inverse modulo 2^32.
#[inline(always)]
fn montgomery_product(a: u32, b: u32, modulus: u32, inverse: u32) -> u32 {
    let product = u64::from(a) * u64::from(b);
    let multiple = u64::from((product as u32).wrapping_mul(inverse)) * u64::from(modulus);
    let difference = ((product >> 32) as u32).wrapping_sub((multiple >> 32) as u32);
    difference.min(difference.wrapping_add(modulus))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::arithmetic::Binary;
    use crate::random::Random;

    /// Of every length and sign, and often round or at a lane's limit.
    fn values(random: &mut Random, bits: usize) -> Vec<i128> {
        let mut value = || {
            let magnitude = (random.bits() >> (128 - bits + random.below(bits))) as i128;
            let round = magnitude >> (bits / 2) << (bits / 2);
            let limit = i128::MAX >> (127 - bits);
            random.pick(&[magnitude, magnitude, magnitude | 1, -magnitude, round, limit, !limit, 0])
        };
        (0..1000 * GROUP).map(|_| value()).collect()
    }

    #[test]
    fn gcds_agree_with_those_of_single_rows() {
        let random = &mut Random::new(0);
        let [a, b] =
            [(); 2].map(|()| values(random, 31).into_iter().map(|x| x as i32).collect::<Vec<_>>());
        let mut found = vec![0; a.len()];
        gcd(&mut found, [&a, &b]);
        for row in 0..a.len() {
            assert_eq!(found[row], a[row].binary(Binary::Gcd, b[row]), "{} {}", a[row], b[row]);
        }
    }

    #[test]
    fn powers_agree_with_those_of_single_rows() {
        let random = &mut Random::new(0);
        for bits in [[31, 31, 31], [63, 64, 32], [70, 70, 5]] {
            let [a, b, c] = bits.map(|bits| values(random, bits)[5..].to_vec());
            let mut found = vec![0; a.len()];
            powers_modulo(&mut found, [&a, &b, &c]);
            for row in 0..a.len() {
                let (a, b, c) = (a[row], b[row], c[row]);
                assert_eq!(found[row], power_modulo(a, b, c), "pow({a}, {b}, {c})");
            }
        }
    }
}
