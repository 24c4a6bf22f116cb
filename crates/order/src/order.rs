//! An order of rows: a value that is fitted once, can be stored, and gives any batch its keys.
//!
//! It is stored as JSON with a version. Whatever would give a stored order other keys needs a new
//! version, which older releases refuse.

use arrow_array::{LargeBinaryArray, RecordBatch};
use arrow_buffer::ScalarBuffer;
use arrow_schema::Schema;
use curvefold::internal::CurveKind;
use curvefold_base::{Result, refusal};
use serde::{Deserialize, Serialize};

use crate::axes::{Axes, MAX_AXES};
use crate::keys::{FullKey, Keys, MISSING};
use crate::sample::Sample;
use crate::scale::{Scale, leading_word};
use crate::spec::OrderSpec;
use crate::values::{Axis, Values};

const VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    version: u64,
    columns: Axes,
    curve: String,
    /// One for each axis, or none for a single axis, which is sorted by its values themselves.
    scales: Vec<Scale>,
}

impl Order {
    pub fn fit(spec: &OrderSpec, sample: &Sample) -> Self {
        let owners =
            sample.axes.columns().enumerate().flat_map(|(i, (_, axes))| axes.map(move |_| i));
        let scales = match &sample.ranked[..] {
            [_] => Vec::new(),
            several => {
                owners.zip(several).map(|(i, axis)| Scale::fit(spec.scale_of(i), axis)).collect()
            }
        };
        Self {
            version: VERSION,
            columns: sample.axes.clone(),
            curve: spec.curve.name().into(),
            scales,
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an order has only lists, numbers and text")
    }

    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let damaged = |cause| refusal!("the stored order cannot be read: {cause}");
        let Versioned { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            return Err(refusal!(
                "the stored order is of version {version}, and this release knows only \
                 {VERSION}; upgrade curvefold"
            ));
        }
        let order: Self = serde_json::from_str(text).map_err(damaged)?;
        match (order.columns.count(), order.scales.len()) {
            (1, 0) => Ok(order),
            (axes @ 2..=MAX_AXES, scales)
                if axes == scales && order.scales.iter().all(Scale::is_sound) =>
            {
                Ok(order)
            }
            _ => Err(refusal!("the stored order is damaged: its scales do not fit its columns")),
        }
    }

    /// Whether this is a plain sort by one column.
    pub fn is_plain(&self) -> bool {
        self.scales.is_empty()
    }

    /// The top-level columns that the keys are made of, ascending.
    pub fn top_columns(&self, schema: &Schema) -> Vec<usize> {
        self.columns.top_columns(schema)
    }

    pub fn keys(&self, batch: &RecordBatch) -> Result<Keys> {
        let axes = self.columns.read(batch)?.iter().map(Axis::new).collect::<Result<Vec<_>>>()?;
        self.keys_on(&Vec::from_iter(&axes), batch.num_rows())
    }

    /// The keys of the sampled rows, ascending.
    pub fn sample_keys(&self, sample: &Sample) -> Result<Vec<FullKey>> {
        let axes = Vec::from_iter(sample.ranked.iter().map(|ranked| &ranked.axis));
        Ok(self.keys_on(&axes, sample.rows.len())?.full(sample.rows.iter().copied().enumerate()))
    }

    fn keys_on(&self, axes: &[&Axis], rows: usize) -> Result<Keys> {
        match axes {
            [only] => Ok(plain_keys(only)),
            several => Ok(Keys { words: self.curve_keys(several, rows)?, ties: None }),
        }
    }

    fn curve_keys(&self, axes: &[&Axis], rows: usize) -> Result<ScalarBuffer<u64>> {
        let unknown = || refusal!("the order's curve is ", &self.curve, "; upgrade curvefold");
        let curve = CurveKind::named(&self.curve).ok_or_else(unknown)?.cube(axes.len(), None)?;
        let bits = curve.bits();
        let mut columns = Vec::new();
        let mut missing = Vec::new();
        for (axis, scale) in axes.iter().zip(&self.scales) {
            let mut cells = scale.cells(&axis.values, bits)?;
            if let Some(present) = &axis.present {
                for row in (!present.inner()).set_indices() {
                    // On one face of the grid, such rows still cluster by their other axes.
                    cells[row] = 0;
                    missing.push(row);
                }
            }
            columns.push(cells);
        }
        let mut words = vec![0u64; rows];
        curve.encode_columns(&Vec::from_iter(columns.iter().map(Vec::as_slice)), &mut words)?;
        for row in missing {
            words[row] |= MISSING;
        }
        Ok(words.into())
    }
}

/// Values in order, then NaN, then nulls.
fn plain_keys(axis: &Axis) -> Keys {
    const SIGN: u64 = 1 << 63;
    let unsigned = |float: f64| match (float + 0.0).to_bits() {
        negative if negative >= SIGN => !negative,
        positive => positive | SIGN,
    };
    let ties = match &axis.values {
        Values::Integer(v) => {
            LargeBinaryArray::from_iter_values(v.iter().map(|&v| (v as u64 ^ SIGN).to_be_bytes()))
        }
        Values::Wide(v) => {
            LargeBinaryArray::from_iter_values(v.iter().map(|&v| (v ^ i128::MIN).to_be_bytes()))
        }
        Values::Float(v) => {
            LargeBinaryArray::from_iter_values(v.iter().map(|&v| unsigned(v).to_be_bytes()))
        }
        Values::Bytes(bytes) => bytes.clone(),
    };
    let word = |(row, tie): (usize, Option<&[u8]>)| {
        if axis.has_value(row) {
            leading_word(tie.unwrap_or_default()) >> 1
        } else {
            MISSING + u64::from(axis.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)))
        }
    };
    Keys { words: ties.iter().enumerate().map(word).collect(), ties: Some(ties) }
}
