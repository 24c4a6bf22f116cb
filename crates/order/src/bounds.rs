//! The box around a geometry's vertices, from WKB or GeoArrow's nested lists.

use std::ops::Range;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_schema::DataType;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: [f64; 2],
    pub max: [f64; 2],
}

impl Bounds {
    pub const EMPTY: Self = Self { min: [f64::INFINITY; 2], max: [f64::NEG_INFINITY; 2] };
    pub const GLOBE: Self = Self { min: [-180.0, -90.0], max: [180.0, 90.0] };

    /// An empty point is written as NaN.
    fn of_point(x: f64, y: f64) -> Self {
        if x.is_nan() || y.is_nan() { Self::EMPTY } else { Self { min: [x, y], max: [x, y] } }
    }

    pub fn is_empty(&self) -> bool {
        self.min[0] > self.max[0]
    }

    pub fn union(self, other: Self) -> Self {
        // No corner is NaN, so plain comparisons do, and they are one instruction each.
        let least = |a: f64, b: f64| if a < b { a } else { b };
        let greatest = |a: f64, b: f64| if a > b { a } else { b };
        Self {
            min: [least(self.min[0], other.min[0]), least(self.min[1], other.min[1])],
            max: [greatest(self.max[0], other.max[0]), greatest(self.max[1], other.max[1])],
        }
    }

    /// NaN for an empty box.
    pub fn centre(&self, axis: usize) -> f64 {
        self.min[axis] / 2.0 + self.max[axis] / 2.0
    }
}

/// A box for each row, or `None` if some row is no geometry.
pub fn of_rows(array: &dyn Array) -> Option<Vec<Bounds>> {
    let mut boxes = Vec::with_capacity(array.len());
    if let Some(wkb) = array.as_binary_opt::<i64>() {
        for bytes in wkb {
            boxes.push(
                bytes.map_or(Some(Bounds::EMPTY), |b| of_plain_point(b).or_else(|| of_wkb(b)))?,
            );
        }
    } else {
        for row in 0..array.len() {
            let bounds = array.is_valid(row).then(|| of_nested(array, row..row + 1));
            boxes.push(bounds.unwrap_or(Some(Bounds::EMPTY))?);
        }
    }
    Some(boxes)
}

fn of_nested(array: &dyn Array, rows: Range<usize>) -> Option<Bounds> {
    let floats = |array| <dyn Array>::as_primitive_opt::<Float64Type>(array).map(|a| a.values());
    match array.data_type() {
        DataType::List(_) => {
            let (list, offsets) = (array.as_list::<i32>(), array.as_list::<i32>().offsets());
            of_nested(list.values(), offsets[rows.start] as usize..offsets[rows.end] as usize)
        }
        DataType::LargeList(_) => {
            let (list, offsets) = (array.as_list::<i64>(), array.as_list::<i64>().offsets());
            of_nested(list.values(), offsets[rows.start] as usize..offsets[rows.end] as usize)
        }
        DataType::Struct(_) => {
            let [xs, ys, ..] = array.as_struct().columns() else { return None };
            let (xs, ys) = (floats(xs.as_ref())?, floats(ys.as_ref())?);
            Some(rows.map(|i| Bounds::of_point(xs[i], ys[i])).fold(Bounds::EMPTY, Bounds::union))
        }
        &DataType::FixedSizeList(_, axes @ 2..) => {
            let values = floats(array.as_fixed_size_list().values().as_ref())?;
            let points = rows.map(|i| &values[i * axes as usize..]);
            Some(points.map(|at| Bounds::of_point(at[0], at[1])).fold(Bounds::EMPTY, Bounds::union))
        }
        _ => None,
    }
}

/// The commonest value by far: a point in two dimensions, least significant byte first.
#[inline]
pub fn of_plain_point(bytes: &[u8]) -> Option<Bounds> {
    let ([x, y], []) = bytes.strip_prefix(&[1, 1, 0, 0, 0])?.as_chunks() else { return None };
    Some(Bounds::of_point(f64::from_le_bytes(*x), f64::from_le_bytes(*y)))
}

/// Reads ISO and extended WKB. A collection's members follow it in the bytes, so counting those
/// still to come replaces recursion, and nothing is allocated.
fn of_wkb(bytes: &[u8]) -> Option<Bounds> {
    const HAS_Z: u32 = 1 << 31;
    const HAS_M: u32 = 1 << 30;
    const HAS_SRID: u32 = 1 << 29;
    let mut wkb = Wkb { bytes, little_endian: true };
    let mut bounds = Bounds::EMPTY;
    let mut to_come = 1u64;
    while to_come > 0 {
        to_come -= 1;
        wkb.little_endian = match wkb.take()? {
            [order @ (0 | 1)] => order == 1,
            _ => return None,
        };
        let code = wkb.count()?;
        if code & HAS_SRID != 0 {
            wkb.count()?;
        }
        let iso = code & !(HAS_Z | HAS_M | HAS_SRID);
        let more_axes =
            [0, 1, 1, 2].get(iso as usize / 1000)? + (code & (HAS_Z | HAS_M)).count_ones();
        match iso % 1000 {
            1 => bounds = bounds.union(wkb.point(more_axes)?),
            2 => bounds = bounds.union(wkb.line(more_axes)?),
            3 => {
                for _ring in 0..wkb.count()? {
                    bounds = bounds.union(wkb.line(more_axes)?);
                }
            }
            4..=7 => to_come += u64::from(wkb.count()?),
            _ => return None,
        }
    }
    Some(bounds)
}

struct Wkb<'a> {
    bytes: &'a [u8],
    little_endian: bool,
}

impl Wkb<'_> {
    /// The next bytes, least significant first.
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut taken), rest) = self.bytes.split_first_chunk::<N>()?;
        self.bytes = rest;
        if !self.little_endian {
            taken.reverse();
        }
        Some(taken)
    }

    fn count(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn point(&mut self, more_axes: u32) -> Option<Bounds> {
        let (x, y) = (f64::from_le_bytes(self.take()?), f64::from_le_bytes(self.take()?));
        self.bytes = self.bytes.get(8 * more_axes as usize..)?;
        Some(Bounds::of_point(x, y))
    }

    fn line(&mut self, more_axes: u32) -> Option<Bounds> {
        (0..self.count()?)
            .try_fold(Bounds::EMPTY, |line, _| Some(line.union(self.point(more_axes)?)))
    }
}
