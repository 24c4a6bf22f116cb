//! INT96 timestamps, which reach further than 64 bits of nanoseconds and have no statistics.
//!
//! They are read as their 12 bytes, and become microseconds unless some value has finer digits.

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, FixedSizeBinaryArray, Int64Array};
use arrow_schema::{DataType, Field, TimeUnit};
use curvefold_base::{Result, refusal};
use curvefold_order::types;

pub const WIDTH: i32 = 12;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;
const NANOSECONDS_A_DAY: i128 = 86_400_000_000_000;

fn nanoseconds(bytes: &[u8]) -> i128 {
    let of_day = i64::from_le_bytes(std::array::from_fn(|i| bytes[i]));
    let day = i32::from_le_bytes(std::array::from_fn(|i| bytes[8 + i]));
    (i128::from(day) - JULIAN_DAY_OF_1970) * NANOSECONDS_A_DAY + i128::from(of_day)
}

/// In a field's metadata, how many of the files that have the field store it as INT96. Once the
/// types are settled, a field is marked only if it is to be written so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    All,
    Some,
}

impl Mark {
    const KEY: &str = "curvefold:int96";

    pub fn of(field: &Field) -> Option<Self> {
        field
            .metadata()
            .get(Self::KEY)
            .map(|files| if files == "All" { Self::All } else { Self::Some })
    }

    pub fn set(mut field: Field, mark: Option<Self>) -> Field {
        field.metadata_mut().remove(Self::KEY);
        field.metadata_mut().extend(mark.map(|mark| (Self::KEY.into(), format!("{mark:?}"))));
        field
    }

    pub fn merged(ours: Field, theirs: &Field) -> Field {
        if Self::of(&ours) == Self::of(theirs) { ours } else { Self::set(ours, Some(Self::Some)) }
    }
}

/// What a column's dates and times show.
#[derive(Default)]
pub struct Seen {
    pub has_nanoseconds: bool,
    pub exceeds_nanoseconds: bool,
    /// Spark's two calendars agree on dates from 15 October 1582, and on times from 1900.
    pub has_old_date: bool,
}

impl Seen {
    /// Takes INT96's bytes, or dates or times of any other type.
    pub fn add(&mut self, array: &ArrayRef) -> Result<()> {
        const FIRST_GREGORIAN_DAY: i32 = -141_427;
        const DAY_OF_1900: i32 = -25_567;
        let Some(raw) = array.as_fixed_size_binary_opt() else {
            let (per_day, first) = match array.data_type() {
                DataType::Date32 => (1, FIRST_GREGORIAN_DAY),
                DataType::Date64 => (86_400_000, FIRST_GREGORIAN_DAY),
                &DataType::Timestamp(unit, _) => (86_400 * 1000i64.pow(unit as u32), DAY_OF_1900),
                _ => return Ok(()),
            };
            let counts = arrow_cast::cast(array, &DataType::Int64)?;
            self.has_old_date |= counts
                .as_primitive::<Int64Type>()
                .iter()
                .flatten()
                .any(|count| count < i64::from(first) * per_day);
            return Ok(());
        };
        for count in raw.iter().flatten().map(nanoseconds) {
            self.has_nanoseconds |= count % 1000 != 0;
            self.exceeds_nanoseconds |= i64::try_from(count).is_err();
            self.has_old_date |= count < i128::from(DAY_OF_1900) * NANOSECONDS_A_DAY;
        }
        Ok(())
    }
}

/// As [`types::convert`], which does not know that such bytes are timestamps.
pub fn convert(array: &ArrayRef, target: &DataType) -> Result<ArrayRef> {
    if array.data_type() == target {
        return Ok(array.clone());
    }
    types::convert_leaves(array, target, &mut |leaf, target| match (leaf.data_type(), target) {
        (DataType::Timestamp(unit, _), DataType::FixedSizeBinary(WIDTH)) => bytes(leaf, *unit),
        _ => timestamps(leaf, target).unwrap_or_else(|| types::convert(leaf, target)),
    })
}

fn bytes(timestamps: &ArrayRef, unit: TimeUnit) -> Result<ArrayRef> {
    let value = |count: i64| {
        let count = i128::from(count) * 1000i128.pow(TimeUnit::Nanosecond as u32 - unit as u32);
        let day = count.div_euclid(NANOSECONDS_A_DAY) + JULIAN_DAY_OF_1970;
        (day << 64 | count.rem_euclid(NANOSECONDS_A_DAY)).to_le_bytes()[..WIDTH as usize].to_vec()
    };
    let counts = arrow_cast::cast(timestamps, &DataType::Int64)?;
    let values = counts.as_primitive::<Int64Type>().iter().map(|count| count.map(value));
    Ok(std::sync::Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(values, WIDTH)?))
}

/// `None` unless the array holds INT96 values and the target is a timestamp.
fn timestamps(array: &ArrayRef, target: &DataType) -> Option<Result<ArrayRef>> {
    let (DataType::FixedSizeBinary(WIDTH), DataType::Timestamp(unit, _)) =
        (array.data_type(), target)
    else {
        return None;
    };
    let count = |bytes| match unit {
        TimeUnit::Nanosecond => i64::try_from(nanoseconds(bytes)).map_err(|_| {
            refusal!(
                "an INT96 column has both nanoseconds and dates outside the years 1677 to 2262, \
                 which no other timestamp type can hold; round it to microseconds first"
            )
        }),
        // Spark's own sum wraps for its latest dates, and wrapping back restores them.
        _ => Ok((nanoseconds(bytes) / 1000) as i64),
    };
    let counts = array.as_fixed_size_binary().iter().map(|bytes| bytes.map(count).transpose());
    Some(
        counts
            .collect::<Result<Int64Array>>()
            .and_then(|counts| Ok(arrow_cast::cast(&counts, target)?)),
    )
}
