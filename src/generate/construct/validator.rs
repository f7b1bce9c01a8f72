//! Puts a case through the layout and every `assert`, as `validate` would.

use super::CaseSpace;
use super::generated::{RandomHost, returned_fields};
use crate::emit::Text;
use crate::engine::native::{EntryId, Machine};
use crate::engine::{Evaluator, Rejection, WorkerContext};
use crate::problem::ProblemFile;
use crate::schema::{Answers, Case, Cases, Datum, Framing};

pub(super) struct CaseValidator<'s> {
    file: &'s ProblemFile,
    group: Option<usize>,
    in_lanes: Option<Evaluator<'s>>,
    /// For the other conditions, the amounts and `solve`.
    machine: Option<Machine<'s>>,
    generator: Option<(Machine<'s>, EntryId)>,
    cases: Cases,
    answers: Answers,
    text: Text,
    /// What the last case that passed adds to each amount of `MAX_TOTAL`.
    pub amounts: Vec<i128>,
    /// What the conditions and `solve` have taken so far.
    pub steps: u64,
}

fn misfit(message: impl Into<String>) -> Rejection {
    Rejection::new(0, 0, message)
}

impl<'s> CaseValidator<'s> {
    pub fn new(space: &'s CaseSpace) -> Self {
        let CaseSpace { file, conditions_in_lanes, generator, cpu, selection, .. } = space;
        Self {
            file,
            group: selection.group,
            in_lanes: conditions_in_lanes
                .as_ref()
                .map(|it| it.evaluator(WorkerContext::alone(*cpu))),
            generator: generator.as_ref().map(|(code, entry)| (Machine::new(code), *entry)),
            machine: file.natives.as_ref().map(|natives| Machine::new(&natives.executables)),
            cases: Cases::of_schema(&file.schema),
            answers: Answers::new(0),
            text: Text::default(),
            amounts: Vec::new(),
            steps: 0,
        }
    }

    /// Leaves out the later `assert`s of a native `solve`, which may take long.
    pub fn inspect(&mut self, case: &[Datum]) -> Result<(), Rejection> {
        let Self { file, group, in_lanes, machine, cases, answers, amounts, steps, .. } = self;
        file.schema.load(case, cases).map_err(misfit)?;
        if let Some(test) = in_lanes {
            test(cases, answers)?;
        }
        amounts.clear();
        for (natives, machine) in file.natives.iter().zip(machine) {
            for entry in natives.asserts(*group) {
                let outcome = machine.evaluate(entry, cases, 0, &mut ()).map(drop);
                *steps += machine.steps_taken();
                outcome?;
            }
            for &entry in &natives.totals {
                let amount = machine.evaluate(entry, cases, 0, &mut ())?;
                amounts.push(amount.nearest_integer());
            }
        }
        let is_counted = file.schema.envelope.framing_for(1) == Framing::Count;
        if !is_counted && case.iter().all(|datum| datum.count() == 0) {
            return Err(misfit("a case of blank lines would be lost at the end of a test"));
        }
        let schema = &self.file.schema;
        let is_sentinel = schema.envelope.sentinel.as_ref().is_some_and(|sentinel| {
            let text = self.spell(case);
            let first_line = text.split(|&byte| byte == b'\n').next();
            schema.is_flat() && sentinel.is_spelt_by(text)
                || first_line.is_some_and(|line| sentinel.is_spelt_by(line))
        });
        if is_sentinel { Err(misfit("the case would be read as the sentinel")) } else { Ok(()) }
    }

    /// The lines of a case that fits the layout.
    pub fn spell(&mut self, case: &[Datum]) -> &[u8] {
        self.text.clear();
        self.text.push_case(&self.file.schema, case);
        self.text.as_bytes()
    }

    /// Puts the case that has just passed through those later `assert`s.
    pub fn run_solve(&mut self) -> Result<(), Rejection> {
        let solve = self.file.natives.as_ref().and_then(|natives| natives.solve);
        let solve = solve.filter(|_| self.file.validates_by_solving());
        let (Some(entry), Some(machine)) = (solve, &mut self.machine) else { return Ok(()) };
        let outcome = machine.evaluate(entry, &self.cases, 0, &mut ()).map(drop);
        self.steps += machine.steps_taken();
        outcome
    }

    /// Has `generate` add the fields that `case` lacks.
    pub fn complete(&mut self, case: &mut Case, seed: u64) -> Result<(), Rejection> {
        let Some(&mut (ref mut machine, entry)) = self.generator.as_mut() else { return Ok(()) };
        self.file.schema.load(case, &mut self.cases).map_err(misfit)?;
        let result = machine.evaluate(entry, &self.cases, 0, &mut RandomHost::new(seed))?;
        case.extend(
            returned_fields(&self.file.schema.fields[case.len()..], result).map_err(misfit)?,
        );
        Ok(())
    }
}
