//! A file's statistics in Delta's JSON. Readers skip files by them, so a bound may be loose but
//! never wrong.

use std::collections::BTreeMap;

use arrow_array::temporal_conversions::{date32_to_datetime, timestamp_ms_to_datetime};
use arrow_array::types::{Decimal128Type, DecimalType};
use arrow_schema::DataType;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::model::NewFile;
use crate::format::Bound;
use crate::format::view::{Column, Kind};

/// As many characters as Spark keeps.
const PREFIX: usize = 32;

/// Members by their physical names. A value is text, so that a decimal keeps all its digits.
#[derive(Serialize)]
#[serde(untagged)]
enum Node {
    Value(Box<RawValue>),
    Struct(BTreeMap<String, Node>),
}

impl Node {
    fn set(&mut self, path: &[String], text: String) {
        match (&mut *self, path) {
            (Self::Struct(members), [name, rest @ ..]) => {
                members
                    .entry(name.clone())
                    .or_insert(Self::Struct(BTreeMap::new()))
                    .set(rest, text);
            }
            _ => *self = Self::Value(RawValue::from_string(text).expect("it was made as JSON")),
        }
    }
}

/// They cover the first `indexed` leaves of the `columns`, and the sort columns `by`.
pub fn of(
    file: &NewFile,
    columns: &[(String, Vec<&Column>)],
    indexed: usize,
    by: &[String],
) -> String {
    let mut all = Node::Struct(BTreeMap::new());
    let mut set =
        |kind: &str, path: &[String], text| all.set(&[&[kind.into()], path].concat(), text);
    set("numRecords", &[], file.rows.to_string());
    let leaves =
        columns.iter().filter(|(_, path)| !matches!(path[path.len() - 1].kind, Kind::Struct(_)));
    for (number, (name, path)) in leaves.enumerate() {
        if !(number < indexed || by.contains(name)) {
            continue;
        }
        let stored = Vec::from_iter(path.iter().map(|column| column.stored_name.clone()));
        let Some(metrics) = file.metrics.iter().find(|own| own.path == stored) else { continue };
        metrics.nulls.into_iter().for_each(|nulls| set("nullCount", &stored, nulls.to_string()));
        if let Some([low, high]) = &metrics.bounds
            && let Kind::Leaf(data_type) = &path[path.len() - 1].kind
            && let Some((low, high)) =
                spelt(low, data_type, false).zip(spelt(high, data_type, true))
        {
            set("minValues", &stored, low);
            set("maxValues", &stored, high);
        }
    }
    serde_json::to_string(&all).expect("it has only text for keys")
}

/// `None` for what Delta has no spelling of.
fn spelt(bound: &Bound, data_type: &DataType, is_upper: bool) -> Option<String> {
    // Outside the years 1 to 9999, a date has a sign or more digits, which few readers take.
    let quoted = |text: String| {
        (text.as_bytes()[4] == b'-' && !text.starts_with("0000")).then(|| json!(text).to_string())
    };
    match (bound, data_type) {
        (&Bound::Whole(digits), &DataType::Decimal128(_, scale)) => {
            Some(Decimal128Type::format_decimal(digits, 38, scale))
        }
        (&Bound::Whole(days), DataType::Date32) => {
            quoted(date32_to_datetime(days as i32)?.date().to_string())
        }
        (&Bound::Whole(micros), DataType::Timestamp(_, zone)) => {
            let millis = (micros + if is_upper { 999 } else { 0 }).div_euclid(1000);
            let time = timestamp_ms_to_datetime(millis as i64)?.format("%Y-%m-%dT%H:%M:%S%.3f");
            quoted(format!("{time}{}", if zone.is_some() { "Z" } else { "" }))
        }
        (Bound::Whole(number), _) => data_type.is_integer().then(|| number.to_string()),
        // With a double's digits, a float's bound stays true if the column is widened.
        (Bound::Float(number), _) => number.is_finite().then(|| json!(number).to_string()),
        (Bound::Bytes(bytes), DataType::Utf8) => {
            Some(json!(shortened(str::from_utf8(bytes).ok()?, is_upper)?).to_string())
        }
        _ => None,
    }
}

fn shortened(text: &str, is_upper: bool) -> Option<String> {
    let mut start = String::from_iter(text.chars().take(PREFIX));
    if is_upper && start.len() < text.len() {
        let next = std::iter::from_fn(|| start.pop()).find_map(|last| (last..=char::MAX).nth(1))?;
        start.push(next);
    }
    Some(start)
}

#[cfg(test)]
mod tests {
    use arrow_schema::TimeUnit::Microsecond;

    use super::*;

    #[test]
    fn bounds_round_outwards_or_are_left_out() {
        let both = |bound, data_type| {
            [false, true].map(|is_upper| spelt(&bound, &data_type, is_upper).unwrap_or_default())
        };
        let instant = DataType::Timestamp(Microsecond, Some("UTC".into()));
        assert_eq!(
            both(Bound::Whole(-1), instant),
            ["\"1969-12-31T23:59:59.999Z\"", "\"1970-01-01T00:00:00.000Z\""]
        );
        assert_eq!(both(Bound::Whole(3_000_000), DataType::Date32), ["", ""]);
        assert_eq!(both(Bound::Whole(-800_000), DataType::Date32), ["", ""]);
        assert_eq!(
            both(Bound::Whole(-(10i128.pow(37) + 1)), DataType::Decimal128(38, 37))[0],
            format!("-1.{:037}", 1)
        );
        assert_eq!(both(Bound::Float(f64::INFINITY), DataType::Float64), ["", ""]);
        let long = format!("{}{}", "é".repeat(31), char::MAX.to_string().repeat(2));
        assert_eq!(shortened(&long, true), Some("é".repeat(30) + "ê"));
    }
}
