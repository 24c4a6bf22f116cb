//! Moves a block of points or keys into bit planes and back, where one `Layout` cannot say which
//! plane each bit has. It transposes up to 128 bits at a time, and copies those planes to their places.

use core::ops::Range;

use super::access::{Sink, Source, Staging};
use super::pieces::{self, PIECE, Pieces};
use crate::kernel::{Ahead, BLOCK, Backend, Layout, Plane, Planes};
use crate::number::Integer;

/// Where the bits of a point go.
pub(super) trait Places {
    fn axes(&self) -> usize;
    fn bits_on(&self, axis: usize) -> usize;
    fn plane(&self, axis: usize, level: usize) -> usize;
}

pub(super) struct Transposer {
    backend: Backend,
    staged: Planes,
    pieces: Pieces,
}

impl Transposer {
    #[inline(always)]
    pub(super) fn new(backend: Backend) -> Self {
        Self { backend, staged: Planes::new(backend), pieces: Pieces::ZERO }
    }

    /// Returns whether every coordinate fits its axis. Columns are fetched `GROUP` at a time.
    #[inline(never)]
    pub(super) fn read_points<C: Integer, const GROUP: usize>(
        &mut self,
        points: Source<C>,
        rows: &Range<usize>,
        places: &impl Places,
        planes: &mut [Plane],
    ) -> bool {
        if let Source::Interleaved { values, axes } = points
            && GROUP == 1
        {
            let block = C::bytes(&values[rows.start * axes..rows.end * axes]);
            let row_bytes = axes * size_of::<C>();
            return pieces::starts(row_bytes).all(|start| {
                let (axes, layout) = fields::<C>(places, start / size_of::<C>(), PIECE);
                let pieces = self.pieces.gather(block, row_bytes, start);
                let valid_bits = layout.bits.min(C::VALUE_BITS as usize);
                self.staged.read(pieces, next_block(block, start), layout, valid_bits)
                    && self.deal(axes, layout.bits, places, planes)
            });
        }
        (0..places.axes()).step_by(GROUP).all(|first| {
            // A new one, as another axis's values may be too large to pad a short block with.
            let mut staging = Staging::<C, GROUP>::UNUSED;
            let columns = points.read(self.backend, first, rows.clone(), &mut staging);
            (first..).zip(columns).all(|(axis, column)| {
                let (axes, layout) = fields::<C>(places, axis, size_of::<C>());
                let valid_bits = layout.bits.min(C::VALUE_BITS as usize);
                self.staged.read(column, points.ahead(axis, rows), layout, valid_bits)
                    && self.deal(axes, layout.bits, places, planes)
            })
        })
    }

    /// `C` must hold every coordinate.
    #[inline(never)]
    pub(super) fn write_points<C: Integer, const GROUP: usize>(
        &mut self,
        points: &mut Sink<C>,
        rows: &Range<usize>,
        places: &impl Places,
        planes: &[Plane],
    ) {
        if let Sink::Interleaved { values, axes } = points
            && GROUP == 1
        {
            let block = C::bytes_mut(&mut values[rows.start * *axes..rows.end * *axes]);
            let row_bytes = *axes * size_of::<C>();
            for start in pieces::starts(row_bytes) {
                let (axes, layout) = fields::<C>(places, start / size_of::<C>(), PIECE);
                self.collect(axes, layout.bits, places, planes);
                self.staged.write(self.pieces.bytes(), next_block(block, start), layout);
                self.pieces.scatter(block, row_bytes, start);
            }
            return;
        }
        let mut staging = Staging::<C, GROUP>::UNUSED;
        for first in (0..places.axes()).step_by(GROUP) {
            let ahead: [_; GROUP] = core::array::from_fn(|i| points.ahead(first + i, rows));
            points.write(self.backend, first, rows.clone(), &mut staging, |columns| {
                for (axis, column) in (first..).zip(columns) {
                    let (axes, layout) = fields::<C>(places, axis, size_of::<C>());
                    self.collect(axes, layout.bits, places, planes);
                    self.staged.write(column, ahead[axis - first], layout);
                }
            });
        }
    }

    /// Reads big-endian numbers, with a byte for each eight planes.
    pub(super) fn read_numbers(&mut self, numbers: &[u8], planes: &mut [Plane]) {
        let bytes = planes.as_chunks_mut::<8>().0;
        let length = bytes.len();
        for start in pieces::starts(length) {
            let layout = Layout::whole(8 * PIECE.min(length - start));
            let pieces = self.pieces.gather(numbers, length, start);
            self.staged.read(pieces, next_block(numbers, start), layout, 8 * PIECE);
            for (to, from) in bytes.iter_mut().rev().skip(start).zip(self.staged.bits.as_chunks().0)
            {
                *to = *from;
            }
        }
    }

    /// The inverse of `read_numbers`.
    pub(super) fn write_numbers(&mut self, numbers: &mut [u8], planes: &[Plane]) {
        let bytes = planes.as_chunks::<8>().0;
        let length = bytes.len();
        for start in pieces::starts(length) {
            let staged = self.staged.bits.as_chunks_mut().0;
            for (to, from) in staged.iter_mut().zip(bytes.iter().rev().skip(start)) {
                *to = *from;
            }
            let layout = Layout::whole(8 * PIECE.min(length - start));
            self.staged.write(self.pieces.bytes(), next_block(numbers, start), layout);
            self.pieces.scatter(numbers, length, start);
        }
    }

    /// Copies `bits` staged planes for each of `axes` to their places. Returns whether those that
    /// have no place are zero.
    #[inline(never)]
    fn deal(
        &self,
        axes: Range<usize>,
        bits: usize,
        places: &impl Places,
        to: &mut [Plane],
    ) -> bool {
        self.backend.vectorize(
            #[inline(always)]
            || {
                let mut excess = [0; size_of::<Plane>()];
                for (axis, staged) in axes.zip(self.staged.bits.chunks_exact(bits)) {
                    let (used, unused) = staged.split_at(bits.min(places.bits_on(axis)));
                    for (level, plane) in used.iter().enumerate() {
                        to[places.plane(axis, level)] = *plane;
                    }
                    for level in bits..places.bits_on(axis) {
                        to[places.plane(axis, level)] = [0; _];
                    }
                    for plane in unused {
                        excess.iter_mut().zip(plane).for_each(|(seen, byte)| *seen |= byte);
                    }
                }
                excess == [0; _]
            },
        )
    }

    /// The inverse of `deal`.
    #[inline(never)]
    fn collect(&mut self, axes: Range<usize>, bits: usize, places: &impl Places, from: &[Plane]) {
        self.backend.vectorize(
            #[inline(always)]
            || {
                for (axis, staged) in axes.zip(self.staged.bits.chunks_exact_mut(bits)) {
                    let (used, unused) = staged.split_at_mut(places.bits_on(axis));
                    for (level, plane) in used.iter_mut().enumerate() {
                        *plane = from[places.plane(axis, level)];
                    }
                    unused.fill([0; _]);
                }
            },
        );
    }
}

/// The axes from `first` on that lie in an integer of so many `bytes`, and a layout that stages one
/// after the other, each as wide as the widest.
fn fields<C>(places: &impl Places, first: usize, bytes: usize) -> (Range<usize>, Layout) {
    let fields = bytes / size_of::<C>();
    let axes = first..places.axes().min(first + fields);
    let widest = axes.clone().map(|axis| places.bits_on(axis)).fold(1, usize::max);
    let bits = widest.min(8 * size_of::<C>());
    (axes, Layout { first: 0, stride: 1, bits, fields, step: bits as isize })
}

/// A piece's share of the memory that follows a block.
fn next_block(block: &[u8], start: usize) -> Ahead {
    Ahead::of(block, block.len() + start * BLOCK)
}
