//! Turns a test into the ranges of a column's values that pass it.

use arrow_buffer::i256;
use arrow_schema::{DataType, TimeUnit};
use curvefold_sql::bigdecimal::{BigDecimal, RoundingMode, ToPrimitive};
use curvefold_sql::{Comparison, Constant, Test};

use crate::values::{Value, ordered_bytes};

/// From its first value up to, but not with, its second. `None` is no bound.
pub(super) type Range = [Option<Value>; 2];

/// The least value of a type that is at or above a constant, and the least above it. `None` where
/// the type has none.
type Neighbours = [Option<Value>; 2];

/// `None` if the test cannot be made on this type, which is a working one.
pub(super) fn passing(test: &Test, of: &DataType) -> Option<Vec<Range>> {
    let from = |start: Option<Value>, end| Vec::from_iter(start.map(|start| [Some(start), end]));
    Some(match test {
        Test::Compare(how, constant) => match (how, neighbours(constant, of)?) {
            (Comparison::Less, [at, _]) => vec![[None, at]],
            (Comparison::AtMost, [_, above]) => vec![[None, above]],
            (Comparison::Equal, [at, above]) => from(at, above),
            (Comparison::Unequal, [at, above]) => [vec![[None, at]], from(above, None)].concat(),
            (Comparison::AtLeast, [at, _]) => from(at, None),
            (Comparison::Greater, [_, above]) => from(above, None),
        },
        Test::In(list) => {
            let equal = |constant| neighbours(constant, of).map(|[at, above]| from(at, above));
            list.iter().map(equal).collect::<Option<Vec<_>>>()?.concat()
        }
        Test::StartsWith(start) if matches!(of, DataType::LargeUtf8 | DataType::LargeBinary) => {
            // No byte of UTF-8 is 255.
            let end =
                start.as_bytes().split_last().map(|(last, rest)| [rest, &[last + 1]].concat());
            from(Some(Value::Bytes(start.clone().into())), end.map(Value::Bytes))
        }
        Test::IsNull => Vec::new(),
        Test::IsNotNull => vec![[None, None]],
        Test::StartsWith(_) | Test::Overlaps(_) => return None,
    })
}

/// From one float to another, and with both.
pub(super) fn between(low: f64, high: f64) -> Range {
    [Some(Value::float(low)), (high < f64::INFINITY).then(|| Value::float(high.next_up()))]
}

pub(super) fn neighbours(constant: &Constant, of: &DataType) -> Option<Neighbours> {
    use DataType::*;
    let in_units = |seconds: BigDecimal, unit: &TimeUnit| {
        seconds * [1, 1_000, 1_000_000, 1_000_000_000][*unit as usize]
    };
    let unscaled =
        |scale: i8| Some(constant.number()? * BigDecimal::new(1.into(), -i64::from(scale)));
    let exact = match of {
        Float16 | Float64 => return Some(between(constant.float()?, constant.float()?)),
        // So that `= 0.1` finds the value that was written as 0.1.
        Float32 => return constant.float().map(|wide| (wide as f32).into()).map(|v| between(v, v)),
        LargeUtf8 | LargeBinary | FixedSizeBinary(_) => {
            let bytes = constant.bytes(matches!(of, FixedSizeBinary(16)))?;
            return Some([bytes.clone(), [bytes, vec![0]].concat()].map(|v| Some(Value::Bytes(v))));
        }
        Decimal256(_, scale) => {
            let wide = |whole: BigDecimal| {
                let beyond = (whole < 0).then_some(i256::MIN);
                let value = i256::from_string(&whole.to_plain_string()).or(beyond)?;
                Some(Value::Bytes(ordered_bytes(value).into()))
            };
            return Some(whole_neighbours(&unscaled(*scale)?).map(wide));
        }
        Boolean => u8::from(constant.boolean()?).into(),
        // As the axis has it.
        UInt64 => constant.number()? + i64::MIN,
        integer if integer.is_integer() => constant.number()?,
        Decimal32(_, scale) | Decimal64(_, scale) | Decimal128(_, scale) => unscaled(*scale)?,
        Date32 => constant.seconds_as_date()? / 86_400,
        Date64 => in_units(constant.seconds_as_date()?, &TimeUnit::Millisecond),
        Timestamp(unit, _) => in_units(constant.seconds_since_1970()?, unit),
        Time32(unit) | Time64(unit) => in_units(constant.seconds_since_midnight()?, unit),
        Duration(unit) => in_units(constant.seconds_long()?, unit),
        _ => return None,
    };
    let narrow = |whole: BigDecimal| whole.to_i128().or((whole < 0).then_some(i128::MIN));
    Some(whole_neighbours(&exact).map(|whole| narrow(whole).map(Value::Integer)))
}

fn whole_neighbours(exact: &BigDecimal) -> [BigDecimal; 2] {
    let rounded = |mode| exact.with_scale_round(0, mode);
    [rounded(RoundingMode::Ceiling), rounded(RoundingMode::Floor) + 1]
}
