//! Copies of an input: for a program to read, or for the user to look at.

use std::fs::File;
use std::io::{self, Seek};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::output::{scratch_file, write_block};
use crate::pipeline::Totals;
use crate::solver::Solver;

/// An error that says where `input` has been saved.
pub(crate) fn error_with_saved_input(complaint: &str, mut input: &File) -> Error {
    let mut save = || {
        let mut copy = tempfile::Builder::new().prefix("casemill-").suffix(".in").tempfile()?;
        input.rewind().and_then(|()| io::copy(&mut input, &mut copy))?;
        copy.keep().map(|(_, path)| path).map_err(|failure| failure.error)
    };
    Error::usage(match save() {
        Ok(path) => format!("{complaint}\nthe input is saved as {}", path.display()),
        Err(cause) => format!("{complaint}\nthe input could not be saved: {cause}"),
    })
}

/// The cases of `input` with the problem's own framing, and without what only casemill reads past:
/// titles, encodings, commas and quotes. A program would misread those in silence.
pub(crate) fn plain_copy(
    solver: &Solver,
    input: Input,
    warn: &mut dyn FnMut(String),
) -> Result<(File, Totals)> {
    let (schema, mut cases) = (&solver.problem.schema, scratch_file()?);
    let totals =
        solver.clone().without_solution().reading_pass()?.run(input, warn, |mut block| {
            write_block(&mut cases, block.plain_input().as_bytes())
        })?;
    let ([opening, closing], mut copy) = (schema.envelope.around(totals.cases), scratch_file()?);
    write_block(&mut copy, opening.as_bytes())?;
    let copied = cases.rewind().and_then(|()| io::copy(&mut cases, &mut copy));
    copied.map_err(|cause| Error::io("write a temporary file", cause))?;
    write_block(&mut copy, closing.as_bytes()).map(|()| (copy, totals))
}
