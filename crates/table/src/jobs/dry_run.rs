//! Predicts from a sample what a sort would do, and what other orders would.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::Instant;

use curvefold_base::{Result, Setting, Watch, refusal, usage};
use curvefold_order::fit::{Fit, Layout, Sizes};
use curvefold_order::queries::{Queries, Zones};
use curvefold_order::zones::RankedZones;
use curvefold_order::{Axes, Order, Sample};

use super::culprit;
use super::input::Input;
use super::options::SortOptions;
use super::summary::Summary;
use super::wkt::warn_of_wkt;
use crate::dataset::{Dataset, Listing, Table};
use crate::format::Format;
use crate::format::stream::Stream;
use crate::score::{Baseline, Prediction, Tally};
use crate::sort::Limits;
use crate::threads::in_pool;

/// It writes nothing, and takes the output to be Parquet.
pub fn dry_run(inputs: &[PathBuf], options: &SortOptions, watch: &Watch) -> Result<Summary> {
    options.check()?;
    let listing = Listing::find_with(inputs, &options.search(watch), watch)?;
    run(&listing, None, options, watch)
}

pub fn dry_run_stream(stream: Stream, options: &SortOptions, watch: &Watch) -> Result<Summary> {
    options.check()?;
    run(&Listing::of_table(), Some(stream), options, watch)
}

fn run(
    listing: &Listing,
    stream: Option<Stream>,
    options: &SortOptions,
    watch: &Watch,
) -> Result<Summary> {
    if options.plot.is_some() {
        return Err(usage!(Setting::DRY_RUN, " writes nothing, and so takes no ", Setting::PLOT));
    }
    listing.refuse_loose_files()?;
    let (start, limits) = (Instant::now(), options.limits(Format::Parquet));
    let limits = Limits { in_stores: [listing.has_objects(), false], ..limits };
    let predict = || {
        let (dataset, goal) =
            Input { listing, options, format: Format::Parquet, limits, watch }.open(stream)?;
        let (axes, queries) = goal.bind(&dataset, watch)?;
        let readers = limits.budget(&dataset.shape)?.readers;
        if dataset.rows() == 0 {
            return Err(refusal!("the table has no rows, so there is nothing to predict"));
        }
        let job = Job { dataset: &dataset, options, axes, readers, watch };
        let summary =
            queries.map_or_else(|| job.for_columns(), |queries| job.for_queries(&queries))?;
        Ok(Summary { rows: dataset.rows(), is_dry_run: true, has_groups: true, ..summary })
    };
    let summary = in_pool(limits.threads as usize, || {
        predict().map_err(|error| culprit::explain(error, listing, watch))
    })?;
    Ok(Summary { seconds: start.elapsed().as_secs_f64(), bytes_before: listing.bytes(), ..summary })
}

struct Job<'a> {
    dataset: &'a Dataset,
    options: &'a SortOptions,
    axes: Axes,
    readers: usize,
    watch: &'a Watch,
}

impl Job<'_> {
    /// Those that have rows, the largest first.
    fn partitions(&self) -> Vec<usize> {
        let rows = |&partition: &usize| self.dataset.partitions[partition].1.rows();
        let mut all =
            Vec::from_iter((0..self.dataset.partitions.len()).filter(|one| rows(one) > 0));
        all.sort_by_key(|partition| Reverse(rows(partition)));
        all
    }

    fn sample(&self, table: &Table) -> Result<(Sample, Sizes)> {
        let sample = table.sample(self.axes.clone(), self.readers, self.watch)?;
        let sizes = Sizes::of_groups(&sample, self.options.caps.rows_in_a_group());
        Ok((sample, sizes))
    }

    /// As a sort's own report, it is for the largest partition.
    fn for_columns(&self) -> Result<Summary> {
        let (partition, table) = &self.dataset.partitions[self.partitions()[0]];
        let (sample, sizes) = self.sample(table)?;
        warn_of_wkt(&sample, self.watch);
        let order = Order::fit(&self.options.order, &sample)?;
        let groups = RankedZones::predicted(&sample, &order, sizes)?;
        let count = sizes.real_groups(groups.rows.len());
        let (by, is_coarse) = (sample.axes.names(), sizes.is_coarse());
        let baseline = table.readable_zones().and_then(|zones| Baseline::new(sample, zones));
        let comparison = baseline.map(|baseline| baseline.compare_with(groups, partition));
        Ok(Summary {
            groups: count,
            by,
            layout: order.kind().into(),
            comparison,
            is_coarse,
            ..Summary::default()
        })
    }

    /// The columns of `ORDER BY` and of the curve are those that are best for the largest partition.
    fn for_queries(&self, queries: &Queries) -> Result<Summary> {
        let (mut tally, mut summary) =
            (Tally::new(queries, self.dataset.rows()), Summary::default());
        let mut others = Vec::<(Option<Layout>, Prediction, Zones)>::new();
        for partition in self.partitions() {
            let table = &self.dataset.partitions[partition].1;
            let (sample, sizes) = self.sample(table)?;
            tally.add_input(partition, &sample, table.readable_zones().flatten());
            let fit = Fit::new(&sample, &self.options.order, queries, partition, sizes)?;
            let candidates = fit.candidates(self.watch)?;
            if others.is_empty() {
                let other = |layout: Layout| {
                    let prediction = Prediction::of(
                        &layout,
                        self.options.order.curve,
                        fit.order(&layout)?.0.columns(),
                    );
                    let own = Some(layout).filter(|own| !matches!(own, Layout::Tree(_)));
                    Ok((own, prediction, Zones::default()))
                };
                let all = candidates
                    .order_by
                    .clone()
                    .into_iter()
                    .chain([candidates.curve, candidates.tree.clone()]);
                others = all.map(other).collect::<Result<_>>()?;
                let order = fit.order(&candidates.best)?.0;
                (summary.by, summary.layout) = (order.columns().names(), order.kind().into());
            }
            for (layout, _, zones) in &mut others {
                fit.predict(layout.as_ref().unwrap_or(&candidates.tree), zones)?;
            }
            summary.groups += fit.predict(&candidates.best, &mut tally.after)?;
            summary.is_coarse |= sizes.is_coarse();
        }
        let score = tally.score(true, self.watch)?;
        summary.predictions.push(Prediction::of_input(score.read_before.unwrap_or(1.0)));
        for (_, prediction, zones) in others {
            summary
                .predictions
                .push(Prediction { read: zones.shares(queries, self.watch)?.all, ..prediction });
        }
        Ok(Summary { queries: Some(score), ..summary })
    }
}
