//! Every backend, block size and route must agree with the plain parser on any bytes.
#![no_main]

#[path = "../../harness/mod.rs"]
mod harness;

use std::sync::LazyLock;

use casemill::{Framing, Input, Problem, Solver, internals};
use harness::{Outcome, Trickle, backends, digest_problem};

static PROBLEMS: LazyLock<[Problem; 4]> = LazyLock::new(|| {
    [digest_problem(4), digest_problem(1), digest_problem(2), Problem::builtin("krug").unwrap()]
});
const FRAMINGS: [Option<Framing>; 4] =
    [None, Some(Framing::Eof), Some(Framing::Count), Some(Framing::Single)];
/// Longer than the ends of a block, which the fast parser reads from a copy.
const REPEATED_LEN: usize = 2400;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choices, size, text @ ..] = data else { return };
    let (choices, size) = (usize::from(*choices), usize::from(*size) + 1);
    let mut solver = Solver::new(&PROBLEMS[choices & 3]).free_form(choices & 4 != 0);
    if let Some(framing) = FRAMINGS[choices >> 3 & 3] {
        solver = solver.framing(framing);
    }
    let copies = if choices >> 5 == 7 { REPEATED_LEN / text.len().max(1) + 1 } else { 1 };
    // Without spare capacity, the sanitizer sees a read past either end.
    let text = text.repeat(copies).into_boxed_slice();

    let expected = Outcome::reference(&solver, &text);
    for backend in backends() {
        let in_blocks = |len| internals::with_block_len(solver.clone().backend(backend), len);
        for block_len in [size, 8192] {
            let found = Outcome::of(&in_blocks(block_len), Input::slice(&text));
            compare(&found, &expected, format_args!("{backend}, blocks of {block_len}"));
        }
        let found = Outcome::of(&in_blocks(3 * size), Input::reader(Trickle::new(&text, size)));
        compare(&found, &expected, format_args!("{backend}, reads of up to {size}"));
    }
});

fn compare(found: &Outcome, expected: &Outcome, context: std::fmt::Arguments) {
    let is_corrupt = |outcome: &Outcome| {
        outcome.result.as_ref().is_err_and(|failure| failure.message.contains("corrupt deflate"))
    };
    if is_corrupt(found) || is_corrupt(expected) {
        // The decoder drops what it had unpacked in the read that fails, however much that is.
        assert!(found.result.is_err() && expected.result.is_err(), "{context}");
        assert!(
            found.output.bytes().zip(expected.output.bytes()).all(|(a, b)| a == b),
            "{context}"
        );
    } else {
        found.assert_same(expected, context);
    }
}
