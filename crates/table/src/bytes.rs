//! Copies of short strings. One of a fixed size that takes too much costs less than a call to
//! `memcpy`, and has no branch on the length to mispredict.

use curvefold::internal::prefetch;

/// The most that a copy takes or writes beyond its string.
pub const SLACK: usize = 64;

/// The size of a copy for strings that are mostly codes. A larger one would reach into a cache line
/// that nothing else needs.
pub const SHORT: usize = 16;

/// Appends the first `length` bytes of `source`. `out` grows unless it has [`SLACK`] to spare.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, source: &[u8], length: usize) {
    append_by::<SLACK>(out, source, length);
}

#[inline(always)]
pub fn append_by<const SIZE: usize>(out: &mut Vec<u8>, source: &[u8], length: usize) {
    match source.first_chunk::<SIZE>() {
        Some(more) if length <= SIZE => {
            let end = out.len() + length;
            out.extend_from_slice(more);
            out.truncate(end);
        }
        _ => apart(|| out.extend_from_slice(&source[..length])),
    }
}

/// Writes the first `length` bytes of `source`, and may spoil the `SIZE` after them.
#[inline(always)]
pub fn overwrite<const SIZE: usize>(out: &mut [u8], source: &[u8], length: usize) {
    match source.first_chunk::<SIZE>() {
        Some(more) if length <= SIZE => out[..SIZE].copy_from_slice(more),
        _ => apart(|| out[..length].copy_from_slice(&source[..length])),
    }
}

/// Whether so many strings are short enough on average that few will be over [`SHORT`].
pub fn are_short(bytes: usize, strings: usize) -> bool {
    bytes <= SHORT / 2 * strings + SLACK
}

/// Or else the compiler would merge the two copies into one call to `memcpy`.
#[inline(never)]
fn apart(copy: impl FnOnce()) {
    copy();
}

/// Brings bytes into the cache. Nothing waits for these loads, so that many can miss at once.
#[inline(always)]
pub fn touch(bytes: &[u8]) {
    if cfg!(target_arch = "x86_64") {
        // Unlike a load, a prefetch does not hold its place in the CPU's queue until it is done.
        (0..bytes.len()).step_by(64).for_each(|offset| prefetch(bytes, offset));
        return prefetch(bytes, bytes.len().saturating_sub(1));
    }
    std::hint::black_box(
        bytes.iter().step_by(64).chain(bytes.last()).fold(0, |all, byte| all | byte),
    );
}
