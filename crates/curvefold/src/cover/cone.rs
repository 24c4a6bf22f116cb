//! A cap as a face of S2's cube sees it.

use core::array;
use core::f64::consts::{FRAC_PI_2, PI};

use super::cap::{Cap, SLACK};
use super::relation::{Interval, Relation};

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
    /// One for each face. `frame` gives a face's normal, and then its two axes.
    pub fn on_faces<const FACES: usize>(
        cap: &Cap,
        frame: fn(u8) -> [[f64; 3]; 3],
    ) -> [Self; FACES] {
        let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = cap.center.map(|a| a.to_radians().sin_cos());
        let is_rest = cap.radius > FRAC_PI_2;
        let (sign, angle) = if is_rest { (-1.0, PI - cap.radius) } else { (1.0, cap.radius) };
        let along = |[x, y, z]: [f64; 3]| (x * cos_lon + y * sin_lon) * cos_lat + z * sin_lat;
        // With no angle at all, the antipode would be on the cone too.
        let (sin, cos) = angle.max(4.0 * SLACK).sin_cos();
        let axis = |face: usize| frame(face as u8).map(|direction| sign * along(direction));
        array::from_fn(|face| Self { axis: axis(face), sin, cos, is_rest })
    }

    /// How a rectangle of u and v lies to the cap.
    pub fn relate(&self, sides @ [(u0, u1), (v0, v1)]: [Interval; 2]) -> Relation {
        let corners = [(u0, v0), (u1, v0), (u0, v1), (u1, v1)].map(|(u, v)| self.excess(u, v));
        let is_held = corners.iter().all(|&excess| excess < -SLACK);
        let meets =
            corners.iter().any(|&excess| excess <= SLACK) || self.meets_between_corners(sides);
        self.relation(meets, is_held)
    }

    /// The same for the four rectangles between three values of u and three of v. That of `us[i]`
    /// and `vs[j]` is at `2 * j + i`. Their nine corners nearly always settle it.
    #[inline(always)]
    pub fn relate_quarters(&self, us: [f64; 3], vs: [f64; 3]) -> [Relation; 4] {
        let longer = |[lo, middle, hi]: [f64; 3]| (middle - lo).max(hi - middle);
        // Between the corners, the square of the distance from the axis dips by at most this.
        let dip = (longer(us).powi(2) + longer(vs).powi(2)) / 4.0;
        let (mut held, mut clear) = (0, 0);
        for corner in 0..9 {
            let (squared, radius) = self.section(us[corner % 3], vs[corner / 3]);
            let (inner, outer) = (radius - SLACK, radius + SLACK);
            held |= u32::from(squared * self.cos.powi(2) < inner * inner.abs()) << corner;
            clear |= u32::from((squared - dip) * self.cos.powi(2) > outer * outer) << corner;
        }
        let mut relations = [Relation::Outside; 4];
        for (quarter, relation) in relations.iter_mut().enumerate() {
            let (i, j) = (quarter % 2, quarter / 2);
            let corners = 0b11_011 << (3 * j + i);
            let (held, is_clear) = (held & corners, clear & corners == corners);
            *relation = match (held == 0) & !is_clear {
                true => self.relate([(us[i], us[i + 1]), (vs[j], vs[j + 1])]),
                false => self.relation(!is_clear, held == corners),
            };
        }
        relations
    }

    /// From how a rectangle lies to the cone, how it lies to the cap.
    #[inline(always)]
    fn relation(&self, meets: bool, is_held: bool) -> Relation {
        if self.is_rest { Relation::of(!is_held, !meets) } else { Relation::of(meets, is_held) }
    }

    /// The square of a point's distance from the axis, and the cone's radius there times `cos`.
    #[inline(always)]
    fn section(&self, u: f64, v: f64) -> (f64, f64) {
        let [w, x, y] = self.axis;
        // The cross product keeps its digits at small angles, where the dot product is nearly 1.
        let cross = [x * v - y * u, y - w * v, w * u - x];
        let squared = cross[0] * cross[0] + cross[1] * cross[1] + cross[2] * cross[2];
        (squared, (w + x * u + y * v) * self.sin)
    }

    /// The sine of the angle by which a point is outside, times a length from 1 to √3.
    #[inline(always)]
    fn excess(&self, u: f64, v: f64) -> f64 {
        let (squared, radius) = self.section(u, v);
        squared.sqrt() * self.cos - radius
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
