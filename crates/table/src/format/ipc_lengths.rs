//! Checks the lengths that Arrow IPC states. Its reader allocates them unchecked, and a failed
//! allocation ends the process.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use arrow_ipc::reader::read_footer_length;
use arrow_ipc::{Message, root_as_footer, root_as_message};

use crate::{Error, Result};

/// zstd at its best stores a block of 128 KiB in 4 bytes, and lz4 does less.
const MAX_COMPRESSION: u64 = 1 << 15;

pub fn damaged() -> Error {
    Error::Data("it is cut short, damaged or not Arrow IPC".into())
}

/// The size of the largest batch of records or of dictionary values, once it is decompressed.
pub fn largest_batch(file: &File, is_stream: bool) -> Result<u64> {
    let file = Bounded { file, length: file.metadata()?.len() };
    let largest = if is_stream { file.largest_in_stream() } else { file.largest_in_file() };
    let largest = largest.ok_or_else(damaged)?;
    match usize::try_from(largest).map(|bytes| Vec::<u8>::new().try_reserve_exact(bytes)) {
        Ok(Ok(())) => Ok(largest),
        _ => Err(Error::Data(format!(
            "it states a batch of {} MB, which does not fit in memory",
            largest / 1_000_000
        ))),
    }
}

/// Every method gives `None` if a length or a position leads outside the file.
struct Bounded<'a> {
    file: &'a File,
    length: u64,
}

impl Bounded<'_> {
    fn largest_in_file(&self) -> Option<u64> {
        let tail = self.length.checked_sub(10)?;
        let length = read_footer_length(self.array(tail)?).ok()? as u64;
        let footer = self.bytes(tail.checked_sub(length)?, length)?;
        let footer = root_as_footer(&footer).ok()?;
        let mut blocks = footer.recordBatches().into_iter().chain(footer.dictionaries()).flatten();
        blocks.try_fold(0, |largest, block| {
            let start = block.offset().try_into().ok()?;
            let body = self.end(start, block.metaDataLength().into())?;
            let end = self.end(body, block.bodyLength())?;
            let (header, _) = self.header(start)?;
            Some(self.unpacked(root_as_message(&header).ok()?, body, end)?.max(largest))
        })
    }

    /// A stream must close with its end mark, or else one that was cut between batches would pass.
    fn largest_in_stream(&self) -> Option<u64> {
        let (mut start, mut largest) = (0, 0);
        loop {
            let (header, body) = self.header(start)?;
            if header.is_empty() {
                return (body == self.length).then_some(largest);
            }
            let message = root_as_message(&header).ok()?;
            start = self.end(body, message.bodyLength())?;
            largest = largest.max(self.unpacked(message, body, start)?);
        }
    }

    /// The message that starts here, and where its body starts.
    fn header(&self, start: u64) -> Option<(Vec<u8>, u64)> {
        let start = if self.array(start)? == [0xff; 4] { start + 4 } else { start };
        let length = u32::from_le_bytes(self.array(start)?).into();
        Some((self.bytes(start + 4, length)?, start + 4 + length))
    }

    fn unpacked(&self, message: Message, body: u64, end: u64) -> Option<u64> {
        let batch = message.header_as_record_batch();
        let batch = batch.or_else(|| message.header_as_dictionary_batch()?.data());
        let Some(batch) = batch.filter(|batch| batch.compression().is_some()) else {
            return Some(end - body);
        };
        let mut buffers = batch.buffers()?.iter().filter(|buffer| buffer.length() != 0);
        buffers.try_fold(0u64, |sum, buffer| {
            let start = self.end(body, buffer.offset())?;
            let stored = self.end(start, buffer.length())? - start;
            // A buffer starts with its size, or with -1 if it was left as it was.
            let size = u64::try_from(i64::from_le_bytes(self.array(start)?)).unwrap_or(stored);
            sum.checked_add(size).filter(|_| size / MAX_COMPRESSION <= stored)
        })
    }

    fn end(&self, start: u64, length: i64) -> Option<u64> {
        start.checked_add(length.try_into().ok()?).filter(|&end| end <= self.length)
    }

    fn bytes(&self, start: u64, length: u64) -> Option<Vec<u8>> {
        self.end(start, length.try_into().ok()?)?;
        let (mut file, mut bytes) = (self.file, vec![0; length.try_into().ok()?]);
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        Some(bytes)
    }

    fn array<const N: usize>(&self, start: u64) -> Option<[u8; N]> {
        self.bytes(start, N as u64)?.try_into().ok()
    }
}
