//! Batches in a temporary file.

use std::io::Write;
use std::sync::Mutex;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::FileDecoder;
use arrow_ipc::writer::StreamWriter;
use arrow_ipc::{Block, MetadataVersion};
use arrow_schema::SchemaRef;
use curvefold_base::threads::lock;
use curvefold_base::{Result, refusal};

use crate::store::{Handle, Scratch};

pub struct Spill {
    /// The file, which is made at the first write, and the bytes of it that are spoken for.
    file: Mutex<(Option<Handle>, u64)>,
    scratch: Scratch,
    schema: SchemaRef,
}

/// Where one batch is, as an Arrow IPC message.
#[derive(Clone, Copy)]
pub struct Extent {
    start: u64,
    pub length: usize,
}

impl Spill {
    pub fn new(scratch: &Scratch, schema: SchemaRef) -> Self {
        Self { file: Mutex::default(), scratch: scratch.clone(), schema }
    }

    pub fn write(&self, batches: impl Iterator<Item = RecordBatch>) -> Result<Vec<Extent>> {
        let mut encoder = StreamWriter::try_new(Vec::new(), &self.schema)?;
        let append = |batch| {
            encoder.get_mut().clear();
            encoder.write(&batch)?;
            let message = encoder.get_ref();
            let (file, start) = self.reserve(message.len())?;
            file.at(start).write_all(message).map_err(|cause| self.scratch.cannot_spill(cause))?;
            Ok(Extent { start, length: message.len() })
        };
        batches.map(append).collect()
    }

    pub fn read(&self, Extent { start, length }: Extent) -> Result<RecordBatch> {
        // A message starts with a marker and its header's length, of four bytes each.
        const PREFIX: i32 = 8;
        let message = self
            .reserve(0)?
            .0
            .bytes(start, length)
            .map_err(|cause| self.scratch.cannot_spill(cause))?;
        let header = PREFIX + i32::from_le_bytes(std::array::from_fn(|i| message[4 + i]));
        let block = Block::new(0, header, length as i64 - i64::from(header));
        let decoder = FileDecoder::new(self.schema.clone(), MetadataVersion::V5);
        let batch = decoder.read_record_batch(&block, &Buffer::from_vec(message))?;
        batch.ok_or_else(|| refusal!("a temporary file is damaged"))
    }

    /// The file, and where these many bytes may be written in it.
    fn reserve(&self, length: usize) -> Result<(Handle, u64)> {
        let (file, end) = &mut *lock(&self.file);
        let file = match file {
            Some(file) => file,
            none => none
                .insert(self.scratch.create().map_err(|cause| self.scratch.cannot_spill(cause))?),
        };
        *end += length as u64;
        Ok((file.clone(), *end - length as u64))
    }
}
