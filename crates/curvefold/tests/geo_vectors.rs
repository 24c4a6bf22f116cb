//! Keys against what other systems really return.
//!
//! The files in `data/` hold the outputs, on x86-64 Linux with glibc, of s2geometry 0.14.0,
//! pygeohash 3.5.1, mercantile 1.2.1, pmtiles 3.8.1, GeoPandas 1.2.1, flatbush 4.9.0 and 4.6.0,
//! flatgeobuf 6.0.1, GDAL 3.12.4, DuckDB 1.5.5, Redis 7.0.15 and ClickHouse 26.11. The centres in
//! `geo_centers.csv` are from s2sphere 0.2.5, pygeohash and mercantile.

#![cfg(feature = "std")]

use std::collections::HashMap;
use std::fmt::Debug;
use std::str::FromStr;

use curvefold::geo::{Codec, Scheme, tile_from_id, tile_id};
use curvefold::{Curve, Error, Grid};

#[derive(Debug)]
struct Row(HashMap<&'static str, &'static str>);

impl Row {
    fn get<T: FromStr<Err: Debug>>(&self, column: &str) -> T {
        self.0[column].parse().unwrap()
    }

    /// `None` where the system refused the input.
    fn answer<T: FromStr<Err: Debug>>(&self, column: &str) -> Option<T> {
        (self.0[column] != "error").then(|| self.get(column))
    }

    fn place(&self) -> [f64; 2] {
        [self.get("lng"), self.get("lat")]
    }

    /// Fragile rows hang on the last bit of a sine or logarithm, so they bind only with glibc.
    fn binds(&self) -> bool {
        cfg!(all(target_os = "linux", target_env = "gnu")) || self.0["fragile"] == "0"
    }

    fn planar_key(&self, scheme: Scheme, level: u32) -> Result<u64, Error> {
        let pair = |lo, hi| (self.get::<f64>(lo), self.get::<f64>(hi));
        let bounds = [pair("bminx", "bmaxx"), pair("bminy", "bmaxy")];
        let middle = [pair("minx", "maxx"), pair("miny", "maxy")].map(|(a, b)| (a + b) / 2.0);
        encode(Codec::new(scheme, Some(level), Some(bounds))?, middle)
    }

    fn text(&self, scheme: Scheme, level: &str) -> Result<String, Error> {
        let key = encode(Codec::new(scheme, Some(self.get(level)), None)?, self.place())?;
        let mut text = String::new();
        scheme.write_key(key, &mut text)?;
        assert_eq!(scheme.parse_key(&text), Ok(key));
        Ok(text)
    }
}

fn rows(csv: &'static str) -> Vec<Row> {
    let (header, body) = csv.split_once('\n').unwrap();
    let row = |line: &'static str| Row(header.trim().split(',').zip(line.split(',')).collect());
    let rows: Vec<_> = body.lines().map(row).collect();
    assert!(rows.len() > 80);
    rows
}

/// The key of one point, which a batch that is large enough for the kernels must give too.
fn encode(codec: Codec, [x, y]: [f64; 2]) -> Result<u64, Error> {
    let mut keys = [0; 64];
    let batch = codec.encode_columns([&[x; 64], &[y; 64]], &mut keys).map(|()| keys);
    let key = codec.encode([x, y]);
    assert_eq!(batch.ok(), key.as_ref().ok().map(|&key| [key; 64]));
    key
}

#[test]
fn s2_ids_and_tokens_match() {
    for row in rows(include_str!("data/s2.csv")).iter().filter(|row| row.binds()) {
        let signed = row.answer("cell_id").map(|id: u64| id.cast_signed().to_string());
        assert_eq!(row.text(Scheme::S2, "level").ok(), row.answer("cell_id"), "{row:?}");
        assert_eq!(row.text(Scheme::S2Signed, "level").ok(), signed, "{row:?}");
        assert_eq!(row.text(Scheme::S2Token, "level").ok(), row.answer("token"), "{row:?}");
    }
}

#[test]
fn geohashes_match() {
    for row in rows(include_str!("data/geohash.csv")) {
        assert_eq!(row.text(Scheme::Geohash, "length").ok(), row.answer("geohash"), "{row:?}");
    }
}

#[test]
fn tiles_and_quadkeys_match_mercantile() {
    for row in rows(include_str!("data/mercantile.csv")).iter().filter(|row| row.binds()) {
        let (zoom, x, y) = (row.get("zoom"), row.get("x"), row.get("y"));
        let id = tile_id(zoom, [x, y]).unwrap();
        assert_eq!(row.text(Scheme::Tile, "zoom"), Ok(format!("{zoom}/{x}/{y}")), "{row:?}");
        assert_eq!(row.text(Scheme::Quadkey, "zoom"), Ok(row.get("quadkey")), "{row:?}");
        assert_eq!(row.text(Scheme::PmTiles, "zoom"), Ok(id.to_string()), "{row:?}");
    }
}

#[test]
fn pmtiles_ids_match_both_ways() {
    for row in rows(include_str!("data/pmtiles.csv")) {
        let (zoom, tile) = (row.get("z"), [row.0["x"], row.0["y"]].map(|v| v.parse().unwrap()));
        assert_eq!(tile_id(zoom, tile).ok(), row.answer("tile_id"), "{row:?}");
        if let Some(id) = row.answer("tile_id") {
            assert_eq!(tile_from_id(id), Ok((zoom, tile)));
        }
    }
}

#[test]
fn geopandas_keys_match() {
    for row in rows(include_str!("data/geopandas.csv")) {
        let key = row.planar_key(Scheme::GeoPandas, row.get("level"));
        assert_eq!(key.ok(), row.answer("key"), "{row:?}");
    }
}

#[test]
fn duckdb_has_the_keys_of_geopandas() {
    for row in rows(include_str!("data/duckdb.csv")) {
        assert_eq!(row.planar_key(Scheme::GeoPandas, 16), Ok(row.get("key")), "{row:?}");
    }
}

#[test]
fn flatbush_has_the_keys_of_geopandas_and_once_had_those_of_flatgeobuf() {
    for row in rows(include_str!("data/flatbush.csv")) {
        assert_eq!(row.planar_key(Scheme::GeoPandas, 16), Ok(row.get("key")), "{row:?}");
        assert_eq!(row.planar_key(Scheme::FlatGeobuf, 16), Ok(row.get("key_old")), "{row:?}");
    }
}

#[test]
fn flatgeobuf_keys_match_and_descend_in_the_files_of_gdal() {
    let mut features: Vec<(u32, u32, u64)> = Vec::new();
    for row in rows(include_str!("data/flatgeobuf.csv")) {
        let key = row.planar_key(Scheme::FlatGeobuf, 16).unwrap();
        assert_eq!(key, row.get("key"), "{row:?}");
        features.push((row.get("set"), row.get("gdal_pos"), key));
    }
    features.sort_unstable();
    assert!(features.is_sorted_by_key(|&(set, _, key)| (set, std::cmp::Reverse(key))));
}

#[test]
fn centres_match() {
    for row in rows(include_str!("data/geo_centers.csv")) {
        let scheme: Scheme = row.get("scheme");
        let key = scheme.parse_key(row.0["key"]).unwrap();
        let [lon, lat] = Codec::new(scheme, Some(1), None).unwrap().decode(key).unwrap();
        let [their_lon, their_lat] = row.place();
        // s2sphere's signed zeros give the middle of a pole's face another longitude, and put that
        // of face 3 at −180.
        let lon_error = if lat.abs() == 90.0 { 0.0 } else { (lon - their_lon) % 360.0 };
        assert!(lon_error.hypot(lat - their_lat) < 1e-12, "{row:?}: {lon}, {lat}");
    }
}

#[test]
fn the_redis_recipe_gives_its_scores() -> Result<(), Error> {
    let grid = Grid::new(&[(-85.05112878, 85.05112878), (-180.0, 180.0)], 26)?;
    let curve = Curve::morton(2, 26)?;
    for row in rows(include_str!("data/redis.csv")) {
        let ([lon, lat], mut cell) = (row.place(), [0u32; 2]);
        let score = grid.cell(&[lat, lon], &mut cell).and_then(|()| curve.encode::<u64>(&cell));
        assert_eq!(score.ok(), row.answer("score"), "{row:?}");
    }
    Ok(())
}

#[test]
fn the_clickhouse_recipes_give_its_keys() -> Result<(), Error> {
    let arguments =
        |row: &Row| -> Vec<u64> { row.0["args"].split(' ').map(|v| v.parse().unwrap()).collect() };
    for row in rows(include_str!("data/clickhouse_hilbert.csv")) {
        let [a, b] = arguments(&row)[..] else { panic!("{row:?}") };
        assert_eq!(Curve::hilbert(2, 32)?.encode::<u64>(&[b, a])?, row.get("key"), "{row:?}");
    }
    for row in rows(include_str!("data/clickhouse_morton.csv")) {
        let point = arguments(&row);
        let curve = Curve::morton(point.len(), 64 / point.len() as u32)?;
        assert_eq!(curve.encode::<u64>(&point)?, row.get("key"), "{row:?}");
    }
    Ok(())
}
