//! Short cases of integers, taken whole from a converted stretch.
//!
//! The cases are first measured against the line ends, and then each field is copied for all of
//! them, in a loop of its own.

use std::ops::Range;

use super::line_index::LineEnd;
use crate::parse::grammar::Grammar;
use crate::schema::{FieldValues, Length, Linear, MAX_FIELDS, ROWS, Section, Style};

/// The items of one field in one case, among the numbers of a stretch.
#[derive(Clone, Copy, Default)]
struct ItemRange {
    first: u16,
    len: u16,
}

/// One line of the layout, or a table: a repeated line without lists.
struct PlanPart {
    fields: Range<usize>,
    rows: Option<Linear>,
}

pub(super) struct CasePlan {
    parts: Vec<PlanPart>,
    /// For each field: its length if it is a list on its line, and how far apart its items stand.
    fields: Vec<(Option<Linear>, usize)>,
    is_lone: Vec<bool>,
    /// For each case, one for each field.
    extents: Vec<ItemRange>,
}

impl CasePlan {
    /// If the layout allows.
    pub fn new(Grammar { schema, style, sentinel, .. }: Grammar) -> Option<Self> {
        let (mut parts, mut fields) = (Vec::new(), Vec::new());
        let linear = |term: &crate::schema::Term| {
            term.as_linear()
                .filter(|linear| linear.scale == 0 || schema.fields[linear.field].is_lone_integer())
        };
        for Section { lines, repeats } in &schema.sections {
            let [line] = &schema.lines[lines.clone()] else { return None };
            for field in &schema.fields[line.clone()] {
                fields.push(match (&field.length, repeats) {
                    (Length::One, Some(_)) => (None, line.len()),
                    (Length::One, None) => (None, 1),
                    (Length::List(length), None) => (Some(linear(&length.term)?), 1),
                    _ => return None,
                });
            }
            let rows =
                repeats.as_ref().map_or(Some(None), |count| linear(&count.term).map(Some))?;
            parts.push(PlanPart { fields: line.clone(), rows });
        }
        let is_lone = schema.fields.iter().map(|field| field.is_lone_integer()).collect();
        let is_allowed =
            schema.has_only_integers() && style != Style::FreeForm && sentinel.is_none();
        is_allowed.then(|| Self {
            parts,
            extents: vec![ItemRange::default(); (ROWS + 1) * fields.len()],
            fields,
            is_lone,
        })
    }

    /// Reads up to `most` cases from the number at `first` on. Returns how many, and their lines.
    #[inline(always)]
    pub fn read(
        &mut self,
        numbers: &[i64],
        first: usize,
        line_ends: &[LineEnd],
        most: usize,
        values: &mut [FieldValues],
    ) -> (usize, usize) {
        let (width, mut latest) = (self.fields.len(), [0; MAX_FIELDS]);
        let (mut cases, mut place) = (0, (first, 0));
        while cases < most.min(ROWS)
            && let Some(after) = self
                .measure(numbers, line_ends, place, cases * width, &mut latest)
                .filter(|after| after.0 > place.0)
        {
            (cases, place) = (cases + 1, after);
        }
        for (field, values) in values.iter_mut().enumerate() {
            let extents = self.extents[..cases * width]
                .chunks_exact(width)
                .map(|case| (usize::from(case[field].first), usize::from(case[field].len)));
            match self.fields[field] {
                _ if self.is_lone[field] => {
                    values.integers.extend(extents.map(|(first, _)| i128::from(numbers[first])))
                }
                (_, 1) => values.push_lists(numbers, extents),
                (_, stride) => extents.for_each(|(first, len)| {
                    values.push_list((0..len).map(|row| numbers[first + row * stride]))
                }),
            }
        }
        (cases, place.1)
    }

    /// Goes over one case from a number and a line on, and returns those that follow it.
    #[inline(always)]
    fn measure(
        &mut self,
        numbers: &[i64],
        line_ends: &[LineEnd],
        (mut number, mut line): (usize, usize),
        first_extent: usize,
        latest: &mut [i64; MAX_FIELDS],
    ) -> Option<(usize, usize)> {
        let extents = &mut self.extents[first_extent..];
        for PlanPart { fields, rows } in &self.parts {
            if let Some(rows) = rows {
                let rows = usize::try_from(rows.at(latest)?).ok()?;
                for (index, extent) in extents[fields.clone()].iter_mut().enumerate() {
                    *extent = ItemRange { first: (number + index) as u16, len: rows as u16 };
                }
                for end in line_ends[line..].get(..rows)? {
                    number = Some(number + fields.len())
                        .filter(|&after| after == usize::from(end.numbers))?;
                }
                line += rows;
                continue;
            }
            let end = usize::from(line_ends.get(line)?.numbers);
            for field in fields.clone() {
                let len =
                    self.fields[field].0.as_ref().map_or(Some(1), |length| length.at(latest))?;
                let len =
                    usize::try_from(len).ok().filter(|&len| (1..=end - number).contains(&len))?;
                (latest[field % MAX_FIELDS], extents[field]) =
                    (numbers[number], ItemRange { first: number as u16, len: len as u16 });
                number += len;
            }
            line = (number == end).then_some(line + 1)?;
        }
        Some((number, line))
    }
}
