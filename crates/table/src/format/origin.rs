//! What a Parquet input says that Arrow's types cannot.

use std::collections::BTreeMap;

use arrow_schema::Fields;
use parquet::basic::LogicalType;
use parquet::schema::types::{SchemaDescPtr, Type, TypePtr};

#[derive(Clone, Debug)]
pub struct Origin {
    pub(super) schema: SchemaDescPtr,
    /// The Arrow types that the writer stored beside the schema.
    pub(super) arrow_hint: Option<Fields>,
    /// By the leaf's position. Those with nothing to say are left out.
    pub(super) storage: BTreeMap<usize, Storage>,
}

/// What bears on the output in how a leaf's chunks are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Storage {
    pub has_bloom_filter: bool,
    /// Whether some text is not in a dictionary.
    pub has_direct_text: bool,
    /// The rows, and the bytes before compression, of the chunks of text that have a dictionary.
    pub indexed_rows: u64,
    pub indexed_bytes: u64,
}

impl Origin {
    pub fn storage_of(&self, leaf: usize) -> Storage {
        self.storage.get(&leaf).copied().unwrap_or_default()
    }

    pub fn add_storage(&mut self, leaf: usize, more: Storage) {
        if more != Storage::default() {
            let sum = self.storage.entry(leaf).or_default();
            sum.has_bloom_filter |= more.has_bloom_filter;
            sum.has_direct_text |= more.has_direct_text;
            sum.indexed_rows = sum.indexed_rows.saturating_add(more.indexed_rows);
            sum.indexed_bytes = sum.indexed_bytes.saturating_add(more.indexed_bytes);
        }
    }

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
