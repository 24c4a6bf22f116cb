//! A cell's parent, children, neighbours and bounds.

use curvefold::geo::{Codec, Scheme};
use fastrand::Rng;

use crate::schemes::{codecs, place};

#[test]
fn the_parent_is_the_key_one_level_up_and_has_the_cell_among_its_children() {
    let mut random = Rng::with_seed(1);
    for codec in codecs().filter(|codec| !codec.scheme().is_planar()) {
        let at = |level: u32| Codec::new(codec.scheme(), Some(level), None).ok();
        for point in (0..20).map(|_| place(&mut random)) {
            let (key, level) = (codec.encode(point).unwrap(), codec.level());
            let above = level.checked_sub(1).and_then(at).map(|up| up.encode(point).unwrap());
            assert_eq!(codec.parent(key).unwrap(), above);
            let children = codec.children(key).unwrap();
            assert!(
                children.is_sorted() && children.iter().all(|&c| codec.parent(c) == Ok(Some(key)))
            );
            match at(level + 1) {
                Some(down) => assert!(children.contains(&down.encode(point).unwrap())),
                None => assert_eq!(children, []),
            }
        }
    }
}

#[test]
fn a_point_just_beyond_a_cell_is_in_a_neighbour_and_the_bounds_hold_its_own() {
    let mut random = Rng::with_seed(2);
    for codec in codecs() {
        for _ in 0..30 {
            let [x, y] = place(&mut random);
            let point @ [x, y] = [x.clamp(-179.999, 179.999), y.clamp(-85.0, 85.0)];
            let key = codec.encode(point).unwrap();
            let [(west, east), (south, north)] = codec.cell_bounds(key).unwrap();
            let (from_west, to_east) = (x >= west - 1e-9, x <= east + 1e-9);
            assert!(
                if west <= east { from_west && to_east } else { from_west || to_east },
                "{codec:?} {point:?}"
            );
            assert!((south - 1e-9..=north + 1e-9).contains(&y), "{codec:?} {point:?}");

            let neighbors = codec.neighbors(key).unwrap();
            assert!(neighbors.len() <= 8 && !neighbors.contains(&key));
            assert!(neighbors.iter().all(|&other| codec.neighbors(other).unwrap().contains(&key)));
            let step = (north - south).min(1.0) / 8.0;
            for _ in 0..8 {
                let moved = point.map(|at| at + step * (2.0 * random.f64() - 1.0));
                if let Ok(other) = codec.encode(moved) {
                    assert!(
                        other == key || neighbors.contains(&other),
                        "{codec:?} {point:?} {moved:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn neighbours_at_the_ends_of_each_map() {
    let count = |scheme: Scheme, text| {
        let bounds = scheme.is_planar().then_some([(0.0, 1.0); 2]);
        let codec = Codec::new(scheme, Some(4), bounds).unwrap();
        codec.neighbors(scheme.parse_key(text).unwrap()).unwrap().len()
    };
    assert_eq!([count(Scheme::S2Token, "1"), count(Scheme::S2Token, "004")], [4, 7]);
    assert_eq!([count(Scheme::Geohash, "8"), count(Scheme::Geohash, "z")], [8, 5]);
    assert_eq!(["0/0/0", "1/0/0", "3/0/3", "3/0/0"].map(|t| count(Scheme::Tile, t)), [0, 3, 8, 5]);
    assert_eq!(count(Scheme::GeoPandas, "0"), 3);
}

#[test]
fn planar_cells_do_not_nest_and_a_bad_key_is_refused() {
    let planar = Codec::new(Scheme::GeoPandas, Some(2), Some([(0.0, 3.0); 2])).unwrap();
    assert!(
        planar.parent(5).is_err() && planar.children(5).is_err() && planar.neighbors(16).is_err()
    );
    assert_eq!(planar.cell_bounds(2), Ok([(1.0, 2.0), (1.0, 2.0)]));
    for scheme in [Scheme::S2, Scheme::Geohash, Scheme::PmTiles] {
        let codec = Codec::new(scheme, Some(3), None).unwrap();
        for bad in [u64::MAX, 7 << 61] {
            assert!(codec.parent(bad).is_err() && codec.cell_bounds(bad).is_err());
        }
    }
}
