//! Reads any run of a file's or a stream's batches.

use std::ops::Range;

use arrow_buffer::Buffer;
use arrow_ipc::MetadataVersion;
use arrow_ipc::reader::FileDecoder;
use arrow_schema::SchemaRef;
use curvefold_base::{Result, Watch};

use super::outline::{Outline, Stated, damaged, outline};
use crate::format::description::Description;
use crate::format::source::{Batches, Opened, Part, Request, Source, Stored, chosen};
use crate::store::InputFile;

/// Batches are joined into parts of this size, as each part loads the dictionaries again.
const PART_BYTES: u64 = 32 << 20;

struct IpcSource {
    file: InputFile,
    schema: SchemaRef,
    messages: Vec<Stated>,
    /// How many dictionaries come before all batches, and the messages of each part.
    leading: usize,
    parts: Vec<Range<usize>>,
}

pub fn open(file: &InputFile, length: u64, watch: &Watch) -> Result<Opened> {
    let Outline { schema, messages } = outline(&file.open()?, length, watch)?;
    let is_fixed = schema.fields().iter().all(|field| field.data_type().is_primitive());
    let leading = messages.iter().take_while(|message| message.rows.is_none()).count();
    // In a stream, a later dictionary may replace the last, and so the batches must be read in order.
    let is_serial = messages[leading..].iter().any(|message| message.rows.is_none());
    let sizes =
        messages.iter().filter(|message| message.rows.is_none()).map(|message| message.bytes);
    let at_once = sizes.clone().max().unwrap_or(0) * schema.flattened_fields().len() as u64;
    let dictionaries = if is_serial { at_once.min(sizes.sum()) } else { sizes.sum() };

    let (mut parts, mut ranges) = (Vec::<Part>::new(), Vec::new());
    for (number, &Stated { rows, bytes, .. }) in messages.iter().enumerate() {
        let Some(rows) = rows else { continue };
        if parts.last().is_none_or(|part| !is_serial && part.bytes >= PART_BYTES) {
            parts.push(Part::default());
            ranges.push(number..number);
        }
        let (part, last) = (&mut parts[ranges.len() - 1], ranges.len() - 1);
        part.rows = part.rows.checked_add(rows).ok_or_else(damaged)?;
        part.bytes += bytes;
        // Slices keep a batch while the next is read, and that is there compressed as well.
        part.reader_bytes = part.reader_bytes.max(dictionaries + 3 * bytes);
        part.row_bound = if is_fixed { 0 } else { part.row_bound.max(dictionaries + bytes) };
        ranges[last].end = number + 1;
    }
    let (description, source_bytes) = (Description::new(&schema), size_of_val(&*messages) as u64);
    let source =
        IpcSource { file: file.clone(), schema: schema.into(), messages, leading, parts: ranges };
    Ok(Opened { source_bytes, ..Opened::new(description, parts, source) })
}

impl Source for IpcSource {
    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        // Version 1 lets each message have its own.
        let mut decoder = FileDecoder::new(self.schema.clone(), MetadataVersion::V1)
            .with_projection(request.columns.to_vec());
        let (file, messages) =
            (self.file.open()?, (0..self.leading).chain(self.parts[part].clone()));
        let decode = move |number: usize| {
            let Stated { block, rows, .. } = &self.messages[number];
            // The library's own readers ask for aligned memory, which glibc is slow to use again.
            let length = block.metaDataLength() as usize + block.bodyLength() as usize;
            let bytes = Buffer::from_vec(file.bytes(block.offset() as u64, length)?);
            match rows {
                Some(_) => decoder.read_record_batch(block, &bytes),
                None => decoder.read_dictionary(block, &bytes).map(|()| None),
            }
        };
        Ok(chosen(messages.map(decode).filter_map(Result::transpose), request.rows))
    }

    fn stored(&self, part: usize, _: &[usize]) -> Option<Stored<'_>> {
        let messages = &self.messages[self.parts[part].clone()];
        let (first, last) = (messages.first()?.block, messages.last()?.block);
        let end = last.offset() + i64::from(last.metaDataLength()) + last.bodyLength();
        let range = first.offset() as u64..end as u64;
        Some((self.file.object.as_ref()?, vec![range]))
    }
}
