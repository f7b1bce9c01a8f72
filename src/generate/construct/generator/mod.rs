//! Builds cases until one is valid, asking for less the longer that takes.

mod growth;
mod least;
mod listing;
mod names;

use super::CaseSpace;
use super::builder::{Builder, DrawOptions, Mode};
use super::validator::CaseValidator;
use crate::engine::{Blame, Rejection};
use crate::error::{Error, ErrorKind, Result};
use crate::generate::edits::Filler;
use crate::generate::rng::Rng;
use crate::generate::{Profile, Reach};
use crate::schema::{Case, Datum};

/// The lists of one length take at most about this many bytes in a case.
const MAX_SIZE: usize = 24 << 20;
/// Work is about an item each. An attempt costs this much besides its items.
const WORK_PER_ATTEMPT: usize = 24;
/// So many steps of the conditions or of `solve` count as one item.
const STEPS_PER_WORK: u64 = 32;
/// After so many failures and so much work at one size, cases are kept to half of it.
const FAILURES_PER_SIZE: usize = 12;
const WASTE_PER_SIZE: usize = 200_000;
/// Failures that cost this much each count three times, and cut the size to an eighth.
const COSTLY_FAILURE: usize = 200_000;
/// A case is mended at most so often that its bytes add up to this.
const REPAIR_BYTES: usize = 256 << 10;
/// A case is given up after this much work, which halves each time.
const MAX_PATIENCE: usize = 4_000_000;
const MIN_PATIENCE: usize = 4_000;

/// What kind of case is wanted.
#[derive(Clone, Copy)]
pub(crate) struct CaseRequest<'w> {
    pub profile: Profile,
    pub reach: Reach,
    pub motif: Option<usize>,
    /// Whether its lists are to be as long as they can.
    pub is_large: bool,
    /// Whether a bound on items has the reach of a length, so that the items meet each other.
    pub is_dense: bool,
    /// The most that it may add to each amount of `MAX_TOTAL`, and about the most bytes.
    pub allowances: &'w [i128],
    pub size: usize,
    /// Its number in the input. Early cases get more time to be of a rare kind.
    pub number: u64,
    /// Whether it has to pass the later `assert`s of a native `solve`, or the caller sees to those.
    pub runs_solve: bool,
}

/// Why an attempt failed.
enum DrawFailure {
    /// This variable had no value left.
    Stuck(usize),
    Rejected(Rejection),
    OverAllowance,
}

pub(crate) struct CaseGenerator<'s> {
    space: &'s CaseSpace,
    builder: Builder<'s>,
    validator: CaseValidator<'s>,
    /// What failures have taught since the last [`restart`](Self::restart).
    ceiling: usize,
    patience: usize,
    /// The failure that came furthest.
    failure: Option<DrawFailure>,
}

impl<'s> CaseGenerator<'s> {
    pub(super) fn new(space: &'s CaseSpace) -> Self {
        Self {
            space,
            builder: Builder::new(&space.plan, &space.file.schema),
            validator: CaseValidator::new(space),
            ceiling: MAX_SIZE,
            patience: MAX_PATIENCE,
            failure: None,
        }
    }

    /// What is drawn from here on depends on `rng` alone.
    pub fn restart(&mut self, rng: Rng) {
        self.builder = Builder::new(&self.space.plan, &self.space.file.schema);
        self.validator.steps = 0;
        (self.builder.rng, self.ceiling, self.patience) = (rng, MAX_SIZE, MAX_PATIENCE);
    }

    /// The lines of a valid case.
    pub fn spell(&mut self, case: &[Datum]) -> &[u8] {
        self.validator.spell(case)
    }

    /// What the last case that was drawn or found valid adds to each amount of `MAX_TOTAL`.
    pub fn amounts(&self) -> &[i128] {
        &self.validator.amounts
    }

    pub fn is_valid(&mut self, case: &[Datum]) -> bool {
        self.is_within_limits(case) && self.passes_solve()
    }

    /// Whether it is valid as far as that can be told without running a native `solve`.
    pub fn is_within_limits(&mut self, case: &[Datum]) -> bool {
        let max = self.space.selection.max.unwrap_or(i128::MAX);
        let mut fields = self.space.file.schema.fields.iter().zip(case);
        fields.all(|(field, datum)| {
            max == i128::MAX || datum.is_within(max, 10i128.pow(field.decimals()))
        }) && self.inspect(case).is_ok()
    }

    /// A measure of the time taken since the last [`restart`](Self::restart).
    pub fn work(&self) -> usize {
        self.builder.work + (self.validator.steps / STEPS_PER_WORK) as usize
    }

    fn inspect(&mut self, case: &[Datum]) -> Result<(), Rejection> {
        let file = &self.space.file;
        let is_of_solve = file.solving_formula().is_some()
            && (file.has_limits_in_lanes() || file.settings.limits.is_none());
        self.validator.inspect(case).inspect_err(|rejection| {
            if is_of_solve {
                self.space.note_failure_of_solve(rejection);
            }
        })
    }

    /// For the case that was inspected last.
    fn passes_solve(&mut self) -> bool {
        let outcome = self.validator.run_solve();
        let outcome = outcome.inspect_err(|rejection| self.space.note_failure_of_solve(rejection));
        outcome.map_err(|rejection| self.note(DrawFailure::Rejected(rejection))).is_ok()
    }

    /// Fails if a case could be neither passed nor failed. Trying others would take as long.
    pub fn require_verdicts(&self) -> Result<()> {
        let Some(DrawFailure::Rejected(rejection)) = &self.failure else { return Ok(()) };
        match rejection.blame {
            Blame::Case | Blame::Lanes => Ok(()),
            Blame::Budget | Blame::Order => Err(Error::usage(format!(
                "cannot tell whether a case is valid: {}\n\
                 help: lower --max, or keep the `assert`s in `limits` so that `solve` need not run",
                rejection.message
            ))),
            Blame::System => Err(Error::new(ErrorKind::Io, &rejection.message)),
        }
    }

    fn allow(&mut self, allowances: &[i128], size: usize) {
        let (plan, totals) = (&self.space.plan, self.space.totals());
        for ((variable, &allowance), most) in plan.allowances.iter().zip(allowances).zip(totals) {
            if let Some(variable) = *variable {
                self.builder.values.set(variable, allowance.min(most));
            }
        }
        if let Some(variable) = plan.size {
            self.builder.values.set(variable, size as i128);
        }
        self.builder.max_bytes = size.saturating_mul(2 + plan.fields.len());
    }

    fn attempt(
        &mut self,
        mode: Mode,
        model: Option<&[Datum]>,
        fields: usize,
        allowances: &[i128],
    ) -> Option<Case> {
        self.builder.work += WORK_PER_ATTEMPT;
        let outcome =
            self.builder.build(mode, model, fields).ok_or(DrawFailure::Stuck(self.builder.stuck));
        let outcome = outcome.and_then(|mut case| {
            if fields < self.space.plan.fields.len() {
                self.validator
                    .complete(&mut case, self.builder.rng.next_u64())
                    .map_err(DrawFailure::Rejected)?;
                let bytes = case[fields..].iter().zip(&self.space.plan.fields[fields..]);
                let bytes: usize = bytes.map(|(datum, field)| datum.count() * field.width).sum();
                (self.builder.bytes, self.builder.work) =
                    (self.builder.bytes + bytes, self.builder.work + bytes);
                let max = self.space.selection.max;
                if max.is_some()
                    && self.validator.inspect(&case).is_ok()
                    && !self.is_within_limits(&case)
                {
                    return Err(DrawFailure::OverAllowance);
                }
            }
            let is_mended = fields == case.len()
                && self.space.selection.max.is_none()
                && !matches!(mode, Mode::Listing);
            let repairs = if is_mended {
                REPAIR_BYTES / self.builder.bytes.max(REPAIR_BYTES >> 8)
            } else {
                0
            };
            self.mend(&mut case, repairs).map_err(DrawFailure::Rejected)?;
            let fits = self.amounts().iter().zip(allowances).all(|(amount, most)| amount <= most);
            if fits { Ok(case) } else { Err(DrawFailure::OverAllowance) }
        });
        outcome.map_err(|failure| self.note(failure)).ok()
    }

    /// Inspects `case`. Up to so many `repairs` give an item the value that an `assert` has found
    /// it to differ from, which fills in a list that follows from other fields.
    fn mend(&mut self, case: &mut Case, repairs: usize) -> Result<(), Rejection> {
        let mut last = None;
        for _ in 0..repairs {
            let Err(rejection) = self.inspect(case) else { return Ok(()) };
            let place = Some((rejection.field, rejection.item));
            match (&mut case[rejection.field], rejection.item, rejection.counterpart) {
                (Datum::Numbers(items), Some(item), Some(value))
                    if item < items.len() && last < place =>
                {
                    (items[item], last) = (value, place);
                }
                _ => return Err(rejection),
            }
        }
        self.inspect(case)
    }

    fn note(&mut self, failure: DrawFailure) {
        let progress = |failure: &DrawFailure| match failure {
            DrawFailure::Stuck(_) => 0,
            DrawFailure::Rejected(Rejection { blame: Blame::Case, code_offset, .. }) => {
                1 + code_offset
            }
            DrawFailure::OverAllowance => usize::MAX - 1,
            DrawFailure::Rejected(_) => usize::MAX,
        };
        if self.failure.as_ref().is_none_or(|best| progress(best) < progress(&failure)) {
            self.failure = Some(failure);
        }
    }

    /// After some `failures`, other shapes and values are tried than were wished for.
    fn options(&mut self, request: &CaseRequest, failures: usize) -> DrawOptions {
        let plan = &self.space.plan;
        let scalars = plan.scalars.iter().fold(0, |set, scalar| set | 1 << scalar);
        let (profile, largest) = match request.profile {
            Profile::Max if failures < 2 => (Profile::Max, u64::MAX),
            Profile::Max => {
                ([Profile::Uniform, Profile::Mixed][failures % 2], scalars | plan.sizes)
            }
            Profile::Uniform | Profile::Small if failures < 64 => (request.profile, 0),
            _ if failures < 2 => (request.profile, 0),
            _ => ([Profile::Mixed, Profile::Mixed, Profile::Uniform][failures % 3], 0),
        };
        let wider = |reach: i128| reach.saturating_mul(1 << (failures / 32).min(100));
        let reach = if request.profile == Profile::Small && failures >= 64 {
            Reach { len: 4, value: 4 }
        } else {
            request.reach
        };
        // Items that count up to `n` make a large case only with a large `n`.
        let item_bounds =
            if self.builder.rng.index(4) == 0 { 0 } else { plan.item_bounds & scalars };
        DrawOptions {
            profile,
            reach: Reach { len: wider(reach.len), value: wider(reach.value) },
            sizes: plan.sizes
                | if request.is_large || request.is_dense { plan.item_bounds & scalars } else { 0 },
            motif: request.motif.filter(|_| failures < 2),
            largest: largest | if request.is_large { plan.sizes | item_bounds } else { 0 },
            slack: (1 << (failures / 3).min(126)) - 1,
            tries: (4_000_000 / request.number.saturating_add(1000)).clamp(8, self.patience as u64)
                as usize,
        }
    }

    /// A valid case within the allowances, which have room for the least.
    pub fn draw(&mut self, request: &CaseRequest) -> Result<Case> {
        let (space, started) = (self.space, self.work());
        let (mut streak, mut streak_started, mut largest) = (0, started, 0);
        let (mut wanted, mut is_cut_down) = (0, false);
        self.failure = None;
        for failures in 0.. {
            self.allow(request.allowances, request.size.min(self.ceiling).max(space.least_size));
            let mode = Mode::Random(self.options(request, failures));
            if let Some(case) = self.attempt(mode, None, space.plan.generated, request.allowances)
                && (!request.runs_solve || self.passes_solve())
            {
                let wants_more = is_cut_down || request.is_large || request.profile == Profile::Max;
                let is_short = self.builder.bytes < wanted
                    && matches!(self.failure, Some(DrawFailure::Rejected(_)));
                if !wants_more || !is_short {
                    return Ok(case);
                }
                let (case, bytes) = self.grow(case, wanted, request, &Filler::ALL);
                // This refills `amounts`.
                self.is_within_limits(&case);
                if is_cut_down && bytes < wanted / 2 {
                    self.note_trouble("large cases");
                }
                return Ok(case);
            }
            self.require_verdicts()?;
            wanted = wanted.max(self.builder.bytes.min(self.builder.max_bytes));
            (streak, largest) = (streak + 1, self.builder.bytes.max(largest));
            let waste = self.work() - streak_started;
            let halvings = if waste / streak >= COSTLY_FAILURE { 3 } else { 1 };
            let is_wasteful = halvings * streak >= FAILURES_PER_SIZE
                && waste >= WASTE_PER_SIZE.min(self.patience / 4);
            if is_wasteful && largest.min(self.ceiling) > 2 * space.least_size {
                self.ceiling = largest.min(self.ceiling) >> halvings;
                (streak, streak_started, largest) = (0, self.work(), 0);
                is_cut_down = true;
            } else if is_wasteful && waste >= self.patience {
                break;
            }
        }
        self.patience = (self.patience / 2).max(MIN_PATIENCE);
        self.note_trouble("cases");
        // This refills `amounts`.
        self.is_within_limits(&space.least);
        Ok(space.least.clone())
    }

    /// The same, but it gives up after so many `attempts`.
    pub fn try_draw(&mut self, request: &CaseRequest, attempts: usize) -> Option<Case> {
        (0..attempts).find_map(|failures| {
            self.allow(request.allowances, request.size.min(MAX_SIZE).max(self.space.least_size));
            let mode = Mode::Random(self.options(request, failures));
            self.attempt(mode, None, self.space.plan.generated, request.allowances)
                .filter(|_| !request.runs_solve || self.passes_solve())
        })
    }

    fn note_trouble(&self, which: &str) {
        if let Some(DrawFailure::Rejected(Rejection { message, .. })) = &self.failure {
            self.space.trouble.get_or_init(|| {
                format!(
                    "most {which} are rejected, so the tests are weak: {message}\n{}",
                    self.remedy()
                )
            });
        }
    }

    /// Shows how to write `generate`, unless there is one.
    fn remedy(&self) -> String {
        let (fields, plan) = (&self.space.file.schema.fields, &self.space.plan);
        if plan.generated < fields.len() {
            return "help: `generate` has to return fields that pass every `assert`".into();
        }
        let first_list = fields.iter().position(|field| !field.is_lone_integer());
        let names: Vec<_> = fields.iter().map(|field| &*field.name).collect();
        let (taken, rest) = names.split_at(first_list.unwrap_or(names.len() - 1));
        let (taken, rest) = (taken.join(", "), rest.join(", "));
        format!(
            "help: build such cases with `random`; \
             casemill draws the fields that `generate` takes:\n\
             \n    def generate({taken}):\n        {rest} = ...\n        return {rest}"
        )
    }

    /// A case within the limits that is as much like `model` as the conditions allow. Lists that
    /// are too long lose items from `gap` on. Where `generate` has made them, it may be asked for
    /// new ones.
    pub fn imitate(&mut self, model: &[Datum], gap: usize) -> Option<Case> {
        /// Its fields may be wrong by chance.
        const GENERATED_TRIES: usize = 3;
        let (mode, generated) =
            (Mode::Imitating { gap, filler: Profile::Small }, self.space.plan.generated);
        self.allow(&self.space.totals(), MAX_SIZE);
        let tries = if generated < model.len() { GENERATED_TRIES } else { 0 };
        let mut fields = [model.len()].into_iter().chain(std::iter::repeat_n(generated, tries));
        fields.find_map(|fields| self.attempt(mode, Some(model), fields, &self.space.totals()))
    }
}
