//! Learns the sizes of pages from their headers, before anything is allocated for them.
//!
//! A footer gives only the size of a whole column chunk, and one page may be most of that.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use curvefold_base::Result;
use parquet::basic::{PageType, Type as Physical};
use parquet::column::page::PageReader;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};
use parquet::schema::types::ColumnDescriptor;

use crate::store::Handle;

/// Sizes are uncompressed.
#[derive(Debug, Default)]
pub struct Tally {
    pub dictionary: AtomicU64,
    pub largest_page: AtomicU64,
    /// The greatest weight of a data page: its size, and that of its lists' items once unpacked.
    pub heaviest_page: AtomicU64,
    /// The weight of the data pages that were opened since this was last set to zero.
    pub opened: AtomicU64,
}

/// A file that counts the pages which the library opens, and refuses those beyond an allowance.
pub struct Meter {
    pub file: Handle,
    pub length: u64,
    /// The column chunks to count, ascending, each with its [`item_bytes`].
    pub counted: Vec<(Range<u64>, u64)>,
    pub allowance: u64,
    /// Whether the heaviest page comes on top, as the allowance rests only on an [`estimate`].
    pub spares_heaviest: bool,
    pub tally: Arc<Tally>,
}

/// What a list's item takes once it is decoded. In a page, it may take less than a bit.
pub fn item_bytes(leaf: &ColumnDescriptor) -> u64 {
    const LEVELS: u64 = 4;
    match leaf.physical_type() {
        _ if leaf.max_rep_level() == 0 => 0,
        Physical::BOOLEAN => LEVELS + 1,
        Physical::INT32 | Physical::FLOAT => LEVELS + 4,
        Physical::INT64 | Physical::DOUBLE => LEVELS + 8,
        _ => LEVELS + 16.max(leaf.type_length()) as u64,
    }
}

/// The sizes of a chunk's dictionary and of its largest data page, and the weight of its heaviest.
pub fn survey(file: &Handle, length: u64, chunk: &ColumnChunkMetaData) -> Result<[u64; 3]> {
    let (tally, whole) = (Arc::<Tally>::default(), 0..u64::MAX);
    let meter = Meter {
        file: file.clone(),
        length,
        counted: vec![(whole, item_bytes(chunk.column_descr()))],
        allowance: u64::MAX,
        spares_heaviest: false,
        tally: tally.clone(),
    };
    let mut pages = SerializedPageReader::new(Arc::new(meter), chunk, 0, None)?;
    while pages.peek_next_page()?.is_some() {
        pages.skip_next_page()?;
    }
    Ok([&tally.dictionary, &tally.largest_page, &tally.heaviest_page]
        .map(|bytes| bytes.load(Relaxed)))
}

/// A [`survey`] from the footer alone, for a store, where each header would cost a request. The
/// chunk weighs `whole`.
pub fn estimate(chunk: &ColumnChunkMetaData, whole: u64) -> [u64; 3] {
    /// Writers cut pages at one size, so few are much larger than the mean.
    const LARGEST_OVER_MEAN: u64 = 4;
    let stored = chunk.uncompressed_size() as u64;
    let kinds = chunk.page_encoding_stats().into_iter().flatten();
    let pages = kinds.filter(|kind| kind.page_type != PageType::DICTIONARY_PAGE);
    let pages = pages.map(|kind| kind.count.max(0) as u64).sum::<u64>();
    let [page, weight] = [stored, whole].map(|all| all / (pages / LARGEST_OVER_MEAN).max(1));
    let packed = chunk.dictionary_page_offset().map_or(0, |start| chunk.data_page_offset() - start);
    let share = packed.max(0) as f64 / chunk.compressed_size().max(1) as f64;
    [((2.0 * share * stored as f64) as u64).min(stored - page), page, weight]
}

impl Length for Meter {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Meter {
    type T = BufReader<Handle>;

    /// The library calls this for each page's header, and for nothing else.
    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        const HEADER_BYTES: usize = 1024;
        let mut header = BufReader::with_capacity(HEADER_BYTES, self.file.at(start));
        let chunk = self.counted.get(self.counted.partition_point(|(chunk, _)| chunk.end <= start));
        match (page_size(header.fill_buf()?), chunk.filter(|(chunk, _)| chunk.contains(&start))) {
            (Some((true, bytes, _)), Some(_)) => self.tally.dictionary.store(bytes, Relaxed),
            (Some((false, bytes, values)), Some((_, item_bytes))) => {
                let weight = bytes + values * item_bytes;
                self.tally.largest_page.fetch_max(bytes, Relaxed);
                let heaviest = self.tally.heaviest_page.fetch_max(weight, Relaxed).max(weight);
                let opened = self.tally.opened.fetch_add(weight, Relaxed) + weight;
                if opened - u64::from(self.spares_heaviest) * heaviest.min(opened) > self.allowance
                {
                    return Err(ParquetError::General("a batch spans too many pages".into()));
                }
            }
            _ => {}
        }
        Ok(header)
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        if start.saturating_add(length as u64) > self.length {
            return Err(ParquetError::EOF("a page runs past the end of the file".into()));
        }
        Ok(self.file.bytes(start, length)?.into())
    }
}

/// Whether the page is a dictionary, its size, and its number of values.
///
/// A header starts with its kind, two sizes and perhaps a checksum. A struct follows, which starts
/// with that number. In Thrift's compact form, each is a tag and twice its value in groups of 7 bits.
fn page_size(mut header: &[u8]) -> Option<(bool, u64, u64)> {
    const NEXT_INTEGER: u8 = 0x15;
    const DICTIONARY_PAGE: u64 = 2;
    let integer = |header: &mut &[u8]| {
        let groups = header.strip_prefix(&[NEXT_INTEGER])?;
        let (groups, rest) =
            groups.split_at(groups.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1);
        *header = rest;
        Some(groups.iter().rev().fold(0, |high, byte| high << 7 | u64::from(byte & 0x7f)) / 2)
    };
    let (kind, bytes) = (integer(&mut header)?, integer(&mut header)?);
    while integer(&mut header).is_some() {}
    let values = header.get(1..).and_then(|mut inner| integer(&mut inner));
    Some((kind == DICTIONARY_PAGE, bytes, values.unwrap_or(0)))
}
