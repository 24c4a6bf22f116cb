//! What makes rings a valid polygon. Rings may touch, as those of real maps do, but not cross.

use alloc::{format, string::String, vec::Vec};

use super::crossing;
use super::edges::Polygons;
use super::plane::Point;
use crate::error::Error;

const MAX_POINTS: usize = 10_000_000;
/// The product of two lengths must not overflow.
const MAX_COORDINATE: f64 = 1e150;

/// The index of a ring in its polygon, and the rest of a sentence about it.
type Fault = (usize, String);

impl Polygons {
    pub fn new(polygons: &[Vec<&[Point]>]) -> Result<Self, Error> {
        let points: usize = polygons.iter().flatten().map(|ring| ring.len()).sum();
        if points > MAX_POINTS {
            let message = format!("a shape has at most {MAX_POINTS} points, not {points}");
            return Err(Error::invalid(message));
        }
        if polygons.iter().all(Vec::is_empty) {
            return Err(Error::invalid("the shape is empty: a polygon needs at least one ring"));
        }
        for (index, rings) in polygons.iter().enumerate() {
            check(rings).map_err(|(ring, fault)| {
                Error::invalid(match polygons.len() {
                    1 => format!("ring {} {fault}", ring + 1),
                    _ => format!("ring {} of polygon {} {fault}", ring + 1, index + 1),
                })
            })?;
        }
        Ok(Self::of(polygons.iter().filter(|rings| !rings.is_empty()).map(|rings| directed(rings))))
    }
}

/// Each ring, and whether it runs the wrong way for its part.
fn directed<'a>(rings: &[&'a [Point]]) -> impl Iterator<Item = (&'a [Point], bool)> {
    rings.iter().enumerate().map(|(index, &ring)| (ring, (double_area(ring) > 0.0) == (index > 0)))
}

fn check(rings: &[&[Point]]) -> Result<(), Fault> {
    for (index, ring) in rings.iter().enumerate() {
        check_points(ring).map_err(|fault| (index, fault))?;
    }
    if let Some([(ring, edge), (other, other_edge)]) = crossing::find(rings) {
        let crossed = if other == ring { "itself".into() } else { format!("ring {}", other + 1) };
        let (from, other_from) = (rings[ring][edge], rings[other][other_edge]);
        let place = format!("the edge from {from:?} crosses the edge from {other_from:?}");
        return Err((ring, format!("crosses {crossed}: {place}")));
    }
    if let Some(flat) = rings.iter().position(|ring| double_area(ring) == 0.0) {
        return Err((flat, "encloses no area, or crosses itself at one of its points".into()));
    }
    if rings.len() > 1 {
        let polygon = Polygons::of([directed(rings)]);
        let is_astray = |&hole: &usize| polygon.winding_round(hole).is_some_and(|turns| turns < 1);
        if let Some(hole) = (1..rings.len()).find(is_astray) {
            let fault = "is a hole, but lies outside ring 1 or in another hole; separate areas \
                         make a multipolygon";
            return Err((hole, fault.into()));
        }
    }
    Ok(())
}

fn check_points(ring: &[Point]) -> Result<(), String> {
    let is_valid = |point: &Point| point.iter().all(|value| value.abs() <= MAX_COORDINATE);
    if let Some(point) = ring.iter().find(|point| !is_valid(point)) {
        return Err(format!("has the point {point:?}, which is not within ±{MAX_COORDINATE:?}"));
    }
    match ring {
        [first, _, .., last] if first != last => {
            Err(format!("is not closed: it starts at {first:?} and ends at {last:?}"))
        }
        [_, _, _, _, ..] => Ok(()),
        _ => Err(format!("needs at least 4 points, the last as the first, not {}", ring.len())),
    }
}

/// It is positive if the ring runs anticlockwise.
fn double_area(ring: &[Point]) -> f64 {
    let [x, y] = ring[0];
    let wedge = |a: Point, b: Point| (a[0] - x) * (b[1] - y) - (b[0] - x) * (a[1] - y);
    ring.windows(2).map(|edge| wedge(edge[0], edge[1])).sum()
}
