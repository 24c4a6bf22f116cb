//! The box around a geometry.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: [f64; 2],
    pub max: [f64; 2],
}

impl Bounds {
    pub const EMPTY: Self = Self { min: [f64::INFINITY; 2], max: [f64::NEG_INFINITY; 2] };
    pub const GLOBE: Self = Self { min: [-180.0, -90.0], max: [180.0, 90.0] };

    /// An empty point is written as NaN.
    pub fn of_point([x, y]: [f64; 2]) -> Self {
        if x.is_nan() || y.is_nan() { Self::EMPTY } else { Self { min: [x, y], max: [x, y] } }
    }

    pub fn is_empty(&self) -> bool {
        self.min[0] > self.max[0]
    }

    pub fn union(self, other: Self) -> Self {
        // No corner is NaN, so plain comparisons do, and they are one instruction each.
        let least = |a: f64, b: f64| if a < b { a } else { b };
        let greatest = |a: f64, b: f64| if a > b { a } else { b };
        Self {
            min: [least(self.min[0], other.min[0]), least(self.min[1], other.min[1])],
            max: [greatest(self.max[0], other.max[0]), greatest(self.max[1], other.max[1])],
        }
    }

    /// NaN for an empty box.
    pub fn centre(&self, axis: usize) -> f64 {
        self.min[axis] / 2.0 + self.max[axis] / 2.0
    }
}
