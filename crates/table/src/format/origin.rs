//! What a Parquet input says that Arrow's types cannot.

use std::collections::BTreeSet;

use arrow_schema::Fields;
use parquet::basic::LogicalType;
use parquet::schema::types::{SchemaDescPtr, Type, TypePtr};

#[derive(Clone, Debug)]
pub struct Origin {
    pub(super) schema: SchemaDescPtr,
    /// The Arrow types that the writer stored beside the schema.
    pub(super) arrow_hint: Option<Fields>,
    /// Leaf columns, by position.
    pub(super) bloom_filters: BTreeSet<usize>,
}

impl Origin {
    /// A column with a logical type that the library reads past, but cannot write.
    pub fn column_of_unknown_type(&self) -> Option<usize> {
        fn is_unknown(node: &TypePtr) -> bool {
            matches!(node.get_basic_info().logical_type_ref(), Some(LogicalType::_Unknown { .. }))
                || node.is_group() && node.get_fields().iter().any(is_unknown)
        }
        self.schema.root_schema().get_fields().iter().position(is_unknown)
    }

    pub fn logical_type(&self, column: usize) -> Option<&LogicalType> {
        self.schema.root_schema().get_fields().get(column)?.get_basic_info().logical_type_ref()
    }
}

pub fn field_id(node: &Type) -> Option<i32> {
    node.get_basic_info().has_id().then(|| node.get_basic_info().id())
}
