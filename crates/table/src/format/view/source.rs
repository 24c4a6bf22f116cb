//! Opens a data file through its view.

use std::collections::BTreeSet;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{
    Array, ArrayRef, BooleanArray, Int64Array, RecordBatch, UInt32Array, new_null_array,
};
use arrow_schema::{DataType, Fields};
use arrow_select::filter::filter_record_batch;
use arrow_select::take::take;
use curvefold_base::{Result, Watch, refusal};
use curvefold_order::types::{convert, leaf_arrays, leaf_types, working};
use curvefold_order::zones::Extents;
use curvefold_order::{Axes, ZoneMap, size};
use roaring::RoaringTreemap;
use serde_json::{Value, json};

use super::file::{Fill, View};
use super::pick::{self, Pick};
use crate::format::description::{Description, Metadata};
use crate::format::int96::{self, Seen};
use crate::format::source::{
    BATCH_ROWS, Batches, Opened, Request, Source, Stored, batch_bytes, bounded, compact, unnamed,
};
use crate::format::writers::spark::{self, Calendar};
use crate::format::{parquet, provenance};
use crate::store::InputFile;

struct Viewed {
    inner: Box<dyn Source>,
    view: Arc<View>,
    picks: Vec<Option<Pick>>,
    /// The file's own columns.
    fields: Fields,
    calendar: Calendar,
    deleted: RoaringTreemap,
    /// The position in the file of each part's first row, and of its end.
    starts: Vec<u64>,
}

/// `by` are the table's names for the columns whose statistics are wanted.
pub fn open(
    file: &InputFile,
    view: &Arc<View>,
    by: Option<&[String]>,
    schemas: &parquet::Schemas,
    watch: &Watch,
) -> Result<Opened> {
    let schema = &view.schema;
    let picks_in = |own: &Description| {
        let mut picks = pick::find(&schema.columns, &own.fields, schema.goes_by_id)?;
        let constant = view.fills.iter().filter(|(_, fill)| matches!(fill, Fill::Always(_)));
        constant.for_each(|&(column, _)| picks[column] = None);
        Result::<_>::Ok(picks)
    };
    let wanted = by.map(|by| Axes::find_some(&schema.description.schema(), by).names());
    let paths = wanted.as_ref().map(|_| schema.paths()).unwrap_or_default();
    let top = |name: &String| {
        let (_, path) = paths.iter().find(|(own, _)| own == name)?;
        Some((schema.columns.iter().position(|top| top.name == path[0].name)?, path))
    };
    let own_name = |name: &String, picks: &[Option<Pick>], fields: &Fields| {
        top(name).and_then(|(column, path)| picks[column].as_ref()?.name(fields, path))
    };
    let own_axes = |own: &Description| {
        let picks = picks_in(own).unwrap_or_default();
        let names = wanted.iter().flatten().filter(|_| !picks.is_empty());
        Vec::from_iter(names.filter_map(|name| own_name(name, &picks, &own.fields)))
    };
    let Opened { description: own, mut parts, zones, source, source_bytes, .. } =
        parquet::open(file, by.map(|_| &own_axes as _), false, schemas, watch)?;
    let picks = picks_in(&own)?;

    let deleted =
        view.deletes.as_ref().map_or(Ok(RoaringTreemap::new()), |all| (all.positions)())?;
    let (mut starts, mut live) = (vec![0], Vec::new());
    let more_bytes = size::of_empty_row(&schema.description.fields)
        .saturating_sub(size::of_empty_row(&own.fields));
    for part in &mut parts {
        let start = starts[starts.len() - 1];
        starts.push(start + part.rows);
        let gone = deleted_before(&deleted, start + part.rows) - deleted_before(&deleted, start);
        live.extend((part.rows > 0).then_some(part.rows - gone));
        part.bytes = (part.bytes / part.rows.max(1) + 1 + more_bytes) * (part.rows - gone);
        (part.rows, part.reader_bytes) = (part.rows - gone, part.reader_bytes + 8 * gone);
    }
    if deleted.max() >= starts.last().copied() {
        return Err(refusal!("the table has deleted a row that is past the file's end"));
    }
    let table_zones = |own_zones: ZoneMap| {
        let column = |name: &String| {
            let extents = match own_name(name, &picks, &own.fields) {
                Some(own) => own_zones.columns.iter().find(|(name, _)| *name == own)?.1.clone(),
                None => vec![constant_extents(view.constant(top(name)?.0)?, live.len())?],
            };
            Some((name.clone(), extents))
        };
        ZoneMap {
            columns: wanted.iter().flatten().filter_map(column).collect(),
            rows: live.clone(),
        }
    };
    let zones = zones.map(|zones| zones.map(table_zones));
    let description = schema.description.with_metadata(view.metadata(&own.metadata));
    let source_bytes = source_bytes + (2 * deleted.serialized_size() + 64 * picks.len()) as u64;
    let calendar = Calendar::of(&own.metadata);
    let source = Viewed {
        inner: source,
        view: view.clone(),
        picks,
        fields: own.fields,
        calendar,
        deleted,
        starts,
    };
    Ok(Opened { zones, source_bytes, ..Opened::new(description, parts, source) })
}

fn deleted_before(deleted: &RoaringTreemap, position: u64) -> u64 {
    position.checked_sub(1).map_or(0, |last| deleted.rank(last))
}

fn repeated(value: &ArrayRef, rows: usize) -> Result<ArrayRef> {
    Ok(take(value, &UInt32Array::from(vec![0; rows]), None)?)
}

fn constant_extents(value: &ArrayRef, groups: usize) -> Option<Extents> {
    let (bounds, nulls) = (repeated(value, groups).ok()?, vec![value.is_null(0); groups]);
    let (minima, wrapped, only_nulls) = (bounds.clone(), vec![false; groups], nulls.clone());
    Some(Extents { minima, maxima: bounds, wrapped, only_nulls, may_have_nulls: nulls })
}

impl View {
    fn fill(&self, column: usize) -> Option<&Fill> {
        self.fills.iter().find(|(own, _)| *own == column).map(|(_, fill)| fill)
    }

    fn constant(&self, column: usize) -> Option<&ArrayRef> {
        let (Fill::Always(value) | Fill::IfAbsent(value)) = self.fill(column)? else { return None };
        Some(value)
    }

    /// What stays true of a file's metadata. The table's schema takes the place of the rest.
    fn metadata(&self, own: &Metadata) -> Metadata {
        let mut kept = Metadata::from_iter(spark::modern_version(own));
        kept.extend(
            own.get_key_value(provenance::METADATA_KEY)
                .map(|(key, text)| (key.clone(), text.clone())),
        );
        if let Ok(mut members) = provenance::read(&kept)
            && let Some(ids) = members.get(provenance::FIELD_IDS).and_then(|ids| ids.as_array())
        {
            let paths = self.schema.paths();
            let name =
                |id: &Value| paths.iter().find(|(_, path)| json!(path[path.len() - 1].id) == *id);
            if let Some(names) = ids.iter().map(|id| Some(&name(id)?.0)).collect::<Option<Vec<_>>>()
            {
                members.insert("columns".into(), json!(names));
                provenance::write(&mut kept, members);
            }
        }
        kept
    }
}

impl Viewed {
    /// The file's columns that these of the table are read from, ascending. One at least counts the rows.
    fn inner_columns(&self, columns: &[usize]) -> Vec<usize> {
        let own = BTreeSet::from_iter(
            columns.iter().filter_map(|&column| Some(self.picks[column].as_ref()?.position)),
        );
        if own.is_empty() { vec![0] } else { Vec::from_iter(own) }
    }

    /// Our files would be read in the modern calendar, and so as other days.
    fn check_calendar(&self, position: usize, array: &ArrayRef) -> Result<()> {
        let (field, calendar) = (&self.fields[position], &self.calendar);
        if !(calendar.is_legacy || calendar.is_legacy_in_int96) {
            return Ok(());
        }
        for (leaf, declared) in leaf_arrays(array).iter().zip(leaf_types(field.data_type())) {
            let is_int96 = leaf.data_type() == &DataType::FixedSizeBinary(int96::WIDTH);
            let mut seen = Seen::default();
            if declared.is_temporal()
                && if is_int96 { calendar.is_legacy_in_int96 } else { calendar.is_legacy }
            {
                seen.add(leaf)?;
            }
            if seen.has_old_date {
                return Err(refusal!(
                    "it has dates before 1900 in Spark's legacy calendar; rewrite it in Spark with \
                     its rebase modes set to CORRECTED"
                ));
            }
        }
        Ok(())
    }

    /// `batch` has the `read` columns of the rows at these `positions` in the file.
    fn columns(
        &self,
        columns: &[usize],
        read: &[usize],
        batch: &RecordBatch,
        positions: &[u64],
    ) -> Result<RecordBatch> {
        let column = |&number: &usize| {
            let (column, rows) = (&self.view.schema.columns[number], positions.len());
            let array = match (&self.picks[number], self.view.constant(number)) {
                (Some(pick), _) => {
                    let array = batch.column(read.partition_point(|&other| other < pick.position));
                    self.check_calendar(pick.position, array)?;
                    pick.apply(column, array)?
                }
                (None, Some(value)) => repeated(value, rows)?,
                (None, None) => new_null_array(&working(column.field().data_type()), rows),
            };
            let Some(&Fill::Counted(first, step)) = self.view.fill(number) else {
                return Ok(array);
            };
            let stored = convert(&array, &DataType::Int64)?;
            let values = stored.as_primitive::<Int64Type>().iter().zip(positions);
            let filled = values.map(|(value, &row)| value.unwrap_or(first + step * row as i64));
            Ok(Arc::new(Int64Array::from_iter_values(filled)) as ArrayRef)
        };
        unnamed(columns.iter().map(column).collect::<Result<_>>()?, positions.len())
    }
}

impl Source for Viewed {
    fn read(&self, part: usize, request: Request) -> Result<Batches<'_>> {
        let (start, end) = (self.starts[part], self.starts[part + 1]);
        let mut deleted = self.deleted.iter();
        deleted.advance_to(start);
        let deleted = Vec::from_iter(deleted.take_while(|&row| row < end).map(|row| row - start));
        let mut skipped = 0;
        let in_part = |live: &u64| {
            while deleted.get(skipped).is_some_and(|&gone| gone <= live + skipped as u64) {
                skipped += 1;
            }
            live + skipped as u64
        };
        let chosen = request.rows.map(|rows| Vec::from_iter(rows.iter().map(in_part)));
        let (columns, read) = (request.columns.to_vec(), self.inner_columns(request.columns));
        let request = Request { columns: &read, rows: chosen.as_deref(), ..request };
        let batches =
            bounded(self.inner.read(part, request)?, batch_bytes(read.len() as u64), BATCH_ROWS);
        let (mut passed, mut gone) = (0, deleted.into_iter().peekable());
        Ok(Box::new(batches.map(move |batch| {
            let (mut batch, is_slice) = batch?;
            if is_slice {
                batch = unnamed(
                    batch.columns().iter().map(compact).collect::<Result<_>>()?,
                    batch.num_rows(),
                )?;
            }
            let rows = passed..passed + batch.num_rows() as u64;
            passed = rows.end;
            let position =
                |row: u64| chosen.as_ref().and_then(|all| all.get(row as usize).copied());
            let mut positions =
                Vec::from_iter(rows.clone().map(|row| start + position(row).unwrap_or(row)));
            if chosen.is_none() && gone.peek().is_some_and(|&next| next < rows.end) {
                let is_live = Vec::from_iter(rows.map(|row| gone.next_if_eq(&row).is_none()));
                let mut flags = is_live.iter();
                positions.retain(|_| flags.next() == Some(&true));
                batch = filter_record_batch(&batch, &BooleanArray::from(is_live))?;
            }
            self.columns(&columns, &read, &batch, &positions)
        })))
    }

    fn stored(&self, part: usize, columns: &[usize]) -> Option<Stored<'_>> {
        self.inner.stored(part, &self.inner_columns(columns))
    }
}
