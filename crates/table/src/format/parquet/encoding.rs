//! Chooses how a column chunk is encoded.

use std::hash::BuildHasher;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType};
use arrow_schema::DataType;
use foldhash::quality::FixedState;
use parquet::basic::{ConvertedType, Encoding, PageType, Type as Physical};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::DEFAULT_DICTIONARY_PAGE_SIZE_LIMIT;

use super::plain::{Strings, Values};
use crate::bytes::touch;
use crate::format::origin::Storage;
use crate::format::sink::ParquetVersion;

const SAMPLE: usize = 1024;
/// A dictionary pays for its hashing when a value comes this many times on average.
const REPEATS: usize = 6;

pub const BLOOM_FALSE_POSITIVES: f64 = 0.01;

/// How often a column chunk's values come again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repetition {
    Little,
    /// Twice on average, or more.
    Some,
    /// Enough for a dictionary.
    Much,
}

/// Which of a leaf's chunks get a dictionary.
#[derive(Clone, Copy, PartialEq)]
pub enum DictionaryUse {
    Never,
    WhereItPays,
    Always,
}

impl DictionaryUse {
    /// Text that the input stores in one way stays so, and like what its writer will append. In a
    /// table that has it in both ways, fastparquet reads nulls for the plain values.
    pub fn after(input: Storage, version: ParquetVersion) -> Self {
        // Larger dictionaries would slow the encoders and outgrow their memory. None is larger than
        // the input's together.
        const BYTES: u64 = 4 << 20;
        const BYTES_FOR_A_ROW: u64 = 4;
        let is_small =
            input.indexed_bytes.saturating_sub(BYTES) / BYTES_FOR_A_ROW < input.indexed_rows;
        match (input.has_direct_text, input.indexed_rows) {
            _ if version != ParquetVersion::One => Self::WhereItPays,
            (true, 0) => Self::Never,
            (false, 1..) if is_small => Self::Always,
            _ => Self::WhereItPays,
        }
    }

    /// Values past this many bytes of dictionary are stored directly.
    pub fn limit(self) -> usize {
        if self == Self::Always { usize::MAX } else { DEFAULT_DICTIONARY_PAGE_SIZE_LIMIT }
    }

    /// The repetition that the encoders are to go by.
    pub fn repetition(self, pieces: &[&ArrayRef]) -> Repetition {
        match self {
            Self::Never => repetition(pieces).min(Repetition::Some),
            Self::WhereItPays => repetition(pieces),
            Self::Always => Repetition::Much,
        }
    }
}

/// The chunk's sizes have been checked.
pub fn storage(chunk: &ColumnChunkMetaData) -> Storage {
    let is_indexed = |one| matches!(one, Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY);
    let leaf = chunk.column_descr();
    // A chunk of nulls reads well beside either kind.
    let has_text = leaf.converted_type() == ConvertedType::UTF8
        && leaf.max_rep_level() == 0
        && chunk.num_values() > 0
        && chunk.unencoded_byte_array_data_bytes() != Some(0);
    let mut storage =
        Storage { has_bloom_filter: chunk.bloom_filter_offset().is_some(), ..Storage::default() };
    if has_text && chunk.encodings().any(is_indexed) {
        let mut pages = chunk.page_encoding_stats().into_iter().flatten();
        // A dictionary that overflows is followed by direct pages.
        storage.has_direct_text = pages
            .any(|kind| kind.page_type != PageType::DICTIONARY_PAGE && !is_indexed(kind.encoding));
        storage.indexed_rows = chunk.num_values() as u64;
        storage.indexed_bytes = chunk.uncompressed_size() as u64;
    } else {
        storage.has_direct_text = has_text;
    }
    storage
}

/// The encoding of values that are not in a dictionary.
pub fn direct(physical: Physical, version: ParquetVersion) -> Encoding {
    match physical {
        _ if version == ParquetVersion::One => Encoding::PLAIN,
        // Packing bits is quicker than compressing the zero bytes away, and tighter.
        Physical::INT32 | Physical::INT64 => Encoding::DELTA_BINARY_PACKED,
        // With the lengths apart, there is less to compress.
        Physical::BYTE_ARRAY => Encoding::DELTA_LENGTH_BYTE_ARRAY,
        _ => Encoding::PLAIN,
    }
}

pub fn has_nan(values: &ArrayRef) -> bool {
    fn among<T: ArrowPrimitiveType>(values: &ArrayRef, is_nan: impl Fn(T::Native) -> bool) -> bool {
        let values = values.as_primitive::<T>();
        values.values().iter().fold(false, |any, &value| any | is_nan(value))
            && values.iter().flatten().any(is_nan)
    }
    match values.data_type() {
        DataType::Float16 => among::<Float16Type>(values, |value| value.is_nan()),
        DataType::Float32 => among::<Float32Type>(values, f32::is_nan),
        DataType::Float64 => among::<Float64Type>(values, f64::is_nan),
        _ => false,
    }
}

/// Estimates the number of distinct values from how often a sample repeats itself.
fn repetition(pieces: &[&ArrayRef]) -> Repetition {
    let rows: usize = pieces.iter().map(|piece| piece.len()).sum();
    let values = rows - pieces.iter().map(|piece| piece.null_count()).sum::<usize>();
    let step = rows.div_ceil(SAMPLE).max(1);
    let mut random = fastrand::Rng::with_seed(0);
    let (hasher, mut sample) = (FixedState::default(), Vec::with_capacity(SAMPLE + pieces.len()));
    for piece in pieces.iter().filter(|piece| piece.null_count() < piece.len()) {
        let (length, nulls) = (piece.len(), piece.nulls());
        let rows = (0..length).step_by(step).map(|row| random.usize(row..length.min(row + step)));
        // Drawn first, so that the values' cache misses can overlap.
        let rows =
            Vec::from_iter(rows.filter(|&row| nulls.is_none_or(|valid| valid.is_valid(row))));
        match (piece.data_type(), piece.data_type().primitive_width()) {
            (DataType::LargeUtf8 | DataType::LargeBinary, _) => {
                let strings = Strings::of(piece);
                sample.extend(rows.iter().map(|&row| hasher.hash_one(strings.get(row))));
            }
            (_, Some(width)) => {
                let data = piece.to_data();
                let value = |row| &data.buffers()[0][(data.offset() + row) * width..][..width];
                rows.iter().for_each(|&row| touch(value(row)));
                sample.extend(rows.iter().map(|&row| hasher.hash_one(value(row))));
            }
            _ => return Repetition::Little,
        }
    }
    sample.sort_unstable();
    let (mut seen, mut once, mut twice) = (0, 0, 0);
    for equal in sample.chunk_by(|a, b| a == b) {
        seen += 1;
        once += usize::from(equal.len() == 1);
        twice += usize::from(equal.len() == 2);
    }
    // Chao's estimate of the values that the sample missed.
    let unseen = if step == 1 { 0 } else { once * once.saturating_sub(1) / (2 * (twice + 1)) };
    match values.checked_div(seen + unseen) {
        None | Some(REPEATS..) => Repetition::Much,
        Some(2..) => Repetition::Some,
        Some(_) => Repetition::Little,
    }
}
