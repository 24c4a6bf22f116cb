//! Every scheme at every level, with points on and near the boundary, and at the seams of the maps.

use curvefold::Shape;
use curvefold::geo::{Codec, Scheme, distance};
use fastrand::Rng;

use crate::oracle::{self, Cover, Point, between, magnitude, polygon_holds};

const WORLD: [(f64, f64); 2] = [(-180.0, 180.0), (-90.0, 90.0)];

/// A key as a column holds it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stored {
    Number(i128),
    Text(String),
}

fn stored(scheme: Scheme, key: u64) -> Stored {
    let mut text = String::new();
    scheme.write_key(key, &mut text).unwrap();
    match scheme {
        Scheme::S2Token | Scheme::Geohash | Scheme::Quadkey => Stored::Text(text),
        _ => Stored::Number(text.parse().unwrap()),
    }
}

pub fn codecs() -> impl Iterator<Item = Codec> {
    let levels = |&scheme: &Scheme| {
        (0..32).flat_map(move |level| {
            Codec::new(scheme, Some(level), scheme.is_planar().then_some(WORLD))
        })
    };
    Scheme::ALL.iter().flat_map(levels)
}

fn cover(codec: &Codec, shape: &Shape, cap: usize) -> Cover<Stored> {
    let ranges = codec.cover(shape, cap).unwrap().into_iter().map(|range| {
        let [start, end] = [range.start(), range.end()].map(|key| {
            let has_level = codec.encode(codec.decode(key).unwrap()) == Ok(key);
            assert!(has_level || codec.scheme().is_planar(), "{key} in {codec:?}");
            stored(codec.scheme(), key)
        });
        (start, end, range.is_inside())
    });
    Cover::new(ranges, cap)
}

/// Often on the antimeridian, a pole, an edge or a corner of S2's cube, or the Mercator limit.
pub fn place(random: &mut Rng) -> Point {
    let lons =
        [180.0, 135.0, 90.0, 45.0, 0.0, between(random, 0.0, 180.0), between(random, 0.0, 180.0)];
    let lats = [
        90.0,
        85.0511287798066,
        45.0,
        35.264389682754654,
        0.0,
        between(random, 0.0, 90.0),
        between(random, 0.0, 90.0),
    ];
    [lons, lats].map(|values| {
        let inwards = [0.0, 0.0, magnitude(random, 1e-15, 1.0)][random.usize(..3)];
        (values[random.usize(..values.len())] - inwards) * [1.0, -1.0][random.usize(..2)]
    })
}

/// Places in and round a circle on the globe, most of them a hair from its rim.
pub fn round_about(random: &mut Rng, center: Point, radius: f64) -> Vec<Point> {
    let mut points = vec![center, [180.0, center[1]], [-180.0, center[1]]];
    for _ in 0..40 {
        let hair = magnitude(random, 1e-12, 1.0);
        let shares = [1.0, 1.0 - hair, 1.0 + hair, 2.0 * random.f64()];
        points.extend(shares.map(|share| oracle::travel(random, center, share * radius)));
        points.push(place(random));
    }
    points
}

/// Judges covers on each of the points, and on its images at the antimeridian and the nearer pole.
fn check(
    random: &mut Rng,
    codec: &Codec,
    shape: &Shape,
    points: &[Point],
    holds: impl Fn(Point) -> bool,
) {
    let cap = [1, 16, 100][random.usize(..3)];
    let cover = cover(codec, shape, cap);
    for &[x, y] in points {
        let (x, y) = (x.clamp(-180.0, 180.0), y.clamp(-90.0, 90.0));
        for point in [[x, y], [180.0, y], [-180.0, y], [x, 90f64.copysign(y)]] {
            let key = stored(codec.scheme(), codec.encode(point).unwrap());
            cover.judge(&key, holds(point), (point, codec, shape, cap));
        }
    }
}

fn for_each_case(seed: u64, mut case: impl FnMut(&mut Rng, &Codec, Point)) {
    let mut random = Rng::with_seed(seed);
    for codec in codecs().filter(|codec| codec.scheme() != Scheme::Tile) {
        for _ in 0..6 {
            let center = place(&mut random);
            case(&mut random, &codec, center);
        }
    }
}

#[test]
fn distances_from_a_millimetre_to_past_the_antipode() {
    for_each_case(1, |random, codec, center| {
        let half_way = std::f64::consts::PI * oracle::EARTH;
        let radii = [0.0, half_way / 2.0, half_way - 1.0, between(random, 5e6, 2.1e7)];
        let radius = *radii.get(random.usize(..12)).unwrap_or(&magnitude(random, 1e-3, 5e6));
        let (shape, points) =
            (Shape::near(center, radius).unwrap(), round_about(random, center, radius));
        check(random, codec, &shape, &points, |point| oracle::meters(center, point) <= radius);
    });
}

#[test]
fn rectangles_that_wrap_or_end_on_a_seam() {
    for_each_case(2, |random, codec, corner| {
        let size = magnitude(random, 1e-9, 100.0);
        let nearby = [(corner[0] + size + 180.0) % 360.0 - 180.0, (corner[1] + size).min(90.0)];
        let other = if random.bool() { nearby } else { place(random) };
        let (lo, hi) = ([corner[0], corner[1].min(other[1])], [other[0], corner[1].max(other[1])]);
        let mut value = |axis: usize| {
            let (edge, off) =
                ([lo, hi][random.usize(..2)][axis], size * between(random, -1.0, 1.0));
            [edge, edge.next_up(), edge.next_down(), edge + off, place(random)[axis]]
                [random.usize(..5)]
        };
        let points: Vec<_> = (0..150).map(|_| [value(0), value(1)]).collect();
        check(random, codec, &Shape::wrapping_rectangle(lo, hi).unwrap(), &points, |[x, y]| {
            let (from_west, to_east) = (x >= lo[0], x <= hi[0]);
            let has_x = if lo[0] <= hi[0] { from_west && to_east } else { from_west || to_east };
            has_x && (lo[1]..=hi[1]).contains(&y)
        });
    });
}

#[test]
fn polygons_and_flat_circles() {
    for_each_case(3, |random, codec, center| {
        let size = magnitude(random, 1e-8, 150.0);
        let rings = oracle::polygon(random, center, size, true);
        let mut points = rings.concat();
        for edge in rings.iter().flat_map(|ring| ring.windows(2)) {
            let share = random.f64();
            points.push([0, 1].map(|i| edge[0][i] + share * (edge[1][i] - edge[0][i])));
            points.push(center.map(|at| at + size * between(random, -1.2, 1.2)));
        }
        points.extend(oracle::star(random, center, (size, size), 30));
        check(random, codec, &Shape::polygon(&rings).unwrap(), &points, |at| {
            polygon_holds(&rings, at)
        });
        let holds = |[x, y]: Point| (x - center[0]).hypot(y - center[1]) <= size;
        check(random, codec, &Shape::circle(&center, size).unwrap(), &points, holds);
    });
}

#[test]
fn a_cover_leaves_out_what_is_far_and_marks_the_whole_world_inside() {
    let is_fine =
        |codec: &Codec| codec.level() >= if codec.scheme() == Scheme::Geohash { 5 } else { 12 };
    for codec in codecs().filter(is_fine).filter(|codec| codec.scheme() != Scheme::Tile) {
        let key = |point| stored(codec.scheme(), codec.encode(point).unwrap());
        for center @ [lon, lat] in [[2.35, 48.86], [179.9, -17.0], [-45.0, 35.26], [10.0, -80.0]] {
            let square = Shape::rectangle([lon - 1.0, lat - 1.0], [lon + 1.0, lat + 1.0]);
            for shape in [Shape::near(center, 111e3), Shape::circle(&center, 1.0), square] {
                let cover = cover(&codec, &shape.unwrap(), 16);
                assert_eq!(cover.find(&key([lon, lat + 4.0])), None, "{codec:?} {center:?}");
                assert_eq!(cover.find(&key([lon - 120.0, lat])), None, "{codec:?} {center:?}");
            }
        }
        let world = codec.cover(&Shape::rectangle([-200.0; 2], [200.0; 2]).unwrap(), 16).unwrap();
        let clamps = codec.scheme().is_planar();
        assert!(matches!(world[..], [range] if range.is_inside() != clamps), "{codec:?}");
    }
}

#[test]
fn a_shape_that_runs_past_the_antimeridian_goes_on_at_the_other_side() {
    for codec in codecs()
        .filter(|c| c.level() == 10 && c.scheme() != Scheme::Tile && !c.scheme().is_planar())
    {
        let find = |west: f64, east: f64, lon: f64| {
            let shape = Shape::wrapping_rectangle([west, 0.0], [east, 9.0]).unwrap();
            cover(&codec, &shape, 16)
                .find(&stored(codec.scheme(), codec.encode([lon, 5.0]).unwrap()))
        };
        assert!(find(170.0, 190.0, -175.0).is_some() && find(-190.0, -170.0, 175.0).is_some());
        assert_eq!((find(170.0, 180.0, -179.0), find(f64::NEG_INFINITY, 0.0, 90.0)), (None, None));
        assert!(find(350.0, 10.0, -5.0).is_some() && find(-10.0, -350.0, 5.0).is_some());
        assert_eq!((find(350.0, 10.0, -90.0), find(-10.0, -350.0, 90.0)), (None, None));
    }
}

#[test]
fn what_is_not_in_degrees_is_refused() {
    let projected = Shape::rectangle([2.6e5, 6.2e6], [2.7e5, 6.3e6]);
    let latitude_first = Shape::rectangle([37.0, -123.0], [38.0, -122.0]);
    let radius_in_meters = Shape::circle(&[2.35, 48.86], 500.0);
    for shape in [projected, latitude_first, radius_in_meters].map(Result::unwrap) {
        for codec in codecs().filter(|codec| codec.scheme() != Scheme::Tile) {
            assert_eq!(codec.cover(&shape, 8).is_ok(), codec.scheme().is_planar(), "{shape:?}");
        }
    }
    assert!(
        distance([0.0; 2], [37.0, -123.0]).is_err() && distance([f64::NAN; 2], [0.0; 2]).is_err()
    );
}

#[test]
fn tiles_as_text_have_no_ranges() {
    let tiles = Codec::new(Scheme::Tile, Some(9), None).unwrap();
    let refusal = tiles.cover(&Shape::near([0.0; 2], 1.0).unwrap(), 8).unwrap_err();
    assert!(refusal.to_string().contains("quadkey or pmtiles"));
}

#[test]
fn distance_agrees_with_the_definition_at_every_scale() {
    let mut random = Rng::with_seed(4);
    for _ in 0..2000 {
        let (from, gap) = (place(&mut random), magnitude(&mut random, 1e-3, 2e7));
        for meters in [gap, std::f64::consts::PI * oracle::EARTH - gap] {
            let to = oracle::travel(&mut random, from, meters);
            assert!((distance(from, to).unwrap() - meters).abs() < 1e-6, "{from:?} {to:?}");
        }
    }
}
