//! The lists within a case, and changes to them.

use std::ops::Range;

use crate::schema::Datum;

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

/// Replaces each number or code within `datum` by what `change` makes of its position and value.
pub(super) fn map_items(datum: &mut Datum, change: &impl Fn(usize, i64) -> i64) {
    let changed = items_of(datum).into_iter().enumerate().map(|(index, item)| change(index, item));
    match datum {
        Datum::Number(_) => {}
        Datum::Numbers(numbers) => *numbers = changed.collect(),
        Datum::Text(text) => {
            *text = changed.filter_map(|code| char::from_u32(code as u32)).collect()
        }
        Datum::List(items) => items.iter_mut().for_each(|item| map_items(item, change)),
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
