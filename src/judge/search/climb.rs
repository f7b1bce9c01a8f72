//! Varies cases until the model takes as many steps for each of their rows as it can be made to.
//!
//! Drawn cases often end a solution's work early, at a first error or a first match. The case that
//! keeps the model busiest does not, so it is the one to grow into a test of speed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::answer::{AnswerKind, split_answers};
use super::model::{ModelRunner, Response};
use super::{CaseSearch, MAX_ITEMS, OPEN_FILES_PER_THREAD, WORK_PER_ITEM, interleave, items_in};
use crate::error::Result;
use crate::generate::{Growth, Rng};
use crate::pipeline::for_each_in_order;
use crate::schema::{Case, Datum};

/// So many climbs are made, and the cases of so many are kept.
const CLIMBS: usize = 4;
const KEPT_CLIMBS: usize = 2;
/// A climb ends after so many tries, or after one part in so many of the search's work.
const MAX_TRIES: usize = 2000;
const WORK_SHARE: u64 = 16;
/// A case counts as at least so many rows, or else the steps of any run would favour the shortest.
/// Beyond that, a row that is only as hard as the others gains nothing.
const MIN_ROWS: u64 = 8;
/// Whether the copies of a case add to its steps is tried at this size.
const TRIAL_BYTES: usize = 16 << 10;

/// Where a climb has ended.
struct Summit {
    effort: u64,
    case: Case,
    /// The variation on the way that has taken the most effort to get another verdict.
    near_miss: Option<Case>,
}

impl CaseSearch<'_> {
    /// Slow cases and their near misses. The first is the slowest once it has grown.
    pub(super) fn slow_cases(
        &self,
        finds: &[&Case],
        mut rng: Rng,
        threads: usize,
    ) -> Result<Vec<Case>> {
        let main = &self.sources[0];
        // A program's steps cannot be counted.
        if self.model.is_program() || main.schema.is_flat() || !main.may_edit() {
            return Ok(Vec::new());
        }
        let starts = self.busiest(finds)?.into_iter().take(CLIMBS);
        let starts = starts.map(|case| (case, Rng::new(rng.next_u64(), 1)));
        let (starts, mut summits) = (Vec::from_iter(starts), Vec::new());
        let climb = |&(start, rng): &(&Case, Rng)| self.climb(start, rng);
        for_each_in_order(&starts, threads, OPEN_FILES_PER_THREAD, climb, |_, summit| {
            summits.extend(summit?.filter(|it| it.effort > 0));
            Ok(())
        })?;
        summits.sort_by_key(|summit| Reverse(summit.effort));

        let (mut runner, mut ranked) = (self.model.runner()?, Vec::new());
        let kept = summits.into_iter().take(KEPT_CLIMBS);
        for case in kept.flat_map(|it| [Some(it.case), it.near_miss]).flatten() {
            let grown = main.grown(case.clone(), Growth::SideBySide, 0, TRIAL_BYTES)?;
            let steps =
                if runner.load(&grown) { runner.run(self.max_steps(), &mut ())?.1 } else { 0 };
            ranked.push((self.effort(steps, &grown), case));
        }
        ranked.sort_by_key(|&(effort, _)| Reverse(effort));
        Ok(ranked.into_iter().map(|(_, case)| case).collect())
    }

    /// As many of the `finds` as a climb's work can try. The verdicts take turns, each with its
    /// busiest cases first.
    fn busiest<'c>(&self, finds: &[&'c Case]) -> Result<Vec<&'c Case>> {
        let (mut runner, mut verdicts) = (self.model.runner()?, BTreeMap::<_, Vec<_>>::new());
        for &case in finds {
            if runner.work > self.work / WORK_SHARE {
                break;
            } else if let Some((verdict, effort)) = self.verdict_and_effort(&mut runner, case)? {
                verdicts.entry(verdict).or_default().push((Reverse(effort), case));
            }
        }
        let mut verdicts: Vec<_> = verdicts.into_values().collect();
        verdicts.iter_mut().for_each(|cases| cases.sort());
        verdicts.sort();
        Ok(interleave(verdicts).into_iter().map(|(_, case)| case).collect())
    }

    /// The climb keeps the verdict of `start`.
    fn climb(&self, start: &Case, rng: Rng) -> Result<Option<Summit>> {
        let (mut runner, mut explorer) = (self.model.runner()?, self.explorer(0, rng)?);
        let Some((verdict, mut effort)) = self.verdict_and_effort(&mut runner, start)? else {
            return Ok(None);
        };
        let (mut case, mut near_miss) = (start.clone(), None);
        let max_items = MAX_ITEMS.max(items_in(start));
        for _ in 0..MAX_TRIES {
            if runner.work + explorer.work() * WORK_PER_ITEM > self.work / WORK_SHARE {
                break;
            }
            let Some(varied) = explorer.vary(&case, &case).filter(|it| items_in(it) <= max_items)
            else {
                continue;
            };
            match self.verdict_and_effort(&mut runner, &varied)? {
                Some((other, its_effort)) if other != verdict => {
                    near_miss = near_miss.max(Some((its_effort, varied)))
                }
                // A step sideways may open a way up.
                Some((_, its_effort)) if its_effort >= effort => {
                    (effort, case) = (its_effort, varied)
                }
                _ => {}
            }
        }
        Ok(Some(Summit { effort, case, near_miss: near_miss.map(|(_, case)| case) }))
    }

    fn verdict_and_effort(
        &self,
        runner: &mut ModelRunner,
        case: &Case,
    ) -> Result<Option<(Option<AnswerKind>, u64)>> {
        let cases = self.alone(case)?;
        if !runner.load(&cases) {
            return Ok(None);
        }
        let (Response::Answer(text), steps) = runner.run(self.max_steps(), &mut ())? else {
            return Ok(None);
        };
        let answers = split_answers(&text, &self.model.file.settings.prefix, cases.len());
        let verdict = answers.and_then(|it| AnswerKind::of(it[0]).verdict());
        Ok(Some((verdict, self.effort(steps, &cases))))
    }

    /// In proportion to the `steps` for each row of the `cases`, since limits count rows.
    fn effort(&self, steps: u64, cases: &[Case]) -> u64 {
        let rows = cases.iter().flatten().map(Datum::len).max().unwrap_or(0) as u64;
        (steps.saturating_sub(self.least_steps) << 8) / rows.max(MIN_ROWS)
    }
}
