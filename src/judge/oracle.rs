//! Where the right answers come from: `solve`, or a reference program in its place.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;

use super::check::{OutputReader, Verdict, check};
use super::input_copy::plain_copy;
use super::reference::Reference;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::pipeline::Totals;
use crate::problem::Rules;
use crate::schema::Case;
use crate::solver::Solver;

#[derive(Clone)]
pub(crate) struct Oracle<'a> {
    pub solver: Solver<'a>,
    pub reference: Option<&'a Reference>,
}

impl<'a> Oracle<'a> {
    pub fn new(solver: Solver<'a>, reference: Option<&'a Reference>) -> Self {
        Self {
            solver: if reference.is_some() { solver.without_solution() } else { solver },
            reference,
        }
    }

    /// Fails if there is neither, or if no input could be read.
    pub fn require_answers(self) -> Result<Self> {
        self.reference.map_or_else(|| self.solver.pass(), |_| self.solver.reading_pass())?;
        Ok(self)
    }

    pub fn on_one_thread(&self) -> Self {
        Self { solver: self.solver.clone().threads(1), ..*self }
    }

    /// Those of the test at `path`.
    pub fn cases_in(&self, path: &Path) -> Result<Vec<Case>> {
        let (file, mut cases) =
            (File::open(path).map_err(|cause| Error::unopened(path.display(), cause))?, Vec::new());
        self.solver.clone().without_solution().reading_pass()?.run(
            Input::file(file),
            &mut drop,
            |mut block| {
                cases.extend(block.drawn_cases());
                Ok(())
            },
        )?;
        Ok(cases)
    }

    pub fn write_answers(
        &self,
        input: Input,
        output: impl Write + Send,
        warn: &mut dyn FnMut(String),
    ) -> Result<Totals> {
        match self.reference {
            Some(reference) => reference.write_answers(&self.solver, input, output, warn),
            None => self.solver.pass()?.write(input, output, warn),
        }
    }

    /// As [`check`]. A reference's answers stand in for a missing `answer`, and else vouch for it.
    pub fn check(
        &self,
        input: Input,
        [answer, output]: [Option<OutputReader>; 2],
        rules: Rules,
        warn: &mut dyn FnMut(String),
    ) -> Result<Verdict> {
        let Some(reference) = self.reference else {
            return check(&self.solver, input, [answer, output], rules, warn);
        };
        let name = input.name().unwrap_or("the input").to_owned();
        let (mut copy, totals) = plain_copy(&self.solver, input, warn)?;
        let (answers, framing) = (
            reference.answer(&copy, &name)?,
            self.solver.problem.schema.envelope.framing_for(totals.cases),
        );
        let mut against_reference = |received: Option<OutputReader>| {
            copy.rewind().map_err(|cause| Error::io("read a temporary file", cause))?;
            let parties =
                [Some(OutputReader::new("of the reference", &answers[..], rules)), received];
            check(
                &self.solver.clone().framing(framing),
                Input::reader(&copy),
                parties,
                rules,
                &mut drop,
            )
        };
        if let Some(answer) = answer {
            let (name, verdict) = (answer.name.clone(), against_reference(Some(answer))?);
            if !verdict.is_right() {
                let message = format!(
                    "the judge's answer file {name} disagrees with the reference: {verdict}"
                );
                return Err(Error::usage(message));
            }
        }
        against_reference(output)
    }
}
