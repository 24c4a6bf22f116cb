//! The types that a Parquet file's columns are declared with, and those that they are decoded to.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};

use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, SchemaRef, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use curvefold_base::Result;
use curvefold_base::threads::lock;
use curvefold_order::geometry;
use curvefold_order::types::{children, leaf_types, retyped, working};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{ColumnDescriptor, SchemaDescPtr, SchemaDescriptor, Type};

use super::decimals;
use super::schema::{replace_leaves, restored};
use crate::format::description::Description;
use crate::format::int96::{self, Mark};
use crate::format::origin::Origin;
use crate::format::writers::pandas;

/// The latest distinct schemas. A table's files mostly have the same one, and then share it.
#[derive(Default)]
pub struct Schemas(Mutex<VecDeque<Arc<Decoding>>>);

pub struct Decoding {
    /// As the library makes them of the file, before the changes below.
    plain_fields: Fields,
    /// It has no metadata.
    description: Description,
    /// The file's schema, with plain bytes for the leaves that the library would decode wrongly.
    pub stored: SchemaDescPtr,
    /// Without dictionaries, and with them.
    arrow_schemas: [SchemaRef; 2],
    /// For each column, its type if it is decoded as bytes and is then to be made a decimal.
    pub short_decimals: Vec<Option<DataType>>,
}

impl Schemas {
    /// Also gives the bytes that this schema adds to those already held.
    pub fn describe(
        &self,
        footer: &FileMetaData,
        uses_hints: bool,
    ) -> Result<(Description, Arc<Decoding>, u64)> {
        const REMEMBERED: usize = 8;
        /// A leaf's records in two schemas of Parquet and five of Arrow.
        const LEAF_BYTES: u64 = 1500;
        let (schema, hint) = (footer.schema_descr_ptr(), arrow_hint(footer).filter(|_| uses_hints));
        let mut pairs = footer.key_value_metadata().cloned().unwrap_or_default();
        pairs.retain(|pair| {
            uses_hints
                || ![ARROW_SCHEMA_META_KEY, pandas::KEY, geometry::METADATA_KEY]
                    .contains(&&*pair.key)
        });
        let Schema { fields, metadata } = parquet_to_arrow_schema(&schema, Some(&pairs))?;
        let is_same = |known: &&Arc<Decoding>| {
            let origin = known.description.parquet.as_ref();
            known.plain_fields == fields
                && known
                    .plain_fields
                    .iter()
                    .zip(&fields)
                    .all(|(a, b)| a.dict_is_ordered() == b.dict_is_ordered())
                && origin.is_some_and(|o| {
                    o.schema.root_schema() == schema.root_schema() && o.arrow_hint == hint
                })
        };
        let mut latest = lock(&self.0);
        let (decoding, bytes) = match latest.iter().find(is_same) {
            Some(known) => (known.clone(), 0),
            None => {
                let bytes = LEAF_BYTES * schema.num_columns() as u64 + fields.size() as u64;
                latest.truncate(REMEMBERED - 1);
                latest.push_front(Arc::new(Decoding::new(schema, fields, hint)?));
                (latest[0].clone(), bytes)
            }
        };
        let mut description = Description { metadata, ..decoding.description.clone() };
        restore_categories(&mut description);
        Ok((description, decoding, bytes))
    }
}

impl Decoding {
    fn new(schema: SchemaDescPtr, fields: Fields, arrow_hint: Option<Fields>) -> Result<Self> {
        // The decoder would wrap distant INT96 dates and drop an interval's months.
        let is_raw = |leaf: &Type| {
            let is_interval = leaf.get_basic_info().converted_type() == ConvertedType::INTERVAL;
            leaf.get_physical_type() == Physical::INT96 || (is_interval && arrow_hint.is_none())
        };
        let columns = schema.root_schema().get_fields();
        let short = Vec::from_iter(
            columns.iter().zip(&fields).map(|(own, field)| decimals::short(own, field.data_type())),
        );
        let root = replace_leaves(&schema.root_schema_ptr(), &mut |leaf| match is_raw(leaf) {
            true => restored(leaf, Physical::FIXED_LEN_BYTE_ARRAY, int96::WIDTH, None),
            false => Ok(leaf.clone()),
        })?;

        let root = decimals::as_bytes(&root, &short)?;

        let mut description = Description::new(&Schema::new(fields.clone()));
        if let Some(hint) = &arrow_hint {
            restore_zones(&mut description, hint);
        }
        let raw = DataType::FixedSizeBinary(int96::WIDTH);
        let (mut leaves, mut int96) = (schema.columns().iter(), BTreeSet::new());
        description.fields = description.map_leaves(|place, field| {
            let is_raw = leaves.next().is_some_and(|leaf| is_raw(leaf.self_type()));
            let values = match field.data_type() {
                DataType::Dictionary(_, values) if is_raw => values,
                other => other,
            };
            match values {
                DataType::Timestamp(_, zone) if is_raw => {
                    int96.insert(place);
                    retyped(field, DataType::Timestamp(TimeUnit::Microsecond, zone.clone()))
                }
                other => retyped(field, if is_raw { &raw } else { other }.clone()),
            }
        });
        let arrow_schemas = [false, true].map(|keeps_dictionaries| {
            let mut leaves = schema.columns().iter();
            Arc::new(Schema::new(description.map_leaves(
                |(column, _), field| match leaves.next() {
                    Some(leaf) if short.get(column).is_some_and(Option::is_some) => {
                        retyped(field, DataType::FixedSizeBinary(leaf.type_length()))
                    }
                    Some(leaf) if !is_raw(leaf.self_type()) => {
                        retyped(field, decoded(field.data_type(), leaf, keeps_dictionaries))
                    }
                    _ => retyped(field, raw.clone()),
                },
            )))
        });
        description.fields = description.map_leaves(|place, field| {
            Mark::set(field.clone(), int96.contains(&place).then_some(Mark::All)).into()
        });
        description.parquet = Some(Origin { schema, arrow_hint, storage: BTreeMap::new() });
        let stored = Arc::new(SchemaDescriptor::new(root));
        Ok(Self { plain_fields: fields, description, stored, arrow_schemas, short_decimals: short })
    }

    pub fn arrow_schema(&self, keeps_dictionaries: bool) -> SchemaRef {
        self.arrow_schemas[usize::from(keeps_dictionaries)].clone()
    }
}

fn arrow_hint(footer: &FileMetaData) -> Option<Fields> {
    let pair =
        footer.key_value_metadata()?.iter().find(|pair| pair.key == ARROW_SCHEMA_META_KEY)?;
    let message = BASE64_STANDARD.decode(pair.value.as_ref()?).ok()?;
    Some(arrow_ipc::convert::try_schema_from_ipc_buffer(&message).ok()?.fields().clone())
}

/// fastparquet stores no Arrow types, and says only in pandas' metadata that a column is a category.
fn restore_categories(description: &mut Description) {
    let categories = pandas::categories(&description.metadata);
    let restore = |field: &FieldRef| match categories.get(field.name()) {
        Some(&is_ordered)
            if children(field.data_type()).is_empty() && Mark::of(field).is_none() =>
        {
            let category =
                DataType::Dictionary(DataType::Int32.into(), field.data_type().clone().into());
            Arc::new(Field::clone(field).with_data_type(category).with_dict_is_ordered(is_ordered))
        }
        _ => field.clone(),
    };
    if !categories.is_empty() && !description.has_arrow_hint() {
        description.fields = description.fields.iter().map(restore).collect();
    }
}

/// The library forgets a time zone if the writer changed the unit, as it must for seconds.
fn restore_zones(description: &mut Description, hint: &Fields) {
    description.fields = description.map_leaves(|(column, leaf), field| {
        let hinted =
            hint.get(column).and_then(|hint| leaf_types(hint.data_type()).get(leaf).copied());
        match (field.data_type(), hinted) {
            (&DataType::Timestamp(unit, Some(_)), Some(DataType::Timestamp(_, zone @ Some(_)))) => {
                retyped(field, DataType::Timestamp(unit, zone.clone()))
            }
            _ => Arc::new(field.clone()),
        }
    });
}

/// The nearest to the working type that the decoder gives without unpacking any string.
fn decoded(declared: &DataType, leaf: &ColumnDescriptor, keeps_dictionaries: bool) -> DataType {
    use DataType::*;
    let fits_a_word = match leaf.physical_type() {
        Physical::FIXED_LEN_BYTE_ARRAY => leaf.type_length() <= 8,
        physical => matches!(physical, Physical::INT32 | Physical::INT64),
    };
    match (declared, working(declared)) {
        (Dictionary(..), values @ (LargeUtf8 | LargeBinary)) if keeps_dictionaries => {
            Dictionary(Int32.into(), values.into())
        }
        (_, LargeUtf8) => Utf8View,
        (_, LargeBinary) => BinaryView,
        (Dictionary(_, values), _) => decoded(values, leaf, keeps_dictionaries),
        (Decimal128(..), _) if !fits_a_word => declared.clone(),
        (_, working) => working,
    }
}
