//! Builds cases until one is valid, asking for less the longer that takes.

use super::Space;
use super::builder::{Builder, Manner, Mode, Reach};
use super::inspector::Inspector;
use crate::engine::{Profile, Rejection};
use crate::error::{Error, Result};
use crate::lang::Span;
use crate::rng::Rng;
use crate::schema::{Case, Datum};

/// The lists of one length take at most about this many bytes in a case.
const MAX_SIZE: usize = 24 << 20;
/// Work is about an item each. An attempt costs this much besides its items.
const WORK_PER_ATTEMPT: usize = 24;
/// The search for a first case gives up after this much work at each size, and in all.
const WORK_PER_SIZE: usize = 400_000;
const MAX_SEARCH_WORK: usize = 30_000_000;
/// After so many failures and so much work at one size, cases are kept to half of it.
const FAILURES_PER_SIZE: usize = 12;
const WASTE_PER_SIZE: usize = 200_000;
/// A case is given up after this much work, which halves each time, down to the second.
const PATIENCE: [usize; 2] = [4_000_000, 4_000];
/// `exhaustive` goes through at most so many combinations.
const MAX_COMBINATIONS: u64 = 20_000_000;

/// What kind of case is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Wish<'w> {
    pub profile: Profile,
    pub reach: Reach,
    /// Whether its lists are to be as long as they can.
    pub is_large: bool,
    /// The most that it may add to each amount of `MAX_TOTAL`, and about the most bytes.
    pub allowances: &'w [i128],
    pub size: usize,
    /// Its number in the input. Early cases get more time to be of a rare kind.
    pub number: u64,
}

/// Why an attempt failed.
enum Setback {
    /// This variable had no value left.
    Stuck(usize),
    Rejected(Rejection),
    OverAllowance,
}

pub(crate) struct Drawer<'s> {
    space: &'s Space,
    builder: Builder<'s>,
    inspector: Inspector<'s>,
    /// What failures have taught since the last [`restart`](Self::restart).
    ceiling: usize,
    patience: usize,
    /// The setback that came furthest.
    setback: Option<Setback>,
}

impl<'s> Drawer<'s> {
    pub(super) fn new(space: &'s Space) -> Self {
        Self {
            space,
            builder: Builder::new(&space.blueprint, &space.file.schema),
            inspector: Inspector::new(&space.file, space.conditions.as_deref(), space.cpu),
            ceiling: MAX_SIZE,
            patience: PATIENCE[0],
            setback: None,
        }
    }

    /// What is drawn from here on depends on `rng` alone.
    pub fn restart(&mut self, rng: Rng) {
        self.builder = Builder::new(&self.space.blueprint, &self.space.file.schema);
        (self.builder.rng, self.ceiling, self.patience) = (rng, MAX_SIZE, PATIENCE[0]);
    }

    /// The lines of the last case that was returned or found valid.
    pub fn text(&self) -> &[u8] {
        self.inspector.text.as_bytes()
    }

    /// What that case adds to each amount of `MAX_TOTAL`.
    pub fn amounts(&self) -> &[i128] {
        &self.inspector.amounts
    }

    pub fn is_valid(&mut self, case: &[Datum]) -> bool {
        let max = self.space.selection.max.unwrap_or(i128::MAX);
        let mut fields = self.space.file.schema.fields.iter().zip(case);
        fields.all(|(field, datum)| {
            max == i128::MAX || datum.is_within(max, 10i128.pow(field.decimals()))
        }) && self.inspector.inspect(case).is_ok()
    }

    fn allow(&mut self, allowances: &[i128], size: usize) {
        let (blueprint, totals) = (&self.space.blueprint, self.space.totals());
        for ((variable, &allowance), most) in
            blueprint.allowances.iter().zip(allowances).zip(totals)
        {
            variable.inspect(|&variable| self.builder.values.set(variable, allowance.min(most)));
        }
        blueprint.size.inspect(|&variable| self.builder.values.set(variable, size as i128));
        self.builder.max_bytes = size.saturating_mul(2 + blueprint.fields.len());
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
            self.builder.build(mode, model, fields).ok_or(Setback::Stuck(self.builder.stuck));
        let outcome = outcome.and_then(|mut case| {
            if fields < self.space.blueprint.fields.len() {
                self.inspector
                    .complete(&mut case, self.builder.rng.next_u64())
                    .map_err(Setback::Rejected)?;
                let bytes = case[fields..].iter().zip(&self.space.blueprint.fields[fields..]);
                let bytes: usize = bytes.map(|(datum, field)| datum.count() * field.width).sum();
                (self.builder.bytes, self.builder.work) =
                    (self.builder.bytes + bytes, self.builder.work + bytes);
                let max = self.space.selection.max;
                if max.is_some() && self.inspector.inspect(&case).is_ok() && !self.is_valid(&case) {
                    return Err(Setback::OverAllowance);
                }
            }
            self.inspector.inspect(&case).map_err(Setback::Rejected)?;
            let fits = self.amounts().iter().zip(allowances).all(|(amount, most)| amount <= most);
            if fits { Ok(case) } else { Err(Setback::OverAllowance) }
        });
        let progress = |setback: &Setback| match setback {
            Setback::Stuck(_) => 0,
            Setback::Rejected(rejection) => 1 + rejection.code_offset,
            Setback::OverAllowance => usize::MAX,
        };
        let note = |setback| {
            if self.setback.as_ref().is_none_or(|best| progress(best) < progress(&setback)) {
                self.setback = Some(setback);
            }
        };
        outcome.map_err(note).ok()
    }

    /// After some `failures`, other shapes and values are tried than were wished for.
    fn manner(&mut self, wish: &Wish, failures: usize) -> Manner {
        let blueprint = &self.space.blueprint;
        let scalars = blueprint.scalars.iter().fold(0, |set, scalar| set | 1 << scalar);
        let (profile, largest) = match wish.profile {
            Profile::Max if failures < 2 => (Profile::Max, u64::MAX),
            Profile::Max => {
                ([Profile::Uniform, Profile::Mixed][failures % 2], scalars | blueprint.sizes)
            }
            Profile::Uniform | Profile::Small if failures < 64 => (wish.profile, 0),
            _ if failures < 2 => (wish.profile, 0),
            _ => ([Profile::Mixed, Profile::Mixed, Profile::Uniform][failures % 3], 0),
        };
        let wider = |reach: i128| reach.saturating_mul(1 << (failures / 32).min(100));
        let reach = if wish.profile == Profile::Small && failures >= 64 {
            Reach { len: 4, value: 4 }
        } else {
            wish.reach
        };
        // Items that count up to `n` make a large case only with a large `n`.
        let item_bounds =
            if self.builder.rng.index(4) == 0 { 0 } else { blueprint.item_bounds & scalars };
        Manner {
            profile,
            reach: Reach { len: wider(reach.len), value: wider(reach.value) },
            largest: largest | if wish.is_large { blueprint.sizes | item_bounds } else { 0 },
            slack: (1 << (failures / 3).min(126)) - 1,
            tries: (4_000_000 / wish.number.saturating_add(1000)).clamp(8, self.patience as u64)
                as usize,
        }
    }

    /// A valid case within the allowances, which have room for the least.
    pub fn draw(&mut self, wish: &Wish) -> Case {
        let (space, started) = (self.space, self.builder.work);
        let (mut streak, mut streak_started, mut largest) = (0, started, 0);
        self.setback = None;
        for failures in 0.. {
            self.allow(wish.allowances, wish.size.min(self.ceiling).max(space.least_size));
            let mode = Mode::Random(self.manner(wish, failures));
            if let Some(case) = self.attempt(mode, None, space.blueprint.generated, wish.allowances)
            {
                return case;
            }
            (streak, largest) = (streak + 1, self.builder.bytes.max(largest));
            let is_wasteful = streak >= FAILURES_PER_SIZE
                && self.builder.work - streak_started >= WASTE_PER_SIZE.min(self.patience / 4);
            if is_wasteful && largest.min(self.ceiling) > 2 * space.least_size {
                self.ceiling = largest.min(self.ceiling) / 2;
                (streak, streak_started, largest) = (0, self.builder.work, 0);
                self.note_trouble("large cases");
            } else if is_wasteful && self.builder.work - streak_started >= self.patience {
                break;
            }
        }
        self.patience = (self.patience / 2).max(PATIENCE[1]);
        self.note_trouble("cases");
        self.is_valid(&space.least);
        space.least.clone()
    }

    fn note_trouble(&self, which: &str) {
        if let Some(Setback::Rejected(Rejection { message, .. })) = &self.setback {
            self.space.trouble.get_or_init(|| {
                format!(
                    "most {which} are rejected, so the tests are weak: {message}\n{}",
                    self.remedy()
                )
            });
        }
    }

    /// The least valid case that turns up, its amounts, and the size that it was built within.
    pub(super) fn find_least(mut self) -> Result<(Case, Vec<i128>, usize)> {
        let (blueprint, totals) = (&self.space.blueprint, self.space.totals());
        let mut size = if blueprint.size.is_some() { 16 } else { MAX_SIZE };
        while self.builder.work < MAX_SEARCH_WORK {
            self.allow(&totals, size);
            let (started, mut least) = (self.builder.work, None);
            // Where nothing can even be built, it is the size that is in the way.
            let mut stuck = 0;
            for attempt in 0.. {
                let reach = [0, 1, 2, 4, 16, 256, i128::MAX, i128::MAX][attempt % 8];
                let manner = Manner {
                    profile: [Profile::Uniform, Profile::Mixed, Profile::Mixed][attempt % 3],
                    reach: Reach {
                        len: reach,
                        value: if attempt % 16 < 8 { reach } else { i128::MAX },
                    },
                    largest: 0,
                    slack: 0,
                    tries: 4,
                };
                let found = self.attempt(Mode::Random(manner), None, blueprint.generated, &totals);
                stuck += usize::from(self.builder.bytes == 0 && size < MAX_SIZE);
                let found = found.map(|case| (self.amounts().to_vec(), self.text().len(), case));
                least = least.into_iter().chain(found).min();
                let is_settled = least.is_some()
                    && (attempt >= 64 || self.builder.work - started > WORK_PER_SIZE / 8);
                if is_settled || stuck > 200 || self.builder.work - started > WORK_PER_SIZE {
                    break;
                }
            }
            if let Some((amounts, _, case)) = least {
                return Ok((case, amounts, size));
            }
            size = if size < MAX_SIZE || blueprint.size.is_none() {
                (4 * size).min(MAX_SIZE)
            } else {
                256
            };
        }
        Err(self.blame())
    }

    fn blame(&self) -> Error {
        let (source, remedy) = (&self.space.file.source, self.remedy());
        let capped =
            self.space.selection.max.map_or(String::new(), |max| format!(" within --max {max}"));
        let why = match &self.setback {
            Some(Setback::Rejected(rejection)) => rejection.message.clone(),
            Some(Setback::OverAllowance) => "each was too large".into(),
            &Some(Setback::Stuck(variable)) => {
                let variable = &self.space.blueprint.variables[variable];
                let cite = |place: Span| {
                    format!(" by `assert {}` ({})", source.code(place), source.place(place))
                };
                format!(
                    "no value is left for `{}`{}",
                    variable.name,
                    variable.place.map_or(String::new(), cite)
                )
            }
            None => String::new(),
        };
        Error::usage(format!("found no valid case{capped}: {why}\n{remedy}"))
    }

    /// Shows how to write `generate`, unless there is one.
    fn remedy(&self) -> String {
        let (fields, blueprint) = (&self.space.file.schema.fields, &self.space.blueprint);
        if blueprint.generated < fields.len() {
            return "help: `generate` has to return fields that pass every `assert`".into();
        }
        let first_list = fields.iter().position(|field| !field.is_lone_integer());
        let names: Vec<_> = fields.iter().map(|field| &*field.name).collect();
        let (taken, rest) = names.split_at(first_list.unwrap_or(names.len() - 1));
        let (taken, rest) = (taken.join(", "), rest.join(", "));
        format!(
            "help: build such cases with `random`; casemill draws the fields that `generate` takes:\n\
             \n    def generate({taken}):\n        {rest} = ...\n        return {rest}"
        )
    }

    /// A valid case that is as much like `model` as the conditions allow. Lists that are too long
    /// lose items from `gap` on. Where `generate` has made them, it may be asked for new ones.
    pub fn imitate(&mut self, model: &[Datum], gap: usize) -> Option<Case> {
        /// Its fields may be wrong by chance.
        const GENERATED_TRIES: usize = 3;
        let (mode, generated) = (Mode::Imitating { gap }, self.space.blueprint.generated);
        self.allow(&self.space.totals(), MAX_SIZE);
        let tries = if generated < model.len() { GENERATED_TRIES } else { 0 };
        let mut fields = [model.len()].into_iter().chain(std::iter::repeat_n(generated, tries));
        fields.find_map(|fields| self.attempt(mode, Some(model), fields, &[]))
    }

    /// About how many cases [`list`](Self::list) goes through, valid or not.
    pub fn estimate_combinations(&mut self) -> f64 {
        /// Each is a random way down the tree of choices, as in Knuth's estimate.
        const PROBES: usize = 200;
        self.restart(Rng::new(0, 0));
        self.allow(&self.space.totals(), 1 << 12);
        self.builder.odometer.is_spinning = true;
        let probe = |_| {
            self.builder.build(Mode::Listing, None, self.space.blueprint.fields.len());
            self.builder.odometer.take_estimate()
        };
        (0..PROBES).map(probe).sum::<f64>() / PROBES as f64
    }

    /// Shows `visit` every valid case, with the drawer that has just inspected it.
    pub fn list(&mut self, mut visit: impl FnMut(Case, &Self)) -> Result<()> {
        let too_many = |about: f64| {
            let (about, limit) = (about.log10().ceil().min(99.0), MAX_COMBINATIONS / 1_000_000);
            Error::usage(format!(
                "too many cases to list: the fields have about 10^{about} combinations, \
                 and the limit is {limit} million; lower --max"
            ))
        };
        let estimate = self.estimate_combinations();
        if estimate > MAX_COMBINATIONS as f64 {
            return Err(too_many(estimate));
        }
        self.restart(Rng::new(0, 0));
        self.allow(&self.space.totals(), MAX_SIZE);
        for _ in 0..2 * MAX_COMBINATIONS {
            if let Some(case) =
                self.attempt(Mode::Listing, None, self.space.blueprint.fields.len(), &[])
            {
                visit(case, self);
            }
            if !self.builder.odometer.advance() {
                return Ok(());
            }
        }
        Err(too_many(2.0 * MAX_COMBINATIONS as f64))
    }
}
