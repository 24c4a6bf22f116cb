//! The boundary and the inside of a shape, for pictures and for copying it.

use alloc::{vec, vec::Vec};
use core::f64::consts::TAU;

use super::cap::Cap;
use super::relation::Relation;
use super::shape::{Figure, Shape};

const STEPS: u32 = 720;

impl Shape {
    /// The boundary of a shape of two axes, as lines of points. Open sides end at `bounds`. On a map
    /// that `goes_round`, a line has no jump, and so may run past ±180.
    #[doc(hidden)]
    pub fn trace(&self, bounds: [(f64, f64); 2], goes_round: bool) -> Vec<Vec<[f64; 2]>> {
        let angles = (0..=STEPS).map(|step| (TAU * f64::from(step) / f64::from(STEPS)).sin_cos());
        match &self.0 {
            Figure::Circle { center, radius } => {
                let at = |(sin, cos)| [center[0] + radius * cos, center[1] + radius * sin];
                vec![angles.map(at).collect()]
            }
            Figure::Cap(cap) => vec![trace_cap(cap, angles)],
            &Figure::Rectangle([(from, to), (south, north)]) => {
                let [(min, max), (lowest, highest)] = bounds;
                let (south, north) = (south.max(lowest), north.min(highest));
                let ring = |(west, east): (f64, f64)| {
                    vec![[west, south], [east, south], [east, north], [west, north], [west, south]]
                };
                let closed = |x: f64| if x.is_finite() { x } else { x.clamp(min, max) };
                match from <= to {
                    true => vec![ring((closed(from), closed(to)))],
                    false if goes_round => {
                        vec![ring((from, to + 360.0 * ((from - to) / 360.0).ceil()))]
                    }
                    false => vec![ring((from, max)), ring((min, to))],
                }
            }
            Figure::Polygons(polygons) => polygons.iter().flatten().map(Vec::from).collect(),
        }
    }

    /// Whether a shape of two axes holds a point, to within rounding.
    #[doc(hidden)]
    pub fn holds(&self, [x, y]: [f64; 2]) -> bool {
        self.relate(&[(x, x), (y, y)]) != Relation::Outside
    }

    /// The rings of each polygon, if the shape is polygons.
    #[doc(hidden)]
    pub fn polygons(&self) -> Option<Vec<Vec<&[[f64; 2]]>>> {
        match &self.0 {
            Figure::Polygons(polygons) => Some(polygons.iter().map(Vec::from_iter).collect()),
            _ => None,
        }
    }
}

/// `bearings` are sines and cosines.
fn trace_cap(cap: &Cap, bearings: impl Iterator<Item = (f64, f64)>) -> Vec<[f64; 2]> {
    let ([lon, lat], (sin_radius, cos_radius)) = (cap.center, cap.radius.sin_cos());
    let (sin_lat, cos_lat) = lat.to_radians().sin_cos();
    let mut turn = 0.0;
    let place = |(sin, cos): (f64, f64)| {
        let (east, north) = (sin_radius * sin, sin_radius * cos);
        let (out, up) =
            (cos_radius * cos_lat - north * sin_lat, cos_radius * sin_lat + north * cos_lat);
        turn += (east.atan2(out).to_degrees() - turn + 180.0).rem_euclid(360.0) - 180.0;
        [lon + turn, up.atan2(out.hypot(east)).to_degrees()]
    };
    bearings.map(place).collect()
}
