//! Puts a case through the layout and every `assert`, as `validate` would.

use super::generated::{RandomHost, returned_fields};
use crate::arch::Cpu;
use crate::emit::Text;
use crate::engine::native::Machine;
use crate::engine::{Evaluator, Program, Rejection, Station};
use crate::problem::ProblemFile;
use crate::schema::{Answers, Case, Cases, Datum, Framing};

pub(super) struct CaseValidator<'s> {
    file: &'s ProblemFile,
    conditions: Option<Evaluator<'s>>,
    /// For the amounts, `generate` and `solve`.
    machine: Option<Machine<'s>>,
    cases: Cases,
    answers: Answers,
    /// Of the last case that passed: its lines, and what it adds to each amount of `MAX_TOTAL`.
    pub text: Text,
    pub amounts: Vec<i128>,
}

fn misfit(message: impl Into<String>) -> Rejection {
    Rejection::new(0, 0, message)
}

impl<'s> CaseValidator<'s> {
    pub fn new(file: &'s ProblemFile, conditions: Option<&'s dyn Program>, cpu: Cpu) -> Self {
        let judging = &file.settings.judging;
        let needs_machine =
            judging.generate.is_some() || !judging.totals.is_empty() || file.validates_by_solving();
        let natives = file.natives.as_ref().filter(|_| needs_machine);
        Self {
            file,
            conditions: conditions.map(|conditions| conditions.evaluator(Station::alone(cpu))),
            machine: natives.map(|natives| Machine::new(&natives.executables)),
            cases: Cases::of_schema(&file.schema),
            answers: Answers::new(0),
            text: Text::default(),
            amounts: Vec::new(),
        }
    }

    /// Leaves out the later `assert`s of a native `solve`, which may take long.
    pub fn inspect(&mut self, case: &[Datum]) -> Result<(), Rejection> {
        let Self { file, conditions, machine, cases, answers, text, amounts } = self;
        file.schema.load(case, cases).map_err(misfit)?;
        conditions.as_mut().map_or(Ok(()), |test| test(cases, answers))?;
        amounts.clear();
        for (natives, machine) in file.natives.iter().zip(machine) {
            for &entry in &natives.totals {
                let amount = machine.evaluate(entry, cases, 0, &mut ())?;
                amounts.push(amount.nearest_integer());
            }
        }
        text.clear();
        text.push_case(&file.schema, case);
        let is_counted = file.schema.envelope.framing_for(1) == Framing::Count;
        if !is_counted && text.as_bytes().iter().all(|&byte| byte == b'\n') {
            return Err(misfit("a case of blank lines would be lost at the end of a test"));
        }
        let is_sentinel = file.schema.envelope.sentinel.as_ref().is_some_and(|sentinel| {
            let first_line = text.as_bytes().split(|&byte| byte == b'\n').next();
            let is_whole = file.schema.is_flat() && sentinel.is_spelt_by(text.as_bytes());
            is_whole || first_line.is_some_and(|line| sentinel.is_spelt_by(line))
        });
        if is_sentinel { Err(misfit("the case would be read as the sentinel")) } else { Ok(()) }
    }

    /// Puts the case that has just passed through those later `assert`s. Also returns how many
    /// steps that took.
    pub fn run_solve(&mut self) -> (Result<(), Rejection>, u64) {
        let solve = self.file.natives.as_ref().and_then(|natives| natives.solve);
        let solve = solve.filter(|_| self.file.validates_by_solving());
        let (Some(entry), Some(machine)) = (solve, &mut self.machine) else { return (Ok(()), 0) };
        (machine.evaluate(entry, &self.cases, 0, &mut ()).map(drop), machine.steps_taken())
    }

    /// Has `generate` add the fields that `case` lacks.
    pub fn complete(&mut self, case: &mut Case, seed: u64) -> Result<(), Rejection> {
        let generate = self.file.natives.as_ref().and_then(|natives| natives.generate);
        let (Some(entry), Some(machine)) = (generate, &mut self.machine) else { return Ok(()) };
        self.file.schema.load(case, &mut self.cases).map_err(misfit)?;
        let result = machine.evaluate(entry, &self.cases, 0, &mut RandomHost::new(seed))?;
        case.extend(
            returned_fields(&self.file.schema.fields[case.len()..], result).map_err(misfit)?,
        );
        Ok(())
    }
}
