//! A table's columns: what users call them, and how they are found in its files and written to them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields, Schema};
use curvefold_base::Result;
use parquet::arrow::{ArrowSchemaConverter, PARQUET_FIELD_ID_META_KEY};

use crate::format::description::Description;
use crate::format::origin::Origin;

#[derive(Clone)]
pub struct Column {
    pub name: String,
    /// Its name in the files that are written.
    pub stored_name: String,
    /// The names that it may have in a file without field ids.
    pub aliases: Vec<String>,
    pub id: Option<i32>,
    pub is_nullable: bool,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Leaf(DataType),
    Uuid,
    Struct(Vec<Column>),
    List(Box<Column>),
    Map(Box<[Column; 2]>),
}

pub struct TableSchema {
    pub columns: Vec<Column>,
    /// If not, columns are found by their aliases alone.
    pub(super) goes_by_id: bool,
    pub(super) description: Description,
}

/// From `decimal(9, 2)`.
pub fn decimal(name: &str) -> Option<DataType> {
    let (digits, scale) = name.strip_prefix("decimal(")?.strip_suffix(')')?.split_once(',')?;
    Some(DataType::Decimal128(digits.trim().parse().ok()?, scale.trim().parse().ok()?))
}

impl Column {
    /// One that has the same name everywhere.
    pub fn plain(name: &str, is_nullable: bool, kind: Kind) -> Self {
        let (name, stored_name, aliases) = (name.into(), name.into(), vec![name.into()]);
        Self { name, stored_name, aliases, id: None, is_nullable, kind }
    }

    pub fn field(&self) -> FieldRef {
        self.field_as(false)
    }

    fn field_as(&self, is_stored: bool) -> FieldRef {
        let fields =
            |columns: &[Self]| Fields::from_iter(columns.iter().map(|one| one.field_as(is_stored)));
        let mut metadata = HashMap::new();
        let data_type = match &self.kind {
            Kind::Leaf(data_type) => data_type.clone(),
            Kind::Uuid => {
                metadata.insert("ARROW:extension:name".into(), "arrow.uuid".into());
                DataType::FixedSizeBinary(16)
            }
            Kind::Struct(members) => DataType::Struct(fields(members)),
            Kind::List(item) => DataType::List(item.field_as(is_stored)),
            Kind::Map(pair) => {
                DataType::Map(Field::new_struct("key_value", fields(&**pair), false).into(), false)
            }
        };
        metadata.extend(
            self.id
                .filter(|_| is_stored)
                .map(|id| (PARQUET_FIELD_ID_META_KEY.into(), id.to_string())),
        );
        let name = if is_stored { &self.stored_name } else { &self.name };
        Arc::new(Field::new(name, data_type, self.is_nullable).with_metadata(metadata))
    }
}

impl TableSchema {
    /// Only files that are `for_the_table` are written with stored names and ids.
    pub fn new(columns: Vec<Column>, goes_by_id: bool, for_the_table: bool) -> Result<Self> {
        let schema = |is_stored| {
            Schema::new(Fields::from_iter(columns.iter().map(|one| one.field_as(is_stored))))
        };
        let stored = ArrowSchemaConverter::new().convert(&schema(for_the_table))?;
        let origin = Origin { schema: stored.into(), arrow_hint: None, storage: BTreeMap::new() };
        let description = Description { parquet: Some(origin), ..Description::new(&schema(false)) };
        Ok(Self { columns, goes_by_id, description })
    }

    /// Each column that is in no list or map, by a name such as `a.b`, with the structs above it.
    pub fn paths(&self) -> Vec<(String, Vec<&Column>)> {
        let mut paths = Vec::new();
        let mut open =
            Vec::from_iter(self.columns.iter().rev().map(|top| (top.name.clone(), vec![top])));
        while let Some((name, path)) = open.pop() {
            if let Kind::Struct(members) = &path[path.len() - 1].kind {
                let inner = |member| [&path[..], &[member]].concat();
                open.extend(
                    members.iter().rev().map(|one| (format!("{name}.{}", one.name), inner(one))),
                );
            }
            paths.push((name, path));
        }
        paths
    }

    /// They outlast a change of name.
    pub fn ids(&self, names: &[String]) -> Option<Vec<i32>> {
        let paths = self.paths();
        names.iter().map(|name| paths.iter().find(|(own, _)| own == name)?.1.last()?.id).collect()
    }
}
