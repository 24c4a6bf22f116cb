//! The generalised Hilbert curve. `data/gilbert.csv` holds keys from Jakub Červený's scripts.

use curvefold::{Curve, ErrorKind, Grid};

const MAX_SIDE: u64 = 1 << 32;

fn gilbert(width: u64, height: u64) -> Curve {
    Curve::gilbert(width, height).unwrap()
}

fn cell_of(curve: Curve, key: u64) -> [u64; 2] {
    let mut cell = [0; 2];
    curve.decode(key, &mut cell).unwrap();
    cell
}

#[test]
fn keys_match_the_original() {
    let rows: Vec<_> = include_str!("data/gilbert.csv").lines().skip(1).collect();
    assert_eq!(rows.len(), 305);
    for row in rows {
        let values: Vec<u64> = row.split(',').map(|value| value.parse().unwrap()).collect();
        let [width, height, x, y, key] = values[..] else { panic!("{row}") };
        assert_eq!(gilbert(width, height).encode(&[x, y]), Ok(key), "{row}");
        assert_eq!(cell_of(gilbert(width, height), key), [x, y], "{row}");
    }
}

#[test]
fn every_small_rectangle_is_filled_in_unit_steps_but_for_a_forced_diagonal() {
    for (width, height) in (1..=64).flat_map(|width| (1..=64).map(move |height| (width, height))) {
        let curve = gilbert(width, height);
        let cells: Vec<[u64; 2]> = curve.walk().unwrap().collect();
        assert_eq!((cells.len() as u64, cells[0]), (width * height, [0, 0]));
        // Encoding refuses a cell outside, and gives a cell that came twice only one of its keys.
        let mut keys = vec![0u64; cells.len()];
        curve.encode_points(cells.as_flattened(), &mut keys).unwrap();
        assert!(keys.into_iter().eq(0..width * height), "{width} × {height}");

        let steps = cells.windows(2).map(|pair| [0, 1].map(|i| pair[0][i].abs_diff(pair[1][i])));
        let others: Vec<_> = steps.filter(|[dx, dy]| dx + dy != 1).collect();
        let (longer, shorter) = (width.max(height), width.min(height));
        let is_forced = longer % 2 == 1 && shorter % 2 == 0 && shorter > 2;
        assert_eq!(others, vec![[1, 1]; is_forced.into()], "{width} × {height}");
    }
}

#[test]
fn a_walk_gives_the_decoded_keys_however_it_is_driven() {
    for curve in [gilbert(67, 45), gilbert(1, 2000), gilbert(1500, 2)] {
        let cells = Vec::from_iter((0..=curve.last_key() as u64).map(|key| cell_of(curve, key)));
        let (mut walk, mut found) = (curve.walk::<u64, 2>().unwrap(), vec![]);
        found.extend([walk.next(), walk.nth(700), walk.next()].map(Option::unwrap));
        walk.for_each(|cell| found.push(cell));
        assert!(found == [&cells[..1], &cells[701..]].concat(), "{curve:?}");
    }
}

#[test]
fn squares_of_a_power_of_two_are_hilberts_curve() {
    let mut random = fastrand::Rng::with_seed(2018);
    for bits in 1..=32 {
        let (curve, hilbert) = (gilbert(1 << bits, 1 << bits), Curve::hilbert(2, bits).unwrap());
        assert_eq!((curve.bits(), curve.key_bits()), (bits, 2 * bits));
        assert_eq!(curve.last_key(), hilbert.last_key());
        assert!(curve.sides().eq(hilbert.sides()));
        let last = curve.last_key() as u64;
        for key in (0..200).map(|_| random.u64(..=last)).chain([0, last]) {
            assert_eq!(cell_of(curve, key), cell_of(hilbert, key));
            assert_eq!(curve.encode(&cell_of(hilbert, key)), Ok(key));
        }
    }
}

#[test]
fn huge_rectangles_go_there_and_back_in_batches() {
    let mut random = fastrand::Rng::with_seed(2018);
    let sides = [1, 2, 3, 1080, 1_000_003, MAX_SIDE - 1, MAX_SIDE];
    for (width, height) in sides.into_iter().flat_map(|w| sides.map(|h| (w, h))) {
        let curve = gilbert(width, height);
        let last = curve.last_key() as u64;
        let keys: Vec<_> = (0..299).map(|_| random.u64(..=last)).chain([last]).collect();
        let (mut xs, mut ys, mut again) = ([0u32; 300], [0u32; 300], vec![0u64; 300]);
        curve.decode_columns(&keys, &mut [&mut xs[..], &mut ys[..]]).unwrap();
        curve.encode_columns(&[&xs[..], &ys[..]], &mut again).unwrap();
        assert_eq!(again, keys);
        assert_eq!(curve.walk().unwrap().next_back(), Some([xs[299], ys[299]]));
    }
}

#[test]
fn limits_are_the_rectangles_own() {
    let curve = gilbert(5, 3);
    assert!(curve.sides().eq([5, 3]));
    assert_eq!((curve.last_key(), curve.bits(), curve.key_bits()), (14, 3, 4));
    assert!(Curve::morton(2, 64).unwrap().sides().eq([1 << 64; 2]));

    let refusal = |point: [i32; 2]| curve.encode::<u32>(&point).unwrap_err().to_string();
    assert_eq!(refusal([5, 0]), "coordinate 5 on axis 0 is outside 0 to 4");
    assert_eq!(refusal([4, 3]), "coordinate 3 on axis 1 is outside 0 to 2");
    assert_eq!(refusal([0, -1]), "coordinate -1 on axis 1 is outside 0 to 2");
    let mut keys = [0u32; 300];
    keys[70] = 15;
    let error = curve.decode_points(&keys, &mut [0u8; 600]).unwrap_err();
    assert_eq!(error.to_string(), "row 70: key 15 is outside 0 to 14");

    assert_eq!(gilbert(MAX_SIDE, 1).encode(&[u32::MAX, 0]), Ok(u32::MAX));
    let too_narrow = gilbert(MAX_SIDE, 2).encode::<u32>(&[0u8, 0]);
    assert_eq!(too_narrow.unwrap_err().kind(), ErrorKind::NarrowType);
    for (width, height) in [(0, 1), (1, 0), (MAX_SIDE + 1, 1), (1, u64::MAX)] {
        let message = Curve::gilbert(width, height).unwrap_err().to_string();
        assert!(message.contains("from 1 to 4294967296"), "{message}");
    }
}

#[test]
fn neighbours_stop_at_the_rectangles_edge() {
    let curve = gilbert(5, 3);
    let key = |x: u8, y: u8| curve.encode::<u32>(&[x, y]).unwrap();
    assert_eq!(curve.neighbor(key(3, 2), 0, 1), Ok(Some(key(4, 2))));
    assert_eq!(curve.neighbor(key(3, 2), 0, 2), Ok(None));
    assert_eq!(curve.neighbor(key(3, 2), 1, 1), Ok(None));
}

#[test]
fn boxes_and_ranges_are_refused() {
    let (curve, grid) = (gilbert(5, 3), Grid::new(&[(0.0, 1.0); 2], 8).unwrap());
    for result in [
        curve.ranges::<u64>(&[0, 0], &[1, 1], 4).map(drop),
        curve.exact_ranges::<u64>(&[0, 0], &[1, 1]).map(drop),
        curve.region(&[0, 0], &[1, 1], &[]).map(drop),
        curve.bounding_box(0u64, 1, &mut [0u8; 2], &mut [0; 2]),
        grid.region(&curve, &[0.0, 0.0], &[1.0, 1.0], &[]).map(drop),
    ] {
        assert!(result.unwrap_err().to_string().contains("the gilbert curve does not support"));
    }
}
