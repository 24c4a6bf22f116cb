//! What a format gives to be read.

use arrow_array::RecordBatch;
use curvefold_base::Result;
use curvefold_order::ZoneMap;

use super::description::Description;

pub type Batches<'a> = Box<dyn Iterator<Item = Result<RecordBatch>> + 'a>;

/// The size that batches aim for: small enough for the cache, but large enough that the work on a
/// column outweighs its upkeep.
pub fn batch_bytes(leaves: u64) -> u64 {
    (2 << 20).max(leaves * (4 << 10))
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
}
