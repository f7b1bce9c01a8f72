//! Where the inputs of `solve` and `run` come from, and where their answers go.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::files::InputPath;
use super::options::Speed;
use super::progress::{Extent, Progress};
use super::report::{Exit, say};
use super::write_ans::{InputAnswerer, write_answer_files};
use crate::error::{Error, Result};
use crate::input::walk::{beside, has_extension};
use crate::output::{Authorship, Destination, Gathered, Protected};
use crate::pipeline::Totals;

#[derive(Args)]
pub(super) struct FileOptions {
    /// Files to answer in order; none, or `-`, is stdin
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Replace FILE with the answers, once all of them are there
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write NAME.ans beside every NAME.in, searching folders recursively
    #[arg(long, conflicts_with = "output", requires = "inputs")]
    write_ans: bool,
}

impl FileOptions {
    pub fn answers_on_stdout(&self) -> bool {
        self.output.is_none() && !self.write_ans
    }

    pub fn answer(
        &self,
        answerer: &dyn InputAnswerer,
        protected: Protected,
        speed: Speed,
    ) -> Result<(Exit, Totals)> {
        let mut total = Totals::default();
        let exit = match self.write_ans {
            true => write_answer_files(answerer, &self.inputs, protected, speed, &mut total)?,
            false => {
                self.answer_in_order(answerer, protected, speed, &mut total).map(|()| Exit::DONE)?
            }
        };
        Ok((exit, total))
    }

    fn answer_in_order(
        &self,
        answerer: &dyn InputAnswerer,
        protected: Protected,
        speed: Speed,
        total: &mut Totals,
    ) -> Result<()> {
        let inputs = InputPath::all(&self.inputs);
        if let Some(folder) = self.inputs.iter().find(|path| path.is_dir()) {
            let folder = folder.display();
            return Err(Error::usage(format!(
                "{folder} is a folder; --write-ans answers the .in files in it"
            )));
        }
        let mut output = Destination::open(self.output.as_deref(), &protected.and(&inputs))?;
        if self.output.is_none() && answerer.may_be_silent_for_long()? {
            crate::os::end_when_stdout_is_closed();
        }
        let extent = Extent::of(&inputs).unless_results_on_screen(self.output.is_none());
        let mut answer = |output: &mut (dyn Write + Send)| {
            Progress::during(extent, |progress| {
                for path in &inputs {
                    let input = path.open(speed)?.metered(&progress.meter);
                    *total += answerer.answer(path, input, &mut *output, true, &mut say)?;
                }
                Ok(())
            })
        };
        // Only where both ends are regular files is nobody waiting for the next answer.
        if output.is_regular_file() && inputs.iter().all(|input| input.len().is_some()) {
            Gathered::during(&mut output, |output| answer(output))?;
        } else {
            answer(&mut output)?;
        }
        output.finish()?;
        let is_of_test =
            |path: &&PathBuf| has_extension(path, "ans") && beside(path, "in").exists();
        Authorship::claim(self.output.as_ref().filter(is_of_test).cloned().as_slice())
    }
}
