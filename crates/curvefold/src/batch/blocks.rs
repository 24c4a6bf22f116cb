//! Runs the kernels over a batch, block by block.
//!
//! Columns are fetched `GROUP` at a time: all at once for two and three axes, and else singly. The
//! kernels only notice that a block holds a bad value, so each function returns the number of rows
//! before the first such block, and the caller goes on from there a point at a time.

use core::array;
use core::ops::Range;

use super::access::{RUN, Sink, Source, Staging};
use crate::curve::Curve;
use crate::kernel::{self, BLOCK, Layout, Pairs, Planes};
use crate::kind::CurveKind;
use crate::number::{Integer, largest};

pub(super) fn encode<C: Integer, K: Integer, const GROUP: usize>(
    curve: &Curve,
    points: Source<C>,
    keys: &mut [K],
) -> usize {
    let (backend, count) = (curve.backend(), keys.len());
    let valid_bits = curve.bits().min(C::VALUE_BITS);
    let mut keys = Sink::Columns(&mut [keys]);
    let (mut staged_points, mut staged_keys) = (Staging::<C, GROUP>::UNUSED, Staging::UNUSED);

    if curve.kind == CurveKind::Morton
        && kernel::has_shortcut(GROUP, size_of::<C>(), size_of::<K>())
    {
        let forbidden = bits_beyond::<C>(valid_bits);
        return rows_done(count, points.longest_run(), |rows| {
            let columns = points.read(backend, 0, rows.clone(), &mut staged_points);
            keys.write(backend, 0, rows, &mut staged_keys, |[keys]| {
                kernel::interleave(backend, &columns, keys) & forbidden == 0
            })
        });
    }

    let levels = (8 * size_of::<C>()).min(4 * size_of::<K>());
    if GROUP == 2
        && curve.kind == CurveKind::Hilbert
        && let Some(stream) = backend.stream(2 * curve.bits() as usize > levels)
    {
        let (forbidden, sizes) = (bits_beyond::<C>(valid_bits), [size_of::<C>(), size_of::<K>()]);
        let mut staged_pairs = Staging::<C, 2>::UNUSED;
        return rows_done(count, RUN, |rows| {
            let pairs = match points.whole_points(&rows) {
                Some(points) => Pairs::Interleaved(points),
                None => Pairs::Columns(points.read(backend, 0, rows.clone(), &mut staged_pairs)),
            };
            keys.write(backend, 0, rows, &mut staged_keys, |[keys]| {
                stream(pairs, keys, sizes, curve.bits(), forbidden)
            })
        });
    }

    let (mut planes, valid_bits) = (Planes::new(backend), valid_bits as usize);
    rows_done(count, BLOCK, |rows| {
        let is_valid = match points.whole_points(&rows) {
            Some(whole) => {
                planes.read(whole, points.ahead(0, &rows), point_layout(curve), valid_bits)
            }
            None => (0..curve.axes()).step_by(GROUP).all(|first| {
                let columns = points.read(backend, first, rows.clone(), &mut staged_points);
                (first..).zip(columns).all(|(axis, column)| {
                    let ahead = points.ahead(axis, &rows);
                    planes.read(column, ahead, axis_layout(curve, axis), valid_bits)
                })
            }),
        };
        if !is_valid {
            return false;
        }
        if curve.kind == CurveKind::Hilbert {
            planes.hilbert_encode(curve.axes(), curve.bits() as usize);
        }
        let ahead = keys.ahead(0, &rows);
        keys.write(backend, 0, rows, &mut staged_keys, |[keys]| {
            planes.write(keys, ahead, key_layout(curve));
        });
        true
    })
}

pub(super) fn decode<K: Integer, C: Integer, const GROUP: usize>(
    curve: &Curve,
    keys: &[K],
    points: &mut Sink<C>,
) -> usize {
    let (backend, count) = (curve.backend(), keys.len());
    let valid_bits = curve.key_bits().min(K::VALUE_BITS);
    let keys = Source::Columns(&[keys]);
    let (mut staged_points, mut staged_keys) = (Staging::<C, GROUP>::UNUSED, Staging::UNUSED);

    let hilbert = curve.kind == CurveKind::Hilbert;
    if (!hilbert || GROUP == 2) && kernel::has_shortcut(GROUP, size_of::<C>(), size_of::<K>()) {
        let forbidden = bits_beyond::<K>(valid_bits);
        return rows_done(count, points.longest_run(), |rows| {
            let ahead = [keys.ahead(0, &rows), points.ahead(0, &rows), points.ahead(1, &rows)];
            let [keys] = keys.read(backend, 0, rows.clone(), &mut staged_keys);
            let decode = |mut columns: [&mut [u8]; GROUP], whole: Option<&mut [u8]>| {
                let seen = kernel::deinterleave(backend, keys, &mut columns);
                if hilbert && let [low, high] = &mut columns[..] {
                    let (width, bits) = (size_of::<C>(), curve.bits());
                    kernel::digits_to_points(backend, [low, high], whole, ahead, width, bits);
                }
                seen & forbidden == 0
            };
            if hilbert && let Some(whole) = points.whole_points(&rows) {
                return decode(staged_points.bytes(), Some(whole));
            }
            points.write(backend, 0, rows, &mut staged_points, |columns| decode(columns, None))
        });
    }

    let mut planes = Planes::new(backend);
    rows_done(count, BLOCK, |rows| {
        let ahead = keys.ahead(0, &rows);
        let [keys] = keys.read(backend, 0, rows.clone(), &mut staged_keys);
        if !planes.read(keys, ahead, key_layout(curve), valid_bits as usize) {
            return false;
        }
        if hilbert {
            planes.hilbert_decode(curve.axes(), curve.bits() as usize);
        }
        let ahead = points.ahead(0, &rows);
        if let Some(whole) = points.whole_points(&rows) {
            planes.write(whole, ahead, point_layout(curve));
            return true;
        }
        for first in (0..curve.axes()).step_by(GROUP) {
            let ahead: [_; GROUP] = array::from_fn(|i| points.ahead(first + i, &rows));
            points.write(backend, first, rows.clone(), &mut staged_points, |columns| {
                for (axis, column) in (first..).zip(columns) {
                    planes.write(column, ahead[axis - first], axis_layout(curve, axis));
                }
            });
        }
        true
    })
}

/// Offers `run` rows at a time while that many are left, and then a block at a time.
#[inline(always)]
fn rows_done(count: usize, run: usize, mut succeeds: impl FnMut(Range<usize>) -> bool) -> usize {
    let mut done = 0;
    while done < count {
        let rows = if count - done >= run { run } else { BLOCK.min(count - done) };
        if !succeeds(done..done + rows) {
            break;
        }
        done += rows;
    }
    done
}

/// The bits from `bits` up, in each `T` of a 64-bit word.
fn bits_beyond<T>(bits: u32) -> u64 {
    let lowest_bits = u128::from(u64::MAX) / largest(8 * size_of::<T>() as u32);
    !(lowest_bits * largest(bits)) as u64
}

fn axis_layout(curve: &Curve, axis: usize) -> Layout {
    Layout { first: curve.slot(axis), fields: 1, ..point_layout(curve) }
}

fn point_layout(curve: &Curve) -> Layout {
    let (axes, bits, first) = (curve.axes(), curve.bits() as usize, curve.slot(0));
    Layout { first, stride: axes, bits, fields: axes, step: if first == 0 { 1 } else { -1 } }
}

fn key_layout(curve: &Curve) -> Layout {
    Layout { first: 0, stride: 1, bits: curve.key_bits() as usize, fields: 1, step: 0 }
}
