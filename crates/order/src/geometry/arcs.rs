//! The box around a line on the globe, whose edges are arcs that bulge towards the poles.

use super::bounds::Bounds;

/// On the ellipsoid an edge strays from the great circle, by less than this times its angle squared.
const ELLIPSOID_MARGIN: f64 = 0.003;

/// With `is_shell`, a ring that runs clockwise encloses the rest of the globe.
pub(super) fn of_line(vertices: &mut dyn Iterator<Item = [f64; 2]>, is_shell: bool) -> Bounds {
    let Some(first) = vertices.next() else { return Bounds::EMPTY };
    let (mut bounds, mut from) = (Bounds::of_point(first), first);
    // Longitudes that go on past ±180, and twice the area that the line runs anticlockwise round.
    let (mut east, mut reach, mut area, mut crosses) = (0.0, [0.0f64; 2], 0.0, false);
    for to in vertices {
        let step = (to[0] - from[0] + 180.0).rem_euclid(360.0) - 180.0;
        crosses |= (to[0] - from[0]).abs() >= 180.0;
        east += step;
        reach = [reach[0].min(east), reach[1].max(east)];
        area -= step * (from[1] + to[1]);
        bounds = bounds.union(Bounds::of_point(to));
        let [south, north] = latitudes(from[1], to[1], step);
        (bounds.min[1], bounds.max[1]) = (bounds.min[1].min(south), bounds.max[1].max(north));
        from = to;
    }
    // A ring round a pole passes every longitude.
    if from[1] == first[1]
        && (reach[1] - reach[0] > 359.999 || is_shell && from == first && area < 0.0)
    {
        return bounds.union(Bounds::GLOBE);
    } else if crosses {
        (bounds.min[0], bounds.max[0]) = (bounds.min[0].min(-180.0), bounds.max[0].max(180.0));
    }
    bounds
}

/// The least and greatest on the arc between two latitudes that are `step` degrees east of each
/// other.
fn latitudes(from: f64, to: f64, step: f64) -> [f64; 2] {
    let [(sin_from, cos_from), (sin_to, cos_to), (sin_step, cos_step)] =
        [from, to, step].map(|degrees| degrees.to_radians().sin_cos());
    // The northward and eastward parts of the heading at the start, and the northward at the end.
    let leaves = cos_from * sin_to - sin_from * cos_to * cos_step;
    let eastward = cos_to * sin_step;
    let arrives = cos_from * sin_to * cos_step - sin_from * cos_to;
    // Clairaut: along a great circle, the cosine of the latitude times the heading's sine stays the
    // same.
    let apex = leaves.hypot(eastward * sin_from).atan2((eastward * cos_from).abs()).to_degrees();
    let north = if leaves > 0.0 && arrives < 0.0 { apex } else { from.max(to) };
    let south = if leaves < 0.0 && arrives > 0.0 { -apex } else { from.min(to) };
    let margin = (ELLIPSOID_MARGIN * step.to_radians().powi(2)).to_degrees() + 1e-9 * step.abs();
    [(south - margin).max(-90.0), (north + margin).min(90.0)]
}
