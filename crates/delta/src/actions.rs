//! The log's records of data files.

use serde::Deserialize;
use serde_json::{Map, Value, json};

/// A live file, as its `add` has it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DataFile {
    /// A URI, which is mostly relative to the table.
    pub path: String,
    pub size: u64,
    /// By the columns' physical names.
    pub partition_values: Map<String, Value>,
    pub deletion_vector: Option<Value>,
    pub base_row_id: Option<i64>,
    pub default_row_commit_version: Option<i64>,
    tags: Option<Value>,
    /// With the deleted ones. It is read only for a file that has any.
    #[serde(skip)]
    pub rows: Option<u64>,
}

pub struct NewFile {
    pub path: String,
    pub size: u64,
    pub rows: u64,
    /// As JSON.
    pub statistics: String,
}

/// Files of one partition, and those that have their live rows.
pub struct Replacement<'a> {
    pub removed: Vec<&'a DataFile>,
    pub added: Vec<NewFile>,
}

/// Not every reader takes a null for an absent member.
fn without_nulls(mut members: Value) -> Value {
    members.as_object_mut().into_iter().for_each(|all| all.retain(|_, value| !value.is_null()));
    members
}

impl DataFile {
    /// From a row of the kernel's scan.
    pub(crate) fn scanned(row: &Value) -> serde_json::Result<Self> {
        let mut members = row["fileConstantValues"].clone();
        for name in ["path", "size", "deletionVector"] {
            members[name] = row[name].clone();
        }
        let file = Self::deserialize(members)?;
        let statistics = row["stats"].as_str().filter(|_| file.deletion_vector.is_some());
        let statistics = statistics.and_then(|text| serde_json::from_str::<Value>(text).ok());
        Ok(Self { rows: statistics.and_then(|all| all["numRecords"].as_u64()), ..file })
    }

    pub fn deleted_rows(&self) -> u64 {
        self.deletion_vector.as_ref().and_then(|vector| vector["cardinality"].as_u64()).unwrap_or(0)
    }

    /// A file is its path and its vector, so both are repeated as they stand.
    pub(crate) fn remove(&self, time: i64) -> Value {
        json!({"remove": without_nulls(json!({
            "path": self.path,
            "deletionTimestamp": time,
            "dataChange": false,
            "extendedFileMetadata": true,
            "partitionValues": self.partition_values,
            "size": self.size,
            "tags": self.tags,
            "deletionVector": self.deletion_vector.clone().map(without_nulls),
            "baseRowId": self.base_row_id,
            "defaultRowCommitVersion": self.default_row_commit_version,
        }))})
    }
}

impl NewFile {
    /// It is in the partition of `sibling`. With row tracking it has a first id and a version.
    pub(crate) fn add(&self, sibling: &DataFile, time: i64, tracked: Option<(i64, u64)>) -> Value {
        json!({"add": without_nulls(json!({
            "path": self.path,
            "partitionValues": sibling.partition_values,
            "size": self.size,
            "modificationTime": time,
            "dataChange": false,
            "stats": self.statistics,
            "baseRowId": tracked.map(|(id, _)| id),
            "defaultRowCommitVersion": tracked.map(|(_, version)| version),
        }))})
    }
}
