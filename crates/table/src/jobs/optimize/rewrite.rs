//! Sorts the files that the plans take, small partitions side by side.

use std::path::PathBuf;
use std::sync::Arc;

use curvefold_base::threads::lock;
use curvefold_base::{Error, InFile, Kind, Result, Setting, Stage, Watch, message, refusal};
use curvefold_order::queries::{Filtered, Queries};
use curvefold_order::{Axes, Caps, Order};

use super::goal::Layout;
use super::plan::{Plan, Reason};
use super::report::{Done, Report};
use super::target::{Create, Publisher, Target};
use crate::dataset::{Dataset, Growing, Listing, Run, Shape, Table, dictionaries};
use crate::format::{Dictionaries, Format, geo};
use crate::jobs::culprit;
use crate::jobs::input::{Goal, Input};
use crate::jobs::options::SortOptions;
use crate::jobs::partition::{Fitted, Sorter};
use crate::sort::{Budget, DataFile, Limits};
use crate::store::paths::is_partition;
use crate::threads::run_each;

pub struct Job<'a> {
    pub table: &'a Growing,
    pub options: &'a SortOptions,
    pub limits: Limits,
    pub target: Target<'a>,
    /// Whether the plans take all the table's files.
    pub is_whole: bool,
    pub watch: &'a Watch,
}

/// The files of several plans, with one schema: readers take one file's for the whole table.
struct Opened {
    dataset: Dataset,
    /// For each plan, the columns to sample.
    axes: Vec<Axes>,
    queries: Option<Queries>,
    dictionaries: Arc<Dictionaries>,
    adds_coverings: bool,
    budget: Budget,
    run: Run,
}

impl Job<'_> {
    pub fn run(&self, plans: &[Plan], report: &mut Report) -> Result<()> {
        // Folders without `=` in their names may be different tables, so they share no schema.
        let plain =
            |plan: &Plan| PathBuf::from_iter(plan.below.iter().filter(|name| !is_partition(name)));
        let mut tables = plans.chunk_by(|a, b| plain(a) == plain(b));
        tables.try_for_each(|own| self.run_some(own, own.len() == plans.len(), report))
    }

    fn run_some(&self, plans: &[Plan], are_all: bool, report: &mut Report) -> Result<()> {
        let Some(first) = plans.first() else { return Ok(()) };
        let opened = {
            let listing = self.listing(plans);
            self.open(plans, &listing)
                .map_err(|error| culprit::explain(error, &listing, self.watch))
        };
        match opened {
            Ok(opened) => self.rewrite_all(plans, &opened, report),
            Err(error) if are_all && self.is_mistyped(&error) => Err(error),
            // One bad file, or types that clash, must not hold back the other partitions.
            Err(_) if plans.len() > 1 => {
                let (front, back) = plans.split_at(plans.len() / 2);
                self.run_some(front, false, report)?;
                self.run_some(back, false, report)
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

    fn open(&self, plans: &[Plan], listing: &Listing) -> Result<Opened> {
        let Self { options, limits, watch, .. } = *self;
        let input = Input { listing, options, format: Format::Parquet, limits, watch };
        let mut dataset = input.dataset(None, None)?;
        if dataset.lacks_labels && !self.is_whole && self.table.latest().is_none() {
            return Err(refusal!(
                "its pandas index runs through all the table's files, so the first run must \
                 rewrite them all; leave out ",
                Setting::PARTITION
            ));
        }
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
        let mut sorted = Vec::from_iter(axes.iter().flat_map(|own| own.top_columns(&schema)));
        sorted.sort_unstable();
        sorted.dedup();
        dataset.settle_types_in_place(&sorted, watch)?;
        let queries = filtered.map(|filtered| Goal::Queries(filtered).bind(&dataset, watch));
        let queries = queries.transpose()?.and_then(|(_, queries)| queries);

        let tables = Vec::from_iter(dataset.partitions.iter().map(|(_, table)| table));
        let dictionaries = Arc::new(dictionaries(&tables, Format::Parquet, watch)?);
        let adds_coverings = self.adds_coverings(tables[0], plans)?;
        let run = Run::new(0, self.table.latest().map(|(latest, _)| latest));
        let budget = limits.budget(&dataset.shape)?;
        Ok(Opened { dataset, axes, queries, dictionaries, adds_coverings, budget, run })
    }

    /// A reader may refuse a table in which only some files have a column.
    fn adds_coverings(&self, rewritten: &Table, plans: &[Plan]) -> Result<bool> {
        let lacks = |table: &Table| {
            Result::<_>::Ok(
                geo::geometries(&table.description)?.iter().any(|one| one.needs_covering),
            )
        };
        if self.options.no_bbox || !lacks(rewritten)? {
            return Ok(false);
        }
        let latest = self
            .table
            .latest()
            .and_then(|(_, file)| Dataset::open_file(&file.path, self.watch).ok());
        let has_covering = |table: Table| {
            geo::geometries(&table.description)
                .is_ok_and(|all| all.iter().any(|one| one.covering.is_some()))
        };
        if latest.is_some_and(has_covering) {
            return Ok(true);
        }
        // A run that has none is not given one just because a merge takes it.
        let adds = self.is_whole
            && plans.iter().flat_map(|plan| &plan.files).all(|(_, why)| *why != Reason::Merged);
        if adds {
            self.watch.warn(message!(
                "the files get a bbox column, and readers may fail on or miss later files that \
                 lack it until those are optimized; have their writer add it, or pass ",
                Setting::NO_BBOX
            ));
        } else {
            self.watch.warn(message!(
                "the geometry has no bbox column to be skipped by, and gets one only when all the \
                 table's files do; for that, pass ",
                Setting::FULL,
                " and no ",
                Setting::PARTITION
            ));
        }
        Ok(adds)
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
            let estimate =
                Done { rows, files: files.max(rows.div_ceil(caps.rows_in_a_file())), bytes: None };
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
            adds_coverings: opened.adds_coverings,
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
