//! Reads from a footer the least and greatest value of each row group.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, LargeBinaryArray, UInt32Array, new_null_array};
use arrow_schema::{DataType, Field};
use arrow_select::take::take;
use curvefold_base::Result;
use curvefold_order::types::leaf_types;
use curvefold_order::zones::Extents;
use curvefold_order::{Axes, SortColumn, ZoneMap, geometry};
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::arrow::{ProjectionMask, parquet_to_arrow_schema_by_columns};
use parquet::basic::Type as Physical;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::file::statistics::Statistics;
use parquet::geospatial::bounding_box::BoundingBox;
use serde_json::Value;

pub fn zone_map(metadata: &ParquetMetaData, axes: &Axes) -> Result<ZoneMap> {
    let groups = metadata.row_groups().iter().filter(|group| group.num_rows() > 0).collect();
    let (footer, mut columns) = (Footer { metadata, groups }, Vec::new());
    for (column, numbers) in axes.columns() {
        let mut extents = Vec::new();
        for axis in 0..numbers.len() {
            let ([minima, maxima], wrapped) = footer.bounds(column, axis)?;
            extents.push(Extents {
                minima,
                maxima,
                wrapped,
                only_nulls: footer.each(column, |nulls, values| nulls == Some(values)),
                may_have_nulls: footer.each(column, |nulls, _| nulls != Some(0)),
            });
        }
        columns.push((column.name(), extents));
    }
    let rows = footer.groups.iter().map(|group| group.num_rows().unsigned_abs()).collect();
    Ok(ZoneMap { rows, columns })
}

/// The groups' minima and maxima, and whether each crosses the antimeridian.
type Bounds = ([ArrayRef; 2], Vec<bool>);

struct Footer<'a> {
    metadata: &'a ParquetMetaData,
    /// The row groups that hold rows.
    groups: Vec<&'a RowGroupMetaData>,
}

impl Footer<'_> {
    /// A test of each group's number of nulls in the column, where known, and of values in all.
    fn each(&self, column: &SortColumn, test: fn(Option<u64>, u64) -> bool) -> Vec<bool> {
        let leaf = self.leaf(|path| path.starts_with(&column.path));
        let of_chunk = |chunk: &ColumnChunkMetaData| {
            let nulls = chunk.statistics().and_then(|statistics| statistics.null_count_opt());
            let is_required = chunk.column_descr().max_def_level() == 0;
            test(nulls.or(is_required.then_some(0)), chunk.num_values() as u64)
        };
        let of_group = |group: &&RowGroupMetaData| {
            leaf.map_or(test(None, 0), |leaf| of_chunk(group.column(leaf)))
        };
        self.groups.iter().map(of_group).collect()
    }

    /// The bounds on the column's axis 0, or for a geometry on x (0) or y (1).
    fn bounds(&self, column: &SortColumn, axis: usize) -> Result<Bounds> {
        let own_leaf = self.leaf(|path| path == column.path);
        if !column.is_geometry {
            return self.between(own_leaf, own_leaf);
        }
        if let Some(bounds) = own_leaf.and_then(|leaf| self.native_bounds(leaf, axis)) {
            return Ok(bounds);
        }
        let name = ["x", "y"][axis];
        let covering = self.covering(column);
        let corner = |end: &str| {
            let declared = covering[format!("{name}{end}")].as_array()?;
            self.leaf(|path| declared.iter().eq(path))
        };
        // GeoArrow's encodings store each coordinate as a leaf, which has ordinary statistics.
        let member = |end: &str| {
            self.leaf(|path| {
                path.strip_prefix(&column.path[..])
                    .and_then(<[_]>::last)
                    .is_some_and(|last| *last == format!("{name}{end}"))
            })
        };
        let [low, high] = ["min", "max"].map(|end| corner(end).or(member("")).or(member(end)));
        self.between(low, high)
    }

    fn leaf(&self, is_wanted: impl Fn(&[String]) -> bool) -> Option<usize> {
        let leaves = self.metadata.file_metadata().schema_descr().columns();
        leaves.iter().position(|leaf| is_wanted(leaf.path().parts()))
    }

    /// The paths of the corners of the column's `bbox` covering, or null if it declares none.
    fn covering(&self, column: &SortColumn) -> Value {
        let mut pairs = self.metadata.file_metadata().key_value_metadata().into_iter().flatten();
        let text = pairs
            .find(|pair| pair.key == geometry::METADATA_KEY)
            .and_then(|pair| pair.value.as_deref());
        let geo: Value = serde_json::from_str(text.unwrap_or_default()).unwrap_or_default();
        geo["columns"][column.name()]["covering"]["bbox"].clone()
    }

    /// `None` if no group has the statistics of Parquet's GEOMETRY and GEOGRAPHY.
    fn native_bounds(&self, leaf: usize, axis: usize) -> Option<Bounds> {
        let ends = |bounds: &BoundingBox| match axis {
            0 => [bounds.get_xmin(), bounds.get_xmax()],
            _ => [bounds.get_ymin(), bounds.get_ymax()],
        };
        let boxes = self.groups.iter().map(|g| g.column(leaf).geo_statistics()?.bounding_box());
        let boxes = Vec::from_iter(boxes.map(|bounds| bounds.map(ends)));
        let end =
            |i: usize| Arc::new(Float64Array::from_iter(boxes.iter().map(|b| Some((*b)?[i]))));
        let wrapped = boxes.iter().map(|ends| ends.is_some_and(|[min, max]| min > max)).collect();
        let bounds = ([end(0) as ArrayRef, end(1)], wrapped);
        boxes.iter().any(Option::is_some).then_some(bounds)
    }

    /// From the minima of one leaf to the maxima of another, or of the same.
    fn between(&self, low: Option<usize>, high: Option<usize>) -> Result<Bounds> {
        let ([minima, _], [_, maxima]) =
            (self.minima_and_maxima(low)?, self.minima_and_maxima(high)?);
        Ok(([minima, maxima], vec![false; self.groups.len()]))
    }

    fn minima_and_maxima(&self, leaf: Option<usize>) -> Result<[ArrayRef; 2]> {
        let unknown = || Ok([(); 2].map(|()| new_null_array(&DataType::Null, self.groups.len())));
        let Some(leaf) = leaf else { return unknown() };
        let schema = self.metadata.file_metadata().schema_descr();
        let only_leaf = ProjectionMask::leaves(schema, [leaf]);
        let pruned = parquet_to_arrow_schema_by_columns(schema, only_leaf, None)?;
        let Some(root) = pruned.fields().first() else { return unknown() };
        let data_type = leaf_types(root.data_type())[0];

        let is_usable = |group: &&RowGroupMetaData| is_usable(group.column(leaf), data_type);
        let usable = || self.groups.iter().copied().filter(is_usable);
        let bounds: [ArrayRef; 2] = match data_type {
            // Taken as they are: a writer may cut them short, even in the middle of a character.
            DataType::Utf8 | DataType::Binary | DataType::FixedSizeBinary(_) => {
                [Statistics::min_bytes_opt, Statistics::max_bytes_opt].map(|end| {
                    let bytes = usable().map(|group| end(group.column(leaf).statistics()?));
                    Arc::new(LargeBinaryArray::from_iter(bytes)) as _
                })
            }
            _ => {
                let field = Field::new("bound", data_type.clone(), true);
                let converter = StatisticsConverter::from_column_index(leaf, &field, schema)?;
                [converter.row_group_mins(usable())?, converter.row_group_maxes(usable())?]
            }
        };
        // Back to a place for each group, with nulls for those that were left out.
        let mut next = 0..;
        let places = self.groups.iter().map(|group| is_usable(group).then(|| next.next())?);
        let places = UInt32Array::from_iter(places);
        Ok([take(&bounds[0], &places, None)?, take(&bounds[1], &places, None)?])
    }
}

/// Whether the chunk's minimum and maximum can be decoded, and follow the order of its type.
fn is_usable(chunk: &ColumnChunkMetaData, data_type: &DataType) -> bool {
    let Some(statistics) = chunk.statistics() else { return false };
    // Old writers compared every integer and every byte as signed.
    let is_old = statistics.is_min_max_deprecated();
    match chunk.column_type() {
        Physical::INT96 => false,
        Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY => {
            let fits = |bytes: &[u8]| {
                data_type.primitive_width().is_none_or(|width| (1..=width).contains(&bytes.len()))
            };
            let ends = [statistics.min_bytes_opt(), statistics.max_bytes_opt()];
            !is_old && ends.into_iter().flatten().all(fits)
        }
        _ => !(is_old && data_type.is_unsigned_integer()),
    }
}
