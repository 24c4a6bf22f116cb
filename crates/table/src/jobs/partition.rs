//! Sorts one partition into files that say what order they are in.

use std::sync::Arc;

use arrow_schema::DataType;
use curvefold_base::{Result, Watch};
use curvefold_order::fit::{Fit, Sizes};
use curvefold_order::queries::Queries;
use curvefold_order::{Axes, FullKey, Order, Sample};
use serde_json::json;

use super::options::SortOptions;
use crate::dataset::{Output, Table};
use crate::format::view::TableSchema;
use crate::format::{Description, Dictionaries, Format, WriteOptions, Writer, geo, provenance};
use crate::sort::{Budget, Sort, Sorted};

/// An order, and the keys of a sample of the rows, ascending.
pub(super) struct Fitted(pub Order, pub Vec<FullKey>);

impl Fitted {
    pub fn of(order: Order, sample: &Sample) -> Result<Self> {
        order.sample_keys(sample).map(|keys| Self(order, keys))
    }

    pub fn to_queries(
        sample: &Sample,
        queries: &Queries,
        partition: usize,
        options: &SortOptions,
        watch: &Watch,
    ) -> Result<Self> {
        let sizes = Sizes::of_groups(sample, options.caps.rows_in_a_group());
        let fit = Fit::new(sample, &options.order, queries, partition, sizes)?;
        let (order, own_columns) = fit.best_order(watch)?;
        Self::of(order, &own_columns)
    }
}

pub(super) struct Sorter<'a> {
    pub options: &'a SortOptions,
    pub format: Format,
    pub dictionaries: Arc<Dictionaries>,
    pub new_covering: Option<DataType>,
    /// Its schema, if the files are for a table that has a log.
    pub lake: Option<&'a TableSchema>,
    pub budget: Budget,
    pub watch: &'a Watch,
}

impl Sorter<'_> {
    /// The files come with the statistics of the `measured` columns.
    pub fn sort<'w>(
        &self,
        table: &Table,
        Fitted(order, sample): Fitted,
        measured: Option<Axes>,
        create: impl Fn() -> Result<Output<'w>> + Sync,
    ) -> Result<Sorted> {
        let Self { options, format, watch, .. } = *self;
        let description = describe_output(&table.description, &order, self.lake, options)?;
        let writing = WriteOptions {
            version: options.parquet_version,
            compression: options.compression,
            new_covering: self.new_covering.clone(),
            axes: measured,
            has_metrics: self.lake.is_some(),
            dictionaries: self.dictionaries.clone(),
        };
        let mut next_writer = || Writer::create(create()?, format, &description, &writing);
        let (order, budget, scratch) = (&order, self.budget.clone(), &options.scratch());
        let sort = Sort { table, order, sample, caps: options.caps, budget, scratch, watch };
        sort.run(next_writer()?, &mut next_writer)
    }
}

fn describe_output(
    input: &Description,
    order: &Order,
    lake: Option<&TableSchema>,
    options: &SortOptions,
) -> Result<Description> {
    let mut output = input.clone();
    if options.caps.cuts_files() {
        geo::forget_bounds(&mut output.metadata)?;
    }
    // Other members, which other commands wrote, stay true in any order of rows.
    let mut members = provenance::read(&input.metadata)?;
    members.insert("curve".into(), json!(order.kind()));
    members.insert("columns".into(), json!(order.columns().names()));
    members.insert("scales".into(), json!(order.scale_kinds()));
    members.shift_remove(provenance::FIELD_IDS);
    let ids = lake.and_then(|schema| schema.ids(&order.columns().names()));
    members.extend(ids.map(|ids| (provenance::FIELD_IDS.into(), json!(ids))));
    members.shift_remove("order");
    // As text, since it may hold integers that a reader of JSON would round.
    members.extend(order.is_tree().then(|| ("order".into(), json!(order.to_json()))));
    provenance::write(&mut output.metadata, members);
    Ok(output)
}
