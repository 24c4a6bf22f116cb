//! Opens a Parquet file. Its footer is read once, and only what reading needs is kept of it.

use curvefold_base::{Error, Result, Watch, refusal};
use curvefold_order::Axes;
use parquet::basic::{PageType, Type as Physical};
use parquet::file::metadata::{
    ColumnChunkMetaData, FooterTail, ParquetMetaData, ParquetMetaDataOptions,
    ParquetMetaDataReader, ParquetStatisticsPolicy, RowGroupMetaData,
};

use super::read::{Chunk, ParquetSource, RowGroup, varies_in_size};
use super::types::Schemas;
use super::{encoding, pages, statistics};
use crate::format::description::Description;
use crate::format::panics::catch_panics;
use crate::format::source::{Opened, Part};
use crate::store::{Handle, InputFile};

/// The footer's length and the magic number, which end the file.
const TAIL_BYTES: u64 = 8;
/// A row group, and a column chunk, up to which all its pages together can be taken for one.
const SMALL_GROUP: u64 = 8 << 20;
const SMALL_CHUNK: u64 = 64 << 10;
/// What a codec keeps for each column that is being read.
const DECOMPRESSOR_BYTES: u64 = 100_000;

pub fn opening_bytes(file: &InputFile) -> Result<u64> {
    /// The library takes over 400 bytes for a column chunk that is stored in as few as 45.
    const PARSED_OVER_STORED: u64 = 10;
    /// Text is there as stored, as parsed, and in the input's and the output's metadata.
    const TEXT_COPIES: u64 = 4;
    /// It spares most footers a second reading.
    const SMALL_FOOTER: u64 = 2 << 20;
    let handle = file.open()?;
    let stored = footer_length(&handle, file.bytes())?;
    let start = file.bytes() - TAIL_BYTES - stored;
    let text = if stored > SMALL_FOOTER { text_bytes(&handle, start, stored)? } else { 0 };
    Ok(PARSED_OVER_STORED * (stored - text) + TEXT_COPIES * text)
}

/// Those in long texts, without parsing. Every record ends with a zero, so none ends in such a block.
fn text_bytes(file: &Handle, start: u64, length: u64) -> Result<u64> {
    const BLOCK: u64 = 64 << 10;
    let mut text = 0;
    for block in 0..length / BLOCK {
        text += BLOCK * u64::from(!file.bytes(start + block * BLOCK, BLOCK as usize)?.contains(&0));
    }
    Ok(text)
}

/// Gives the names of the columns whose statistics are to be read.
pub type Wanted<'a> = &'a dyn Fn(&Description) -> Vec<String>;

/// Without `uses_hints`, the types are Parquet's own, whatever Arrow types the writer stored.
pub fn open(
    file: &InputFile,
    by: Option<Wanted>,
    uses_hints: bool,
    schemas: &Schemas,
    watch: &Watch,
) -> Result<Opened> {
    let handle = file.open()?;
    let footer = read_footer(&handle, file.bytes(), by.is_some())?;
    let (mut description, decoding, mut source_bytes) =
        schemas.describe(footer.file_metadata(), uses_hints)?;
    let axes = by.map(|by| Axes::find_some(&description.schema(), &by(&description)));
    let zones = axes.map(|axes| catch_panics(|| statistics::zone_map(&footer, &axes)));

    let (mut parts, mut groups) = (Vec::new(), Vec::with_capacity(footer.num_row_groups()));
    for group in footer.row_groups() {
        watch.check()?;
        let (part, page_bytes) = measure(group, file, &handle)?;
        let chunks = group.columns().iter().map(Chunk::of).collect();
        groups.push(RowGroup { rows: part.rows, chunks, page_bytes });
        parts.push(part);
        source_bytes += (size_of::<RowGroup>() + group.num_columns() * size_of::<Chunk>()) as u64;
        if let Some(origin) = &mut description.parquet {
            for (leaf, chunk) in group.columns().iter().enumerate() {
                origin.add_storage(leaf, encoding::storage(chunk));
            }
        }
    }
    let source = ParquetSource { file: file.clone(), decoding, groups };
    Ok(Opened { zones, source_bytes, ..Opened::new(description, parts, source) })
}

/// The file of each row group that a `_metadata` file lists, by its path from there.
pub fn files_in_summary(summary: &InputFile) -> Result<Vec<String>> {
    let footer = read_footer(&summary.open()?, summary.bytes(), false)?;
    let files = footer.row_groups().iter().filter_map(|group| group.columns().first()?.file_path());
    Ok(files.map(String::from).collect())
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    refusal!("it is cut short, damaged or not Parquet that curvefold can read ({cause})")
}

fn encrypted() -> Error {
    refusal!("it is encrypted; write a copy that is not")
}

fn footer_length(file: &Handle, length: u64) -> Result<u64> {
    let before_tail =
        length.checked_sub(TAIL_BYTES).ok_or_else(|| unreadable("it has no footer"))?;
    let tail = FooterTail::try_from(&file.bytes(before_tail, TAIL_BYTES as usize)?[..])
        .map_err(unreadable)?;
    match tail.metadata_length() as u64 {
        _ if tail.is_encrypted_footer() => Err(encrypted()),
        stated if stated > before_tail => Err(unreadable("its footer is longer than itself")),
        stated => Ok(stated),
    }
}

fn read_footer(file: &Handle, length: u64, with_statistics: bool) -> Result<ParquetMetaData> {
    use ParquetStatisticsPolicy::{KeepAll, SkipAll};
    let stored = footer_length(file, length)?;
    let bytes = file.bytes(length - TAIL_BYTES - stored, stored as usize)?;
    // If only the columns are encrypted, a signature follows the footer's closing zero. Most other
    // footers end in three zeros, which spares them this second reading.
    const SIGNATURE_BYTES: usize = 28;
    let unsigned = &bytes[..bytes.len().saturating_sub(SIGNATURE_BYTES)];
    if !bytes.ends_with(&[0; 3])
        && unsigned.last() == Some(&0)
        && catch_panics(|| Ok(ParquetMetaDataReader::decode_metadata(unsigned)?)).is_ok()
    {
        return Err(encrypted());
    }
    let decode = |policy| {
        let options = ParquetMetaDataOptions::new()
            .with_column_stats_policy(policy)
            .with_encoding_stats_as_mask(false);
        catch_panics(|| {
            ParquetMetaDataReader::decode_metadata_with_options(&bytes, Some(&options)).map_err(
                |cause| match cause.to_string().contains("exceeds i16") {
                    true => refusal!(
                        "it has more row groups than the 32,768 that can be read; write it \
                         in larger ones"
                    ),
                    false => unreadable(cause),
                },
            )
        })
    };
    // Statistics that cannot be decoded skip nothing, and do not keep the rows from being read.
    with_statistics.then(|| decode(KeepAll).ok()).flatten().map_or_else(|| decode(SkipAll), Ok)
}

/// The part, and the weight of one page of each column whose values vary in size.
fn measure(group: &RowGroupMetaData, file: &InputFile, handle: &Handle) -> Result<(Part, u64)> {
    // The bound keeps the sums below from overflowing.
    let count = |stated: i64| {
        let possible = u64::try_from(stated).ok().filter(|&count| count < 1 << 44);
        possible.ok_or_else(|| refusal!("its footer states a negative size, or an impossible one"))
    };
    let weigh = |chunk: &ColumnChunkMetaData| {
        let items =
            count(chunk.num_values())?.saturating_mul(pages::item_bytes(chunk.column_descr()));
        Ok(count(chunk.uncompressed_size())? + items.min(1 << 44))
    };
    let is_small = group.columns().iter().map(weigh).sum::<Result<u64>>()? <= SMALL_GROUP;
    let mut part = Part { rows: count(group.num_rows())?, ..Part::default() };
    let (mut page_bytes, mut largest_page) = (0, 0);
    for chunk in group.columns() {
        count(chunk.compressed_size())?;
        count(chunk.dictionary_page_offset().unwrap_or(0).min(chunk.data_page_offset()))?;
        let stored = count(chunk.uncompressed_size())?;
        let (width, strings) = match chunk.column_type() {
            Physical::BOOLEAN => (1, 0),
            Physical::INT32 | Physical::FLOAT => (4, 0),
            Physical::FIXED_LEN_BYTE_ARRAY => {
                (count(chunk.column_descr().type_length().into())?, 0)
            }
            Physical::BYTE_ARRAY => {
                (8, chunk.unencoded_byte_array_data_bytes().map_or(Ok(stored), count)?)
            }
            _ => (8, 0),
        };
        let bytes = count(chunk.num_values())?.saturating_mul(width).saturating_add(strings);
        part.bytes = part.bytes.saturating_add(bytes);

        let whole = weigh(chunk)?;
        let [dictionary, page, weight] =
            match is_small || whole <= SMALL_CHUNK || is_one_page(chunk) {
                true => [0, stored, whole],
                false if file.object.is_some() => pages::estimate(chunk, whole),
                false => pages::survey(handle, file.bytes(), chunk)?,
            };
        part.reader_bytes += dictionary + page + DECOMPRESSOR_BYTES.min(stored);
        largest_page = largest_page.max(page).max(dictionary);
        if varies_in_size(chunk.column_descr()) {
            // A batch of these keeps the page that it starts in while it opens the next.
            part.reader_bytes += weight.min(whole.saturating_sub(dictionary + weight));
            part.row_bound += weight.max(dictionary);
            page_bytes += weight;
        }
    }
    // While a page is decompressed, its compressed bytes and the page before it are there too.
    part.reader_bytes += 2 * largest_page;
    Ok((part, page_bytes))
}

fn is_one_page(chunk: &ColumnChunkMetaData) -> bool {
    let kinds = chunk.page_encoding_stats().map(Vec::as_slice);
    matches!(kinds, Some([only]) if only.count == 1 && only.page_type != PageType::DICTIONARY_PAGE)
}
