//! Gives rows their keys.

use arrow_array::{LargeBinaryArray, RecordBatch};
use arrow_buffer::ScalarBuffer;
use curvefold::Curve;
use serde::{Deserialize, Serialize};

use super::axes::{Axes, Axis, Values};
use super::keys::{Keys, MISSING};
use super::scale::{Scale, leading_word};
use super::{CurveKind, ScaleKind};
use crate::Result;

/// All that a row's key depends on. It can be fitted in one process and used in others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Keying {
    axes: Axes,
    curve: CurveKind,
    /// One for each axis, or none for a single axis, which is sorted by its values themselves.
    scales: Vec<Scale>,
}

impl Keying {
    /// `scales` has one for each sort column, and `sample` has just the columns of `axes`.
    pub fn fit(
        axes: Axes,
        curve: CurveKind,
        scales: &[ScaleKind],
        sample: &RecordBatch,
    ) -> Result<Self> {
        let kind = |column: usize| scales.get(column).copied().unwrap_or_default();
        let scales = match &axes.read(sample)?[..] {
            [_] => Vec::new(),
            several => {
                axes.owners().zip(several).map(|(i, axis)| Scale::fit(kind(i), axis)).collect()
            }
        };
        Ok(Self { axes, curve, scales })
    }

    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// Whether this is a plain sort by one column.
    pub fn is_plain(&self) -> bool {
        self.scales.is_empty()
    }

    /// `batch` has just the columns of the axes.
    pub fn keys(&self, batch: &RecordBatch) -> Result<Keys> {
        match &self.axes.read(batch)?[..] {
            [only] => Ok(plain_keys(only)),
            several => Ok(Keys { words: self.curve_keys(several, batch.num_rows())?, ties: None }),
        }
    }

    fn curve_keys(&self, axes: &[Axis], rows: usize) -> Result<ScalarBuffer<u64>> {
        let bits = 63 / axes.len() as u32;
        let curve = match self.curve {
            CurveKind::Hilbert => Curve::hilbert(axes.len(), bits),
            CurveKind::Morton => Curve::morton(axes.len(), bits),
        }?;
        let mut columns = Vec::new();
        let mut missing = Vec::new();
        for (axis, scale) in axes.iter().zip(&self.scales) {
            let mut cells = scale.cells(&axis.values, bits)?;
            if let Some(present) = axis.present() {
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
    let present = axis.present();
    let word = |(row, tie): (usize, Option<&[u8]>)| {
        if present.as_ref().is_none_or(|present| present.is_valid(row)) {
            leading_word(tie.unwrap_or_default()) >> 1
        } else {
            MISSING + u64::from(axis.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)))
        }
    };
    Keys { words: ties.iter().enumerate().map(word).collect(), ties: Some(ties) }
}
