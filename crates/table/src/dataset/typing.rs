//! Reads the few columns whose types depend on their values: dictionaries, INT96 and old dates.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field, TimeUnit};
use curvefold_base::{Error, InFile, Result, Watch, message, refusal};
use curvefold_order::types::{leaf_arrays, retyped};

use super::merge::differs_from;
use super::table::Table;
use crate::format::int96::{Mark, Seen};
use crate::format::writers::{pandas, spark::Calendar};
use crate::format::{Description, Dictionaries, Dictionary, Format, Leaf, catch_panics};

/// The most that a table's dictionaries hold together.
const DICTIONARY_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub struct Needs<'a> {
    /// The columns that need statistics.
    pub sorted: &'a [usize],
    pub keeps_int96: bool,
}

/// Gives `description` the types that hold the values of all these partitions.
///
/// `calendar_clash` has two files whose old dates mean different days.
pub fn settle(
    description: &mut Description,
    tables: &[&Table],
    calendar_clash: Option<[&Path; 2]>,
    needs: Needs,
    watch: &Watch,
) -> Result<()> {
    let dictionaries = gather(tables, |_, field| narrow_index(field).is_some(), watch)?;
    let mut settled = HashMap::new();
    for (leaf, field) in leaves(description) {
        if let Some((index, values)) = narrow_index(&field) {
            let index =
                dictionaries.get(&leaf).map_or(DataType::Int32, |all| all.index_type(index));
            settled.insert(
                leaf,
                retyped(&field, DataType::Dictionary(index.into(), values.clone().into())),
            );
        }
        let is_dated = matches!(
            field.data_type(),
            DataType::Timestamp(..) | DataType::Date32 | DataType::Date64
        );
        if Mark::of(&field).is_none() && !(is_dated && calendar_clash.is_some()) {
            continue;
        }
        let (mut seen, name) = (Seen::default(), description.fields[leaf.0].name());
        any(tables, leaf, watch, |array, _| seen.add(array).map(|()| false))?;
        if let Some([file, other]) = calendar_clash.filter(|_| seen.has_old_date) {
            return Err(differs_from(other, mixed_calendars(name))).in_file(file);
        }
        let is_sorted = needs.sorted.contains(&leaf.0);
        let field = settle_int96(field, &seen, description, is_sorted && !needs.keeps_int96, needs)
            .ok_or_else(|| mixed_calendars(name))?;
        if Mark::of(&field).is_some() && is_sorted {
            watch.warn(message!(
                "{name:?} stays INT96, as readers would take its values differently in any \
                 other type; INT96 has no statistics, so filters on it skip nothing"
            ));
        }
        settled.insert(leaf, field.into());
    }
    description.fields = description
        .map_leaves(|leaf, field| settled.remove(&leaf).unwrap_or_else(|| field.clone().into()));
    watch.advance(tables.iter().map(|table| table.rows()).sum())
}

fn leaves(description: &Description) -> Vec<(Leaf, Field)> {
    let mut leaves = Vec::new();
    description.map_leaves(|leaf, field| {
        leaves.push((leaf, field.clone()));
        field.clone().into()
    });
    leaves
}

/// The types of index and value, for a dictionary whose index may not number those of all files.
fn narrow_index(field: &Field) -> Option<(&DataType, &DataType)> {
    let DataType::Dictionary(index, values) = field.data_type() else { return None };
    (index.primitive_width() < Some(size_of::<i32>())).then_some((index, values))
}

/// INT64 has statistics, but a reader may take it otherwise: Spark refuses nanoseconds and may use
/// another calendar, and pyarrow gives another unit. `None` if neither type is right for all files.
fn settle_int96(
    field: Field,
    seen: &Seen,
    table: &Description,
    wants_statistics: bool,
    needs: Needs,
) -> Option<Field> {
    let (Some(mark), DataType::Timestamp(unit, zone)) =
        (Mark::of(&field), field.data_type().clone())
    else {
        return Some(field);
    };
    let calendar = Calendar::of(&table.metadata);
    let changes_calendar = seen.has_old_date && calendar.is_legacy != calendar.is_legacy_in_int96;
    let is_from_pyarrow = table.metadata.contains_key(pandas::KEY) || table.has_arrow_hint();
    let keeps_unit =
        mark == Mark::All && is_from_pyarrow && !seen.exceeds_nanoseconds && !wants_statistics;
    let needs_nanoseconds = seen.has_nanoseconds || keeps_unit;
    let stays = mark == Mark::All && (needs_nanoseconds || changes_calendar || needs.keeps_int96);
    let settled =
        DataType::Timestamp(if needs_nanoseconds { TimeUnit::Nanosecond } else { unit }, zone);
    (stays || !changes_calendar)
        .then(|| Mark::set(field.with_data_type(settled), stays.then_some(mark)))
}

fn mixed_calendars(name: &str) -> Error {
    refusal!(
        "column {name:?} has dates before 1900, which only some files count in Spark's \
         legacy calendar; rewrite those in Spark with its rebase modes set to CORRECTED"
    )
}

/// The values of the dictionary columns that a format lists before their rows, if they are few
/// enough. In Parquet those are the categories, whose order and unused values readers keep.
pub fn dictionaries(tables: &[&Table], format: Format, watch: &Watch) -> Result<Dictionaries> {
    let Description { fields, metadata, .. } = &tables[0].description;
    let categories = pandas::categories(metadata);
    let is_wanted = |(column, _): Leaf, leaf: &Field| match format {
        Format::Parquet => {
            let is_category =
                leaf.dict_is_ordered() == Some(true) || categories.contains_key(leaf.name());
            is_category && matches!(fields[column].data_type(), DataType::Dictionary(..))
        }
        _ => format == Format::Ipc,
    };
    gather(tables, is_wanted, watch)
}

fn gather(
    tables: &[&Table],
    is_wanted: impl Fn(Leaf, &Field) -> bool,
    watch: &Watch,
) -> Result<Dictionaries> {
    let (mut dictionaries, mut room) = (Dictionaries::new(), DICTIONARY_BYTES);
    for (leaf, field) in leaves(&tables[0].description) {
        let (DataType::Dictionary(_, values), true) = (field.data_type(), is_wanted(leaf, &field))
        else {
            continue;
        };
        // A Polars Enum has its order in its metadata.
        let is_enum = field.metadata().keys().any(|key| key.starts_with("_PL_"));
        let mut dictionary =
            Dictionary::new(values, field.dict_is_ordered() == Some(true) && !is_enum)?;
        let (name, mut previous) = (field.name(), PathBuf::new());
        let overflows = |array: &ArrayRef, path: &Path| {
            let (was_ordered, fits) = (dictionary.is_ordered(), dictionary.extend(array, room)?);
            // A file that disagrees with itself lists values as they come, and so never had an order.
            let other = std::mem::replace(&mut previous, path.into());
            if was_ordered && !dictionary.is_ordered() && other != path && other != Path::new("") {
                let clash = refusal!(
                    "the ordered categories of {name:?} have no one order; give all \
                     files the same categories"
                );
                return Err(differs_from(&other, clash));
            }
            Ok(!fits)
        };
        if !any(tables, leaf, watch, overflows)? {
            room -= dictionary.bytes();
            dictionaries.insert(leaf, dictionary);
        }
    }
    Ok(dictionaries)
}

/// Whether `holds` is true of any of a leaf's arrays, as they are stored, or of a dictionary page.
fn any(
    tables: &[&Table],
    (column, leaf): Leaf,
    watch: &Watch,
    mut holds: impl FnMut(&ArrayRef, &Path) -> Result<bool>,
) -> Result<bool> {
    curvefold_remote::read_ahead(tables.iter().flat_map(|table| table.stored(vec![column])));
    for (table, part) in
        tables.iter().flat_map(|table| (0..table.parts.len()).map(move |part| (table, part)))
    {
        let (batches, path) = table.read_as_stored(part, &[column], None, true)?;
        let arrays =
            batches.map(|batch| Result::<_>::Ok(leaf_arrays(batch?.column(0)).swap_remove(leaf)));
        for array in table.listed_values(part, column).map(Ok).into_iter().chain(arrays) {
            watch.advance(0)?;
            if catch_panics(|| holds(&array?, path)).in_file(path)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
