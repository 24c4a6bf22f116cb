//! A spherical cap: the places within some distance of one.

use alloc::format;
use core::f64::consts::PI;

use super::relation::{Interval, Relation};
use crate::error::Error;

/// The earth's mean radius, in metres.
pub(crate) const EARTH_RADIUS: f64 = 6_371_008.8;

/// An angle far above any rounding here, and far below the smallest cell: 0.06 mm on the earth.
pub(super) const SLACK: f64 = 1e-11;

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

pub(crate) fn check_place([lon, lat]: [f64; 2]) -> Result<(), Error> {
    if lon.abs() <= 360.0 && lat.abs() <= 90.0 {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "the place {lon:?},{lat:?} must be a longitude and then a latitude from -90 to 90"
    )))
}

impl Cap {
    pub fn new(center: [f64; 2], meters: f64) -> Result<Self, Error> {
        check_place(center)?;
        Ok(Self { center, radius: (meters / EARTH_RADIUS).min(PI) })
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
