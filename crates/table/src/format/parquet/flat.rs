//! Encodes a flat column of numbers or short strings, plainly or with a dictionary.
//!
//! The library does the same in several times as long, as it takes each value by itself. It gets
//! the columns that this turns down, and the tests compare the two.

use std::collections::HashMap;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal64Type, Int32Type};
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_buffer::ScalarBuffer;
use arrow_schema::DataType;
use arrow_select::filter::filter;
use curvefold_base::Result;
use curvefold_order::types::convert;
use parquet::basic::{Compression as Codec, SortOrder, Type as Physical};
use parquet::bloom_filter::Sbbf;
use parquet::column::writer::ColumnCloseResult;
use parquet::schema::types::ColumnDescPtr;

use super::bounds::PageBounds;
use super::chunk::{ChunkBuilder, DictionaryPage, Pages, paginate};
use super::encoding::{BLOOM_FALSE_POSITIVES, Repetition};
use super::plain::{Strings, Value, Values, union};
use crate::format::compression::Compressor;

/// A page index would have to cut longer strings short.
const LONGEST_STRING: usize = 64;

pub struct Flat<'a> {
    pub leaf: &'a ColumnDescPtr,
    pub codec: Codec,
    pub repetition: Repetition,
    /// In bytes.
    pub dictionary_limit: usize,
    /// Whether values that are not in a dictionary are to be plain.
    pub is_plain: bool,
    /// Whether the strings are short shapes in WKB, and so little but numbers.
    pub has_shapes: bool,
    pub has_bounds: bool,
    pub has_bloom_filter: bool,
}

type Encoded = Option<(Pages, ColumnCloseResult)>;

/// The distinct values as they came, and the number among them of each of a page's values.
struct Dictionary<T> {
    values: Vec<T>,
    plain: Vec<u8>,
    numbers: Vec<Vec<u32>>,
}

impl Flat<'_> {
    /// `None` leaves the column to the library.
    pub fn encode(&self, pieces: &[ArrayRef]) -> Result<Encoded> {
        use DataType::*;
        let has_nulls = pieces.iter().any(|piece| piece.null_count() > 0);
        let levels = (self.leaf.max_rep_level(), self.leaf.max_def_level());
        let (Some(first), (0, 1) | (0, 0)) = (pieces.iter().find(|p| !p.is_empty()), levels) else {
            return Ok(None);
        };
        let (own, order) = (first.data_type(), self.leaf.sort_order());
        let is_short = |piece| Strings::of(piece).offsets.lengths().max() <= Some(LONGEST_STRING);
        let is_signed = order == SortOrder::SIGNED;
        match (self.leaf.physical_type(), own, own.primitive_width()) {
            _ if self.has_bounds && order == SortOrder::UNDEFINED => Ok(None),
            _ if has_nulls && levels == (0, 0) => Ok(None),
            _ if !self.is_plain && self.repetition != Repetition::Much => Ok(None),
            (Physical::FLOAT, Float32, _) => self.encode_as::<ScalarBuffer<f32>>(pieces),
            (Physical::DOUBLE, Float64, _) => self.encode_as::<ScalarBuffer<f64>>(pieces),
            (Physical::INT32, Int8 | Int16 | UInt8 | UInt16 | Decimal64(..), _) => {
                self.encode(&pieces.iter().map(as_int32).collect::<Result<Vec<_>>>()?)
            }
            (Physical::INT32, _, Some(4)) if is_signed => {
                self.encode_as::<ScalarBuffer<i32>>(pieces)
            }
            (Physical::INT32, _, Some(4)) => self.encode_as::<ScalarBuffer<u32>>(pieces),
            (Physical::INT64, _, Some(8)) if is_signed => {
                self.encode_as::<ScalarBuffer<i64>>(pieces)
            }
            (Physical::INT64, _, Some(8)) => self.encode_as::<ScalarBuffer<u64>>(pieces),
            (Physical::BYTE_ARRAY, LargeUtf8 | LargeBinary, _) if pieces.iter().all(is_short) => {
                self.encode_as::<Strings>(pieces)
            }
            _ => Ok(None),
        }
    }

    fn encode_as<V: Values>(&self, pieces: &[ArrayRef]) -> Result<Encoded> {
        let pages = paginate(pieces);
        let values_of = |piece: &ArrayRef| match piece.nulls().filter(|n| n.null_count() > 0) {
            Some(valid) => Ok(V::of(&filter(piece, &BooleanArray::from(valid.inner().clone()))?)),
            None => Ok(V::of(piece)),
        };
        let values =
            pages.iter().map(|page| page.iter().map(values_of).collect::<Result<Vec<_>>>());
        let values = values.collect::<Result<Vec<_>>>()?;
        let dictionary = (self.repetition == Repetition::Much)
            .then(|| dictionary(&values, self.dictionary_limit))
            .flatten();
        if dictionary.is_none() && !self.is_plain {
            return Ok(None);
        }
        let is_measured = self.leaf.physical_type() != Physical::BYTE_ARRAY || self.has_shapes;
        let list = |all: &Dictionary<_>| {
            let compressor = match is_measured {
                true => Compressor::suiting(self.codec, &all.plain)?,
                false => Compressor::new(self.codec),
            };
            DictionaryPage::new(&all.plain, all.values.len(), compressor)
        };
        let listing = dictionary.as_ref().map(list).transpose()?;

        let mut chunk = ChunkBuilder::new(self.leaf, self.codec, listing.as_ref());
        if is_measured && self.repetition == Repetition::Little {
            chunk.allow_haste();
        }
        let mut bounds = PageBounds::new(self.leaf, self.has_bounds);
        for (number, (pieces, values)) in pages.iter().zip(&values).enumerate() {
            let out = chunk.start_page(pieces);
            let own_bounds = match dictionary.as_ref().zip(listing.as_ref()) {
                Some((dictionary, listing)) => {
                    listing.encode(&dictionary.numbers[number], out);
                    dictionary.bounds(number)
                }
                None => values.iter().filter_map(|values| values.write_plain(out)).reduce(union),
            };
            let rows = pieces.iter().map(|piece| piece.len()).sum();
            bounds.add(own_bounds, rows, pieces.iter().map(|piece| piece.null_count()).sum());
            chunk.end_page(rows, values.iter().map(V::string_bytes).sum())?;
        }

        let (statistics, column_index) = bounds.finish()?;
        let (pages, close) = chunk.finish(statistics)?;
        let all = || values.iter().flatten().flat_map(V::iter);
        let bloom_filter = self.has_bloom_filter.then(|| match &dictionary {
            Some(dictionary) => {
                bloom_filter(dictionary.values.iter().copied(), dictionary.values.len())
            }
            None => bloom_filter(all(), close.rows_written as usize),
        });
        let bloom_filter = bloom_filter.transpose()?;
        Ok(Some((pages, ColumnCloseResult { column_index, bloom_filter, ..close })))
    }
}

/// The values all fit, as the column's type says.
fn as_int32(array: &ArrayRef) -> Result<ArrayRef> {
    match array.as_primitive_opt::<Decimal64Type>() {
        Some(decimals) => Ok(std::sync::Arc::new(decimals.unary::<_, Int32Type>(|n| n as i32))),
        None => convert(array, &DataType::Int32),
    }
}

/// `None` if it would be empty or too large.
fn dictionary<V: Values>(pages: &[Vec<V>], limit: usize) -> Option<Dictionary<V::Value<'_>>> {
    let mut known = HashMap::with_hasher(foldhash::fast::RandomState::default());
    let (mut values, mut plain, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for page in pages {
        let mut own = Vec::with_capacity(page.iter().map(|piece| piece.iter().len()).sum());
        for piece in page {
            own.extend(piece.iter().map(|value| match known.get(&value.identity()) {
                Some(&number) => number,
                None => {
                    known.insert(value.identity(), values.len() as u32);
                    value.write_plain(&mut plain);
                    values.push(value);
                    values.len() as u32 - 1
                }
            }));
        }
        numbers.push(own);
        if plain.len() > limit {
            return None;
        }
    }
    (!values.is_empty()).then_some(Dictionary { values, plain, numbers })
}

impl<T: Value> Dictionary<T> {
    fn bounds(&self, page: usize) -> Option<[T; 2]> {
        let mut is_used = vec![false; self.values.len()];
        self.numbers[page].iter().for_each(|&number| is_used[number as usize] = true);
        let used = self.values.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        used.map(|(&value, _)| [value; 2]).reduce(union)
    }
}

/// There are at most `count` distinct values.
fn bloom_filter<T: Value>(values: impl Iterator<Item = T>, count: usize) -> Result<Sbbf> {
    let mut filter = Sbbf::new_with_ndv_fpp(count as u64, BLOOM_FALSE_POSITIVES)?;
    values.for_each(|value| filter.insert(value.bytes().as_ref()));
    filter.fold_to_target_fpp(BLOOM_FALSE_POSITIVES);
    Ok(filter)
}

#[cfg(test)]
mod tests;
