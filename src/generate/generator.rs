//! Writes valid cases. A formula's come from its sampler, a chunk at a time, and all others from a
//! drawer, one by one.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::batches::{BatchOutput, Batches};
use super::totals;
use crate::arch::Cpu;
use crate::emit::{Part, Template};
use crate::engine::native::Executables;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::Profile;
use crate::generate::construct::CaseSpace;
use crate::generate::formula::{Domain, FormulaSurvey, Sampler};
use crate::generate::rng::Rng;
use crate::generate::{Reach, Selection, TestRequest};
use crate::lang::Setting;
use crate::output::write_block;
use crate::pipeline::Tuning;
use crate::problem::{Problem, ProblemFile};
use crate::schema::{Case, Datum, Schema};

/// In `edges` and `mixed`, one in so many of the first cases lies next to a border.
const BORDER_RATIO: u64 = 4;
const MAX_BORDER_CASES: u64 = 1000;
/// Borders are sought in lists of about this length.
const BORDER_LEN: i128 = 3;

pub(crate) struct TestGenerator<'p> {
    pub file: &'p Arc<ProblemFile>,
    pub schema: &'p Schema,
    pub selection: Selection,
    /// If a formula says all that makes a case valid.
    pub(super) domain: Option<Domain<'p>>,
    is_starved: OnceLock<bool>,
    /// With a domain, it is made on first need, and its error is only a message.
    space: OnceLock<Result<CaseSpace, String>>,
    traced: OnceLock<Result<Option<Executables>, String>>,
    pub(super) template: Template,
    pub(super) tuning: Tuning,
    pub cpu: Cpu,
}

impl<'p> TestGenerator<'p> {
    pub fn new(problem: &'p Problem, selection: Selection, tuning: Tuning) -> Result<Self> {
        let (file, cpu) = (problem.file()?, Cpu::select(tuning.backend)?);
        file.require(&Setting::OF_COUNTS)?;
        file.require(&[Setting::Generate])?;
        let needs_more = file.natives.as_ref().is_some_and(|natives| {
            selection.group.is_some()
                || !natives.totals.is_empty()
                || natives.generate.is_some()
                || natives.asserting_solve.is_some()
        });
        let formula = file.formula.as_deref().filter(|it| it.contents.has_limits && !needs_more);
        let (domain, space) = match formula.map(|formula| Domain::new(formula, selection.max)) {
            Some(Ok(domain)) => (Some(domain), OnceLock::new()),
            Some(Err(refusal)) => {
                (None, Ok(CaseSpace::new(file, selection, cpu).map_err(|_| refusal)?).into())
            }
            None => (None, Ok(CaseSpace::new(file, selection, cpu)?).into()),
        };
        let schema = &problem.schema;
        let parts = (0..schema.fields.len()).flat_map(|field| {
            [Part::number(field), Part::Literal(schema.separator_after(field).into())]
        });
        let (template, is_starved, traced) = (parts.collect(), OnceLock::new(), OnceLock::new());
        Ok(Self {
            file,
            schema,
            selection,
            domain,
            is_starved,
            space,
            traced,
            template,
            tuning,
            cpu,
        })
    }

    pub fn space(&self) -> Result<&CaseSpace> {
        let space = || {
            CaseSpace::new(self.file, self.selection, self.cpu).map_err(|error| error.to_string())
        };
        self.space.get_or_init(space).as_ref().map_err(Error::usage)
    }

    /// A native `solve` that tells what it does.
    pub fn traced(&self) -> Result<Option<&Executables>> {
        let compile = || self.file.compile_traced().map_err(|error| error.to_string());
        self.traced.get_or_init(compile).as_ref().map(Option::as_ref).map_err(Error::usage)
    }

    /// The formula, if `solve` or the limits are in lanes.
    pub fn survey(&self) -> Result<Option<FormulaSurvey<'p>>> {
        let Some(formula) = self.file.formula.as_deref() else { return Ok(None) };
        let ranges = match &self.domain {
            Some(domain) => domain.ranges.clone(),
            None => self.space()?.ranges(),
        };
        Ok(Some(FormulaSurvey { formula, ranges }))
    }

    /// What the user should know of the cases so far.
    pub fn warnings(&self) -> Vec<String> {
        let unanswerable = self.sampler().and_then(|mut sampler| sampler.unanswerable_case());
        let unanswerable =
            unanswerable.map(|example| format!("cases without an answer are left out: {example}"));
        let trouble =
            self.space.get().and_then(|space| space.as_ref().ok()?.trouble.get().cloned());
        unanswerable.into_iter().chain(trouble).collect()
    }

    pub(super) fn sampler(&self) -> Option<Sampler<'_>> {
        self.domain.as_ref().map(|domain| Sampler::new(domain, &self.template, self.cpu))
    }

    /// Whether the sampler is the one to fill `order`.
    pub(super) fn samples(&self, order: &TestRequest) -> bool {
        let is_starved =
            || self.sampler().is_some_and(|mut it| it.is_starved()) && self.space().is_ok();
        match order.profile {
            _ if self.domain.is_none() || order.reach != Reach::ANY => false,
            profile if profile.is_frozen() => true,
            Profile::Max => false,
            _ => !*self.is_starved.get_or_init(is_starved),
        }
    }

    /// The most cases that a test can hold, if there is a limit.
    pub fn capacity(&self) -> Option<u64> {
        let by_totals = self.space.get().and_then(|space| totals::capacity(space.as_ref().ok()?));
        by_totals.into_iter().chain(self.schema.envelope.max_cases_per_test()).min()
    }

    /// Writes a whole input, and counts its cases on the `meter`. Nothing is written if the first
    /// cases cannot be found.
    pub fn write_input(
        &self,
        order: TestRequest,
        mut output: impl Write + Send,
        meter: &AtomicU64,
    ) -> Result<()> {
        let (mut cases, mut is_open) = (order.cases, false);
        let batches = Batches::new(self, order, self.borders_for(&order)?, BatchOutput::Text)?;
        cases = cases.or(batches.count());
        batches.run(|batch| {
            // An input that is as long as will fit comes in one batch.
            let [opening, _] = self.schema.envelope.around(*cases.get_or_insert(batch.count));
            if !std::mem::replace(&mut is_open, true) {
                write_block(&mut output, opening.as_bytes())?;
            }
            meter.fetch_add(batch.count, Relaxed);
            write_block(&mut output, batch.text.as_bytes())
        })?;
        let [opening, closing] = self.schema.envelope.around(cases.unwrap_or(0));
        write_block(&mut output, if is_open { closing } else { opening + &closing }.as_bytes())
    }

    pub fn cases(&self, order: TestRequest) -> Result<Vec<Case>> {
        self.cases_with(order, self.borders_for(&order)?)
    }

    fn cases_with(&self, order: TestRequest, borders: Vec<Case>) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        Batches::new(self, order, borders, BatchOutput::Cases)?.run(|batch| {
            cases.append(&mut batch.cases);
            Ok(())
        })?;
        Ok(cases)
    }

    /// The number of valid cases.
    pub fn count_all(&self) -> Result<u64> {
        let (order, mut count) = (TestRequest::new(Profile::Exhaustive, 0, None), 0);
        Batches::new(self, order, Vec::new(), BatchOutput::Count)?.run(|batch| {
            count += batch.count;
            Ok(())
        })?;
        match self.sampler().filter(|_| count == 0) {
            Some(mut sampler) => Err(sampler.blame_emptiness()?),
            None => Ok(count),
        }
    }

    /// Every valid case, if the fields have at most about `most` combinations.
    pub fn all_if_few(&self, most: u64) -> Result<Option<Vec<Case>>> {
        let combinations = match &self.domain {
            Some(domain) => domain.combinations().map_or(f64::MAX, |count| count as f64),
            None => self.space()?.drawer().estimate_combinations(),
        };
        let order = TestRequest::new(Profile::Exhaustive, 0, None);
        Ok((combinations <= most as f64).then(|| self.cases(order).ok()).flatten())
    }

    /// The valid ones among `cases`, which were drawn without running `solve`. `None` if that
    /// takes longer than `time`, or goes over the budget.
    pub fn vet(&self, cases: &[Case], time: Duration) -> Result<Option<Vec<Case>>> {
        if self.file.natives.as_ref().is_none_or(|natives| natives.asserting_solve.is_none()) {
            return Ok(Some(cases.to_vec()));
        }
        let (mut drawer, mut valid, started) = (self.space()?.drawer(), Vec::new(), Instant::now());
        for case in cases {
            if drawer.is_valid(case) {
                valid.push(case.clone());
            }
            match drawer.require_verdicts() {
                Err(error) if error.kind() == ErrorKind::Io => return Err(error),
                Ok(()) if started.elapsed() <= time => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(valid))
    }

    fn borders_for(&self, order: &TestRequest) -> Result<Vec<Case>> {
        let is_free = self.schema.is_flat()
            && order.reach == Reach::ANY
            && self.file.natives.iter().all(|it| it.totals.is_empty());
        let cases = order.cases.unwrap_or(self.schema.envelope.cases_per_test());
        let wanted = (cases / BORDER_RATIO).min(MAX_BORDER_CASES) as usize;
        if wanted == 0 || !is_free || !matches!(order.profile, Profile::Edges | Profile::Mixed) {
            return Ok(Vec::new());
        }
        let mut borders = self.borders(order.seed, wanted as u64)?.concat();
        borders.truncate(wanted);
        Ok(borders)
    }

    /// For each of at most so many `searches`, the valid cases next to a border of `solve`.
    pub fn borders(&self, seed: u64, searches: u64) -> Result<Vec<Vec<Case>>> {
        // Moving a number would make a case that `generate` does not.
        if self.file.natives.as_ref().is_some_and(|natives| natives.generate.is_some()) {
            return Ok(Vec::new());
        }
        let survey = self.survey()?.filter(|survey| survey.formula.contents.has_solve);
        let (Ok(space), traced) = (self.space(), self.traced()?) else { return Ok(Vec::new()) };
        let reach = if self.schema.is_flat() {
            Reach::ANY
        } else {
            Reach { len: BORDER_LEN, ..Reach::ANY }
        };
        let starts = || {
            self.cases_with(
                TestRequest {
                    reach,
                    runs_solve: false,
                    ..TestRequest::new(Profile::Mixed, !seed, Some(searches))
                },
                Vec::new(),
            )
        };
        let rng = &mut Rng::new(seed, u64::MAX);
        let survey = match (survey, traced) {
            (Some(survey), _) => survey,
            (None, Some(traced)) => return Ok(space.native_borders(traced, &starts()?, rng)),
            (None, None) => return Ok(Vec::new()),
        };
        let starts: Vec<_> = starts()?.iter().map(|case| integers(case)).collect();
        let (mut drawer, found) = (space.drawer(), survey.border_cases(&starts, rng));
        let valid = |cases: Vec<Vec<i128>>| {
            let cases =
                cases.iter().map(|case| flat_case(case)).filter(|case| drawer.is_valid(case));
            Some(cases.collect::<Vec<_>>()).filter(|cases| !cases.is_empty())
        };
        Ok(found.into_iter().filter_map(valid).collect())
    }

    /// Deals `cases` out to tests of at most `most`, which keep the problem's limits on a test.
    pub fn pack(&self, cases: Vec<Case>, most: u64) -> Result<Vec<Vec<Case>>> {
        let is_free = self.domain.is_some() && self.schema.envelope.min_cases <= 1;
        if is_free {
            return Ok(cases.chunks(most as usize).map(<[_]>::to_vec).collect());
        }
        Ok(totals::pack(self.space()?, cases, [self.schema.envelope.min_cases, most]))
    }
}

/// The fields of a case that has nothing but numbers.
pub(crate) fn integers(case: &[Datum]) -> Vec<i128> {
    case.iter().filter_map(Datum::number).collect()
}

pub(crate) fn flat_case(integers: &[i128]) -> Case {
    integers.iter().copied().map(Datum::Number).collect()
}
