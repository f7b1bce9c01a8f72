//! Fixed chunks of integers, stored by column in the narrowest lanes that hold them.

use bytemuck::{Pod, Zeroable};

/// The most cases in a chunk: its text, positions and columns together stay in L1.
pub(crate) const ROWS: usize = 256;

/// The size of a column's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    /// `i32`
    W32,
    /// `i64`
    W64,
    /// `i128`
    W128,
}

impl Width {
    /// The narrowest lane for values in `-2^bits..2^bits`.
    pub(crate) fn holding(bits: u32) -> Self {
        match bits {
            ..32 => Self::W32,
            32..64 => Self::W64,
            _ => Self::W128,
        }
    }
}

/// The least `bits` that puts `value` in `-2^bits..2^bits`.
pub(crate) fn bits_of(value: i128) -> u32 {
    i128::BITS - (value ^ (value >> 127)).leading_zeros()
}

/// Evaluates `$body` with `$lane` naming the integer type of a [`Width`].
macro_rules! with_lane {
    ($width:expr, $lane:ident => $body:expr) => {
        match $width {
            $crate::schema::Width::W32 => {
                type $lane = i32;
                $body
            }
            $crate::schema::Width::W64 => {
                type $lane = i64;
                $body
            }
            $crate::schema::Width::W128 => {
                type $lane = i128;
                $body
            }
        }
    };
}
pub(crate) use with_lane;

/// What the crate needs of a [`Lane`]. It has no public path, which seals that trait.
pub trait Storage: Pod {
    /// The size of this lane.
    const WIDTH: Width;
    /// Keeps the low bits.
    fn wrap(value: i128) -> Self;
    /// Extends the sign.
    fn wide(self) -> i128;
}

/// An integer type that a column can hold: `i32`, `i64` or `i128`.
pub trait Lane: Storage + Ord {}

macro_rules! lanes {
    ($($lane:ty: $width:ident),*) => {$(
        impl Lane for $lane {}

        impl Storage for $lane {
            const WIDTH: Width = Width::$width;

            #[inline(always)]
            fn wrap(value: i128) -> Self {
                value as Self
            }

            #[inline(always)]
            fn wide(self) -> i128 {
                self as i128
            }
        }
    )*};
}
lanes!(i32: W32, i64: W64, i128: W128);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Room for the widest lanes, plus a stagger: columns a whole page apart would share L1 sets.
const COLUMN_LINES: usize = ROWS * (size_of::<i128>() + size_of::<i32>()) / 64;

/// One value for each row of a chunk.
#[derive(Clone)]
pub(crate) struct Column {
    lines: [CacheLine; COLUMN_LINES],
    width: Width,
}

impl Column {
    pub fn new() -> Self {
        Self { lines: Zeroable::zeroed(), width: Width::W32 }
    }

    #[inline(always)]
    pub fn width(&self) -> Width {
        self.width
    }

    /// The lanes, which must have been written as `T`.
    #[inline(always)]
    pub fn lanes<T: Lane>(&self) -> &[T] {
        debug_assert_eq!(self.width, T::WIDTH);
        &bytemuck::cast_slice(&self.lines)[..ROWS]
    }

    /// The lanes as `T`. What they held at another width is lost.
    #[inline(always)]
    pub fn lanes_mut<T: Lane>(&mut self) -> &mut [T] {
        self.width = T::WIDTH;
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..ROWS]
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> i128 {
        with_lane!(self.width, T => self.lanes::<T>()[row].wide())
    }

    /// Whether the first `rows` values are in `least..=most`.
    #[inline(always)]
    pub fn all_within(&self, rows: usize, least: i128, most: i128) -> bool {
        with_lane!(self.width, T => {
            let lanes = self.lanes::<T>()[..rows].iter();
            let (low, high) = lanes.fold((T::MAX, T::MIN), |(low, high), &value| {
                (low.min(value), high.max(value))
            });
            rows == 0 || (least <= low.wide() && high.wide() <= most)
        })
    }

    /// Takes the first `rows` values of `source`, extended or truncated to `width`.
    #[inline(always)]
    pub fn assign(&mut self, source: &Self, width: Width, rows: usize) {
        with_lane!(source.width, From => with_lane!(width, To => {
            let values = &source.lanes::<From>()[..rows];
            for (lane, value) in self.lanes_mut::<To>().iter_mut().zip(values) {
                *lane = To::wrap(value.wide());
            }
        }));
    }

    #[inline(always)]
    pub(super) fn resize(&mut self, width: Width, rows: usize) {
        if self.width != width {
            self.assign(&self.clone(), width, rows);
        }
    }
}
