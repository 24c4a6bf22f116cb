//! The cases for wide keys, unequal bits and gilbert curves.

use std::hint::black_box;

use curvefold::{Coordinate, Curve, Key, WideCurve};

use super::{Contender, IN_CACHE, Number, report};

// The peer's macro is not written for today's lints.
#[allow(warnings, clippy::all)]
mod lindel_keys {
    lindel::create_lineariseable_data_type!(u8, 64, Key64x8);
    lindel::create_lineariseable_data_type!(u32, 16, Key16x32);
}
use lindel_keys::{Key16x32, Key64x8};

pub fn run() {
    wide("Hilbert 64 × 8", Key64x8::hilbert_index, Key64x8::from_hilbert_index);
    wide("Hilbert 16 × 32", Key16x32::hilbert_index, Key16x32::from_hilbert_index);

    unequal::<u32, u64>(&[32, 16]);
    unequal::<u64, u64>(&[63, 1]);
    unequal::<u64, u64>(&[59, 2, 2]);
    unequal::<u64, u64>(&[49, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]);
    unequal::<u32, u64>(&[32, 12, 12]);
    unequal::<u32, u64>(&[24, 16, 16, 8]);
    unequal::<u32, u64>(&[20, 10, 10, 10, 5, 5]);
    unequal::<u16, u128>(&[16, 12, 12, 8, 8, 8, 8, 8, 8, 8, 8, 8, 4, 4, 4, 4]);
    unequal::<u64, u128>(&[64, 8, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4]);

    walk::<2>("gilbert 1920 × 1080, walk", Curve::gilbert(1920, 1080).unwrap());
    walk::<3>("gilbert 91 × 109 × 91, walk", Curve::gilbert3d(91, 109, 91).unwrap());
}

/// Random points, as `x0 y0 x1 y1 …` and as columns.
fn random_points<C: Number>(bits: &[u32]) -> (Vec<C>, Vec<Vec<C>>) {
    let mut random = fastrand::Rng::with_seed(1891);
    let coordinate = |bits: &u32| C::try_from(random.u64(..) >> (64 - bits)).unwrap();
    let points = Vec::from_iter(bits.repeat(IN_CACHE).iter().map(coordinate));
    let column = |axis| points.iter().skip(axis).step_by(bits.len()).copied().collect();
    let columns = (0..bits.len()).map(column).collect();
    (points, columns)
}

/// A contender from the batch calls of a `Curve` or a `WideCurve`.
macro_rules! batches {
    ($name:expr, $curve:expr, $bits:expr, $keys:expr, $interleaved:expr) => {{
        let (curve, mut keys, interleaved) = ($curve, $keys, $interleaved);
        let (mut points, mut columns) = random_points::<C>($bits);
        let run = move |to_key| match (to_key, interleaved) {
            (true, true) => curve.encode_points(&points, black_box(&mut keys)).unwrap(),
            (false, true) => curve.decode_points(&keys, black_box(&mut points)).unwrap(),
            (true, false) => {
                let columns = Vec::from_iter(columns.iter().map(Vec::as_slice));
                curve.encode_columns(&columns, black_box(&mut keys)).unwrap()
            }
            (false, false) => {
                let mut columns = Vec::from_iter(columns.iter_mut().map(Vec::as_mut_slice));
                curve.decode_columns(&keys, black_box(&mut columns)).unwrap()
            }
        };
        Contender { name: $name.into(), run: Box::new(run) }
    }};
}

/// The peer takes points that use their whole type.
fn wide<C: Coordinate + Number, K: Copy + 'static, const N: usize>(
    name: &str,
    encode: fn([C; N]) -> K,
    decode: fn(K) -> [C; N],
) {
    report(&format!("{name}, interleaved, 16K"), IN_CACHE, || {
        let bits = [8 * size_of::<C>() as u32; N];
        let curve = WideCurve::hilbert(N, bits[0]).unwrap();
        let keys = vec![0; IN_CACHE * curve.key_bytes()];
        let mut points = random_points::<C>(&bits).0.as_chunks().0.to_vec();
        let mut their_keys = vec![encode(points[0]); IN_CACHE];
        let run = move |to_key| {
            for (point, key) in black_box(&mut points).iter_mut().zip(black_box(&mut their_keys)) {
                if to_key { *key = encode(*point) } else { *point = decode(*key) }
            }
        };
        vec![
            batches!("curvefold", curve, &bits, keys.clone(), true),
            batches!("our columns", curve, &bits, keys, false),
            Contender { name: "lindel".into(), run: Box::new(run) },
        ]
    });
}

/// The first contender has as many axes with equal bits, and at most as many key bits. So a ratio
/// is what unequal bits cost.
fn unequal<C: Coordinate + Number, K: Key + Number>(bits: &[u32]) {
    let equal = vec![bits.iter().sum::<u32>() / bits.len() as u32; bits.len()];
    let list = Vec::from_iter(bits.iter().map(u32::to_string)).join(",");
    let curves = [Curve::hilbert_unequal, Curve::morton_unequal];
    for (kind, curve) in ["Hilbert", "Morton"].into_iter().zip(curves) {
        for (layout, interleaved) in [("", false), (", interleaved", true)] {
            let name = format!("{kind} {} × {}{layout}, 16K", bits.len(), equal[0]);
            let ours = |name: &str, bits: &[u32]| {
                let keys = vec![K::default(); IN_CACHE];
                batches!(name, curve(bits).unwrap(), bits, keys, interleaved)
            };
            report(&format!("unequal: {name}"), IN_CACHE, || {
                vec![ours("curvefold", &equal), ours(&list, bits)]
            });
        }
    }
}

/// Fills an array with every cell. There is no other direction, so both figures time the same.
fn walk<const N: usize>(name: &str, curve: Curve) {
    let count = curve.last_key() as usize + 1;
    report(name, count, || {
        let mut cells = vec![[0u32; N]; count];
        let (keys, mut points) = (Vec::from_iter(0..count as u64), vec![0u32; N * count]);
        let walk = move |_| {
            let cells = black_box(&mut cells[..]);
            curve.walk().unwrap().enumerate().for_each(|(key, cell)| cells[key] = cell);
        };
        let decode = move |_| curve.decode_points(&keys, black_box(&mut points)).unwrap();
        vec![
            Contender { name: "curvefold".into(), run: Box::new(walk) },
            Contender { name: "our decode".into(), run: Box::new(decode) },
        ]
    });
}
