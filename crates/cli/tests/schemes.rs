//! `encode --scheme` and `decode --scheme`. The library's tests hold the full sets of vectors.

mod common;

use common::{AIRPORTS, assert_mentions, curvefold, output, refusal};

#[test]
fn each_scheme_gives_its_originals_key() {
    for (flags, key) in [
        ("--point 0,0 --scheme s2", "1152921504606846977"),
        ("--point 0,-90 --scheme s2-signed --level 0", "-5764607523034234880"),
        ("--point 0,0 --scheme S2-token --level 1", "14"),
        ("--point -5.6,42.6 --scheme geohash --level 5", "ezs42"),
        ("--point 10,90 --scheme tile --level 2", "2/2/0"),
        ("--point -170,80 --scheme quadkey --level 3", "000"),
        ("--point -180,90 --scheme pmtiles --level 16", "1431655765"),
        ("--point 180,-90 --scheme geopandas --bounds -180:180,-90:90", "4294967295"),
        ("--point 999,-5 --scheme flatgeobuf --bounds 0:1,0:1 --clamp", "4294967295"),
    ] {
        assert_eq!(output(&mut curvefold(&format!("encode {flags}"))), format!("{key}\n"));
    }
}

#[test]
fn a_key_decodes_to_a_point_that_has_that_key() {
    let planar = "geopandas --bounds=-180:180,-90:90";
    for scheme in ["s2", "s2-signed", "s2-token", "geohash", "tile", "quadkey", "pmtiles", planar] {
        let encode = format!("encode --scheme {scheme} --level 11");
        let level = if scheme == planar { "--level 11" } else { "" };
        let keyed = output(curvefold(&format!("{encode} --by longitude,latitude")).arg(AIRPORTS));
        let decode = format!("decode --scheme {scheme} {level} --into x,y");
        let decoded = output(curvefold(&decode).write_stdin(keyed));
        let again =
            output(curvefold(&format!("{encode} --by x,y --column k")).write_stdin(decoded));
        assert_eq!(again.lines().count(), 3377);
        for line in again.lines().skip(1) {
            let fields: Vec<_> = line.rsplit(',').collect();
            assert_eq!(fields[0], fields[3], "{scheme}: {line}");
        }
    }
}

#[test]
fn a_latitude_past_a_pole_suggests_swapped_columns() {
    let mut command = curvefold("encode --scheme geohash --by latitude,longitude");
    let message = refusal(command.arg(AIRPORTS), 1);
    assert_mentions(&message, &["line 3", "\"longitude\"", "-95.01792778", "swapped"]);
}

#[test]
fn other_refusals_name_the_remedy() {
    for (arguments, code, part) in [
        ("encode --point 181,0 --scheme s2", 1, "--clamp"),
        ("encode --point 2,0 --scheme geopandas --bounds 0:1,0:1", 1, "--bounds"),
        ("encode --point 0,0 --scheme tile", 2, "--level"),
        ("encode --point 0,0 --scheme s2 --level 31", 2, "30"),
        ("encode --point 0,0 --scheme geopandas", 2, "needs --bounds"),
        ("encode --point 0,0 --scheme s2 --bounds 0:1,0:1", 2, "takes no --bounds"),
        ("encode --point 0,0,0 --scheme s2", 2, "2 axes"),
        ("decode --key 0 --scheme s2", 1, "not a key"),
        ("decode --key paris --scheme geohash", 1, "paris"),
    ] {
        assert_mentions(&refusal(&mut curvefold(arguments), code), &[part]);
    }
}
