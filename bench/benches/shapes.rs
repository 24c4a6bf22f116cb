//! Covers of circles beside the s2 crate's, and how a polygon's time grows with its points.

use std::f64::consts::TAU;
use std::hint::black_box;

use curvefold::Shape;
use curvefold::geo::{Codec, Scheme};
use curvefold_bench::race;
use s2::cap::Cap;
use s2::cellunion::CellUnion;
use s2::latlng::LatLng;
use s2::region::RegionCoverer;
use s2::s1::Rad;

const CAP: usize = 16;
const METERS: f64 = 5000.0;
const EARTH_RADIUS: f64 = 6_371_008.8;

fn theirs([lon, lat]: [f64; 2]) -> CellUnion {
    let center = LatLng::from_degrees(lat, lon).into();
    let cap = Cap::from_center_angle(&center, &Rad(METERS / EARTH_RADIUS).into());
    RegionCoverer { min_level: 0, max_level: 30, level_mod: 1, max_cells: CAP }.covering(&cap)
}

fn circles(codec: &Codec) {
    let mut random = fastrand::Rng::with_seed(1891);
    let mut place =
        || [360.0 * random.f64() - 180.0, (2.0 * random.f64() - 1.0).asin().to_degrees()];
    let places: Vec<_> = (0..1000).map(|_| place()).collect();
    let ours = |place| codec.cover(&Shape::near(place, METERS).unwrap(), CAP).unwrap();
    let times = race(&mut [
        &mut || places.iter().for_each(|&place| _ = black_box(ours(place))),
        &mut || places.iter().for_each(|&place| _ = black_box(theirs(place))),
    ]);
    let [our, their] = [0, 1].map(|which| times[which] * 1e6 / places.len() as f64);
    println!("A 5 km circle: {our:.1} µs, and {their:.1} in the s2 crate: {:.2}×\n", their / our);
}

/// A ring round Paris. Its radius takes a random walk, or for spikes jumps at every point.
fn ring(points: usize, has_spikes: bool) -> Vec<[f64; 2]> {
    let (mut random, mut walk) = (fastrand::Rng::with_seed(1891), 0f64);
    let mut point = |index: usize| {
        walk += (random.f64() - 0.5) * 30.0 / (points as f64).sqrt();
        let radius = 1.0 + 0.3 * if has_spikes { random.f64() } else { walk.sin() };
        let (sin, cos) = (TAU * index as f64 / points as f64).sin_cos();
        [2.35 + radius * cos, 48.86 + radius * sin]
    };
    let mut ring: Vec<_> = (0..points).map(&mut point).collect();
    ring.push(ring[0]);
    ring
}

fn polygons(codec: &Codec) {
    println!("| polygon | step | 10,000 points, ms | 100,000 points, ms | ratio |");
    println!("| --- | --- | --- | --- | --- |");
    for (name, has_spikes) in [("a coast", false), ("spikes", true)] {
        let rings = [10_000, 100_000].map(|points| ring(points, has_spikes));
        let check = |which: usize| Shape::polygon(&[&rings[which]]).unwrap();
        let shapes = [0, 1].map(check);
        let cover = |which: usize| _ = black_box(codec.cover(&shapes[which], CAP).unwrap());
        let times = race(&mut [
            &mut || _ = black_box(check(0)),
            &mut || _ = black_box(check(1)),
            &mut || cover(0),
            &mut || cover(1),
        ]);
        for (step, times) in ["making the shape", "a cover"].iter().zip(times.chunks(2)) {
            let (few, many) = (times[0] * 1e3, times[1] * 1e3);
            println!("| {name} | {step} | {few:.2} | {many:.2} | {:.1} |", many / few);
        }
    }
}

fn main() {
    let codec = Codec::new(Scheme::S2, None, None).unwrap();
    circles(&codec);
    polygons(&codec);
}
