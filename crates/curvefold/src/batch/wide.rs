//! A wide curve's calls for many points.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use super::access::{Sink, Source, check_columns, rows_done};
use super::transposer::{Places, Transposer};
use crate::error::{Error, check_length};
use crate::form::Rule;
use crate::kernel::{self, BLOCK, Plane};
use crate::number::{Coordinate, check_type};
use crate::wide::WideCurve;

/// Keys lie end to end, [`key_bytes`](Self::key_bytes) for each row. Batches run on the calling
/// thread, and allocate 64 bytes for each bit of one key.
///
/// They fail as [`encode`](Self::encode) and [`decode`](Self::decode) do, and if the lengths do not
/// match. The error names the first bad row, and leaves the output partly written.
impl WideCurve {
    /// Writes the key of each row, given one column for each axis.
    pub fn encode_columns<C: Coordinate>(
        &self,
        columns: &[&[C]],
        keys: &mut [u8],
    ) -> Result<(), Error> {
        check_columns(columns, self.axes(), self.count(keys)?)?;
        self.encode_batch(Source::Columns(columns), keys)
    }

    /// Writes the point of each key, into one column for each axis.
    pub fn decode_columns<C: Coordinate>(
        &self,
        keys: &[u8],
        columns: &mut [&mut [C]],
    ) -> Result<(), Error> {
        check_columns(columns, self.axes(), self.count(keys)?)?;
        self.decode_batch(keys, Sink::Columns(columns))
    }

    /// Writes the key of each point, given as `x0 y0 … x1 y1 …`.
    pub fn encode_points<C: Coordinate>(&self, points: &[C], keys: &mut [u8]) -> Result<(), Error> {
        check_length("coordinates", points.len(), self.count(keys)?.saturating_mul(self.axes()))?;
        self.encode_batch(Source::Interleaved { values: points, axes: self.axes() }, keys)
    }

    /// Writes the point of each key, as `x0 y0 … x1 y1 …`.
    pub fn decode_points<C: Coordinate>(&self, keys: &[u8], points: &mut [C]) -> Result<(), Error> {
        check_length("coordinates", points.len(), self.count(keys)?.saturating_mul(self.axes()))?;
        self.decode_batch(keys, Sink::Interleaved { values: points, axes: self.axes() })
    }

    fn count(&self, keys: &[u8]) -> Result<usize, Error> {
        let count = keys.len().div_ceil(self.key_bytes());
        check_length("key bytes", keys.len(), count * self.key_bytes())?;
        Ok(count)
    }

    fn encode_batch<C: Coordinate>(&self, points: Source<C>, keys: &mut [u8]) -> Result<(), Error> {
        let (length, backend) = (self.key_bytes(), self.backend());
        let done = self.blocks_done(keys.len() / length, |transposer, planes, rows| {
            if !transposer.read_points::<C, 1>(points, &rows, self, planes) {
                return false;
            }
            match self.rule {
                Rule::Hilbert => {
                    kernel::hilbert_encode(backend, &mut planes[..self.key_bits()], self.axes());
                }
                Rule::Morton => {}
            }
            transposer.write_numbers(&mut keys[rows.start * length..rows.end * length], planes);
            true
        });
        let mut point = Vec::new();
        for (row, key) in keys.chunks_exact_mut(length).enumerate().skip(done) {
            point.clear();
            point.extend((0..self.axes()).map(|axis| points.get(row, axis)));
            self.encode(&point, key).map_err(|error| error.in_row(row))?;
        }
        Ok(())
    }

    fn decode_batch<C: Coordinate>(&self, keys: &[u8], mut points: Sink<C>) -> Result<(), Error> {
        check_type::<C>(self.bits())?;
        let (length, backend) = (self.key_bytes(), self.backend());
        let done = self.blocks_done(keys.len() / length, |transposer, planes, rows| {
            transposer.read_numbers(&keys[rows.start * length..rows.end * length], planes);
            let (planes, padding) = planes.split_at_mut(self.key_bits());
            if padding.iter().any(|plane| *plane != [0; _]) {
                return false;
            }
            match self.rule {
                Rule::Hilbert => kernel::hilbert_decode(backend, planes, self.axes()),
                Rule::Morton => {}
            }
            transposer.write_points::<C, 1>(&mut points, &rows, self, planes);
            true
        });
        let mut point = Vec::new();
        for (row, key) in keys.chunks_exact(length).enumerate().skip(done) {
            point.resize(self.axes(), C::truncate(0));
            self.decode(key, &mut point).map_err(|error| error.in_row(row))?;
            for (axis, &coordinate) in point.iter().enumerate() {
                points.set(row, axis, coordinate);
            }
        }
        Ok(())
    }

    /// As `rows_done`, lending a plane for each bit of a key's bytes. The kernels read little-endian
    /// bytes, and cost a whole block however few the rows.
    fn blocks_done(
        &self,
        count: usize,
        mut succeeds: impl FnMut(&mut Transposer, &mut [Plane], Range<usize>) -> bool,
    ) -> usize {
        if cfg!(target_endian = "big") || count < 12 {
            return 0;
        }
        // One spare plane lets the others start on cache lines.
        let plane_count = 8 * self.key_bytes();
        let mut memory = vec![0u8; (plane_count + 1) * size_of::<Plane>()];
        let skipped = memory.as_ptr().addr().wrapping_neg() % size_of::<Plane>();
        let planes = &mut memory[skipped..].as_chunks_mut().0[..plane_count];
        let mut transposer = Transposer::new(self.backend());
        rows_done(count, BLOCK, |rows| succeeds(&mut transposer, planes, rows))
    }
}

impl Places for WideCurve {
    #[inline(always)]
    fn axes(&self) -> usize {
        self.axes()
    }

    #[inline(always)]
    fn bits_on(&self, _: usize) -> usize {
        self.bits() as usize
    }

    #[inline(always)]
    fn plane(&self, axis: usize, level: usize) -> usize {
        level * self.axes() + self.rule.slot(axis, self.axes())
    }
}
