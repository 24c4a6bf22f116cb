//! Polygons from GeoJSON or WKT. Heights and measures are dropped.

use curvefold::Shape;
use curvefold_base::words::shortened;
use curvefold_base::{Error, Result, message, refusal};
use geojson::{GeoJson, Geometry, GeometryValue, PolygonType, Position};
use wkt::Wkt;
use wkt::types::{LineString, Polygon};

use crate::well_known;

type Rings = Vec<Vec<[f64; 2]>>;

/// All the polygons of a geometry, a feature or a collection of either, as one shape.
pub fn read_polygons(text: &str) -> Result<Shape> {
    let mut polygons = Vec::new();
    if text.trim_start().starts_with('{') {
        // Line-delimited GeoJSON is several values.
        let values = serde_json::Deserializer::from_str(text).into_iter();
        let mut number = 0;
        for value in values {
            for geometry in geometries(value.map_err(|cause| refusal!("invalid GeoJSON: {cause}"))?)
            {
                number += 1;
                let Some(geometry) = geometry else { continue };
                add_geojson(&geometry.value, &mut polygons).map_err(|fault| match number {
                    1 => fault,
                    _ => fault.reworded(|cause| message!("feature {number}: ", cause)),
                })?;
            }
        }
    } else {
        // As it is copied from a database's answer, or from a query.
        let bare = text.trim().trim_end_matches(';').trim_matches(['"', '\'']);
        let (geometry, _) = well_known::parse(bare).map_err(|cause| {
            let start = shortened(bare);
            refusal!(
                "the polygon, which starts with {start:?}, is neither GeoJSON nor WKT: {cause}"
            )
        })?;
        add_wkt(&geometry, &mut polygons)?;
    }
    Ok(Shape::multipolygon(&polygons)?)
}

/// One for each feature.
fn geometries(value: GeoJson) -> Vec<Option<Geometry>> {
    match value {
        GeoJson::Geometry(geometry) => vec![Some(geometry)],
        GeoJson::Feature(feature) => vec![feature.geometry],
        GeoJson::FeatureCollection(all) => all.into_iter().map(|each| each.geometry).collect(),
    }
}

pub fn not_a_polygon(kind: &str) -> Error {
    refusal!("a {kind} has no area, so it cannot be covered; buffer it to make a polygon")
}

fn add_geojson(geometry: &GeometryValue, polygons: &mut Vec<Rings>) -> Result<()> {
    // The library names a ring that holds NaN.
    let point = |at: &Position| [0, 1].map(|axis| *at.as_slice().get(axis).unwrap_or(&f64::NAN));
    let rings = |polygon: &PolygonType| -> Rings {
        polygon.iter().map(|ring| ring.iter().map(point).collect()).collect()
    };
    match geometry {
        GeometryValue::Polygon { coordinates } => polygons.push(rings(coordinates)),
        GeometryValue::MultiPolygon { coordinates } => {
            polygons.extend(coordinates.iter().map(rings))
        }
        GeometryValue::GeometryCollection { geometries } => {
            geometries.iter().try_for_each(|part| add_geojson(&part.value, polygons))?;
        }
        other => return Err(not_a_polygon(other.type_name())),
    }
    Ok(())
}

fn add_wkt(geometry: &Wkt<f64>, polygons: &mut Vec<Rings>) -> Result<()> {
    let points = |ring: &LineString<f64>| ring.coords().iter().map(|at| [at.x, at.y]).collect();
    let rings = |polygon: &Polygon<f64>| -> Rings { polygon.rings().iter().map(points).collect() };
    match geometry {
        Wkt::Polygon(polygon) => polygons.push(rings(polygon)),
        Wkt::MultiPolygon(all) => polygons.extend(all.polygons().iter().map(rings)),
        Wkt::GeometryCollection(all) => {
            all.geometries().iter().try_for_each(|part| add_wkt(part, polygons))?;
        }
        Wkt::Point(_) | Wkt::MultiPoint(_) => return Err(not_a_polygon("Point")),
        Wkt::LineString(_) | Wkt::MultiLineString(_) => return Err(not_a_polygon("LineString")),
    }
    Ok(())
}
