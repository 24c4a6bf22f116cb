//! Morton keys of up to 64 bits, by moving halves, quarters and so on into place.

use core::array;

/// Entry `i` marks where a coordinate's bits stand once they are spread in runs of `2^i`.
const fn run_masks(axes: usize) -> [u64; 6] {
    let mut masks = [0; 6];
    let mut i = 0;
    while i < masks.len() {
        let mut bit = 0;
        while bit < 64 / axes {
            let within_run = bit % (1 << i);
            masks[i] |= 1 << ((bit - within_run) * axes + within_run);
            bit += 1;
        }
        i += 1;
    }
    masks
}

#[inline(always)]
pub(super) fn interleave<const N: usize>(cell: [u64; N]) -> u64 {
    let masks = const { run_masks(N) };
    let spread = |word| (0..5).rev().fold(word, |w: u64, i| (w | w << ((N - 1) << i)) & masks[i]);
    (0..N).fold(0, |key, axis| key | spread(cell[axis]) << axis)
}

#[inline(always)]
pub(super) fn deinterleave<const N: usize>(key: u64) -> [u64; N] {
    array::from_fn(|axis| gather::<N>(key >> axis & const { run_masks(N)[0] }))
}

/// Closes up the bits of a word in which only every `N`th can be set.
#[inline(always)]
pub(super) fn gather<const N: usize>(word: u64) -> u64 {
    let masks = const { run_masks(N) };
    (0..5).fold(word, |w, i| (w | w >> ((N - 1) << i)) & masks[i + 1])
}
