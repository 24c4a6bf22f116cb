//! The columns that a run adds to the files of a plain folder: a `bbox`, and pandas' index.
//!
//! DuckDB and Polars refuse a table in which only some files have a column. So one is added to all
//! the files at once, and from then on to each new file, in the same type.

use arrow_schema::DataType;
use curvefold_base::{Message, Result, Setting, Watch, message, names, refusal};
use curvefold_order::types::children;

use super::plan::{Plan, Reason};
use crate::dataset::{Dataset, Growing, Indexing, Ranges, Table};
use crate::format::geo;
use crate::format::writers::pandas::{self, RangeIndex};

/// How much of the table some plans take.
#[derive(Clone, Copy)]
pub struct Reach {
    /// Whether the run takes all the table's files, and has not been split after a failure.
    pub is_whole: bool,
    /// Whether these plans have all of the run's files.
    pub are_all: bool,
}

pub struct Additions<'a> {
    /// A file of the latest run, which shows what has been added before.
    latest: Option<Table>,
    /// Whether that file is of the same table: folders without `=` may hold different ones.
    is_latest_related: bool,
    reach: Reach,
    watch: &'a Watch,
}

impl<'a> Additions<'a> {
    pub fn new(table: &Growing, first: &Plan, reach: Reach, watch: &'a Watch) -> Self {
        let related = table.latest_related_to(first.below);
        let latest = related.or_else(|| table.latest()).filter(|_| table.lake.is_none());
        let latest = latest.and_then(|(_, file)| Dataset::open_file(&file.path, watch).ok());
        Self { latest, is_latest_related: related.is_some(), reach, watch }
    }

    fn related(&self) -> Option<&Table> {
        self.latest.as_ref().filter(|_| self.is_latest_related)
    }

    /// The related file, unless this run rewrites the whole table.
    fn untouched(&self) -> Option<&Table> {
        self.related().filter(|_| !self.reach.is_whole)
    }

    pub fn indexing(&self) -> Indexing {
        Indexing {
            stores_each: false,
            is_entire: self.reach.is_whole,
            has_neighbours: !self.reach.are_all,
            earlier: self.related().and_then(|file| RangeIndex::like_stored(&file.description)),
        }
    }

    /// `is_full` says that the user asked for every file, and so has nothing left to try.
    pub fn check_index(&self, ranges: &Ranges, is_full: bool) -> Result<()> {
        let Self { reach: Reach { is_whole, are_all }, watch, .. } = *self;
        let is_stored = |range: &RangeIndex| {
            let has_it = |file: &Table| file.description.fields.find(&range.column).is_some();
            self.latest.as_ref().is_some_and(has_it)
        };
        // Before a first run, any frame may be the whole table. After one, so may a frame whose
        // other partitions that run rewrote.
        let may_be_placed_later = |(range, rows): &(RangeIndex, u64)| {
            let is_short = *rows < range.length;
            self.latest.is_none() && (!is_whole || is_short && !are_all)
                || is_short && (range.has_name() || is_stored(range))
        };
        if !(is_full && is_whole) && ranges.unplaced.iter().any(may_be_placed_later) {
            return Err(refusal!(
                "its pandas index also labels rows in other files, and would be lost; once those \
                 are all written, or if they are gone, ",
                take_all_files(),
                ". That drops an index that still does not add up, or that spans folders without \
                 `=`; `sort` into another folder keeps the latter"
            ));
        }
        match ranges.stored.iter().find(|range| !is_stored(range)).map(|range| &range.column) {
            Some(column) if is_whole => watch.warn(message!(
                "pandas' index becomes the column {column:?}, and readers may fail on later files \
                 that lack it until those are optimized; have their writer pass index=True"
            )),
            Some(column) => {
                return Err(refusal!(
                    "its pandas index would become the column {column:?}, which all the table's \
                     files must get at once; ",
                    take_all_files()
                ));
            }
            None => {}
        }
        ranges.warn_of_dropped(watch);
        Ok(())
    }

    /// It may be pandas' index, or any column that a writer has left out.
    pub fn warn_of_lacking_column(&self, rewritten: &Table) {
        let Some(Table { description, .. }) = self.untouched() else { return };
        let (geometries, earlier) =
            (geo::geometries(description).unwrap_or_default(), description.names());
        let places = names::pair(&earlier, &rewritten.description.names());
        let is_lacking = |&column: &usize| {
            places[column].is_none() && geometries.iter().all(|one| one.covering != Some(column))
        };
        if let Some(name) = (0..earlier.len()).find(is_lacking).map(|column| earlier[column]) {
            self.watch.warn(message!(
                "the new files lack the column {name:?}, so DuckDB and Polars may refuse the table; \
                 to give it to them as nulls, ",
                take_all_files()
            ));
        }
    }

    /// fastparquet takes the index's dtype from the oldest file, and its integers have no null.
    pub fn warn_of_first_gaps(&self, rewritten: &Table) {
        let has_gaps = |table: &Table| pandas::has_gaps(&table.description.metadata);
        if self.untouched().is_some_and(|earlier| !has_gaps(earlier)) && has_gaps(rewritten) {
            self.watch.warn(message!(
                "some new rows have no label in pandas' index, so fastparquet may refuse the \
                 table; to make the index floats in every file, ",
                take_all_files()
            ));
        }
    }

    /// The type of the corners, if the `rewritten` files are to get a `bbox`.
    pub fn covering(
        &self,
        rewritten: &Table,
        plans: &[Plan],
        no_bbox: bool,
    ) -> Result<Option<DataType>> {
        if no_bbox && !self.is_latest_related
            || !geo::geometries(&rewritten.description)?.iter().any(|one| one.needs_covering)
        {
            return Ok(None);
        }
        let corner_type = |Table { description, .. }: &Table| {
            let column = geo::geometries(description).ok()?.iter().find_map(|one| one.covering)?;
            Some(children(description.fields[column].data_type()).first()?.data_type().clone())
        };
        if let Some(earlier) = self.latest.as_ref().and_then(corner_type) {
            return Ok(Some(earlier));
        }
        if no_bbox {
            return Ok(None);
        }
        // A run that has none is not given one just because a merge takes it.
        let is_merge = plans.iter().flat_map(|plan| &plan.files).any(|one| one.1 == Reason::Merged);
        if is_merge || !self.reach.is_whole {
            self.watch.warn(message!(
                "the geometry has no bbox column to be skipped by, and gets one only when all the \
                 table's files do; for that, ",
                take_all_files()
            ));
            return Ok(None);
        }
        self.watch.warn(message!(
            "without ",
            Setting::NO_BBOX,
            ", the files get a bbox column. Readers may fail on or miss later files that lack it, \
             until those are optimized; have their writer add it"
        ));
        // It is the type that GeoPandas would add, and Polars refuses a table that has both.
        let is_of_pandas = rewritten.description.metadata.contains_key(pandas::KEY);
        Ok(Some(if is_of_pandas { DataType::Float64 } else { DataType::Float32 }))
    }
}

/// A run that is short of memory is split, as is one in which a file fails.
fn take_all_files() -> Message {
    message!(
        "pass ",
        Setting::FULL,
        " and no ",
        Setting::PARTITION,
        " for the table's top folder, with enough ",
        Setting::MEMORY,
        " to open all files at once, and mend any other fault that is reported"
    )
}
