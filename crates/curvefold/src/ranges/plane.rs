//! The sketch of a box in two dimensions, three levels at a step.
//!
//! A **block** is 8 × 8 nodes, which in key order are the bits of a `u64`. The nodes within each
//! edge of the box are a mask from a table, those that meet the box are the AND of four masks, and
//! a run of ones is a range. Edges are numbered as margins are: below x, below y, above x, above y.

use alloc::vec::Vec;
use core::array;

use super::cube::Cube;
use super::range::{KeyRange, append};
use super::tree::{Margins, Word};
use crate::form::Rule;

const STEP: u32 = 3;

/// A Hilbert block's orientation is a set of these two flags. Morton blocks all have a fifth.
const TRANSPOSED: u8 = 1;
const REFLECTED: u8 = 2;
const MORTON: u8 = 4;

static PATTERNS: [Pattern; 5] =
    [Pattern::of(0), Pattern::of(1), Pattern::of(2), Pattern::of(3), Pattern::of(MORTON)];

/// How the curve runs through a block of one orientation.
struct Pattern {
    /// By edge and `n`, the nodes that are at least `n` from that side of the block.
    beyond: [[u64; 9]; 4],
    orientations: [u8; 64],
}

impl Pattern {
    const fn of(orientation: u8) -> Self {
        let mut pattern = Self { beyond: [[0; 9]; 4], orientations: [0; 64] };
        let mut node = 0;
        while node < 64 {
            let (mut x, mut y, mut inner, mut level) = (0, 0, orientation, STEP);
            while level > 0 {
                level -= 1;
                let (right, up, next) = quadrant(inner, node >> (2 * level) & 3);
                (x, y, inner) = (x << 1 | right, y << 1 | up, next);
            }
            pattern.orientations[node] = inner;
            let (distances, mut index) = ([x, y, 7 - x, 7 - y], 0);
            while index < 4 * 8 {
                let (edge, n) = (index / 8, index % 8);
                pattern.beyond[edge][n] |= ((distances[edge] >= n) as u64) << node;
                index += 1;
            }
            node += 1;
        }
        pattern
    }
}

/// The x, y and orientation of the quadrant that has this digit.
const fn quadrant(orientation: u8, digit: usize) -> (usize, usize, u8) {
    if orientation == MORTON {
        return (digit & 1, digit >> 1, MORTON);
    }
    let flip = (orientation & REFLECTED != 0) as usize;
    let (x, y) = (digit >> 1 ^ flip, (digit ^ digit >> 1) & 1 ^ flip);
    let inner = orientation ^ [TRANSPOSED, 0, 0, TRANSPOSED | REFLECTED][digit];
    if orientation & TRANSPOSED == 0 { (x, y, inner) } else { (y, x, inner) }
}

/// A curve that this module serves.
#[derive(Clone, Copy)]
pub(super) struct Plane(Cube);

impl Plane {
    pub fn of(cube: Cube) -> Option<Self> {
        (cube.axes == 2 && cube.bits <= 32).then_some(Self(cube))
    }

    pub fn sketch<W: Word>(self, part: Margins<u128>, cap: usize) -> Vec<KeyRange<W>> {
        let margins = self.0.in_plane(part);
        // The floor serves small caps, where the work is slight anyway.
        let runs = (2 * cap).max(32);
        let finest = finest_level(self.0.bits, margins, runs as u64);
        let ranges = Vec::with_capacity(2 * runs.min(1 << 12));
        walk(self.0, margins, Sketch { finest, wanted: usize::MAX, ranges })
    }

    /// The first exact range.
    pub fn first_run<W: Word>(self, part: Margins<u128>) -> KeyRange<W> {
        let ranges = Vec::with_capacity(16);
        walk(self.0, self.0.in_plane(part), Sketch { finest: 0, wanted: 1, ranges })[0]
    }
}

fn walk<W: Word>(cube: Cube, mut margins: [u64; 4], mut sketch: Sketch<W>) -> Vec<KeyRange<W>> {
    let finest = sketch.finest;
    // Levels are added above the curve until the steps come out even. Each one transposes it.
    let steps = (cube.bits - finest).div_ceil(STEP).max(1);
    let bits = finest + steps * STEP;
    for above in &mut margins[2..] {
        *above += (1 << bits) - (1 << cube.bits);
    }
    let orientation = match cube.rule {
        Rule::Hilbert => (bits - cube.bits) as u8 & TRANSPOSED,
        Rule::Morton => MORTON,
    };
    sketch.visit(0, orientation, bits - STEP, margins);
    sketch.ranges
}

/// The lowest level at which the box, rounded out to nodes of side `2^level`, may have no more than
/// `runs` ranges. It is below `bits`.
fn finest_level(bits: u32, margins: [u64; 4], runs: u64) -> u32 {
    let side = |axis: usize| (1 << bits) - margins[axis] - margins[axis + 2];
    let lengths = [side(1), side(0), side(1), side(0)];
    let affordable = |level: u32| {
        let (mut crossings, mut edge_nodes) = (0, 0);
        for (margin, length) in margins.into_iter().zip(lengths) {
            // The rounded edge halves a row of nodes, and the curve crosses it in each of them.
            let rounded = margin >> level << level;
            crossings += length.unbounded_shr(rounded.trailing_zeros() + 1);
            edge_nodes += if rounded == margin { 0 } else { length >> level };
        }
        // An edge just off a coarse boundary is seldom crossed, but its nodes are still visited.
        crossings <= 2 * runs && edge_nodes <= 32 * runs
    };
    // Down to this level the box is too few nodes across for either limit to bind.
    let safe = (2 * lengths[0].max(lengths[1]) / runs).checked_ilog2().map_or(0, |log| log + 1);
    let safe = safe.min(bits - 1);
    (0..safe).rev().take_while(|&level| affordable(level)).last().unwrap_or(safe)
}

struct Sketch<W> {
    finest: u32,
    /// The walk stops when it has more ranges than this, since these are then complete.
    wanted: usize,
    ranges: Vec<KeyRange<W>>,
}

impl<W: Word> Sketch<W> {
    /// Adds the ranges of the block at `key`, whose nodes have the side `2^level`.
    fn visit(&mut self, key: u64, orientation: u8, level: u32, margins: [u64; 4]) {
        let pattern = &PATTERNS[usize::from(orientation)];
        let rests = margins.map(|margin| margin & ((1 << level) - 1));
        let (mut meeting, mut within) = (u64::MAX, [0; 4]);
        for edge in 0..4 {
            let missed = (margins[edge] >> level) as usize % 8;
            meeting &= pattern.beyond[edge][missed];
            within[edge] = pattern.beyond[edge][missed + usize::from(rests[edge] > 0)];
        }
        let mut inside = within.into_iter().fold(u64::MAX, |all, edge| all & edge);
        if level == self.finest {
            return self.add_runs(key, level, meeting, inside);
        }
        let mut cut = meeting & !inside;
        while cut != 0 {
            let node = cut.trailing_zeros();
            cut &= cut - 1;
            let earlier = inside & ((1 << node) - 1);
            inside ^= earlier;
            self.add_runs(key, level, earlier, earlier);
            self.visit(
                key | u64::from(node) << (2 * level),
                pattern.orientations[node as usize],
                level - STEP,
                array::from_fn(|edge| if within[edge] >> node & 1 == 0 { rests[edge] } else { 0 }),
            );
            if self.ranges.len() > self.wanted {
                return;
            }
        }
        self.add_runs(key, level, inside, inside);
    }

    #[inline(always)]
    fn add_runs(&mut self, key: u64, level: u32, mut nodes: u64, inside: u64) {
        let key_of = |node: u32| key | u64::from(node) << (2 * level);
        while nodes != 0 {
            // Adding the lowest one carries through the lowest run of ones, and clears it.
            let later = nodes & nodes.wrapping_add(nodes & nodes.wrapping_neg());
            let run = nodes ^ later;
            let start = W::truncate(key_of(run.trailing_zeros()).into());
            let end = W::truncate((key_of(run.ilog2()) | ((1 << (2 * level)) - 1)).into());
            append(&mut self.ranges, KeyRange { start, end, inside: run & !inside == 0 });
            nodes = later;
        }
    }
}
