//! INT96 timestamps, which reach further than 64 bits of nanoseconds and have no statistics.
//!
//! They are read as their 12 bytes, and become microseconds unless some value has finer digits.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array};
use arrow_schema::{DataType, TimeUnit};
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

pub fn needs_nanoseconds(array: &ArrayRef) -> bool {
    let raw = array.as_fixed_size_binary_opt();
    raw.is_some_and(|raw| raw.iter().flatten().any(|bytes| nanoseconds(bytes) % 1000 != 0))
}

/// As [`types::convert`], which does not know that such bytes are timestamps.
pub fn convert(array: &ArrayRef, target: &DataType) -> Result<ArrayRef> {
    if array.data_type() == target {
        return Ok(array.clone());
    }
    types::convert_leaves(array, target, &mut |leaf, target| {
        timestamps(leaf, target).unwrap_or_else(|| types::convert(leaf, target))
    })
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
