//! Fills a request with batches of cases, and with some that lie next to a border of `solve`.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::batches::{BatchOutput, Batches};
use super::generator::{flat_case, integers};
use super::{Profile, Reach, Rng, TestGenerator, TestRequest};
use crate::error::Result;
use crate::output::write_block;
use crate::schema::Case;

/// In `edges` and `mixed`, one in so many of the first cases lies next to a border.
const BORDER_RATIO: u64 = 4;
const MAX_BORDER_CASES: u64 = 1000;
/// Borders are sought in lists of about this length.
const BORDER_LEN: i128 = 3;

impl TestGenerator<'_> {
    /// Writes a whole input, and counts its cases on the `meter`. Nothing is written if the first
    /// cases cannot be found.
    pub fn write_input(
        &self,
        request: TestRequest,
        mut output: impl Write + Send,
        meter: &AtomicU64,
    ) -> Result<()> {
        let (mut cases, mut is_open) = (request.cases, false);
        let batches = Batches::new(self, request, self.borders_for(&request)?, BatchOutput::Text)?;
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

    pub fn cases(&self, request: TestRequest) -> Result<Vec<Case>> {
        self.cases_with(request, self.borders_for(&request)?)
    }

    fn cases_with(&self, request: TestRequest, borders: Vec<Case>) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        Batches::new(self, request, borders, BatchOutput::Cases)?.run(|batch| {
            cases.append(&mut batch.cases);
            Ok(())
        })?;
        Ok(cases)
    }

    /// The number of valid cases.
    pub fn count_all(&self) -> Result<u64> {
        let (request, mut count) = (TestRequest::new(Profile::Exhaustive, 0, None), 0);
        Batches::new(self, request, Vec::new(), BatchOutput::Count)?.run(|batch| {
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
            // `generate` draws its fields, so they cannot be listed.
            None if !self.may_edit() => return Ok(None),
            None => self.space()?.case_generator().estimate_combinations(),
        };
        let request = TestRequest::new(Profile::Exhaustive, 0, None);
        Ok((combinations <= most as f64).then(|| self.cases(request).ok()).flatten())
    }

    fn borders_for(&self, request: &TestRequest) -> Result<Vec<Case>> {
        let is_free = self.schema.is_flat()
            && request.reach == Reach::ANY
            && self.file.settings.judging.totals.is_empty();
        let cases = request.cases.unwrap_or(self.schema.envelope.cases_per_test());
        let wanted = (cases / BORDER_RATIO).min(MAX_BORDER_CASES) as usize;
        if wanted == 0 || !is_free || !matches!(request.profile, Profile::Edges | Profile::Mixed) {
            return Ok(Vec::new());
        }
        let mut borders = self.borders(request.seed, wanted as u64)?.concat();
        borders.truncate(wanted);
        Ok(borders)
    }

    /// For each of at most so many `searches`, the valid cases next to a border of `solve`.
    pub fn borders(&self, seed: u64, searches: u64) -> Result<Vec<Vec<Case>>> {
        if !self.may_edit() {
            return Ok(Vec::new());
        }
        let survey = self.survey()?.filter(|survey| survey.formula.parts.has_solve);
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
        let (mut case_generator, found) =
            (space.case_generator(), survey.border_cases(&starts, rng));
        let valid = |cases: Vec<Vec<i128>>| {
            let cases = cases
                .iter()
                .map(|case| flat_case(case))
                .filter(|case| case_generator.is_valid(case));
            Some(cases.collect::<Vec<_>>()).filter(|cases| !cases.is_empty())
        };
        Ok(found.into_iter().filter_map(valid).collect())
    }
}
