//! Several files read as one table, in batches of a bounded size.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, DictionaryArray, Int32Array, RecordBatch, RecordBatchOptions};
use arrow_schema::{DataType, FieldRef, Fields, Schema, SchemaRef};
use curvefold_base::{Error, InFile, Result, Stage, Watch, refusal};
use curvefold_order::types::{leaf_count, retyped, working, working_schema};
use curvefold_order::{Axes, Sample, Sampler, ZoneMap, size};

use super::align::align;
use super::merge::{differs_from, merge_own_metadata};
use super::unify::pairs;
use crate::format::{
    BATCH_ROWS, Batches, Description, Format, Opened, Part, Request, Source, Stored,
    batch_bytes_in, bounded, catch_panics, compact, int96, unnamed,
};
use crate::threads::run_each;

pub struct Table {
    /// That of the first file.
    pub format: Format,
    pub description: Description,
    pub parts: Vec<Part>,
    /// For each file, if they were asked for and every file has statistics.
    pub zones: Option<Result<Vec<ZoneMap>>>,
    files: Vec<File>,
    /// For each column, the file that gave it its type.
    sources: Arc<[Arc<Path>]>,
    leaves: u64,
    /// Those of all the parts.
    bytes: u64,
}

struct File {
    name: Arc<Path>,
    first_part: usize,
    source: Box<dyn Source>,
    /// The columns that the source has, and whether those are just the table's.
    fields: Fields,
    is_like_the_table: bool,
    /// Whether the last is a spare column of labels.
    has_spare: bool,
}

impl File {
    /// Ascending.
    fn columns_to_read(&self, places: &[Option<usize>]) -> Vec<usize> {
        let mut own = Vec::from_iter(places.iter().flatten().copied());
        own.sort_unstable();
        // Some column must say how many rows each batch has.
        own.extend((own.is_empty() && !self.fields.is_empty()).then_some(0));
        own
    }
}

/// Reads some of a table's columns, in working types.
pub struct Columns<'a> {
    table: &'a Table,
    positions: Vec<usize>,
    pub schema: SchemaRef,
    keeps_views: bool,
}

impl Table {
    /// It has no files, and is of no use until it has been described.
    pub(super) fn new(format: Format, first: &Description) -> Self {
        let (description, zones) = (first.clone(), Some(Ok(Vec::new())));
        Self {
            format,
            description,
            parts: Vec::new(),
            zones,
            files: Vec::new(),
            sources: Arc::default(),
            leaves: 0,
            bytes: 0,
        }
    }

    pub(super) fn add(&mut self, name: &Path, opened: Opened) {
        let Opened { description, parts, zones, source, spare, .. } = opened;
        if !self.files.is_empty() {
            merge_own_metadata(&mut self.description.metadata, &description.metadata);
        }
        self.zones = self.zones.take().zip(zones).map(|(all, more)| {
            let mut all = all?;
            all.push(more.in_file(name)?);
            Ok(all)
        });
        let has_spare = spare.is_some();
        let fields = spare.map_or(description.fields.clone(), |spare| {
            description.fields.iter().cloned().chain([spare]).collect()
        });
        // Files mostly have the same columns, and then share one list of them.
        let fields = self
            .files
            .last()
            .map(|last| &last.fields)
            .filter(|last| **last == fields)
            .cloned()
            .unwrap_or(fields);
        self.files.push(File {
            name: name.into(),
            first_part: self.parts.len(),
            source,
            fields,
            is_like_the_table: false,
            has_spare,
        });
        self.bytes = parts.iter().fold(self.bytes, |sum, part| sum.saturating_add(part.bytes));
        self.parts.extend(parts);
    }

    /// Gives the table the description of its whole dataset.
    pub(super) fn describe(&mut self, description: Description, sources: &Arc<[Arc<Path>]>) {
        let (fields, mut end) = (&description.fields, self.parts.len());
        let row_bytes = size::of_empty_row(fields);
        for file in self.files.iter_mut().rev() {
            // Row numbers are no labels for an index of times or text.
            let is_unlike = |spare: &&FieldRef| {
                fields.find(spare.name()).is_some_and(|(_, own)| !own.data_type().is_integer())
            };
            if file.fields.last().filter(is_unlike).is_some() && file.has_spare {
                file.fields = file.fields[..file.fields.len() - 1].into();
            }
            file.is_like_the_table = file.fields.get(..fields.len()) == Some(fields);
            let more = if file.is_like_the_table {
                0
            } else {
                row_bytes.saturating_sub(size::of_empty_row(&file.fields))
            };
            for part in
                &mut self.parts[file.first_part..std::mem::replace(&mut end, file.first_part)]
            {
                part.bytes = part.bytes.saturating_add(part.rows.saturating_mul(more));
            }
        }
        (self.leaves, self.description, self.sources) =
            (leaf_count(fields), description, sources.clone());
    }

    /// Refuses a file that has none of the `sorted` columns, and one that no file with those has.
    pub fn check_is_one(&self, sorted: &[usize]) -> Result<()> {
        let columns = |file: &File| {
            Vec::from_iter(
                pairs(&file.fields, &self.description.fields).iter().map(Option::is_some),
            )
        };
        let is_sortable = |has: &[bool]| sorted.iter().any(|&column| has[column]);
        let mut known = vec![false; self.description.fields.len()];
        for has in self.files.iter().map(columns).filter(|has| is_sortable(has)) {
            known.iter_mut().zip(has).for_each(|(known, has)| *known |= has);
        }
        for file in self.files.iter().filter(|_| known.contains(&true)) {
            if let Some(column) =
                columns(file).iter().zip(&known).position(|(has, known)| has > known)
            {
                let name = self.description.fields[column].name();
                return Err(refusal!(
                    "it lacks the sort columns, and the files that have them lack its {name:?}, so \
                     they seem to be different tables; give each a folder of its own. If they are one, sort them into \
                     another folder, and optimize that"
                ))
                .in_file(&file.name);
            }
        }
        Ok(())
    }

    pub fn check_fits(&self, format: Format) -> Result<()> {
        let origin = self.description.parquet.as_ref().filter(|_| format == Format::Parquet);
        let Some(column) = origin.and_then(|origin| origin.column_of_unknown_type()) else {
            return Ok(());
        };
        let name = self.description.fields[column].name();
        Err(refusal!(
            "column {name:?} has a logical type that this release does not know, and so \
             cannot write; upgrade curvefold"
        ))
        .in_file(&self.sources[column])
    }

    pub fn rows(&self) -> u64 {
        self.parts.iter().map(|part| part.rows).sum()
    }

    /// `None` if they cannot be read, which is no reason for a sort to fail. Within that, `None` if
    /// some file has no statistics.
    pub fn readable_zones(&self) -> Option<Option<&[ZoneMap]>> {
        self.zones.as_ref().map(Result::as_deref).transpose().ok()
    }

    pub fn all_columns(&self) -> Columns<'_> {
        let positions = Vec::from_iter(0..self.description.fields.len());
        let schema = working_schema(&self.description.schema());
        Columns { table: self, positions, schema, keeps_views: false }
    }

    /// Top-level columns, by ascending position.
    pub fn columns(&self, positions: Vec<usize>) -> Result<Columns<'_>> {
        let schema = working_schema(&self.description.schema().project(&positions)?);
        Ok(Columns { table: self, positions, schema, keeps_views: false })
    }

    /// `readers` is the most parts that may be read at once.
    pub fn sample(&self, axes: Axes, readers: usize, watch: &Watch) -> Result<Sample> {
        watch.start(Stage::Sampling, self.rows());
        let columns = self.columns(axes.top_columns(&self.description.schema()))?;
        let sampler = Sampler::new(axes, &columns.schema, self.rows())?;
        columns.read_ahead();
        let starts =
            self.parts.iter().scan(0, |end, part| Some(std::mem::replace(end, *end + part.rows)));
        let starts = Vec::from_iter(starts);
        run_each(self.parts.len(), readers, |part| {
            let (start, rows) = (starts[part], self.parts[part].rows);
            sampler.draw(start..start + rows, |wanted| columns.read(part, Some(wanted)))?;
            watch.advance(rows)
        })?;
        sampler.finish()
    }

    /// A part's file, and the positions in it of some of the table's columns.
    fn locate(&self, part: usize, columns: &[usize]) -> (&File, Vec<Option<usize>>) {
        let file = &self.files[self.files.partition_point(|file| file.first_part <= part) - 1];
        let places =
            (!file.is_like_the_table).then(|| pairs(&file.fields, &self.description.fields));
        (
            file,
            columns
                .iter()
                .map(|&column| places.as_ref().map_or(Some(column), |all| all[column]))
                .collect(),
        )
    }

    /// What reading these columns takes of each part that is in a store.
    pub(super) fn stored(&self, columns: Vec<usize>) -> impl Iterator<Item = Stored<'_>> {
        (0..self.parts.len()).filter_map(move |part| self.stored_part(part, &columns))
    }

    fn stored_part(&self, part: usize, columns: &[usize]) -> Option<Stored<'_>> {
        let (file, places) = self.locate(part, columns);
        file.source.stored(part - file.first_part, &file.columns_to_read(&places))
    }

    /// The values that a part lists for a flat dictionary column, as a dictionary without rows.
    pub(super) fn listed_values(&self, part: usize, column: usize) -> Option<ArrayRef> {
        let (file, places) = self.locate(part, &[column]);
        let own @ DataType::Dictionary(..) = file.fields[places[0]?].data_type() else {
            return None;
        };
        let values = catch_panics(|| {
            Ok(file.source.listed_values(
                part - file.first_part,
                places[0].unwrap_or(0),
                &working(own),
            ))
        })
        .ok()??;
        Some(Arc::new(DictionaryArray::new(Int32Array::new_null(0), values)))
    }

    /// The part's batches, with the table's structure but its file's types of leaf, and that file's
    /// name. Each batch is of a bounded size.
    pub(super) fn read_as_stored(
        &self,
        part: usize,
        columns: &[usize],
        rows: Option<&[u64]>,
        keeps_dictionaries: bool,
    ) -> Result<(Batches<'_>, &Path)> {
        let (file, places) = self.locate(part, columns);
        let own = file.columns_to_read(&places);
        let row_bytes = self.parts[part].bytes / self.parts[part].rows.max(1);
        let batch_bytes = batch_bytes_in(self.leaves, self.bytes);
        let batch_rows = ((batch_bytes / row_bytes.max(1)) as usize).clamp(1, BATCH_ROWS);
        let request = Request { columns: &own, rows, batch_rows, keeps_dictionaries };
        let batches = catch_panics(|| file.source.read(part - file.first_part, request))
            .in_file(&file.name)?;
        let targets = Vec::from_iter(
            columns.iter().map(|&column| self.description.fields[column].data_type()),
        );
        let align = move |(batch, is_slice): (RecordBatch, bool)| {
            let column = |(place, target): (&Option<usize>, &&DataType)| {
                let array =
                    place.map(|place| batch.column(own.partition_point(|&other| other < place)));
                let array = array
                    .map(|array| if is_slice { compact(array) } else { Ok(array.clone()) })
                    .transpose()?;
                match array {
                    Some(array) if file.is_like_the_table => Ok(array),
                    _ => align(array.as_ref(), target, batch.num_rows()),
                }
            };
            unnamed(
                places.iter().zip(&targets).map(column).collect::<Result<_>>()?,
                batch.num_rows(),
            )
        };
        // The nulls of missing columns take room too, and a source may give more rows than it is
        // asked for.
        let most_rows = if file.is_like_the_table { BATCH_ROWS } else { batch_rows };
        let mut batches = bounded(batches, batch_bytes, most_rows).map(move |batch| align(batch?));
        let next =
            move || catch_panics(|| batches.next().transpose()).in_file(&file.name).transpose();
        Ok((Box::new(std::iter::from_fn(next)), &file.name))
    }
}

impl Columns<'_> {
    /// Leaves top-level strings as views where a file gives them so, which spares a copy.
    pub fn keeping_views(self) -> Self {
        Self { keeps_views: true, ..self }
    }

    /// Prepares for reading every part in turn.
    pub fn read_ahead(&self) {
        curvefold_remote::read_ahead(self.table.stored(self.positions.clone()));
    }

    /// Prepares for `readers` that each take the first of these runs of parts that is left.
    pub fn read_tasks_ahead(&self, tasks: impl Iterator<Item = Range<usize>>, readers: usize) {
        let stored = |part| self.table.stored_part(part, &self.positions);
        let tasks = tasks.map(|parts| parts.filter_map(stored).collect());
        curvefold_remote::read_tasks_ahead(tasks.collect(), readers);
    }

    /// All of a part's rows, or some by ascending position.
    pub fn read(&self, part: usize, rows: Option<&[u64]>) -> Result<Batches<'_>> {
        self.read_if(part, rows, |_| true)
    }

    /// `is_wanted` sees each batch while it is still packed. One that it turns down has no rows.
    pub fn read_if<'b>(
        &'b self,
        part: usize,
        rows: Option<&[u64]>,
        is_wanted: impl Fn(&RecordBatch) -> bool + 'b,
    ) -> Result<Batches<'b>> {
        let (mut batches, path) = self.table.read_as_stored(part, &self.positions, rows, false)?;
        let mut left = rows.map_or(self.table.parts[part].rows, |rows| rows.len() as u64);
        let miscounted = || refusal!("its rows do not match their stated count");
        let mut next = move || match batches.next().transpose()? {
            Some(batch) => {
                left = left.checked_sub(batch.num_rows() as u64).ok_or_else(miscounted)?;
                match is_wanted(&batch) {
                    true => self.in_working_types(&batch, path).map(Some),
                    false => Ok(Some(RecordBatch::new_empty(self.schema.clone()))),
                }
            }
            None if std::mem::take(&mut left) == 0 => Ok(None),
            None => Err(miscounted()),
        };
        Ok(Box::new(std::iter::from_fn(move || catch_panics(&mut next).in_file(path).transpose())))
    }

    fn in_working_types(&self, batch: &RecordBatch, path: &Path) -> Result<RecordBatch> {
        let convert = |(i, array): (usize, &ArrayRef)| {
            let (column, own) = (self.positions[i], array.data_type());
            let is_view = matches!(own, DataType::Utf8View | DataType::BinaryView);
            if self.keeps_views && is_view && &working(own) == self.schema.field(i).data_type() {
                return Ok(array.clone());
            }
            let (field, source) =
                (&self.table.description.fields[column], &self.table.sources[column]);
            int96::convert(array, self.schema.field(i).data_type()).map_err(|error: Error| {
                match **source == *path {
                    true => error,
                    false => {
                        let unfit = format!(
                            "column {:?} is {own}, with a value that {} cannot hold: ",
                            field.name(),
                            field.data_type()
                        );
                        differs_from(source, refusal!(unfit, error.message))
                    }
                }
            })
        };
        let columns: Vec<_> =
            batch.columns().iter().enumerate().map(convert).collect::<Result<_>>()?;
        let fields = self.schema.fields().iter().zip(&columns).map(|(field, array)| {
            let own = array.data_type();
            if own == field.data_type() { field.clone() } else { retyped(field, own.clone()) }
        });
        let schema = Schema::new(Fields::from_iter(fields)).into();
        let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
        Ok(RecordBatch::try_new_with_options(schema, columns, &options)?)
    }
}
