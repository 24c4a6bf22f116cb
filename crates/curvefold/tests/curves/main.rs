//! Curves and grids, on every back end. One binary, as an emulator boots once for each.

mod batches;
mod grid;
mod known_keys;
mod reference;
mod refusals;
mod unequal;
mod wide;

use curvefold::internal::Backend;
use curvefold::{Curve, WideCurve};
use proptest::test_runner::{Config, RngSeed};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Hilbert,
    Morton,
}

impl Kind {
    const ALL: [Self; 2] = [Self::Hilbert, Self::Morton];

    fn curve(self, axes: usize, bits: u32) -> Curve {
        match self {
            Self::Hilbert => Curve::hilbert(axes, bits).unwrap(),
            Self::Morton => Curve::morton(axes, bits).unwrap(),
        }
    }

    fn unequal(self, bits: &[u32]) -> Curve {
        match self {
            Self::Hilbert => Curve::hilbert_unequal(bits).unwrap(),
            Self::Morton => Curve::morton_unequal(bits).unwrap(),
        }
    }

    fn wide(self, axes: usize, bits: u32) -> WideCurve {
        match self {
            Self::Hilbert => WideCurve::hilbert(axes, bits).unwrap(),
            Self::Morton => WideCurve::morton(axes, bits).unwrap(),
        }
    }

    fn reference_key(self, point: &[u64], bits: u32) -> u128 {
        match self {
            Self::Hilbert => reference::hilbert(point, bits),
            Self::Morton => reference::morton(point, bits),
        }
    }
}

fn columns_of<C: Copy>(points: &[C], axes: usize) -> Vec<Vec<C>> {
    (0..axes).map(|axis| points.iter().skip(axis).step_by(axes).copied().collect()).collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1891), failure_persistence: None, ..Config::default() }
}

/// CI names the back ends that each of its CPUs must run, so that none is skipped in silence.
#[test]
fn the_expected_back_ends_run() {
    let names: Vec<_> = Backend::available().map(Backend::name).collect();
    assert_eq!((names[0], names[names.len() - 1]), (Backend::best().name(), "portable"));
    if let Ok(expected) = std::env::var("CURVEFOLD_EXPECT_BACKENDS") {
        assert_eq!(names.join(","), expected);
    }
}
