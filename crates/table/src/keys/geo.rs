//! Columns of another system's keys. Stricter than the library, which takes what the originals do.

use curvefold::geo::Codec;
use curvefold::internal::KeyType;

use super::mapping::{outside, refusal};
use super::{Column, Refusal};

#[derive(Clone, Debug)]
pub struct Geo {
    pub codec: Codec,
    pub clamp: bool,
}

impl Geo {
    pub(super) fn encode(&self, columns: &[Column]) -> Result<Column, Refusal> {
        // Latitude goes first: swapped columns are the likeliest fault, and it shows them.
        let ys = self.within_bounds(1, columns[1].floats())?;
        let xs = self.within_bounds(0, columns[0].floats())?;
        let mut keys = vec![0; xs.len()];
        let no_key = |error: curvefold::Error| refusal(&error, format!("has no key: {error}"));
        self.codec.encode_columns([&xs, &ys], &mut keys).map_err(no_key)?;

        let scheme = self.codec.scheme();
        let write = |key| {
            let mut text = String::new();
            scheme.write_key(key, &mut text).map(|()| text).map_err(no_key)
        };
        let keys = keys.into_iter();
        Ok(match scheme.key_type() {
            KeyType::U64 => Column::Whole(keys.map(u128::from).collect()),
            KeyType::I64 => Column::Signed(keys.map(u64::cast_signed).collect()),
            _ => Column::Text(keys.map(write).collect::<Result<_, _>>()?),
        })
    }

    pub(super) fn decode(&self, column: &Column) -> Result<Vec<Column>, Refusal> {
        let keys: Vec<Result<u64, String>> = match column {
            Column::Whole(keys) => {
                keys.iter().map(|&key| key.try_into().map_err(|_| self.not_a_key())).collect()
            }
            Column::Signed(keys) => keys.iter().map(|key| Ok(key.cast_unsigned())).collect(),
            Column::Text(keys) => {
                let parse = |text| self.codec.scheme().parse_key(text);
                keys.iter()
                    .map(|text| parse(text).map_err(|e| format!("is refused: {e}")))
                    .collect()
            }
            Column::Float(keys) => vec![Err(self.not_a_key()); keys.len()],
        };
        let place = |(row, key): (_, Result<_, _>)| {
            key.map_err(|reason| Refusal { row, column: 0, reason })
        };
        let keys: Vec<u64> = keys.into_iter().enumerate().map(place).collect::<Result<_, _>>()?;
        let (mut xs, mut ys) = (vec![0.0; keys.len()], vec![0.0; keys.len()]);
        self.codec
            .decode_columns(&keys, [&mut xs, &mut ys])
            .map_err(|error| Refusal { column: 0, ..refusal(&error, self.not_a_key()) })?;
        Ok(vec![Column::Float(xs), Column::Float(ys)])
    }

    pub(super) fn not_a_key(&self) -> String {
        format!("is not a key of --scheme {}", self.codec.scheme())
    }

    fn within_bounds(&self, axis: usize, values: &[f64]) -> Result<Vec<f64>, Refusal> {
        let (lo, hi) = self.codec.bounds()[axis];
        let stray = values.iter().position(|value| !(lo..=hi).contains(value));
        let Some(row) = stray.filter(|_| !self.clamp) else {
            return Ok(values.iter().map(|value| value.clamp(lo, hi)).collect());
        };
        let reason = match axis {
            _ if self.codec.scheme().is_planar() => outside((lo, hi)),
            0 => "is a longitude beyond ±180; correct it, or pass --clamp".into(),
            _ => "is a latitude beyond ±90. Are the columns swapped? Longitude comes first; \
                  if it does, pass --clamp"
                .into(),
        };
        Err(Refusal { row, column: axis, reason })
    }
}
