//! What a Parquet input says that Arrow's types cannot.

use std::collections::BTreeSet;

use arrow_schema::Fields;
use curvefold_base::{Result, refusal};
use parquet::basic::{ConvertedType, LogicalType};
use parquet::schema::types::{ColumnDescriptor, SchemaDescPtr, Type};

#[derive(Clone, Debug)]
pub struct Origin {
    pub(super) schema: SchemaDescPtr,
    /// The Arrow types that the writer stored beside the schema.
    pub(super) arrow_hint: Option<Fields>,
    /// Leaf columns, by position.
    pub(super) bloom_filters: BTreeSet<usize>,
}

impl Origin {
    pub fn logical_type(&self, column: usize) -> Option<&LogicalType> {
        self.schema.root_schema().get_fields().get(column)?.get_basic_info().logical_type_ref()
    }

    /// Checks what equal Arrow types leave open.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let meaning = |leaf: &ColumnDescriptor| match leaf.logical_type_ref() {
            Some(logical @ (LogicalType::Geometry(_) | LogicalType::Geography(_))) => {
                format!("{logical:?}")
            }
            Some(LogicalType::Uuid) => "UUID".into(),
            _ => match leaf.converted_type() {
                kind @ (ConvertedType::JSON | ConvertedType::BSON | ConvertedType::INTERVAL) => {
                    kind.to_string()
                }
                _ => "plain".into(),
            },
        };
        let id = |leaf: &ColumnDescriptor| field_id(leaf.self_type());
        for (ours, theirs) in self.schema.columns().iter().zip(other.schema.columns()) {
            let name = ours.path();
            if meaning(ours) != meaning(theirs) {
                let (ours, theirs) = (meaning(ours), meaning(theirs));
                return Err(refusal!(
                    "the logical type or CRS of {name} is {theirs:.120}, not {ours:.120}"
                ));
            }
            if let (Some(ours), Some(theirs)) = (id(ours), id(theirs))
                && ours != theirs
            {
                return Err(refusal!("the field id of {name} is {theirs}, not {ours}"));
            }
        }
        self.bloom_filters.extend(&other.bloom_filters);
        Ok(())
    }
}

pub fn field_id(node: &Type) -> Option<i32> {
    node.get_basic_info().has_id().then(|| node.get_basic_info().id())
}
