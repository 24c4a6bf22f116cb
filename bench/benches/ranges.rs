//! Capped covers beside hakmem's, and in more dimensions beside our own in two.

use std::hint::black_box;

use curvefold::{Curve, KeyRange};
use curvefold_bench::race;
use hakmem::Hilbert2;

const BOXES: usize = 500;

/// Cubes at seeded random places on a Hilbert curve.
struct Workload {
    curve: Curve,
    cells: f64,
    corners: Vec<(Vec<u64>, Vec<u64>)>,
}

impl Workload {
    fn new(axes: usize, bits: u32, side: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(1891);
        let mut interval = || {
            let lo = random.u64(..=(1 << bits) - side);
            (lo, lo + side - 1)
        };
        let corners = (0..BOXES).map(|_| (0..axes).map(|_| interval()).unzip()).collect();
        let curve = Curve::hilbert(axes, bits).unwrap();
        Self { curve, cells: (side as f64).powi(axes as i32), corners }
    }

    fn ours(&self, cap: usize, mut each: impl FnMut(&[KeyRange<u64>])) {
        for (lo, hi) in &self.corners {
            each(&black_box(self.curve).ranges(lo, hi, cap).unwrap());
        }
    }

    fn hakmem(&self, cap: usize, mut each: impl FnMut(&[(u64, u64)])) {
        let mut buffer = vec![(0, 0); cap];
        for (lo, hi) in &self.corners {
            each(Hilbert2::<u64>::cover(lo[0]..=hi[0], lo[1]..=hi[1], &mut buffer));
        }
    }

    /// Times keys of any width, by way of the narrowest type that holds them.
    fn run(&self, cap: usize) {
        if self.curve.key_bits() <= 64 {
            return self.ours(cap, |ranges| _ = black_box(ranges));
        }
        for (lo, hi) in &self.corners {
            black_box(self.curve.ranges::<u128>(lo, hi, cap).unwrap());
        }
    }
}

fn microseconds(seconds: f64) -> f64 {
    seconds * 1e6 / BOXES as f64
}

fn beside_hakmem(plane: &Workload) {
    println!(
        "| cap | ours, µs | hakmem, µs | speed-up | our keys a cell | hakmem's | we cover more |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for cap in [16, 64, 1024] {
        let (mut ours, mut theirs) = (Vec::<u64>::new(), Vec::<u64>::new());
        plane.ours(cap, |ranges| ours.push(ranges.iter().map(|r| r.end() - r.start() + 1).sum()));
        plane.hakmem(cap, |ranges| theirs.push(ranges.iter().map(|r| r.1 - r.0 + 1).sum()));
        let worse = ours.iter().zip(&theirs).filter(|(ours, theirs)| ours > theirs).count();
        let per_cell = |keys: &[u64]| keys.iter().sum::<u64>() as f64 / BOXES as f64 / plane.cells;
        let times = race(&mut [&mut || plane.run(cap), &mut || {
            plane.hakmem(cap, |ranges| _ = black_box(ranges))
        }]);
        println!(
            "| {cap} | {:.2} | {:.2} | {:.2}× | {:.5} | {:.5} | in {worse} of {BOXES} boxes |",
            microseconds(times[0]),
            microseconds(times[1]),
            times[1] / times[0],
            per_cell(&ours),
            per_cell(&theirs),
        );
    }
}

fn beside_two_axes(plane: &Workload) {
    const CAP: usize = 64;
    println!("| axes × bits | side | µs at a cap of {CAP} | times our 2D |");
    println!("| --- | --- | --- | --- |");
    for (axes, bits, side_bits) in
        [(3, 21, 13), (3, 32, 24), (4, 16, 8), (4, 32, 24), (16, 4, 2), (16, 8, 4), (16, 8, 7)]
    {
        let space = Workload::new(axes, bits, 1 << side_bits);
        let times = race(&mut [&mut || space.run(CAP), &mut || plane.run(CAP)]);
        let (time, ratio) = (microseconds(times[0]), times[0] / times[1]);
        println!("| {axes} × {bits} | 2^{side_bits} | {time:.2} | {ratio:.1}× |");
    }
}

fn main() {
    let plane = Workload::new(2, 32, 1 << 24);
    beside_hakmem(&plane);
    println!();
    beside_two_axes(&plane);
}
