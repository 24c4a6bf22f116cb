//! A curve's calls for many points.
//!
//! `blocks`, `unequal` and `wide` run the kernels for equal bits, unequal bits and wide keys. They
//! reach columns and points through `access`, and the last two reach planes through `transposer`.

mod access;
mod blocks;
mod pieces;
mod transposer;
mod unequal;
mod wide;

use crate::error::check_length;
use crate::form::Form;
use crate::number::{MAX_KEY_BITS, check_type};
use crate::{Coordinate, Curve, Error, Key};
pub(crate) use access::check_columns;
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
            2 => self.encode_blocks::<C, K, 2>(points, keys),
            3 => self.encode_blocks::<C, K, 3>(points, keys),
            _ => self.encode_blocks::<C, K, 1>(points, keys),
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
            2 => self.decode_blocks::<K, C, 2>(keys, &mut points),
            3 => self.decode_blocks::<K, C, 3>(keys, &mut points),
            _ => self.decode_blocks::<K, C, 1>(keys, &mut points),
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

    /// Returns the number of rows that the kernels have done.
    fn encode_blocks<C: Coordinate, K: Key, const GROUP: usize>(
        &self,
        points: Source<C>,
        keys: &mut [K],
    ) -> usize {
        match &self.form {
            Form::Cube(rule) => blocks::encode::<C, K, GROUP>(self, *rule, points, keys),
            Form::Unequal(rule, widths) => {
                unequal::encode::<C, K, GROUP>(self.backend(), *rule, widths, points, keys)
            }
            Form::Rectangle | Form::Cuboid => 0,
        }
    }

    fn decode_blocks<K: Key, C: Coordinate, const GROUP: usize>(
        &self,
        keys: &[K],
        points: &mut Sink<C>,
    ) -> usize {
        match &self.form {
            Form::Cube(rule) => blocks::decode::<K, C, GROUP>(self, *rule, keys, points),
            Form::Unequal(rule, widths) => {
                unequal::decode::<K, C, GROUP>(self.backend(), *rule, widths, keys, points)
            }
            Form::Rectangle | Form::Cuboid => 0,
        }
    }

    /// The kernels read little-endian bytes, and cost a whole block however few the rows.
    fn suits_kernels(&self, rows: usize) -> bool {
        cfg!(target_endian = "little") && rows >= if self.short_cube.is_some() { 64 } else { 8 }
    }
}
