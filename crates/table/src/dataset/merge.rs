//! One description for files that must agree.

use std::path::Path;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef};
use curvefold_base::{Result, message, refusal};
use curvefold_order::types;

use crate::format::{Description, geo, provenance};

/// Makes `ours`, which came from `first`, describe the rows of `theirs` as well.
pub fn merge(ours: &mut Description, theirs: &Description, first: &Path) -> Result<()> {
    take_in(ours, theirs).map_err(|error| {
        error.reworded(|how| message!("differs from ", first.display(), ": ", how))
    })
}

/// The error says how `other` differs.
fn take_in(merged: &mut Description, other: &Description) -> Result<()> {
    for position in 0..merged.fields.len().max(other.fields.len()) {
        let (ours, theirs) = (merged.fields.get(position), other.fields.get(position));
        if ours != theirs && ours.map(comparable) != theirs.map(comparable) {
            let (ours, theirs) = (ours.map(spelt), theirs.map(spelt));
            let [ours, theirs] = [ours, theirs].map(|text| text.unwrap_or("absent".into()));
            return Err(refusal!("column ", position + 1, " is {theirs}, not {ours}"));
        }
    }
    if let (Some(ours), Some(theirs)) = (&mut merged.parquet, &other.parquet) {
        ours.merge(theirs)?;
    }
    geo::merge(merged, other)?;
    provenance::merge(&mut merged.metadata, &other.metadata);
    merged.int96.extend(&other.int96);
    merged.int96.sort_unstable();
    merged.int96.dedup();
    for (key, value) in &other.metadata {
        merged.metadata.entry(key.clone()).or_insert_with(|| value.clone());
    }
    Ok(())
}

/// The field without what may differ between files of one table, such as an index's width.
fn comparable(field: &FieldRef) -> FieldRef {
    let data_type: DataType = types::map_children(&types::working(field.data_type()), comparable);
    Arc::new(Field::new(field.name(), data_type, field.is_nullable()))
}

fn spelt(field: &FieldRef) -> String {
    let nullability = if field.is_nullable() { "" } else { " NOT NULL" };
    format!("{:?} {}{nullability}", field.name(), field.data_type())
}
