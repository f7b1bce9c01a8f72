//! Batches of cases, each with its own random stream, go through the pipeline, so the bytes do not
//! depend on the threads.

use std::ops::{ControlFlow, Range};

use super::generator::flat_case;
use super::totals::TotalsBudget;
use super::{TestGenerator, TestRequest};
use crate::emit::Text;
use crate::error::{Error, Result};
use crate::generate::Profile;
use crate::generate::construct::CaseGenerator;
use crate::generate::formula::Sampler;
use crate::generate::rng::Rng;
use crate::pipeline::threads::{self, Job, Supply};
use crate::schema::Case;

/// Frozen seeds depend on it.
const MAX_BATCH: u64 = 4096;
/// A batch of lists holds as many cases as are sure to fit in about this many bytes.
const BATCH_BYTES: usize = 1 << 20;
/// A test that nothing but `MAX_TOTAL` limits holds at most so many cases.
const MAX_CASES_BY_TOTALS: u64 = 1_000_000;

/// What is wanted of the cases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BatchOutput {
    Count,
    Text,
    Cases,
}

pub(super) struct Batches<'a> {
    generator: &'a TestGenerator<'a>,
    request: TestRequest,
    wanted: BatchOutput,
    /// They are the last of the first batch.
    borders: Vec<Case>,
    uses_sampler: bool,
    /// Of cases, or for `exhaustive` of combinations: in all, and in a batch.
    places: u64,
    batch_len: u64,
    /// Whether there is one batch, which may stop short of its places.
    is_open_ended: bool,
}

#[derive(Default)]
pub(super) struct Batch {
    places: Range<u64>,
    pub count: u64,
    pub text: Text,
    pub cases: Vec<Case>,
    failure: Option<Error>,
}

/// Each is made on first need.
#[derive(Default)]
pub(super) struct BatchScratch<'a> {
    sampler: Option<Sampler<'a>>,
    case_generator: Option<CaseGenerator<'a>>,
}

impl<'a> Batches<'a> {
    pub fn new(
        generator: &'a TestGenerator,
        request: TestRequest,
        borders: Vec<Case>,
        wanted: BatchOutput,
    ) -> Result<Self> {
        let (envelope, uses_sampler) =
            (&generator.schema.envelope, generator.uses_sampler(&request));
        let usual = envelope.cases_per_test();
        let (places, batch_len, is_open_ended) =
            match (&generator.domain, request.profile, request.cases) {
                (Some(domain), Profile::Exhaustive, _) => {
                    (domain.combinations()?, MAX_BATCH, false)
                }
                (Some(_), _, cases) => (cases.unwrap_or(usual), MAX_BATCH, false),
                (None, Profile::Exhaustive, _) => (1, 1, true),
                (None, _, None) => {
                    let most =
                        generator.capacity().map_or(usual, |most| most.min(MAX_CASES_BY_TOTALS));
                    (most.max(envelope.min_cases).max(1), u64::MAX, true)
                }
                (None, profile, Some(cases)) => {
                    let space = generator.space()?;
                    let batch_len = match profile {
                        // Beyond what a test holds, each run of so many cases keeps the totals.
                        _ if !space.totals().is_empty() => {
                            generator.capacity().unwrap_or(cases).max(1)
                        }
                        Profile::Small => MAX_BATCH,
                        _ if request.reach.len < i128::MAX => MAX_BATCH,
                        _ => {
                            ((BATCH_BYTES / space.largest_case().max(1)) as u64).clamp(1, MAX_BATCH)
                        }
                    };
                    (cases, batch_len, false)
                }
            };
        Ok(Self {
            generator,
            request,
            wanted,
            borders,
            uses_sampler,
            places,
            batch_len,
            is_open_ended,
        })
    }

    /// How many cases there will be, if that is known.
    pub fn count(&self) -> Option<u64> {
        (!self.is_open_ended && self.request.profile != Profile::Exhaustive).then_some(self.places)
    }

    pub fn run(&self, mut deliver: impl FnMut(&mut Batch) -> Result<()> + Send) -> Result<()> {
        let TestGenerator { tuning, template, .. } = self.generator;
        let bytes = if self.uses_sampler {
            MAX_BATCH as usize * template.longest() / 2
        } else {
            BATCH_BYTES
        };
        let mut next = 0u64;
        let source = |batch: &mut Batch| {
            batch.places = next..self.places.min(next.saturating_add(self.batch_len));
            next = batch.places.end;
            Ok(if batch.places.is_empty() { Supply::End } else { Supply::Filled(bytes) })
        };
        let commit = |batch: &mut Batch, _: &mut BatchScratch| {
            batch.failure.take().map_or_else(|| deliver(batch), Err)?;
            Ok(ControlFlow::Continue(()))
        };
        threads::run(self, || tuning.threads(), source, commit).map(drop)
    }

    fn fill(&self, batch: &mut Batch, scratch: &mut BatchScratch<'a>) -> Result<()> {
        let Self { generator, request, .. } = *self;
        let borders = if batch.places.start == 0 { &self.borders[..] } else { &[] };
        let mut left = (batch.places.end - batch.places.start).saturating_sub(borders.len() as u64);
        let rng = Rng::new(request.seed, batch.places.start / self.batch_len);
        if self.uses_sampler && scratch.sampler.is_none() {
            scratch.sampler = generator.sampler();
        }
        if let Some(sampler) = &mut scratch.sampler {
            left = self.sample(sampler, &rng, left, batch)?;
        }
        if left > 0 {
            let space = generator.space()?;
            let case_generator =
                scratch.case_generator.get_or_insert_with(|| space.case_generator());
            let (first, mut keep) =
                (batch.places.start, |case, text: &[u8]| self.keep(case, text, batch));
            if request.profile == Profile::Exhaustive {
                return case_generator.list(keep);
            }
            case_generator.restart(rng);
            let needed = generator.schema.envelope.min_cases.saturating_sub(borders.len() as u64);
            let least = if self.is_open_ended { needed.max(1) } else { left };
            TotalsBudget::new(space, request, [least, left], first)
                .fill(case_generator, &mut keep)?;
        }
        for case in borders {
            let mut text = Text::default();
            text.push_case(generator.schema, case);
            self.keep(case.clone(), text.as_bytes(), batch);
        }
        Ok(())
    }

    /// Returns how many of the `wanted` cases are left to the case generator, for being too rare.
    fn sample(
        &self,
        sampler: &mut Sampler,
        rng: &Rng,
        wanted: u64,
        batch: &mut Batch,
    ) -> Result<u64> {
        let mut left = 0;
        if self.request.profile == Profile::Exhaustive {
            let text = (self.wanted != BatchOutput::Count).then_some(&mut batch.text);
            batch.count = sampler.enumerate(batch.places.clone(), text) as u64;
        } else {
            left = wanted as usize;
            let outcome = sampler.draw(self.request.profile, rng, &mut left, &mut batch.text);
            outcome.or_else(|refusal| self.generator.space().map(drop).map_err(|_| refusal))?;
            batch.count = wanted - left as u64;
        }
        if self.wanted == BatchOutput::Cases {
            let text = String::from_utf8_lossy(batch.text.as_bytes());
            let values: Vec<_> = text.split_ascii_whitespace().flat_map(str::parse).collect();
            batch.cases.extend(values.chunks(self.generator.schema.fields.len()).map(flat_case));
        }
        Ok(left as u64)
    }

    fn keep(&self, case: Case, text: &[u8], batch: &mut Batch) {
        batch.count += 1;
        match self.wanted {
            BatchOutput::Count => {}
            BatchOutput::Text => batch.text.push(text),
            BatchOutput::Cases => batch.cases.push(case),
        }
    }
}

impl<'a> Job for Batches<'a> {
    type Parcel = Batch;
    type Scratch = BatchScratch<'a>;

    fn parcel(&self) -> Batch {
        Batch::default()
    }

    fn scratch(&self) -> BatchScratch<'a> {
        BatchScratch::default()
    }

    fn work(&self, batch: &mut Batch, scratch: &mut BatchScratch<'a>) {
        batch.count = 0;
        batch.text.clear();
        batch.cases.clear();
        batch.failure = self.fill(batch, scratch).err();
    }
}
