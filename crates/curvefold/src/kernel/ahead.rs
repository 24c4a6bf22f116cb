//! Prefetching. Kernels work in bursts of reads and writes, which the CPU's own prefetcher does not
//! run far enough ahead of. So they ask for the next rows, a few lines at a time, while they compute.

/// Where the next rows start. They need not exist, as the address is never read.
#[derive(Clone, Copy)]
pub(crate) struct Ahead(*const u8);

impl Ahead {
    /// The place `count` values after the start of `values`.
    #[inline(always)]
    pub(crate) fn of<T>(values: &[T], count: usize) -> Self {
        Self(values.as_ptr().wrapping_add(count).cast())
    }

    #[inline(always)]
    pub(super) fn skip(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }

    /// Asks for the cache lines of the first `bytes` bytes.
    #[inline(always)]
    pub(crate) fn fetch(self, bytes: usize) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        for line in 0..bytes.div_ceil(64) {
            use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch is a hint, and faults on no address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(self.skip(64 * line).0.cast()) };
        }
        let _ = bytes;
    }
}
