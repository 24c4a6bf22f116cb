//! A rearrangement of the bits of a byte, in the form that each back end needs.

#[derive(Clone, Copy)]
#[allow(dead_code, reason = "a build uses only the forms of its own back ends")]
pub(super) struct BitMap {
    /// Where each bit goes, if anywhere.
    pub targets: [Option<u8>; 8],
    /// The image of every low nibble and of every high nibble, unless none of its bits is kept.
    pub nibbles: [Option<[u8; 16]>; 2],
    /// GFNI's matrix: byte `7 - i` selects the bit that becomes bit `i`.
    pub matrix: u64,
    /// The bits that are kept, in every byte of a word.
    pub sources: u64,
}

impl BitMap {
    pub const EMPTY: Self = Self { targets: [None; 8], nibbles: [None; 2], matrix: 0, sources: 0 };

    /// Adds a move of bit `from` to bit `to`.
    pub const fn add(&mut self, from: usize, to: usize) {
        self.targets[from] = Some(to as u8);
        self.sources |= (u64::MAX / 0xff) << from;
        self.matrix |= 1 << (8 * (7 - to) + from);
        let mut images = match self.nibbles[from / 4] {
            Some(images) => images,
            None => [0; 16],
        };
        let mut nibble = 0;
        while nibble < 16 {
            images[nibble] |= (nibble as u8 >> (from % 4) & 1) << to;
            nibble += 1;
        }
        self.nibbles[from / 4] = Some(images);
    }
}
