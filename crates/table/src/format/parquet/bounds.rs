//! Makes a column chunk's statistics and page index of its pages' least and greatest values.

use bytes::Bytes;
use curvefold_base::Result;
use parquet::basic::{BoundaryOrder, Type as Physical};
use parquet::file::metadata::ColumnIndexBuilder;
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::schema::types::ColumnDescPtr;

use super::chunk::level_counts;
use super::plain::{Value, union};

pub struct PageBounds<'a, T> {
    leaf: &'a ColumnDescPtr,
    /// `None` if only nulls are to be counted.
    index: Option<ColumnIndexBuilder>,
    /// Those of the pages that have values.
    bounds: Vec<[T; 2]>,
    nulls: u64,
}

impl<'a, T: Value> PageBounds<'a, T> {
    pub fn new(leaf: &'a ColumnDescPtr, has_bounds: bool) -> Self {
        let index = has_bounds.then(|| ColumnIndexBuilder::new(leaf.physical_type()));
        Self { leaf, index, bounds: Vec::new(), nulls: 0 }
    }

    pub fn add(&mut self, bounds: Option<[T; 2]>, rows: usize, nulls: usize) {
        self.nulls += nulls as u64;
        let Some(index) = &mut self.index else { return };
        let bounds = bounds.map(T::widened);
        let [min, max] = bounds.map(|ends| ends.map(bytes)).unwrap_or_default();
        index.append(bounds.is_none(), min, max, nulls as i64);
        index.append_histograms(&None, &level_counts(self.leaf, rows, Some(nulls as u64)));
        self.bounds.extend(bounds);
    }

    pub fn finish(mut self) -> Result<(Statistics, Option<ColumnIndexMetaData>)> {
        let is_sorted = |holds: fn(&T, &T) -> bool| {
            self.bounds.is_sorted_by(|a, b| holds(&a[0], &b[0]) && holds(&a[1], &b[1]))
        };
        let order = match (is_sorted(T::le), is_sorted(T::ge)) {
            (true, _) => BoundaryOrder::ASCENDING,
            (_, true) => BoundaryOrder::DESCENDING,
            _ => BoundaryOrder::UNORDERED,
        };
        self.index.iter_mut().for_each(|index| index.set_boundary_order(order));
        let statistics = match self.leaf.physical_type() {
            Physical::INT32 => Statistics::Int32(self.numbers(i32::from_le_bytes)),
            Physical::INT64 => Statistics::Int64(self.numbers(i64::from_le_bytes)),
            Physical::FLOAT => Statistics::Float(self.numbers(f32::from_le_bytes)),
            Physical::DOUBLE => Statistics::Double(self.numbers(f64::from_le_bytes)),
            _ => Statistics::ByteArray(self.statistics(|bytes| Bytes::from(bytes).into())),
        };
        Ok((statistics, self.index.map(ColumnIndexBuilder::build).transpose()?))
    }

    fn numbers<N, const WIDTH: usize>(&self, read: fn([u8; WIDTH]) -> N) -> ValueStatistics<N> {
        self.statistics(|bytes| read(std::array::from_fn(|i| bytes[i])))
    }

    fn statistics<S>(&self, read: impl Fn(Vec<u8>) -> S) -> ValueStatistics<S> {
        let bounds = self.bounds.iter().copied().reduce(union);
        let [min, max] = [0, 1].map(|end| bounds.map(|bounds| read(bytes(bounds[end]))));
        // Old readers know only the fields that compare everything as signed.
        ValueStatistics::new(min, max, None, Some(self.nulls), false)
            .with_backwards_compatible_min_max(self.leaf.sort_order().is_signed())
    }
}

fn bytes(value: impl Value) -> Vec<u8> {
    value.bytes().as_ref().to_vec()
}
