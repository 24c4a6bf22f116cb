//! Maps an axis's values to cells, keeping their order.

use std::borrow::Borrow;

use arrow_array::LargeBinaryArray;
use arrow_schema::DataType;
use curvefold_base::{Result, refusal};
use serde::{Deserialize, Serialize};

use crate::ranks::{RankedAxis, Run};
use crate::search::{Item, Search};
use crate::spec::ScaleKind;
use crate::values::Values;

/// With this many a rank is known to a thousandth, and the search stays in the first-level cache.
const KNOTS: usize = 1024;
/// Within the leaf of a tree, which is stored in every file, less precision will do.
const FEW_KNOTS: usize = 64;
/// The most bits that a cell can have.
pub(crate) const FINEST_BITS: u32 = 31;
/// Up to this many distinct values share the axis evenly, however often each one occurs.
const FEW_VALUES: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    Integer(Knots<i64>),
    Wide(Knots<i128>),
    Float(Knots<f64>),
    Bytes(Knots<Vec<u8>>),
}

/// Ascending values with their places on the axis, from 0 to 1. Other values are interpolated, and
/// those beyond the ends go to the ends. A linear scale has two knots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Knots<T> {
    values: Vec<T>,
    places: Vec<f64>,
}

impl Scale {
    pub fn fit(kind: ScaleKind, sample: &RankedAxis) -> Self {
        Self::with_knots(kind, sample, KNOTS)
    }

    pub fn rough(kind: ScaleKind, sample: &RankedAxis) -> Self {
        Self::with_knots(kind, sample, FEW_KNOTS)
    }

    fn with_knots(kind: ScaleKind, sample: &RankedAxis, knots: usize) -> Self {
        let runs = &sample.runs[..];
        match &sample.axis.values {
            Values::Integer(v) => Self::Integer(fit(kind, knots, runs, |row| v[row])),
            Values::Wide(v) => Self::Wide(fit(kind, knots, runs, |row| v[row])),
            Values::Float(v) => {
                let start = runs.partition_point(|run| v[run.row] == f64::NEG_INFINITY);
                let end = runs.partition_point(|run| v[run.row] < f64::INFINITY);
                Self::Float(fit(kind, knots, &runs[start..end], |row| v[row]))
            }
            Values::Bytes(v) => Self::Bytes(fit(kind, knots, runs, |row| v.value(row).to_vec())),
        }
    }

    /// Half the distance from the first knot to the last, unless the column holds no numbers.
    pub(crate) fn half_span(&self, column: &DataType) -> Option<f64> {
        fn half<T>(knots: &Knots<T>, of: impl Fn(&T, &T) -> f64) -> f64 {
            knots.values.first().zip(knots.values.last()).map_or(0.0, |(lo, hi)| of(lo, hi))
        }
        let unit = match *column {
            DataType::Decimal32(_, scale)
            | DataType::Decimal64(_, scale)
            | DataType::Decimal128(_, scale) => 10f64.powi(-i32::from(scale)),
            _ if column.is_numeric() || column.is_null() => 1.0,
            _ => return None,
        };
        match self {
            Self::Integer(knots) => {
                Some(half(knots, |lo, hi| hi.abs_diff(*lo) as f64 / 2.0 * unit))
            }
            Self::Wide(knots) => Some(half(knots, |lo, hi| hi.abs_diff(*lo) as f64 / 2.0 * unit)),
            Self::Float(knots) => Some(half(knots, |lo, hi| hi / 2.0 - lo / 2.0)),
            Self::Bytes(_) => None,
        }
    }

    /// Moves all values into the first `share` of the axis.
    pub(crate) fn shrink(&mut self, share: f64) {
        let places = match self {
            Self::Integer(knots) => &mut knots.places,
            Self::Wide(knots) => &mut knots.places,
            Self::Float(knots) => &mut knots.places,
            Self::Bytes(knots) => &mut knots.places,
        };
        places.iter_mut().for_each(|place| *place *= share);
    }

    /// Whether its knots ascend, which one that was stored has yet to show.
    pub fn is_sound(&self) -> bool {
        fn ascend<T: PartialOrd>(knots: &Knots<T>) -> bool {
            knots.values.len() == knots.places.len() && knots.values.is_sorted_by(|a, b| a < b)
        }
        match self {
            Self::Integer(knots) => ascend(knots),
            Self::Wide(knots) => ascend(knots),
            Self::Float(knots) => ascend(knots),
            Self::Bytes(knots) => ascend(knots),
        }
    }

    pub fn cells(&self, values: &Values, bits: u32) -> Result<Vec<u32>> {
        let (cells, last) = (f64::from(1u32 << bits), (1u32 << bits) - 1);
        let cell = |place: f64| ((place * cells) as u32).min(last);
        Ok(match (self, values) {
            (Self::Integer(knots), Values::Integer(v)) => knots.number_cells(v, cell),
            (Self::Wide(knots), Values::Wide(v)) => knots.number_cells(v, cell),
            (Self::Float(knots), Values::Float(v)) => knots.number_cells(v, cell),
            (Self::Bytes(knots), Values::Bytes(v)) => knots.string_cells(v, cell),
            _ => return Err(refusal!("a sort column's type is not that of its sample")),
        })
    }
}

fn fit<T>(kind: ScaleKind, count: usize, runs: &[Run], value_at: impl Fn(usize) -> T) -> Knots<T> {
    let length = |run: &Run| (run.counts[1] - run.counts[0]) as usize;
    let rows: usize = runs.iter().map(length).sum();
    let step = rows.div_ceil(count);
    let mut knots = Knots { values: Vec::new(), places: Vec::new() };
    let (mut below, mut next_knot) = (0, 0);
    for (number, run) in runs.iter().enumerate() {
        let is_last = number + 1 == runs.len();
        let place = match kind {
            ScaleKind::Linear | ScaleKind::Isotropic if number == 0 => Some(0.0),
            ScaleKind::Linear | ScaleKind::Isotropic => is_last.then_some(1.0),
            ScaleKind::Rank if runs.len() <= FEW_VALUES => Some(number as f64 / runs.len() as f64),
            ScaleKind::Rank => (below >= next_knot || length(run) >= step || is_last)
                .then(|| below as f64 / rows as f64),
        };
        if let Some(place) = place {
            knots.values.push(value_at(run.row));
            knots.places.push(place);
            next_knot = below + step;
        }
        below += length(run);
    }
    knots
}

impl Knots<Vec<u8>> {
    /// Leading words are compared first, as numbers, and only equal ones as strings.
    fn string_cells(&self, array: &LargeBinaryArray, cell: impl Fn(f64) -> u32) -> Vec<u32> {
        let knot_words: Vec<_> = self.values.iter().map(|knot| leading_word(knot)).collect();
        let word = |edges: &[i64]| {
            leading_word_in(&array.values()[edges[0] as usize..], (edges[1] - edges[0]) as usize)
        };
        let words = Vec::from_iter(array.offsets().windows(2).map(word));
        Search::new(&knot_words).map(&words, |row, mut above| {
            let value = array.value(row);
            if above > 0 && knot_words[above - 1] == words[row] {
                let knot = &*self.values[above - 1];
                if knot.len() == value.len() && (knot.len() <= 8 || knot == value) {
                    return cell(self.places[above - 1]);
                } else if knot > value {
                    above = self.values[..above].partition_point(|knot| **knot <= *value);
                }
            }
            cell(self.place(value, above))
        })
    }
}

impl<T> Knots<T> {
    fn number_cells(&self, values: &[T], cell: impl Fn(f64) -> u32) -> Vec<u32>
    where
        T: Between + Item,
    {
        Search::new(&self.values).map(values, |row, above| cell(self.place(&values[row], above)))
    }

    /// `above` is the first knot that is greater than the value.
    #[inline]
    fn place<V: Between + ?Sized>(&self, value: &V, above: usize) -> f64
    where
        T: Borrow<V>,
    {
        let Some(below) = above.checked_sub(1) else { return 0.0 };
        let Some(high) = self.values.get(above) else { return self.places[below] };
        let fraction = value.fraction(self.values[below].borrow(), high.borrow());
        self.places[below] + fraction * (self.places[above] - self.places[below])
    }
}

trait Between: PartialOrd {
    /// How far this is on the way from `low` to `high`, where low ≤ self < high.
    fn fraction(&self, low: &Self, high: &Self) -> f64;
}

// Integers are subtracted before they become floats, which would lose their low bits.
impl Between for i64 {
    fn fraction(&self, low: &Self, high: &Self) -> f64 {
        self.abs_diff(*low) as f64 / high.abs_diff(*low) as f64
    }
}

impl Between for i128 {
    fn fraction(&self, low: &Self, high: &Self) -> f64 {
        self.abs_diff(*low) as f64 / high.abs_diff(*low) as f64
    }
}

impl Between for f64 {
    fn fraction(&self, low: &Self, high: &Self) -> f64 {
        match high - low {
            f64::INFINITY => (self / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0),
            width => (self - low) / width,
        }
    }
}

impl Between for [u8] {
    /// By the bytes after those that `low` and `high`, and so all between them, share.
    fn fraction(&self, low: &Self, high: &Self) -> f64 {
        if self == low {
            return 0.0;
        }
        let shared = low.iter().zip(high).take_while(|(a, b)| a == b).count();
        let [value, low, high] = [self, low, high].map(|bytes| leading_word(&bytes[shared..]));
        (value - low) as f64 / (high - low).max(1) as f64
    }
}

/// The first eight bytes as a number that orders as they do.
pub fn leading_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_be_bytes(word),
        None => bytes.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    }
}

/// The `leading_word` of the first `length` bytes. Reading past them spares a branch.
#[inline(always)]
pub fn leading_word_in(bytes: &[u8], length: usize) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_be_bytes(word) & !u64::MAX.unbounded_shr(8 * length.min(8) as u32),
        None => leading_word(&bytes[..length]),
    }
}
