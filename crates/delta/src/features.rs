//! The table features under which rows can be moved. Whatever is not listed is refused.

use curvefold_base::{Result, refusal};
use serde_json::Value;

/// A rewrite changes no value, so the rules on values hold. The rest are honoured.
const HONOURED: [&str; 17] = [
    "allowColumnDefaults",
    "appendOnly",
    "changeDataFeed",
    "checkConstraints",
    "columnMapping",
    "deletionVectors",
    "domainMetadata",
    "generatedColumns",
    "identityColumns",
    "inCommitTimestamp",
    "invariants",
    "rowTracking",
    "timestampNtz",
    "typeWidening",
    "typeWidening-preview",
    "v2Checkpoint",
    "vacuumProtocolCheck",
];

pub fn listed(protocol: &Value) -> impl Iterator<Item = &str> {
    let lists = ["readerFeatures", "writerFeatures"].map(|list| protocol[list].as_array());
    lists.into_iter().flatten().flatten().filter_map(Value::as_str)
}

pub fn check_writable(protocol: &Value, properties: &Value) -> Result<()> {
    let named = |feature: &str| match feature {
        "clustering" | "liquid" => format!("{feature} (liquid clustering)"),
        _ if feature.starts_with("icebergCompat") => format!("{feature} (UniForm)"),
        _ => feature.into(),
    };
    let mut others =
        Vec::from_iter(listed(protocol).filter(|one| !HONOURED.contains(one)).map(named));
    let formats = properties["delta.universalFormat.enabledFormats"].as_str();
    others.extend(formats.filter(|all| !all.is_empty()).map(|all| format!("UniForm for {all}")));
    let version = protocol["minWriterVersion"].as_u64();
    others.extend(version.filter(|&own| own > 7).map(|own| format!("writer version {own}")));
    others.sort();
    others.dedup();
    match others.is_empty() {
        true => Ok(()),
        false => Err(refusal!(
            "it is a Delta table with ",
            others.join(" and "),
            ", which curvefold cannot write to; use the OPTIMIZE of the table's own engine"
        )),
    }
}
