//! Once threads and buffers are up, more cases take no more allocations.
//!
//! The counter sees every thread of the process, so this program holds a single test.
#![allow(unsafe_code)]

mod harness;
mod inputs;

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Seek, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use casemill::{Framing, Input, Problem, Solver};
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
}
