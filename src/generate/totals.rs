//! How the cases of a test share what `MAX_TOTAL` allows.

use super::{Spread, TestRequest};
use crate::error::Result;
use crate::generate::Profile;
use crate::generate::construct::{CaseGenerator, CaseRequest, CaseSpace};
use crate::generate::rng::Rng;
use crate::schema::Case;

/// A test with a given number of cases that share totals is made in memory, within about this.
const MAX_BYTES: usize = 256 << 20;
/// A blend has about so many cases that may take much.
const LARGE_IN_BLEND: usize = 12;
/// Where nothing fixes their number, even tiny cases may take so many times the least.
const ROOM_FOR_TINY: i128 = 8;

/// The most cases that the totals have room for, if they set a limit.
pub(super) fn capacity(space: &CaseSpace) -> Option<u64> {
    let amounts =
        space.totals().into_iter().zip(&space.least_amounts).filter(|&(_, &least)| least > 0);
    amounts.map(|(most, least)| (most / least).try_into().unwrap_or(u64::MAX)).min()
}

pub(super) struct TotalsBudget<'s> {
    space: &'s CaseSpace,
    request: TestRequest,
    spread: Spread,
    /// Of cases: the fewest and the most that there may be, and the number of the first.
    counts: [u64; 2],
    first: u64,
    /// Of each total.
    left: Vec<i128>,
    rng: Rng,
}

impl<'s> TotalsBudget<'s> {
    pub fn new(space: &'s CaseSpace, request: TestRequest, counts: [u64; 2], first: u64) -> Self {
        use Spread::*;
        let mut rng = Rng::new(request.seed, !first);
        let spread = request.spread.unwrap_or(match (request.profile, request.cases) {
            (Profile::Edges | Profile::Mixed, Some(_)) => Blend,
            (_, Some(_)) => Even,
            _ if space.totals().is_empty() => Free,
            (Profile::Edges, None) => rng.pick(&[Blend, Even, Large]),
            (Profile::Mixed, None) => rng.pick(&[Blend, Blend, Blend, Blend, Even, Large]),
            (_, None) => Free,
        });
        Self { space, request, spread, counts, first, left: space.totals(), rng }
    }

    pub fn fill(
        mut self,
        case_generator: &mut CaseGenerator,
        keep: &mut impl FnMut(Case, &[u8]),
    ) -> Result<()> {
        let (TestRequest { profile, reach, motif, runs_solve, .. }, [fewest, most]) =
            (self.request, self.counts);
        let (mut allowances, mut bytes) = (self.left.clone(), 0);
        let max_bytes = match self.request.cases {
            Some(_) if self.left.is_empty() => usize::MAX,
            Some(_) => MAX_BYTES,
            None => self.request.bytes,
        };
        for index in 0..most {
            let still_needed = fewest.saturating_sub(index + 1);
            let has_room = self.allow(&mut allowances, still_needed, most - index);
            if index >= fewest && (!has_room || bytes >= max_bytes) {
                break;
            }
            // A lone case may be as large as the problem lets it.
            let size = match still_needed {
                _ if max_bytes == usize::MAX => usize::MAX,
                0 if bytes < max_bytes => usize::MAX,
                _ => max_bytes.saturating_sub(bytes) / (still_needed as usize / 2 + 1),
            };
            let is_large = self.spread == Spread::Large;
            let number = self.first + index;
            let case = case_generator.draw(&CaseRequest {
                profile,
                reach,
                motif,
                is_large,
                is_dense: false,
                allowances: &allowances,
                size: size.min(self.request.case_bytes),
                number,
                runs_solve,
            })?;
            self.left
                .iter_mut()
                .zip(case_generator.amounts())
                .for_each(|(left, amount)| *left -= amount);
            let text = case_generator.spell(&case);
            bytes += text.len();
            keep(case, text);
        }
        Ok(())
    }

    /// Sets what the next of at most `to_come` cases may take, and says if the least would fit.
    fn allow(&mut self, allowances: &mut [i128], still_needed: u64, to_come: u64) -> bool {
        let is_lucky = self.spread == Spread::Blend
            && self.rng.index(self.counts[1] as usize) < LARGE_IN_BLEND;
        let mut has_room = true;
        for ((allowance, &left), &least) in
            allowances.iter_mut().zip(&self.left).zip(&self.space.least_amounts)
        {
            let available = left.saturating_sub(least.max(0).saturating_mul(still_needed.into()));
            let even_share =
                |times: i128| (left.saturating_mul(times) - 1) / i128::from(to_come) + 1;
            let floor =
                if self.request.cases.is_some() { 0 } else { least.saturating_mul(ROOM_FOR_TINY) };
            let share = match self.spread {
                Spread::Free | Spread::Large => available,
                Spread::Blend if is_lucky => even_share(2).max(available / 2),
                _ if self.request.profile == Profile::Max => even_share(1),
                _ => even_share(2).max(floor),
            };
            has_room &= available >= least;
            *allowance = share.min(available).max(least);
        }
        has_room
    }
}

/// Deals `cases` out to tests that keep the totals, and fills those up with the least case. A case
/// that has no amounts is not valid.
pub(super) fn pack(
    space: &CaseSpace,
    mut amounts_of: impl FnMut(&Case) -> Option<Vec<i128>>,
    cases: Vec<Case>,
    [fewest, most]: [u64; 2],
) -> Vec<Vec<Case>> {
    let (mut tests, mut left) = (Vec::<Vec<Case>>::new(), Vec::new());
    for case in cases {
        let Some(own) = amounts_of(&case) else { continue };
        let fits = |left: &[i128], held: u64| {
            let padding = i128::from(fewest.saturating_sub(held + 1));
            let mut amounts = left.iter().zip(&own).zip(&space.least_amounts);
            held < most && amounts.all(|((&left, amount), least)| amount + padding * least <= left)
        };
        if !tests.last().is_some_and(|test| fits(&left, test.len() as u64)) {
            if !fits(&space.totals(), 0) {
                continue;
            }
            left = space.totals();
            tests.push(Vec::new());
        }
        left.iter_mut().zip(own).for_each(|(left, amount)| *left -= amount);
        if let Some(test) = tests.last_mut() {
            test.push(case);
        }
    }
    for test in &mut tests {
        test.resize(test.len().max(fewest as usize), space.least.clone());
    }
    tests
}
