//! What a table's log says about reading one of its files.

use std::fmt;
use std::sync::Arc;

use arrow_array::ArrayRef;
use curvefold_base::Result;
use roaring::RoaringTreemap;

use super::schema::TableSchema;

pub struct View {
    /// The file's number among the table's.
    pub id: usize,
    pub schema: Arc<TableSchema>,
    /// By the position of a top-level column.
    pub fills: Vec<(usize, Fill)>,
    pub deletes: Option<Deletes>,
}

/// What a column has where its file has nothing. A constant is an array of one value.
pub enum Fill {
    /// In every row, whatever the file has.
    Always(ArrayRef),
    /// In a file that lacks the column.
    IfAbsent(ArrayRef),
    /// For each null, the first number plus the second times the row's position in the file.
    Counted(i64, i64),
}

pub struct Deletes {
    pub count: u64,
    /// With the deleted ones, if the log says.
    pub rows: Option<u64>,
    pub positions: Box<dyn Fn() -> Result<RoaringTreemap> + Send + Sync>,
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "file {} of its table", self.id)
    }
}
