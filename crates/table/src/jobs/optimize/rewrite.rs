//! Sorts the files that the plans take, small partitions side by side.

use std::collections::BTreeSet;
use std::sync::Arc;

use arrow_schema::DataType;
use curvefold_base::threads::lock;
use curvefold_base::{Error, InFile, Kind, Result, Setting, Stage, Watch, message};
use curvefold_order::queries::{Filtered, Queries};
use curvefold_order::{Axes, Caps, Order};

use super::additions::{Additions, Reach};
use super::goal::Layout;
use super::plan::Plan;
use super::report::{Done, Report};
use super::target::{Create, Publisher, Target};
use crate::dataset::{Dataset, Growing, Listing, Run, Shape, dictionaries};
use crate::format::{Dictionaries, Format};
use crate::jobs::culprit;
use crate::jobs::input::{Goal, Input};
use crate::jobs::options::SortOptions;
use crate::jobs::partition::{Fitted, Sorter};
use crate::sort::{Budget, DataFile, Limits};
use crate::threads::run_each;

pub struct Job<'a> {
    pub table: &'a Growing,
    pub options: &'a SortOptions,
    pub limits: Limits,
    pub target: Target<'a>,
    /// Whether the plans take all the table's files.
    pub is_whole: bool,
    /// Whether the user asked for every file.
    pub is_full: bool,
    pub watch: &'a Watch,
}

/// The files of several plans, with one schema: readers take one file's for the whole table.
struct Opened {
    dataset: Dataset,
    /// For each plan, the columns to sample.
    axes: Vec<Axes>,
    queries: Option<Queries>,
    dictionaries: Arc<Dictionaries>,
    new_covering: Option<DataType>,
    budget: Budget,
    run: Run,
}

impl Job<'_> {
    pub fn run(&self, plans: &[Plan], report: &mut Report) -> Result<()> {
        let mut tables = plans.chunk_by(|a, b| Growing::are_related(a.below, b.below));
        tables.try_for_each(|own| {
            self.run_some(
                own,
                Reach { is_whole: self.is_whole, are_all: own.len() == plans.len() },
                report,
            )
        })
    }

    fn run_some(&self, plans: &[Plan], reach: Reach, report: &mut Report) -> Result<()> {
        let Some(first) = plans.first() else { return Ok(()) };
        let opened = {
            let listing = self.listing(plans);
            self.open(plans, reach, &listing)
                .map_err(|error| culprit::explain(error, &listing, self.watch))
        };
        match opened {
            Ok(opened) => self.rewrite_all(plans, &opened, report),
            Err(error) if reach.are_all && self.is_mistyped(&error) => Err(error),
            // One bad file, or types that clash, must not hold back the other partitions.
            Err(_) if plans.len() > 1 => {
                let (front, back) = plans.split_at(plans.len() / 2);
                let reach = Reach { is_whole: false, are_all: false };
                self.run_some(front, reach, report)?;
                self.run_some(back, reach, report)
            }
            Err(error) => report.fail(&self.table.folder(first.below), error),
        }
    }

    /// Whether it is about a column that the user named, and not one that the files record.
    fn is_mistyped(&self, error: &Error) -> bool {
        matches!(&error.kind, Kind::NoColumn(name) if self.options.order.by.contains(name))
    }

    fn listing(&self, plans: &[Plan]) -> Listing {
        self.table.listing(plans.iter().map(|plan| (plan.below.into(), plan.inputs())))
    }

    fn open(&self, plans: &[Plan], reach: Reach, listing: &Listing) -> Result<Opened> {
        let Self { options, limits, watch, .. } = *self;
        let input = Input { listing, options, format: Format::Parquet, limits, watch };
        let additions = Additions::new(self.table, &plans[0], reach, watch);
        let mut dataset = input.dataset(None, None, additions.indexing())?;
        let (schema, spec) = (dataset.schema(), &options.order);
        let is_fitted = |plan: &Plan| matches!(*plan.goal.layout, Layout::Fitted);
        let queries = spec.queries.as_ref().filter(|_| plans.iter().any(is_fitted));
        let filtered = queries.map(|queries| {
            Filtered::new(queries, &schema, &listing.partition_values(), &spec.by, watch)
        });
        let filtered = filtered.transpose().map_err(|error| listing.explain(error))?;
        let find = |plan: &Plan| match filtered.as_ref().filter(|_| is_fitted(plan)) {
            Some(filtered) => Ok(filtered.axes.clone()),
            None => {
                Axes::find(&schema, &plan.goal.layout.columns()).map_err(|e| listing.explain(e))
            }
        };
        let axes = plans.iter().map(find).collect::<Result<Vec<_>>>()?;
        for (own, (_, table)) in axes.iter().zip(&dataset.partitions) {
            table.check_is_one(&own.top_columns(&schema))?;
        }
        additions.check_index(&dataset.ranges, self.is_full)?;
        additions.warn_of_lacking_column(&dataset.partitions[0].1);
        additions.warn_of_first_gaps(&dataset.partitions[0].1);
        self.warn_of_lacking_bounds(&axes);
        let mut sorted = Vec::from_iter(axes.iter().flat_map(|own| own.top_columns(&schema)));
        sorted.sort_unstable();
        sorted.dedup();
        dataset.settle_types_in_place(&sorted, watch)?;
        let queries = filtered.map(|filtered| Goal::Queries(filtered).bind(&dataset, watch));
        let queries = queries.transpose()?.and_then(|(_, queries)| queries);

        let tables = Vec::from_iter(dataset.partitions.iter().map(|(_, table)| table));
        let dictionaries = Arc::new(dictionaries(&tables, Format::Parquet, watch)?);
        let new_covering = additions.covering(tables[0], plans, options.no_bbox)?;
        let run = Run::new(0, self.table.latest().map(|(latest, _)| latest));
        let budget = limits.budget(&dataset.shape)?;
        Ok(Opened { dataset, axes, queries, dictionaries, new_covering, budget, run })
    }

    fn warn_of_lacking_bounds(&self, axes: &[Axes]) {
        let sorted = BTreeSet::from_iter(axes.iter().flat_map(Axes::names));
        let lacking = self.table.lake.iter().flat_map(|lake| &lake.without_bounds);
        for name in lacking.filter(|name| sorted.contains(*name)) {
            self.watch.warn(message!(
                "the table keeps no bounds for {name:?}, so engines will skip no file by it; set its \
                 property write.metadata.metrics.column.{name} to full, and then pass ",
                Setting::FULL
            ));
        }
    }

    fn rewrite_all(&self, plans: &[Plan], opened: &Opened, report: &mut Report) -> Result<()> {
        let table = |number: usize| &opened.dataset.partitions[number].1;
        // A folder's swap carries its folders along, so those must be at rest.
        let side_by_side = |number: usize| {
            let bytes = table(number).parts.iter().map(|part| part.bytes).sum();
            let shape = Shape { rows: table(number).rows(), bytes, ..opened.dataset.shape };
            let may = plans.len() > 1 && !plans[number].partition.has_folders;
            self.limits.side_by_side(&shape).filter(|_| may)
        };
        let (mut small, mut large) = (Vec::new(), Vec::new());
        for number in 0..plans.len() {
            match side_by_side(number) {
                Some(budget) => small.push((number, budget)),
                None => large.push(number),
            }
        }
        let publisher = Publisher::new(self.table, self.target, report);
        let rewrite = |number: usize, budget: &Budget, watch: &Watch| {
            let (plan, own) = (&plans[number], std::slice::from_ref(&plans[number]));
            let (rows, caps) = (table(number).rows(), self.options.caps);
            let files = plan.bytes().div_ceil(caps.file_bytes.unwrap_or(u64::MAX));
            let files = files.max(rows.div_ceil(caps.rows_in_a_file()));
            let groups = rows.div_ceil(caps.rows_in_a_group());
            let estimate = Done { rows, files, groups, bytes: None };
            let replaced = table(number).check_fits(Format::Parquet).and_then(|()| {
                publisher.replace(plan, opened.run.in_order(plan.goal.id), estimate, |create| {
                    let sorted = self.sort(plan, number, opened, budget, create, watch);
                    sorted.map_err(|error| culprit::explain(error, &self.listing(own), watch))
                })
            });
            if let Err(error) = replaced {
                lock(&publisher.report).fail(&self.table.folder(plan.below), error)?;
            }
            watch.check().and_then(|()| publisher.commit(false))
        };
        self.watch
            .start(Stage::Writing, small.iter().map(|&(number, _)| table(number).rows()).sum());
        run_each(small.len(), self.limits.threads as usize, |task| {
            let (number, budget) = &small[task];
            rewrite(*number, budget, &self.watch.without_progress())?;
            self.watch.advance(table(*number).rows())
        })?;
        large.into_iter().try_for_each(|number| rewrite(number, &opened.budget, self.watch))?;
        publisher.commit(true)
    }

    /// Gives the files, and the sort columns.
    fn sort(
        &self,
        plan: &Plan,
        number: usize,
        opened: &Opened,
        budget: &Budget,
        create: Create,
        watch: &Watch,
    ) -> Result<(Vec<DataFile>, Vec<String>)> {
        let fitted = self.fit(plan, number, opened, budget.readers, watch);
        let fitted = fitted.in_file(&self.table.folder(plan.below))?;
        // A query reads about a group of every run, however small that run is.
        let group_rows = self.options.caps.group_rows.div_ceil(if plan.is_minor { 2 } else { 1 });
        let sorter = Sorter {
            options: &SortOptions {
                caps: Caps { group_rows, ..self.options.caps },
                ..self.options.clone()
            },
            format: Format::Parquet,
            dictionaries: opened.dictionaries.clone(),
            new_covering: opened.new_covering.clone(),
            lake: self.table.lake.as_ref().map(|lake| &*lake.schema),
            budget: budget.clone(),
            watch,
        };
        let by = fitted.0.columns().names();
        let sorted = sorter.sort(&opened.dataset.partitions[number].1, fitted, None, create)?;
        watch.check().map(|()| (sorted.files, by))
    }

    fn fit(
        &self,
        plan: &Plan,
        number: usize,
        opened: &Opened,
        readers: usize,
        watch: &Watch,
    ) -> Result<Fitted> {
        let sample = |axes| opened.dataset.partitions[number].1.sample(axes, readers, watch);
        let of_columns = |order: &dyn Fn(&_) -> Result<Order>| {
            let sample = sample(opened.axes[number].clone())?;
            Fitted::of(order(&sample)?, &sample)
        };
        match &*plan.goal.layout {
            Layout::Curve(spec) => of_columns(&|sample| Order::fit(spec, sample)),
            Layout::Lexical(_) => of_columns(&Order::lexical),
            Layout::Tree(order, _) => order
                .clone()
                .renamed(opened.axes[number].clone())
                .and_then(|order| of_columns(&|_| Ok(order.clone())))
                .map_err(|error| {
                    let remedy = message!(Setting::FULL, " and ", Setting::QUERIES);
                    error.reworded(|cause| message!(cause, "; to fit a new tree, pass ", remedy))
                }),
            Layout::Fitted => {
                let queries = opened.queries.as_ref().expect("they are bound for such a plan");
                Fitted::to_queries(
                    &sample(queries.sampled_axes())?,
                    queries,
                    number,
                    self.options,
                    watch,
                )
            }
        }
    }
}
