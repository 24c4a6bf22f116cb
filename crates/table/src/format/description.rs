//! All that a table is besides its rows.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, TimeUnit};
use serde_json::Value;

use super::dictionary::Dictionary;
use super::parquet::Origin;
use super::{Metadata, geo, types};
use crate::{Error, Result};

/// A top-level column's position, and a leaf's position in that column.
pub type Leaf = (usize, usize);

#[derive(Clone, Debug)]
pub struct Description {
    /// The columns, with the types that the file declares.
    pub fields: Fields,
    pub metadata: Metadata,
    /// What a Parquet input says that Arrow's types cannot.
    pub(super) parquet: Option<Origin>,
    /// Set if the last column holds the rows' own CSV records.
    pub(super) csv: Option<super::csv::Style>,
    /// How the columns of CSV input are read.
    pub(super) csv_kinds: Vec<super::csv::Kind>,
    /// The timestamps that are stored as INT96.
    pub(super) int96: Vec<Leaf>,
    /// A dictionary-typed leaf is absent if its values are too many to hold.
    pub(super) dictionaries: Arc<HashMap<Leaf, Dictionary>>,
}

impl Description {
    pub fn new(schema: &Schema) -> Self {
        Self {
            fields: schema.fields().clone(),
            metadata: schema.metadata().clone(),
            parquet: None,
            csv: None,
            csv_kinds: Vec::new(),
            int96: Vec::new(),
            dictionaries: Arc::default(),
        }
    }

    pub fn schema(&self) -> Schema {
        Schema::new_with_metadata(self.fields.clone(), self.metadata.clone())
    }

    /// Adds a last column.
    pub fn push(&mut self, field: Field) {
        self.fields = self.fields.iter().cloned().chain([Arc::new(field)]).collect();
    }

    /// Drops what was true only of the rows' old order: pandas' row numbers.
    pub fn forget_order(&mut self) {
        let Some(text) = self.metadata.get_mut("pandas") else { return };
        let Ok(mut pandas) = serde_json::from_str::<Value>(text) else { return };
        let is_range = |index: &Value| index["kind"] == "range";
        if let Some(Value::Array(indexes)) = pandas.get_mut("index_columns")
            && indexes.iter().any(is_range)
        {
            indexes.retain(|index| !is_range(index));
            *text = pandas.to_string();
        }
    }

    pub(super) fn map_leaves(&self, mut map: impl FnMut(Leaf, &Field) -> FieldRef) -> Fields {
        let columns = self.fields.iter().enumerate().map(|(column, field)| {
            let mut leaves = 0;
            types::map_leaves(field, &mut |leaf| {
                leaves += 1;
                map((column, leaves - 1), leaf)
            })
        });
        columns.collect()
    }

    /// Of the types that follow from the values, takes those of `other` that hold more.
    pub(super) fn widen(&mut self, other: &Self) {
        use DataType::{Dictionary, Timestamp};
        self.fields = self.map_leaves(|place @ (column, leaf), field| {
            let theirs = other.fields.get(column).map(|field| types::leaf_types(field.data_type()));
            let is_int96 = self.int96.contains(&place) || other.int96.contains(&place);
            let wider = match (field.data_type(), theirs.unwrap_or_default().get(leaf)) {
                (
                    Timestamp(TimeUnit::Microsecond, zone),
                    Some(Timestamp(TimeUnit::Nanosecond, _)),
                ) if is_int96 => Timestamp(TimeUnit::Nanosecond, zone.clone()),
                (Dictionary(ours, values), Some(Dictionary(index, _)))
                    if index.primitive_width() > ours.primitive_width() =>
                {
                    Dictionary(index.clone(), values.clone())
                }
                (ours, _) => ours.clone(),
            };
            types::retyped(field, wider)
        });
    }

    /// Makes this, which came from `first`, describe the rows of `other` as well.
    pub(super) fn merge(&mut self, other: &Self, first: &Path) -> Result<()> {
        let differs = |how| Error::Data(format!("differs from {}: {how}", first.display()));
        self.take_in(other).map_err(differs)
    }

    /// The error says how `other` differs.
    fn take_in(&mut self, other: &Self) -> Result<()> {
        for position in 0..self.fields.len().max(other.fields.len()) {
            let (ours, theirs) = (self.fields.get(position), other.fields.get(position));
            if ours.map(comparable) != theirs.map(comparable) {
                let (ours, theirs) = (ours.map(spelt), theirs.map(spelt));
                let [ours, theirs] = [ours, theirs].map(|text| text.unwrap_or("absent".into()));
                return Err(Error::Data(format!(
                    "column {} is {theirs}, not {ours}",
                    position + 1
                )));
            }
        }
        if let (Some(ours), Some(theirs)) = (&mut self.parquet, &other.parquet) {
            ours.merge(theirs)?;
        }
        geo::merge(self, other)?;
        super::footer::merge(&mut self.metadata, &other.metadata);
        self.int96.extend(&other.int96);
        self.int96.sort_unstable();
        self.int96.dedup();
        for (key, value) in &other.metadata {
            self.metadata.entry(key.clone()).or_insert_with(|| value.clone());
        }
        Ok(())
    }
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
