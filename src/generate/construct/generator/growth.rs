//! Makes a valid case larger step by step, where large ones that are drawn whole are rejected.
//!
//! Nothing is known of the conditions here. A step adds items of some kind, and stays if the case
//! is still valid. The next is then twice as long, and otherwise half as long and of another kind.

use super::{CaseGenerator, CaseRequest, MAX_SIZE};
use crate::engine::lanes::Range;
use crate::generate::Profile;
use crate::generate::construct::builder::Mode;
use crate::generate::construct::variables::nesting;
use crate::generate::edits::{Filler, lengthen};
use crate::generate::rng::Rng;
use crate::schema::{Case, Datum};

/// A step of this pace doubles a length.
const FULL_PACE: usize = 1 << 10;
/// Growth ends after so many steps in a row that were taken back.
const MAX_MISSES: usize = 300;
/// Within one part in so many of the wanted size, a row may no longer fit, and a few misses end it.
const NEARLY_FULL_PART: usize = 64;
const MAX_MISSES_NEARLY_FULL: usize = 2;
/// It may take this much work, and so much more for each byte that it has got to.
const BASE_WORK: usize = 300_000;
const WORK_PER_BYTE: usize = 12;

/// Something that a case can have more of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dimension {
    /// A lone field that lengths depend on.
    Size(usize),
    /// The lists of a field within so many others, whose lengths are their own.
    Len(usize, usize),
}

/// What a step adds.
#[derive(Clone, Copy)]
struct GrowthStep {
    filler: Filler,
    /// The index of the dimension that grows. Past the last, all do.
    dimension: usize,
    /// The set of the fields that stay as they are where they may, and are cycled, not shifted.
    held: u64,
    /// The length of the names in shifted rows, if those get new ones.
    name_len: Option<usize>,
}

impl CaseGenerator<'_> {
    /// Grows `case` with these kinds of new items until its lists take about `wanted` bytes. Also
    /// returns how many they take.
    pub fn grow(
        &mut self,
        mut case: Case,
        wanted: usize,
        request: &CaseRequest,
        fillers: &[Filler],
    ) -> (Case, usize) {
        let (space, started) = (self.space, self.work());
        let mut bytes = self.bytes_of(&case);
        if space.plan.generated < case.len() {
            return (case, bytes);
        }
        self.allow(request.allowances, request.size.min(MAX_SIZE).max(space.least_size));
        let ranges = space.ranges();
        // Larger bounds leave the items more room.
        for field in
            (0..case.len()).filter(|&field| space.is_item_bound(field) && !space.is_size(field))
        {
            let mut model = case.clone();
            if let (Datum::Number(bound), i128::MAX) = (&mut model[field], request.reach.value) {
                *bound = ranges[field].high;
                case = self.try_step(&model, request).unwrap_or(case);
            }
        }
        let name_len = (bytes < wanted).then(|| self.longest_names(&case)).flatten();
        let (mut pace, mut misses, mut last) = (FULL_PACE, 0, None);
        let max_misses = |bytes| match wanted - bytes < wanted / NEARLY_FULL_PART {
            true => MAX_MISSES_NEARLY_FULL,
            false => MAX_MISSES,
        };
        while bytes < wanted
            && misses < max_misses(bytes)
            && self.work() - started < BASE_WORK + WORK_PER_BYTE * bytes
        {
            let dimensions = self.open_dimensions(&case, &ranges);
            if dimensions.is_empty() {
                break;
            }
            let rng = &mut self.builder.rng;
            let recipe = last.take().unwrap_or_else(|| GrowthStep {
                filler: rng.pick(fillers),
                dimension: rng.index(2 * dimensions.len()),
                held: [0, u64::MAX, rng.next_u64(), rng.next_u64()][rng.index(4)],
                name_len,
            });
            let dimensions =
                dimensions.get(recipe.dimension..=recipe.dimension).unwrap_or(&dimensions);
            let pace_to_wanted = (wanted - bytes) * FULL_PACE / bytes.max(1) + 1;
            let model = self.enlarged(&case, dimensions, recipe, pace.min(pace_to_wanted));
            match self.try_step(&model, request).filter(|larger| self.bytes_of(larger) > bytes) {
                Some(larger) => {
                    (bytes, case) = (self.bytes_of(&larger), larger);
                    (pace, misses, last) = ((2 * pace).clamp(1, FULL_PACE), 0, Some(recipe));
                }
                // Some kinds of items pass only in whole repeats, or in great numbers.
                None => {
                    (pace, misses) =
                        (if misses % 4 == 3 { FULL_PACE } else { pace / 16 }, misses + 1)
                }
            }
        }
        (case, bytes)
    }

    fn bytes_of(&self, case: &[Datum]) -> usize {
        let lists =
            case.iter().zip(&self.space.plan.fields).filter(|(it, _)| it.number().is_none());
        lists
            .map(|(datum, field)| {
                datum.count() * field.width
                    + if matches!(datum, Datum::List(_)) { datum.len() } else { 0 }
            })
            .sum()
    }

    fn try_step(&mut self, model: &[Datum], request: &CaseRequest) -> Option<Case> {
        let mode = Mode::Imitating { gap: usize::MAX, filler: Profile::Mixed };
        let failure = self.failure.take();
        let case = self.attempt(mode, Some(model), model.len(), request.allowances);
        let case = case.filter(|_| !request.runs_solve || self.passes_solve());
        self.failure = failure;
        case
    }

    /// Those in which `case` is not yet at its bound.
    fn open_dimensions(&self, case: &[Datum], ranges: &[Range]) -> Vec<Dimension> {
        let (space, mut all) = (self.space, Vec::new());
        for (field, about) in space.file.schema.fields.iter().enumerate() {
            let is_below_bound = |size| size < ranges[field].high;
            if case[field].number().is_some_and(is_below_bound) && space.is_size(field) {
                all.push(Dimension::Size(field));
            }
            let own = (0..nesting(about)).filter(|&level| {
                let (len, variable) = space.plan.fields[field].lens[level];
                let most = space.plan.draw_order.range_of(len).high;
                variable.is_some() && !is_full(&case[field], level, most)
            });
            all.extend(own.map(|level| Dimension::Len(field, level)));
        }
        all
    }

    /// A list whose length follows from others gets items to spare, which the builder drops.
    fn enlarged(
        &mut self,
        case: &[Datum],
        dimensions: &[Dimension],
        GrowthStep { filler, held, name_len, .. }: GrowthStep,
        pace: usize,
    ) -> Case {
        let (seed, least) = (self.builder.rng.next_u64(), self.builder.rng.pick(&[1, 1, 1, 2, 3]));
        let more = |len: usize| (len * pace / FULL_PACE).max(least);
        let has_size = dimensions.iter().any(|it| matches!(it, Dimension::Size(_)));
        let name_len = name_len.filter(|_| filler == Filler::Shifted);
        let enlarge = |(field, datum): (usize, &Datum)| match *datum {
            Datum::Number(size) if dimensions.contains(&Dimension::Size(field)) => {
                Datum::Number(size + more(size.clamp(0, MAX_SIZE as i128) as usize) as i128)
            }
            _ => {
                let is_held = held >> field & 1 != 0;
                let filler =
                    if is_held && filler == Filler::Shifted { Filler::Cycled } else { filler };
                let added =
                    |level: usize, len: usize| match self.space.plan.fields[field].lens[level].1 {
                        // Rows that each got longer would lose the names that they share.
                        Some(_) if level > 0 && name_len.is_some() => 0,
                        Some(_) if dimensions.contains(&Dimension::Len(field, level)) => more(len),
                        Some(_) if is_held || !has_size || level > 0 => 0,
                        _ if filler == Filler::Stretched => more(len),
                        _ => more(len) + 2 * least + 1,
                    };
                // The columns of a table take the same rows.
                let mut longer = lengthen(datum, &added, filler, Rng::new(seed, 0));
                if let Some(name_len) = name_len {
                    self.rename_rows(field, &mut longer, datum.len(), name_len, seed);
                }
                longer
            }
        };
        case.iter().enumerate().map(enlarge).collect()
    }
}

/// Whether `datum` has lists within so many others as the `level`, and each has the `most` items.
fn is_full(datum: &Datum, level: usize, most: i128) -> bool {
    match (datum, level) {
        (Datum::List(rows), 1..) => {
            !rows.is_empty() && rows.iter().all(|row| is_full(row, level - 1, most))
        }
        _ => datum.len() as i128 >= most,
    }
}
