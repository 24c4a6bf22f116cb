//! Copies of short strings. One of a fixed size that takes too much costs less than a call to
//! `memcpy`, and has no branch on the length to mispredict.

/// The most that a copy takes or writes beyond its string.
pub const SLACK: usize = 64;

/// Appends the first `length` bytes of `source`. `out` grows unless it has [`SLACK`] to spare.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, source: &[u8], length: usize) {
    match source.first_chunk::<SLACK>() {
        Some(more) if length <= SLACK => {
            let end = out.len() + length;
            out.extend_from_slice(more);
            out.truncate(end);
        }
        _ => apart(|| out.extend_from_slice(&source[..length])),
    }
}

/// Writes the first `length` bytes of `source`, and may spoil the [`SLACK`] after them.
#[inline(always)]
pub fn overwrite(out: &mut [u8], source: &[u8], length: usize) {
    match source.first_chunk::<SLACK>() {
        Some(more) if length <= SLACK => out[..SLACK].copy_from_slice(more),
        _ => apart(|| out[..length].copy_from_slice(&source[..length])),
    }
}

/// Or else the compiler would merge the two copies into one call to `memcpy`.
#[inline(never)]
fn apart(copy: impl FnOnce()) {
    copy();
}

/// Brings bytes into the cache. Nothing waits for these loads, so that many can miss at once.
#[inline(always)]
pub fn touch(bytes: &[u8]) {
    std::hint::black_box(
        bytes.iter().step_by(64).chain(bytes.last()).fold(0, |all, byte| all | byte),
    );
}
