//! GeoArrow's own encodings: coordinates in lists of lists, and unions of those.

use std::ops::Range;

use arrow_array::builder::LargeBinaryBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, LargeBinaryArray};
use arrow_schema::DataType;

use super::wkb::{self, POINT, POLYGON};

/// The encodings in the order of their codes in WKB, which count from 1.
const KINDS: [&str; 7] = [
    "point",
    "linestring",
    "polygon",
    "multipoint",
    "multilinestring",
    "multipolygon",
    "geometrycollection",
];

/// An array of points or of boxes.
pub(super) struct Coordinates<'a> {
    array: &'a dyn Array,
    axes: usize,
    pub is_box: bool,
}

impl<'a> Coordinates<'a> {
    pub fn of(array: &'a dyn Array) -> Option<Self> {
        let is_float = |field: &arrow_schema::FieldRef| field.data_type() == &DataType::Float64;
        let (axes, is_box) = match array.data_type() {
            DataType::FixedSizeList(item, axes @ 2..) if is_float(item) => (*axes as usize, false),
            DataType::Struct(fields) if fields.len() >= 2 && fields.iter().all(is_float) => {
                let is_box = fields.len() >= 4 && fields[0].name() == "xmin";
                (fields.len() >> usize::from(is_box), is_box)
            }
            _ => return None,
        };
        Some(Self { array, axes, is_box })
    }

    fn at(&self, row: usize, field: usize) -> f64 {
        let (values, index) = match self.array.as_fixed_size_list_opt() {
            Some(list) => (list.values(), row * self.axes + field),
            None => (self.array.as_struct().column(field), row),
        };
        values.as_primitive::<Float64Type>().value(index)
    }

    /// A point, or two opposite corners of a box. An empty box runs from +∞ to -∞, and has none.
    pub fn corners(&self, row: usize) -> impl Iterator<Item = [f64; 2]> {
        let count = if self.is_box {
            2 * usize::from(self.at(row, 1) <= self.at(row, self.axes + 1))
        } else {
            1
        };
        (0..count).map(move |corner| [0, 1].map(|axis| self.at(row, corner * self.axes + axis)))
    }
}

/// The items of a list's row, or the one value of a union's.
pub(super) fn items(array: &dyn Array, row: usize) -> Option<(&dyn Array, Range<usize>)> {
    if let Some(list) = array.as_list_opt::<i32>() {
        Some((list.values(), list.offsets()[row] as usize..list.offsets()[row + 1] as usize))
    } else if let Some(list) = array.as_list_opt::<i64>() {
        Some((list.values(), list.offsets()[row] as usize..list.offsets()[row + 1] as usize))
    } else {
        let union = array.as_union_opt()?;
        Some((
            union.child(union.type_id(row)),
            union.value_offset(row)..union.value_offset(row) + 1,
        ))
    }
}

/// A column of this GeoArrow encoding as ISO WKB, or `None` if it does not have that encoding.
pub fn to_wkb(array: &dyn Array, encoding: &str) -> Option<LargeBinaryArray> {
    let kind = (1..).zip(KINDS).find(|&(_, name)| name == encoding).map_or(0, |(kind, _)| kind);
    let (mut values, mut bytes) = (LargeBinaryBuilder::new(), Vec::new());
    let nulls = array.logical_nulls();
    for row in 0..array.len() {
        bytes.clear();
        match array.as_string_opt::<i64>() {
            _ if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => {}
            Some(texts) => drop(wkb::push_wkt(&mut bytes, texts.value(row))?),
            None => push(&mut bytes, array, row, kind)?,
        }
        values.append_option(Some(&bytes).filter(|bytes| !bytes.is_empty()));
    }
    Some(values.finish())
}

fn push(out: &mut Vec<u8>, array: &dyn Array, row: usize, kind: u32) -> Option<()> {
    if let Some(union) = array.as_union_opt() {
        // A member's id is its kind, plus ten for z and twenty for m.
        let (member, rows) = items(array, row)?;
        return push(out, member, rows.start, u32::try_from(union.type_id(row)).ok()? % 10);
    } else if let Some(boxes) = Coordinates::of(array).filter(|coordinates| coordinates.is_box) {
        let ring = match Vec::from_iter(boxes.corners(row))[..] {
            [[west, south], [east, north]] => {
                vec![west, south, east, south, east, north, west, north, west, south]
            }
            _ => Vec::new(),
        };
        wkb::push_header(out, POLYGON);
        let counts = if ring.is_empty() { &[0u32][..] } else { &[1, 5] };
        out.extend(counts.iter().flat_map(|count| count.to_le_bytes()));
        out.extend(ring.into_iter().flat_map(f64::to_le_bytes));
        return Some(());
    }
    wkb::push_header(out, kind + 1000 * more_axes(array.data_type()));
    if (POINT..=POLYGON).contains(&kind) {
        return push_coordinates(out, array, row, kind - POINT);
    }
    let (members, mut rows) = items(array, row)?;
    out.extend(u32::try_from(rows.len()).ok()?.to_le_bytes());
    let member_kind = kind.checked_sub(POLYGON)?;
    rows.try_for_each(|row| push(out, members, row, member_kind))
}

/// A vertex, or lists of them that are `depth` deep.
fn push_coordinates(out: &mut Vec<u8>, array: &dyn Array, row: usize, depth: u32) -> Option<()> {
    if depth == 0 {
        let coordinates = Coordinates::of(array)?;
        out.extend((0..coordinates.axes).flat_map(|axis| coordinates.at(row, axis).to_le_bytes()));
        return Some(());
    }
    let (inner, mut rows) = items(array, row)?;
    out.extend(u32::try_from(rows.len()).ok()?.to_le_bytes());
    rows.try_for_each(|row| push_coordinates(out, inner, row, depth - 1))
}

/// 1 for z, 2 for m, and 3 for both.
fn more_axes(data_type: &DataType) -> u32 {
    let (axes, last) = match data_type {
        DataType::List(item) | DataType::LargeList(item) => return more_axes(item.data_type()),
        DataType::Union(members, _) => {
            return members.iter().next().map_or(0, |(_, one)| more_axes(one.data_type()));
        }
        DataType::FixedSizeList(item, axes) => (*axes as usize, item.name().as_str()),
        DataType::Struct(fields) => (fields.len(), fields.last().map_or("", |field| field.name())),
        _ => (2, ""),
    };
    match axes {
        3 => 1 + u32::from(last.ends_with('m')),
        4 => 3,
        _ => 0,
    }
}
