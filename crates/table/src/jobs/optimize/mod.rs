//! Keeps a growing table in order, in place.
//!
//! `goal` finds the order of each partition, `plan` the files to rewrite, and `rewrite` sorts and
//! commits them. A partition that fails does not stop the others.

mod boxes;
mod goal;
mod plan;
mod report;
mod rewrite;

use std::path::Path;
use std::time::Instant;

use curvefold::internal::CurveKind;
use curvefold_base::{Result, Watch};
use rayon::prelude::*;

use self::goal::Goals;
use self::plan::Plan;
pub use self::report::Report;
use super::options::SortOptions;
use crate::dataset::Growing;
use crate::format::Format;
use crate::sort::let_allocator_reuse;
use crate::store::Rewriter;
use crate::threads::in_pool;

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

/// Partitions that failed are in the report.
pub fn optimize(path: &Path, options: &OptimizeOptions, watch: &Watch) -> Result<Report> {
    let (start, mut options) = (Instant::now(), options.clone());
    options.sort.order.curve = options.curve.unwrap_or_default();
    options.sort.check()?;
    Growing::check(path)?;
    let rewriter = (!options.dry_run).then(|| Rewriter::lock(path)).transpose()?;
    let table = Growing::list(path, watch)?;
    let goals = Goals::new(&table, &options, watch);
    let mut selected = table.select(&options.partitions)?;
    selected.retain(|(_, partition)| options.full || !goals.is_met(partition));

    let mut report = Report::new(options.dry_run, table.partitions.len());
    if !selected.is_empty() {
        let limits = options.sort.limits(Format::Parquet);
        in_pool(limits.threads as usize, || {
            let_allocator_reuse(limits.memory);
            let planned = selected.par_iter().map(|&(below, partition)| {
                let goal = watch.check().and_then(|()| goals.of(partition))?;
                Plan::new(below, partition, goal, options.full, watch)
            });
            let mut plans = Vec::new();
            for (planned, (below, _)) in Vec::from_par_iter(planned).into_iter().zip(&selected) {
                match planned {
                    Ok(plan) => plans.extend(Some(plan).filter(|plan| !plan.files.is_empty())),
                    Err(error) => report.fail(&table.folder(below), error)?,
                }
            }
            let rewriter = rewriter.as_ref().filter(|_| !plans.is_empty());
            rewriter.map(Rewriter::prepare).transpose()?;
            rewrite::Job { table: &table, options: &options.sort, limits, rewriter, watch }
                .run(&plans, &mut report)
        })?;
    }
    report.seconds = start.elapsed().as_secs_f64();
    Ok(report)
}
