//! A spherical cap: the places within some distance of one.

use alloc::format;
use core::f64::consts::{FRAC_PI_2, PI};

use super::relation::{Interval, Relation};
use crate::error::Error;

/// The earth's mean radius, in metres.
pub(crate) const EARTH_RADIUS: f64 = 6_371_008.8;

/// An angle far above any rounding here, and far below the smallest cell: 0.06 mm on the earth.
const SLACK: f64 = 1e-11;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cap {
    /// Longitude and latitude, in degrees.
    pub(super) center: [f64; 2],
    /// In radians, at most π.
    pub(super) radius: f64,
}

/// The haversine of the angle between two places, given in degrees. It grows with their distance.
pub(crate) fn haversine([lon, lat]: [f64; 2], [other_lon, other_lat]: [f64; 2]) -> f64 {
    let of = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let cosines = lat.to_radians().cos() * other_lat.to_radians().cos();
    of(other_lat - lat) + cosines * of(other_lon - lon)
}

impl Cap {
    pub fn new(center @ [lon, lat]: [f64; 2], meters: f64) -> Result<Self, Error> {
        if lon.abs() <= 360.0 && lat.abs() <= 90.0 {
            return Ok(Self { center, radius: (meters / EARTH_RADIUS).min(PI) });
        }
        Err(Error::invalid(format!(
            "the centre {lon:?},{lat:?} must be a longitude and then a latitude from -90 to 90"
        )))
    }

    /// How a box of longitudes and latitudes lies to the cap.
    pub fn relate(&self, [lons, (south, north)]: [Interval; 2]) -> Relation {
        if south > 90.0 || north < -90.0 {
            return Relation::Outside;
        }
        let (sides, [lon, lat]) = ([lons, (south.max(-90.0), north.min(90.0))], self.center);
        // The rest of the sphere is a cap too, about the antipode.
        let meets = reaches(self.center, self.radius, sides);
        let meets_rest =
            || self.radius < PI && reaches([lon + 180.0, -lat], PI - self.radius, sides);
        Relation::of(meets, meets && !meets_rest())
    }

    /// The cap as each face of a cube sees it. `frame` gives a face's normal, and then its two axes.
    pub fn on_faces<const FACES: usize>(&self, frame: fn(u8) -> [[f64; 3]; 3]) -> [Cone; FACES] {
        let [(sin_lon, cos_lon), (sin_lat, cos_lat)] =
            self.center.map(|a| a.to_radians().sin_cos());
        let is_rest = self.radius > FRAC_PI_2;
        let (sign, angle) = if is_rest { (-1.0, PI - self.radius) } else { (1.0, self.radius) };
        let along = |[x, y, z]: [f64; 3]| (x * cos_lon + y * sin_lon) * cos_lat + z * sin_lat;
        // With no angle at all, the antipode would be on the cone too.
        let (sin, cos) = angle.max(4.0 * SLACK).sin_cos();
        let axis = |face: usize| frame(face as u8).map(|direction| sign * along(direction));
        core::array::from_fn(|face| Cone { axis: axis(face), sin, cos, is_rest })
    }
}

/// Whether a box of longitudes and latitudes may come within `radius` of a place.
fn reaches(center @ [lon, lat]: [f64; 2], radius: f64, [lons, lats]: [Interval; 2]) -> bool {
    let ((west, east), (south, north)) = (lons, lats);
    let past_west = (lon - west).rem_euclid(360.0);
    let is_between = east - west >= 360.0 || past_west <= east - west;
    // The nearest point of the box is on the nearest of its meridians.
    let apart = if is_between { 0.0 } else { (past_west - (east - west)).min(360.0 - past_west) };
    let (sin_lat, cos_lat) = lat.to_radians().sin_cos();
    let foot = sin_lat.atan2(cos_lat * apart.to_radians().cos()).to_degrees();
    // A haversine is flat near the antipode, so it needs a slack of its own there.
    let limit = ((radius + SLACK).min(PI) / 2.0).sin().powi(2) * (1.0 + 16.0 * f64::EPSILON);
    let is_near = |lat: f64| haversine(center, [lon + apart, lat]) <= limit;
    is_near(foot.clamp(south, north)) || apart > 90.0 && (is_near(south) || is_near(north))
}

/// A cap of at most a hemisphere, in the frame of a face whose points are `[1, u, v]`. There it is
/// convex, and needs no trigonometry.
#[derive(Clone, Copy)]
pub(crate) struct Cone {
    axis: [f64; 3],
    sin: f64,
    cos: f64,
    /// The cap is more than a hemisphere, and this cone is the rest of the sphere.
    is_rest: bool,
}

impl Cone {
    /// How a rectangle of u and v lies to the cap.
    #[inline]
    pub fn relate(&self, sides @ [(u0, u1), (v0, v1)]: [Interval; 2]) -> Relation {
        let corners = [(u0, v0), (u1, v0), (u0, v1), (u1, v1)].map(|(u, v)| self.excess(u, v));
        let is_held = corners.iter().fold(true, |all, &excess| all & (excess < -SLACK));
        let meets = corners.iter().fold(false, |any, &excess| any | (excess <= SLACK));
        let meets = meets || self.meets_between_corners(sides);
        if self.is_rest { Relation::of(!is_held, !meets) } else { Relation::of(meets, is_held) }
    }

    /// The sine of the angle by which a point is outside, times a length from 1 to √3.
    #[inline(always)]
    fn excess(&self, u: f64, v: f64) -> f64 {
        let [w, x, y] = self.axis;
        // The cross product keeps its digits at small angles, where the dot product is nearly 1.
        let cross = [x * v - y * u, y - w * v, w * u - x];
        let across = (cross[0] * cross[0] + cross[1] * cross[1] + cross[2] * cross[2]).sqrt();
        across * self.cos - (w + x * u + y * v) * self.sin
    }

    #[inline]
    fn meets_between_corners(&self, [us, vs]: [Interval; 2]) -> bool {
        let [w, x, y] = self.axis;
        // The quotient, if the divisor is positive and the quotient is in the interval.
        let within = |dividend: f64, divisor: f64, (lo, hi): Interval| {
            let fits = (divisor > 0.0) & (lo * divisor <= dividend) & (dividend <= hi * divisor);
            fits.then(|| dividend / divisor)
        };
        // An edge is part of a great circle, and this is that circle's nearest point to the axis.
        let meets_at_u = |u: f64| {
            within(y * (1.0 + u * u), w + x * u, vs).is_some_and(|v| self.excess(u, v) <= SLACK)
        };
        let meets_at_v = |v: f64| {
            within(x * (1.0 + v * v), w + y * v, us).is_some_and(|u| self.excess(u, v) <= SLACK)
        };
        let holds_axis = || within(x, w, us).and(within(y, w, vs)).is_some();
        meets_at_u(us.0) || meets_at_u(us.1) || meets_at_v(vs.0) || meets_at_v(vs.1) || holds_axis()
    }
}
