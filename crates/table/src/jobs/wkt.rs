//! Notices a sort column that holds geometries as text.

use arrow_array::cast::AsArray;
use curvefold_base::{Setting, Watch, message};
use curvefold_order::Sample;

/// Text that starts alike sorts together, wherever its shapes are.
pub fn warn_of_wkt(sample: &Sample, watch: &Watch) {
    const KINDS: [&str; 4] = ["POINT", "LINESTRING", "POLYGON", "GEOMETRYCOLLECTION"];
    for (column, axes) in sample.axes.columns() {
        let texts = sample.ranked[axes.start].array.as_binary_opt::<i64>();
        let first =
            texts.and_then(|texts| texts.iter().flatten().find(|text| text.contains(&b'(')));
        let text = String::from_utf8_lossy(first.unwrap_or_default()).to_uppercase();
        let word = text
            .split('(')
            .next()
            .and_then(|head| head.rsplit(';').next()?.split_whitespace().next());
        if word.is_some_and(|word| KINDS.contains(&word.trim_start_matches("MULTI"))) {
            let name = column.name();
            watch.warn(message!(
                "{name:?} holds WKT, which is sorted as text and so not by place; pass ",
                Setting::GEOMETRY.to(&name),
                " to make it a geometry"
            ));
        }
    }
}
