//! The vertices of a small dragon as a bitmap.

use alloc::vec;
use alloc::vec::Vec;

use super::steps::Dragon;

/// A bitmap in strips that are one word wide, with x = 0 in the low bit. A strip's rows are
/// adjacent in memory, so that shifting one is a vector loop.
pub(super) struct Stamp {
    /// The top left corner, relative to the dragon's start.
    pub corner: [i64; 2],
    /// The width and height.
    pub size: [i64; 2],
    words: Vec<u64>,
}

impl Stamp {
    pub fn new(direction: u8, generation: u8) -> Self {
        let dragon = Dragon { start: [0, 0], direction, generation };
        let [min, max] = dragon.bounding_box();
        let size = [0, 1].map(|axis| max[axis] - min[axis] + 1);
        let [width, height] = size.map(|length| length as usize);
        let mut words = vec![0; width.div_ceil(64) * height];
        for vertex in dragon.vertices() {
            let [x, y] = [0, 1].map(|axis| (vertex[axis] - min[axis]) as usize);
            words[x / 64 * height + y] |= 1 << (x % 64);
        }
        Self { corner: min, size, words }
    }

    /// The strips from left to right.
    #[inline(always)]
    pub fn strips(&self) -> impl Iterator<Item = &[u64]> {
        self.words.chunks_exact(self.size[1] as usize)
    }
}
