//! For lists, rows and text too, every route must agree with the plain parser on any bytes.
#![no_main]

#[path = "../../harness/mod.rs"]
mod harness;
#[path = "../../inputs/layouts.rs"]
mod layouts;

use std::sync::LazyLock;

use casemill::{Framing, Input, Problem, Solver, internals};
use harness::{Outcome, Trickle, backends};
use layouts::{LAYOUTS, echo};

const SETTINGS: &str = "PREFIX = '{case}: '\nFRAMING = 'sentinel'\nSENTINEL = '0 0'";
const FRAMINGS: [Framing; 4] = [Framing::Eof, Framing::Count, Framing::Sentinel, Framing::Single];
/// Longer than the ends of a block, which the fast parser reads from a copy.
const REPEATED_LEN: usize = 2400;

static PROBLEMS: LazyLock<[Problem; LAYOUTS.len()]> = LazyLock::new(|| {
    // A little memory soon stops the echo of a million empty rows.
    LAYOUTS.map(|layout| {
        internals::load_with_budget(layout, &echo(layout, SETTINGS), 1 << 20, 1 << 20).unwrap()
    })
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [layout, choices, size, text @ ..] = data else { return };
    let (choices, size) = (usize::from(*choices), usize::from(*size) + 1);
    // The other target covers archives, whose damage each route may notice at another place.
    if text.starts_with(b"\x1f") {
        return;
    }
    let solver = Solver::new(&PROBLEMS[usize::from(*layout) % LAYOUTS.len()]).threads(1);
    let solver = solver.framing(FRAMINGS[choices & 3]).free_form(choices >> 2 & 3 == 1);
    let solver = if choices >> 2 & 3 == 2 { internals::with_strict_syntax(solver) } else { solver };
    let copies = if choices >> 5 == 7 { REPEATED_LEN / text.len().max(1) + 1 } else { 1 };
    // Without spare capacity, the sanitizer sees a read past either end.
    let text = text.repeat(copies).into_boxed_slice();

    let expected = Outcome::reference(&solver, &text);
    for backend in backends() {
        let in_blocks = |len| internals::with_block_len(solver.clone().backend(backend), len);
        Outcome::of(&in_blocks(size), Input::slice(&text)).assert_same(&expected, backend);
        let stream = Input::reader(Trickle::new(&text, size * copies));
        Outcome::of(&in_blocks(8192), stream)
            .assert_same(&expected, format_args!("{backend}, streamed"));
    }
});
