//! A curve of two axes as a tree of boxes, for pictures that show only a part of it.

use alloc::vec::Vec;

use crate::curve::Curve;
use crate::error::{Error, check_length};
use crate::form::Form;
use crate::gilbert::{Block, Split};
use crate::point;

/// A run of keys whose cells fill a box.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    curve: Curve,
    first: u128,
    last: u128,
    /// Gilbert's block, unless it is a line. A line splits in half, as the other curves' boxes do.
    block: Option<Block<2>>,
}

impl Stretch {
    /// Fails unless the curve has two axes.
    pub fn whole(curve: Curve) -> Result<Self, Error> {
        check_length("coordinates", 2, curve.axes())?;
        let block = (curve.form == Form::Rectangle).then(|| Block::whole(curve.far_corner()));
        let block = block.filter(|block| !block.is_line());
        Ok(Self { curve, first: 0, last: curve.last_key(), block })
    }

    /// The key at which it starts.
    pub fn first_key(&self) -> u128 {
        self.first
    }

    /// The first and the last cell.
    pub fn ends(&self) -> [[u64; 2]; 2] {
        [self.first, self.last].map(|key| {
            let mut cell = [0; 2];
            point::decode(&self.curve, key, &mut cell);
            cell
        })
    }

    /// The least and the greatest cell of the box.
    pub fn corners(&self) -> [[u64; 2]; 2] {
        let [a, b] = match (self.block, self.curve.form) {
            (Some(block), _) => block.opposite_corners(),
            (None, Form::Rectangle | Form::Cuboid) => self.ends(),
            (None, Form::Cube(_) | Form::Unequal(..)) => {
                let [mut lo, mut hi] = [[0; 2]; 2];
                let found = self.curve.bounding_box(self.first, self.last, &mut lo, &mut hi);
                found.expect("the keys are the curve's");
                [lo, hi]
            }
        };
        [u64::min, u64::max].map(|pick| [pick(a[0], b[0]), pick(a[1], b[1])])
    }

    /// The two or three stretches that make it up, in order. It must have more than one cell.
    pub fn parts(&self) -> Vec<Self> {
        let Some(block) = self.block else {
            let middle = self.first.midpoint(self.last);
            return [Self { last: middle, ..*self }, Self { first: middle + 1, ..*self }].into();
        };
        let (mut parts, mut first) = (Vec::with_capacity(3), self.first);
        let mut add = |part: &Block<2>| {
            let (last, block) = (first + part.cells() - 1, (!part.is_line()).then_some(*part));
            parts.push(Self { first, last, block, ..*self });
            first = last + 1;
            false
        };
        let last_part = block.find_part(&mut add);
        add(&last_part);
        parts
    }
}
