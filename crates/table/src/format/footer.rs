//! What a file says of how curvefold made it: a JSON object under one metadata key.
//!
//! It is a stored format. A release may add members that older ones can safely ignore; any other
//! change needs a new version, which older ones refuse.

use serde_json::{Map, Value};

use super::{FOOTER_KEY, Metadata};
use crate::{Error, Result};

const VERSION: u64 = 1;
/// The member that says, for each column of keys, how they were made.
pub const KEYS: &str = "keys";

pub type Footer = Map<String, Value>;

/// A file that has no footer gets one that holds only the version.
pub fn read(metadata: &Metadata) -> Result<Footer> {
    let Some(text) = metadata.get(FOOTER_KEY) else {
        return Ok(Footer::from_iter([("version".into(), VERSION.into())]));
    };
    let footer: Footer = serde_json::from_str(text).map_err(unreadable)?;
    match footer.get("version").and_then(Value::as_u64) {
        Some(VERSION) if footer.get(KEYS).is_none_or(Value::is_object) => Ok(footer),
        Some(VERSION) => Err(unreadable(format!("{KEYS:?} is no object"))),
        Some(later) if later > VERSION => Err(unreadable(format!(
            "it is of version {later}, and this release knows only {VERSION}; upgrade curvefold"
        ))),
        _ => Err(unreadable("it states no version")),
    }
}

pub fn write(metadata: &mut Metadata, footer: Footer) {
    metadata.insert(FOOTER_KEY.into(), Value::Object(footer).to_string());
}

/// Makes `ours` true of both files: it forgets the keys that `theirs` did not make in the same way.
/// A footer that cannot be read is passed on, to be refused by whatever needs it.
pub(super) fn merge(ours: &mut Metadata, theirs: &Metadata) {
    match (read(ours), read(theirs)) {
        (Ok(mut footer), Ok(other)) => {
            if let Some(Value::Object(keys)) = footer.get_mut(KEYS) {
                keys.retain(|name, how| other.get(KEYS).is_some_and(|keys| keys[name] == *how));
            }
            write(ours, footer);
        }
        (Ok(_), Err(_)) => drop(ours.insert(FOOTER_KEY.into(), theirs[FOOTER_KEY].clone())),
        (Err(_), _) => {}
    }
}

pub fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Data(format!("the {FOOTER_KEY} footer cannot be read: {cause}"))
}
