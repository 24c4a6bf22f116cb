//! Makes a file's primary geometry: of two columns of coordinates, or of one of WKT or WKB.

use std::sync::Arc;

use arrow_array::builder::LargeBinaryBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, Float64Array};
use arrow_schema::{DataType, Field};
use curvefold_base::words::shortened;
use curvefold_base::{Error, Message, Result, Setting, message, names, refusal, usage};
use curvefold_csv::Angles;
use curvefold_csv::number::{Notation, is_null};
use curvefold_order::geometry::{self, Bounds, wkb};
use curvefold_order::types::{convert, floats, working};

use super::geo::{self, Crs};
use super::parquet::Pair;
use super::source::Opened;
use super::writers::{avro, pandas};

/// The name of the column that coordinates become.
pub const POINTS: &str = "geometry";
/// Coordinates that were projected and turned back can be this far beyond their range.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Debug)]
pub struct NewGeometry {
    pub columns: Vec<String>,
    /// `None` is longitude and latitude.
    pub crs: Option<Crs>,
    /// For coordinates that are text.
    pub notation: Notation,
}

impl NewGeometry {
    pub fn apply(&self, mut opened: Opened) -> Result<Opened> {
        let (description, is_degrees) = (&mut opened.description, self.crs.is_none());
        let needs = self
            .columns
            .iter()
            .map(|name| names::find(&description.names(), name))
            .collect::<Result<Vec<_>>>()?;
        let fields = Vec::from_iter(needs.iter().map(|&column| description.fields[column].clone()));
        let has_text = |field: &Field| {
            matches!(
                working(field.data_type()),
                DataType::LargeUtf8 | DataType::LargeBinary | DataType::Null
            )
        };
        let wrong_type = |field: &Field, wanted| {
            refusal!(
                Setting::GEOMETRY,
                format!(" takes {wanted}, but {:?} holds {}", field.name(), field.data_type())
            )
        };
        match &fields[..] {
            [x, y] if needs[0] != needs[1] => {
                if let Some(field) = fields
                    .iter()
                    .find(|field| !has_text(field) && !working(field.data_type()).is_numeric())
                {
                    return Err(wrong_type(field, "numbers for x and y"));
                }
                let (name, names) = (
                    names::free(&description.names(), POINTS),
                    [x.name().clone(), y.name().clone()],
                );
                geo::declare_primary(
                    &mut description.metadata,
                    &name,
                    &["Point"],
                    self.crs.as_ref(),
                )?;
                description.push(Field::new(name, DataType::Binary, true));
                let (position, notation) = (description.fields.len() - 1, self.notation);
                if let Some(Ok(zones)) = &mut opened.zones {
                    let own = |name| {
                        zones
                            .columns
                            .iter()
                            .find(|(own, _)| own == name)
                            .map(|(_, extents)| extents.clone())
                    };
                    let extents = names.iter().filter_map(own).flatten().collect();
                    zones
                        .columns
                        .push((opened.description.fields[position].name().clone(), extents));
                }
                Ok(opened.compute(
                    position,
                    needs,
                    29,
                    Box::new(move |axes, rows| points(axes, rows, &names, is_degrees, notation)),
                ))
            }
            [field] => {
                let (column, name) = (needs[0], field.name().clone());
                if geometry::columns(&description.schema())?.0.contains(&column) {
                    return match self.crs {
                        Some(_) => Err(refusal!(
                            "{name:?} is a geometry already, with a CRS of its own; leave out ",
                            Setting::CRS
                        )),
                        None => {
                            geo::make_primary(&mut description.metadata, &name).map(|()| opened)
                        }
                    };
                } else if !has_text(field) {
                    return Err(wrong_type(field, "a column of WKT or WKB, or two of x and y"));
                }
                opened.zones = None;
                let before = description.clone();
                description.set(column, Field::new(&name, DataType::Binary, true));
                let kept = Vec::from_iter(
                    (0..before.fields.len()).map(|i| [Some(i).filter(|&i| i != column), None]),
                );
                description.parquet = Pair::new([&before; 2]).merged(&description.fields, &kept);
                pandas::forget_column(&mut description.metadata, &name);
                avro::forget(&mut description.metadata);
                geo::declare_primary(&mut description.metadata, &name, &[], self.crs.as_ref())?;
                Ok(opened.compute(
                    column,
                    needs,
                    0,
                    Box::new(move |values, rows| shapes(&values[0], rows, &name, is_degrees)),
                ))
            }
            _ => Err(usage!(
                Setting::GEOMETRY,
                " takes one column of WKT or WKB, or two different ones of x and y"
            )),
        }
    }
}

fn at(row: u64, name: &str, problem: Message) -> Error {
    refusal!("row ", row + 1, ", column {name:?}: ", problem)
}

/// The axis on which a box leaves the globe, and what to say of that.
fn beyond_the_globe(Bounds { min, max }: Bounds) -> Option<(usize, Message)> {
    let outside = |axis: usize| {
        let limit = Bounds::GLOBE.max[axis] + ROUNDING;
        Some((axis, [min[axis], max[axis]].into_iter().find(|value| value.abs() > limit)?))
    };
    let (axis, value) = outside(1).or_else(|| outside(0)).filter(|_| min[0] <= max[0])?;
    let what =
        ["longitude, which is within ±180", "latitude, which is within ±90 and comes second"][axis];
    Some((
        axis,
        message!(
            "{value} is no {what}. For other coordinates, give ",
            Setting::CRS,
            " a PROJJSON file or \"unknown\""
        ),
    ))
}

fn points(
    axes: &[ArrayRef],
    rows: &[u64],
    names: &[String; 2],
    is_degrees: bool,
    notation: Notation,
) -> Result<ArrayRef> {
    let numbers = |axis: usize| -> Result<Float64Array> {
        let values = convert(&axes[axis], &working(axes[axis].data_type()))?;
        if values.data_type().is_numeric() {
            return Ok(floats(&values)?.as_primitive::<Float64Type>().clone());
        }
        let number = |(text, &row): (Option<&[u8]>, _)| {
            let text = text.unwrap_or_default();
            let problem = |_| {
                at(
                    row,
                    &names[axis],
                    message!(format!("{:?} is not a number", String::from_utf8_lossy(text))),
                )
            };
            notation.with(Angles::Any).float(text).map_err(problem)
        };
        convert(&values, &DataType::LargeBinary)?
            .as_binary::<i64>()
            .iter()
            .zip(rows)
            .map(number)
            .collect()
    };
    let (mut points, mut bytes) =
        (LargeBinaryBuilder::with_capacity(rows.len(), 21 * rows.len()), Vec::new());
    for ((x, y), &row) in numbers(0)?.iter().zip(&numbers(1)?).zip(rows) {
        let point = [x, y].map(|value| value.unwrap_or(f64::NAN));
        if let Some((axis, problem)) =
            beyond_the_globe(Bounds::of_point(point)).filter(|_| is_degrees)
        {
            return Err(at(row, &names[axis], problem));
        }
        bytes.clear();
        wkb::push_header(&mut bytes, wkb::POINT);
        bytes.extend(point.map(f64::to_le_bytes).as_flattened());
        points.append_option(Some(&bytes).filter(|_| !point.iter().any(|value| value.is_nan())));
    }
    Ok(Arc::new(points.finish()))
}

fn shapes(values: &ArrayRef, rows: &[u64], name: &str, is_degrees: bool) -> Result<ArrayRef> {
    let (mut shapes, mut bytes) = (LargeBinaryBuilder::new(), Vec::new());
    let values = convert(&convert(values, &working(values.data_type()))?, &DataType::LargeBinary)?;
    for (value, &row) in values.as_binary::<i64>().iter().zip(rows) {
        let Some(value) = value.filter(|value| !is_null(value)) else {
            shapes.append_null();
            continue;
        };
        bytes.clear();
        // WKB starts with its byte order, and databases print it in hexadecimal.
        let hexadecimal = value.trim_ascii().strip_prefix(b"\\x").unwrap_or(value.trim_ascii());
        let extras = match (value[0], hexadecimal.first()) {
            (0 | 1, _) => wkb::push_wkb(&mut bytes, value),
            (_, Some(b'0')) => {
                hex::decode(hexadecimal).ok().and_then(|value| wkb::push_wkb(&mut bytes, &value))
            }
            _ => str::from_utf8(value).ok().and_then(|text| wkb::push_wkt(&mut bytes, text)),
        };
        let problem = match extras {
            None => message!(format!(
                "{:?} is not WKT or WKB of a point, line, polygon or collection",
                shortened(&String::from_utf8_lossy(value))
            )),
            Some(wkb::Extras { is_broken: true, .. }) => {
                message!("the geometry has a line of one point, or a ring that is not closed")
            }
            Some(wkb::Extras { has_m: true, .. }) => {
                message!("the geometry has M values, which GeoParquet 1.1 cannot hold")
            }
            Some(wkb::Extras { srid: Some(srid), .. })
                if is_degrees && ![0, 4326].contains(&srid) =>
            {
                message!(
                    "the geometry has the SRID {srid}; give ",
                    Setting::CRS,
                    " a PROJJSON file of that"
                )
            }
            Some(_) => {
                shapes.append_value(&bytes);
                continue;
            }
        };
        return Err(at(row, name, problem));
    }
    let shapes = shapes.finish();
    let boxes = if is_degrees { geometry::boxes(name, &shapes)? } else { Vec::new() };
    match boxes
        .into_iter()
        .zip(rows)
        .find_map(|(bounds, &row)| Some((row, beyond_the_globe(bounds)?.1)))
    {
        Some((row, problem)) => Err(at(row, name, problem)),
        None => Ok(Arc::new(shapes)),
    }
}
