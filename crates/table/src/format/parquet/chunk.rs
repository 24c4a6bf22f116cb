//! Puts a flat column's pages together as a column chunk, with its metadata.

use std::io::{Chain, Cursor, Read};

use arrow_array::{Array, ArrayRef};
use bytes::Bytes;
use curvefold_base::Result;
use parquet::basic::{Compression as Codec, Encoding, PageType};
use parquet::column::page::{CompressedPage, Page, PageWriteSpec, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, LevelHistogram, OffsetIndexBuilder, PageEncodingStats,
};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::hybrid;
use crate::format::compression::Compressor;

/// As the library has it.
const PAGE_ROWS: usize = 20_000;

/// A dictionary page, with its header.
#[derive(Clone, Default)]
pub struct DictionaryPage {
    bytes: Bytes,
    uncompressed_bytes: usize,
    values: usize,
}

/// A column chunk: the dictionary page if there is one, and then the data pages.
pub struct Pages([Bytes; 2]);

pub struct ChunkBuilder<'a> {
    leaf: &'a ColumnDescPtr,
    compressor: Compressor,
    /// The share of its size that the page of the latest trial kept, if trials are to be made.
    tried: Option<f64>,
    dictionary: DictionaryPage,
    data: TrackedWrite<Vec<u8>>,
    index: OffsetIndexBuilder,
    /// The latest page before it was compressed.
    plain: Vec<u8>,
    pages: i32,
    rows: usize,
    uncompressed_bytes: usize,
    string_bytes: Option<i64>,
}

/// The same rows, as the pieces of each page.
pub fn paginate(pieces: &[ArrayRef]) -> Vec<Vec<ArrayRef>> {
    let (mut pages, mut room) = (Vec::new(), 0);
    for piece in pieces {
        let mut start = 0;
        while start < piece.len() {
            if room == 0 {
                pages.push(Vec::new());
                room = PAGE_ROWS;
            }
            let (rows, last) = (room.min(piece.len() - start), pages.len() - 1);
            pages[last].push(piece.slice(start, rows));
            (start, room) = (start + rows, room - rows);
        }
    }
    pages
}

fn write(page: Page, plain_bytes: usize, out: &mut TrackedWrite<Vec<u8>>) -> Result<PageWriteSpec> {
    Ok(SerializedPageWriter::new(out).write_page(CompressedPage::new(page, plain_bytes))?)
}

impl DictionaryPage {
    /// `plain` holds these many `values`, which must be some.
    pub fn new(plain: &[u8], values: usize, compressor: Compressor) -> Result<Self> {
        let page = Page::DictionaryPage {
            buf: compressor.compress(plain)?.into(),
            num_values: values as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        };
        let mut out = TrackedWrite::new(Vec::new());
        let uncompressed_bytes = write(page, plain.len(), &mut out)?.uncompressed_size;
        Ok(Self { bytes: out.into_inner()?.into(), uncompressed_bytes, values })
    }

    /// Appends the values of a data page, given by their numbers in this dictionary.
    pub fn encode(&self, numbers: &[u32], out: &mut Vec<u8>) {
        let bits = hybrid::bits_for(self.values);
        out.push(bits as u8);
        hybrid::encode(numbers, bits, out);
    }
}

impl<'a> ChunkBuilder<'a> {
    /// Without a dictionary, the pages hold plain values.
    pub fn new(leaf: &'a ColumnDescPtr, codec: Codec, dictionary: Option<&DictionaryPage>) -> Self {
        Self {
            leaf,
            compressor: Compressor::new(codec),
            tried: None,
            dictionary: dictionary.cloned().unwrap_or_default(),
            data: TrackedWrite::new(Vec::new()),
            index: OffsetIndexBuilder::new(),
            plain: Vec::new(),
            pages: 0,
            rows: 0,
            uncompressed_bytes: 0,
            string_bytes: None,
        }
    }

    /// Lets a trial choose how hard to compress. See [`Compressor::suiting`].
    pub fn allow_haste(&mut self) {
        self.tried = Some(1.0);
    }

    /// A hasty page that shrinks unlike the one that was tried holds other data, and is tried anew.
    fn compress(&mut self) -> Result<Vec<u8>> {
        const ALIKE: f64 = 0.05;
        let kept = |packed: &Vec<u8>| packed.len() as f64 / self.plain.len() as f64;
        if self.pages > 0 || self.tried.is_none() {
            let packed = self.compressor.compress(&self.plain)?;
            let is_unlike = self.tried.is_some_and(|tried| (kept(&packed) - tried).abs() > ALIKE);
            if !(is_unlike && self.compressor.is_hasty()) {
                return Ok(packed);
            }
        }
        self.compressor = Compressor::suiting(self.compressor.codec(), &self.plain)?;
        let packed = self.compressor.compress(&self.plain)?;
        self.tried = Some(kept(&packed));
        Ok(packed)
    }

    fn encoding(&self) -> Encoding {
        if self.dictionary.values > 0 { Encoding::RLE_DICTIONARY } else { Encoding::PLAIN }
    }

    /// Starts a page with which of its rows are null. The values of the others are to be appended.
    pub fn start_page(&mut self, pieces: &[ArrayRef]) -> &mut Vec<u8> {
        let (plain, rows) = (&mut self.plain, pieces.iter().map(|piece| piece.len()).sum());
        plain.clear();
        if self.leaf.max_def_level() > 0 {
            plain.extend(0u32.to_le_bytes());
            if pieces.iter().all(|piece| piece.null_count() == 0) {
                hybrid::repeat(1, rows, 1, plain);
            } else {
                let mut levels = Vec::with_capacity(rows);
                for piece in pieces {
                    match piece.nulls() {
                        Some(valid) => levels.extend(valid.iter().map(u32::from)),
                        None => levels.resize(levels.len() + piece.len(), 1),
                    }
                }
                hybrid::encode(&levels, 1, plain);
            }
            let length = plain.len() as u32 - 4;
            plain[..4].copy_from_slice(&length.to_le_bytes());
        }
        self.index.append_row_count(rows as i64);
        plain
    }

    /// `string_bytes` is the length of all the page's strings, if it holds strings.
    pub fn end_page(&mut self, rows: usize, string_bytes: Option<i64>) -> Result<()> {
        let page = Page::DataPage {
            buf: self.compress()?.into(),
            num_values: rows as u32,
            encoding: self.encoding(),
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let written = write(page, self.plain.len(), &mut self.data)?;
        let start = self.dictionary.bytes.len() as u64 + written.offset;
        self.index.append_offset_and_size(start as i64, written.compressed_size as i32);
        self.index.append_unencoded_byte_array_data_bytes(string_bytes);
        self.string_bytes = string_bytes.map(|more| self.string_bytes.unwrap_or(0) + more);
        self.uncompressed_bytes += written.uncompressed_size;
        (self.pages, self.rows) = (self.pages + 1, self.rows + rows);
        Ok(())
    }

    pub fn finish(self, statistics: Statistics) -> Result<(Pages, ColumnCloseResult)> {
        let (encoding, has_dictionary) = (self.encoding(), self.dictionary.values > 0);
        let pages = Pages([self.dictionary.bytes, self.data.into_inner()?.into()]);
        let count = |page_type, encoding, count| PageEncodingStats { page_type, encoding, count };
        let dictionary =
            has_dictionary.then(|| count(PageType::DICTIONARY_PAGE, Encoding::PLAIN, 1));
        let counts =
            dictionary.into_iter().chain([count(PageType::DATA_PAGE, encoding, self.pages)]);
        let metadata = ColumnChunkMetaData::builder(self.leaf.clone())
            .set_compression(self.compressor.codec())
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, encoding])
            .set_page_encoding_stats(counts.collect())
            .set_num_values(self.rows as i64)
            .set_dictionary_page_offset(has_dictionary.then_some(0))
            .set_data_page_offset(pages.0[0].len() as i64)
            .set_total_compressed_size(pages.len() as i64)
            .set_total_uncompressed_size(
                (self.dictionary.uncompressed_bytes + self.uncompressed_bytes) as i64,
            )
            .set_unencoded_byte_array_data_bytes(self.string_bytes)
            .set_definition_level_histogram(level_counts(
                self.leaf,
                self.rows,
                statistics.null_count_opt(),
            ))
            .set_statistics(statistics)
            .build()?;
        let close = ColumnCloseResult {
            bytes_written: pages.len(),
            rows_written: self.rows as u64,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: Some(self.index.build()),
        };
        Ok((pages, close))
    }
}

/// How many rows have each definition level, if the column has levels.
pub fn level_counts(
    leaf: &ColumnDescPtr,
    rows: usize,
    nulls: Option<u64>,
) -> Option<LevelHistogram> {
    let nulls = nulls.filter(|_| leaf.max_def_level() > 0)? as i64;
    Some(vec![nulls, rows as i64 - nulls].into())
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
