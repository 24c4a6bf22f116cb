//! Turns packed rows into arrays, in any order.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, LargeBinaryArray, LargeStringArray, RecordBatch, UInt64Array,
    make_array,
};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, SchemaRef};
use curvefold_base::Result;

use super::layout::{Layout, Packing, Word};
use super::nested::Deserializer;
use crate::bytes::{SHORT, SLACK, append_by, are_short, touch};

/// Runs of packed rows, numbered together.
pub struct PackedRows<'a> {
    runs: Vec<(&'a Layout, &'a [u8])>,
    /// Each row's run, and where it starts in it. A chunk is far smaller than 4 GiB.
    places: Vec<(u32, u32)>,
    /// For each word that is a length, its sum.
    string_bytes: Vec<usize>,
    pub keys: ScalarBuffer<u64>,
}

struct Row<'a> {
    words: &'a [Word],
    bytes: &'a [u8],
    /// What is left of the tail, and all after it.
    tail: &'a [u8],
}

/// Collects one word of each row, and the string whose length it is.
enum Collector {
    Unwanted,
    UnwantedString,
    Bits8(Vec<u8>),
    Bits16(Vec<u16>),
    Bits32(Vec<u32>),
    Bits64(Vec<u64>),
    Strings { offsets: Vec<i64>, bytes: Vec<u8> },
    Nested(Box<Deserializer>),
}

impl<'a> PackedRows<'a> {
    /// Each run is a layout, a number of rows, and their bytes. There must be one.
    pub fn new(runs: &[(&'a Layout, usize, &'a [u8])]) -> Self {
        let rows = runs.iter().map(|run| run.1).sum();
        let (mut places, mut keys) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        let mut sums = vec![0; runs[0].0.lengths.len()];
        for (run, &(layout, rows, bytes)) in (0..).zip(runs) {
            let lengths = Vec::from_iter(layout.lengths.iter().map(|&word| layout.words[word]));
            let (key, mut start) = (layout.words[layout.words.len() - 1], 0);
            for _ in 0..rows {
                let row = &bytes[start..];
                places.push((run, start as u32));
                keys.push(key.read(row));
                start += layout.tail;
                for (word, sum) in lengths.iter().zip(&mut sums) {
                    // Unless it varies, the next row need not wait for this one to be read.
                    let length = if word.mask == 0 { word.shared } else { word.read(row) } as usize;
                    (start, *sum) = (start + length, *sum + length);
                }
            }
        }
        let mut string_bytes = vec![0; runs[0].0.words.len()];
        runs[0].0.lengths.iter().zip(sums).for_each(|(&word, sum)| string_bytes[word] = sum);
        let runs = runs.iter().map(|&(layout, _, bytes)| (layout, bytes)).collect();
        Self { runs, places, string_bytes, keys: keys.into() }
    }

    /// The rows of these numbers, as a batch of the `keyed` schema.
    pub fn keyed_batch(&self, keyed: &SchemaRef, order: &[u32]) -> Result<RecordBatch> {
        let mut columns = self.columns(keyed, order, |_| true)?;
        let keys = order.iter().map(|&row| self.keys[row as usize]);
        columns.push(Arc::new(UInt64Array::new(keys.collect(), None)));
        Ok(RecordBatch::try_new(keyed.clone(), columns)?)
    }

    /// Some columns, by ascending position, of all rows as they lie.
    pub fn projection(&self, keyed: &SchemaRef, positions: &[usize]) -> Result<RecordBatch> {
        let columns = self.columns(keyed, &self.numbers(), |i| positions.contains(&i))?;
        Ok(RecordBatch::try_new(keyed.project(positions)?.into(), columns)?)
    }

    pub fn numbers(&self) -> Vec<u32> {
        (0..self.places.len() as u32).collect()
    }

    fn columns(
        &self,
        keyed: &SchemaRef,
        order: &[u32],
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<ArrayRef>> {
        /// So many bytes of rows stay in the first cache while each column is taken from them.
        const BLOCK_BYTES: usize = 12 << 10;
        let (fields, mut collectors) = (&keyed.fields()[..keyed.fields().len() - 1], Vec::new());
        for (position, field) in fields.iter().enumerate() {
            self.add_collectors(
                field.data_type(),
                is_wanted(position),
                order.len(),
                &mut collectors,
            );
        }
        let block_rows = (BLOCK_BYTES / (self.runs[0].0.tail + 128)).max(32);
        let (mut block, mut coming) = (Vec::new(), Vec::new());
        for numbers in order.chunks(block_rows).chain([&[][..]]) {
            coming.clear();
            coming.extend(numbers.iter().map(|&row| self.row(row)));
            // The next block is fetched a little at a time, as a CPU drops prefetches in a burst.
            let (words, mut fetched) = (collectors.len(), 0);
            for (word, collector) in collectors.iter_mut().enumerate() {
                while fetched * words < (word + 1) * coming.len() {
                    coming[fetched].touch();
                    fetched += 1;
                }
                collector.collect(word, &mut block);
            }
            std::mem::swap(&mut block, &mut coming);
        }
        let (mut collectors, mut columns) = (collectors.into_iter(), Vec::new());
        for (position, field) in fields.iter().enumerate() {
            let wanted = is_wanted(position);
            columns.extend(assemble(field.data_type(), wanted, order.len(), &mut collectors)?);
        }
        Ok(columns)
    }

    #[inline(always)]
    fn row(&self, number: u32) -> Row<'a> {
        let (run, start) = self.places[number as usize];
        let (layout, bytes) = self.runs[run as usize];
        let bytes = &bytes[start as usize..];
        Row { words: &layout.words, bytes, tail: &bytes[layout.tail..] }
    }

    /// One for each word of a column.
    fn add_collectors(
        &self,
        of: &DataType,
        is_wanted: bool,
        rows: usize,
        all: &mut Vec<Collector>,
    ) {
        let flags = self.runs.iter().map(|(layout, _)| layout.words[all.len()]);
        let has_nulls = is_wanted && flags.into_iter().any(|flag| flag.mask | flag.shared != 0);
        all.push(match has_nulls {
            true => Collector::Bits8(Vec::with_capacity(rows)),
            false => Collector::Unwanted,
        });
        let collector = match Packing::of(of) {
            Packing::Struct(members) => {
                let add = |member| self.add_collectors(member, is_wanted, rows, all);
                return members.iter().map(|member| member.data_type()).for_each(add);
            }
            Packing::String | Packing::Nested if !is_wanted => Collector::UnwantedString,
            _ if !is_wanted => Collector::Unwanted,
            Packing::Boolean | Packing::Number(1) => Collector::Bits8(Vec::with_capacity(rows)),
            Packing::Number(2) => Collector::Bits16(Vec::with_capacity(rows)),
            Packing::Number(4) => Collector::Bits32(Vec::with_capacity(rows)),
            Packing::Number(_) => Collector::Bits64(Vec::with_capacity(rows)),
            Packing::String => {
                let mut offsets = Vec::with_capacity(rows + 1);
                offsets.push(0);
                let bytes = Vec::with_capacity(self.string_bytes[all.len()] + SLACK);
                Collector::Strings { offsets, bytes }
            }
            Packing::Nested => Collector::Nested(Deserializer::new(of, rows).into()),
        };
        all.push(collector);
    }
}

impl Row<'_> {
    /// Fetches its words and the start of its tail.
    #[inline(always)]
    fn touch(&self) {
        touch(&self.bytes[..self.bytes.len() - self.tail.len() + SHORT]);
    }
}

impl Collector {
    fn collect(&mut self, word: usize, rows: &mut [Row]) {
        let value = |row: &Row| row.words[word].read(row.bytes);
        // Gives the string with all that follows it, and its length.
        #[inline(always)]
        fn string<'a>(row: &mut Row<'a>, word: usize) -> (&'a [u8], usize) {
            let (start, length) = (row.tail, row.words[word].read(row.bytes) as usize);
            row.tail = &start[length..];
            (start, length)
        }
        fn strings<const SIZE: usize>(
            rows: &mut [Row],
            word: usize,
            offsets: &mut Vec<i64>,
            bytes: &mut Vec<u8>,
        ) {
            // As a local, its length can stay in a register.
            let mut all = std::mem::take(bytes);
            offsets.extend(rows.iter_mut().map(|row| {
                let (source, length) = string(row, word);
                append_by::<SIZE>(&mut all, source, length);
                all.len() as i64
            }));
            *bytes = all;
        }
        match self {
            Self::Unwanted => {}
            Self::UnwantedString => rows.iter_mut().for_each(|row| _ = string(row, word)),
            Self::Bits8(all) => all.extend(rows.iter().map(|row| value(row) as u8)),
            Self::Bits16(all) => all.extend(rows.iter().map(|row| value(row) as u16)),
            Self::Bits32(all) => all.extend(rows.iter().map(|row| value(row) as u32)),
            Self::Bits64(all) => all.extend(rows.iter().map(value)),
            Self::Strings { offsets, bytes } => {
                match are_short(bytes.capacity(), offsets.capacity()) {
                    true => strings::<SHORT>(rows, word, offsets, bytes),
                    false => strings::<SLACK>(rows, word, offsets, bytes),
                }
            }
            Self::Nested(all) => {
                rows.iter_mut().for_each(|row| all.read(1, &mut string(row, word).0));
            }
        }
    }
}

/// Takes the collectors of one column, and gives its array if it is wanted.
fn assemble(
    data_type: &DataType,
    is_wanted: bool,
    rows: usize,
    collectors: &mut impl Iterator<Item = Collector>,
) -> Result<Option<ArrayRef>> {
    let bits = |flags: &[u8], set| BooleanBuffer::collect_bool(rows, |row| flags[row] == set);
    let nulls = match collectors.next() {
        Some(Collector::Bits8(flags)) => Some(NullBuffer::new(bits(&flags, 0))),
        _ => None,
    };
    let data = ArrayData::builder(data_type.clone()).len(rows).nulls(nulls.clone());
    if let Packing::Struct(members) = Packing::of(data_type) {
        let mut children = Vec::new();
        for member in members {
            let child = assemble(member.data_type(), is_wanted, rows, collectors)?;
            children.extend(child.map(|child| child.to_data()));
        }
        let array = is_wanted.then(|| data.child_data(children).build().map(make_array));
        return Ok(array.transpose()?);
    }
    let buffers = match collectors.next() {
        None | Some(Collector::Unwanted | Collector::UnwantedString) => return Ok(None),
        Some(Collector::Nested(values)) => return values.finish().map(Some),
        Some(Collector::Bits8(flags)) if data_type == &DataType::Boolean => {
            return Ok(Some(Arc::new(BooleanArray::new(bits(&flags, 1), nulls))));
        }
        Some(Collector::Bits8(values)) => vec![Buffer::from_vec(values)],
        Some(Collector::Bits16(values)) => vec![values.into()],
        Some(Collector::Bits32(values)) => vec![values.into()],
        Some(Collector::Bits64(values)) => vec![values.into()],
        Some(Collector::Strings { offsets, bytes }) => {
            let offsets = OffsetBuffer::new(offsets.into());
            let strings = LargeBinaryArray::try_new(offsets, bytes.into(), nulls)?;
            return Ok(Some(match data_type {
                DataType::LargeUtf8 => Arc::new(LargeStringArray::try_from_binary(strings)?),
                _ => Arc::new(strings),
            }));
        }
    };
    Ok(Some(make_array(data.buffers(buffers).build()?)))
}
