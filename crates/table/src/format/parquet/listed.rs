//! Dictionary pages that list a category's values in their own order, the unused ones too. Readers
//! take the categories from there, and the library would list only the values that it meets.

use std::io::{Chain, Cursor, Read};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, LargeBinaryArray, UInt32Array, make_array};
use arrow_buffer::Buffer;
use arrow_schema::DataType;
use bytes::Bytes;
use curvefold_base::{Result, refusal};
use curvefold_order::types::convert;
use parquet::basic::{Compression as Codec, Encoding, Type as Physical};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, OffsetIndexBuilder};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};

use crate::format::compression::compress;

const PAGE_ROWS: usize = 20_000;

/// A dictionary page, with its header. All the column's chunks share it.
pub struct Listed {
    page: Bytes,
    unpacked_bytes: usize,
    bits: u32,
    codec: Codec,
}

/// A column chunk: the dictionary page, and then the data pages.
pub struct Pages([Bytes; 2]);

/// The Arrow type that has the bits of a physical one.
fn bare_type(physical: Physical) -> Option<DataType> {
    match physical {
        Physical::INT32 => Some(DataType::Int32),
        Physical::INT64 => Some(DataType::Int64),
        Physical::FLOAT => Some(DataType::Float32),
        Physical::DOUBLE => Some(DataType::Float64),
        Physical::BYTE_ARRAY => Some(DataType::LargeBinary),
        _ => None,
    }
}

/// The same numbers or bytes in another type. Parquet stores an unsigned integer as its bits.
fn recast(array: &ArrayRef, target: &DataType) -> Result<ArrayRef> {
    match array.data_type().primitive_width() {
        width @ Some(_) if width == target.primitive_width() => {
            Ok(make_array(array.to_data().into_builder().data_type(target.clone()).build()?))
        }
        _ => convert(array, target),
    }
}

/// The values of a dictionary page, in a working type.
pub fn decode(page: &Page, physical: Physical, target: &DataType) -> Option<ArrayRef> {
    let Page::DictionaryPage { buf, num_values, .. } = page else { return None };
    let (bare, count, mut rest) = (bare_type(physical)?, *num_values as usize, &buf[..]);
    let values: ArrayRef = if bare == DataType::LargeBinary {
        let value = |_| {
            let length = u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?);
            rest.split_off(..length as usize)
        };
        Arc::new(LargeBinaryArray::from_iter_values(
            (0..count).map(value).collect::<Option<Vec<_>>>()?,
        ))
    } else {
        let data = arrow_array::new_empty_array(&bare).to_data().into_builder();
        make_array(data.len(count).buffers(vec![Buffer::from(rest)]).build().ok()?)
    };
    recast(&values, target).ok()
}

impl Listed {
    /// `values` have the type that the column is stored from. `None` if they cannot be listed.
    pub fn new(values: &ArrayRef, physical: Physical, codec: Codec) -> Result<Option<Self>> {
        let Some(bare) = bare_type(physical).filter(|_| !values.is_empty()) else {
            return Ok(None);
        };
        let values = recast(values, &bare)?;
        let plain: Vec<u8> = match values.as_binary_opt::<i64>() {
            Some(values) => values
                .iter()
                .flatten()
                .flat_map(|value| [&(value.len() as u32).to_le_bytes(), value].concat())
                .collect(),
            None => values.to_data().buffers()[0]
                [..values.len() * bare.primitive_width().unwrap_or(0)]
                .to_vec(),
        };
        let (mut out, num_values) = (TrackedWrite::new(Vec::new()), values.len() as u32);
        let page = Page::DictionaryPage {
            buf: compress(codec, &plain)?.into(),
            num_values,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        };
        let written = SerializedPageWriter::new(&mut out)
            .write_page(CompressedPage::new(page, plain.len()))?;
        let bits = (num_values - 1).max(1).ilog2() + 1;
        Ok(Some(Self {
            page: out.into_inner()?.into(),
            unpacked_bytes: written.uncompressed_size,
            bits,
            codec,
        }))
    }

    /// Encodes the rows' `numbers` in the dictionary. `close` is the library's account of the same
    /// rows, of which the statistics and the bloom filter stay.
    pub fn encode(&self, numbers: &UInt32Array, close: &mut ColumnCloseResult) -> Result<Pages> {
        let (mut out, mut index) = (TrackedWrite::new(Vec::new()), OffsetIndexBuilder::new());
        let (start, mut unpacked_bytes) = (self.page.len(), self.unpacked_bytes);
        for first in (0..numbers.len()).step_by(PAGE_ROWS) {
            let (rows, mut plain) =
                (numbers.slice(first, PAGE_ROWS.min(numbers.len() - first)), Vec::new());
            if close.metadata.column_descr().max_def_level() > 0 {
                let levels = runs(&Vec::from_iter(rows.iter().map(|row| row.is_some().into())), 1);
                plain = [&(levels.len() as u32).to_le_bytes(), &levels[..]].concat();
            }
            plain.push(self.bits as u8);
            plain.extend(runs(&Vec::from_iter(rows.iter().flatten()), self.bits));
            let page = Page::DataPage {
                buf: compress(self.codec, &plain)?.into(),
                num_values: rows.len() as u32,
                encoding: Encoding::RLE_DICTIONARY,
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            };
            let written = SerializedPageWriter::new(&mut out)
                .write_page(CompressedPage::new(page, plain.len()))?;
            unpacked_bytes += written.uncompressed_size;
            index.append_row_count(rows.len() as i64);
            index.append_offset_and_size(
                start as i64 + written.offset as i64,
                written.compressed_size as i32,
            );
        }
        let data = Bytes::from(out.into_inner()?);
        let statistics =
            close.metadata.statistics().ok_or_else(|| refusal!("a column has no statistics"))?;
        close.metadata = ColumnChunkMetaData::builder(close.metadata.column_descr_ptr())
            .set_compression(self.codec)
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_num_values(numbers.len() as i64)
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(start as i64)
            .set_total_compressed_size((start + data.len()) as i64)
            .set_total_uncompressed_size(unpacked_bytes as i64)
            .set_unencoded_byte_array_data_bytes(close.metadata.unencoded_byte_array_data_bytes())
            .set_statistics(statistics.clone())
            .build()?;
        (close.bytes_written, close.column_index, close.offset_index) =
            ((start + data.len()) as u64, None, Some(index.build()));
        Ok(Pages([self.page.clone(), data]))
    }
}

/// Parquet's hybrid encoding, in runs whose header is one byte: of one value, or else packed.
fn runs(values: &[u32], bits: u32) -> Vec<u8> {
    const RUN: usize = 56;
    let mut out = Vec::new();
    for run in values.chunks(RUN) {
        if run.iter().all(|&value| value == run[0]) {
            out.push((run.len() << 1) as u8);
            out.extend(&run[0].to_le_bytes()[..bits.div_ceil(8) as usize]);
            continue;
        }
        // Only the last run can be short of a multiple of 8, and zeros fill it up.
        out.push((run.len().div_ceil(8) << 1 | 1) as u8);
        let (mut pending, mut filled) = (0u64, 0);
        for &value in run.iter().chain(&[0; 7]).take(run.len().next_multiple_of(8)) {
            (pending, filled) = (pending | u64::from(value) << filled, filled + bits);
            while filled >= 8 {
                out.push(pending as u8);
                (pending, filled) = (pending >> 8, filled - 8);
            }
        }
    }
    out
}

impl Length for Pages {
    fn len(&self) -> u64 {
        self.0.iter().map(|pages| pages.len() as u64).sum()
    }
}

/// The library copies a chunk from its start, and asks for nothing else.
impl ChunkReader for Pages {
    type T = Chain<Cursor<Bytes>, Cursor<Bytes>>;

    fn get_read(&self, _: u64) -> Result<Self::T, ParquetError> {
        Ok(Cursor::new(self.0[0].clone()).chain(Cursor::new(self.0[1].clone())))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        Bytes::from(self.0.concat()).get_bytes(start, length)
    }
}
