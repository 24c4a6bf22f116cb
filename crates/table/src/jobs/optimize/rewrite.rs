//! Sorts the files that the plans take, and commits each partition by itself.

use std::sync::{Arc, Mutex};

use curvefold_base::threads::lock;
use curvefold_base::{InFile, Kind, Result, Setting, Stage, Watch, message, refusal};
use curvefold_order::queries::{Filtered, Queries};
use curvefold_order::{Axes, Caps, Order};

use super::goal::Layout;
use super::plan::Plan;
use super::report::{Done, Report};
use crate::dataset::{Dataset, Growing, Listing, Output, Run, Shape, Table, dictionaries};
use crate::format::{Dictionaries, Format, geo};
use crate::jobs::culprit;
use crate::jobs::input::{Goal, Input};
use crate::jobs::options::SortOptions;
use crate::jobs::partition::{Fitted, Sorter};
use crate::sort::{Budget, Limits};
use crate::store::Rewriter;
use crate::threads::run_each;

pub struct Job<'a> {
    pub table: &'a Growing,
    pub options: &'a SortOptions,
    pub limits: Limits,
    /// `None` in a dry run.
    pub rewriter: Option<&'a Rewriter>,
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
        self.run_some(plans, true, report)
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
            Err(error) if are_all && matches!(error.kind, Kind::NoColumn(_)) => Err(error),
            // One bad file, or types that clash, must not hold back the other partitions.
            Err(_) if plans.len() > 1 => {
                let (front, back) = plans.split_at(plans.len() / 2);
                self.run_some(front, false, report)?;
                self.run_some(back, false, report)
            }
            Err(error) => report.fail(&self.table.folder(first.below), error),
        }
    }

    fn listing(&self, plans: &[Plan]) -> Listing {
        self.table.listing(plans.iter().map(|plan| (plan.below.into(), plan.inputs())))
    }

    fn open(&self, plans: &[Plan], listing: &Listing) -> Result<Opened> {
        let Self { options, limits, watch, .. } = *self;
        let input = Input { listing, options, format: Format::Parquet, limits, watch };
        let mut dataset = input.dataset(None, None)?;
        let is_whole = listing.files().count() == self.table.files();
        if dataset.lacks_labels && !is_whole && self.table.latest().is_none() {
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
        let adds_coverings = self.adds_coverings(tables[0], is_whole)?;
        let run = Run::new(0, self.table.latest().map(|(latest, _)| latest));
        let budget = limits.budget(&dataset.shape)?;
        Ok(Opened { dataset, axes, queries, dictionaries, adds_coverings, budget, run })
    }

    /// A reader may refuse a table in which only some files have a column.
    fn adds_coverings(&self, rewritten: &Table, is_whole: bool) -> Result<bool> {
        let lacks = |table: &Table| {
            Result::<_>::Ok(
                geo::geometries(&table.description)?.iter().any(|one| one.needs_covering),
            )
        };
        if self.options.no_bbox || !lacks(rewritten)? {
            return Ok(false);
        }
        let latest =
            self.table.latest().and_then(|(_, file)| Dataset::open_file(file, self.watch).ok());
        let has_covering = |table: Table| {
            geo::geometries(&table.description)
                .is_ok_and(|all| all.iter().any(|one| one.covering.is_some()))
        };
        let adds = is_whole || latest.is_some_and(has_covering);
        if !adds {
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
        let report = Mutex::new(report);
        let rewrite = |number: usize, budget: &Budget, watch: &Watch| {
            let (plan, own) = (&plans[number], std::slice::from_ref(&plans[number]));
            match self.rewrite(plan, number, opened, budget, watch) {
                Ok(done) => lock(&report).add(plan, done),
                Err(error) => {
                    let error = culprit::explain(error, &self.listing(own), watch);
                    lock(&report).fail(&self.table.folder(plan.below), error)?;
                }
            }
            watch.check()
        };
        self.watch
            .start(Stage::Writing, small.iter().map(|&(number, _)| table(number).rows()).sum());
        run_each(small.len(), self.limits.threads as usize, |task| {
            let (number, budget) = &small[task];
            rewrite(*number, budget, &self.watch.without_progress())?;
            self.watch.advance(table(*number).rows())
        })?;
        large.into_iter().try_for_each(|number| rewrite(number, &opened.budget, self.watch))
    }

    fn rewrite(
        &self,
        plan: &Plan,
        number: usize,
        opened: &Opened,
        budget: &Budget,
        watch: &Watch,
    ) -> Result<Done> {
        let (options, table) = (self.options, &opened.dataset.partitions[number].1);
        table.check_fits(Format::Parquet)?;
        let Some(rewriter) = self.rewriter else {
            let files = plan.bytes().div_ceil(options.caps.file_bytes.unwrap_or(u64::MAX));
            let files = files.max(table.rows().div_ceil(options.caps.rows_in_a_file()));
            return Ok(Done { rows: table.rows(), files, bytes: None });
        };
        let folder = self.table.folder(plan.below);
        let rewrite = rewriter.begin(&folder)?;
        let fitted = self.fit(plan, number, opened, budget.readers, watch).in_file(&folder)?;
        let (adds_coverings, budget) = (opened.adds_coverings, budget.clone());
        let (format, dictionaries) = (Format::Parquet, opened.dictionaries.clone());
        // A query reads about a group of every run, however small that run is.
        let group_rows = options.caps.group_rows.div_ceil(if plan.is_minor { 2 } else { 1 });
        let options = &SortOptions { caps: Caps { group_rows, ..options.caps }, ..options.clone() };
        let sorter = Sorter { options, format, dictionaries, adds_coverings, budget, watch };
        let run = opened.run.in_order(plan.goal.id);
        let create = || Ok(Box::new(rewrite.create(|file| run.file_name(file))?) as Output);
        let files = sorter.sort(table, fitted, None, create)?.files;
        watch.check()?;
        self.table.commit(plan.below, rewrite, &plan.inputs())?;
        let bytes = Some(files.iter().map(|file| file.bytes).sum());
        Ok(Done { rows: table.rows(), files: files.len() as u64, bytes })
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
        let of_columns = |order: &dyn Fn(&_) -> Order| {
            let sample = sample(opened.axes[number].clone())?;
            Fitted::of(order(&sample), &sample)
        };
        match &*plan.goal.layout {
            Layout::Curve(spec) => of_columns(&|sample| Order::fit(spec, sample)),
            Layout::Lexical(_) => of_columns(&Order::lexical),
            Layout::Tree(order) => of_columns(&|_| order.clone()).map_err(|error| {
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
