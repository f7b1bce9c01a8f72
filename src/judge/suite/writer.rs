//! Stages a suite's tests: numbered, validated, answered, and each only once.

use std::collections::HashSet;
use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};

use super::Report;
use super::coverage::Coverage;
use super::plan::{Content, Test};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::input::walk::find_test_inputs;
use crate::judge::check::check_command;
use crate::judge::oracle::Oracle;
use crate::judge::reference::judges_fault;
use crate::judge::validate::Validator;
use crate::os;
use crate::output::{Fingerprint, Staging, write_block};

pub(super) struct SuiteWriter<'w> {
    pub oracle: &'w Oracle<'w>,
    pub staging: &'w mut Staging,
    pub coverage: Option<&'w Coverage<'w>>,
    /// The inputs so far.
    pub seen: HashSet<Fingerprint>,
    pub report: Report,
}

/// Numbers the tests of a folder.
pub(super) struct Numbering {
    next: usize,
    digits: usize,
}

impl SuiteWriter<'_> {
    pub fn write_folder(
        &mut self,
        folder: &Path,
        group: Option<&str>,
        tests: Vec<Test>,
    ) -> Result<Numbering> {
        let mut numbering = Numbering { next: 1, digits: (tests.len() + 20).to_string().len() };
        for test in &tests {
            self.write_test(folder, &mut numbering, group, test)?;
        }
        // A judge refuses an empty folder, which only a problem with very few inputs would have.
        let is_empty = numbering.next == 1
            && find_test_inputs(&[self.staging.folder.join(folder)]).0.iter().all(|path| {
                path.strip_prefix(&self.staging.folder).is_ok_and(|name| self.staging.is_free(name))
            });
        if let Some(test) = tests.first().filter(|_| is_empty && !folder.ends_with("sample")) {
            let seen = std::mem::take(&mut self.seen);
            self.write_test(folder, &mut numbering, group, test)?;
            self.seen = seen;
        }
        Ok(numbering)
    }

    /// Stages an input and its answers, unless there is such an input already.
    pub fn write_test(
        &mut self,
        folder: &Path,
        numbering: &mut Numbering,
        group: Option<&str>,
        Test { label, content }: &Test,
    ) -> Result<()> {
        let named = |number: usize| {
            folder.join(format!("{number:0digits$}-{label}.in", digits = numbering.digits))
        };
        let is_free = |name: PathBuf| {
            self.staging.is_free(&name) && self.staging.is_free(&name.with_extension("ans"))
        };
        let number = (numbering.next..).find(|&number| is_free(named(number))).unwrap_or_default();
        let name = named(number);
        let failed = |cause| Error::io(format_args!("write {}", name.display()), cause);

        let mut input = self.staging.create(&name)?;
        match content {
            Content::Text(text) => write_block(&mut input, text.as_bytes())?,
            Content::Drawn(generator, order) => {
                generator.write_input(*order, &mut input, &0.into())?
            }
        }
        if !self.seen.insert(rewound(&input).and_then(Fingerprint::of).map_err(failed)?) {
            self.staging.discard(&name);
            return Ok(());
        }
        let mut answers = self.staging.create(&name.with_extension("ans"))?;
        self.report.cases +=
            self.answer(&input, group, &mut answers).map_err(|error| match error.kind() {
                ErrorKind::Data => {
                    judges_fault(&format!("the test {} fails at {error}", name.display()), &input)
                }
                _ => error,
            })?;
        (self.report.tests, numbering.next) = (self.report.tests + 1, number + 1);
        os::close(input).and(os::close(answers)).map_err(failed)
    }

    /// Also validates the input and measures its coverage. Returns the number of its cases.
    fn answer(&self, input: &File, group: Option<&str>, answers: &mut File) -> Result<u64> {
        let Oracle { solver, reference } = self.oracle;
        let open =
            || rewound(input).map(Input::reader).map_err(|cause| Error::io("read a test", cause));
        let validator = Validator::new(solver.problem, group)?;
        let conditions = validator.conditions();
        let mut pass = validator.pass(conditions.as_deref(), solver.tuning)?;
        pass.stages.observer = self.coverage.map(|coverage| coverage as _);
        pass.stages.solution = solver.reading_pass()?.stages.solution;
        let totals = pass.write(open()?, &mut *answers, &mut drop)?;
        if let Some(reference) = reference {
            let (text, rules) = (reference.answer(input)?, solver.problem.rules(false));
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
