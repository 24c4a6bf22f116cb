//! Where a table's column is in one file, at every depth.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, MapArray, StructArray, new_null_array};
use arrow_schema::{DataType, FieldRef};
use curvefold_base::{Result, names, refusal};
use curvefold_order::types::{children, retyped, working};
use parquet::arrow::PARQUET_FIELD_ID_META_KEY;

use super::schema::{Column, Kind};

/// A field's position among its siblings, and a pick for each of the column's own members.
pub struct Pick {
    pub position: usize,
    members: Vec<Option<Pick>>,
}

fn id(field: &FieldRef) -> Option<i32> {
    field.metadata().get(PARQUET_FIELD_ID_META_KEY)?.parse().ok()
}

/// `None` for each column that the file lacks.
pub fn find(
    columns: &[Column],
    fields: &[FieldRef],
    goes_by_id: bool,
) -> Result<Vec<Option<Pick>>> {
    let has_ids = goes_by_id && fields.iter().any(|field| id(field).is_some());
    if !has_ids && columns.iter().all(|column| column.aliases.is_empty()) {
        return Err(refusal!(
            "it has no field ids, and the table has no name mapping for its columns"
        ));
    }
    let pick = |column: &Column| {
        let exact = fields.iter().position(|field| column.aliases.contains(field.name()));
        let is_alike = |field: &FieldRef| {
            column.aliases.iter().any(|own| names::alike(own, field.name()))
                && !columns.iter().any(|other| other.aliases.contains(field.name()))
        };
        let position = match column.id.filter(|_| has_ids) {
            Some(own) => fields.iter().position(|field| id(field) == Some(own)),
            // Delta ignores letter case, as Spark does.
            None => exact.or_else(|| fields.iter().position(is_alike).filter(|_| !goes_by_id)),
        };
        position.map_or(Ok(None), |position| at(column, fields, position, goes_by_id))
    };
    columns.iter().map(pick).collect()
}

fn at(
    column: &Column,
    fields: &[FieldRef],
    position: usize,
    goes_by_id: bool,
) -> Result<Option<Pick>> {
    let stored = fields[position].data_type();
    let members = match (&column.kind, stored) {
        (_, DataType::Null) => return Ok(None),
        (Kind::Struct(members), DataType::Struct(fields)) => find(members, fields, goes_by_id)?,
        (Kind::List(item), DataType::List(_)) => vec![at(item, children(stored), 0, goes_by_id)?],
        (Kind::Map(pair), DataType::Map(entries, _)) => {
            let both = [0, 1].map(|i| at(&pair[i], children(entries.data_type()), i, goes_by_id));
            both.into_iter().collect::<Result<_>>()?
        }
        (Kind::Leaf(_) | Kind::Uuid, _) if widens(stored, column.field().data_type()) => Vec::new(),
        _ => {
            let (name, field) = (&column.name, column.field());
            return Err(refusal!(
                "it has {name:?} as {stored}, but the table has it as ",
                field.data_type()
            ));
        }
    };
    Ok(Some(Pick { position, members }))
}

/// Whether reading one type as the other keeps each value that fits.
fn widens(from: &DataType, to: &DataType) -> bool {
    use DataType::*;
    let is_bytes = |kind: &DataType| matches!(kind, Utf8 | Binary | FixedSizeBinary(_));
    match (from, to) {
        (Decimal128(_, scale), Decimal128(_, finer)) => scale <= finer,
        (Float32, Float64) | (Date32 | Timestamp(..), Timestamp(..)) => true,
        (Time32(_) | Time64(_), Time64(_)) => true,
        (Int8 | Int16 | Int32, Float64) => true,
        (_, Decimal128(..)) => from.is_integer(),
        _ => from == to || from.is_integer() && to.is_integer() || is_bytes(from) && is_bytes(to),
    }
}

impl Pick {
    /// The name in the file, such as `a.b`, of the column at the end of `path`.
    pub fn name(&self, fields: &[FieldRef], path: &[&Column]) -> Option<String> {
        let field = &fields[self.position];
        let (Kind::Struct(members), Some(next)) = (&path[0].kind, path.get(1)) else {
            return Some(field.name().clone());
        };
        let member = members.iter().position(|member| member.name == next.name)?;
        let inner = self.members[member].as_ref()?.name(children(field.data_type()), &path[1..])?;
        Some(format!("{}.{inner}", field.name()))
    }

    /// Gives the file's array the column's structure. Its leaves keep their types.
    pub fn apply(&self, column: &Column, array: &ArrayRef) -> Result<ArrayRef> {
        let members = |columns: &[Column], arrays: &[ArrayRef], rows| {
            let member = |(column, pick): (&Column, &Option<Self>)| {
                let field = column.field();
                let array = match pick {
                    Some(pick) => pick.apply(column, &arrays[pick.position])?,
                    None => new_null_array(&working(field.data_type()), rows),
                };
                Ok((retyped(&field, array.data_type().clone()), array))
            };
            columns.iter().zip(&self.members).map(member).collect::<Result<(Vec<_>, Vec<_>)>>()
        };
        let record = |columns: &[Column], own: &StructArray| {
            let (fields, arrays) = members(columns, own.columns(), own.len())?;
            Result::<_>::Ok(StructArray::try_new(fields.into(), arrays, own.nulls().cloned())?)
        };
        let nulls = array.nulls().cloned();
        Ok(match &column.kind {
            Kind::Leaf(_) | Kind::Uuid => array.clone(),
            Kind::Struct(columns) => Arc::new(record(columns, array.as_struct())?),
            Kind::List(item) => {
                let (offsets, items) =
                    (array.as_list::<i32>().offsets(), array.as_list::<i32>().values());
                let (mut fields, mut arrays) =
                    members(std::slice::from_ref(item), std::slice::from_ref(items), items.len())?;
                Arc::new(ListArray::try_new(
                    fields.remove(0),
                    offsets.clone(),
                    arrays.remove(0),
                    nulls,
                )?)
            }
            Kind::Map(pair) => {
                let entries = record(&**pair, array.as_map().entries())?;
                let field =
                    retyped(&children(column.field().data_type())[0], entries.data_type().clone());
                Arc::new(MapArray::try_new(
                    field,
                    array.as_map().offsets().clone(),
                    entries,
                    nulls,
                    false,
                )?)
            }
        })
    }
}
