//! What a caller chooses about `optimize`.

use curvefold::internal::CurveKind;

use crate::jobs::options::SortOptions;

#[derive(Clone, Default)]
pub struct OptimizeOptions {
    /// Its curve is not used, and it has scales only if they were stated.
    pub sort: SortOptions,
    pub curve: Option<CurveKind>,
    /// Each is `NAME=VALUE`.
    pub partitions: Vec<String>,
    pub full: bool,
    pub dry_run: bool,
}
