//! Runs the library and keeps what can be compared. The fuzzer uses this file too.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::io::{self, Read};

use casemill::{
    Answers, Backend, Cases, ErrorKind, Input, Kernel, Problem, Rejection, Solver, internals,
};

pub fn backends() -> impl Iterator<Item = Backend> {
    let all = [Backend::Avx512, Backend::Avx2, Backend::Neon, Backend::Portable];
    all.into_iter().filter(|backend| backend.is_available())
}

/// Everything about a run that no tuning may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub output: String,
    /// The number of cases and the warnings.
    pub result: Result<(u64, Vec<String>), Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: ErrorKind,
    pub line: Option<u64>,
    pub column: Option<u64>,
    pub message: String,
}

impl Outcome {
    pub fn of(solver: &Solver, input: Input) -> Self {
        let mut output = Vec::new();
        let result = match solver.solve(input, &mut output) {
            Ok(summary) => Ok((summary.cases(), summary.warnings().to_vec())),
            Err(error) => Err(Failure {
                kind: error.kind(),
                line: error.line(),
                column: error.column(),
                message: error.to_string(),
            }),
        };
        Self { output: String::from_utf8(output).unwrap(), result }
    }

    /// What the plain parser makes of `text` as one block, on one thread.
    pub fn reference(solver: &Solver, text: &[u8]) -> Self {
        let plain = solver.clone().threads(1).backend(Backend::Portable);
        // Decoded text may be longer than `text`.
        let one_block = internals::with_block_len(plain, 2 * text.len() + 4096);
        Self::of(&internals::with_plain_parser(one_block), Input::slice(text))
    }

    /// Like `assert_eq!`, without printing megabytes of answers.
    #[track_caller]
    pub fn assert_same(&self, expected: &Self, context: impl std::fmt::Display) {
        assert_eq!(self.result, expected.result, "{context}");
        self.assert_output(&expected.output, context);
    }

    #[track_caller]
    pub fn assert_output(&self, expected: &str, context: impl std::fmt::Display) {
        if self.output != expected {
            let agreeing = self.output.lines().zip(expected.lines());
            let index = agreeing.take_while(|(found, due)| found == due).count();
            let (found, due) = (self.output.lines().nth(index), expected.lines().nth(index));
            panic!("answer {} is {found:?}, expected {due:?}; {context}", index + 1);
        }
    }
}

/// A problem whose answer changes with every bit of every field. The built-in ones would hide
/// most misread numbers: the knight sees only their parity.
pub fn digest_problem(fields: usize) -> Problem {
    let names: Vec<_> = (1..=fields).map(|number| format!("f{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    Problem::new("digest", &names, Digest { fields }).unwrap()
}

pub fn digest(case: impl IntoIterator<Item = i64>) -> i64 {
    case.into_iter().fold(0, |digest, value| digest.wrapping_mul(1_000_003).wrapping_add(value))
}

struct Digest {
    fields: usize,
}

impl Kernel for Digest {
    type Scratch = ();

    fn solve(&self, _: &mut (), cases: &Cases, answers: &mut Answers) -> Result<(), Rejection> {
        for (row, answer) in answers.column::<i64>().iter_mut().enumerate() {
            let value = |field| i64::try_from(cases.value(row, field)).unwrap();
            *answer = digest((0..self.fields).map(value));
        }
        Ok(())
    }
}

/// A stream of short reads, of 1 to `longest` bytes, between which it is interrupted.
pub struct Trickle<'a> {
    rest: &'a [u8],
    longest: usize,
    calls: usize,
    stalls: usize,
}

impl<'a> Trickle<'a> {
    pub fn new(text: &'a [u8], longest: usize) -> Self {
        Self { rest: text, longest, calls: 0, stalls: 0 }
    }

    /// Also fails with `WouldBlock` this many times, each of which costs the caller a pause.
    pub fn stalling(self, stalls: usize) -> Self {
        Self { stalls, ..self }
    }
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.calls += 1;
        let scrambled = ((self.calls as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) as usize;
        if self.calls.is_multiple_of(5) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if self.stalls > 0 && self.calls.is_multiple_of(3) {
            self.stalls -= 1;
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let len = buffer.len().min(1 + scrambled % self.longest);
        self.rest.read(&mut buffer[..len])
    }
}
