//! The choice among the back ends.

use super::vector::{Kernel, Pairs, Vector};

/// A set of kernels that this CPU can run. For tests, benchmarks and reports: it is not stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Backend(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Instructions {
    Avx512,
    Avx2,
    Neon,
    Portable,
}

/// `stream::encode`, for one back end.
type Stream = fn(Pairs, &mut [u8], [usize; 2], u32, u64) -> bool;

macro_rules! x86_has {
    ($($feature:tt),+) => {{
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2", feature = "std"))]
        let present = $(std::is_x86_feature_detected!($feature))&&+;
        #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", feature = "std")))]
        let present = cfg!(all(target_arch = "x86_64", $(target_feature = $feature),+));
        present
    }};
}

impl Instructions {
    fn are_present(self) -> bool {
        match self {
            Self::Avx512 => x86_has!("avx512f", "avx512bw", "avx512vbmi", "gfni"),
            Self::Avx2 => x86_has!("avx2"),
            Self::Neon => cfg!(all(target_arch = "aarch64", target_feature = "neon")),
            Self::Portable => true,
        }
    }
}

impl Backend {
    /// The back ends that this CPU can run, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        use Instructions::*;
        [Avx512, Avx2, Neon, Portable].into_iter().filter(|set| set.are_present()).map(Self)
    }

    /// The back end that batches use.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self(Instructions::Portable))
    }

    /// A name in lower case, such as `avx2`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Avx512 => "avx512",
            Instructions::Avx2 => "avx2",
            Instructions::Neon => "neon",
            Instructions::Portable => "portable",
        }
    }

    /// The shortcut for encoding the 2D Hilbert curve, if this back end has it. See `stream::encode`.
    /// It steps through all levels that the types can hold, while bit planes skip those not in use.
    #[inline(always)]
    #[allow(unused_variables, reason = "only some targets have one")]
    pub(crate) fn stream(self, uses_most_levels: bool) -> Option<Stream> {
        match self.0 {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Instructions::Avx512 => Some(|points, keys, sizes, bits, forbidden| {
                // SAFETY: only `available` makes such a `Backend`, once `are_present` has held.
                unsafe { super::avx512::stream(points, keys, sizes, bits, forbidden) }
            }),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Instructions::Avx2 if uses_most_levels => {
                Some(|points, keys, sizes, bits, forbidden| {
                    // SAFETY: only `available` makes such a `Backend`, once `are_present` has held.
                    unsafe { super::avx2::stream(points, keys, sizes, bits, forbidden) }
                })
            }
            _ => None,
        }
    }

    /// Compiles a plain loop with this back end's instructions. The closure must be
    /// `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        struct Plain<F>(F);

        impl<R, F: FnOnce() -> R> Kernel for Plain<F> {
            type Output = R;

            #[inline(always)]
            fn run<V: Vector>(self) -> R {
                self.0()
            }
        }

        self.run(Plain(work))
    }

    #[inline(always)]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            // SAFETY: only `available` makes such a `Backend`, once `are_present` has held.
            Instructions::Avx512 => unsafe { super::avx512::run(kernel) },
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            // SAFETY: only `available` makes such a `Backend`, once `are_present` has held.
            Instructions::Avx2 => unsafe { super::avx2::run(kernel) },
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Instructions::Neon => super::neon::run(kernel),
            _ => super::portable::run(kernel),
        }
    }
}
