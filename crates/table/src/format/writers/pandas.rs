//! pandas' metadata: the index, and the dtype of each column.

use std::collections::HashMap;

use arrow_schema::{DataType, Field, Fields, TimeUnit};
use curvefold_base::{Result, names, refusal};
use serde_json::{Value, json};

use crate::format::description::{Description, Metadata};
use crate::format::dictionary::Dictionaries;

pub const KEY: &str = "pandas";
pub const UNNAMED_INDEX: &str = "__index_level_0__";
/// How fastparquet starts the numbered names of a table's files, which it may append to.
pub const FASTPARQUET_SERIES: &str = "part.";
/// The dtype of an index of integers with nulls. fastparquet fails on a masked one.
const GAPPED: &str = "float64";

#[derive(PartialEq)]
pub struct Pandas(Value);

/// An index that is not stored, as it counts the rows.
#[derive(Clone, PartialEq)]
pub struct RangeIndex {
    /// The name that it would have as a column, and the one that it has in pandas.
    pub column: String,
    name: Value,
    pub start: i64,
    pub step: i64,
    /// pandas ignores it unless it reads just so many rows, from one file or from a whole folder.
    pub length: u64,
    /// fastparquet appends rows under the first ones' range, and reads it as going on through them.
    pub runs_on: bool,
}

impl RangeIndex {
    /// Takes it out of the metadata, as it is true only of the rows' old order. Readers add the
    /// `partition_keys` to the file's columns.
    pub fn take(description: &mut Description, partition_keys: &[String]) -> Option<Self> {
        let mut pandas = Pandas::read(&description.metadata)?;
        let indexes = pandas.0["index_columns"].as_array_mut()?;
        let range = indexes.remove(indexes.iter().position(|index| index["kind"] == "range")?);
        pandas.write(&mut description.metadata);

        let [start, stop, step] = ["start", "stop", "step"].map(|member| range[member].as_i64());
        let (start, stop, step) = (start?, stop?, step.filter(|&step| step != 0)?);
        let length = (i128::from(stop) - i128::from(start) + i128::from(step - step.signum()))
            / i128::from(step);
        let name = range["name"].clone();
        let is_free = |name: &String| {
            let mut taken =
                description.names().into_iter().chain(partition_keys.iter().map(|key| &**key));
            !taken.any(|taken| names::alike(taken, name))
        };
        let own = (!name.is_null()).then(|| name.as_str().map_or(name.to_string(), String::from));
        let column = own.into_iter().chain([UNNAMED_INDEX.into()]).find(is_free)?;
        let runs_on = pandas.0["creator"]["library"] == "fastparquet";
        Some(Self { column, name, start, step, length: length.try_into().ok()?, runs_on })
    }

    /// One of no rows that stands for a file's stored index, if that is of integers.
    pub fn like_stored(description: &Description) -> Option<Self> {
        let pandas = Pandas::read(&description.metadata)?;
        let [column] = &pandas.0["index_columns"].as_array()?[..] else { return None };
        let (_, field) = description.fields.find(column.as_str()?)?;
        let (column, name) =
            (field.name().clone(), pandas.entries().get(&**field.name())?["name"].clone());
        (*field.data_type() == DataType::Int64).then_some(Self {
            column,
            name,
            start: 0,
            step: 1,
            length: 0,
            runs_on: false,
        })
    }

    pub fn has_name(&self) -> bool {
        !self.name.is_null()
    }

    /// Whether it is the default one, which says nothing.
    pub fn is_plain(&self) -> bool {
        !self.has_name() && (self.start, self.step) == (0, 1)
    }

    pub fn field(&self) -> Field {
        Field::new(&self.column, DataType::Int64, true)
    }

    /// Makes it a last column, and a stored index. With `has_gaps`, some rows have no label.
    pub fn store(&self, description: &mut Description, has_gaps: bool) {
        description.push(self.field());
        let Some(mut pandas) = Pandas::read(&description.metadata) else { return };
        let mut entry = entry_for(&self.field()).unwrap_or_default();
        entry["name"] = self.name.clone();
        if has_gaps {
            entry["numpy_type"] = json!(GAPPED);
        }
        for (list, item) in [("index_columns", json!(self.column)), ("columns", entry)] {
            pandas.0[list].as_array_mut().expect("`read` has checked it").push(item);
        }
        pandas.write(&mut description.metadata);
    }

    /// Says that some rows have no label, if this is the stored index.
    pub fn mark_gaps(&self, metadata: &mut Metadata) {
        let is_index = |pandas: &Pandas| pandas.0["index_columns"] == json!([self.column]);
        let Some(mut pandas) = Pandas::read(metadata).filter(is_index) else { return };
        for entry in pandas.0["columns"].as_array_mut().into_iter().flatten() {
            if field_name(entry) == self.column && entry["pandas_type"] == "int64" {
                entry["numpy_type"] = json!(GAPPED);
            }
        }
        pandas.write(metadata);
    }
}

impl Pandas {
    pub fn read(metadata: &Metadata) -> Option<Self> {
        let value: Value = serde_json::from_str(metadata.get(KEY)?).ok()?;
        let columns = value["columns"].as_array()?;
        (value["index_columns"].is_array() && columns.iter().all(Value::is_object))
            .then_some(Self(value))
    }

    fn write(&self, metadata: &mut Metadata) {
        metadata.insert(KEY.into(), self.0.to_string());
    }

    pub fn has_index(&self) -> bool {
        self.0["index_columns"] != json!([])
    }

    /// Writes it with plain columns in place of the index.
    pub fn write_without_index(mut self, metadata: &mut Metadata) {
        self.0["index_columns"] = json!([]);
        for entry in self.0["columns"].as_array_mut().into_iter().flatten() {
            if entry["name"].is_null() && field_name(entry).starts_with("__index_level_") {
                entry["name"] = entry["field_name"].clone();
            }
            if is_gapped(entry) {
                entry["numpy_type"] = json!("Int64");
            }
        }
        self.write(metadata);
    }

    /// By the names of their fields.
    pub fn entries(&self) -> HashMap<&str, &Value> {
        self.0["columns"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|entry| (field_name(entry), entry))
            .collect()
    }
}

fn field_name(entry: &Value) -> &str {
    entry["field_name"].as_str().or(entry["name"].as_str()).unwrap_or_default()
}

fn is_gapped(entry: &Value) -> bool {
    entry["pandas_type"] == "int64" && entry["numpy_type"] == GAPPED
}

/// Whether the stored index is of integers, and some rows have no label.
pub fn has_gaps(metadata: &Metadata) -> bool {
    Pandas::read(metadata).is_some_and(|pandas| pandas.entries().into_values().any(is_gapped))
}

/// The columns that are categories, each with whether it is ordered.
pub fn categories(metadata: &Metadata) -> HashMap<String, bool> {
    let Some(pandas) = Pandas::read(metadata) else { return HashMap::new() };
    let entries =
        pandas.entries().into_iter().filter(|(_, entry)| entry["pandas_type"] == "categorical");
    entries.map(|(name, entry)| (name.into(), entry["metadata"]["ordered"] == true)).collect()
}

/// fastparquet stores a period as its count, and its frequency only here.
pub fn check_alike(name: &str, [ours, theirs]: [Option<&Value>; 2]) -> Result<()> {
    let dtypes = [ours, theirs].map(|entry| entry.and_then(|entry| entry["numpy_type"].as_str()));
    match dtypes {
        [Some(ours), Some(theirs)]
            if ours != theirs && [ours, theirs].iter().any(|dtype| dtype.starts_with("period")) =>
        {
            Err(refusal!("column {name:?} is {theirs} in pandas, not {ours}"))
        }
        _ => Ok(()),
    }
}

/// Makes `metadata` describe the `merged` fields. Each side has a file's metadata, and for each of
/// those fields the file's own. Unless all files have the same index, its columns become plain ones.
pub fn merge(
    metadata: &mut Metadata,
    merged: &Fields,
    sides: [(Option<&Pandas>, &[Option<&Field>]); 2],
    keeps_index: &mut bool,
) {
    let Some(mut pandas) =
        sides.iter().find_map(|(pandas, _)| pandas.map(|pandas| Pandas(pandas.0.clone())))
    else {
        return;
    };
    let entries = sides.map(|(pandas, _)| pandas.map(Pandas::entries).unwrap_or_default());
    let entry = |(position, field): (usize, &arrow_schema::FieldRef)| {
        let own = sides
            .map(|(_, fields)| fields[position].filter(|own| own.data_type() != &DataType::Null));
        let stated = [0, 1].map(|side| {
            own[side].and_then(|own| Some((own, *entries[side].get(own.name().as_str())?)))
        });
        let same = stated.iter().flatten().filter(|(own, _)| own.data_type() == field.data_type());
        let same = same.min_by_key(|(_, entry)| !is_gapped(entry));
        let mut entry = same.map(|(_, entry)| (*entry).clone()).or_else(|| entry_for(field))?;
        if field_name(&entry) != field.name() {
            (entry["name"], entry["field_name"]) = (json!(field.name()), json!(field.name()));
        }
        // numpy's integers and booleans have no null.
        let dtype = |entry: &Value| entry["numpy_type"].as_str().unwrap_or_default().to_owned();
        let is_masked = |(_, entry): &(_, &Value)| {
            dtype(entry).starts_with(['I', 'U'])
                || dtype(entry) == "boolean"
                || dtype(entry).contains('[')
        };
        if entry["pandas_type"] != "categorical"
            && (own.contains(&None) || stated.iter().flatten().any(is_masked))
        {
            entry["numpy_type"] = match dtype(&entry) {
                plain if plain == "bool" => json!("boolean"),
                plain if field.data_type().is_integer() && !plain.contains('[') => {
                    json!(plain.replace("uint", "UInt").replace("int", "Int"))
                }
                other => json!(other),
            };
        }
        Some(entry)
    };
    pandas.0["columns"] = merged.iter().enumerate().filter_map(entry).collect();
    let indexes = sides.map(|(pandas, _)| {
        Some(pandas?.0["index_columns"].clone()).filter(|list| *list != json!([]))
    });
    let index = indexes[0].clone().or(indexes[1].clone()).unwrap_or(json!([]));
    let is_in_both = |name: &Value| {
        let column = merged.find(name.as_str().unwrap_or_default());
        *name == UNNAMED_INDEX
            || column.is_some_and(|(i, _)| sides.iter().all(|(_, own)| own[i].is_some()))
    };
    *keeps_index &= indexes.iter().flatten().all(|own| *own == index)
        && index.as_array().into_iter().flatten().all(is_in_both);
    pandas.0["index_columns"] = index;
    if *keeps_index { pandas.write(metadata) } else { pandas.write_without_index(metadata) }
}

/// Readers need one for a time, and for an index, and work out the other types themselves.
fn entry_for(field: &Field) -> Option<Value> {
    let (pandas_type, numpy_type, metadata) = match field.data_type() {
        DataType::Timestamp(unit, zone) => {
            let unit = match unit {
                TimeUnit::Second => "s",
                TimeUnit::Millisecond => "ms",
                TimeUnit::Microsecond => "us",
                TimeUnit::Nanosecond => "ns",
            };
            let kind = if zone.is_some() { "datetimetz" } else { "datetime" };
            (
                kind.into(),
                format!("datetime64[{unit}]"),
                json!(zone.as_deref().map(|zone| json!({ "timezone": zone }))),
            )
        }
        integer if integer.is_integer() => {
            (integer.to_string().to_lowercase(), integer.to_string().to_lowercase(), Value::Null)
        }
        _ => return None,
    };
    let name = field.name();
    Some(json!({
        "name": name,
        "field_name": name,
        "pandas_type": pandas_type,
        "numpy_type": numpy_type,
        "metadata": metadata,
    }))
}

/// Gives a column that has become WKB the dtype of bytes.
pub fn forget_column(metadata: &mut Metadata, name: &str) {
    let Some(mut pandas) = Pandas::read(metadata) else { return };
    for entry in pandas.0["columns"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter(|entry| field_name(entry) == name)
    {
        (entry["pandas_type"], entry["numpy_type"], entry["metadata"]) =
            (json!("bytes"), json!("object"), Value::Null);
    }
    pandas.write(metadata);
}

/// Says what each category has become. fastparquet takes one dictionary for all row groups, so a
/// column whose values are not all `listed` is no category to it.
pub fn fit(description: &mut Description, listed: &Dictionaries) {
    let Some(mut pandas) = Pandas::read(&description.metadata) else { return };
    let (before, entries) =
        (pandas.0.clone(), pandas.0["columns"].as_array_mut().into_iter().flatten());
    for entry in entries.filter(|entry| entry["pandas_type"] == "categorical") {
        let Some((column, _)) = description.fields.find(field_name(entry)) else { continue };
        if let Some(dictionary) = listed.get(&(column, 0)) {
            let is_ordered = dictionary.is_ordered();
            entry["metadata"] =
                json!({ "num_categories": dictionary.count(), "ordered": is_ordered });
            let index = entry["numpy_type"]
                .as_str()
                .and_then(|dtype| dtype.replace("int", "Int").parse().ok());
            entry["numpy_type"] = json!(
                dictionary.index_type(&index.unwrap_or(DataType::Int32)).to_string().to_lowercase()
            );
        } else {
            (entry["pandas_type"], entry["numpy_type"], entry["metadata"]) =
                (json!("object"), json!("object"), Value::Null);
        }
    }
    // Labels such as numbers are restored from the columns' names, which fails on an added one.
    let is_text = |level: &Value| level["pandas_type"] == "unicode" || level["numpy_type"] == "str";
    let levels = &pandas.0["column_indexes"];
    let has_other_labels = !is_text(&levels[0]) || levels.get(1).is_some();
    let is_added = |name: &&str| name.parse::<f64>().is_err() && !name.starts_with('(');
    let known = pandas.entries();
    if has_other_labels
        && description.names().iter().filter(|name| !known.contains_key(*name)).any(is_added)
    {
        pandas.0["column_indexes"] = json!([]);
    }
    if pandas.0 != before {
        pandas.write(&mut description.metadata);
    }
}
