//! Loads problem files. Their samples run on the pipeline, so this stands above it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Position, Result};
use crate::formula::{Formula, MAX_FILE_LEN, Source};
use crate::input::Input;
use crate::problem::Problem;
use crate::solver::Solver;
use crate::wording::quote;

impl Problem {
    /// Compiles the text of a problem file, which messages call `name`, and checks its samples.
    ///
    /// ```
    /// use casemill::{Input, Problem, Solver};
    ///
    /// let tiles = Problem::from_source("tiles.py", "def solve(n, a):\n    return -(-n // a)\n")?;
    /// let mut answers = Vec::new();
    /// Solver::new(&tiles).solve(Input::slice(b"2\n6 4\n8 4\n"), &mut answers)?;
    /// assert_eq!(answers, b"2\n2\n");
    /// # Ok::<(), casemill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// At the file's first mistake, with the line shown and underlined.
    pub fn from_source(name: &str, source: &str) -> Result<Self> {
        refuse_if_large(name, source.as_bytes())?;
        let formula = Formula::compile(Source::new(name, source))?;
        formula.plan()?;
        let problem = Self::of_formula(name, formula);
        check_samples(&problem).map(|()| problem)
    }

    /// Reads a problem file, and compiles it as [`from_source`](Self::from_source) does.
    ///
    /// ```
    /// use casemill::{Input, Problem, Solver};
    ///
    /// let queen = Problem::from_path("data/problems/queen.py")?;
    /// let mut answers = Vec::new();
    /// Solver::new(&queen).solve(Input::slice(b"1 1 8 8\n1 1 2 3\n0 0 0 0\n"), &mut answers)?;
    /// assert_eq!(answers, b"1\n2\n");
    /// # Ok::<(), casemill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read or has a mistake.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let (name, mut bytes) = (path.as_ref().display().to_string(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_LEN as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::unopened(&name, cause))?;
        refuse_if_large(&name, &bytes)?;
        let source = std::str::from_utf8(&bytes).map_err(|error| {
            let position = Position::START.after(&bytes[..error.valid_up_to()]);
            Error::usage("this is not UTF-8 text; save the problem file as UTF-8")
                .at(position)
                .in_file(&name)
        })?;
        Self::from_source(&name, source)
    }
}

fn refuse_if_large(name: &str, source: &[u8]) -> Result<()> {
    if source.len() <= MAX_FILE_LEN {
        return Ok(());
    }
    Err(Error::usage(format!(
        "{name} is larger than the limit of {} MiB for a problem file",
        MAX_FILE_LEN >> 20
    )))
}

fn check_samples(problem: &Problem) -> Result<()> {
    let formula = problem.formula()?;
    for (number, sample) in (1..).zip(&formula.samples) {
        let mut answers = Comparison {
            expected: sample.output.trim_end().lines(),
            line: Vec::new(),
            number: 0,
            mismatch: None,
        };
        let mut solver = Solver::new(problem).threads(1);
        // Buffers for full blocks would take longer to clear than a sample takes to answer.
        solver.tuning.block_len = solver.tuning.block_len.min(sample.input.len() + 1);
        let outcome = solver.solve(Input::slice(sample.input.as_bytes()), &mut answers);
        let complaint = match (outcome, answers.finish()) {
            (Err(error), _) if error.io_error().is_none() => {
                format!("the input of sample {number} is refused at {error}")
            }
            (_, Some(mismatch)) => format!("sample {number} fails: {mismatch}"),
            _ => continue,
        };
        return Err(formula.source.error(sample.span, &complaint, None));
    }
    Ok(())
}

/// Holds answers against a sample's lines, whose trailing white space does not count. It fails the
/// write at a difference, so that no sample makes more output than it has itself.
struct Comparison<'a> {
    expected: std::str::Lines<'a>,
    line: Vec<u8>,
    number: usize,
    mismatch: Option<String>,
}

impl Comparison<'_> {
    fn end_line(&mut self) {
        self.number += 1;
        let found = self.line.trim_ascii_end();
        let expected = self.expected.next().unwrap_or("").trim_ascii_end();
        if found != expected.as_bytes() {
            let (line, found, expected) = (self.number, quote(found), quote(expected.as_bytes()));
            self.mismatch = Some(format!(
                "on line {line} of its output `solve` gives {found}, but the sample has {expected}"
            ));
        }
        self.line.clear();
    }

    fn finish(mut self) -> Option<String> {
        while self.mismatch.is_none() && self.expected.clone().next().is_some() {
            self.end_line();
        }
        self.mismatch
    }
}

impl std::io::Write for Comparison<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        for &byte in bytes {
            if byte == b'\n' {
                self.end_line()
            } else {
                self.line.push(byte)
            }
            if self.mismatch.is_some() {
                return Err(std::io::ErrorKind::InvalidData.into());
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
