//! The search for a first valid case.

use super::{CaseGenerator, DrawFailure, MAX_SIZE};
use crate::error::{Error, Result};
use crate::generate::Profile;
use crate::generate::Reach;
use crate::generate::construct::builder::{DrawOptions, Mode};
use crate::lang::Span;
use crate::schema::Case;

/// It gives up after this much work at each size, and in all.
const WORK_PER_SIZE: usize = 400_000;
const MAX_SEARCH_WORK: usize = 30_000_000;

impl CaseGenerator<'_> {
    /// The least valid case that turns up, its amounts, and the size that it was built within.
    pub(in crate::generate::construct) fn find_least(mut self) -> Result<(Case, Vec<i128>, usize)> {
        let (plan, totals) = (&self.space.plan, self.space.totals());
        let mut size = if plan.size.is_some() { 16 } else { MAX_SIZE };
        while self.builder.work < MAX_SEARCH_WORK {
            self.allow(&totals, size);
            let (started, mut least) = (self.builder.work, None);
            // Where nothing can even be built, it is the size that is in the way.
            let mut stuck = 0;
            for attempt in 0.. {
                let reach = [0, 1, 2, 4, 16, 256, i128::MAX, i128::MAX][attempt % 8];
                let options = DrawOptions {
                    profile: [Profile::Uniform, Profile::Mixed, Profile::Mixed][attempt % 3],
                    reach: Reach {
                        len: reach,
                        value: if attempt % 16 < 8 { reach } else { i128::MAX },
                    },
                    sizes: plan.sizes,
                    motif: None,
                    largest: 0,
                    slack: 0,
                    tries: 4,
                };
                let found = self.attempt(Mode::Random(options), None, plan.generated, &totals);
                stuck += usize::from(self.builder.bytes == 0 && size < MAX_SIZE);
                let found =
                    found.map(|case| (self.amounts().to_vec(), self.spell(&case).len(), case));
                if found.is_some() && (least.is_none() || found < least) && self.passes_solve() {
                    least = found;
                }
                self.require_verdicts()?;
                let is_settled = least.is_some()
                    && (attempt >= 64 || self.builder.work - started > WORK_PER_SIZE / 8);
                if is_settled || stuck > 200 || self.builder.work - started > WORK_PER_SIZE {
                    break;
                }
            }
            if let Some((amounts, _, case)) = least {
                return Ok((case, amounts, size));
            }
            size =
                if size < MAX_SIZE || plan.size.is_none() { (4 * size).min(MAX_SIZE) } else { 256 };
        }
        Err(self.blame())
    }

    fn blame(&self) -> Error {
        let (source, remedy) = (&self.space.file.source, self.remedy());
        let capped =
            self.space.selection.max.map_or(String::new(), |max| format!(" within --max {max}"));
        let why = match &self.failure {
            Some(DrawFailure::Rejected(rejection)) => rejection.message.clone(),
            Some(DrawFailure::OverAllowance) => "each was too large".into(),
            &Some(DrawFailure::Stuck(variable)) => {
                let variable = &self.space.plan.variables[variable];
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
}
