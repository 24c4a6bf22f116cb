//! Columns of another system's keys. Stricter than the library, which takes what the originals do.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array, LargeStringArray, UInt64Array};
use curvefold::geo::Codec;
use curvefold::internal::KeyType;
use curvefold_base::{Message, Setting, message};

use super::refusal::{Refusal, outside};

#[derive(Clone, Debug)]
pub struct Geo {
    pub codec: Codec,
    pub clamp: bool,
}

impl Geo {
    pub(super) fn encode(&self, columns: &[&[f64]]) -> Result<ArrayRef, Refusal> {
        // Latitude goes first: swapped columns are the likeliest fault, and it shows them.
        let ys = self.within_bounds(1, columns[1])?;
        let xs = self.within_bounds(0, columns[0])?;
        let mut keys = vec![0; xs.len()];
        let no_key = |error: curvefold::Error| Refusal::of(&error, message!("has no key: {error}"));
        self.codec.encode_columns([&xs, &ys], &mut keys).map_err(no_key)?;

        let scheme = self.codec.scheme();
        let write = |key| {
            let mut text = String::new();
            scheme.write_key(key, &mut text).map(|()| Some(text)).map_err(no_key)
        };
        Ok(match scheme.key_type() {
            KeyType::U64 => Arc::new(UInt64Array::from(keys)),
            KeyType::I64 => {
                Arc::new(Int64Array::from(Vec::from_iter(keys.into_iter().map(u64::cast_signed))))
            }
            _ => Arc::new(keys.into_iter().map(write).collect::<Result<LargeStringArray, _>>()?),
        })
    }

    /// The keys are text, or 64 bits with or without a sign.
    pub(super) fn decode(&self, column: &ArrayRef) -> Result<Vec<Vec<f64>>, Refusal> {
        let parse = |(row, text): (usize, Option<&str>)| {
            let refusal =
                |error| Refusal { row, column: 0, reason: message!("is refused: {error}") };
            self.codec.scheme().parse_key(text.unwrap_or_default()).map_err(refusal)
        };
        let data = column.to_data();
        let keys: Cow<[u64]> = match column.as_string_opt::<i64>() {
            Some(texts) => {
                texts.iter().enumerate().map(parse).collect::<Result<Vec<_>, _>>()?.into()
            }
            None => data.buffer(0)[..data.len()].into(),
        };
        let (mut xs, mut ys) = (vec![0.0; keys.len()], vec![0.0; keys.len()]);
        self.codec
            .decode_columns(&keys, [&mut xs, &mut ys])
            .map_err(|error| Refusal { column: 0, ..Refusal::of(&error, self.not_a_key()) })?;
        Ok(vec![xs, ys])
    }

    pub(super) fn not_a_key(&self) -> Message {
        message!("is not a key of ", Setting::SCHEME.to(self.codec.scheme()))
    }

    fn within_bounds<'a>(&self, axis: usize, values: &'a [f64]) -> Result<Cow<'a, [f64]>, Refusal> {
        let (lo, hi) = self.codec.bounds()[axis];
        let Some(row) = values.iter().position(|value| !(lo..=hi).contains(value)) else {
            return Ok(values.into());
        };
        let reason = match axis {
            _ if self.clamp => return Ok(values.iter().map(|value| value.clamp(lo, hi)).collect()),
            _ if self.codec.scheme().is_planar() => outside((lo, hi)),
            0 => message!("is a longitude beyond ±180; correct it, or pass ", Setting::CLAMP),
            _ => message!(
                "is a latitude beyond ±90. Are the columns swapped? Longitude comes first; \
                  if it does, pass ",
                Setting::CLAMP
            ),
        };
        Err(Refusal { row, column: axis, reason })
    }
}
