//! From columns of coordinates to a column of keys, and back, whatever file they came from.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, UInt64Type};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, FixedSizeBinaryArray, PrimitiveArray, UInt32Array,
};
use arrow_schema::DataType;
use arrow_select::take::take;
use curvefold::Grid;
use curvefold::geo::Scheme;
use curvefold::internal::KeyType;
use curvefold_base::{Message, Setting, message, names, refusal};
use curvefold_csv::number::Fault;

use super::any_curve::AnyCurve;
use super::column::complete_rows;
use super::geo::Geo;
use super::recipe::{Bits, Recipe};
use super::refusal::{Refusal, outside};

/// Makes the columns `added` from the columns `read`.
#[derive(Clone, Copy)]
pub struct Addition<'a> {
    pub mapping: &'a Mapping,
    pub read: &'a [String],
    pub added: &'a [String],
    /// What the file is to say of the added column.
    pub recipe: Option<&'a Recipe>,
}

/// A way to give points keys.
#[derive(Clone, Debug)]
pub enum System {
    /// Coordinates are the curve's cells.
    Cells(AnyCurve),
    /// Coordinates are the cells of gilbert's rectangle or cuboid, which has a size and no bits.
    Gilbert(AnyCurve),
    /// Coordinates are floats within the grid's bounds.
    Floats(AnyCurve, Grid),
    /// The keys are another system's.
    Geo(Geo),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Encode,
    Decode,
}

pub struct Mapping {
    pub system: System,
    pub direction: Direction,
}

impl Mapping {
    pub(super) fn input_type(&self) -> DataType {
        match (self.direction, &self.system) {
            (Direction::Encode, System::Floats(..) | System::Geo(_)) => DataType::Float64,
            (Direction::Encode, _) => DataType::UInt64,
            (_, System::Geo(geo)) => match geo.codec.scheme().key_type() {
                KeyType::U64 => DataType::UInt64,
                KeyType::I64 => DataType::Int64,
                _ => DataType::LargeUtf8,
            },
            (_, System::Cells(curve) | System::Gilbert(curve) | System::Floats(curve, _)) => {
                if curve.key_bits() > 64 {
                    bytes_of(curve)
                } else {
                    DataType::UInt64
                }
            }
        }
    }

    /// Whether the coordinates are known to be longitude and latitude.
    pub(crate) fn takes_degrees(&self) -> bool {
        self.direction == Direction::Encode
            && matches!(&self.system, System::Geo(geo) if !geo.codec.scheme().is_planar())
    }

    pub(crate) fn reads_keys_as_text(&self) -> bool {
        matches!(self.input_type(), DataType::FixedSizeBinary(_) | DataType::LargeUtf8)
    }

    /// The type of the new columns: signed wherever that holds every value, as Spark needs.
    pub(super) fn output_type(&self) -> DataType {
        let integers_of = |curve, bits| match bits {
            ..64 => DataType::Int64,
            64 => DataType::UInt64,
            _ => bytes_of(curve),
        };
        match (self.direction, &self.system) {
            (Direction::Decode, System::Cells(curve) | System::Gilbert(curve)) => {
                integers_of(curve, curve.bits().into_iter().fold(0, u32::max) as usize)
            }
            (Direction::Decode, _) => DataType::Float64,
            (_, System::Cells(curve) | System::Gilbert(curve) | System::Floats(curve, _)) => {
                integers_of(curve, curve.key_bits())
            }
            (_, System::Geo(geo)) => match geo.codec.scheme() {
                Scheme::S2 => DataType::UInt64,
                scheme if scheme.key_type() == KeyType::Text => DataType::Utf8,
                _ => DataType::Int64,
            },
        }
    }

    /// Why a value cannot be read. With no mapping, it was to be a float.
    pub(super) fn explain(mapping: Option<&Self>, fault: Fault, column: usize) -> Message {
        const WHOLE: &str = "which is a whole number from 0, written in full";
        match (fault, mapping) {
            (Fault::TooLarge, Some(mapping)) => mapping.too_large(column),
            (Fault::Width(bytes), Some(Self { direction: Direction::Decode, .. })) => {
                let remedy = message!("give the ", Setting::BITS, " that it was encoded with");
                message!("has {bytes} bytes, which this curve's keys do not; ", remedy)
            }
            (Fault::NotWhole, Some(Self { direction: Direction::Decode, .. })) => {
                message!("is not a key, {WHOLE}")
            }
            (Fault::NotWhole, Some(Self { system: System::Gilbert(_), .. })) => {
                message!("is not a cell, {WHOLE}")
            }
            (Fault::NotWhole, Some(_)) => {
                message!(
                    "is not a cell, {WHOLE}; for other values, give ",
                    Setting::BOUNDS.to("LO:HI,LO:HI"),
                    " or ",
                    Setting::BOUNDS.to("auto")
                )
            }
            (Fault::Ambiguous, _) => {
                message!(
                    "could have decimals or grouped thousands; pass ",
                    Setting::DECIMAL.to("point"),
                    " or ",
                    Setting::DECIMAL.to("comma")
                )
            }
            _ => message!("is not a number; correct it, or in a table leave it empty"),
        }
    }

    /// Why a whole number is past the curve's last cell or key.
    fn too_large(&self, axis: usize) -> Message {
        let (curve, shape, setting) = match &self.system {
            System::Geo(geo) => return geo.not_a_key(),
            System::Gilbert(curve) => {
                let size =
                    Setting::SIZE
                        .to(Vec::from_iter(curve.sides().iter().map(|side| side.to_string()))
                            .join("x"));
                if self.direction == Direction::Encode {
                    return message!("is outside ", size, ", whose cells count from 0");
                }
                (curve, message!(size), Setting::SIZE)
            }
            System::Cells(curve) | System::Floats(curve, _) => {
                let each = curve.bits();
                if self.direction == Direction::Encode {
                    let bits = each[axis];
                    let remedy = message!("raise ", Setting::BITS, ", or give ", Setting::BOUNDS);
                    return message!(
                        "is above ",
                        u64::MAX >> (64 - bits),
                        ", the last cell of {bits} bits; ",
                        remedy
                    );
                }
                let bits =
                    Vec::from_iter(Bits::of(each.clone()).as_slice().iter().map(u32::to_string));
                (curve, message!(each.len(), " axes of ", bits.join(","), " bits"), Setting::BITS)
            }
        };
        let remedy = message!("give the ", setting, " that it was encoded with");
        let last_key = match curve {
            AnyCurve::Narrow(curve) => curve.last_key().to_string(),
            AnyCurve::Wide(_) => format!("2^{} - 1", curve.key_bits()),
        };
        message!("is above {last_key}, the last key of ", shape, "; ", remedy)
    }

    /// Refuses a new column's name if the table has one like it.
    pub(super) fn check_free(
        &self,
        taken: &[impl AsRef<str>],
        name: &str,
    ) -> curvefold_base::Result<()> {
        let setting =
            if self.direction == Direction::Encode { Setting::COLUMN } else { Setting::INTO };
        match taken.iter().map(AsRef::as_ref).find(|taken| names::alike(taken, name)) {
            Some(taken) => Err(refusal!(
                "there already is a column {taken:?}; choose another name with ",
                setting
            )),
            None => Ok(()),
        }
    }

    /// The columns have the input type. A row with a null gets nulls, and integers come unsigned
    /// unless a scheme's are signed.
    pub(super) fn apply(&self, columns: &[ArrayRef]) -> Result<Vec<ArrayRef>, Refusal> {
        let (columns, Some(present)) = complete_rows(columns) else {
            return self.apply_to_all(columns);
        };
        let results = self.apply_to_all(&columns).map_err(|refusal| Refusal {
            row: present.values().set_indices().nth(refusal.row).unwrap_or(0),
            ..refusal
        })?;
        let mut numbers = 0..;
        let numbers = UInt32Array::from_iter(
            present.values().iter().map(|is_present| is_present.then(|| numbers.next())?),
        );
        Ok(results
            .iter()
            .map(|result| take(result, &numbers, None).expect("each number has a result"))
            .collect())
    }

    fn apply_to_all(&self, columns: &[ArrayRef]) -> Result<Vec<ArrayRef>, Refusal> {
        let refusal = |error: curvefold::Error| {
            Refusal::of(&error, self.too_large(error.axis().unwrap_or(0)))
        };
        match (self.direction, &self.system) {
            (Direction::Encode, System::Geo(geo)) => {
                Ok(vec![geo.encode(&values::<Float64Type>(columns))?])
            }
            (Direction::Decode, System::Geo(geo)) => {
                Ok(arrays::<Float64Type>(geo.decode(&columns[0])?))
            }
            (Direction::Encode, System::Cells(curve) | System::Gilbert(curve)) => {
                encode(curve, &values::<UInt64Type>(columns)).map_err(refusal)
            }
            (Direction::Encode, System::Floats(curve, grid)) => {
                encode(curve, &slices(&cells_of(grid, columns)?)).map_err(refusal)
            }
            (Direction::Decode, System::Cells(curve) | System::Gilbert(curve)) => {
                decode(curve, &columns[0]).map(arrays::<UInt64Type>).map_err(refusal)
            }
            (Direction::Decode, System::Floats(curve, grid)) => {
                let cells = decode(curve, &columns[0]).map_err(refusal)?;
                let mut centers = vec![vec![0.0; cells[0].len()]; cells.len()];
                grid.center_columns(&slices(&cells), &mut slices_mut(&mut centers))
                    .map_err(refusal)?;
                Ok(arrays::<Float64Type>(centers))
            }
        }
    }
}

fn bytes_of(curve: &AnyCurve) -> DataType {
    DataType::FixedSizeBinary(curve.key_bytes() as i32)
}

fn encode(curve: &AnyCurve, cells: &[&[u64]]) -> Result<Vec<ArrayRef>, curvefold::Error> {
    if let AnyCurve::Narrow(curve) = curve
        && curve.key_bits() <= 64
    {
        let mut keys = vec![0; cells[0].len()];
        curve.encode_columns(cells, &mut keys)?;
        return Ok(arrays::<UInt64Type>(vec![keys]));
    }
    let mut keys = vec![0; cells[0].len() * curve.key_bytes()];
    curve.encode_bytes(cells, &mut keys)?;
    Ok(vec![Arc::new(FixedSizeBinaryArray::new(curve.key_bytes() as i32, keys.into(), None))])
}

fn decode(curve: &AnyCurve, keys: &ArrayRef) -> Result<Vec<Vec<u64>>, curvefold::Error> {
    let mut cells = vec![vec![0; keys.len()]; curve.sides().len()];
    let columns = &mut slices_mut(&mut cells);
    match (curve, keys.as_primitive_opt::<UInt64Type>()) {
        (AnyCurve::Narrow(curve), Some(keys)) => curve.decode_columns(keys.values(), columns)?,
        _ => {
            let bytes = keys.as_fixed_size_binary().value_data();
            curve.decode_bytes(&bytes[..keys.len() * curve.key_bytes()], columns)?;
        }
    }
    Ok(cells)
}

fn cells_of(grid: &Grid, columns: &[ArrayRef]) -> Result<Vec<Vec<u64>>, Refusal> {
    let mut cells = vec![vec![0; columns[0].len()]; columns.len()];
    grid.cell_columns(&values::<Float64Type>(columns), &mut slices_mut(&mut cells)).map_err(
        |error| {
            Refusal::of(
                &error,
                outside(grid.bounds().nth(error.axis().unwrap_or(0)).unwrap_or_default()),
            )
        },
    )?;
    Ok(cells)
}

fn values<T: ArrowPrimitiveType>(columns: &[ArrayRef]) -> Vec<&[T::Native]> {
    columns.iter().map(|column| &column.as_primitive::<T>().values()[..]).collect()
}

fn arrays<T: ArrowPrimitiveType>(columns: Vec<Vec<T::Native>>) -> Vec<ArrayRef> {
    columns
        .into_iter()
        .map(|values| Arc::new(PrimitiveArray::<T>::new(values.into(), None)) as _)
        .collect()
}

fn slices<T>(columns: &[Vec<T>]) -> Vec<&[T]> {
    columns.iter().map(Vec::as_slice).collect()
}

fn slices_mut<T>(columns: &mut [Vec<T>]) -> Vec<&mut [T]> {
    columns.iter_mut().map(Vec::as_mut_slice).collect()
}
