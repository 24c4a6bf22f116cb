//! Jakub Červený's generalised Hilbert curve, on input that is already checked.
//!
//! A block of cells splits into two or three smaller ones, which the curve fills in turn, until it
//! is one cell thick. Finding a cell or a key follows one branch, so it takes O(log n) splits.

/// Takes `last`, the greatest coordinate on each axis, which is below 2^32.
pub(crate) fn encode(last: [u64; 2], cell: [u64; 2]) -> u64 {
    let cell = cell.map(|coordinate| coordinate as i64);
    let line = Block::whole(last).descend(|part| part.holds(cell));
    line.first_key + cell[0].abs_diff(line.start[0]) + cell[1].abs_diff(line.start[1])
}

pub(crate) fn decode(last: [u64; 2], key: u64) -> [u64; 2] {
    let line = Block::whole(last).descend(|part| key < part.next_key());
    let (mut cell, axis) = (line.start, usize::from(line.extent[0].abs() == 1));
    cell[axis] += (key - line.first_key) as i64 * line.extent[axis].signum();
    cell.map(|coordinate| coordinate as u64)
}

#[derive(Clone, Copy)]
struct Block {
    /// The corner cell where the curve enters, and its key.
    start: [i64; 2],
    first_key: u64,
    /// The cells on each axis, negative where they lie below `start`.
    extent: [i64; 2],
    /// The axis along which the curve travels to its exit.
    along: usize,
}

impl Block {
    fn whole(last: [u64; 2]) -> Self {
        let extent = last.map(|coordinate| coordinate as i64 + 1);
        Self { start: [0, 0], first_key: 0, extent, along: usize::from(last[1] > last[0]) }
    }

    /// Enters the first part that is `wanted`, or else the last, down to a line of cells.
    #[inline(always)]
    fn descend(mut self, wanted: impl Fn(&Self) -> bool) -> Self {
        while self.extent[0].abs() > 1 && self.extent[1].abs() > 1 {
            let [a, b] = self.own_axes(self.extent);
            self = if 2 * a.abs() > 3 * b.abs() {
                let half = even_half(a);
                let near = self.part(self.first_key, [0, 0], [half, b]);
                if wanted(&near) {
                    near
                } else {
                    self.part(near.next_key(), [half, 0], [a - half, b])
                }
            } else {
                // As Hilbert's curve does: out across the block, along its far side, and back.
                let (half_a, half_b) = (a >> 1, even_half(b));
                let out = self.part(self.first_key, [0, 0], [half_a, half_b]).turned();
                let far = self.part(out.next_key(), [0, half_b], [a, b - half_b]);
                if wanted(&out) {
                    out
                } else if wanted(&far) {
                    far
                } else {
                    let corner = [a - a.signum(), half_b - b.signum()];
                    self.part(far.next_key(), corner, [half_a - a, -half_b]).turned()
                }
            };
        }
        self
    }

    /// `offset` and `extent` are along this block, then across it.
    #[inline(always)]
    fn part(self, first_key: u64, offset: [i64; 2], extent: [i64; 2]) -> Self {
        let [dx, dy] = self.own_axes(offset);
        let start = [self.start[0] + dx, self.start[1] + dy];
        Self { start, first_key, extent: self.own_axes(extent), ..self }
    }

    /// Converts between x, y and along, across: either way, it is the same swap.
    #[inline(always)]
    fn own_axes(self, [x, y]: [i64; 2]) -> [i64; 2] {
        if self.along == 0 { [x, y] } else { [y, x] }
    }

    fn turned(self) -> Self {
        Self { along: 1 - self.along, ..self }
    }

    /// Never asked of a last part, so it is a key of the curve and cannot overflow.
    fn next_key(&self) -> u64 {
        self.first_key + self.extent[0].unsigned_abs() * self.extent[1].unsigned_abs()
    }

    #[inline(always)]
    fn holds(&self, cell: [i64; 2]) -> bool {
        (0..2).all(|axis| {
            let offset = (cell[axis] - self.start[axis]) * self.extent[axis].signum();
            (0..self.extent[axis].abs()).contains(&offset)
        })
    }
}

/// An even side lets a part end next to where the following one starts. The shift rounds towards
/// minus infinity, as the original does, and keys depend on that.
fn even_half(extent: i64) -> i64 {
    let half = extent >> 1;
    if half & 1 == 1 && extent.abs() > 2 { half + extent.signum() } else { half }
}
