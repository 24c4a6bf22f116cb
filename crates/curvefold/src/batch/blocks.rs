//! Runs the kernels over a batch with equal bits, block by block.
//!
//! Columns are fetched `GROUP` at a time: all at once for two and three axes, and else singly. The
//! kernels only notice that a block holds a bad value, so each function returns the number of rows
//! before the first such block, and the caller goes on from there a point at a time.

use core::array;

use super::access::{RUN, Sink, Source, Staging, rows_done};
use crate::curve::Curve;
use crate::form::Rule;
use crate::kernel::{self, BLOCK, Layout, Pairs, Planes};
use crate::number::{Integer, largest};

#[inline(never)]
pub(super) fn encode<C: Integer, K: Integer, const GROUP: usize>(
    curve: &Curve,
    rule: Rule,
    points: Source<C>,
    keys: &mut [K],
) -> usize {
    let (backend, count) = (curve.backend(), keys.len());
    let valid_bits = curve.bits().min(C::VALUE_BITS);
    let mut keys = Sink::Columns(&mut [keys]);
    let (mut staged_points, mut staged_keys) = (Staging::<C, GROUP>::UNUSED, Staging::UNUSED);

    let levels = (8 * size_of::<C>()).min(4 * size_of::<K>());
    let (interleaves, stream) = match rule {
        Rule::Hilbert if GROUP == 2 => (false, backend.stream(2 * curve.bits() as usize > levels)),
        Rule::Hilbert => (false, None),
        Rule::Morton => (kernel::has_shortcut(GROUP, size_of::<C>(), size_of::<K>()), None),
    };

    if interleaves {
        let forbidden = bits_beyond::<C>(valid_bits);
        return rows_done(count, points.longest_run(), |rows| {
            let columns = points.read(backend, 0, rows.clone(), &mut staged_points);
            keys.write(backend, 0, rows, &mut staged_keys, |[keys]| {
                kernel::interleave(backend, &columns, keys) & forbidden == 0
            })
        });
    }

    if let Some(stream) = stream {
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

    let (axes, key_bits) = (curve.axes(), curve.key_bits() as usize);
    let (mut planes, valid_bits) = (Planes::new(backend), valid_bits as usize);
    rows_done(count, BLOCK, |rows| {
        let is_valid = match points.whole_points(&rows) {
            Some(whole) => {
                planes.read(whole, points.ahead(0, &rows), point_layout(curve, rule), valid_bits)
            }
            None => (0..axes).step_by(GROUP).all(|first| {
                let columns = points.read(backend, first, rows.clone(), &mut staged_points);
                (first..).zip(columns).all(|(axis, column)| {
                    let ahead = points.ahead(axis, &rows);
                    planes.read(column, ahead, axis_layout(curve, rule, axis), valid_bits)
                })
            }),
        };
        if !is_valid {
            return false;
        }
        match rule {
            Rule::Hilbert => kernel::hilbert_encode(backend, &mut planes.bits[..key_bits], axes),
            Rule::Morton => {}
        }
        let ahead = keys.ahead(0, &rows);
        keys.write(backend, 0, rows, &mut staged_keys, |[keys]| {
            planes.write(keys, ahead, Layout::whole(key_bits));
        });
        true
    })
}

#[inline(never)]
pub(super) fn decode<K: Integer, C: Integer, const GROUP: usize>(
    curve: &Curve,
    rule: Rule,
    keys: &[K],
    points: &mut Sink<C>,
) -> usize {
    let (backend, count) = (curve.backend(), keys.len());
    let valid_bits = curve.key_bits().min(K::VALUE_BITS);
    let keys = Source::Columns(&[keys]);
    let (mut staged_points, mut staged_keys) = (Staging::<C, GROUP>::UNUSED, Staging::UNUSED);

    // The shortcut gives Morton's points, and digits from which those of the 2D Hilbert curve follow.
    let (deinterleaves, hilbert) = match rule {
        Rule::Hilbert => (GROUP == 2, true),
        Rule::Morton => (true, false),
    };
    if deinterleaves && kernel::has_shortcut(GROUP, size_of::<C>(), size_of::<K>()) {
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

    let (axes, key_bits) = (curve.axes(), curve.key_bits() as usize);
    let mut planes = Planes::new(backend);
    rows_done(count, BLOCK, |rows| {
        let ahead = keys.ahead(0, &rows);
        let [keys] = keys.read(backend, 0, rows.clone(), &mut staged_keys);
        if !planes.read(keys, ahead, Layout::whole(key_bits), valid_bits as usize) {
            return false;
        }
        match rule {
            Rule::Hilbert => kernel::hilbert_decode(backend, &mut planes.bits[..key_bits], axes),
            Rule::Morton => {}
        }
        let ahead = points.ahead(0, &rows);
        if let Some(whole) = points.whole_points(&rows) {
            planes.write(whole, ahead, point_layout(curve, rule));
            return true;
        }
        for first in (0..axes).step_by(GROUP) {
            let ahead: [_; GROUP] = array::from_fn(|i| points.ahead(first + i, &rows));
            points.write(backend, first, rows.clone(), &mut staged_points, |columns| {
                for (axis, column) in (first..).zip(columns) {
                    planes.write(column, ahead[axis - first], axis_layout(curve, rule, axis));
                }
            });
        }
        true
    })
}

/// The bits from `bits` up, in each `T` of a 64-bit word.
fn bits_beyond<T>(bits: u32) -> u64 {
    let lowest_bits = u128::from(u64::MAX) / largest(8 * size_of::<T>() as u32);
    !(lowest_bits * largest(bits)) as u64
}

fn axis_layout(curve: &Curve, rule: Rule, axis: usize) -> Layout {
    Layout { first: rule.slot(axis, curve.axes()), fields: 1, ..point_layout(curve, rule) }
}

fn point_layout(curve: &Curve, rule: Rule) -> Layout {
    let (axes, bits, first) = (curve.axes(), curve.bits() as usize, rule.slot(0, curve.axes()));
    Layout { first, stride: axes, bits, fields: axes, step: if first == 0 { 1 } else { -1 } }
}
