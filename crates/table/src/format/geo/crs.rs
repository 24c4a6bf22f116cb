//! Coordinate reference systems, which writers spell in many ways.

use std::path::Path;

use curvefold_base::{InFile, Result, Setting, refusal};
use serde_json::Value;

use crate::format::description::Metadata;

/// GeoParquet's default. Its coordinates are longitude and latitude, whatever a CRS says of its axes.
pub(super) const LONGITUDE_LATITUDE: &str = "OGC:CRS84";

/// The CRS that a user states: PROJJSON, or null if it is unknown.
#[derive(Clone, Debug)]
pub struct Crs(pub(super) Value);

impl Crs {
    /// From a file's path, or the word `unknown`.
    pub fn read(path: &Path) -> Result<Self> {
        const LARGEST: u64 = 1 << 20;
        if path.as_os_str().eq_ignore_ascii_case("unknown") {
            return Ok(Self(Value::Null));
        }
        let is_small = path.metadata().is_ok_and(|file| file.len() <= LARGEST);
        let text = is_small.then(|| std::fs::read_to_string(path)).transpose().in_file(path)?;
        match text.and_then(|text| {
            serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok()
        }) {
            Some(crs) if crs["type"].as_str().is_some_and(|kind| kind.ends_with("CRS")) => {
                Ok(Self(crs))
            }
            _ => Err(refusal!(
                Setting::CRS,
                " takes \"unknown\" or a file of PROJJSON, which ",
                curvefold_remote::shown(path).display(),
                " is not; `projinfo -q -o PROJJSON EPSG:3857` prints one, as does \
                 pyproj's `CRS(3857).to_json()`"
            )),
        }
    }
}

/// The same for any two spellings of one CRS, as far as their codes tell.
pub fn name(crs: &Value, metadata: &Metadata) -> String {
    let name = match (crs, &crs["id"]["authority"]) {
        (Value::Null, _) => "unknown".into(),
        // Two releases of PROJ spell one CRS differently, but give it the same code.
        (_, Value::String(authority)) => {
            format!("{authority}:{}", crs["id"]["code"].to_string().trim_matches('"'))
        }
        (Value::String(text), _) => match projjson(text, metadata) {
            Some(crs) => return name(&crs, metadata),
            None => text.clone(),
        },
        _ => crs.to_string(),
    };
    let is_default = ["EPSG:4326", "srid:4326", LONGITUDE_LATITUDE]
        .iter()
        .any(|code| name.eq_ignore_ascii_case(code));
    if is_default { LONGITUDE_LATITUDE.into() } else { name }
}

/// The object that some text holds, or that it points to in the file's metadata.
pub(super) fn projjson(text: &str, metadata: &Metadata) -> Option<Value> {
    let stored = text.strip_prefix("projjson:").and_then(|key| metadata.get(key));
    serde_json::from_str(stored.map_or(text, String::as_str)).ok().filter(Value::is_object)
}
