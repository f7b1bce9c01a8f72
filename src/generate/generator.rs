//! The source of a problem's valid cases. A formula's come from its sampler, a chunk at a time, and
//! all others from a case generator, one by one.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::totals;
use crate::arch::Cpu;
use crate::emit::{Part, Template};
use crate::engine::lanes::Formula;
use crate::engine::native::{Executables, Probing};
use crate::error::{Error, ErrorKind, Result};
use crate::generate::Profile;
use crate::generate::construct::CaseSpace;
use crate::generate::formula::{Domain, FormulaSurvey, Sampler};
use crate::generate::{Reach, Selection, TestRequest};
use crate::lang::Setting;
use crate::pipeline::Tuning;
use crate::problem::{Problem, ProblemFile};
use crate::schema::{Case, Datum, Schema};

pub(crate) struct TestGenerator<'p> {
    pub file: &'p Arc<ProblemFile>,
    pub schema: &'p Schema,
    pub selection: Selection,
    /// If a formula says all that makes a case valid.
    pub(super) domain: Option<Domain<'p>>,
    /// These three are worked out on first need. An error is kept as its message.
    is_starved: OnceLock<bool>,
    space: OnceLock<Result<CaseSpace, String>>,
    traced: OnceLock<Result<Option<Executables>, String>>,
    /// How the sampler's columns become lines.
    pub(super) template: Template,
    pub(super) tuning: Tuning,
    pub(super) cpu: Cpu,
}

impl<'p> TestGenerator<'p> {
    /// Fails unless cases can be drawn.
    pub fn new(problem: &'p Problem, selection: Selection, tuning: Tuning) -> Result<Self> {
        let (file, cpu) = (problem.file()?, Cpu::select(tuning.backend)?);
        file.require(&Setting::OF_COUNTS)?;
        file.require(&[Setting::Generate])?;
        let mut generator = Self {
            file,
            schema: &problem.schema,
            selection,
            domain: None,
            is_starved: OnceLock::new(),
            space: OnceLock::new(),
            traced: OnceLock::new(),
            template: template_of_fields(&problem.schema),
            tuning,
            cpu,
        };
        let mut refusal = None;
        if let Some(formula) = formula_that_says_all(file, selection) {
            match Domain::new(formula, selection.max) {
                Ok(domain) => return Ok(Self { domain: Some(domain), ..generator }),
                Err(error) => refusal = Some(error),
            }
        }
        // Where both fail, the sampler has the better words for it.
        let space =
            CaseSpace::new(file, selection, cpu).map_err(|error| refusal.unwrap_or(error))?;
        generator.space = OnceLock::from(Ok(space));
        Ok(generator)
    }

    /// The built-in drawing or a plain `generate`, and then each `generate_NAME`. Those stand in
    /// for the first if it finds no case. One that has no case in a group is left out.
    pub fn sources(
        problem: &'p Problem,
        selection: Selection,
        tuning: Tuning,
    ) -> Result<Vec<Self>> {
        let mut named = Vec::new();
        for index in 0..problem.file()?.settings.judging.named_generators().count() {
            match Self::new(problem, Selection { generator: Some(index), ..selection }, tuning) {
                Err(_) if selection.group.is_some() || selection.max.is_some() => {}
                source => named.push(source?),
            }
        }
        match Self::new(problem, selection, tuning) {
            Ok(main) => Ok([main].into_iter().chain(named).collect()),
            Err(error) if named.is_empty() => Err(error),
            Err(_) => Ok(named),
        }
    }

    /// The NAME of its `generate_NAME`.
    pub fn name(&self) -> Option<&'p str> {
        self.file
            .settings
            .judging
            .named_generators()
            .nth(self.selection.generator?)
            .map(|(name, _)| &**name)
    }

    pub(super) fn space(&self) -> Result<&CaseSpace> {
        let make = || CaseSpace::new(self.file, self.selection, self.cpu);
        let space = self.space.get_or_init(|| make().map_err(|error| error.to_string()));
        space.as_ref().map_err(Error::usage)
    }

    fn space_if_made(&self) -> Option<&CaseSpace> {
        self.space.get()?.as_ref().ok()
    }

    /// A native `solve` that tells what it does.
    pub(super) fn traced(&self) -> Result<Option<&Executables>> {
        let compile = || match self.file.solving_formula() {
            Some(_) => Ok(None),
            None => self.file.probed_solve(Probing::Branches).map_err(|error| error.to_string()),
        };
        self.traced.get_or_init(compile).as_ref().map(Option::as_ref).map_err(Error::usage)
    }

    /// The formula, if `solve` or the limits are in lanes.
    pub(super) fn survey(&self) -> Result<Option<FormulaSurvey<'p>>> {
        let Some(formula) = self.file.formula.as_deref() else { return Ok(None) };
        let ranges = match &self.domain {
            Some(domain) => domain.ranges.clone(),
            None => self.space()?.ranges(),
        };
        Ok(Some(FormulaSurvey { formula, ranges }))
    }

    /// Whether cases may be changed, which would make some that `generate` does not.
    pub fn may_edit(&self) -> bool {
        self.file.settings.judging.generator(self.selection.generator).is_none()
    }

    /// The case with everything at its least, or near that.
    pub fn least(&self) -> Option<Case> {
        let space = self.space().ok()?;
        let lowered = |datum: &Datum| match datum {
            Datum::Number(_) => Datum::Number(i128::MIN),
            other => other.clone(),
        };
        let lowest = || {
            space.case_generator().imitate(&space.least.iter().map(lowered).collect::<Case>(), 0)
        };
        let valid = |case: &Case| space.case_generator().is_valid(case);
        self.may_edit().then(lowest).flatten().filter(valid).or_else(|| Some(space.least.clone()))
    }

    /// At most about so many bytes.
    pub fn largest_case(&self) -> usize {
        self.space().map_or(0, CaseSpace::largest_case)
    }

    /// What the user should know of the cases so far.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let unanswered = self.sampler().and_then(|mut sampler| sampler.dropped_case(false));
        if let Some(example) =
            unanswered.or_else(|| self.space_if_made()?.unanswered.get().cloned())
        {
            warnings.push(format!("`solve` fails on valid cases, which are left out: {example}"));
        }
        if let Some(mut sampler) = self.sampler()
            && self.is_starved.get() != Some(&true)
            && let Some(example) = sampler.dropped_case(true)
        {
            warnings.push(format!("this profile leaves out cases that outgrow lanes: {example}"));
        }
        if let Some(space) = self.space_if_made() {
            warnings.extend(space.trouble.get().cloned());
        }
        warnings
    }

    pub(super) fn sampler(&self) -> Option<Sampler<'_>> {
        self.domain.as_ref().map(|domain| Sampler::new(domain, &self.template, self.cpu))
    }

    /// Whether the sampler is the one to fill `request`.
    pub(super) fn uses_sampler(&self, request: &TestRequest) -> bool {
        if self.domain.is_none() || request.reach != Reach::ANY || request.profile == Profile::Max {
            return false;
        }
        request.profile.is_frozen() || !self.is_sampler_starved()
    }

    /// Whether valid cases are too rare for it or outgrow it, and can be constructed instead.
    fn is_sampler_starved(&self) -> bool {
        *self.is_starved.get_or_init(|| {
            let falls_short =
                |mut sampler: Sampler| sampler.is_starved() || sampler.dropped_case(true).is_some();
            self.sampler().is_some_and(falls_short) && self.space().is_ok()
        })
    }

    /// The most cases that a test can hold, if there is a limit.
    pub fn capacity(&self) -> Option<u64> {
        let by_totals = self.space_if_made().and_then(totals::capacity);
        by_totals.into_iter().chain(self.schema.envelope.max_cases_per_test()).min()
    }

    /// The valid ones among `cases`, which were drawn without running `solve`. `None` if that
    /// takes longer than `time`, or goes over the budget.
    pub fn filter_valid(&self, cases: &[Case], time: Duration) -> Result<Option<Vec<Case>>> {
        if !self.file.validates_by_solving() {
            return Ok(Some(cases.to_vec()));
        }
        let (mut case_generator, mut valid, started) =
            (self.space()?.case_generator(), Vec::new(), Instant::now());
        for case in cases {
            if case_generator.is_valid(case) {
                valid.push(case.clone());
            }
            match case_generator.require_verdicts() {
                Err(error) if error.kind() == ErrorKind::Io => return Err(error),
                Ok(()) if started.elapsed() <= time => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(valid))
    }

    /// Deals `cases` out to tests of at most `most`, which keep the problem's limits on a test.
    pub fn pack(&self, cases: Vec<Case>, most: u64) -> Result<Vec<Vec<Case>>> {
        let is_free = self.domain.is_some() && self.schema.envelope.min_cases <= 1;
        if is_free {
            return Ok(cases.chunks(most as usize).map(<[_]>::to_vec).collect());
        }
        let (space, mut case_generator) = (self.space()?, self.space()?.case_generator());
        let amounts_of =
            |case: &Case| case_generator.is_valid(case).then(|| case_generator.amounts().into());
        Ok(totals::pack(space, amounts_of, cases, [self.schema.envelope.min_cases, most]))
    }
}

/// The file's formula, if a case is valid and selected just when it passes that.
fn formula_that_says_all(file: &ProblemFile, selection: Selection) -> Option<&Formula> {
    let judging = &file.settings.judging;
    let needs_more = !file.has_limits_in_lanes()
        || file.validates_by_solving()
        || selection.group.is_some()
        || !judging.totals.is_empty()
        || judging.generator(selection.generator).is_some();
    if needs_more { None } else { file.formula.as_deref() }
}

fn template_of_fields(schema: &Schema) -> Template {
    let parts_of =
        |field| [Part::number(field), Part::Literal(schema.separator_after(field).into())];
    (0..schema.fields.len()).flat_map(parts_of).collect()
}

/// The fields of a case that has nothing but numbers.
pub(crate) fn integers(case: &[Datum]) -> Vec<i128> {
    case.iter().filter_map(Datum::number).collect()
}

pub(crate) fn flat_case(integers: &[i128]) -> Case {
    integers.iter().copied().map(Datum::Number).collect()
}
