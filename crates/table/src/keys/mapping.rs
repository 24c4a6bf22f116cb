//! From columns of coordinates to a column of keys, and back, whatever file they came from.

use arrow_schema::DataType;
use curvefold::geo::Scheme;
use curvefold::internal::KeyType;
use curvefold::{Curve, Grid};

use super::Geo;
use crate::{Error, names};

/// Values without nulls: rows that have one never reach a [`Mapping`].
#[derive(Clone, Debug)]
pub(super) enum Column {
    Whole(Vec<u128>),
    Signed(Vec<i64>),
    Float(Vec<f64>),
    Text(Vec<String>),
}

impl Column {
    pub(super) fn truncate(&mut self, rows: usize) {
        match self {
            Self::Whole(values) => values.truncate(rows),
            Self::Signed(values) => values.truncate(rows),
            Self::Float(values) => values.truncate(rows),
            Self::Text(values) => values.truncate(rows),
        }
    }

    fn wholes(&self) -> &[u128] {
        if let Self::Whole(values) = self { values } else { &[] }
    }

    pub(super) fn floats(&self) -> &[f64] {
        if let Self::Float(values) = self { values } else { &[] }
    }
}

/// A way to give points keys.
#[derive(Clone, Debug)]
pub enum System {
    /// Coordinates are the curve's cells.
    Cells(Curve),
    /// Coordinates are the cells of gilbert's rectangle, which has a size and no bits.
    Rectangle(Curve),
    /// Coordinates are floats within the grid's bounds.
    Floats(Curve, Grid),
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

/// A value that cannot be mapped. The reason reads on from the value, and ends with the remedy.
#[derive(Debug)]
pub(super) struct Refusal {
    pub row: usize,
    pub column: usize,
    pub reason: String,
}

impl Mapping {
    /// An empty column of the type that the mapping reads.
    pub(super) fn empty_input(&self) -> Column {
        match (self.direction, &self.system) {
            (Direction::Encode, System::Floats(..) | System::Geo(_)) => Column::Float(Vec::new()),
            (Direction::Decode, System::Geo(geo)) => match geo.codec.scheme().key_type() {
                KeyType::U64 => Column::Whole(Vec::new()),
                KeyType::I64 => Column::Signed(Vec::new()),
                _ => Column::Text(Vec::new()),
            },
            _ => Column::Whole(Vec::new()),
        }
    }

    pub(super) fn reads_keys_as_text(&self) -> bool {
        match (self.direction, &self.system) {
            (Direction::Encode, _) => false,
            (_, System::Cells(curve) | System::Rectangle(curve) | System::Floats(curve, _)) => {
                curve.key_bits() > 64
            }
            (_, System::Geo(geo)) => geo.codec.scheme().key_type() == KeyType::Text,
        }
    }

    /// The type of the new columns: signed wherever that holds every value, as Spark needs.
    pub(super) fn output_type(&self) -> DataType {
        let integers_of = |bits| match bits {
            ..64 => DataType::Int64,
            64 => DataType::UInt64,
            _ => DataType::FixedSizeBinary(16),
        };
        match (self.direction, &self.system) {
            (Direction::Decode, System::Cells(curve) | System::Rectangle(curve)) => {
                integers_of(curve.bits())
            }
            (Direction::Decode, _) => DataType::Float64,
            (_, System::Cells(curve) | System::Rectangle(curve) | System::Floats(curve, _)) => {
                integers_of(curve.key_bits())
            }
            (_, System::Geo(geo)) => match geo.codec.scheme() {
                Scheme::S2 => DataType::UInt64,
                scheme if scheme.key_type() == KeyType::Text => DataType::Utf8,
                _ => DataType::Int64,
            },
        }
    }

    /// Why a number that is negative, or has a fraction, cannot be read as whole.
    pub(super) fn not_whole(&self) -> &'static str {
        match self.direction {
            Direction::Encode if matches!(self.system, System::Rectangle(_)) => {
                "is not a cell, which is a whole number from 0, written in full"
            }
            Direction::Encode => {
                "is not a cell, which is a whole number from 0, written in full; \
                 for other values, give --bounds LO:HI,LO:HI or --bounds auto"
            }
            Direction::Decode => "is not a key, which is a whole number from 0, written in full",
        }
    }

    /// Why a whole number is past the curve's last cell or key.
    pub(super) fn too_large(&self) -> String {
        let (curve, shape, flag) = match &self.system {
            System::Geo(geo) => return geo.not_a_key(),
            System::Rectangle(curve) => {
                let sides: Vec<_> = curve.sides().map(|side| side.to_string()).collect();
                let size = sides.join("x");
                if self.direction == Direction::Encode {
                    return format!("is outside --size {size}, whose cells count from 0");
                }
                (curve, format!("--size {size}"), "--size")
            }
            System::Cells(curve) | System::Floats(curve, _) => {
                let (axes, bits) = (curve.axes(), curve.bits());
                if self.direction == Direction::Encode {
                    return format!(
                        "is above {}, the last cell of {bits} bits; raise --bits, or give --bounds",
                        u64::MAX >> (64 - bits)
                    );
                }
                (curve, format!("{axes} axes of {bits} bits"), "--bits")
            }
        };
        let last = curve.last_key();
        format!(
            "is above {last}, the last key of {shape}; give the {flag} that it was encoded with"
        )
    }

    /// Refuses a new column's name if the table has one like it.
    pub(super) fn check_free(&self, taken: &[String], name: &str) -> crate::Result<()> {
        let Some(taken) = taken.iter().find(|taken| names::alike(taken, name)) else {
            return Ok(());
        };
        let flag = if self.direction == Direction::Encode { "--column" } else { "--into" };
        Err(Error::Data(format!(
            "there already is a column {taken:?}; choose another name with {flag}"
        )))
    }

    pub(super) fn apply(&self, columns: &[Column]) -> Result<Vec<Column>, Refusal> {
        match (self.direction, &self.system) {
            (Direction::Encode, System::Geo(geo)) => Ok(vec![geo.encode(columns)?]),
            (Direction::Decode, System::Geo(geo)) => geo.decode(&columns[0]),
            (Direction::Encode, System::Cells(curve) | System::Rectangle(curve)) => {
                self.encode(curve, &self.narrow(columns)?)
            }
            (Direction::Encode, System::Floats(curve, grid)) => {
                self.encode(curve, &cells_of(grid, columns)?)
            }
            (Direction::Decode, System::Cells(curve) | System::Rectangle(curve)) => {
                let widen =
                    |cells: Vec<u64>| Column::Whole(cells.into_iter().map(u128::from).collect());
                Ok(self.decode(curve, &columns[0])?.into_iter().map(widen).collect())
            }
            (Direction::Decode, System::Floats(curve, grid)) => {
                let cells = self.decode(curve, &columns[0])?;
                let mut centers = vec![vec![0.0; cells[0].len()]; cells.len()];
                grid.center_columns(&slices(&cells), &mut slices_mut(&mut centers))
                    .map_err(|error| refusal(&error, self.too_large()))?;
                Ok(centers.into_iter().map(Column::Float).collect())
            }
        }
    }

    fn narrow(&self, columns: &[Column]) -> Result<Vec<Vec<u64>>, Refusal> {
        let narrow_column = |(column, values): (usize, &Column)| {
            let refusal = |row| Refusal { row, column, reason: self.too_large() };
            let cells = values.wholes().iter().enumerate();
            cells.map(|(row, &cell)| u64::try_from(cell).map_err(|_| refusal(row))).collect()
        };
        columns.iter().enumerate().map(narrow_column).collect()
    }

    fn encode(&self, curve: &Curve, cells: &[Vec<u64>]) -> Result<Vec<Column>, Refusal> {
        let mut keys = vec![0; cells[0].len()];
        curve
            .encode_columns(&slices(cells), &mut keys)
            .map_err(|error| refusal(&error, self.too_large()))?;
        Ok(vec![Column::Whole(keys)])
    }

    fn decode(&self, curve: &Curve, keys: &Column) -> Result<Vec<Vec<u64>>, Refusal> {
        let mut cells = vec![vec![0; keys.wholes().len()]; curve.axes()];
        curve
            .decode_columns(keys.wholes(), &mut slices_mut(&mut cells))
            .map_err(|error| refusal(&error, self.too_large()))?;
        Ok(cells)
    }
}

fn cells_of(grid: &Grid, columns: &[Column]) -> Result<Vec<Vec<u64>>, Refusal> {
    let values: Vec<_> = columns.iter().map(Column::floats).collect();
    let mut cells = vec![vec![0; values[0].len()]; values.len()];
    grid.cell_columns(&values, &mut slices_mut(&mut cells)).map_err(|error| {
        refusal(&error, outside(grid.bounds().nth(error.axis().unwrap_or(0)).unwrap_or_default()))
    })?;
    Ok(cells)
}

pub(super) fn outside((lo, hi): (f64, f64)) -> String {
    format!(
        "is outside the bounds {lo:?}:{hi:?}; list --bounds in the order of the axes, widen them, \
         or pass --clamp"
    )
}

/// Lengths and types are right by construction here, so the library can only refuse a value.
pub(super) fn refusal(error: &curvefold::Error, reason: String) -> Refusal {
    Refusal { row: error.row().unwrap_or(0), column: error.axis().unwrap_or(0), reason }
}

fn slices<T>(columns: &[Vec<T>]) -> Vec<&[T]> {
    columns.iter().map(Vec::as_slice).collect()
}

fn slices_mut<T>(columns: &mut [Vec<T>]) -> Vec<&mut [T]> {
    columns.iter_mut().map(Vec::as_mut_slice).collect()
}
