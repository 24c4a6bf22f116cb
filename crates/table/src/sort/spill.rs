//! Batches in a temporary file. It has no name, so it goes with the process however that ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::FileDecoder;
use arrow_ipc::writer::StreamWriter;
use arrow_ipc::{Block, MetadataVersion};
use arrow_schema::SchemaRef;

use crate::threads::lock;
use crate::{Error, Result};

pub struct Spill {
    /// Made at the first write.
    file: Mutex<Option<File>>,
    folder: PathBuf,
    schema: SchemaRef,
}

/// Where one batch is, as an Arrow IPC message.
#[derive(Clone, Copy)]
pub struct Extent {
    start: u64,
    pub length: usize,
}

impl Spill {
    pub fn new(folder: &Path, schema: SchemaRef) -> Self {
        Self { file: Mutex::new(None), folder: folder.to_owned(), schema }
    }

    pub fn write(&self, batches: impl Iterator<Item = RecordBatch>) -> Result<Vec<Extent>> {
        let mut encoder = StreamWriter::try_new(Vec::new(), &self.schema)?;
        let append = |batch| {
            encoder.get_mut().clear();
            encoder.write(&batch)?;
            let message = encoder.get_ref();
            self.with_file(|file| {
                let start = file.seek(SeekFrom::End(0))?;
                file.write_all(message)?;
                Ok(Extent { start, length: message.len() })
            })
        };
        batches.map(append).collect()
    }

    pub fn read(&self, Extent { start, length }: Extent) -> Result<RecordBatch> {
        // A message starts with a marker and its header's length, of four bytes each.
        const PREFIX: i32 = 8;
        let mut message = vec![0; length];
        self.with_file(|file| {
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut message)
        })?;
        let header = PREFIX + i32::from_le_bytes(std::array::from_fn(|i| message[4 + i]));
        let block = Block::new(0, header, length as i64 - i64::from(header));
        let decoder = FileDecoder::new(self.schema.clone(), MetadataVersion::V5);
        let batch = decoder.read_record_batch(&block, &Buffer::from_vec(message))?;
        batch.ok_or_else(|| Error::Data("a temporary file is damaged".into()))
    }

    fn with_file<T>(&self, act: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        let outcome = match &mut *lock(&self.file) {
            Some(file) => act(file),
            none => tempfile::tempfile_in(&self.folder).and_then(|file| act(none.insert(file))),
        };
        outcome.map_err(|cause| {
            Error::System(
                cause.kind(),
                format!(
                    "cannot spill rows to {}: {cause}; choose another --temp-dir or raise --memory",
                    self.folder.display()
                ),
            )
        })
    }
}
