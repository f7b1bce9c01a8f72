//! Writes valid cases. Batches of a fixed size, each with its own random stream, go through the pipeline,
//! so the bytes do not depend on the threads.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::arch::Cpu;
use crate::emit::{Emitter, Part, Template, Text};
use crate::engine::Profile;
use crate::engine::lanes::domain::{Domain, Sampler};
use crate::error::{Error, Result};
use crate::output::write_block;
use crate::pipeline::Tuning;
use crate::pipeline::threads::{self, Job, Supply};
use crate::problem::Problem;
use crate::rng::Rng;
use crate::schema::Schema;

const BATCH: u64 = 4096;

/// Which cases to write.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Order {
    pub profile: Profile,
    pub seed: u64,
    /// For `exhaustive`, what [`Generator::count_all`] returned.
    pub cases: u64,
}

pub(crate) struct Generator<'p> {
    pub domain: Domain<'p>,
    pub schema: &'p Schema,
    /// Has the cases added to it as they are written.
    pub meter: Option<&'p AtomicU64>,
    template: Template,
    tuning: Tuning,
    cpu: Cpu,
}

impl<'p> Generator<'p> {
    pub fn new(problem: &'p Problem, max: Option<i128>, tuning: Tuning) -> Result<Self> {
        let formula =
            problem.file()?.formula.as_ref().filter(|formula| formula.contents.has_limits);
        let formula = formula.ok_or_else(|| {
            Error::usage("cases can be generated only for integers with loop-free limits")
        })?;
        let (schema, domain) = (&problem.schema, Domain::new(formula, max)?);
        let parts = (0..schema.fields.len()).flat_map(|field| {
            [Part::number(field), Part::Literal(schema.separator_after(field).into())]
        });
        Ok(Self {
            domain,
            schema,
            meter: None,
            template: parts.collect(),
            tuning,
            cpu: Cpu::select(tuning.backend)?,
        })
    }

    /// Writes a whole input. Nothing is written if the first cases cannot be found.
    pub fn write_input(&self, order: Order, mut output: impl Write + Send) -> Result<()> {
        let [mut opening, closing] = self.schema.envelope.around(order.cases);
        self.run(order, true, |batch| {
            write_block(&mut output, std::mem::take(&mut opening).as_bytes())?;
            write_block(&mut output, batch.text.as_bytes())
        })?;
        write_block(&mut output, (opening + &closing).as_bytes())
    }

    /// The cases' lines alone, without a count or a sentinel.
    pub fn lines(&self, order: Order) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        self.run(order, true, |batch| write_block(&mut lines, batch.text.as_bytes()))
            .map(|()| lines)
    }

    pub fn cases(&self, order: Order) -> Result<Vec<Vec<i128>>> {
        let lines = self.lines(order)?;
        let values: Vec<_> =
            String::from_utf8_lossy(&lines).split_ascii_whitespace().flat_map(str::parse).collect();
        Ok(values.chunks(self.schema.fields.len()).map(<[_]>::to_vec).collect())
    }

    /// Describes a case that meets every `assert` and yet has no answer, if a few draws find one.
    pub fn unanswerable_case(&self) -> Option<String> {
        self.sampler().unanswerable_case()
    }

    fn sampler(&self) -> Sampler<'_> {
        Sampler::new(&self.domain, &self.template, self.cpu)
    }

    /// The number of valid cases.
    pub fn count_all(&self) -> Result<u64> {
        let mut count = 0;
        self.run(Order { profile: Profile::Exhaustive, seed: 0, cases: 0 }, false, |batch| {
            count += batch.cases;
            Ok(())
        })?;
        if count > 0 { Ok(count) } else { Err(self.sampler().blame_emptiness()?) }
    }

    fn run(
        &self,
        order: Order,
        prints: bool,
        mut deliver: impl FnMut(&Batch) -> Result<()> + Send,
    ) -> Result<()> {
        let places = if order.profile == Profile::Exhaustive {
            self.domain.combinations()?
        } else {
            order.cases
        };
        let mut next = 0;
        let source = |batch: &mut Batch| {
            batch.places = next..places.min(next.saturating_add(BATCH));
            next = batch.places.end;
            Ok(if batch.places.is_empty() {
                Supply::End
            } else {
                Supply::Filled(BATCH as usize * self.template.longest() / 2)
            })
        };
        let commit = |batch: &mut Batch, _: &mut Sampler| {
            batch.failure.take().map_or_else(|| deliver(batch), Err)?;
            self.meter.inspect(|meter| _ = meter.fetch_add(batch.cases, Relaxed));
            Ok(ControlFlow::Continue(()))
        };
        threads::run(
            &Batches { generator: self, order, prints },
            || self.tuning.threads(),
            source,
            commit,
        )
        .map(drop)
    }
}

struct Batches<'a> {
    generator: &'a Generator<'a>,
    order: Order,
    prints: bool,
}

struct Batch {
    /// Among the cases, or for `exhaustive` among the combinations.
    places: std::ops::Range<u64>,
    cases: u64,
    text: Text,
    failure: Option<Error>,
}

impl<'a> Job for Batches<'a> {
    type Parcel = Batch;
    type Scratch = Sampler<'a>;

    fn parcel(&self) -> Batch {
        let text = Text::with_capacity(Emitter::capacity_for(
            self.generator.template.longest(),
            BATCH as usize,
        ));
        Batch { places: 0..0, cases: 0, text, failure: None }
    }

    fn scratch(&self) -> Sampler<'a> {
        self.generator.sampler()
    }

    fn work(&self, Batch { places, cases, text, failure }: &mut Batch, sampler: &mut Sampler<'a>) {
        let Order { profile, seed, .. } = self.order;
        text.clear();
        if profile == Profile::Exhaustive {
            *cases = sampler.enumerate(places.clone(), self.prints.then_some(text)) as u64;
        } else {
            *cases = places.end - places.start;
            *failure = sampler
                .draw(profile, &Rng::new(seed, places.start / BATCH), *cases as usize, text)
                .err();
        }
    }
}
