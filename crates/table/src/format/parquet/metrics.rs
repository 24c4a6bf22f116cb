//! What a table's log records of each column of a file that has been written.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use curvefold_order::Group;
use curvefold_order::types::leaf_arrays;
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::statistics::Statistics;

use crate::format::origin::field_id;

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Bound {
    /// Also a boolean, a count of days or microseconds, or a decimal's digits.
    Whole(i128),
    Float(f64),
    /// A long value is cut short, and as a maximum then rounded up.
    Bytes(Vec<u8>),
}

/// Of a leaf that is in no list or map.
#[derive(Debug)]
pub struct Metrics {
    /// As the file spells it.
    pub path: Vec<String>,
    pub id: Option<i32>,
    pub bytes: u64,
    pub nulls: Option<u64>,
    /// For floats.
    pub nans: Option<u64>,
    /// There are none where there is a NaN, which some readers take to be above all numbers.
    pub bounds: Option<[Bound; 2]>,
}

/// For each of the leaves. A footer does not count them.
pub fn count_nans(group: &Group, leaves: usize) -> Vec<u64> {
    let mut counts = vec![0; leaves];
    for batch in group {
        for (count, leaf) in counts.iter_mut().zip(batch.columns().iter().flat_map(leaf_arrays)) {
            if let Some(floats) = leaf.as_primitive_opt::<Float64Type>() {
                *count += floats.iter().flatten().filter(|value| value.is_nan()).count() as u64;
            } else if let Some(floats) = leaf.as_primitive_opt::<Float32Type>() {
                *count += floats.iter().flatten().filter(|value| value.is_nan()).count() as u64;
            }
        }
    }
    counts
}

pub fn of(footer: &ParquetMetaData, nans: &[u64]) -> Vec<Metrics> {
    let leaves = footer.file_metadata().schema_descr().columns().iter().enumerate();
    let metrics = leaves.filter(|(_, leaf)| leaf.max_rep_level() == 0).map(|(number, leaf)| {
        let chunks = || footer.row_groups().iter().map(|group| group.column(number));
        let nulls = |chunk: &ColumnChunkMetaData| chunk.statistics()?.null_count_opt();
        let filled = chunks().filter(|chunk| nulls(chunk) != Some(chunk.num_values() as u64));
        let each = filled.map(bounds).collect::<Option<Vec<_>>>().unwrap_or_default();
        let union = each.into_iter().reduce(|[low, high], [min, max]| {
            [if min < low { min } else { low }, if max > high { max } else { high }]
        });
        let is_float = matches!(leaf.physical_type(), Physical::FLOAT | Physical::DOUBLE);
        Metrics {
            path: leaf.path().parts().into(),
            id: field_id(leaf.self_type()),
            bytes: chunks().map(|chunk| chunk.compressed_size() as u64).sum(),
            nulls: chunks().map(nulls).sum(),
            nans: is_float.then_some(nans[number]),
            bounds: union,
        }
    });
    metrics.collect()
}

fn bounds(chunk: &ColumnChunkMetaData) -> Option<[Bound; 2]> {
    let statistics = chunk.statistics()?;
    let is_decimal = chunk.column_descr().converted_type() == ConvertedType::DECIMAL;
    let bound = |bytes: Option<&[u8]>| {
        let bytes = bytes?;
        Some(match statistics {
            Statistics::Boolean(_) => Bound::Whole(bytes[0].into()),
            Statistics::Int32(_) => Bound::Whole(i32::from_le_bytes(bytes.try_into().ok()?).into()),
            Statistics::Int64(_) => Bound::Whole(i64::from_le_bytes(bytes.try_into().ok()?).into()),
            Statistics::Float(_) => Bound::Float(f32::from_le_bytes(bytes.try_into().ok()?).into()),
            Statistics::Double(_) => Bound::Float(f64::from_le_bytes(bytes.try_into().ok()?)),
            Statistics::FixedLenByteArray(_) if is_decimal => {
                let sign = i128::from(*bytes.first()? as i8);
                Bound::Whole(
                    bytes[1..].iter().fold(sign, |high, &byte| high << 8 | i128::from(byte)),
                )
            }
            Statistics::ByteArray(_) | Statistics::FixedLenByteArray(_) => {
                Bound::Bytes(bytes.into())
            }
            _ => return None,
        })
    };
    Some([bound(statistics.min_bytes_opt())?, bound(statistics.max_bytes_opt())?])
}
