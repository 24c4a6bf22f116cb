//! The columns that only `name=value` folders hold.

use arrow_schema::DataType;
use curvefold_sql::Constant;

use super::ranges::neighbours;
use crate::values::Value;

/// The names and values of one partition's folders. `None` is a null.
pub type PartitionValues = Vec<(String, Option<String>)>;

pub(super) struct PartitionColumn {
    pub name: String,
    pub data_type: DataType,
    /// One for each partition.
    pub values: Vec<Option<Value>>,
}

/// Two for each name: one of the first type that holds all its values, as engines infer it, and then
/// one of text, for the tests that do not suit that type.
pub(super) fn columns(partitions: &[PartitionValues]) -> Vec<PartitionColumn> {
    use DataType::*;
    let names =
        std::collections::BTreeSet::from_iter(partitions.iter().flatten().map(|(name, _)| name));
    let column = |name: &String| {
        let texts =
            partitions.iter().map(|own| own.iter().rfind(|(key, _)| key == name)?.1.clone());
        let as_type = |data_type: DataType| {
            let exact = |text| match neighbours(&Constant::Text(text), &data_type)? {
                [at, above] if at != above => at,
                _ => None,
            };
            let values =
                texts.clone().map(|text| text.map_or(Some(None), |text| exact(text).map(Some)));
            Some(PartitionColumn {
                name: name.clone(),
                values: values.collect::<Option<_>>()?,
                data_type,
            })
        };
        let moments = Timestamp(arrow_schema::TimeUnit::Microsecond, None);
        [
            [Int64, Float64, moments, Boolean, LargeUtf8].into_iter().find_map(as_type),
            as_type(LargeUtf8),
        ]
    };
    names.into_iter().flat_map(column).flatten().collect()
}
