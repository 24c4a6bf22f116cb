//! Learns the sizes of pages from their headers, before anything is allocated for them.
//!
//! A footer gives only the size of a whole column chunk, and one page may be most of that.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use curvefold_base::Result;
use parquet::column::page::PageReader;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};

use crate::store::Handle;

/// Sizes are uncompressed.
#[derive(Debug, Default)]
pub struct Tally {
    pub dictionary: AtomicU64,
    pub largest_page: AtomicU64,
    /// The data pages that were opened since this was last set to zero.
    pub opened: AtomicU64,
}

/// A file that counts the pages which the library opens, and refuses those beyond an allowance.
pub struct Meter {
    pub file: Handle,
    pub length: u64,
    /// The column chunks to count, ascending.
    pub counted: Vec<Range<u64>>,
    pub allowance: u64,
    pub tally: Arc<Tally>,
}

/// The sizes of a chunk's dictionary and of its largest data page.
pub fn survey(file: &Handle, length: u64, chunk: &ColumnChunkMetaData) -> Result<[u64; 2]> {
    let (tally, whole) = (Arc::<Tally>::default(), 0..u64::MAX);
    let meter = Meter {
        file: file.clone(),
        length,
        counted: vec![whole],
        allowance: u64::MAX,
        tally: tally.clone(),
    };
    let mut pages = SerializedPageReader::new(Arc::new(meter), chunk, 0, None)?;
    while pages.peek_next_page()?.is_some() {
        pages.skip_next_page()?;
    }
    Ok([&tally.dictionary, &tally.largest_page].map(|bytes| bytes.load(Relaxed)))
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
        let chunk = self.counted.get(self.counted.partition_point(|chunk| chunk.end <= start));
        match page_size(header.fill_buf()?)
            .filter(|_| chunk.is_some_and(|chunk| chunk.contains(&start)))
        {
            Some((true, bytes)) => self.tally.dictionary.store(bytes, Relaxed),
            Some((false, bytes)) => {
                self.tally.largest_page.fetch_max(bytes, Relaxed);
                if self.tally.opened.fetch_add(bytes, Relaxed) + bytes > self.allowance {
                    return Err(ParquetError::General("a batch spans too many pages".into()));
                }
            }
            None => {}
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

/// Whether the page is a dictionary, and its size. These are the header's first two fields: in
/// Thrift's compact form, each is a tag and then twice its value, in groups of seven bits.
fn page_size(header: &[u8]) -> Option<(bool, u64)> {
    const NEXT_INTEGER: u8 = 0x15;
    const DICTIONARY_PAGE: u8 = 2;
    let [NEXT_INTEGER, kind, NEXT_INTEGER, size @ ..] = header else { return None };
    let last = size.iter().take(5).position(|byte| byte & 0x80 == 0)?;
    let twice = size[..=last].iter().rev().fold(0, |high, byte| high << 7 | u64::from(byte & 0x7f));
    Some((kind / 2 == DICTIONARY_PAGE, twice / 2))
}
