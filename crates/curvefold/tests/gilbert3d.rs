//! The curve of a cuboid. `data/gilbert3d.csv` holds keys from Jakub Červený's scripts.

use curvefold::{Curve, ErrorKind};

const MAX_SIDE: u64 = 1 << 32;

fn cuboid([width, height, depth]: [u64; 3]) -> Curve {
    Curve::gilbert3d(width, height, depth).unwrap()
}

fn cell_of(curve: Curve, key: u128) -> [u64; 3] {
    let mut cell = [0; 3];
    curve.decode(key, &mut cell).unwrap();
    cell
}

fn sizes(sides: &[u64]) -> impl Iterator<Item = [u64; 3]> {
    let count = sides.len();
    (0..count.pow(3)).map(move |n| [0, 1, 2].map(|axis| sides[n / count.pow(axis) % count]))
}

/// The length of each step that does not lead to a neighbour.
fn jumps(cells: &[[u64; 3]]) -> Vec<u64> {
    let steps = cells.windows(2).map(|pair| (0..3).map(|i| pair[0][i].abs_diff(pair[1][i])).sum());
    steps.filter(|&length| length != 1).collect()
}

#[test]
fn keys_match_the_original() {
    let rows: Vec<_> = include_str!("data/gilbert3d.csv").lines().skip(1).collect();
    assert_eq!(rows.len(), 238);
    for row in rows {
        let values: Vec<u64> = row.split(',').map(|value| value.parse().unwrap()).collect();
        let [width, height, depth, x, y, z, key] = values[..] else { panic!("{row}") };
        let curve = cuboid([width, height, depth]);
        assert_eq!(curve.encode(&[x, y, z]), Ok(key), "{row}");
        assert_eq!(cell_of(curve, key.into()), [x, y, z], "{row}");
    }
}

#[test]
fn every_small_cuboid_is_filled_and_even_sides_give_unit_steps() {
    for size in sizes(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 17]) {
        let curve = cuboid(size);
        let cells: Vec<[u64; 3]> = curve.walk().unwrap().collect();
        // Encoding refuses a cell outside, and gives a cell that came twice only one of its keys.
        let mut keys = vec![0u64; cells.len()];
        curve.encode_points(cells.as_flattened(), &mut keys).unwrap();
        assert!(keys.iter().copied().eq(0..size.iter().product()), "{size:?}");
        let mut decoded = vec![[0; 3]; cells.len()];
        curve.decode_points(&keys, decoded.as_flattened_mut()).unwrap();
        assert!(decoded == cells, "{size:?}");
        if size.iter().all(|side| side % 2 == 0) {
            assert_eq!(jumps(&cells), [], "{size:?}");
        }
    }
}

#[test]
fn odd_sides_jump_as_the_original_does() {
    let jumps = jumps(&Vec::from_iter(cuboid([91, 109, 91]).walk().unwrap()));
    assert_eq!((jumps.len(), jumps.iter().max()), (1941, Some(&4)));
}

#[test]
fn huge_cuboids_go_there_and_back() {
    let mut random = fastrand::Rng::with_seed(2018);
    for size in sizes(&[1, 2, 3, 1_000_003, MAX_SIDE - 1, MAX_SIDE]) {
        let curve = cuboid(size);
        assert_eq!(curve.last_key() + 1, size.map(u128::from).iter().product());
        for key in (0..20).map(|_| random.u128(..=curve.last_key())).chain([curve.last_key()]) {
            assert_eq!(curve.encode(&cell_of(curve, key)), Ok(key), "{size:?}");
        }
    }
}

#[test]
fn a_walk_goes_on_after_a_skip_and_stops_where_its_other_end_is() {
    for size in [[23, 9, 14], [1, 3000, 1], [2, 1, 1500]] {
        let curve = cuboid(size);
        let mut walk = curve.walk::<u64, 3>().unwrap();
        let mut cells = (0..=curve.last_key()).map(|key| cell_of(curve, key));
        for skip in [0, 1, 255, 700] {
            assert_eq!(walk.nth(skip), cells.nth(skip), "{size:?}");
            assert!(walk.by_ref().take(300).eq(cells.by_ref().take(300)), "{size:?}");
            assert_eq!(walk.next_back(), cells.next_back());
        }
        let mut folded = vec![];
        walk.clone().for_each(|cell| folded.push(cell));
        assert!(folded.into_iter().eq(cells.clone()), "{size:?}");
        assert!(walk.by_ref().eq(cells), "{size:?}");
        assert_eq!(walk.count(), 0);
    }
    let curve = cuboid([MAX_SIDE; 3]);
    let far = curve.walk::<u64, 3>().unwrap().skip(1 << 30).take(1000);
    assert!(far.eq((1 << 30..).take(1000).map(|key| cell_of(curve, key))));
}

#[test]
fn limits_are_the_cuboids_own() {
    let curve = cuboid([5, 3, 9]);
    assert!(curve.sides().eq([5, 3, 9]));
    assert_eq!((curve.bits(), curve.key_bits()), (4, 8));
    let refusal = curve.encode::<u32>(&[4u8, 2, 9]).unwrap_err().to_string();
    assert_eq!(refusal, "coordinate 9 on axis 2 is outside 0 to 8");
    let key = |cell: [u8; 3]| curve.encode::<u32>(&cell).unwrap();
    assert_eq!(curve.neighbor(key([1, 1, 1]), 2, 7), Ok(Some(key([1, 1, 8]))));
    assert_eq!(curve.neighbor(key([1, 1, 1]), 1, 2), Ok(None));

    let too_narrow = cuboid([MAX_SIDE, MAX_SIDE, 2]).encode::<u64>(&[0u8; 3]);
    assert_eq!(too_narrow.unwrap_err().kind(), ErrorKind::NarrowType);
    for depth in [0, MAX_SIDE + 1] {
        let message = Curve::gilbert3d(1, 1, depth).unwrap_err().to_string();
        assert_eq!(message, format!("the depth must be from 1 to 4294967296, not {depth}"));
    }
    let refusal = curve.ranges::<u64>(&[0; 3], &[1; 3], 4).unwrap_err().to_string();
    assert!(refusal.contains("the gilbert curve does not support"), "{refusal}");
}
