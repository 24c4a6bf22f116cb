//! `curvefold ranges` for circles, polygons and schemes. The library's tests judge the covers.

mod common;

use common::{assert_mentions, curvefold, output, refusal};

const WORLD: &str = "--bounds -180:180,-90:90";
const CORNER: &str = "start,end,inside\n0,2,false\n";

fn ranges(arguments: &str) -> String {
    output(&mut curvefold(&format!("ranges {arguments}")))
}

fn polygon(text: impl Into<Vec<u8>>) -> assert_cmd::Command {
    let mut command = curvefold("ranges --polygon - --curve morton --bits 4");
    command.write_stdin(text);
    command
}

#[test]
fn a_circle_is_in_cells_or_in_the_units_of_the_bounds() {
    assert_eq!(ranges("--circle 0,0,1 --curve morton --bits 4"), CORNER);
    assert_eq!(
        ranges("--circle 0,0,0,1.1 --curve morton"),
        "start,end,inside\n0,2,true\n4,4,true\n"
    );
    assert_eq!(ranges("--circle -8,-8,1.2 --curve morton --bits 4 --bounds -8:8,-8:8"), CORNER);
}

#[test]
fn a_distance_takes_each_unit_in_any_case() {
    let within = |distance: &str| {
        output(curvefold("ranges --near -73.9,40.7 --scheme s2 --within").arg(distance))
    };
    assert_eq!(within("1mi"), within("1609.344 m"));
    assert_eq!(within("5KM"), within("5e3m"));
    assert_ne!(within("5km"), within("5mi"));
}

#[test]
fn ranges_are_in_the_schemes_spelling_order_and_level() {
    let world = |scheme| ranges(&format!("--box -180:180,-90:90 --scheme {scheme}"));
    for (scheme, range) in [
        ("s2 --level 0", "1152921504606846976,12682136550675316736"),
        ("s2-signed --level 0", "-8070450532247928832,8070450532247928832"),
        ("s2-token --level 2", "01,bf"),
        ("geohash --level 3", "000,zzz"),
        ("quadkey --level 2", "00,33"),
        ("pmtiles --level 2", "5,20"),
    ] {
        assert_eq!(world(scheme), format!("start,end,inside\n{range},true\n"));
    }
    let pacific = "--box 170:-170,1:2 --scheme geohash --level 1 --format sql --dialect mysql";
    let expected = "(`key` BETWEEN '8' AND '8' OR `key` BETWEEN 'x' AND 'x')\n";
    assert_eq!([ranges(pacific), ranges(&format!("{pacific} --wrap 0"))], [expected; 2]);
}

#[test]
fn a_polygon_is_read_however_it_was_saved() {
    let geometry = r#"{"type": "Polygon", "coordinates": [[[0,0,5], [1,0,5], [0,1,5], [0,0,5]]]}"#;
    let feature = format!(r#"{{"type": "Feature", "properties": null, "geometry": {geometry}}}"#);
    let wkt = "POLYGON ((0 0, 1 0, 0 1, 0 0))";
    let utf16 = format!("\u{feff}{wkt}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}\n{geometry}"),
        format!(r#"{{"type": "FeatureCollection", "features": [{feature}, {feature}]}}"#),
        format!("{feature}\n{feature}\n"),
        feature,
        format!("'{wkt}';"),
        format!("\"{wkt}\"\r\n"),
        format!("SRID=4326;{}\n\n", wkt.to_lowercase()),
        "MULTIPOLYGON(((0 0 1,1 0 1,0 1 1,0 0 1)))".into(),
        format!("GEOMETRYCOLLECTION({wkt})"),
    ];
    for text in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(output(&mut polygon(text)), CORNER);
    }
}

#[test]
fn a_bad_polygon_is_refused_with_its_cause() {
    let deep = "GEOMETRYCOLLECTION(".repeat(100_000);
    let deep_json = r#"{"type": "GeometryCollection", "geometries": ["#.repeat(100_000);
    for (text, cause) in [
        (
            "MULTIPOLYGON(((0 0,1 0,0 1,0 0)),((0 0,2 2,2 0,0 2,0 0)))",
            "ring 1 of polygon 2 crosses",
        ),
        ("POLYGON((0 0,1 0,0 1,0 0))\nPOLYGON((0 0,1 0,0 1,0 0))", "MULTIPOLYGON"),
        ("LINESTRING(0 0,1 1)", "a LineString has no area"),
        (
            r#"{"type":"Polygon","coordinates":[]} {"type":"Point","coordinates":[0,0]}"#,
            "feature 2",
        ),
        ("POLYGON EMPTY", "the shape is empty"),
        ("", "neither GeoJSON nor WKT"),
        (r#"{"type": "Polygon", "coordinates": [[[0,0"#, "GeoJSON"),
        (&deep, "nest too deeply"),
        (&deep_json, "recursion limit"),
    ] {
        assert_mentions(&refusal(&mut polygon(text), 1), &[cause]);
    }
    assert_mentions(&refusal(&mut curvefold("ranges --polygon absent.wkt"), 1), &["absent.wkt"]);
}

#[test]
fn a_shape_that_holds_no_key_gets_a_note() {
    for (arguments, hint) in [
        (format!("--circle 500,0,1 {WORLD}"), "outside --bounds"),
        ("--circle 0.5,0.5,0.1".into(), "give --bounds"),
    ] {
        assert_mentions(&refusal(&mut curvefold(&format!("ranges {arguments}")), 0), &[hint]);
    }
}

#[test]
fn wrong_usage_names_the_cause_and_the_remedy() {
    for (arguments, cause) in [
        ("--circle 500000,5000000,10 --scheme s2", "in degrees, but the shape reaches"),
        ("", "--circle"),
        ("--box 0:1,0:1 --circle 0,0,1", "cannot be used with"),
        ("--box 0:1,0:1 --within 5km", "cannot be used with"),
        ("--circle 0,0,1 --wrap 0", "cannot be used with"),
        ("--circle 0,0,1 --level 3 --bits 4", "cannot be used with"),
        ("--circle 0,0,1 --level 3", "--scheme"),
        ("--near 2,48 --scheme s2", "--within"),
        ("--near 2,48 --within 5 --scheme s2", "m, km or mi"),
        ("--near 2,48 --within -5km --scheme s2", "m, km or mi"),
        ("--near 2,48 --within 1,5km --scheme s2", "m, km or mi"),
        ("--near 2,48 --within 5km", "--bounds"),
        ("--near 2 --within 5km --scheme s2", "a longitude and a latitude"),
        ("--near 40,-100 --within 5km --scheme s2", "longitude and then a latitude"),
        ("--near 2,48 --within 5km --bounds -90:90,-180:180", "latitude first"),
        ("--circle 5", "the centre and then the radius"),
        ("--circle 0,0,-1", "not negative"),
        ("--circle 0,0,1 --max-ranges 0", "give --max-ranges a cap"),
        ("--circle 0,0,1 --max-ranges 2000000", "1048576"),
        ("--circle 0,0,0,1 --scheme s2", "3 axes"),
        ("--box 0:1,0:1 --scheme s2 --max-ranges 0", "give --max-ranges a cap"),
        ("--box 0:1,1:0 --scheme s2", "lower end first"),
        ("--box 1:0,0:1 --scheme geopandas --bounds 0:1,0:1", "--wrap 0"),
        ("--box 0:1,0:1 --scheme tile --level 3", "quadkey or pmtiles"),
        ("--box 0:1,0:1 --scheme quadkey", "--level"),
        ("--box 0:1,0:1 --format sql --dialect spark --column ${x}", "variable"),
    ] {
        assert_mentions(&refusal(&mut curvefold(&format!("ranges {arguments}")), 2), &[cause]);
    }
}
