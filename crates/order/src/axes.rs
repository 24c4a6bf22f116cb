//! Finds the sort columns, and reads each axis's values from them.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, RecordBatch};
use arrow_schema::{DataType, Fields, Schema};
use arrow_select::nullif::nullif;
use curvefold_base::{Result, Setting, names, refusal, usage};
use serde::{Deserialize, Serialize};

use crate::geometry;
use crate::types::{convert, working};

pub const MAX_AXES: usize = 8;

/// Columns go by name, so the same axes serve a table, any part of it and its sorted copy.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Axes(pub(crate) Vec<SortColumn>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SortColumn {
    /// A top-level column's name, and then a field's in each struct.
    pub path: Vec<String>,
    /// A geometry gives two axes: the x and the y of its box's centre.
    pub is_geometry: bool,
}

/// A column, or a field of a struct, that a name could mean.
struct Candidate<'a> {
    path: Vec<String>,
    positions: Vec<usize>,
    data_type: &'a DataType,
}

impl SortColumn {
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    /// Its array in a working type, which is null wherever a struct around it is.
    fn array(&self, batch: &RecordBatch) -> Result<ArrayRef> {
        let columns = batch.schema_ref().fields().iter().zip(batch.columns());
        let mut named = columns.filter(|(field, _)| self.path.first() == Some(field.name()));
        let Some((array, parents)) = named.find_map(|(_, top)| {
            self.path[1..].iter().try_fold((top, Vec::new()), |(array, mut parents), name| {
                parents.extend(array.nulls());
                Some((array.as_struct_opt()?.column_by_name(name)?, parents))
            })
        }) else {
            return Err(refusal!("the rows lack the sort column ", format!("{:?}", self.name())));
        };
        let array = convert(array, &working(array.data_type()))?;
        parents.into_iter().try_fold(array, |array, nulls| {
            Ok(nullif(&array, &BooleanArray::from(!nulls.inner()))?)
        })
    }
}

impl Axes {
    /// With no names, the primary geometry.
    pub fn find(schema: &Schema, by: &[String]) -> Result<Self> {
        let (geometries, primary) = geometry::columns(schema)?;
        let by = match (by, primary) {
            ([], Some(column)) => std::slice::from_ref(schema.field(column).name()),
            ([], None) => {
                return Err(usage!(
                    "there is no geometry to sort by; name columns with ",
                    Setting::BY
                ));
            }
            _ => by,
        };
        let candidates = candidates(schema.fields());
        let names = Vec::from_iter(candidates.iter().map(|candidate| candidate.path.join(".")));
        let mut axes = Self(Vec::new());
        for wanted in by {
            // A column named `a.b` comes before the field `b` of a struct `a`.
            let is_exact = |&i: &usize| candidates[i].path.len() == 1 && names[i] == *wanted;
            let found = match Vec::from_iter((0..names.len()).filter(is_exact))[..] {
                [only] => only,
                _ => names::find(&names, wanted)?,
            };
            let (Candidate { path, positions, data_type }, name) =
                (&candidates[found], &names[found]);
            let is_geometry = matches!(positions[..], [column] if geometries.contains(&column));
            let column = SortColumn { path: path.clone(), is_geometry };
            if !is_geometry && !has_order(data_type) {
                return Err(refusal!(
                    "column {name:?} has the type {data_type}, which has no order; sort by numbers, \
                     times, strings, a struct's field (as in a.b) or a geometry"
                ));
            } else if axes.0.contains(&column) {
                return Err(usage!(Setting::BY, " names {name:?} twice"));
            }
            axes.0.push(column);
        }
        if axes.count() > MAX_AXES {
            return Err(usage!(
                Setting::BY,
                " takes at most {MAX_AXES} axes, and a geometry is two"
            ));
        }
        Ok(axes)
    }

    /// Those of the columns that one file of a table has.
    pub fn find_some(schema: &Schema, by: &[String]) -> Self {
        let lists = if by.is_empty() { vec![by] } else { by.chunks(1).collect() };
        Self(
            lists
                .into_iter()
                .filter_map(|by| Self::find(schema, by).ok())
                .flat_map(|axes| axes.0)
                .collect(),
        )
    }

    /// The first columns.
    pub(crate) fn first(&self, columns: usize) -> Self {
        Self(self.0[..columns].to_vec())
    }

    /// The first columns, with no more than these many axes in all.
    pub fn within(&self, axes: usize) -> Self {
        self.first(self.columns().take_while(|(_, own)| own.end <= axes).count())
    }

    /// The working type of each axis.
    pub fn types(&self, schema: &Schema) -> Vec<DataType> {
        let candidates = candidates(schema.fields());
        let types =
            |column: &SortColumn| match candidates.iter().find(|found| found.path == column.path) {
                _ if column.is_geometry => vec![DataType::Float64; 2],
                found => vec![found.map_or(DataType::Null, |found| working(found.data_type))],
            };
        self.0.iter().flat_map(types).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(SortColumn::name).collect()
    }

    /// Each sort column, with the numbers of its axes.
    pub fn columns(&self) -> impl Iterator<Item = (&SortColumn, Range<usize>)> {
        self.0.iter().scan(0, |end, column| {
            let start = *end;
            *end += 1 + usize::from(column.is_geometry);
            Some((column, start..*end))
        })
    }

    pub fn count(&self) -> usize {
        self.columns().last().map_or(0, |(_, axes)| axes.end)
    }

    /// For each sort column, a top-level column's position, and then a field's in each struct.
    pub fn positions(&self, schema: &Schema) -> Vec<Vec<usize>> {
        let candidates = candidates(schema.fields());
        let find = |column: &SortColumn| candidates.iter().find(|found| found.path == column.path);
        self.0.iter().filter_map(find).map(|found| found.positions.clone()).collect()
    }

    /// The top-level columns that the axes come from, ascending.
    pub fn top_columns(&self, schema: &Schema) -> Vec<usize> {
        let columns = self.positions(schema).into_iter().map(|positions| positions[0]);
        Vec::from_iter(std::collections::BTreeSet::from_iter(columns))
    }

    /// An array for each axis.
    pub(crate) fn read(&self, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
        let mut axes = Vec::new();
        for column in &self.0 {
            let array = column.array(batch)?;
            if column.is_geometry {
                let boxes = geometry::boxes(&column.name(), &array)?;
                axes.extend([0, 1].map(|axis| geometry::centres(&boxes, axis)));
            } else {
                axes.push(array);
            }
        }
        Ok(axes)
    }
}

fn has_order(data_type: &DataType) -> bool {
    !working(data_type).is_nested() && !matches!(data_type, DataType::Interval(_))
}

/// Every column and field of a struct, with whether rows can be sorted by it.
pub(crate) fn all_columns(schema: &Schema) -> Result<Vec<(SortColumn, bool)>> {
    let (geometries, _) = geometry::columns(schema)?;
    let column = |Candidate { path, positions, data_type }| {
        let is_geometry = matches!(positions[..], [column] if geometries.contains(&column));
        (SortColumn { path, is_geometry }, is_geometry || has_order(data_type))
    };
    Ok(candidates(schema.fields()).into_iter().map(column).collect())
}

fn candidates(fields: &Fields) -> Vec<Candidate<'_>> {
    let mut all = Vec::new();
    for (position, field) in fields.iter().enumerate() {
        let (first, data_type) = (all.len(), field.data_type());
        all.push(Candidate { path: Vec::new(), positions: Vec::new(), data_type });
        if let DataType::Struct(fields) = data_type {
            all.extend(candidates(fields));
        }
        for candidate in &mut all[first..] {
            candidate.path.insert(0, field.name().clone());
            candidate.positions.insert(0, position);
        }
    }
    all
}

/// The positions of the top-level columns that `by` may mean, so that the rest need not be read.
pub fn columns_for(columns: &[String], by: &[String]) -> Result<Vec<usize>> {
    let mut positions = Vec::new();
    for wanted in by {
        let structs = wanted.match_indices('.').map(|(dot, _)| &wanted[..dot]);
        let spellings = Vec::from_iter(structs.chain([wanted.as_str()]));
        let is_meant = |&i: &usize| spellings.iter().any(|name| names::alike(&columns[i], name));
        match Vec::from_iter((0..columns.len()).filter(is_meant)) {
            none if none.is_empty() => positions.push(names::find(columns, wanted)?),
            meant => positions.extend(meant),
        }
    }
    positions.sort_unstable();
    positions.dedup();
    Ok(positions)
}
