//! The shapes that a query can have.

use alloc::{borrow::Cow, format, vec::Vec};

#[cfg(feature = "std")]
use super::cap::Cap;
use super::polygon::Polygons;
use super::relation::{Interval, Relation};
use crate::error::Error;

/// A circle, a distance on the globe, a rectangle or polygons. Each includes its boundary.
///
/// [`Curve::cover`](crate::Curve::cover), [`Grid::cover`](crate::Grid::cover) and
/// [`Codec::cover`](crate::geo::Codec::cover) turn it into ranges of keys.
#[derive(Clone, Debug)]
pub struct Shape(pub(super) Figure);

#[derive(Clone, Debug)]
pub(super) enum Figure {
    Circle {
        center: Vec<f64>,
        radius: f64,
    },
    #[cfg(feature = "std")]
    Cap(Cap),
    /// The interval of x may run backwards.
    Rectangle([Interval; 2]),
    Polygons(Polygons),
}

impl Shape {
    /// The points at most `radius` from `center`, in any number of axes.
    ///
    /// # Errors
    ///
    /// If a value is not finite, or the radius is negative.
    pub fn circle(center: &[f64], radius: f64) -> Result<Self, Error> {
        if center.is_empty() || !center.iter().all(|value| value.is_finite()) {
            let message = format!("the centre needs a finite value on each axis, not {center:?}");
            return Err(Error::invalid(message));
        }
        check_length_of("the radius", radius)?;
        Ok(Self(Figure::Circle { center: center.into(), radius }))
    }

    /// The places at most `meters` from `[longitude, latitude]`, as
    /// [`geo::distance`](crate::geo::distance) measures it. This needs the `std` feature.
    ///
    /// # Errors
    ///
    /// If the centre is not in degrees, or the distance is negative or not finite.
    #[cfg(feature = "std")]
    pub fn near(center: [f64; 2], meters: f64) -> Result<Self, Error> {
        check_length_of("the distance", meters)?;
        Ok(Self(Figure::Cap(Cap::new(center, meters)?)))
    }

    /// The points from corner `lo` to corner `hi`, which may be infinite.
    ///
    /// # Errors
    ///
    /// If a value is NaN, or `lo` exceeds `hi` on an axis.
    pub fn rectangle(lo: [f64; 2], hi: [f64; 2]) -> Result<Self, Error> {
        if lo[0] > hi[0] {
            let (lo, hi) = (lo[0], hi[0]);
            return Err(Error::invalid(format!(
                "the box runs backwards on axis 0, from {lo:?} to {hi:?}, and does not wrap"
            )));
        }
        Self::wrapping_rectangle(lo, hi)
    }

    /// A [`rectangle`](Self::rectangle) on an x axis whose ends meet. If `lo` has the larger x, it
    /// takes the values from that one up and from the other down, as across the antimeridian.
    ///
    /// # Errors
    ///
    /// If a value is NaN, or `lo` has the larger y.
    pub fn wrapping_rectangle(lo: [f64; 2], hi: [f64; 2]) -> Result<Self, Error> {
        if lo.iter().chain(&hi).any(|value| value.is_nan()) {
            return Err(Error::invalid(format!("the corners {lo:?} and {hi:?} must not hold NaN")));
        }
        if lo[1] > hi[1] {
            let (lo, hi) = (lo[1], hi[1]);
            let message = format!("the box runs backwards on axis 1, from {lo:?} to {hi:?}");
            return Err(Error::invalid(message));
        }
        Ok(Self(Figure::Rectangle([(lo[0], hi[0]), (lo[1], hi[1])])))
    }

    /// A polygon with straight edges: its outer ring, and then its holes. A ring ends on its first
    /// point, and may run either way round.
    ///
    /// ```
    /// let triangle = [[0.0, 0.0], [9.0, 0.0], [0.0, 9.0], [0.0, 0.0]];
    /// let shape = curvefold::Shape::polygon(&[triangle])?;
    /// assert_eq!(curvefold::Curve::hilbert(2, 4)?.cover::<u32>(&shape, 3)?.len(), 3);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a ring is open, has no area, has a coordinate beyond ±1e150 or crosses itself or another,
    /// or if a hole lies outside the polygon. The message names the ring, counted from 1. Also if
    /// there is no ring, or there are over 10 million points.
    pub fn polygon(rings: &[impl AsRef<[[f64; 2]]>]) -> Result<Self, Error> {
        Self::multipolygon(&[rings])
    }

    /// The points that are in any of several [polygons](Self::polygon), which may overlap.
    ///
    /// # Errors
    ///
    /// Those of [`polygon`](Self::polygon).
    pub fn multipolygon<R: AsRef<[[f64; 2]]>>(polygons: &[impl AsRef<[R]>]) -> Result<Self, Error> {
        let rings = |polygon| Vec::from_iter(<[R]>::iter(polygon).map(R::as_ref));
        let polygons: Vec<_> = polygons.iter().map(AsRef::as_ref).map(rings).collect();
        Ok(Self(Figure::Polygons(Polygons::new(&polygons)?)))
    }

    pub(crate) fn check_axes(&self, of_keys: usize) -> Result<(), Error> {
        let axes = match &self.0 {
            Figure::Circle { center, .. } => center.len(),
            _ => 2,
        };
        if axes == of_keys {
            return Ok(());
        }
        Err(Error::invalid(format!("the shape has {axes} axes, but the keys have {of_keys}")))
    }

    /// A distance on the globe needs keys whose bounds are longitudes and then latitudes.
    pub(crate) fn check_degrees(&self, bounds: Option<&[Interval]>) -> Result<(), Error> {
        if !self.is_spherical() {
            return Ok(());
        }
        let reach = |(lo, hi): Interval| lo.abs().max(hi.abs());
        let fault = match bounds.map(|bounds| (reach(bounds[0]), reach(bounds[1]))) {
            None => "these keys have no bounds",
            Some((x, y)) if x.max(y) > 361.0 => "these bounds are not in degrees",
            Some((x, y)) if x <= 90.0 && y > 91.0 => "these bounds seem to have latitude first",
            Some(_) => return Ok(()),
        };
        Err(Error::invalid(format!(
            "a distance on the globe needs keys of longitude and then latitude, but {fault}"
        )))
    }

    fn is_spherical(&self) -> bool {
        match self.0 {
            #[cfg(feature = "std")]
            Figure::Cap(_) => true,
            _ => false,
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn as_cap(&self) -> Option<&Cap> {
        match &self.0 {
            Figure::Cap(cap) => Some(cap),
            _ => None,
        }
    }

    /// The shape as a map in degrees takes it, where a longitude may be a turn too far east or west.
    pub(crate) fn in_degrees(&self) -> Result<Cow<'_, Self>, Error> {
        let [(west, east), (south, north)] = self.reach();
        if east.max(-west) > 540.0 || north.max(-south) > 360.0 || south.max(-north) > 90.0 {
            return Err(Error::invalid(format!(
                "the keys are of longitude and then latitude, in degrees, but the shape reaches from \
                 {west:?},{south:?} to {east:?},{north:?}"
            )));
        }
        let turned = |x: f64| if x.abs() > 180.0 { x - 360.0 * x.signum() } else { x };
        Ok(match self.0 {
            Figure::Rectangle([(from, to), lats]) if from > to => {
                Cow::Owned(Self(Figure::Rectangle([(turned(from), turned(to)), lats])))
            }
            _ => Cow::Borrowed(self),
        })
    }

    /// The least and greatest finite x and y of a flat shape of two axes.
    pub(crate) fn reach(&self) -> [Interval; 2] {
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        match &self.0 {
            Figure::Circle { center, radius } => {
                [0, 1].map(|i| (center[i] - radius, center[i] + radius))
            }
            Figure::Rectangle(sides) => sides.map(|(from, to)| {
                let (from, to) = (finite(from), finite(to));
                (from.min(to), from.max(to))
            }),
            Figure::Polygons(polygons) => polygons.bounds(),
            #[cfg(feature = "std")]
            Figure::Cap(_) => [(0.0, 0.0); 2],
        }
    }

    /// `sides` has an interval for each of the shape's axes. One that runs backwards is empty.
    pub(crate) fn relate(&self, sides: &[Interval]) -> Relation {
        if sides.iter().any(|(lo, hi)| lo > hi) {
            return Relation::Outside;
        }
        match &self.0 {
            Figure::Circle { center, radius } => relate_circle(center, *radius, sides),
            #[cfg(feature = "std")]
            Figure::Cap(cap) => cap.relate([sides[0], sides[1]]),
            Figure::Rectangle(rectangle) => relate_rectangle(*rectangle, [sides[0], sides[1]]),
            Figure::Polygons(polygons) => polygons.relate([sides[0], sides[1]]),
        }
    }
}

fn check_length_of(name: &str, length: f64) -> Result<(), Error> {
    if length.is_finite() && length >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid(format!("{name} must be finite and not negative, not {length:?}")))
}

fn relate_circle(center: &[f64], radius: f64, sides: &[Interval]) -> Relation {
    // In radii, so that no square overflows or vanishes where it matters.
    let square = |length: f64| if length > 0.0 { length / radius * (length / radius) } else { 0.0 };
    let (mut nearest, mut farthest) = (0.0, 0.0);
    for (&center, &(lo, hi)) in center.iter().zip(sides) {
        nearest += square((lo - center).max(center - hi));
        farthest += square((center - lo).max(hi - center));
    }
    let slack = (sides.len() + 8) as f64 * f64::EPSILON;
    Relation::of(nearest <= 1.0 + slack, farthest <= 1.0 - slack)
}

fn relate_rectangle(rectangle: [Interval; 2], sides: [Interval; 2]) -> Relation {
    let (mut meets, mut is_held) = (true, true);
    for ((from, to), (lo, hi)) in rectangle.into_iter().zip(sides) {
        let both_or_either = |a: bool, b: bool| if from <= to { a && b } else { a || b };
        meets &= both_or_either(hi >= from, lo <= to);
        is_held &= both_or_either(lo >= from, hi <= to);
    }
    Relation::of(meets, is_held)
}
