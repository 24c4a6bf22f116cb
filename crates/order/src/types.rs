//! The types that rows have in memory, and walks over nested types.
//!
//! A working type holds its own bytes and shares none with other rows, so a row's size is known
//! and moving a row moves nothing else: dictionaries, runs and views are unpacked. Strings have
//! 64-bit offsets, which cannot overflow. A file's declared types come back when it is written.

use std::mem::discriminant;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, OffsetSizeTrait, make_array};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef};
use curvefold_base::Result;

pub fn working(declared: &DataType) -> DataType {
    use DataType::*;
    let child = |field: &FieldRef| retyped(field, working(field.data_type()));
    match declared {
        Utf8 | Utf8View => LargeUtf8,
        Binary | BinaryView => LargeBinary,
        Dictionary(_, values) => working(values),
        RunEndEncoded(_, values) => working(values.data_type()),
        &Decimal128(precision @ ..=18, scale) => Decimal64(precision, scale),
        ListView(item) | LargeListView(item) => LargeList(child(item)),
        other => map_children(other, child),
    }
}

pub fn working_schema(declared: &Schema) -> SchemaRef {
    let fields = declared.fields().iter().map(|field| retyped(field, working(field.data_type())));
    Arc::new(Schema::new(fields.collect::<Vec<_>>()))
}

pub fn retyped(field: &Field, data_type: DataType) -> FieldRef {
    Arc::new(field.clone().with_data_type(data_type))
}

pub fn children(data_type: &DataType) -> &[FieldRef] {
    use DataType::*;
    match data_type {
        Struct(fields) => fields,
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) => {
            std::slice::from_ref(item)
        }
        FixedSizeList(item, _) | Map(item, _) => std::slice::from_ref(item),
        _ => &[],
    }
}

pub fn map_children(data_type: &DataType, mut map: impl FnMut(&FieldRef) -> FieldRef) -> DataType {
    use DataType::*;
    match data_type {
        Struct(fields) => Struct(fields.iter().map(map).collect()),
        List(item) => List(map(item)),
        LargeList(item) => LargeList(map(item)),
        ListView(item) => ListView(map(item)),
        LargeListView(item) => LargeListView(map(item)),
        FixedSizeList(item, length) => FixedSizeList(map(item), *length),
        Map(entries, sorted) => Map(map(entries), *sorted),
        leaf => leaf.clone(),
    }
}

/// Replaces each leaf, in the order of Parquet's columns.
pub fn map_leaves(field: &Field, map: &mut dyn FnMut(&Field) -> FieldRef) -> FieldRef {
    if children(field.data_type()).is_empty() {
        return map(field);
    }
    retyped(field, map_children(field.data_type(), |child| map_leaves(child, map)))
}

pub fn leaf_types(data_type: &DataType) -> Vec<&DataType> {
    match children(data_type) {
        [] => vec![data_type],
        fields => fields.iter().flat_map(|field| leaf_types(field.data_type())).collect(),
    }
}

/// Of a slice of a list, only the slice's own items.
pub fn leaf_arrays(array: &ArrayRef) -> Vec<ArrayRef> {
    fn items<O: OffsetSizeTrait>(all: &dyn Array, offsets: &[O]) -> Vec<ArrayRef> {
        let [first, end] = [offsets[0], offsets[offsets.len() - 1]].map(O::as_usize);
        leaf_arrays(&all.slice(first, end - first))
    }
    match array.data_type() {
        DataType::List(_) => {
            items(array.as_list::<i32>().values(), array.as_list::<i32>().offsets())
        }
        DataType::LargeList(_) => {
            items(array.as_list::<i64>().values(), array.as_list::<i64>().offsets())
        }
        DataType::Map(..) => items(array.as_map().entries(), array.as_map().offsets()),
        leaf if children(leaf).is_empty() => vec![array.clone()],
        _ => array
            .to_data()
            .child_data()
            .iter()
            .flat_map(|child| leaf_arrays(&make_array(child.clone())))
            .collect(),
    }
}

/// Gives an array the type `target`, with `convert` called on each leaf in order.
pub fn convert_leaves(
    array: &ArrayRef,
    target: &DataType,
    convert: &mut dyn FnMut(&ArrayRef, &DataType) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    let fields = children(target);
    if fields.is_empty() || discriminant(array.data_type()) != discriminant(target) {
        return convert(array, target);
    }
    let data = array.to_data();
    let converted = data.child_data().iter().zip(fields).map(|(child, field)| {
        Ok(convert_leaves(&make_array(child.clone()), field.data_type(), convert)?.to_data())
    });
    let converted = converted.collect::<Result<_>>()?;
    Ok(make_array(data.into_builder().data_type(target.clone()).child_data(converted).build()?))
}

/// The same values in another type. A value that does not fit is an error, never a null.
pub fn convert(array: &ArrayRef, target: &DataType) -> Result<ArrayRef> {
    if array.data_type() == target {
        return Ok(array.clone());
    }
    let strict = CastOptions { safe: false, ..Default::default() };
    convert_leaves(array, target, &mut |leaf, target| Ok(cast_with_options(leaf, target, &strict)?))
}

/// The nearest floats.
pub fn floats(array: &ArrayRef) -> Result<ArrayRef> {
    use DataType::*;
    match *array.data_type() {
        // Such digits and such a power of ten are both exact as floats, so only their ratio rounds.
        Decimal32(_, 0..) | Decimal64(..=15, 0..) | Decimal128(..=15, 0..) => {
            convert(array, &Float64)
        }
        Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..) => {
            convert(&convert(array, &LargeUtf8)?, &Float64)
        }
        _ => convert(array, &Float64),
    }
}

/// A map counts as a list.
pub fn has_lists(fields: &[FieldRef]) -> bool {
    fields.iter().any(|field| match field.data_type() {
        DataType::Struct(members) => has_lists(members),
        other => !children(other).is_empty(),
    })
}

/// The number of columns that Parquet would store.
pub fn leaf_count(fields: &[FieldRef]) -> u64 {
    fields.iter().map(|field| leaf_count(children(field.data_type())).max(1)).sum()
}
