//! Makes one test in files that have no names yet: drawn, validated and answered.

use std::fs::File;
use std::io::Seek;

use super::plan::Content;
use crate::error::{Error, Result};
use crate::generate::Coverage;
use crate::input::Input;
use crate::judge::check::check_command;
use crate::judge::oracle::Oracle;
use crate::judge::reference::judges_fault;
use crate::judge::validate::Validator;
use crate::output::{Draft, Fingerprint, write_block};

pub(super) struct TestMaker<'a> {
    pub oracle: Oracle<'a>,
    pub coverage: Option<&'a Coverage<'a>>,
    pub group: Option<&'a str>,
}

pub(super) struct MadeTest {
    pub drafts: [Draft; 2],
    pub fingerprint: Fingerprint,
    /// An error has yet to be given the test's name.
    pub cases: Result<u64>,
}

impl TestMaker<'_> {
    /// The `drafts` are for the input and the answers. Messages call the test `name`.
    pub fn make(&self, content: &Content, name: &str, mut drafts: [Draft; 2]) -> Result<MadeTest> {
        let [Draft { file: input, .. }, Draft { file: answers, .. }] = &mut drafts;
        match content {
            Content::Text(text) => write_block(input, text.as_bytes())?,
            Content::Drawn(generator, request) => {
                generator.write_input(*request, &mut *input, &0.into())?
            }
        }
        let fingerprint = rewound(input).and_then(Fingerprint::of);
        let fingerprint = fingerprint.map_err(|cause| Error::io("read a test", cause))?;
        let cases = self.answer(input, name, answers);
        Ok(MadeTest { drafts, fingerprint, cases })
    }

    /// Also validates the input and measures its coverage. Returns the number of its cases.
    fn answer(&self, input: &File, name: &str, answers: &mut File) -> Result<u64> {
        let Oracle { solver, reference } = &self.oracle;
        let open =
            || rewound(input).map(Input::reader).map_err(|cause| Error::io("read a test", cause));
        let validator = Validator::new(solver.problem, self.group)?;
        let conditions = validator.conditions(reference.is_none());
        let mut pass = validator.pass(conditions.as_deref(), solver.tuning)?;
        pass.stages.observer = self.coverage.map(|coverage| coverage as _);
        pass.stages.solution = solver.reading_pass()?.stages.solution;
        let totals = pass.write(open()?, &mut *answers, &mut drop)?;
        if let Some(reference) = reference {
            let (text, rules) = (reference.answer(input, name)?, solver.problem.rules(false)?);
            let checked = check_command(solver, open()?, Some(&text), &text, rules);
            checked.map_err(|error| judges_fault(&error.to_string(), input))?;
            write_block(answers, &text)?;
        }
        Ok(totals.cases)
    }
}

fn rewound(mut file: &File) -> std::io::Result<&File> {
    file.rewind().map(|()| file)
}
