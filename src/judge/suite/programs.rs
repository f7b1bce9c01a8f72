//! The inputs that the setter's generator programs print.

use std::ffi::OsStr;
use std::time::Duration;

use super::plan::{Content, Test, TestPriority};
use crate::emit::Text;
use crate::error::{Error, Result};
use crate::generate::Rng;
use crate::input::Input;
use crate::judge::build::split_command;
use crate::judge::input_copy::error_with_saved_input;
use crate::judge::runner::{Ending, RunLimits, Runner, USUAL_MEMORY_LIMIT, shown_stderr};
use crate::judge::validate::Validator;
use crate::output::{scratch_copy, scratch_file};
use crate::pipeline::for_each_in_order;
use crate::schema::Case;
use crate::solver::Solver;

/// A program is given so many seeds, unless its inputs take so many bytes before that.
const SEEDS: usize = 40;
const MAX_BYTES: usize = 32 << 20;
/// So many of its inputs are tests in any case, besides the largest.
const NEEDED: usize = 3;
/// The cases of an input of at most so many bytes join the search.
const MAX_SEARCHED_BYTES: usize = 16 << 10;
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_OUTPUT: u64 = 1 << 30;
const OPEN_FILES_PER_THREAD: usize = 8;

pub(crate) struct GeneratorProgram {
    name: String,
    runner: Runner,
}

/// Valid inputs.
#[derive(Default)]
pub(super) struct PrintedInputs {
    /// Each with whether it has to be a test.
    texts: Vec<(Vec<u8>, bool)>,
    pub cases: Vec<Case>,
}

impl GeneratorProgram {
    pub fn new(command: &OsStr) -> Result<Self> {
        let words = split_command(command).ok_or_else(|| {
            Error::usage("--generator needs a command, with every quote closed and in UTF-8")
        })?;
        Ok(Self {
            name: command.display().to_string(),
            runner: Runner::new(words, USUAL_MEMORY_LIMIT)?,
        })
    }

    /// Its input for that `seed`, and if that is small its cases.
    fn print(&self, solver: &Solver, seed: i128) -> Result<(Vec<u8>, Vec<Case>)> {
        let limits = RunLimits { limits_memory: false, ..RunLimits::new(TIMEOUT, MAX_OUTPUT) };
        let run = self.runner.run_with(Some(&seed.to_string()), &scratch_file()?, limits)?;
        let subject = format!("with the seed {seed}, the generator `{}`", self.name);
        let complaint = match run.ending {
            Ending::Exited(status) if status.success() => None,
            Ending::Exited(status) => Some(format!("ended with {status}")),
            Ending::TimedOut(overrun) => Some(overrun.to_string()),
            Ending::OutOfMemory(_) | Ending::Flooded => Some("writes without end".into()),
        };
        if let Some(complaint) = complaint {
            return Err(Error::usage(format!(
                "{subject} {complaint}{}",
                shown_stderr(&run.stderr_tail)
            )));
        }
        let text = run.stdout;
        let (validator, mut cases) = (Validator::new(solver.problem, None)?, Vec::new());
        let conditions = validator.conditions(false);
        let checked = validator.pass(conditions.as_deref(), solver.tuning)?.run(
            Input::slice(&text),
            &mut drop,
            |mut block| {
                if text.len() <= MAX_SEARCHED_BYTES {
                    cases.extend(block.drawn_cases());
                }
                Ok(())
            },
        );
        if let Err(error) = checked {
            return Err(error_with_saved_input(
                &format!("{subject} prints an input that is not valid: {error}"),
                &scratch_copy(&text)?,
            ));
        }
        Ok((text, cases))
    }
}

impl PrintedInputs {
    pub fn of(programs: &[GeneratorProgram], solver: &Solver, seed: u64) -> Result<Self> {
        let (mut all, threads, solver) =
            (Self::default(), solver.tuning.threads(), solver.clone().threads(1));
        for (stream, program) in (0..).zip(programs) {
            let (mut rng, first, mut bytes) = (Rng::new(!seed, stream), all.texts.len(), 0);
            let seeds = [(); SEEDS].map(|()| rng.between(1, i32::MAX.into()));
            for some in seeds.chunks(SEEDS / 10) {
                if bytes < MAX_BYTES {
                    for_each_in_order(
                        some,
                        threads,
                        OPEN_FILES_PER_THREAD,
                        |&seed| program.print(&solver, seed),
                        |_, printed| {
                            let (text, cases) = printed?;
                            bytes += text.len();
                            all.cases.extend(cases);
                            all.texts.push((text, all.texts.len() < first + NEEDED));
                            Ok(())
                        },
                    )?;
                }
            }
            if let Some(largest) = all.texts[first..].iter_mut().max_by_key(|(text, _)| text.len())
            {
                largest.1 = true;
            }
        }
        Ok(all)
    }

    /// Those that the search has not seen the cases of are left to the limits on large tests.
    pub fn tests(&self, is_valid: impl Fn(&[u8]) -> bool) -> Vec<Test<'static>> {
        let is_offered = |(text, is_needed): &&(Vec<u8>, bool)| {
            (*is_needed || text.len() > MAX_SEARCHED_BYTES || self.cases.is_empty())
                && is_valid(text)
        };
        let test = |(bytes, is_needed): &(Vec<u8>, bool)| {
            let mut text = Text::default();
            text.push(bytes);
            Test {
                label: "generator",
                content: Content::Text(text),
                priority: if *is_needed { TestPriority::Needed } else { TestPriority::Large },
            }
        };
        self.texts.iter().filter(is_offered).map(test).collect()
    }
}
