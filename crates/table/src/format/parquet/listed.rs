//! Dictionary pages that list a category's values in their own order, the unused ones too. Readers
//! take the categories from there, and the library would list only the values that it meets.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{Array, ArrayRef, LargeBinaryArray, make_array};
use arrow_buffer::Buffer;
use arrow_schema::DataType;
use curvefold_base::{Result, refusal};
use curvefold_order::types::convert;
use parquet::basic::{Compression as Codec, Type as Physical};
use parquet::column::page::Page;
use parquet::column::writer::ColumnCloseResult;

use super::chunk::{ChunkBuilder, DictionaryPage, Pages, paginate};
use crate::format::compression::Compressor;

/// All the column's chunks share it.
pub struct Listed {
    page: DictionaryPage,
    codec: Codec,
}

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
        let page = DictionaryPage::new(&plain, values.len(), Compressor::new(codec))?;
        Ok(Some(Self { page, codec }))
    }

    /// Encodes the rows' `numbers` in the dictionary. `known` is another account of the same rows,
    /// of which the statistics and the bloom filter stay.
    pub fn encode(
        &self,
        numbers: &[ArrayRef],
        known: &ColumnCloseResult,
    ) -> Result<(Pages, ColumnCloseResult)> {
        let leaf = known.metadata.column_descr_ptr();
        let mut chunk = ChunkBuilder::new(&leaf, self.codec, Some(&self.page));
        for pieces in paginate(numbers) {
            let numbers = pieces.iter().flat_map(|piece| piece.as_primitive::<UInt32Type>());
            self.page.encode(&Vec::from_iter(numbers.flatten()), chunk.start_page(&pieces));
            chunk.end_page(pieces.iter().map(|piece| piece.len()).sum(), None)?;
        }
        let statistics =
            known.metadata.statistics().ok_or_else(|| refusal!("a column has no statistics"))?;
        let (pages, close) = chunk.finish(statistics.clone())?;
        let string_bytes = known.metadata.unencoded_byte_array_data_bytes();
        let metadata =
            close.metadata.into_builder().set_unencoded_byte_array_data_bytes(string_bytes);
        let (metadata, bloom_filter) = (metadata.build()?, known.bloom_filter.clone());
        Ok((pages, ColumnCloseResult { metadata, bloom_filter, ..close }))
    }
}
