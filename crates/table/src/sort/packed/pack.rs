//! Turns batches into packed rows, grouped by bucket.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{BooleanBuffer, Buffer, ScalarBuffer};
use arrow_schema::{DataType, Fields};
use curvefold::internal::prefetch;
use curvefold_base::Result;
use curvefold_order::size;
use memmap2::MmapMut;

use super::layout::{Layout, Packing};
use super::nested::Serializer;
use crate::bytes::{SHORT, SLACK, append, are_short, overwrite, touch};

/// A batch as words and tails. It keeps none of the pages that its strings were views of.
pub struct Flattened {
    words: Vec<Words>,
    /// The words that are lengths.
    lengths: Vec<usize>,
    tails: Vec<u8>,
    /// Where each row's tail starts, and where the last one ends.
    tail_edges: Vec<usize>,
    buckets: Vec<u32>,
    /// What a row takes in arrays, but for its tail.
    row_bytes: usize,
}

/// One word of each row, as integers of `width` bytes. They are all 0 if the width is.
#[derive(Default)]
struct Words {
    bytes: Buffer,
    width: usize,
    first: u64,
    /// The bits in which some differ from the first.
    differing: u64,
}

enum Strings<'a> {
    Offsets(&'a [i64], &'a [u8]),
    /// The views, also as bytes, and the buffers that they point into.
    Views(&'a [u128], &'a [u8], &'a [Buffer]),
    Nested(Serializer),
}

/// Calls a function that is generic over the width of some [`Words`], unless that is 0.
macro_rules! for_width {
    ($width:expr, $function:ident $arguments:tt) => {
        match $width {
            0 => Default::default(),
            1 => $function::<1> $arguments,
            2 => $function::<2> $arguments,
            4 => $function::<4> $arguments,
            _ => $function::<8> $arguments,
        }
    };
}

#[inline(always)]
fn widen<const WIDTH: usize>(integer: &[u8; WIDTH]) -> u64 {
    let (mut word, is_little) = ([0; 8], cfg!(target_endian = "little"));
    word[if is_little { 0 } else { 8 - WIDTH }..][..WIDTH].copy_from_slice(integer);
    u64::from_ne_bytes(word)
}

impl Words {
    fn new(bytes: Buffer, width: usize) -> Self {
        fn spread<const WIDTH: usize>(bytes: &[u8]) -> (u64, u64) {
            let words = || bytes.as_chunks::<WIDTH>().0.iter().map(widen);
            let first = words().next().unwrap_or(0);
            (first, words().fold(0, |differing, word| differing | word ^ first))
        }
        let (first, differing) = for_width!(width, spread(&bytes));
        Self { bytes, width, first, differing }
    }

    fn of_bits(bits: &BooleanBuffer) -> Self {
        Self::new(Vec::from_iter(bits.iter().map(u8::from)).into(), 1)
    }

    /// Writes each of some rows' words at the start of its `stride` bytes, and spoils 8 at most.
    fn write(&self, rows: Range<usize>, out: &mut [u8], stride: usize) {
        fn write<const WIDTH: usize>(bytes: &[u8], out: &mut [u8], stride: usize) {
            for (row, word) in bytes.as_chunks::<WIDTH>().0.iter().enumerate() {
                out[row * stride..][..8].copy_from_slice(&widen(word).to_le_bytes());
            }
        }
        if self.width == 0 {
            out.chunks_mut(stride).take(rows.len()).for_each(|row| row[..8].fill(0));
        }
        let (bytes, later) =
            self.bytes[rows.start * self.width..].split_at(rows.len() * self.width);
        // There may be too many columns for the CPU to see that each is read in order.
        touch(&later[..later.len().min(bytes.len())]);
        for_width!(self.width, write(bytes, out, stride))
    }
}

impl<'a> Strings<'a> {
    fn new(array: &'a ArrayRef) -> Self {
        let viewed = |views: &'a ScalarBuffer<u128>, all| Self::Views(views, views.inner(), all);
        match array.data_type() {
            DataType::Utf8View => {
                viewed(array.as_string_view().views(), array.as_string_view().data_buffers())
            }
            DataType::BinaryView => {
                viewed(array.as_binary_view().views(), array.as_binary_view().data_buffers())
            }
            DataType::LargeUtf8 => {
                Self::Offsets(array.as_string::<i64>().offsets(), array.as_string::<i64>().values())
            }
            _ => {
                Self::Offsets(array.as_binary::<i64>().offsets(), array.as_binary::<i64>().values())
            }
        }
    }

    #[inline(always)]
    fn append(&self, row: usize, tails: &mut Vec<u8>) {
        /// A view is a length and then this many bytes at most, or else a prefix, a buffer's
        /// number and an offset. Each of those has 32 bits.
        const INLINE: usize = 12;
        match *self {
            Self::Offsets(offsets, bytes) => {
                let start = offsets[row] as usize;
                append(tails, &bytes[start..], offsets[row + 1] as usize - start);
            }
            Self::Views(views, inline, buffers) => {
                let part = |number: u32| (views[row] >> (32 * number)) as u32 as usize;
                let source = match part(0) {
                    ..=INLINE => &inline[16 * row + 4..],
                    _ => &buffers[part(2)][part(3)..],
                };
                append(tails, source, part(0));
            }
            Self::Nested(ref serializer) => serializer.write(row..row + 1, tails),
        }
    }
}

impl Flattened {
    /// The `columns` have the working types of `fields`, but strings may be views.
    pub fn new(
        fields: &Fields,
        columns: &[ArrayRef],
        keys: &ScalarBuffer<u64>,
        buckets: Vec<u32>,
    ) -> Result<Self> {
        let rows = keys.len();
        let mut flat = Self {
            words: Vec::new(),
            lengths: Vec::new(),
            tails: Vec::new(),
            tail_edges: vec![0; rows + 1],
            buckets,
            row_bytes: size_of::<u64>(),
        };
        let mut strings = Vec::new();
        flat.add_columns(fields, columns, &mut strings)?;
        flat.words.push(Words::new(keys.inner().clone(), size_of::<u64>()));

        let mut lengths = Vec::from_iter(strings.iter().map(|_| vec![0u64; rows]));
        let mut tails = std::mem::take(&mut flat.tails);
        for (row, edge) in flat.tail_edges[1..].iter_mut().enumerate() {
            for (strings, lengths) in strings.iter().zip(&mut lengths) {
                let start = tails.len();
                strings.append(row, &mut tails);
                lengths[row] = (tails.len() - start) as u64;
            }
            *edge = tails.len();
        }
        flat.tails = tails;
        for (&word, lengths) in flat.lengths.iter().zip(lengths) {
            flat.words[word] = Words::new(lengths.into(), size_of::<u64>());
        }
        Ok(flat)
    }

    /// Leaves the lengths to be filled in, and makes room for the tails.
    fn add_columns<'a>(
        &mut self,
        fields: &Fields,
        columns: &'a [ArrayRef],
        strings: &mut Vec<Strings<'a>>,
    ) -> Result<()> {
        for (field, array) in fields.iter().zip(columns) {
            let (rows, nulls) = (array.len(), array.nulls().filter(|nulls| nulls.null_count() > 0));
            self.words.push(nulls.map(|valid| Words::of_bits(&!valid.inner())).unwrap_or_default());
            let source = match Packing::of(field.data_type()) {
                Packing::Number(width) => {
                    let data = array.to_data();
                    let bytes = data.buffers()[0].slice(data.offset() * width);
                    self.add_words(Words::new(bytes.slice_with_length(0, rows * width), width));
                    continue;
                }
                Packing::Boolean => {
                    self.add_words(Words::of_bits(array.as_boolean().values()));
                    continue;
                }
                Packing::Struct(members) => {
                    self.add_columns(members, array.as_struct().columns(), strings)?;
                    continue;
                }
                Packing::String => Strings::new(array),
                Packing::Nested => Strings::Nested(Serializer::new(array)?),
            };
            // A string's offset is not in the tail, and a nested value's flags are.
            let bytes = match source {
                Strings::Nested(_) => size::of_values(array, 0..rows) + 2 * rows,
                _ => size::of_values(array, 0..rows) - size_of::<u64>() * rows,
            };
            self.tails = Vec::with_capacity(self.tails.capacity().max(SLACK) + bytes);
            self.lengths.push(self.words.len());
            self.add_words(Words { width: size_of::<u64>(), ..Words::default() });
            strings.push(source);
        }
        Ok(())
    }

    fn add_words(&mut self, words: Words) {
        self.row_bytes += words.width;
        self.words.push(words);
    }

    pub fn rows(&self) -> usize {
        self.buckets.len()
    }

    /// The memory that it holds for its columns.
    pub fn bytes(&self) -> usize {
        let words = self.words.iter().map(|words| size_of::<Words>() + words.bytes.len());
        words.sum::<usize>() + self.tails.capacity()
    }
}

/// Packed rows, grouped by bucket and otherwise in their order.
pub struct PackedChunk {
    pub layout: Layout,
    pub bytes: MmapMut,
    /// Those of the buckets that have rows here.
    pub runs: Vec<Run>,
}

pub struct Run {
    pub bucket: usize,
    pub rows: usize,
    /// It ends with [`SLACK`].
    pub range: Range<usize>,
    /// What the rows take as arrays.
    pub array_bytes: usize,
}

/// There must be a batch, and no empty one. Each is freed as soon as it is packed.
pub fn pack(batches: Vec<Flattened>, buckets: usize) -> Result<PackedChunk> {
    let first = &batches[0];
    let spread = |(word, example): (usize, &Words)| {
        let words = batches.iter().map(|batch| &batch.words[word]);
        (example.first, words.fold(0, |all, own| all | own.differing | own.first ^ example.first))
    };
    let layout = Layout::new(first.words.iter().enumerate().map(spread), first.lengths.clone());

    let mut sizes = vec![(0, 0); buckets];
    for batch in &batches {
        for (&bucket, tail) in batch.buckets.iter().zip(batch.tail_edges.windows(2)) {
            let (rows, tails) = &mut sizes[bucket as usize];
            (*rows, *tails) = (*rows + 1, *tails + tail[1] - tail[0]);
        }
    }
    let (mut runs, mut cursors, mut end) = (Vec::new(), vec![0; buckets], 0);
    for (bucket, (rows, tails)) in sizes.into_iter().enumerate().filter(|(_, size)| size.0 > 0) {
        let range = end..end + rows * layout.tail + tails + SLACK;
        (cursors[bucket], end) = (range.start, range.end);
        runs.push(Run { bucket, rows, range, array_bytes: rows * first.row_bytes + tails });
    }

    let mut bytes = MmapMut::map_anon(end)?;
    // It spares nearly all page faults, and is only advice.
    #[cfg(target_os = "linux")]
    let _ = bytes.advise(memmap2::Advice::HugePage);
    for batch in batches {
        match are_short(batch.tails.len(), batch.rows()) {
            true => scatter::<SHORT>(&batch, &layout, &mut cursors, &mut bytes),
            false => scatter::<SLACK>(&batch, &layout, &mut cursors, &mut bytes),
        }
    }
    Ok(PackedChunk { layout, bytes, runs })
}

/// Words are written column by column for a block of rows that stays in the first cache.
fn scatter<const TAIL: usize>(
    batch: &Flattened,
    layout: &Layout,
    cursors: &mut [usize],
    out: &mut [u8],
) {
    const BLOCK_BYTES: usize = 16 << 10;
    let stride = layout.tail + size_of::<u64>();
    let block_rows = (BLOCK_BYTES / stride).max(64).min(batch.rows());
    let mut block = vec![0; block_rows * stride + SLACK];
    let stored = layout.words.iter().zip(&batch.words).filter(|(word, _)| word.mask != 0);
    let stored = Vec::from_iter(stored.map(|(word, words)| (word.offset, words)));
    for start in (0..batch.rows()).step_by(block_rows) {
        let rows = start..batch.rows().min(start + block_rows);
        for &(offset, words) in &stored {
            words.write(rows.clone(), &mut block[offset..], stride);
        }
        let tails = batch.tail_edges[start..].windows(2);
        for (row, (&bucket, tail)) in batch.buckets[rows].iter().zip(tails).enumerate() {
            let (cursor, length) = (&mut cursors[bucket as usize], tail[1] - tail[0]);
            let target = &mut out[*cursor..];
            // There are too many buckets for the CPU to see that each is written in order.
            prefetch(target, layout.tail + length + 2 * SLACK);
            overwrite::<SLACK>(target, &block[row * stride..], layout.tail);
            if length > 0 {
                overwrite::<TAIL>(&mut target[layout.tail..], &batch.tails[tail[0]..], length);
            }
            *cursor += layout.tail + length;
        }
    }
}
