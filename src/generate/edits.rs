//! The lists within a case, and changes to them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::rng::Rng;
use crate::schema::{Case, Datum};

/// A field, and then a position in each list around the part that is meant.
pub(super) type Path = Vec<usize>;

/// A case is less than another if it has fewer items, or else smaller ones.
pub(super) fn measure(case: &[Datum]) -> (usize, u128) {
    let of_one = |datum: &Datum| match datum {
        Datum::Number(number) => (0, number.unsigned_abs()),
        Datum::List(items) => {
            let (count, sum) = measure(items);
            (count + items.len(), sum)
        }
        leaf => {
            (leaf.len(), items_of(leaf).iter().map(|item| u128::from(item.unsigned_abs())).sum())
        }
    };
    case.iter().map(of_one).fold((0, 0), |all, one| (all.0 + one.0, all.1.saturating_add(one.1)))
}

/// Of the first `most` lists and texts, outer ones first.
pub(super) fn paths(case: &[Datum], most: usize) -> Vec<Path> {
    let mut paths: Vec<Path> = (0..case.len()).map(|field| vec![field]).collect();
    paths.retain(|path| case[path[0]].number().is_none());
    let mut next = 0;
    while next < paths.len() && paths.len() < most {
        if let Some(Datum::List(items)) = part(case, &paths[next]) {
            let inner: Vec<_> = (0..items.len().min(most))
                .map(|index| [&paths[next][..], &[index]].concat())
                .collect();
            paths.extend(inner);
        }
        next += 1;
    }
    paths
}

pub(super) fn part<'c>(case: &'c [Datum], path: &[usize]) -> Option<&'c Datum> {
    match (case.get(*path.first()?)?, &path[1..]) {
        (datum, []) => Some(datum),
        (Datum::List(items), rest) => part(items, rest),
        _ => None,
    }
}

pub(super) fn part_mut<'c>(case: &'c mut [Datum], path: &[usize]) -> Option<&'c mut Datum> {
    match (case.get_mut(*path.first()?)?, &path[1..]) {
        (datum, []) => Some(datum),
        (Datum::List(items), rest) => part_mut(items, rest),
        _ => None,
    }
}

/// The numbers of a list, or the codes of a text.
pub(super) fn items_of(leaf: &Datum) -> Vec<i64> {
    match leaf {
        Datum::Numbers(numbers) => numbers.clone(),
        Datum::Text(text) => text.chars().map(|character| u32::from(character).into()).collect(),
        _ => Vec::new(),
    }
}

/// The same kind of list or text as `leaf`, with these `items`.
pub(super) fn with_items(leaf: &Datum, items: Vec<i64>) -> Datum {
    match leaf {
        Datum::Text(_) => {
            Datum::Text(items.into_iter().filter_map(|code| char::from_u32(code as u32)).collect())
        }
        _ => Datum::Numbers(items),
    }
}

/// What a list is made longer with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filler {
    /// Whatever the builder draws.
    Fresh,
    /// Its own items: any, those that it has more than once, its commonest, or all in turn.
    Sampled,
    Repeated,
    Commonest,
    Cycled,
    /// All in turn, each time further up.
    Shifted,
    /// Each of its items, where that stands.
    Stretched,
}

impl Filler {
    pub const ALL: [Self; 9] = {
        use Filler::*;
        [Fresh, Fresh, Fresh, Sampled, Repeated, Commonest, Cycled, Shifted, Stretched]
    };
}

/// `datum` with as many more items as `added` says for a list of that level and length.
pub(super) fn lengthen(
    datum: &Datum,
    added: &dyn Fn(usize, usize) -> usize,
    filler: Filler,
    mut rng: Rng,
) -> Datum {
    let mut tally = BTreeMap::<i64, usize>::new();
    if matches!(filler, Filler::Repeated | Filler::Commonest) {
        let leaves =
            if let Datum::List(rows) = datum { &rows[..] } else { std::slice::from_ref(datum) };
        leaves.iter().flat_map(items_of).for_each(|item| *tally.entry(item).or_default() += 1);
    }
    let least =
        if filler == Filler::Repeated { 2 } else { tally.values().copied().max().unwrap_or(0) };
    let usual: Vec<_> =
        tally.into_iter().filter(|&(_, count)| count >= least).map(|(item, _)| item).collect();
    let leaf = |leaf: &Datum, level: usize, is_new: bool, rng: &mut Rng| {
        let (mut items, len) = (items_of(leaf), leaf.len());
        let more = added(level, len);
        if !usual.is_empty() {
            items.truncate(if is_new { 0 } else { len });
            items.resize_with(len + more, || rng.pick(&usual));
        } else if filler == Filler::Shifted {
            let span = items
                .iter()
                .max()
                .zip(items.iter().min())
                .map_or(0, |(high, low)| high.saturating_sub(*low));
            let shift = span.saturating_add(rng.pick(&[1, 1, 2, 3]));
            (0..more.min(len * more))
                .for_each(|index| items.push(items[index].saturating_add(shift)));
        } else {
            items = repeated(&items, more, filler, rng);
        }
        with_items(leaf, items)
    };
    match datum {
        Datum::Number(_) => datum.clone(),
        Datum::List(rows) => {
            let all =
                repeated(rows, added(0, rows.len()), filler, &mut rng).into_iter().enumerate();
            let row = |(index, row): (usize, Datum)| match row {
                Datum::List(_) => row,
                _ => leaf(&row, 1, index >= rows.len(), &mut rng),
            };
            Datum::List(all.map(row).collect())
        }
        _ => leaf(datum, 0, false, &mut rng),
    }
}

/// `items` with so many `more` of them.
fn repeated<T: Clone>(items: &[T], more: usize, filler: Filler, rng: &mut Rng) -> Vec<T> {
    let len = items.len();
    let source = |index: usize| match filler {
        Filler::Stretched => index * len / (len + more),
        Filler::Sampled if index >= len => rng.index(len),
        _ => index % len,
    };
    let new_len = if filler == Filler::Fresh || len == 0 { len } else { len + more };
    (0..new_len).map(source).map(|index| items[index].clone()).collect()
}

/// Replaces each number or code within `datum` by what `change` makes of its position and value.
pub(super) fn map_items(datum: &mut Datum, change: &impl Fn(usize, i64) -> i64) {
    match datum {
        Datum::Number(_) => {}
        Datum::List(items) => items.iter_mut().for_each(|item| map_items(item, change)),
        leaf => {
            let changed =
                items_of(leaf).into_iter().enumerate().map(|(index, item)| change(index, item));
            *leaf = with_items(leaf, changed.collect());
        }
    }
}

pub(super) fn remove(datum: &mut Datum, gone: Range<usize>) {
    let gone = gone.start.min(datum.len())..gone.end.min(datum.len());
    match datum {
        Datum::Number(_) => {}
        Datum::Numbers(numbers) => drop(numbers.drain(gone)),
        Datum::List(items) => drop(items.drain(gone)),
        Datum::Text(text) => {
            let kept = text.chars().enumerate().filter(|(index, _)| !gone.contains(index));
            *text = kept.map(|(_, character)| character).collect();
        }
    }
}

/// Every number in the lists within `data`.
pub(super) fn numbers_in(data: &[Datum]) -> Vec<i64> {
    let of_one = |datum: &Datum| match datum {
        Datum::Numbers(numbers) => numbers.clone(),
        Datum::List(items) => numbers_in(items),
        _ => Vec::new(),
    };
    data.iter().flat_map(of_one).collect()
}

/// One number of a case: its field, and its position in each list around it.
pub(crate) struct NumberPath(usize, Vec<usize>);

impl NumberPath {
    /// With the number's value. Fails if it comes to a text or an empty list.
    pub(super) fn pick(case: &[Datum], field: usize, rng: &mut Rng) -> Option<(Self, i128)> {
        let (mut datum, mut positions) = (&case[field], Vec::new());
        loop {
            let position = rng.index(datum.len());
            positions.push(position);
            match datum {
                &Datum::Number(value) => return Some((Self(field, Vec::new()), value)),
                Datum::Numbers(items) => {
                    return Some((Self(field, positions), (*items.get(position)?).into()));
                }
                Datum::List(items) => datum = items.get(position)?,
                Datum::Text(_) => return None,
            }
        }
    }

    pub(super) fn with(&self, case: &[Datum], value: i128) -> Case {
        fn set(datum: &mut Datum, positions: &[usize], value: i128) {
            match (datum, positions) {
                (Datum::List(items), [first, rest @ ..]) => set(&mut items[*first], rest, value),
                (Datum::Numbers(items), [last]) => items[*last] = value as i64,
                (lone, _) => *lone = Datum::Number(value),
            }
        }
        let mut case = case.to_vec();
        set(&mut case[self.0], &self.1, value);
        case
    }
}
