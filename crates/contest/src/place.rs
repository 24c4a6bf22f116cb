//! A cell of a square curve, and the way down to it through ever smaller quarters.

use curvefold::Curve;
use curvefold::internal::CurveKind;
use num_bigint::BigUint;

pub const ORDINALS: [&str; 4] = ["1st", "2nd", "3rd", "4th"];

#[derive(Clone, Copy)]
pub struct Place {
    pub kind: CurveKind,
    /// From 0 to 64.
    pub order: u32,
    pub key: u128,
}

/// A square on the way, and the choice of one of its quarters.
pub struct Level {
    /// The side of a quarter is 2^this.
    pub bits: u32,
    /// The least cell of each quarter, in the order of the curve.
    pub quarters: [[u64; 2]; 4],
    /// How many quarters come before the chosen one.
    pub skipped: usize,
    /// How many cells of the whole curve come before the chosen quarter.
    pub total: u128,
}

impl Place {
    pub fn of_cell(kind: CurveKind, order: u32, cell: [u64; 2]) -> Self {
        Self { kind, order, key: curve(kind, order).encode(&cell).expect("the cell was checked") }
    }

    pub fn cell(&self) -> [u64; 2] {
        self.cell_of(self.key)
    }

    pub fn cell_of(&self, key: u128) -> [u64; 2] {
        let mut cell = [0; 2];
        curve(self.kind, self.order).decode(key, &mut cell).expect("the key was checked");
        cell
    }

    /// The Z problem counts from 0, and those of the Hilbert curve from 1.
    pub fn first(&self) -> u8 {
        (self.kind == CurveKind::Hilbert).into()
    }

    /// Its place along the curve, as the contest counts.
    pub fn number(&self) -> BigUint {
        BigUint::from(self.key) + self.first()
    }

    /// A cell's coordinates, as the contest counts.
    pub fn counted(&self, cell: [u64; 2]) -> [u128; 2] {
        cell.map(|coordinate| u128::from(coordinate) + u128::from(self.first()))
    }

    /// From the whole grid down to a square of four cells. The library says where each quarter
    /// lies, so no second rule for turning the curve is written here.
    pub fn levels(self) -> impl Iterator<Item = Level> {
        (0..self.order).rev().map(move |bits| {
            let square = self.key >> (2 * bits) & !3;
            let corner = |index: u128| {
                self.cell_of((square | index) << (2 * bits)).map(|at| at >> bits << bits)
            };
            Level {
                bits,
                quarters: [0, 1, 2, 3].map(corner),
                skipped: (self.key >> (2 * bits) & 3) as usize,
                total: self.key >> (2 * bits) << (2 * bits),
            }
        })
    }
}

impl Level {
    /// Whether a quarter is the upper half of the square, on each axis.
    pub fn halves(&self, index: usize) -> [bool; 2] {
        self.quarters[index].map(|at| at >> self.bits & 1 == 1)
    }
}

/// A curve has at least one bit. The one cell of order 0 is the first of order 1.
fn curve(kind: CurveKind, order: u32) -> Curve {
    kind.cube(2, Some(order.max(1))).expect("the order was checked")
}
