//! A Delta table as a [`Lake`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_schema::{DataType, TimeUnit};
use curvefold_base::{InFile, Message, Result, Watch, message, names, refusal};
use curvefold_delta::{DataFile, DeltaTable};
use curvefold_remote::Stores;
use serde_json::Value;

use super::delta_statistics;
use super::model::{Lake, Log, NewFile, Purpose, Replacement, constant, folders, member};
use crate::format::view::{Column, Deletes, Fill, Kind, TableSchema, View, decimal};

struct DeltaLog {
    table: DeltaTable,
    files: Vec<DataFile>,
    schema: Arc<TableSchema>,
    /// The hidden ones come last.
    visible_columns: usize,
}

impl Lake {
    /// `None` if the folder has no Delta log.
    pub fn of_delta(
        folder: &Path,
        purpose: Purpose,
        stores: &Stores,
        watch: &Watch,
    ) -> Result<Option<Self>> {
        let Some(table) = DeltaTable::open(folder, stores, watch)? else { return Ok(None) };
        let name = table.name.clone();
        from_table(table, purpose, stores).map(Some).in_file(&name)
    }
}

fn from_table(table: DeltaTable, purpose: Purpose, stores: &Stores) -> Result<Lake> {
    let is_rewrite = purpose == Purpose::Rewrite;
    is_rewrite.then(|| table.check_writable()).transpose()?;
    let (is_mapped, goes_by_id) = table.column_mapping();
    let mut columns = members(&table.schema()?, is_mapped)?;
    let all_names = Vec::from_iter(columns.iter().map(|column| column.name.clone()));
    let keys = table
        .partition_columns()
        .into_iter()
        .map(|name| names::find(&all_names, name).map(|i| (i, columns[i].clone())));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    columns.retain(|column| {
        purpose == Purpose::Whole || keys.iter().all(|(_, key)| key.name != column.name)
    });
    let visible_columns = columns.len();
    let hidden = if is_rewrite { table.tracking_columns()? } else { None };
    columns.extend(
        hidden
            .into_iter()
            .flatten()
            .map(|name| Column::plain(name, true, Kind::Leaf(DataType::Int64))),
    );
    let is_tracked = columns.len() > visible_columns;
    let schema = Arc::new(TableSchema::new(columns, goes_by_id, is_rewrite)?);
    let log = Arc::new(DeltaLog {
        files: table.files()?,
        table,
        schema: schema.clone(),
        visible_columns,
    });

    let (name, mut partitions) = (&log.table.name, BTreeMap::<_, Vec<_>>::new());
    for (id, file) in log.files.iter().enumerate() {
        if let Some((key, _)) =
            file.partition_values.iter().find(|(_, own)| !own.is_string() && !own.is_null())
        {
            return Err(refusal!(
                "its log gives ",
                &file.path,
                " a value of {key:?} that is not the string that the protocol demands"
            ));
        }
        let value = |key: &Column| {
            let own =
                file.partition_values.iter().find(|(name, _)| names::alike(name, &key.stored_name));
            // The protocol reads an empty value as null, but not every reader does.
            own.and_then(|(_, value)| value.as_str()).filter(|text| is_rewrite || !text.is_empty())
        };
        let (mut fills, mut below) = (Vec::new(), PathBuf::new());
        if purpose == Purpose::Whole {
            for (position, key) in &keys {
                fills.push((
                    *position,
                    Fill::Always(constant(key, value(key).map(str::as_bytes), name)?),
                ));
            }
        } else {
            below = folders(keys.iter().map(|(_, key)| (&*key.name, value(key))));
        }
        if is_tracked {
            let untracked = || refusal!("it has rowTracking, but ", &file.path, " has no row ids");
            let (first, version) =
                file.base_row_id.zip(file.default_row_commit_version).ok_or_else(untracked)?;
            fills.extend(
                (visible_columns..).zip([Fill::Counted(first, 1), Fill::Counted(version, 0)]),
            );
        }
        let deletes = file.deletion_vector.as_ref().map(|_| {
            let log = log.clone();
            let positions = Box::new(move || log.table.deleted_rows(&log.files[id]));
            Deletes { count: file.deleted_rows(), rows: file.rows, positions }
        });
        let view = View { id, schema: schema.clone(), fills, deletes };
        partitions.entry(below).or_default().push(member(
            log.table.locate(&file.path)?,
            file.size,
            view,
            stores,
        )?);
    }
    let (name, stores) = (name.clone(), stores.clone());
    Ok(Lake {
        name,
        schema,
        partitions: partitions.into_iter().collect(),
        log,
        stores,
        without_bounds: Vec::new(),
    })
}

/// No file holds a column of the type `void`.
fn members(record: &Value, is_mapped: bool) -> Result<Vec<Column>> {
    let member = |field: &Value| {
        let (name, about) = (field["name"].as_str().unwrap_or_default(), &field["metadata"]);
        let stored = about["delta.columnMapping.physicalName"].as_str().filter(|_| is_mapped);
        let column = column(stored.unwrap_or(name), &field["nullable"], &field["type"], is_mapped)?;
        let id = about["delta.columnMapping.id"].as_i64().filter(|_| is_mapped).map(|id| id as i32);
        Ok(Column { name: name.into(), id, ..column })
    };
    let fields = record["fields"].as_array().into_iter().flatten();
    fields.filter(|field| field["type"] != "void").map(member).collect()
}

fn column(name: &str, nullable: &Value, kind: &Value, is_mapped: bool) -> Result<Column> {
    use DataType::*;
    let inner = |name, nullable: &Value, member| column(name, nullable, &kind[member], is_mapped);
    let kind = match kind.as_str().or(kind["type"].as_str()).unwrap_or_default() {
        "struct" => Kind::Struct(members(kind, is_mapped)?),
        "array" => Kind::List(inner("element", &kind["containsNull"], "elementType")?.into()),
        "map" => {
            let key = inner("key", &false.into(), "keyType")?;
            Kind::Map([key, inner("value", &kind["valueContainsNull"], "valueType")?].into())
        }
        leaf => Kind::Leaf(match leaf {
            "boolean" => Boolean,
            "byte" => Int8,
            "short" => Int16,
            "integer" => Int32,
            "long" => Int64,
            "float" => Float32,
            "double" => Float64,
            "string" => Utf8,
            "binary" => Binary,
            "date" => Date32,
            "timestamp" => Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            "timestamp_ntz" => Timestamp(TimeUnit::Microsecond, None),
            _ => decimal(leaf).ok_or_else(|| {
                refusal!("it has a column of the type {leaf}, which curvefold cannot read")
            })?,
        }),
    };
    Ok(Column::plain(name, *nullable != false, kind))
}

impl DeltaLog {
    /// Beside the sibling, whose folder has a name that the table's writers can cope with.
    fn path(&self, sibling: usize, name: &str) -> Result<String> {
        let own = &self.files[sibling].path;
        let is_inside = self.table.locate(own)?.starts_with(&self.table.name);
        let folder = own.rsplit_once('/').filter(|_| is_inside);
        Ok(folder.map_or(name.into(), |(folder, _)| format!("{folder}/{name}")))
    }
}

impl Log for DeltaLog {
    fn prepare(&self) -> Result<()> {
        self.table.check_storage()
    }

    fn locate(&self, sibling: usize, name: &str) -> Result<PathBuf> {
        self.table.locate(&self.path(sibling, name)?)
    }

    fn last_written(&self) -> Result<Option<(PathBuf, u64)>> {
        self.table.last_written()
    }

    fn commit(&self, replacements: &[Replacement]) -> Result<Vec<Option<Message>>> {
        let indexed = match self.table.property("delta.dataSkippingNumIndexedCols") {
            _ if self.table.property("delta.dataSkippingStatsColumns").is_some() => usize::MAX,
            stated => stated.map_or(32, |count| count.trim().parse().unwrap_or(usize::MAX)),
        };
        let visible = &self.schema.columns[..self.visible_columns];
        let mut paths = self.schema.paths();
        paths.retain(|(_, path)| visible.iter().any(|top| top.name == path[0].name));
        let convert = |Replacement { removed, added, by }: &Replacement| {
            let new_file = |file: &NewFile| {
                let statistics = delta_statistics::of(file, &paths, indexed, by);
                let path = self.path(removed[0], &file.name)?;
                Ok(curvefold_delta::NewFile { path, size: file.bytes, rows: file.rows, statistics })
            };
            let added = added.iter().map(new_file).collect::<Result<_>>()?;
            Ok(curvefold_delta::Replacement {
                removed: removed.iter().map(|&id| &self.files[id]).collect(),
                added,
            })
        };
        let all = replacements.iter().map(convert).collect::<Result<Vec<_>>>()?;
        let conflicts = self.table.commit(&all, &replacements[0].by)?.into_iter();
        Ok(conflicts
            .map(|own| {
                own.map(|version| {
                    message!("changed or removed one of its files, in version {version}")
                })
            })
            .collect())
    }
}
