//! What a file says of how curvefold made it: a JSON object under one metadata key. The
//! manual calls it the `curvefold` footer.
//!
//! It is a stored format. A release may add members that older ones can safely ignore; any other
//! change needs a new version, which older ones refuse.

use curvefold_base::{Error, Result, refusal};
use serde_json::{Map, Value};

use super::description::Metadata;

pub const METADATA_KEY: &str = "curvefold";
const VERSION: u64 = 1;
/// The member that says, for each column of keys, how they were made.
pub const KEYS: &str = "keys";

/// In a table whose columns can be renamed, the member with the ids of the sort columns.
pub const FIELD_IDS: &str = "field_ids";

pub type Provenance = Map<String, Value>;

/// A file that has none gets one that holds only the version.
pub fn read(metadata: &Metadata) -> Result<Provenance> {
    let Some(text) = metadata.get(METADATA_KEY) else {
        return Ok(Provenance::from_iter([("version".into(), VERSION.into())]));
    };
    let provenance: Provenance = serde_json::from_str(text).map_err(unreadable)?;
    match provenance.get("version").and_then(Value::as_u64) {
        Some(VERSION) if provenance.get(KEYS).is_none_or(Value::is_object) => Ok(provenance),
        Some(VERSION) => Err(unreadable(format!("{KEYS:?} is no object"))),
        Some(later) if later > VERSION => Err(unreadable(format!(
            "it is of version {later}, and this release knows only {VERSION}; upgrade curvefold"
        ))),
        _ => Err(unreadable("it states no version")),
    }
}

/// The columns that a sort has ordered the rows by.
pub fn sort_columns(metadata: &Metadata) -> Result<Vec<String>> {
    let columns = read(metadata)?.remove("columns").map(serde_json::from_value).transpose();
    columns.map(Option::unwrap_or_default).map_err(unreadable)
}

pub fn key_columns(metadata: &Metadata) -> Result<Vec<String>> {
    Ok(match read(metadata)?.remove(KEYS) {
        Some(Value::Object(keys)) => keys.into_iter().map(|(name, _)| name).collect(),
        _ => Vec::new(),
    })
}

pub fn write(metadata: &mut Metadata, provenance: Provenance) {
    metadata.insert(METADATA_KEY.into(), Value::Object(provenance).to_string());
}

/// Makes `ours` true of both files: it forgets the keys that `theirs` did not make in the same way.
/// One that cannot be read is passed on, to be refused by whatever needs it.
pub fn merge(ours: &mut Metadata, theirs: &Metadata) {
    match (read(ours), read(theirs)) {
        (Ok(mut provenance), Ok(other)) => {
            if let Some(Value::Object(keys)) = provenance.get_mut(KEYS) {
                keys.retain(|name, how| other.get(KEYS).is_some_and(|keys| keys[name] == *how));
            }
            for (name, member) in other.into_iter().filter(|(name, _)| name != KEYS) {
                provenance.entry(name).or_insert(member);
            }
            write(ours, provenance);
        }
        (Ok(_), Err(_)) => drop(ours.insert(METADATA_KEY.into(), theirs[METADATA_KEY].clone())),
        (Err(_), _) => {}
    }
}

pub fn unreadable(cause: impl std::fmt::Display) -> Error {
    refusal!("the {METADATA_KEY} footer cannot be read: {cause}")
}
