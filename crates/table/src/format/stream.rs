//! Batches that can be read only once, such as a table in Python. They are kept in a temporary file.

use std::io::Seek;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef};
use curvefold_base::{Result, Watch};
use curvefold_order::types::{convert, leaf_count, map_leaves, retyped, working};

use super::description::Description;
use super::ipc;
use super::source::{BATCH_ROWS, Opened, batch_bytes, bounded, compact};
use crate::store::{InputFile, Scratch};

pub struct Stream<'a> {
    pub schema: SchemaRef,
    pub batches: Box<dyn Iterator<Item = Result<RecordBatch>> + Send + 'a>,
}

/// A slice of views would be written with all their buffers. Dictionaries stay, for their order.
fn kept(leaf: &Field) -> FieldRef {
    retyped(
        leaf,
        match leaf.data_type() {
            DataType::Dictionary(index, values) => {
                DataType::Dictionary(index.clone(), working(values).into())
            }
            other => working(other),
        },
    )
}

pub fn open(stream: Stream, scratch: &Scratch, watch: &Watch) -> Result<Opened> {
    let fields = stream.schema.fields().iter().map(|field| map_leaves(field, &mut kept));
    let schema = SchemaRef::new(Schema::new(Vec::from_iter(fields)));
    let mut file = scratch.create().map_err(|cause| scratch.cannot_spill(cause))?;
    let mut writer = StreamWriter::try_new_buffered(&mut file, &schema)?;
    for batch in bounded(stream.batches, batch_bytes(leaf_count(schema.fields())), BATCH_ROWS) {
        watch.check()?;
        let (batch, _) = batch?;
        let keep =
            |(array, field): (&ArrayRef, &FieldRef)| convert(&compact(array)?, field.data_type());
        let columns =
            batch.columns().iter().zip(schema.fields()).map(keep).collect::<Result<_>>()?;
        writer
            .write(&RecordBatch::try_new(schema.clone(), columns)?)
            .map_err(|cause| scratch.cannot_spill(cause))?;
    }
    writer.finish().and_then(|()| writer.flush()).map_err(|cause| scratch.cannot_spill(cause))?;
    drop(writer);
    let length = file.stream_position()?;
    let opened = ipc::open(&InputFile::unsaved(Some(file)), length, watch)?;
    Ok(Opened { description: Description::new(&stream.schema), ..opened })
}
