//! Cases that leave something for later ones.

use std::fmt::Write;

use casemill::{Input, Problem, Solver, internals};

const CASES: u64 = 20_000;

/// The output and any error, which have to be the same however the input is shared out.
fn outcome(source: &str, count: u64) -> (String, Option<String>) {
    let problem = Problem::from_source("p.py", source).unwrap();
    let input = (1..=CASES).fold(format!("{count}\n"), |input, n| input + &n.to_string() + "\n");
    let mut outcomes = [(1, 1 << 18), (1, 64), (3, 64), (3, 4096)].map(|(threads, block_len)| {
        let solver = internals::with_block_len(Solver::new(&problem).threads(threads), block_len);
        let mut output = Vec::new();
        let error = solver.solve(Input::slice(input.as_bytes()), &mut output).err();
        (String::from_utf8(output).unwrap(), error.map(|error| error.to_string()))
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{source}");
    std::mem::take(&mut outcomes[0])
}

fn lines(last: u64, answer: impl Fn(u64) -> u64) -> String {
    (1..=last).fold(String::new(), |mut text, n| {
        writeln!(text, "{}", answer(n)).unwrap();
        text
    })
}

#[test]
fn each_case_sees_what_earlier_ones_have_left() {
    let source = "
LOG = [0]
def solve(n):
    if n % 7000 == 0:
        LOG.append(n)
    return LOG[-1]
";
    assert!(outcome(source, CASES) == (lines(CASES, |n| n - n % 7000), None));
}

#[test]
fn no_case_is_run_twice_when_the_count_is_too_low() {
    let source = "SEEN = []\ndef solve(n):\n    SEEN.append(n)\n    return len(SEEN)\n";
    let (output, error) = outcome(source, 9000);
    assert!(output == lines(9000, |n| n));
    assert!(error.unwrap().contains("is 9000, but the input has 20000 cases"));
}

#[test]
fn a_case_that_would_never_end_without_an_earlier_one_does_end() {
    let source = "
READY = []
def solve(n):
    if n == 5000:
        READY.append(n)
    while n > 5000 and not READY:
        pass
    return len(READY)
";
    assert!(outcome(source, CASES) == (lines(CASES, |n| u64::from(n >= 5000)), None));
}

#[test]
fn a_cache_keeps_the_first_of_two_equal_keys_and_prints_once() {
    let source = "
from functools import cache
@cache
def same(x, y):
    print('miss')
    return x
def solve(n):
    return same(1 if n > 1 else 1.0, 0)
";
    let (output, error) = outcome(source, CASES);
    assert!(error.is_none() && output == format!("miss\n{}", "1.0\n".repeat(CASES as usize)));
}
