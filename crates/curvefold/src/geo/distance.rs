//! The distance between two places.

use crate::Error;
use crate::cover::{EARTH_RADIUS, check_place, haversine};

/// The metres between two places `[longitude, latitude]`, on a sphere of radius 6,371,008.8 m. That is
/// within 0.6% of their distance on the earth's ellipsoid. This needs the `std` feature.
///
/// ```
/// let meters = curvefold::geo::distance([2.35, 48.86], [-0.13, 51.51])?;
/// assert_eq!((meters / 1000.0).round(), 343.0);
/// # Ok::<(), curvefold::Error>(())
/// ```
///
/// # Errors
///
/// If a longitude is not within ±360, or a latitude not within ±90.
pub fn distance(start: [f64; 2], end: [f64; 2]) -> Result<f64, Error> {
    [start, end].into_iter().try_for_each(check_place)?;
    // The two haversines add up to 1, but each keeps the digits that the other loses.
    let (near, far) = (haversine(start, end), haversine([start[0] + 180.0, -start[1]], end));
    Ok(2.0 * EARTH_RADIUS * near.abs().sqrt().atan2(far.abs().sqrt()))
}
