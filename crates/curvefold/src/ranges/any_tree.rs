//! Chooses a curve's tree, and runs each search on it.

use alloc::vec::Vec;
use core::iter::repeat;

use super::capped;
use super::cube::{Cube, CubeTree};
use super::exact::{self, Runs};
use super::plane::Plane;
use super::range::KeyRange;
use super::tree::Margins;
use super::unequal::UnequalTree;
use crate::number::Integer;
use crate::{Curve, Error};

#[derive(Clone, Copy, Debug)]
pub(super) enum AnyTree {
    Cube(Cube),
    Unequal(UnequalTree),
}

impl AnyTree {
    pub fn of(curve: &Curve) -> Result<Self, Error> {
        Ok(match curve.check_has_ranges()? {
            (rule, None) => Self::Cube(Cube { rule, axes: curve.axes(), bits: curve.bits() }),
            (rule, Some(widths)) => Self::Unequal(UnequalTree::new(rule, widths)),
        })
    }

    /// The margins of a box, from its first and last cell on each axis.
    pub fn margins(&self, side: impl Fn(usize) -> (u64, u64)) -> Margins<u128> {
        match self {
            Self::Cube(cube) => cube.margins(side),
            Self::Unequal(tree) => tree.margins(side),
        }
    }

    pub fn runs(&self, boxes: &[Margins<u128>], from: u128) -> AnyRuns {
        let boxes = boxes.iter().copied();
        match *self {
            Self::Cube(cube) => AnyRuns::Cube(Runs::new(repeat(cube.tree()).zip(boxes), from)),
            Self::Unequal(tree) => AnyRuns::Unequal(Runs::new(repeat(tree).zip(boxes), from)),
        }
    }

    pub fn next_key(&self, boxes: &[Margins<u128>], from: u128) -> Option<u128> {
        match *self {
            Self::Cube(cube) => exact::next_key(cube.tree(), boxes, from),
            Self::Unequal(tree) => exact::next_key(tree, boxes, from),
        }
    }

    /// `K` must hold the curve's keys.
    pub fn cover<K: Integer>(&self, boxes: &[Margins<u128>], cap: usize) -> Vec<KeyRange<K>> {
        fn cast<W: Integer, K: Integer>(ranges: Vec<KeyRange<W>>) -> Vec<KeyRange<K>> {
            ranges.into_iter().map(KeyRange::cast).collect()
        }
        match *self {
            Self::Cube(cube) if cube.key_bits() <= 64 => {
                cast(capped::cover(cube.tree::<u64>(), Plane::of(cube), boxes, cap))
            }
            Self::Cube(cube) => cast(capped::cover(cube.tree::<u128>(), None, boxes, cap)),
            Self::Unequal(tree) => cast(capped::cover(tree, None, boxes, cap)),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum AnyRuns {
    Cube(Runs<CubeTree<u128>>),
    Unequal(Runs<UnequalTree>),
}

impl Iterator for AnyRuns {
    type Item = KeyRange<u128>;

    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Cube(runs) => runs.next(),
            Self::Unequal(runs) => runs.next(),
        }
    }
}
