//! A curve's calls for many points.

mod access;
mod blocks;

use crate::error::check_length;
use crate::number::{MAX_KEY_BITS, check_type};
use crate::{Coordinate, Curve, Error, Key};
use access::{Sink, Source};

/// Batches run on the calling thread and allocate nothing.
///
/// They fail as [`encode`](Self::encode) and [`decode`](Self::decode) do, and if the lengths do not
/// match. The error names the first bad row, and leaves the output partly written.
impl Curve {
    /// Writes the key of each row, given one column for each axis.
    pub fn encode_columns<C: Coordinate, K: Key>(
        &self,
        columns: &[&[C]],
        keys: &mut [K],
    ) -> Result<(), Error> {
        check_columns(columns, self.axes(), keys.len())?;
        self.encode_batch(Source::Columns(columns), keys)
    }

    /// Writes the point of each key, into one column for each axis.
    pub fn decode_columns<K: Key, C: Coordinate>(
        &self,
        keys: &[K],
        columns: &mut [&mut [C]],
    ) -> Result<(), Error> {
        check_columns(columns, self.axes(), keys.len())?;
        self.decode_batch(keys, Sink::Columns(columns))
    }

    /// Writes the key of each point, given as `x0 y0 x1 y1 …`.
    pub fn encode_points<C: Coordinate, K: Key>(
        &self,
        points: &[C],
        keys: &mut [K],
    ) -> Result<(), Error> {
        check_length("coordinates", points.len(), keys.len().saturating_mul(self.axes()))?;
        self.encode_batch(Source::Interleaved { values: points, axes: self.axes() }, keys)
    }

    /// Writes the point of each key, as `x0 y0 x1 y1 …`.
    pub fn decode_points<K: Key, C: Coordinate>(
        &self,
        keys: &[K],
        points: &mut [C],
    ) -> Result<(), Error> {
        check_length("coordinates", points.len(), keys.len().saturating_mul(self.axes()))?;
        self.decode_batch(keys, Sink::Interleaved { values: points, axes: self.axes() })
    }

    fn encode_batch<C: Coordinate, K: Key>(
        &self,
        points: Source<C>,
        keys: &mut [K],
    ) -> Result<(), Error> {
        check_type::<K>(self.key_bits())?;
        let done = match self.axes() {
            _ if !self.suits_kernels(keys.len()) => 0,
            2 => blocks::encode::<C, K, 2>(self, points, keys),
            3 => blocks::encode::<C, K, 3>(self, points, keys),
            _ => blocks::encode::<C, K, 1>(self, points, keys),
        };
        let point = &mut [C::truncate(0); MAX_KEY_BITS][..self.axes()];
        for (row, key) in keys.iter_mut().enumerate().skip(done) {
            for (axis, coordinate) in point.iter_mut().enumerate() {
                *coordinate = points.get(row, axis);
            }
            *key = self.encode(point).map_err(|error| error.in_row(row))?;
        }
        Ok(())
    }

    fn decode_batch<K: Key, C: Coordinate>(
        &self,
        keys: &[K],
        mut points: Sink<C>,
    ) -> Result<(), Error> {
        check_type::<C>(self.bits())?;
        let done = match self.axes() {
            _ if !self.suits_kernels(keys.len()) => 0,
            2 => blocks::decode::<K, C, 2>(self, keys, &mut points),
            3 => blocks::decode::<K, C, 3>(self, keys, &mut points),
            _ => blocks::decode::<K, C, 1>(self, keys, &mut points),
        };
        let point = &mut [C::truncate(0); MAX_KEY_BITS][..self.axes()];
        for (row, &key) in keys.iter().enumerate().skip(done) {
            self.decode(key, point).map_err(|error| error.in_row(row))?;
            for (axis, &coordinate) in point.iter().enumerate() {
                points.set(row, axis, coordinate);
            }
        }
        Ok(())
    }

    /// The kernels read little-endian bytes, and cost a whole block however few the rows. There
    /// are none for gilbert.
    fn suits_kernels(&self, rows: usize) -> bool {
        let fast_singly = self.axes() <= 3 && self.key_bits() <= 64;
        cfg!(target_endian = "little")
            && self.kind.fills_cube()
            && rows >= if fast_singly { 64 } else { 8 }
    }
}

pub(crate) fn check_columns<T>(
    columns: &[impl AsRef<[T]>],
    axes: usize,
    rows: usize,
) -> Result<(), Error> {
    check_length("columns", columns.len(), axes)?;
    columns.iter().try_for_each(|column| check_length("rows", column.as_ref().len(), rows))
}
