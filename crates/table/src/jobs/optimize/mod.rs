//! Keeps a growing table in order, in place.
//!
//! `goal` finds the order of each partition, `plan` the files to rewrite, and `rewrite` sorts and
//! commits them. A partition that fails does not stop the others.

mod additions;
mod boxes;
mod goal;
mod options;
mod plan;
mod report;
mod rewrite;
mod target;

use std::path::Path;
use std::time::Instant;

use curvefold_base::{Result, Watch};
use curvefold_remote::is_url;
use rayon::prelude::*;

use self::goal::Goals;
pub use self::options::OptimizeOptions;
use self::plan::Plan;
pub use self::report::Report;
use self::rewrite::Job;
use self::target::Target;
use crate::dataset::Growing;
use crate::dataset::lake::{Catalog, Lake, Purpose};
use crate::format::Format;
use crate::sort::{Limits, let_allocator_reuse};
use crate::store::Rewriter;
use crate::threads::in_pool;

/// A folder or a Delta table. Partitions that failed are in the report.
pub fn optimize(path: &Path, options: &OptimizeOptions, watch: &Watch) -> Result<Report> {
    let (start, stores) = (Instant::now(), options.sort.stores(watch));
    options.sort.check()?;
    if let Some(lake) = Lake::of_delta(path, Purpose::Rewrite, &stores, watch)? {
        return run(&Growing::of_lake(lake), None, options, start, watch);
    }
    Growing::check_plain(path, &stores)?;
    let rewriter = (!options.dry_run).then(|| Rewriter::lock(path)).transpose()?;
    run(&Growing::list(path, watch)?, rewriter.as_ref(), options, start, watch)
}

/// `description` is the Python package's, of the table.
pub fn optimize_iceberg(
    description: &str,
    catalog: Catalog,
    options: &OptimizeOptions,
    watch: &Watch,
) -> Result<Report> {
    let (start, stores) = (Instant::now(), options.sort.stores(watch));
    options.sort.check()?;
    let lake = Lake::of_iceberg(description, catalog, Purpose::Rewrite, &stores, watch)?;
    run(&Growing::of_lake(lake), None, options, start, watch)
}

fn run(
    table: &Growing,
    rewriter: Option<&Rewriter>,
    options: &OptimizeOptions,
    start: Instant,
    watch: &Watch,
) -> Result<Report> {
    let mut options = options.clone();
    options.sort.order.curve = options.curve.unwrap_or_default();
    let goals = Goals::new(table, &options, watch);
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
            let target = match (rewriter, &table.lake) {
                _ if options.dry_run || plans.is_empty() => Target::Nothing,
                (Some(rewriter), _) => rewriter.prepare().map(|()| Target::Folder(rewriter))?,
                (None, lake) => {
                    let lake = lake.as_ref().expect("a table has a log or else a rewriter");
                    lake.log.prepare().map(|()| Target::Lake(lake))?
                }
            };
            let is_in_store =
                plans.iter().flat_map(|plan| &plan.files).any(|(one, _)| is_url(&one.file.path));
            let limits = Limits { in_stores: [is_in_store; 2], ..limits };
            let is_whole =
                plans.iter().map(|plan| plan.files.len()).sum::<usize>() == table.files();
            report.is_whole = is_whole;
            let is_whole = is_whole && !table.is_partition();
            let (is_full, options) = (options.full, &options.sort);
            Job { is_whole, is_full, table, options, limits, target, watch }
                .run(&plans, &mut report)
        })?;
    }
    report.seconds = start.elapsed().as_secs_f64();
    Ok(report)
}
