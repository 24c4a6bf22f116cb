//! Reads the headers of Arrow IPC's messages, and checks the lengths that they state. The library
//! allocates those unchecked, and a failed allocation ends the process.

use arrow_ipc::convert::fb_to_schema;
use arrow_ipc::reader::read_footer_length;
use arrow_ipc::{Block, Message, root_as_footer, root_as_message};
use arrow_schema::Schema;
use curvefold_base::{Error, Result, Watch, refusal};

use crate::store::Handle;

pub const MAGIC: &[u8] = b"ARROW1";
/// zstd at its best stores a block of 128 KiB in 4 bytes, and lz4 does less.
const MAX_COMPRESSION: u64 = 1 << 15;

pub fn damaged() -> Error {
    refusal!("it is cut short, damaged or not Arrow IPC")
}

/// A batch of records, or of a dictionary's values.
pub struct Stated {
    pub block: Block,
    /// `None` for anything but records.
    pub rows: Option<u64>,
    /// Once it is decompressed.
    pub bytes: u64,
}

pub struct Outline {
    pub schema: Schema,
    /// In the order in which they are to be decoded.
    pub messages: Vec<Stated>,
}

pub fn outline(file: &Handle, length: u64, watch: &Watch) -> Result<Outline> {
    let file = Bounded { file, length, watch };
    let is_stream = file.bytes(0, MAGIC.len() as u64).ok_or_else(damaged)? != MAGIC;
    let found = if is_stream { file.in_stream() } else { file.in_file() };
    watch.check()?;
    let (schema, messages) = found.ok_or_else(damaged)?;
    let largest = messages.iter().map(|message| message.bytes).max().unwrap_or(0);
    match usize::try_from(largest).map(|bytes| Vec::<u8>::new().try_reserve_exact(bytes)) {
        Ok(Ok(())) => Ok(Outline { schema, messages }),
        _ => Err(refusal!(
            "it states a batch of ",
            largest / 1_000_000,
            " MB, which does not fit in memory"
        )),
    }
}

fn native(schema: arrow_ipc::Schema) -> Option<Schema> {
    schema.endianness().equals_to_target_endianness().then(|| fb_to_schema(schema))
}

/// Every method gives `None` if a length or a position leads outside the file.
struct Bounded<'a> {
    file: &'a Handle,
    length: u64,
    watch: &'a Watch,
}

impl Bounded<'_> {
    fn in_file(&self) -> Option<(Schema, Vec<Stated>)> {
        let tail = self.length.checked_sub(10)?;
        let length = read_footer_length(self.array(tail)?).ok()? as u64;
        let footer = self.bytes(tail.checked_sub(length)?, length)?;
        let footer = root_as_footer(&footer).ok()?;
        let blocks = footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten();
        let messages = blocks.map(|block| {
            let start = block.offset().try_into().ok()?;
            let body = self.end(start, block.metaDataLength().into())?;
            let end = self.end(body, block.bodyLength())?;
            self.stated(root_as_message(&self.header(start)?.0).ok()?, start, body, end)
        });
        let messages: Vec<_> = messages.collect::<Option<_>>()?;
        let records = messages.iter().filter(|message| message.rows.is_some()).count();
        (records == footer.recordBatches().map_or(0, |blocks| blocks.len()))
            .then_some((native(footer.schema()?)?, messages))
    }

    /// A stream must close with its end mark, or else one that was cut between batches would pass.
    fn in_stream(&self) -> Option<(Schema, Vec<Stated>)> {
        let schema = native(root_as_message(&self.header(0)?.0).ok()?.header_as_schema()?)?;
        let (mut start, mut messages) = (0, Vec::new());
        loop {
            let (header, body) = self.header(start)?;
            if header.is_empty() {
                return (body == self.length).then_some((schema, messages));
            }
            let message = root_as_message(&header).ok()?;
            let end = self.end(body, message.bodyLength())?;
            // The first is the schema.
            messages.extend(Some(self.stated(message, start, body, end)?).filter(|_| start > 0));
            start = end;
        }
    }

    fn stated(&self, message: Message, start: u64, body: u64, end: u64) -> Option<Stated> {
        self.watch.check().ok()?;
        let rows = message.header_as_record_batch().map(|batch| batch.length().try_into());
        let block = Block::new(start as i64, (body - start).try_into().ok()?, (end - body) as i64);
        Some(Stated {
            block,
            rows: rows.transpose().ok()?,
            bytes: self.unpacked(message, body, end)?,
        })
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
        self.file.bytes(start, length.try_into().ok()?).ok()
    }

    fn array<const N: usize>(&self, start: u64) -> Option<[u8; N]> {
        self.bytes(start, N as u64)?.try_into().ok()
    }
}
