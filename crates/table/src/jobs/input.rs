//! Opens the table that is to be sorted, and finds the columns that its order depends on.

use curvefold_base::{Result, Setting, Watch, usage};
use curvefold_csv::Stated;
use curvefold_order::Axes;
use curvefold_order::queries::{Filtered, Queries};

use super::options::SortOptions;
use crate::dataset::{Dataset, Indexing, Listing, OpenOptions, Shape};
use crate::format::Format;
use crate::format::csv::CsvOptions;
use crate::format::stream::Stream;
use crate::sort::Limits;

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub listing: &'a Listing,
    pub options: &'a SortOptions,
    /// That of the output.
    pub format: Format,
    pub limits: Limits,
    pub watch: &'a Watch,
}

/// The columns to sort by, or those that queries filter on. Their types may yet be settled.
pub(super) enum Goal {
    Columns(Axes),
    Queries(Filtered),
}

impl Input<'_> {
    pub fn open(&self, stream: Option<Stream>) -> Result<(Dataset, Goal)> {
        let Self { listing, options, watch, .. } = *self;
        let (wanted, is_saved) = (options.read_columns(), stream.is_none());
        let zones =
            Some(&wanted[..]).filter(|_| self.limits.has_footer && options.order.queries.is_none());
        let dataset = self.dataset(stream, zones, Indexing::SORT)?;
        let schema = dataset.schema();
        let Some(queries) = &options.order.queries else {
            let is_geometry = options.order.by.is_empty() && options.geometry.len() == 1;
            let by = if is_geometry { &options.geometry } else { &options.order.by };
            let axes = Axes::find(&schema, by).map_err(|error| listing.explain(error))?;
            return Ok((dataset, Goal::Columns(axes)));
        };
        let filtered =
            Filtered::new(queries, &schema, &listing.partition_values(), &options.order.by, watch);
        let filtered = filtered.map_err(|error| listing.explain(error))?;
        if !(is_saved && listing.files().all(|listed| listed.format == Format::Parquet)) {
            return Ok((dataset, Goal::Queries(filtered)));
        }
        // Only now is it known whose statistics to keep.
        drop(dataset);
        let names = [&options.geometry[..], &filtered.axes.names()].concat();
        Ok((self.dataset(None, Some(&names), Indexing::SORT)?, Goal::Queries(filtered)))
    }

    pub fn dataset(
        &self,
        stream: Option<Stream>,
        zones: Option<&[String]>,
        indexing: Indexing,
    ) -> Result<Dataset> {
        let Self { listing, options, limits, watch, .. } = *self;
        let (mut stated, geometry) = (options.csv.clone(), options.new_geometry()?);
        match &options.geometry[..] {
            // WKB in hexadecimal may look like a number.
            [shapes] => stated.types.push((shapes.clone(), Stated::Text)),
            axes => stated.coordinates = axes.to_vec(),
        }
        let admit = |shape: &Shape| {
            limits.has_footer.then(|| options.check_groups_in_a_file(shape.rows)).transpose()?;
            limits.budget(shape).map(drop)
        };
        let csv = CsvOptions {
            stated,
            wanted: options.read_columns(),
            keep_text: self.format == Format::Csv,
            scratch: options.scratch(),
        };
        let opening = OpenOptions {
            csv,
            zones,
            indexing: Some(indexing),
            geometry: geometry.as_ref(),
            limit: Some((limits.memory, &admit)),
        };
        match stream {
            Some(stream) => Dataset::of_stream(stream, listing, &opening, watch),
            None => Dataset::open(listing, &opening, watch).map_err(|error| listing.explain(error)),
        }
    }
}

impl Goal {
    pub fn axes(&self) -> &Axes {
        match self {
            Self::Columns(axes) => axes,
            Self::Queries(filtered) => &filtered.axes,
        }
    }

    /// The columns to sample, and any queries.
    pub fn bind(self, dataset: &Dataset, watch: &Watch) -> Result<(Axes, Option<Queries>)> {
        let filtered = match self {
            Self::Columns(axes) => return Ok((axes, None)),
            Self::Queries(filtered) => filtered,
        };
        let queries = filtered.bind_to(&dataset.schema(), watch)?;
        if !queries.can_be_fitted() {
            return Err(usage!(
                "the queries filter only on folders' names, which no order of rows can help; name \
                 columns to sort by with ",
                Setting::BY
            ));
        }
        Ok((queries.sampled_axes(), Some(queries)))
    }
}
