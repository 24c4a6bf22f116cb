//! An Iceberg table as a [`Lake`]. The Python package reads its metadata with pyiceberg and describes
//! it here, and is asked to name new files and to commit them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_schema::{DataType, TimeUnit};
use curvefold_base::{InFile, Message, Result, Watch, message, refusal};
use curvefold_order::types::convert;
use curvefold_remote::{Stores, read_ahead};
use roaring::RoaringTreemap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::model::{Lake, Log, NewFile, Purpose, Replacement, constant, folders, member};
use crate::format::view::{Column, Deletes, Fill, Kind, TableSchema, View, decimal};
use crate::format::{BATCH_ROWS, Bound, Opener, Request, catch_panics};

/// It answers a request in JSON.
pub type Catalog = Box<dyn Fn(Value) -> Result<Value> + Send + Sync>;

#[derive(Deserialize)]
struct Described {
    name: PathBuf,
    /// As in the table's metadata.
    schema: Value,
    /// The name mapping, by field id.
    aliases: HashMap<i32, Vec<String>>,
    partitions: Vec<Partition>,
    /// Of positions.
    deletes: Vec<File>,
    without_bounds: Vec<String>,
}

#[derive(Deserialize)]
struct Partition {
    /// Names and values, for people.
    label: Vec<(String, Option<String>)>,
    /// The values of the columns that it is by as they are, by field id: text, in hexadecimal.
    identities: HashMap<i32, Option<String>>,
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    id: usize,
    /// As the table spells it, and as it is opened.
    location: String,
    path: PathBuf,
    bytes: u64,
    rows: u64,
    sequence_number: i64,
}

struct IcebergLog(Catalog);

impl Lake {
    pub fn of_iceberg(
        description: &str,
        catalog: Catalog,
        purpose: Purpose,
        stores: &Stores,
        watch: &Watch,
    ) -> Result<Self> {
        let table: Described = serde_json::from_str(description)?;
        let columns = members(&table.schema, &table.aliases).in_file(&table.name)?;
        let schema = Arc::new(TableSchema::new(columns, true, purpose == Purpose::Rewrite)?);
        let (mut deleted, mut partitions) = (deleted_rows(&table, stores, watch)?, Vec::new());
        for Partition { label, identities, files } in table.partitions {
            let mut constants = Vec::new();
            for (position, column) in schema.columns.iter().enumerate() {
                if let Some(text) = column.id.and_then(|id| identities.get(&id)) {
                    let text = text.as_ref().map(hex::decode).transpose()?;
                    constants.push((position, constant(column, text.as_deref(), &table.name)?));
                } else if let Some(text) = initial_default(&table.schema["fields"][position])? {
                    constants.push((position, constant(column, Some(&text), &table.name)?));
                }
            }
            let member = |File { id, path, bytes, rows, .. }| {
                let deletes = deleted.remove(&id).map(|positions| Deletes {
                    count: positions.len(),
                    rows: Some(rows),
                    positions: Box::new(move || Ok(positions.clone())),
                });
                let fills = constants
                    .iter()
                    .map(|(column, value)| (*column, Fill::IfAbsent(value.clone())));
                member(
                    path,
                    bytes,
                    View { id, schema: schema.clone(), fills: fills.collect(), deletes },
                    stores,
                )
            };
            let below = folders(label.iter().map(|(name, value)| (&**name, value.as_deref())));
            partitions.push((below, files.into_iter().map(member).collect::<Result<_>>()?));
        }
        Ok(Self {
            name: table.name,
            schema,
            partitions,
            log: Arc::new(IcebergLog(catalog)),
            stores: stores.clone(),
            without_bounds: table.without_bounds,
        })
    }
}

/// By the data file's id.
fn deleted_rows(
    table: &Described,
    stores: &Stores,
    watch: &Watch,
) -> Result<HashMap<usize, RoaringTreemap>> {
    let files = table.partitions.iter().flat_map(|partition| &partition.files);
    let files = HashMap::<_, _>::from_iter(files.map(|file| (&*file.location, file)));
    let columns = [("file_path", DataType::Utf8), ("pos", DataType::Int64)];
    let columns =
        columns.map(|(name, data_type)| Column::plain(name, false, Kind::Leaf(data_type)));
    let (schema, mut deleted) =
        (Arc::new(TableSchema::new(columns.into(), false, false)?), HashMap::new());
    for File { id, path, bytes, sequence_number, .. } in &table.deletes {
        let view = View { id: *id, schema: schema.clone(), fills: Vec::new(), deletes: None };
        let listed = member(path.clone(), *bytes, view, stores)?.find()?;
        let (deletes, columns) = (listed.open(&Opener::new(None, watch))?, &[0, 1]);
        read_ahead(
            (0..deletes.parts.len()).filter_map(|part| deletes.source.stored(part, columns)),
        );
        let request =
            Request { columns, rows: None, batch_rows: BATCH_ROWS, keeps_dictionaries: false };
        let mut read = |part| {
            for batch in deletes.source.read(part, request)? {
                let batch = batch?;
                let locations = convert(batch.column(0), &DataType::Utf8View)?;
                let positions = convert(batch.column(1), &DataType::Int64)?;
                let positions = positions.as_primitive::<Int64Type>().values();
                for (location, &position) in locations.as_string_view().iter().zip(positions) {
                    let file = location.and_then(|location| files.get(location));
                    if let Some(file) = file.filter(|own| own.sequence_number <= *sequence_number) {
                        let own: &mut RoaringTreemap = deleted.entry(file.id).or_default();
                        own.insert(position as u64);
                    }
                }
            }
            watch.check()
        };
        let outcome = catch_panics(|| (0..deletes.parts.len()).try_for_each(&mut read));
        outcome.map_err(|error| listed.file.explain(error)).in_file(path)?;
    }
    Ok(deleted)
}

/// What a column has in the files that were written before it was added.
fn initial_default(field: &Value) -> Result<Option<Vec<u8>>> {
    let kind = field["type"].as_str().unwrap_or_default();
    Ok(match &field["initial-default"] {
        Value::Null => None,
        Value::String(text) if ["binary", "uuid"].contains(&kind) || kind.starts_with("fixed") => {
            Some(hex::decode(text.replace('-', ""))?)
        }
        Value::String(text) => Some(text.clone().into()),
        other => Some(other.to_string().into()),
    })
}

fn members(record: &Value, aliases: &HashMap<i32, Vec<String>>) -> Result<Vec<Column>> {
    let member = |field: &Value| {
        let name = field["name"].as_str().unwrap_or_default();
        if !field["initial-default"].is_null() && record["schema-id"].is_null() {
            return Err(refusal!(
                "the nested field {name:?} has an initial default, which curvefold cannot fill in; \
                 use the table's own engine"
            ));
        }
        column(name, [&field["id"], &field["required"], &field["type"]], aliases)
    };
    record["fields"].as_array().into_iter().flatten().map(member).collect()
}

fn column(
    name: &str,
    [id, required, kind]: [&Value; 3],
    aliases: &HashMap<i32, Vec<String>>,
) -> Result<Column> {
    use DataType::*;
    let inner = |name: &str| {
        let required =
            if name == "key" { &Value::Bool(true) } else { &kind[format!("{name}-required")] };
        column(name, [&kind[format!("{name}-id")], required, &kind[name]], aliases)
    };
    let fixed = |leaf: &str| {
        leaf.strip_prefix("fixed[")?.strip_suffix(']')?.parse().ok().map(FixedSizeBinary)
    };
    let kind = match kind.as_str().or(kind["type"].as_str()).unwrap_or_default() {
        "struct" => Kind::Struct(members(kind, aliases)?),
        "list" => Kind::List(inner("element")?.into()),
        "map" => Kind::Map([inner("key")?, inner("value")?].into()),
        "uuid" => Kind::Uuid,
        leaf => Kind::Leaf(match leaf {
            "boolean" => Boolean,
            "int" => Int32,
            "long" => Int64,
            "float" => Float32,
            "double" => Float64,
            "string" => Utf8,
            "binary" => Binary,
            "date" => Date32,
            "time" => Time64(TimeUnit::Microsecond),
            "timestamp" => Timestamp(TimeUnit::Microsecond, None),
            "timestamptz" => Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            _ => decimal(leaf).or(fixed(leaf)).ok_or_else(|| {
                refusal!("{name:?} has the type {leaf}, which is of format version 3")
            })?,
        }),
    };
    let id = id.as_i64().map(|id| id as i32);
    let aliases = id.and_then(|id| aliases.get(&id)).cloned().unwrap_or_default();
    Ok(Column { aliases, id, ..Column::plain(name, *required != true, kind) })
}

impl Log for IcebergLog {
    fn prepare(&self) -> Result<()> {
        Ok(())
    }

    fn locate(&self, sibling: usize, name: &str) -> Result<PathBuf> {
        Ok(serde_json::from_value(self.0(json!({"locate": [sibling, name]}))?)?)
    }

    fn last_written(&self) -> Result<Option<(PathBuf, u64)>> {
        Ok(serde_json::from_value(self.0(json!("last_written"))?)?)
    }

    fn commit(&self, replacements: &[Replacement]) -> Result<Vec<Option<Message>>> {
        // As text, since JSON has no infinity and no integer of 38 digits.
        let text = |bound: &Bound| match bound {
            Bound::Whole(number) => number.to_string(),
            Bound::Float(number) => format!("{number:?}"),
            Bound::Bytes(bytes) => hex::encode(bytes),
        };
        let file = |NewFile { name, bytes, rows, metrics }: &NewFile| {
            let columns = metrics.iter().map(|own| {
                let bounds = own.bounds.as_ref().map(|both| both.each_ref().map(text));
                json!({"id": own.id, "bytes": own.bytes, "nulls": own.nulls, "nans": own.nans, "bounds": bounds})
            });
            json!({"name": name, "bytes": bytes, "rows": rows, "columns": Value::from_iter(columns)})
        };
        let all = replacements.iter().map(|Replacement { removed, added, .. }| {
            json!({"removed": removed, "added": Value::from_iter(added.iter().map(file))})
        });
        let conflicts: Vec<Option<String>> =
            serde_json::from_value(self.0(json!({"commit": Value::from_iter(all)}))?)?;
        Ok(conflicts.into_iter().map(|conflict| conflict.map(|what| message!(what))).collect())
    }
}
