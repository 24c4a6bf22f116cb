//! The box around each geometry of an array, in WKB, WKT or GeoArrow's nested lists.

use std::ops::Range;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_schema::DataType;

use super::bounds::Bounds;
use super::geoarrow::{Coordinates, items};
use super::{arcs, wkb};

/// What joins two vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edges {
    Straight,
    /// Arcs on the globe. A ring encloses its smaller side, or else, if `is_oriented`, its left.
    Arcs {
        is_oriented: bool,
    },
}

impl Edges {
    fn bounds(self, vertices: &mut dyn Iterator<Item = [f64; 2]>, is_shell: bool) -> Bounds {
        match self {
            Self::Straight => vertices.map(Bounds::of_point).fold(Bounds::EMPTY, Bounds::union),
            Self::Arcs { is_oriented } => arcs::of_line(vertices, is_oriented && is_shell),
        }
    }
}

/// A box for each row, or `None` if some row is no geometry.
pub(super) fn of_rows(array: &dyn Array, edges: Edges) -> Option<Vec<Bounds>> {
    let (mut boxes, mut bytes) = (Vec::with_capacity(array.len()), Vec::new());
    if let Some(values) = array.as_binary_opt::<i64>() {
        for value in values {
            boxes.push(
                value.map_or(Some(Bounds::EMPTY), |b| {
                    of_plain_point(b).or_else(|| of_wkb(b, edges))
                })?,
            );
        }
        return Some(boxes);
    }
    for row in 0..array.len() {
        boxes.push(match array.as_string_opt::<i64>() {
            _ if array.is_null(row) => Bounds::EMPTY,
            Some(texts) => {
                bytes.clear();
                wkb::push_wkt(&mut bytes, texts.value(row))?;
                of_wkb(&bytes, edges)?
            }
            None => of_nested(array, row..row + 1, edges)?,
        });
    }
    Some(boxes)
}

/// The innermost list counts as a line, which holds its points whatever it really is.
fn of_nested(array: &dyn Array, mut rows: Range<usize>, edges: Edges) -> Option<Bounds> {
    if let Some(coordinates) = Coordinates::of(array) {
        let corners = rows.flat_map(|row| coordinates.corners(row));
        return Some(
            if coordinates.is_box { Edges::Straight } else { edges }.bounds(&mut { corners }, true),
        );
    }
    rows.try_fold(Bounds::EMPTY, |bounds, row| {
        let (inner, rows) = items(array, row)?;
        // A union has no nulls but those of its members.
        let is_null = matches!(array.data_type(), DataType::Union(..)) && inner.is_null(rows.start);
        Some(if is_null { bounds } else { bounds.union(of_nested(inner, rows, edges)?) })
    })
}

/// The commonest value by far: a point in two dimensions, least significant byte first.
#[inline]
pub fn of_plain_point(bytes: &[u8]) -> Option<Bounds> {
    let ([x, y], []) = bytes.strip_prefix(&[1, 1, 0, 0, 0])?.as_chunks() else { return None };
    Some(Bounds::of_point([f64::from_le_bytes(*x), f64::from_le_bytes(*y)]))
}

fn of_wkb(bytes: &[u8], edges: Edges) -> Option<Bounds> {
    let mut bounds = Bounds::EMPTY;
    wkb::parts(bytes, |part| {
        let mut is_shell = part.kind == wkb::POLYGON;
        part.lines(|line| bounds = bounds.union(edges.bounds(line, std::mem::take(&mut is_shell))));
    })?;
    Some(bounds)
}
