//! One dictionary for a column whose files and row groups each have their own.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt32Array, make_array};
use arrow_row::{RowConverter, SortField};
use arrow_schema::DataType;
use curvefold_base::{Result, refusal};
use curvefold_order::size;
use curvefold_order::types::{convert, working};

use super::description::Leaf;
use super::int96;

pub type Dictionaries = HashMap<Leaf, Dictionary>;

/// The distinct values, numbered in the order in which the input's dictionaries list them.
#[derive(Debug)]
pub struct Dictionary {
    value_type: DataType,
    converter: RowConverter,
    numbers: HashMap<Box<[u8]>, u32>,
    bytes: usize,
    /// Whether the values have an order, and every dictionary so far has agreed with it.
    is_ordered: bool,
}

impl Dictionary {
    pub fn new(value_type: &DataType, is_ordered: bool) -> Result<Self> {
        let value_type = working(value_type);
        let converter = RowConverter::new(vec![SortField::new(value_type.clone())])?;
        Ok(Self { value_type, converter, numbers: HashMap::new(), bytes: 0, is_ordered })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    pub fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    /// Adds the array's values, and says whether all are within `most_bytes`.
    pub fn extend(&mut self, array: &ArrayRef, most_bytes: usize) -> Result<bool> {
        const ENTRY_BYTES: usize = 64;
        let values = array.as_any_dictionary_opt().map_or(array, |packed| packed.values());
        // They are copied twice below. Those of a real dictionary all differ.
        if array.as_any_dictionary_opt().is_some()
            && size::of_values(values, 0..values.len()) > most_bytes
        {
            return Ok(false);
        }
        let rows = self.converter.convert_columns(&[int96::convert(values, &self.value_type)?])?;
        let valid = values.logical_nulls();
        let list = || {
            rows.iter()
                .enumerate()
                .filter(|(i, _)| valid.as_ref().is_none_or(|valid| valid.is_valid(*i)))
                .map(|(_, row)| row.data())
        };
        let (known, before) = (
            Vec::from_iter(list().map(|value| self.numbers.get(value).copied())),
            self.numbers.len(),
        );
        for value in list() {
            if !self.numbers.contains_key(value) {
                self.bytes += ENTRY_BYTES + value.len();
                self.numbers.insert(value.into(), self.numbers.len() as u32);
            }
        }
        // Rows say nothing of the order, unless they have a value that no dictionary has placed.
        let is_list = array.as_any_dictionary_opt().is_some();
        let ascends = is_list && known.iter().flatten().is_sorted_by(|a, b| a < b);
        let has_new = self.numbers.len() > before;
        if self.is_ordered && ascends && has_new && known.iter().flatten().count() == before {
            self.numbers = list().map(Box::from).zip(0..).collect();
        } else if has_new {
            let old = known.iter().take_while(|number| number.is_some());
            self.is_ordered &=
                ascends && old.last() == Some(&before.checked_sub(1).map(|last| last as u32));
        } else {
            self.is_ordered &= ascends || !is_list;
        }
        Ok(self.bytes <= most_bytes)
    }

    /// The declared type of index if it can number every value, or else a wider one.
    pub fn index_type(&self, declared: &DataType) -> DataType {
        let bits = 8 * declared.primitive_width().unwrap_or(8) as u32;
        let capacity = 1u128 << (bits - u32::from(declared.is_signed_integer()));
        match self.numbers.len() as u128 {
            // Some readers want the count itself to fit the type.
            count if count < capacity => declared.clone(),
            ..0x8000 => DataType::Int16,
            _ => DataType::Int32,
        }
    }

    pub fn values(&self, value_type: &DataType) -> Result<ArrayRef> {
        let mut entries: Vec<_> = self.numbers.iter().collect();
        entries.sort_unstable_by_key(|&(_, number)| number);
        let parser = self.converter.parser();
        let columns =
            self.converter.convert_rows(entries.iter().map(|(row, _)| parser.parse(row)))?;
        convert(&columns[0], value_type)
    }

    /// The number of each row's value.
    pub fn numbers(&self, array: &ArrayRef) -> Result<UInt32Array> {
        let rows = self.converter.convert_columns(std::slice::from_ref(array))?;
        let changed = || refusal!("the input changed while it was being read");
        let number = |row| self.numbers.get(rows.row(row).data()).copied().ok_or_else(changed);
        let numbers =
            (0..array.len()).map(|row| array.is_valid(row).then(|| number(row)).transpose());
        numbers.collect()
    }

    /// The array as indices into `values`, which [`Self::values`] gave.
    pub fn pack(&self, array: &ArrayRef, index: &DataType, values: &ArrayRef) -> Result<ArrayRef> {
        let numbers: ArrayRef = Arc::new(self.numbers(array)?);
        let packed = DataType::Dictionary(index.clone().into(), values.data_type().clone().into());
        let data = convert(&numbers, index)?.to_data().into_builder();
        Ok(make_array(data.data_type(packed).child_data(vec![values.to_data()]).build()?))
    }
}
