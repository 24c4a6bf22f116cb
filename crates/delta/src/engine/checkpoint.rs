//! Reads a checkpoint's actions as the JSON that a commit would have.

use std::io::{BufReader, Read};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{Array, StructArray};
use arrow_schema::DataType as Arrow;
use bytes::Bytes;
use curvefold_base::{Result, refusal};
use delta_kernel::schema::{DataType, SchemaRef, StructField, StructType};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::{ChunkReader, Length};
use serde_json::Value;

use super::rows::{BATCH_ROWS, Batches};
use crate::storage::Content;

struct Chunks(Arc<Content>);

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.0.bytes()
    }
}

impl ChunkReader for Chunks {
    type T = BufReader<Box<dyn Read + Send>>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::new(self.0.read_from(start)?))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = vec![0; length];
        self.0.read_from(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

fn open(content: &Arc<Content>) -> Result<ParquetRecordBatchReaderBuilder<Chunks>> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    Ok(ParquetRecordBatchReaderBuilder::try_new_with_options(Chunks(content.clone()), options)?)
}

/// Only the kinds of action, which is all that the kernel needs to find sidecars.
pub fn outline(content: &Arc<Content>) -> Result<SchemaRef> {
    let actions = open(content)?.schema().fields().clone();
    let fields =
        actions.iter().map(|action| StructField::nullable(action.name(), DataType::STRING));
    Ok(StructType::try_new(fields)?.into())
}

fn is_wanted(schema: &StructType, path: &[String]) -> bool {
    match path.first().and_then(|name| schema.field(name)).map(StructField::data_type) {
        Some(DataType::Struct(members)) => is_wanted(members, &path[1..]),
        other => other.is_some(),
    }
}

pub fn read(content: &Arc<Content>, schema: &StructType) -> Result<Batches> {
    let reader = open(content)?;
    let leaves = reader.parquet_schema().columns().iter().enumerate();
    let wanted = leaves.filter(|(_, leaf)| is_wanted(schema, leaf.path().parts()));
    let mask = ProjectionMask::leaves(reader.parquet_schema(), wanted.map(|(number, _)| number));
    let batches = reader.with_projection(mask).with_batch_size(BATCH_ROWS).build()?;
    Ok(Box::new(batches.map(|batch| {
        let actions = StructArray::from(batch?);
        (0..actions.len()).map(|row| value(&actions, row)).collect()
    })))
}

fn value(array: &dyn Array, row: usize) -> Result<Value> {
    Ok(match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        Arrow::Null => Value::Null,
        Arrow::Boolean => array.as_boolean().value(row).into(),
        Arrow::Int32 => array.as_primitive::<Int32Type>().value(row).into(),
        Arrow::Int64 => array.as_primitive::<Int64Type>().value(row).into(),
        Arrow::Utf8 => array.as_string::<i32>().value(row).into(),
        Arrow::Binary => str::from_utf8(array.as_binary::<i32>().value(row))?.into(),
        Arrow::List(_) => {
            let items = array.as_list::<i32>().value(row);
            (0..items.len()).map(|item| value(&items, item)).collect::<Result<_>>()?
        }
        Arrow::Map(..) => {
            let pairs = array.as_map().value(row);
            let pair = |i| {
                let key = value(pairs.column(0), i)?;
                Ok((key.as_str().unwrap_or_default().to_owned(), value(pairs.column(1), i)?))
            };
            (0..pairs.len()).map(pair).collect::<Result<_>>()?
        }
        Arrow::Struct(fields) => {
            let members = fields.iter().zip(array.as_struct().columns());
            let present = members.filter(|(_, member)| member.is_valid(row));
            present
                .map(|(field, member)| Ok((field.name(), value(member, row)?)))
                .collect::<Result<_>>()?
        }
        other => return Err(refusal!("an action has a value of the type {other}")),
    })
}
