use dashu_int::IBig;

use super::Interval;
use crate::engine::native::ir::BinaryOp::{self, *};
use crate::engine::native::runtime::fold;
use crate::random::Random;

const OPS: [BinaryOp; 10] =
    [Add, Subtract, Multiply, FloorDivide, Modulo, ShiftLeft, ShiftRight, And, Or, Xor];

/// Mostly next to a power of two.
fn integer(random: &mut Random) -> i128 {
    let magnitude = (1 << [0, 1, 3, 6, 31, 62, 63, 64, 99, 100, 120][random.below(11)]) - 1;
    (magnitude + random.below(3) as i128) * [1, -1][random.below(2)]
}

#[test]
fn the_interval_of_an_operation_holds_every_result() {
    let (mut random, mut results) = (Random::new(1), 0);
    for _ in 0..200_000 {
        let [a, b] = [(); 2].map(|()| {
            let mut three = [(); 3].map(|()| integer(&mut random));
            three.sort_unstable();
            (three[random.below(3)], Interval::new(three[0], three[2]))
        });
        let op = OPS[random.below(OPS.len())];
        let Some(result) = fold(op, &a.0.into(), &b.0.into()) else { continue };
        let nearest = result.clamp(IBig::from(i128::MIN), IBig::from(i128::MAX));
        let nearest = i128::try_from(nearest).unwrap();
        let interval = Interval::of(op, a.1, b.1);
        let exact = Interval::new(nearest, nearest);
        let is_inside = exact.most >= interval.least && exact.least <= interval.most;
        assert!(is_inside, "{op:?} of {a:?} and {b:?} is {nearest}, not in {interval:?}");
        results += 1;
    }
    assert!(results > 100_000);
}
