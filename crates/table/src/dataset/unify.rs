//! One type for a column whose files differ, where that changes no value and no meaning.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};
use curvefold_base::{Result, names, refusal};
use curvefold_order::geometry;
use curvefold_order::types::{children, map_children, working};

use crate::format::int96::Mark;
use crate::format::writers::pandas::UNNAMED_INDEX;

/// What was reconciled: for each column's path and kind of change, the latest words for it.
#[derive(Default)]
pub struct Changes(pub BTreeMap<(String, &'static str), String>);

impl Changes {
    /// `path` is empty for the table itself.
    pub fn add(&mut self, path: &str, kind: &'static str, words: String) {
        self.0.insert(
            (path.into(), kind),
            if path.is_empty() { words } else { format!("{path:?} {words}") },
        );
    }
}

/// For each of their fields, its position among ours.
pub fn pairs(ours: &Fields, theirs: &Fields) -> Vec<Option<usize>> {
    let [ours, theirs] = [ours, theirs]
        .map(|fields| Vec::from_iter(fields.iter().map(|field| field.name().as_str())));
    names::pair(&theirs, &ours)
}

/// Our fields and then their others, each as its positions among ours and among theirs.
pub fn union(ours: usize, pairs: &[Option<usize>]) -> Vec<[Option<usize>; 2]> {
    let mut union = Vec::from_iter((0..ours).map(|position| [Some(position), None]));
    for (theirs, pair) in pairs.iter().enumerate() {
        match pair {
            Some(ours) => union[*ours][1] = Some(theirs),
            None => union.push([None, Some(theirs)]),
        }
    }
    union
}

/// `path` names the column, and one side may lack it. The error says how theirs differs.
pub fn field(sides: [Option<&FieldRef>; 2], path: &str, changes: &mut Changes) -> Result<FieldRef> {
    let (ours, theirs) = match sides {
        [Some(ours), Some(theirs)]
            if ours == theirs && ours.dict_is_ordered() == theirs.dict_is_ordered() =>
        {
            return Ok(ours.clone());
        }
        [Some(ours), Some(theirs)] => (ours, theirs),
        [ours, theirs] => {
            let filling =
                if path == UNNAMED_INDEX { "has row numbers or nulls" } else { "is null" };
            changes.add(path, "absent", format!("{filling} in the rows of files that lack it"));
            return Ok(Arc::new(
                Field::clone(ours.or(theirs).expect("one side has it")).with_nullable(true),
            ));
        }
    };
    let is_nullable = ours.is_nullable() || theirs.is_nullable();
    if ours.is_nullable() != theirs.is_nullable() {
        changes.add(path, "null", "is nullable, as in some of them".into());
    }
    let (first, other) = if ours.data_type().is_null() { (theirs, ours) } else { (ours, theirs) };
    let mut merged = Field::clone(first).with_name(ours.name());
    if !other.data_type().is_null() {
        check_meaning(ours, theirs, path)?;
        let is_ordered = [ours, theirs].iter().all(|field| field.dict_is_ordered() == Some(true));
        if !is_ordered && [ours, theirs].iter().any(|field| field.dict_is_ordered() == Some(true)) {
            changes.add(
                path,
                "ordered",
                "is no ordered category, as only some files had it so".into(),
            );
        }
        merged = Mark::merged(merged, theirs)
            .with_data_type(data_type(ours, theirs, path, changes)?)
            .with_dict_is_ordered(is_ordered);
    }
    let mut types = [ours, theirs].map(|field| field.data_type()).into_iter();
    if let Some(narrow) =
        types.find(|own| children(own).is_empty() && working(own) != working(merged.data_type()))
    {
        changes.add(path, "type", format!("is {}, and was {narrow} in some", merged.data_type()));
    }
    Ok(Arc::new(merged.with_nullable(is_nullable || other.data_type().is_null())))
}

/// An extension type, such as a period, and a Polars Enum mean more than their values show.
fn check_meaning(ours: &Field, theirs: &Field, path: &str) -> Result<()> {
    let meaning = |field: &Field| {
        // A geometry's is checked along with the `geo` metadata, and Parquet's own types with the
        // footer.
        let is_checked = geometry::encoding(field).is_some();
        let counts = |key: &&String| {
            key.starts_with("_PL_ENUM") || key.starts_with("ARROW:extension") && !is_checked
        };
        let mut keys = Vec::from_iter(field.metadata().keys().filter(counts));
        keys.sort_by_key(|key| std::cmp::Reverse(*key));
        let value = |key: &String| {
            let text = &field.metadata()[key];
            let text = serde_json::from_str::<serde_json::Value>(text)
                .map_or(text.clone(), |json| json.to_string());
            if key.starts_with("_PL_") { format!("the Polars Enum {text}") } else { text }
        };
        let words = Vec::from_iter(
            keys.into_iter().map(value).filter(|text| !text.is_empty() && text != "{}"),
        );
        if words.is_empty() { "plain".into() } else { words.join(" ") }
    };
    match [ours, theirs].map(meaning) {
        [ours, theirs] if ours != theirs => {
            Err(refusal!("the logical type of {path:?} is {theirs:.120}, not {ours:.120}"))
        }
        _ => Ok(()),
    }
}

fn data_type(
    our_field: &Field,
    their_field: &Field,
    path: &str,
    changes: &mut Changes,
) -> Result<DataType> {
    use DataType::*;
    let (ours, theirs) = (our_field.data_type(), their_field.data_type());
    let is_list =
        |kind: &DataType| !matches!(kind, Struct(_) | Map(..)) && !children(kind).is_empty();
    Ok(match (ours, theirs) {
        (Struct(ours), Struct(theirs)) => {
            let member = |[our, their]: [Option<usize>; 2]| {
                let sides = [our.map(|i| &ours[i]), their.map(|i| &theirs[i])];
                let name = sides[0].or(sides[1]).map_or("", |field| field.name());
                field(sides, &format!("{path}.{name}"), changes)
            };
            Struct(
                union(ours.len(), &pairs(ours, theirs))
                    .into_iter()
                    .map(member)
                    .collect::<Result<_>>()?,
            )
        }
        // Writers name a map's entries and a list's items as they like.
        (Map(entries, is_sorted), Map(more, also_sorted)) => {
            let both = children(entries.data_type()).iter().zip(children(more.data_type()));
            let members =
                both.map(|(ours, theirs)| field([Some(ours), Some(theirs)], path, changes));
            let entries =
                Field::clone(entries).with_data_type(Struct(members.collect::<Result<_>>()?));
            Map(entries.into(), *is_sorted && *also_sorted)
        }
        _ if is_list(ours) && is_list(theirs) => {
            let item = field([children(ours).first(), children(theirs).first()], path, changes)?;
            match (ours, theirs) {
                (FixedSizeList(_, length), FixedSizeList(_, same)) if length == same => {
                    FixedSizeList(item, *length)
                }
                (FixedSizeList(..), _) => List(item),
                _ => map_children(ours, |_| item.clone()),
            }
        }
        _ if working(ours) == working(theirs) => ours.clone(),
        _ => {
            let is_int96 = [our_field, their_field].map(|field| Mark::of(field).is_some());
            let wider = wider(values(ours), values(theirs), is_int96).ok_or_else(|| {
                refusal!(
                    "it has {path:?} {theirs}, not {path:?} {ours}, and no type holds both \
                     unchanged; convert one"
                )
            })?;
            match ours {
                Dictionary(index, _) => Dictionary(index.clone(), wider.into()),
                _ => wider,
            }
        }
    })
}

fn values(declared: &DataType) -> &DataType {
    match declared {
        DataType::Dictionary(_, values) => values,
        DataType::RunEndEncoded(_, values) => values.data_type(),
        other => other,
    }
}

/// Of two types of one kind. A value that does not fit it is refused when it is read.
fn wider(ours: &DataType, theirs: &DataType, is_int96: [bool; 2]) -> Option<DataType> {
    use DataType::*;
    let width = |kind: &DataType| kind.primitive_width().unwrap_or(0);
    let widest = || if width(ours) < width(theirs) { theirs } else { ours }.clone();
    let decimal = |kind: &DataType| match *kind {
        Decimal32(digits, scale)
        | Decimal64(digits, scale)
        | Decimal128(digits, scale)
        | Decimal256(digits, scale) => Some((i16::from(digits), i16::from(scale))),
        _ => None,
    };
    let is_bytes = |kind: &DataType| matches!(working(kind), LargeBinary | FixedSizeBinary(_));
    Some(match (ours, theirs) {
        _ if ours.is_integer()
            && theirs.is_integer()
            && ours.is_signed_integer() != theirs.is_signed_integer() =>
        {
            let needed = |kind: &DataType| width(kind) << usize::from(kind.is_unsigned_integer());
            [Int16, Int32]
                .into_iter()
                .find(|kind| width(kind) >= needed(ours).max(needed(theirs)))
                .unwrap_or(Int64)
        }
        _ if ours.is_integer() && theirs.is_integer()
            || ours.is_floating() && theirs.is_floating() =>
        {
            widest()
        }
        _ if is_bytes(ours) && is_bytes(theirs) => Binary,
        (Date32 | Date64, Date32 | Date64) => Date64,
        (Time32(a) | Time64(a), Time32(b) | Time64(b)) => match *a.max(b) {
            unit @ (TimeUnit::Second | TimeUnit::Millisecond) => Time32(unit),
            unit => Time64(unit),
        },
        (Duration(a), Duration(b)) => Duration(*a.max(b)),
        // Any zone makes it an instant. INT96 does not say whether it is one.
        (Timestamp(a, our_zone), Timestamp(b, their_zone)) => {
            match [our_zone.is_some(), their_zone.is_some()] {
                [false, true] if !is_int96[0] => return None,
                [true, false] if !is_int96[1] => return None,
                _ => Timestamp(*a.max(b), our_zone.clone().or(their_zone.clone())),
            }
        }
        _ => {
            let [(our_digits, our_scale), (their_digits, their_scale)] =
                [decimal(ours)?, decimal(theirs)?];
            let scale = our_scale.max(their_scale);
            let digits = (our_digits - our_scale).max(their_digits - their_scale) + scale;
            // Few readers take more than 38 digits.
            match our_digits.max(their_digits) {
                ..=38 => Decimal128(digits.min(38) as u8, scale as i8),
                _ => Decimal256(digits.min(76) as u8, scale as i8),
            }
        }
    })
}
