//! What all geographic schemes promise: round trips, batches, edges and refusals.

#![cfg(feature = "std")]

use curvefold::ErrorKind;
use curvefold::geo::{Codec, Scheme, tile_from_id, tile_id};
use curvefold::internal::KeyType;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WORLD: [(f64, f64); 2] = [(-180.0, 180.0), (-90.0, 90.0)];

fn try_codec(scheme: Scheme, level: Option<u32>) -> Result<Codec, curvefold::Error> {
    Codec::new(scheme, level, scheme.is_planar().then_some(WORLD))
}

/// A scheme at each of its levels, the coarsest first.
fn codecs(scheme: Scheme) -> Vec<Codec> {
    (0..70).filter_map(|level| try_codec(scheme, Some(level)).ok()).collect()
}

fn finest(scheme: Scheme) -> Codec {
    codecs(scheme).pop().unwrap()
}

fn text(scheme: Scheme, key: u64) -> String {
    let mut text = String::new();
    scheme.write_key(key, &mut text).unwrap();
    text
}

/// Points spread evenly over the world.
fn scattered(rows: usize) -> [Vec<f64>; 2] {
    [(0.754877666, 360.0), (0.569840291, 180.0)].map(|(stride, width)| {
        (1..=rows).map(|row| ((row as f64 * stride).fract() - 0.5) * width).collect()
    })
}

#[test]
fn schemes_have_their_names_levels_and_types() {
    let expected = [
        ("s2", 0..=30, Some(30), KeyType::U64),
        ("s2-signed", 0..=30, Some(30), KeyType::I64),
        ("s2-token", 0..=30, Some(30), KeyType::Text),
        ("geohash", 1..=12, Some(12), KeyType::Text),
        ("tile", 0..=31, None, KeyType::Text),
        ("quadkey", 0..=31, None, KeyType::Text),
        ("pmtiles", 0..=31, None, KeyType::I64),
        ("geopandas", 1..=16, Some(16), KeyType::I64),
        ("flatgeobuf", 16..=16, Some(16), KeyType::I64),
    ];
    assert_eq!(Scheme::ALL.len(), expected.len());
    for (&scheme, (name, levels, default, key_type)) in Scheme::ALL.iter().zip(expected) {
        assert_eq!((name.parse(), scheme.key_type()), (Ok(scheme), key_type));
        assert!(codecs(scheme).iter().map(Codec::level).eq(levels), "{scheme}");
        assert_eq!(try_codec(scheme, None).ok().map(|codec| codec.level()), default);
        assert_eq!((finest(scheme).scheme(), finest(scheme).bounds()), (scheme, WORLD));
    }
    assert!("h3".parse::<Scheme>().unwrap_err().to_string().contains("s2, s2-signed"));
}

#[test]
fn batches_agree_with_single_calls_even_at_mixed_levels() {
    for &scheme in Scheme::ALL {
        let (codec, levels) = (finest(scheme), codecs(scheme));
        for rows in [0, 1, 63, 64, 65, 1100] {
            let [mut xs, mut ys] = scattered(rows);
            let mut keys = vec![0; rows];
            codec.encode_columns([&xs, &ys], &mut keys).unwrap();
            for (row, key) in keys.iter_mut().enumerate() {
                assert_eq!(codec.encode([xs[row], ys[row]]), Ok(*key));
                *key = levels[row % levels.len()].encode([xs[row], ys[row]]).unwrap();
            }
            codec.decode_columns(&keys, [&mut xs, &mut ys]).unwrap();
            for (row, &key) in keys.iter().enumerate() {
                assert_eq!(codec.decode(key), Ok([xs[row], ys[row]]));
            }
        }
    }
}

#[test]
fn a_batch_names_its_first_bad_row() {
    for codec in Scheme::ALL.iter().copied().map(finest) {
        let [mut xs, mut ys] = scattered(1100);
        let mut keys = vec![0; 1100];
        codec.encode_columns([&xs, &ys], &mut keys).unwrap();
        (keys[600], keys[700]) = (u64::MAX, u64::MAX);
        assert_eq!(codec.decode_columns(&keys, [&mut xs, &mut ys]).unwrap_err().row(), Some(600));
        (ys[600], xs[700]) = (f64::NAN, f64::NAN);
        let error = codec.encode_columns([&xs, &ys], &mut keys).unwrap_err();
        assert_eq!((error.row(), error.axis()), (Some(600), Some(1)));
        let short = codec.encode_columns([&xs, &ys[1..]], &mut keys);
        assert_eq!(short.unwrap_err().kind(), ErrorKind::LengthMismatch);
        let short = codec.decode_columns(&keys, [&mut xs[1..], &mut ys]);
        assert_eq!(short.unwrap_err().kind(), ErrorKind::LengthMismatch);
    }
}

#[test]
fn the_poles_and_the_antimeridian_are_in_the_edge_tiles() {
    let codec = Codec::new(Scheme::Tile, Some(3), None).unwrap();
    for (point, tile) in [
        ([-180.0, 90.0], "3/0/0"),
        ([180.0, -90.0], "3/7/7"),
        ([179.99999999999997, 86.0], "3/7/0"),
        ([0.0, -89.9999999], "3/4/7"),
    ] {
        assert_eq!(text(Scheme::Tile, codec.encode(point).unwrap()), tile);
    }
}

#[test]
fn pmtiles_ids_change_zoom_at_the_right_place() {
    assert_eq!(tile_from_id(1431655765), Ok((16, [0, 0])));
    assert_eq!(tile_from_id(5726623061), Ok((17, [0, 0])));
    let mut next = 0;
    for zoom in 0..=31 {
        assert_eq!(tile_from_id(next), Ok((zoom, [0, 0])));
        next += 1 << (2 * zoom);
        assert_eq!(tile_from_id(next - 1), Ok((zoom, [(1 << zoom) - 1, 0])));
    }
    assert!(tile_from_id(next).is_err() && tile_id(0, [1, 0]).is_err());
}

#[test]
fn planar_keys_decode_to_centres_within_the_bounds() {
    let codec = Codec::new(Scheme::GeoPandas, Some(2), Some([(0.0, 6.0), (7.0, 7.0)])).unwrap();
    for (x, center) in [(-1.0, 1.0), (2.0, 3.0), (5.9, 5.0), (6.0, 6.0)] {
        assert_eq!(codec.decode(codec.encode([x, 7.0]).unwrap()), Ok([center, 7.0]));
    }
    assert_eq!(codec.decode(16).unwrap_err().to_string(), "key 16 is outside 0 to 15");
    assert_eq!(finest(Scheme::FlatGeobuf).encode([180.1, 0.0]).unwrap_err().axis(), Some(0));
}

#[test]
fn bounds_must_be_sound_and_are_for_planar_schemes_alone() {
    for (scheme, x, message) in [
        (Scheme::S2, Some((0.0, 1.0)), "s2 takes longitude and latitude, and no bounds"),
        (Scheme::GeoPandas, None, "geopandas needs the bounds"),
        (Scheme::GeoPandas, Some((1.0, 0.0)), "the lower first"),
        (Scheme::FlatGeobuf, Some((0.0, f64::NAN)), "must be finite"),
        (Scheme::FlatGeobuf, Some((-1e308, 1e308)), "at most 1e300 apart"),
    ] {
        let error = Codec::new(scheme, None, x.map(|x| [x, (0.0, 1.0)])).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn malformed_keys_are_refused() {
    let long = "1".repeat(32);
    for (scheme, texts) in [
        (Scheme::S2, &["0", "2", "-1", "4611686018427387904", "13835058055282163713"][..]),
        (Scheme::S2Signed, &["-1", "9223372036854775809"]),
        (Scheme::S2Token, &["X", "2", "d", "+1", "10000000000000001"]),
        (Scheme::Geohash, &["a", "u4pruydqqvj00", "é"]),
        (Scheme::Tile, &["1/0", "1/0/0/0", "1/2/0", "32/0/0", "1/-1/0"]),
        (Scheme::Quadkey, &["4", "0 "]),
        (Scheme::PmTiles, &["6148914691236517205", "1.0"]),
        (Scheme::GeoPandas, &["4294967296"]),
    ] {
        for text in texts.iter().chain([&&*long]) {
            let kind = scheme.parse_key(text).map_err(|error| error.kind());
            assert_eq!(kind, Err(ErrorKind::OutOfRange), "{scheme} {text}");
        }
        assert_eq!(scheme.parse_key("").is_ok(), scheme == Scheme::Quadkey);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4326),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_centre_and_a_text_lead_back_to_their_key(lon in -180.0..180.0, lat in -90.0..90.0) {
        for codec in Scheme::ALL.iter().copied().flat_map(codecs) {
            let (scheme, key) = (codec.scheme(), codec.encode([lon, lat]).unwrap());
            prop_assert_eq!(codec.encode(codec.decode(key).unwrap()), Ok(key), "{:?}", codec);
            prop_assert_eq!(scheme.parse_key(&text(scheme, key).to_uppercase()), Ok(key));
        }
    }

    #[test]
    fn a_geohash_cell_starts_exactly_at_its_edge(cell in 1..1u32 << 30, shift in 0..30u32) {
        let (codec, size) = (finest(Scheme::Geohash), 360.0 / f64::from(1 << 30));
        let edge = f64::from((cell >> shift << shift).max(1)) * size - 180.0;
        let center = |lon| codec.decode(codec.encode([lon, 0.0]).unwrap()).unwrap()[0];
        prop_assert_eq!(center(edge), edge + size / 2.0);
        prop_assert_eq!(center(edge.next_down()), edge - size / 2.0);
    }

    #[test]
    fn geohash_keys_sort_as_their_text(a in "[0bz]{1,12}", b in "[0bz]{1,12}") {
        let key = |text| Scheme::Geohash.parse_key(text).unwrap();
        prop_assert_eq!(key(&a).cmp(&key(&b)), a.cmp(&b));
    }

    #[test]
    fn any_input_gives_a_valid_result_or_an_error(
        point in [prop::num::f64::ANY; 2],
        bits: u64,
        shift in 0..64u32,
    ) {
        for &scheme in Scheme::ALL {
            let codec = finest(scheme);
            if let Ok(key) = codec.encode(point) {
                prop_assert!(codec.decode(key).is_ok() && !point.iter().any(|v| v.is_nan()));
            }
            for key in [bits << shift, bits >> shift] {
                let written = scheme.write_key(key, &mut String::new());
                prop_assert_eq!(codec.decode(key).is_ok(), written.is_ok());
            }
        }
    }
}
