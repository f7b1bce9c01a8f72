//! Every valid case, for `exhaustive`.

use super::{CaseGenerator, MAX_SIZE};
use crate::error::{Error, Result};
use crate::generate::construct::builder::Mode;
use crate::generate::rng::Rng;
use crate::schema::Case;

/// `exhaustive` goes through at most so many combinations.
const MAX_COMBINATIONS: u64 = 20_000_000;

impl CaseGenerator<'_> {
    /// About how many cases [`list`](Self::list) goes through, valid or not.
    pub fn estimate_combinations(&mut self) -> f64 {
        /// Each is a random way down the tree of choices, as in Knuth's estimate.
        const PROBES: usize = 200;
        self.restart(Rng::new(0, 0));
        self.allow(&self.space.totals(), 1 << 12);
        self.builder.odometer.is_spinning = true;
        let probe = |_| {
            self.builder.build(Mode::Listing, None, self.space.plan.generated);
            self.builder.odometer.take_estimate()
        };
        (0..PROBES).map(probe).sum::<f64>() / PROBES as f64
    }

    /// Shows `visit` every valid case, with its lines.
    pub fn list(&mut self, mut visit: impl FnMut(Case, &[u8])) -> Result<()> {
        if let Some(reason) = &self.space.plan.unlistable {
            return Err(Error::usage(reason));
        }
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
            if let Some(case) = self.attempt(Mode::Listing, None, self.space.plan.generated, &[])
                && self.passes_solve()
            {
                let text = self.spell(&case);
                visit(case, text);
            }
            self.require_verdicts()?;
            if !self.builder.odometer.advance() {
                return Ok(());
            }
        }
        Err(too_many(2.0 * MAX_COMBINATIONS as f64))
    }
}
