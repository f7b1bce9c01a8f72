//! Once threads and buffers are up, more cases take no more allocations.
//!
//! The counter sees every thread of the process, so this program holds a single test.
#![allow(unsafe_code)]

mod harness;
mod inputs;

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Seek, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use casemill::{Framing, Input, Problem, Reader, Solver};
use harness::{Trickle, backends};
use inputs::{Format, Random, Values};

const PROBLEM_FILE: &str = r#"
LAYOUT = "a\nb\nc\nd"
PREFIX = "Case #{case}: "
def solve(a, b, c, d):
    return "none" if a < 0 else (a * b // 7, f"{c % 60:02}", d)
"#;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every request goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations that `text` takes when mapped, streamed, and streamed in short reads.
fn allocations(solver: &Solver, threads: usize, text: &[u8]) -> [usize; 3] {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text).unwrap();
    file.rewind().unwrap();
    // SAFETY: the file has no name, so nothing else can change it.
    let mapped = unsafe { Input::map(file) };
    [mapped, Input::reader(text), Input::reader(Trickle::new(text, 100_000))].map(|input| {
        let before = ALLOCATIONS.load(Relaxed);
        let summary = solver.clone().threads(threads).solve(input, io::sink()).unwrap();
        assert_eq!(summary.threads(), threads);
        ALLOCATIONS.load(Relaxed) - before
    })
}

#[test]
#[ignore = "slow"]
fn ten_times_the_cases_take_no_more_allocations() {
    let clean = Format { counted: false, ..Format::CLEAN };
    let odd = Format { line_end: "\r\n", odd_one_in: Some(50_000), ..clean };
    let reflowed = Format { reflowed: true, ..clean };
    let random = &mut Random::new(0);
    let a_line_each = Format { separator: "\n", ..clean };
    for (name, values, format, cases) in [
        ("knight", Values::CONTEST, odd, 70_000),
        ("bishop", Values::ANY, reflowed, 40_000),
        ("krug", Values::CONTEST, clean, 60_000),
        ("file", Values::ANY, a_line_each, 40_000),
    ] {
        let problem = match name {
            "file" => Problem::from_source(name, PROBLEM_FILE).unwrap(),
            _ => Problem::builtin(name).unwrap(),
        };
        let few = format.write(&values.cases_of(name, cases, random), random);
        let many = few.repeat(10);
        for (backend, threads) in backends().flat_map(|backend| [(backend, 1), (backend, 3)]) {
            let solver = Solver::new(&problem).backend(backend).framing(Framing::Eof);
            let solver = solver.free_form(format.reflowed);
            let [few, many] = [&few, &many].map(|text| allocations(&solver, threads, text));
            assert!(
                few.iter().zip(many).all(|(&few, many)| 0 < many && many <= few),
                "{name}, {backend}, {threads} threads: {few:?} grew to {many:?}"
            );
        }
    }
    a_reader_takes_none_either();
    #[cfg(feature = "native")]
    native_cases_take_none_either();
}

fn a_reader_takes_none_either() {
    let reader = Reader::new(2).comment(b'#').threads(1);
    let [few, many] = [100_000, 1_000_000].map(|times| {
        let (text, mut shown) = ("12 -3 # x\n".repeat(times), 0);
        let (input, before) = (|| Input::slice(text.as_bytes()), ALLOCATIONS.load(Relaxed));
        reader.for_each(input(), |rows| shown += rows.len()).unwrap();
        let folded = reader.fold(input(), || 0, |sum, rows| sum + rows.len(), |a, b| a + b);
        assert_eq!([shown, folded.unwrap()], [times; 2]);
        ALLOCATIONS.load(Relaxed) - before
    });
    assert!(many <= few, "{few} grew to {many}");
}

/// Buffers may still grow a few times, to the largest block.
#[cfg(feature = "native")]
fn native_cases_take_none_either() {
    let source = "LAYOUT = 'n s:str\\na[n]'\n\
                  def solve(n, s, a):\n    return sorted({x: s for x in a}.items()), f'{n / \
                  3:.2f}'\n";
    let problem = Problem::from_source("lists.py", source).unwrap();
    let few = "3 word\n30 -10 20\n1 x\n5\n0 none\n\n".repeat(20_000);
    let solver = Solver::new(&problem).framing(Framing::Eof);
    // The first run compiles.
    let [_, few, many] =
        [1, 1, 10].map(|times| allocations(&solver, 1, few.repeat(times).as_bytes()));
    assert!(few.iter().zip(many).all(|(&few, many)| many <= few + 10), "{few:?} grew to {many:?}");
}
