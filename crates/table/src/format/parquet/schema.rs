//! Carries a Parquet schema from input to output. Going through Arrow's types would drop field
//! ids, logical types such as ENUM, and a geometry's CRS.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use curvefold_base::{Result, refusal};
use curvefold_order::geometry;
use curvefold_order::types::{leaf_types, map_leaves, retyped, working};
use parquet::arrow::ArrowSchemaConverter;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit as Unit, Type as Physical};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use crate::format::description::Description;
use crate::format::dictionary::Dictionaries;
use crate::format::geo;
use crate::format::int96::{self, Mark};
use crate::format::origin::field_id;

/// Rebuilds a tree with some leaves replaced.
pub fn replace_leaves(
    node: &TypePtr,
    replace: &mut dyn FnMut(&TypePtr) -> Result<TypePtr>,
) -> Result<TypePtr> {
    let Type::GroupType { basic_info, fields } = &**node else { return replace(node) };
    let fields =
        fields.iter().map(|field| replace_leaves(field, replace)).collect::<Result<_>>()?;
    Ok(Arc::new(Type::GroupType { basic_info: basic_info.clone(), fields }))
}

/// A leaf with the name, place and id of `leaf`, stored in another way.
pub fn restored(
    leaf: &Type,
    physical: Physical,
    length: i32,
    like: Option<&Type>,
) -> Result<TypePtr> {
    let mut builder = Type::primitive_type_builder(leaf.name(), physical)
        .with_repetition(leaf.get_basic_info().repetition())
        .with_id(field_id(leaf))
        .with_length(length);
    if let Some(Type::PrimitiveType { basic_info, precision, scale, .. }) = like {
        builder = builder
            .with_logical_type(basic_info.logical_type_ref().cloned())
            .with_precision(*precision)
            .with_scale(*scale);
    }
    Ok(Arc::new(builder.build()?))
}

/// One top-level column as it is written.
pub struct Column {
    /// The type of the arrays that the encoder is given.
    pub stored: FieldRef,
    /// The type that Arrow readers are told to restore.
    pub hint: FieldRef,
    pub parquet: TypePtr,
    /// The same with bytes for INT96, which the library cannot encode.
    pub encoded: TypePtr,
}

pub fn columns(description: &Description, dictionaries: &Dictionaries) -> Result<Vec<Column>> {
    let (origin, geo) = (description.parquet.as_ref(), geometry::metadata(&description.metadata)?);
    let column = |(position, field): (usize, &FieldRef)| {
        let original = origin.and_then(|o| o.schema.root_schema().get_fields().get(position));
        let stored = stored(field, &original.map_or(Vec::new(), bare_leaves))?;
        let derived = converted(&stored, geo::wants_native_type(&geo, field.name()))?;
        let encoded = match original {
            Some(original) => keep(original, &derived)?,
            None => derived.root_schema().get_fields()[0].clone(),
        };
        let mut marks = Vec::new();
        let unmarked = map_leaves(field, &mut |leaf| {
            marks.push(Mark::of(leaf));
            Mark::set(leaf.clone(), None).into()
        });
        let mut marks = marks.into_iter();
        let parquet = replace_leaves(&encoded, &mut |leaf| match marks.next().flatten() {
            Some(_) => restored(leaf, Physical::INT96, -1, None),
            None => Ok(leaf.clone()),
        })?;

        let is_dictionary = |leaf: &&DataType| matches!(leaf, DataType::Dictionary(..));
        // Unless a dictionary's values are listed beforehand, they are listed as they come.
        let is_enum = field.metadata().keys().any(|key| key.starts_with("_PL_ENUM"));
        let is_ordered =
            is_enum || dictionaries.get(&(position, 0)).is_some_and(|listed| listed.is_ordered());
        let hint = match origin.and_then(|origin| origin.arrow_hint.as_ref()?.get(position)) {
            Some(hint) if !leaf_types(field.data_type()).iter().any(is_dictionary) => {
                map_leaves(&Field::clone(hint).with_nullable(field.is_nullable()), &mut |leaf| {
                    Mark::set(leaf.clone(), None).into()
                })
            }
            _ => map_leaves(&unmarked, &mut |leaf| match leaf.data_type() {
                DataType::RunEndEncoded(_, values) => retyped(leaf, values.data_type().clone()),
                _ => Arc::new(leaf.clone().with_dict_is_ordered(is_ordered)),
            }),
        };
        Ok(Column { stored, hint, parquet, encoded })
    };
    description.fields.iter().enumerate().map(column).collect()
}

/// The column that the library makes of an Arrow field, as part of a merged schema.
pub fn derived(field: &Field) -> Result<TypePtr> {
    let unmarked = map_leaves(field, &mut |leaf| Mark::set(leaf.clone(), None).into());
    Ok(converted(&*stored(&unmarked, &[])?, false)?.root_schema().get_fields()[0].clone())
}

/// The library makes a GEOMETRY of any GeoArrow WKB.
fn converted(stored: &Field, is_native: bool) -> Result<SchemaDescriptor> {
    let mut field = stored.clone();
    if !is_native && geometry::encoding(stored).is_some() {
        field.metadata_mut().retain(|key, _| !key.starts_with("ARROW:extension"));
    }
    Ok(ArrowSchemaConverter::new().convert(&Schema::new(vec![field]))?)
}

/// For each leaf, whether it is a plain number, whose unit only the Arrow types can tell.
fn bare_leaves(node: &TypePtr) -> Vec<bool> {
    let info = node.get_basic_info();
    match &**node {
        Type::GroupType { fields, .. } => fields.iter().flat_map(bare_leaves).collect(),
        Type::PrimitiveType { physical_type, .. } => vec![
            *physical_type != Physical::INT96
                && info.logical_type_ref().is_none()
                && info.converted_type() == ConvertedType::NONE,
        ],
    }
}

fn counts_nanoseconds(leaf: &Type) -> bool {
    let logical = leaf.get_basic_info().logical_type_ref();
    matches!(logical, Some(LogicalType::Timestamp(time)) if time.unit == Unit::NANOS)
}

/// The working type, in units that Parquet has. Leaves that were bare stay so, in their own units.
fn stored(field: &Field, bare: &[bool]) -> Result<FieldRef> {
    use DataType::*;
    let field = retyped(field, working(field.data_type()));
    let is_foreign = |leaf: &&DataType| {
        matches!(
            leaf,
            Union(..)
                | Struct(_)
                | FixedSizeBinary(0)
                | Interval(arrow_schema::IntervalUnit::MonthDayNano)
        )
    };
    if let Some(leaf) = leaf_types(field.data_type()).into_iter().find(is_foreign) {
        return Err(refusal!(
            "Parquet cannot hold the type {leaf} of column ",
            format!("{:?}", field.name()),
            "; write an .arrow file"
        ));
    }
    let mut bare = bare.iter();
    Ok(map_leaves(&field, &mut |leaf| match leaf.data_type() {
        _ if bare.next() == Some(&true) => Arc::new(leaf.clone()),
        _ if Mark::of(leaf).is_some() => retyped(leaf, FixedSizeBinary(int96::WIDTH)),
        Timestamp(TimeUnit::Second, zone) => {
            retyped(leaf, Timestamp(TimeUnit::Millisecond, zone.clone()))
        }
        Time32(TimeUnit::Second) => retyped(leaf, Time32(TimeUnit::Millisecond)),
        Date64 => retyped(leaf, Date32),
        _ => Arc::new(leaf.clone()),
    }))
}

/// The original column, but for the leaves that the encoder can only write as in `derived`.
fn keep(original: &TypePtr, derived: &SchemaDescriptor) -> Result<TypePtr> {
    let levels = |schema: &SchemaDescriptor| -> Vec<_> {
        schema.columns().iter().map(|leaf| (leaf.max_def_level(), leaf.max_rep_level())).collect()
    };
    let root = Type::group_type_builder("schema").with_fields(vec![original.clone()]).build()?;
    if levels(&SchemaDescriptor::new(Arc::new(root))) != levels(derived) {
        // A malformed map, whose keys are optional, or a covering that no longer has nulls.
        return Ok(derived.root_schema().get_fields()[0].clone());
    }
    let mut position = 0;
    replace_leaves(original, &mut |leaf| {
        let derived = derived.column(position);
        position += 1;
        let is_decimal = derived.converted_type() == ConvertedType::DECIMAL;
        let restore =
            |physical, length| restored(leaf, physical, length, Some(derived.self_type()));
        match (leaf.get_physical_type(), derived.physical_type()) {
            // The encoder takes several times as long over bytes as over integers.
            (Physical::FIXED_LEN_BYTE_ARRAY, physical) if is_decimal => {
                restore(physical, derived.type_length())
            }
            (Physical::INT32 | Physical::INT64, _) if is_decimal => Ok(leaf.clone()),
            // Another file's INT96 values may have needed the finer unit.
            (_, physical)
                if counts_nanoseconds(derived.self_type()) != counts_nanoseconds(leaf) =>
            {
                restore(physical, derived.type_length())
            }
            (ours, theirs) if ours == theirs => Ok(leaf.clone()),
            (_, physical) => restore(physical, derived.type_length()),
        }
    })
}
