//! What a format gives to be read.

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, UInt64Array};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema};
use arrow_select::take::{take, take_record_batch};
use curvefold_base::Result;
use curvefold_order::{ZoneMap, size};
pub use curvefold_remote::Stored;

use super::description::Description;

pub const BATCH_ROWS: usize = 32_768;

pub type Batches<'a> = Box<dyn Iterator<Item = Result<RecordBatch>> + 'a>;

/// The size that batches aim for: small enough for the cache, but large enough that the work on a
/// column outweighs its upkeep.
pub fn batch_bytes(leaves: u64) -> u64 {
    (2 << 20).max(leaves * (4 << 10))
}

/// The same for a table of this size. A small one has few batches, and so little upkeep to outweigh.
pub fn batch_bytes_in(leaves: u64, table_bytes: u64) -> u64 {
    batch_bytes(leaves).min(table_bytes / 16).max(batch_bytes(0))
}

/// Consecutive rows that can be read by themselves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub rows: u64,
    /// The rows' size in working types. Values that a dictionary packs may take far more.
    pub bytes: u64,
    /// The most that a reader holds besides the batches that it yields.
    pub reader_bytes: u64,
    /// The size of the stored pieces that hold one row's strings and lists, which bounds theirs.
    pub row_bound: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Positions of top-level columns, ascending.
    pub columns: &'a [usize],
    /// Positions in the part, ascending. `None` is every row.
    pub rows: Option<&'a [u64]>,
    /// The most rows that a batch should span. A source may give more if it holds them anyway.
    pub batch_rows: usize,
    /// Whether a column that is declared a dictionary must come as one, to show its values' order.
    pub keeps_dictionaries: bool,
}

/// One file. Its parts can be read in any order, at the same time, and more than once.
pub trait Source: Send + Sync {
    /// Arrays may have any type that casts to the working type of their column. Packed strings stay
    /// packed, so that a batch's true size can be seen before it takes that much.
    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>>;

    /// For a file in a store, the ranges that reading these columns of a part takes.
    fn stored(&self, part: usize, columns: &[usize]) -> Option<Stored<'_>>;

    /// The values that a flat column lists before a part's rows, in their order, as this working
    /// type.
    fn listed_values(&self, _part: usize, _column: usize, _: &DataType) -> Option<ArrayRef> {
        None
    }
}

/// All that opening a file tells.
pub struct Opened {
    pub description: Description,
    pub parts: Vec<Part>,
    /// The statistics of the wanted columns, if the format has any.
    pub zones: Option<Result<ZoneMap>>,
    pub source: Box<dyn Source>,
    /// The memory that `source` holds.
    pub source_bytes: u64,
    /// A column that the source has after those of the description, for a table that needs it.
    pub spare: Option<FieldRef>,
}

impl Opened {
    pub(super) fn new(
        description: Description,
        parts: Vec<Part>,
        source: impl Source + 'static,
    ) -> Self {
        Self {
            description,
            parts,
            zones: None,
            source: Box::new(source),
            source_bytes: 0,
            spare: None,
        }
    }
}

/// A batch whose columns go by position.
pub fn unnamed(arrays: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let fields =
        Vec::from_iter(arrays.iter().map(|array| Field::new("", array.data_type().clone(), true)));
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    Ok(RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options)?)
}

/// Some rows of the batches by ascending position, or else all.
pub(super) fn chosen<'a>(
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + 'a,
    rows: Option<&[u64]>,
) -> Batches<'a> {
    let (wanted, mut end) = (rows.map(<[u64]>::to_vec), 0);
    Box::new(batches.map(move |batch| {
        let batch = batch?;
        let Some(wanted) = &wanted else { return Ok(batch) };
        let start = end;
        end += batch.num_rows() as u64;
        let [from, to] = [start, end].map(|edge| wanted.partition_point(|&row| row < edge));
        let rows = UInt64Array::from_iter_values(wanted[from..to].iter().map(|row| row - start));
        Ok(take_record_batch(&batch, &rows)?)
    }))
}

/// Cuts batches down to about this many `bytes`. Each comes with whether it is a slice.
pub fn bounded<'a>(
    mut batches: impl Iterator<Item = Result<RecordBatch>> + 'a,
    bytes: u64,
    most_rows: usize,
) -> impl Iterator<Item = Result<(RecordBatch, bool)>> + 'a {
    // The rest of a batch that was too large, and the rows that its next slice might have.
    let mut rest: Option<(RecordBatch, usize)> = None;
    std::iter::from_fn(move || {
        let (batch, wanted, is_slice) = match rest.take() {
            Some((batch, wanted)) => (batch, wanted, true),
            None => match batches.next()? {
                Ok(batch) => (batch, most_rows, false),
                Err(error) => return Some(Err(error)),
            },
        };
        let mut count = wanted.min(batch.num_rows());
        while count > 1 && size::of_rows(&batch, 0..count) as u64 > bytes * 3 / 2 {
            count /= 2;
        }
        rest = (count < batch.num_rows())
            .then(|| (batch.slice(count, batch.num_rows() - count), (2 * count).min(most_rows)));
        Some(Ok((batch.slice(0, count), is_slice || rest.is_some())))
    })
}

/// A slice of a list still has all the items, and would convert them all.
pub fn compact(slice: &ArrayRef) -> Result<ArrayRef> {
    if !slice.data_type().is_nested() {
        return Ok(slice.clone());
    }
    Ok(take(slice, &UInt64Array::from_iter_values(0..slice.len() as u64), None)?)
}
