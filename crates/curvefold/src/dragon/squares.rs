//! Counts the squares of a union of dragons without walking them.
//!
//! A dragon is two dragons of the generation before, so a large one is many copies of one small
//! bitmap, a **stamp**, in four directions. Each copy is listed under the tiles of the plane that
//! it touches. The tiles are then drawn and counted one at a time, in cache: the whole picture
//! never exists, and untouched tiles cost nothing.

use alloc::format;
use alloc::vec::Vec;

use super::stamp::Stamp;
use super::steps::{Dragon, MAX_COUNTED_STEPS};
use super::tile::{PITCH, Tile};
use crate::error::Error;
use crate::kernel::Backend;

/// The largest generation with a stamp of its own, which is a little smaller than a tile.
const STAMP_GENERATION: u8 = 16;
const STAMPS: usize = 4 * (STAMP_GENERATION as usize + 1);
/// Fewer imprints than this take too little memory to be worth weeding early.
const MANY_IMPRINTS: usize = 1 << 18;

/// The number of unit squares whose four corners each lie on one of the dragons.
///
/// Time and memory follow the number of dragons and their steps, however far apart they start.
///
/// # Errors
///
/// If the dragons have more than 2^34 steps in all.
pub fn count_squares(dragons: &[Dragon]) -> Result<u64, Error> {
    let steps: u128 = dragons.iter().map(|dragon| u128::from(dragon.steps())).sum();
    if steps > MAX_COUNTED_STEPS.into() {
        let message = format!(
            "the dragons have {steps} steps in all, but the limit is {MAX_COUNTED_STEPS} (2^34)"
        );
        return Err(Error::invalid(message));
    }
    let mut plan = Plan { stamps: [const { None }; STAMPS], imprints: Vec::new() };
    let mut weed_at = MANY_IMPRINTS;
    for &dragon in dragons {
        plan.add(dragon);
        if plan.imprints.len() >= weed_at {
            plan.weed();
            weed_at = MANY_IMPRINTS.max(4 * plan.imprints.len());
        }
    }
    Ok(plan.count())
}

struct Plan {
    /// By generation, then direction. Each is made when it is first needed.
    stamps: [Option<Stamp>; STAMPS],
    imprints: Vec<Imprint>,
}

/// One use of a stamp on one tile. They sort by tile.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Imprint {
    tile: [i64; 2],
    /// The stamp's corner, relative to the tile's.
    corner: [i16; 2],
    stamp: u8,
}

impl Plan {
    fn add(&mut self, dragon: Dragon) {
        let Dragon { start, direction, generation } = dragon;
        if generation > STAMP_GENERATION {
            for half in [dragon, dragon.back_from_end()] {
                self.add(Dragon { generation: generation - 1, ..half });
            }
            return;
        }
        let stamp = 4 * generation + direction;
        let Stamp { corner, size, .. } = self.stamps[usize::from(stamp)]
            .get_or_insert_with(|| Stamp::new(direction, generation));
        let [columns, rows] = [0, 1].map(|axis| {
            let first = start[axis] + corner[axis];
            let last = first + size[axis] - 1;
            // A tile's first line of vertices is also the last of the tile before it.
            let tiles = (first - 1).div_euclid(PITCH)..=last.div_euclid(PITCH);
            tiles.map(move |tile| (tile, (first - tile * PITCH) as i16))
        });
        for (row, y) in rows {
            for (column, x) in columns.clone() {
                self.imprints.push(Imprint { tile: [column, row], corner: [x, y], stamp });
            }
        }
    }

    /// Sorts the imprints and drops the repeats, so that repeated dragons take no more memory.
    fn weed(&mut self) {
        self.imprints.sort_unstable();
        self.imprints.dedup();
    }

    fn count(mut self) -> u64 {
        self.weed();
        let mut tile = Tile::new();
        Backend::best().vectorize(
            #[inline(always)]
            || {
                let mut squares = 0;
                for imprints in self.imprints.chunk_by(|a, b| a.tile == b.tile) {
                    for imprint in imprints {
                        let stamp = self.stamps[usize::from(imprint.stamp)].as_ref();
                        tile.add(stamp.expect("`add` made it"), imprint.corner.map(i64::from));
                    }
                    squares += tile.take_squares();
                }
                squares
            },
        )
    }
}
