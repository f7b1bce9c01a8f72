//! Makes one test in files that have no names yet: drawn, validated and answered.

use std::fs::File;
use std::io::{Read, Seek};

use super::plan::Content;
use crate::emit::Text;
use crate::error::{Error, Result};
use crate::generate::{BranchCoverage, Coverage};
use crate::input::Input;
use crate::judge::check::check_command;
use crate::judge::input_copy::error_with_saved_input;
use crate::judge::oracle::Oracle;
use crate::judge::search::split_answers;
use crate::judge::validate::Validator;
use crate::output::{Draft, Fingerprint, write_block};
use crate::script::QuickScript;

/// Coverage counts this many steps of a script after its setup.
const MEASURED_STEPS: u64 = 100_000;
/// The setup is the steps that the least input takes, if they are at most this many.
const MAX_SETUP_STEPS: u64 = 2_000_000;
/// Longer answers are not compared with each other.
const MAX_COMPARED_LEN: u64 = 1 << 20;

/// What measures the coverage of the tests.
#[derive(Clone, Copy, Default)]
pub(super) struct CoverageTrackers<'a> {
    pub of_problem: Option<&'a Coverage<'a>>,
    pub of_script: Option<&'a ScriptCoverage<'a>>,
}

pub(super) struct ScriptCoverage<'a> {
    script: &'a QuickScript,
    steps: u64,
    pub branches: BranchCoverage<'a>,
}

impl<'a> ScriptCoverage<'a> {
    pub fn new(script: &'a QuickScript, least: &Text) -> Self {
        let branches = BranchCoverage::new(&script.source, script.probes());
        let (_, setup) = script.run(least.as_bytes(), MAX_SETUP_STEPS, &mut &branches);
        Self { script, steps: setup + MEASURED_STEPS, branches }
    }
}

pub(super) struct TestMaker<'a> {
    pub oracle: Oracle<'a>,
    pub trackers: CoverageTrackers<'a>,
    pub group: Option<&'a str>,
}

pub(super) struct MadeTest {
    pub drafts: [Draft; 2],
    pub fingerprint: Fingerprint,
    /// An error has yet to be given the test's name.
    pub cases: Result<u64>,
    pub len: u64,
    /// The answer, if each of its cases has the same.
    pub sole_answer: Option<Vec<u8>>,
    /// Whether it has fewer words of answers than cases.
    pub lacks_answers: bool,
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
            Content::Grown(generator, case, growth, seed) => {
                let cases =
                    generator.grown(case.clone(), *growth, *seed, generator.largest_case())?;
                write_block(input, Text::of_input(generator.schema, &cases).as_bytes())?
            }
        }
        let fingerprint = rewound(input).and_then(Fingerprint::of);
        let fingerprint = fingerprint.map_err(|cause| Error::io("read a test", cause))?;
        let cases = self.answer(input, name, answers);
        let read = |file: &File, most: u64| {
            let mut text = Vec::new();
            rewound(file)
                .and_then(|file| file.take(most).read_to_end(&mut text))
                .map(|_| text)
                .map_err(|cause| Error::io("read a test", cause))
        };
        let len = input.metadata().map_or(0, |about| about.len());
        if let Some(coverage) = self.trackers.of_script.filter(|it| !it.branches.is_complete()) {
            coverage.script.run(&read(input, len)?, coverage.steps, &mut &coverage.branches);
        }
        let (text, count) =
            (read(answers, MAX_COMPARED_LEN)?, cases.as_ref().map_or(0, |&count| count as usize));
        let (prefix, is_whole) = (
            &self.oracle.solver.problem.file()?.settings.prefix,
            (text.len() as u64) < MAX_COMPARED_LEN,
        );
        let each = split_answers(&text, prefix, count).filter(|_| is_whole).unwrap_or_default();
        let sole_answer =
            each.first().filter(|&first| each.iter().all(|it| it == first)).map(|it| it.to_vec());
        let lacks_answers = is_whole
            && count > 1
            && text.split(u8::is_ascii_whitespace).filter(|it| !it.is_empty()).count() < count;
        Ok(MadeTest { drafts, fingerprint, cases, len, sole_answer, lacks_answers })
    }

    /// Also validates the input and measures its coverage. Returns the number of its cases.
    fn answer(&self, input: &File, name: &str, answers: &mut File) -> Result<u64> {
        let Oracle { solver, reference } = &self.oracle;
        let open =
            || rewound(input).map(Input::reader).map_err(|cause| Error::io("read a test", cause));
        let validator = Validator::new(solver.problem, self.group)?;
        let conditions = validator.conditions(reference.is_none());
        let mut pass = validator.pass(conditions.as_deref(), solver.tuning)?;
        pass.stages.observer = self.trackers.of_problem.map(|coverage| coverage as _);
        pass.stages.solution = solver.reading_pass()?.stages.solution;
        let totals = pass.write(open()?, &mut *answers, &mut drop)?;
        if let Some(reference) = reference {
            let (text, rules) = (reference.answer(input, name)?, solver.problem.rules(false)?);
            let checked = check_command(solver, open()?, Some(&text), &text, rules);
            checked.map_err(|error| error_with_saved_input(&error.to_string(), input))?;
            write_block(answers, &text)?;
        }
        Ok(totals.cases)
    }
}

fn rewound(mut file: &File) -> std::io::Result<&File> {
    file.rewind().map(|()| file)
}
