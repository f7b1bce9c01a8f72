//! A chunk of cases, and the answers to it.

use super::column::{Column, Lane, Width, bits_of};
use super::{FieldValues, Schema};

/// What is known of every value in a chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Magnitude {
    /// The values are in `-2^bits..2^bits`.
    pub bits: u32,
    /// Whether any may be negative.
    pub signed: bool,
}

/// A chunk of cases, one column for each field.
///
/// All columns of a chunk have the same lanes, which may differ from the last chunk's: ask
/// [`column`](Self::column) for the fastest type that the kernel has code for, and fall back to
/// [`value`](Self::value).
pub struct Cases {
    pub(crate) columns: Vec<Column>,
    pub(crate) magnitude: Magnitude,
    /// In place of the columns, where the layout is not flat.
    pub(crate) fields: Vec<FieldValues>,
    rows: usize,
}

impl Cases {
    pub(crate) fn new(fields: usize) -> Self {
        let columns = vec![Column::new(); fields];
        Self { columns, magnitude: Magnitude::default(), fields: Vec::new(), rows: 0 }
    }

    pub(crate) fn of_schema(schema: &Schema) -> Self {
        match schema.is_flat() {
            true => Self::new(schema.fields.len()),
            false => {
                Self { fields: vec![FieldValues::default(); schema.fields.len()], ..Self::new(0) }
            }
        }
    }

    /// The number of cases.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A field of every case, if the field exists and this chunk is stored as `T`.
    #[inline(always)]
    pub fn column<T: Lane>(&self, field: usize) -> Option<&[T]> {
        let column = self.columns.get(field).filter(|column| column.width() == T::WIDTH)?;
        Some(&column.lanes()[..self.rows])
    }

    /// A field of one case, however it is stored. For a problem made by
    /// [`Problem::new`](crate::Problem::new) it fits an `i64`.
    ///
    /// # Panics
    ///
    /// If there is no such row or field.
    #[inline(always)]
    pub fn value(&self, row: usize, field: usize) -> i128 {
        assert!(row < self.rows, "row {row} is past the chunk's end");
        self.columns[field].get(row)
    }

    /// A field of one case, if there is that case and the field is a lone integer.
    pub(crate) fn integer(&self, schema: &Schema, row: usize, field: usize) -> Option<i128> {
        match self.fields.get(field) {
            Some(values) => {
                values.integers.get(row).copied().filter(|_| schema.fields[field].is_lone_integer())
            }
            None => self.columns.get(field).map(|column| column.get(row)),
        }
    }

    pub(crate) fn case(&self, row: usize) -> Vec<i128> {
        self.columns.iter().map(|column| column.get(row)).collect()
    }

    /// Declares the columns filled, and brings them to one width.
    #[inline(always)]
    pub(crate) fn seal(&mut self, rows: usize, magnitude: Magnitude) {
        for column in &mut self.columns {
            column.resize(Width::holding(magnitude.bits), rows);
        }
        (self.rows, self.magnitude) = (rows, magnitude);
    }

    /// Declares how many cases are complete, or still of use.
    pub(crate) fn set_rows(&mut self, rows: usize) {
        self.rows = rows;
    }

    /// Like [`seal`](Self::seal), for a filler that did not track the magnitude.
    pub(crate) fn measure_and_seal(&mut self, rows: usize) {
        let (mut digits, mut signs) = (0, 0);
        for column in &self.columns {
            for value in (0..rows).map(|row| column.get(row)) {
                digits |= value ^ (value >> 127);
                signs |= value;
            }
        }
        self.seal(rows, Magnitude { bits: bits_of(digits), signed: signs < 0 });
    }
}

/// Where a [`Kernel`](crate::Kernel) puts the answers to a chunk.
pub struct Answers {
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: usize,
    /// From conditions: for each total, the amount of each case.
    pub(crate) amounts: Vec<Vec<i128>>,
}

impl Answers {
    pub(crate) fn new(columns: usize) -> Self {
        Self { columns: vec![Column::new(); columns.max(1)], rows: 0, amounts: Vec::new() }
    }

    /// One lane for each case, to be overwritten. Narrower lanes print faster.
    #[inline(always)]
    pub fn column<T: Lane>(&mut self) -> &mut [T] {
        &mut self.columns[0].lanes_mut()[..self.rows]
    }
}
