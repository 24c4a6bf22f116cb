//! Reads the few columns whose types depend on their values: dictionaries and INT96.

use arrow_array::ArrayRef;
use arrow_schema::{DataType, TimeUnit};
use curvefold_base::{InFile, Result, Watch};
use curvefold_order::types::{leaf_arrays, leaf_types, retyped};

use super::table::Table;
use crate::format::{Dictionaries, Dictionary, Format, Leaf, catch_panics, int96};

/// The most that a table's dictionaries hold together.
const DICTIONARY_BYTES: usize = 16 << 20;

/// Widens indexes that cannot number the values of all files, and keeps INT96's nanoseconds.
pub fn settle(table: &mut Table, watch: &Watch) -> Result<()> {
    let is_narrow = |index: &DataType| index.primitive_width() < Some(size_of::<i32>());
    let dictionaries = gather(table, is_narrow, watch)?;
    let mut finer = Vec::new();
    for &leaf in &table.description.int96 {
        finer.extend(
            any(table, leaf, watch, |array| Ok(int96::needs_nanoseconds(array)))?.then_some(leaf),
        );
    }
    table.description.fields = table.description.map_leaves(|leaf, field| {
        let settled = match field.data_type() {
            DataType::Timestamp(_, zone) if finer.contains(&leaf) => {
                DataType::Timestamp(TimeUnit::Nanosecond, zone.clone())
            }
            DataType::Dictionary(index, values) if is_narrow(index) => {
                let index = dictionaries.get(&leaf).map(|all| all.index_type(index));
                DataType::Dictionary(index.unwrap_or(DataType::Int32).into(), values.clone())
            }
            other => other.clone(),
        };
        retyped(field, settled)
    });
    watch.advance(table.rows())
}

impl Table {
    /// The values of each dictionary column that has few enough, if the format needs them first.
    pub fn dictionaries_for(&self, format: Format, watch: &Watch) -> Result<Dictionaries> {
        gather(self, |_| format == Format::Ipc, watch)
    }
}

fn gather(
    table: &Table,
    has_wanted_index: impl Fn(&DataType) -> bool,
    watch: &Watch,
) -> Result<Dictionaries> {
    let (mut dictionaries, mut room) = (Dictionaries::new(), DICTIONARY_BYTES);
    for (column, field) in table.description.fields.iter().enumerate() {
        for (leaf, data_type) in leaf_types(field.data_type()).into_iter().enumerate() {
            if let DataType::Dictionary(index, values) = data_type
                && has_wanted_index(index)
            {
                let mut dictionary = Dictionary::new(values)?;
                let overflows = |array: &ArrayRef| Ok(!dictionary.extend(array, room)?);
                if !any(table, (column, leaf), watch, overflows)? {
                    room -= dictionary.bytes();
                    dictionaries.insert((column, leaf), dictionary);
                }
            }
        }
    }
    Ok(dictionaries)
}

/// Whether `holds` is true of any of a leaf's arrays, as they are stored.
fn any(
    table: &Table,
    (column, leaf): Leaf,
    watch: &Watch,
    mut holds: impl FnMut(&ArrayRef) -> Result<bool>,
) -> Result<bool> {
    for part in 0..table.parts.len() {
        let (batches, path) = table.read_as_stored(part, &[column], None, true)?;
        for batch in batches {
            watch.advance(0)?;
            let array = batch?.column(0).clone();
            if catch_panics(|| holds(&leaf_arrays(&array)[leaf])).in_file(path)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
