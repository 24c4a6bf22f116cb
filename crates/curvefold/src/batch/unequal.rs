//! Runs the kernels over a batch with unequal bits. The functions are as those of `blocks`.

use super::access::{Sink, Source, Staging, rows_done};
use super::transposer::{Places, Transposer};
use crate::form::Rule;
use crate::kernel::{self, BLOCK, Backend, Layout, Planes};
use crate::number::{Integer, MAX_KEY_BITS};
use crate::widths::{MAX_UNEQUAL_AXES, Widths};

#[inline(never)]
pub(super) fn encode<C: Integer, K: Integer, const GROUP: usize>(
    backend: Backend,
    rule: Rule,
    widths: &Widths,
    points: Source<C>,
    keys: &mut [K],
) -> usize {
    let (count, places) = (keys.len(), Levels::new(rule, widths));
    let (mut keys, mut staged_keys) = (Sink::Columns(&mut [keys]), Staging::UNUSED);
    let (mut transposer, mut planes) = (Transposer::new(backend), Planes::new(backend));
    rows_done(count, BLOCK, |rows| {
        if !transposer.read_points::<C, GROUP>(points, &rows, &places, &mut planes.bits) {
            return false;
        }
        match rule {
            Rule::Hilbert => kernel::unequal_encode(backend, &mut planes.bits, widths),
            Rule::Morton => {}
        }
        let ahead = keys.ahead(0, &rows);
        keys.write(backend, 0, rows, &mut staged_keys, |[keys]| {
            planes.write(keys, ahead, Layout::whole(widths.total() as usize));
        });
        true
    })
}

#[inline(never)]
pub(super) fn decode<K: Integer, C: Integer, const GROUP: usize>(
    backend: Backend,
    rule: Rule,
    widths: &Widths,
    keys: &[K],
    points: &mut Sink<C>,
) -> usize {
    let (count, places) = (keys.len(), Levels::new(rule, widths));
    let (keys, mut staged_keys) = (Source::Columns(&[keys]), Staging::UNUSED);
    let (mut transposer, mut planes) = (Transposer::new(backend), Planes::new(backend));
    let layout = Layout::whole(widths.total() as usize);
    rows_done(count, BLOCK, |rows| {
        let ahead = keys.ahead(0, &rows);
        let [keys] = keys.read(backend, 0, rows.clone(), &mut staged_keys);
        if !planes.read(keys, ahead, layout, layout.bits.min(K::VALUE_BITS as usize)) {
            return false;
        }
        match rule {
            Rule::Hilbert => kernel::unequal_decode(backend, &mut planes.bits, widths),
            Rule::Morton => {}
        }
        transposer.write_points::<C, GROUP>(points, &rows, &places, &planes.bits);
        true
    })
}

/// Planes level by level, from the lowest, with none for an axis that lacks the level.
struct Levels<'a> {
    widths: &'a Widths,
    /// The plane of each bit of each axis, one axis after the other.
    planes: [u8; MAX_KEY_BITS],
    /// Where each axis starts in `planes`.
    starts: [usize; MAX_UNEQUAL_AXES],
}

impl<'a> Levels<'a> {
    fn new(rule: Rule, widths: &'a Widths) -> Self {
        let order = &mut [0; MAX_UNEQUAL_AXES][..widths.axes()];
        for axis in 0..widths.axes() {
            // Morton's planes are then the key, and Hilbert's are as its circuit takes them.
            order[match rule {
                Rule::Hilbert => widths.rank(axis),
                Rule::Morton => axis,
            }] = axis;
        }
        let starts = core::array::from_fn(|axis| widths.before(axis) as usize);
        let (mut planes, mut next) = ([0; _], 0);
        for level in 0..widths.widest() {
            for &axis in order.iter().filter(|&&axis| widths.on(axis) > level) {
                planes[starts[axis] + level as usize] = next;
                next += 1;
            }
        }
        Self { widths, planes, starts }
    }
}

impl Places for Levels<'_> {
    #[inline(always)]
    fn axes(&self) -> usize {
        self.widths.axes()
    }

    #[inline(always)]
    fn bits_on(&self, axis: usize) -> usize {
        self.widths.on(axis) as usize
    }

    #[inline(always)]
    fn plane(&self, axis: usize, level: usize) -> usize {
        self.planes[self.starts[axis] + level].into()
    }
}
