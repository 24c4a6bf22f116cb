//! Well-known text (WKT), also as PostGIS writes it.

use std::borrow::Cow;

use wkt::Wkt;

/// The parser recurses.
const DEEPEST: i32 = 32;

/// A geometry, and the SRID that stands before it.
pub fn parse(text: &str) -> Result<(Wkt<f64>, Option<u32>), &'static str> {
    let (srid, text) = match text.trim().split_once(';') {
        Some((head, text)) => {
            let srid = head.to_ascii_uppercase().strip_prefix("SRID=").and_then(|n| n.parse().ok());
            (Some(srid.ok_or("only an SRID may stand before a semicolon")?), text)
        }
        None => (None, text.trim()),
    };
    let mut depth = 0;
    for (at, bracket) in text.match_indices(['(', ')']) {
        depth += if bracket == "(" { 1 } else { -1 };
        if depth > DEEPEST {
            return Err("its brackets nest too deeply");
        }
        // The parser would pass over the rest.
        if depth == 0 && at + 1 < text.len() {
            return Err("more follows the first geometry; join several in a MULTIPOLYGON");
        }
    }
    Ok((with_z(text).parse()?, srid))
}

/// PostGIS writes `POINT(1 2 3)` for `POINT Z(1 2 3)`.
fn with_z(text: &str) -> Cow<'_, str> {
    let first = text.split([')', ',']).next().and_then(|head| head.rsplit('(').next());
    if first.is_none_or(|vertex| vertex.split_whitespace().count() != 3)
        || text.contains(['Z', 'z'])
    {
        return text.into();
    }
    let is_untagged = |head: &str| head.trim_end().ends_with(['T', 't', 'G', 'g', 'N', 'n']);
    let tagged = |head: &str| if is_untagged(head) { format!("{head} Z") } else { head.into() };
    Vec::from_iter(text.split('(').map(tagged)).join("(").into()
}
