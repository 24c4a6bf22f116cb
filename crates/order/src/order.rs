//! An order of rows: a value that is fitted once, can be stored, and gives any batch its keys.
//!
//! It is stored as JSON with a version. Whatever would give a stored order other keys needs a new
//! version, which older releases refuse.

use arrow_array::{LargeBinaryArray, RecordBatch};
use curvefold::internal::CurveKind;
use curvefold_base::{Result, Setting, refusal};
use serde::{Deserialize, Serialize};

use crate::axes::{Axes, MAX_AXES};
use crate::keys::{FullKey, Keys, MISSING};
use crate::ranks::RankedAxis;
use crate::sample::Sample;
use crate::scale::{FINEST_BITS, Scale, leading_word};
use crate::spec::{OrderSpec, ScaleKind};
use crate::tree::Tree;
use crate::values::{Axis, Values};

/// Version 2 has trees and lexical orders. An order that needs neither is stored as version 1.
const VERSION: u64 = 2;
/// In place of a curve's name: by the first column, then by the second, and so on.
const LEXICAL: &str = "lexical";
/// Each gets an equal part of a key's bits.
pub(crate) const MOST_LEXICAL_COLUMNS: usize = 3;
const KEY_BITS: u32 = 63;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    version: u64,
    columns: Axes,
    curve: String,
    /// One for each axis, or none for a single axis, which is sorted by its values themselves.
    /// With a tree they order the rows of a leaf, and only the first axes need have one.
    scales: Vec<Scale>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tree: Option<Tree>,
    /// How each column was scaled. The keys do not depend on it.
    #[serde(skip)]
    scale_kinds: Vec<ScaleKind>,
}

impl Order {
    pub fn fit(spec: &OrderSpec, sample: &Sample) -> Result<Self> {
        let axes = if sample.ranked.len() == 1 { 0 } else { sample.ranked.len() };
        let (columns, curve) = (sample.axes.clone(), spec.curve.name().into());
        Ok(Self {
            version: 1,
            columns,
            curve,
            scales: scales(spec, sample, axes, Scale::fit)?,
            tree: None,
            scale_kinds: scale_kinds(spec, sample),
        })
    }

    /// As `ORDER BY` on all the sample's columns, of which there are several.
    pub fn lexical(sample: &Sample) -> Result<Self> {
        Ok(Self {
            version: VERSION,
            curve: LEXICAL.into(),
            ..Self::fit(&OrderSpec::default(), sample)?
        })
    }

    /// The rows of a leaf follow a curve through the first `axes`.
    pub(crate) fn of_tree(
        spec: &OrderSpec,
        sample: &Sample,
        tree: Tree,
        axes: usize,
    ) -> Result<Self> {
        let (columns, curve) = (sample.axes.clone(), spec.curve.name().into());
        let scales = scales(spec, sample, axes, Scale::rough)?;
        Ok(Self {
            version: VERSION,
            columns,
            curve,
            scales,
            tree: Some(tree),
            scale_kinds: scale_kinds(spec, sample),
        })
    }

    /// `tree`, `lexical`, or the name of a curve.
    pub fn kind(&self) -> &str {
        if self.is_tree() { "tree" } else { &self.curve }
    }

    pub fn is_tree(&self) -> bool {
        self.tree.is_some()
    }

    /// The same order of columns that have other names by now.
    pub fn renamed(self, columns: Axes) -> Result<Self> {
        match columns.count() == self.columns.count() {
            true => Ok(Self { columns, ..self }),
            false => Err(refusal!("the stored order does not fit its columns")),
        }
    }

    /// For a stored order, whose footer has them apart.
    pub fn with_scale_kinds(self, scale_kinds: Vec<ScaleKind>) -> Self {
        Self { scale_kinds, ..self }
    }

    /// An order that was read from JSON lacks them.
    pub fn scale_kinds(&self) -> &[ScaleKind] {
        &self.scale_kinds
    }

    pub fn columns(&self) -> &Axes {
        &self.columns
    }

    /// The least key of each leaf, ascending. Only a tree has any.
    pub(crate) fn leaf_starts(&self) -> Vec<u64> {
        self.tree.as_ref().and_then(Tree::leaf_starts).unwrap_or_default()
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
        if !(1..=VERSION).contains(&version) {
            return Err(refusal!(
                "the stored order is of version {version}, and this release knows only \
                 those up to {VERSION}; upgrade curvefold"
            ));
        }
        let order: Self = serde_json::from_str(text).map_err(damaged)?;
        let (axes, scales) = (order.columns.count(), order.scales.len());
        let fits = match &order.tree {
            Some(tree) => {
                (1..=axes).contains(&scales)
                    && tree.leaf_starts().is_some()
                    && tree.0.iter().flatten().all(|cut| cut.axis < axes)
            }
            None => scales == if axes == 1 { 0 } else { axes },
        };
        match fits && (1..=MAX_AXES).contains(&axes) && order.scales.iter().all(Scale::is_sound) {
            true => Ok(order),
            false => Err(refusal!("the stored order is damaged: it does not fit its columns")),
        }
    }

    /// Whether this is a plain sort by one column.
    pub fn is_plain(&self) -> bool {
        self.scales.is_empty()
    }

    pub fn keys(&self, batch: &RecordBatch) -> Result<Keys> {
        let axes = self.columns.read(batch)?.iter().map(Axis::new).collect::<Result<Vec<_>>>()?;
        self.keys_on(&Vec::from_iter(&axes), batch.num_rows())
    }

    /// The keys of the sampled rows, ascending.
    pub fn sample_keys(&self, sample: &Sample) -> Result<Vec<FullKey>> {
        Ok(self.keys_of_sample(sample)?.full(sample.rows.iter().copied().enumerate()))
    }

    pub(crate) fn keys_of_sample(&self, sample: &Sample) -> Result<Keys> {
        let axes = Vec::from_iter(sample.ranked.iter().map(|ranked| &ranked.axis));
        self.keys_on(&axes, sample.rows.len())
    }

    fn keys_on(&self, axes: &[&Axis], rows: usize) -> Result<Keys> {
        if self.is_plain() {
            return Ok(plain_keys(axes[0]));
        }
        let scaled = &axes[..self.scales.len()];
        let cells = |axis: usize, bits| self.scales[axis].cells(&axes[axis].values, bits);
        let mut words = match CurveKind::named(&self.curve) {
            Some(curve) if scaled.len() > 1 => curve_words(curve, scaled, rows, cells)?,
            None if self.curve != LEXICAL => {
                return Err(refusal!("the order's curve is ", &self.curve, "; upgrade curvefold"));
            }
            _ => lexical_words(scaled, rows, cells)?,
        };
        if let Some(tree) = &self.tree {
            // Its cuts have a place for the rows without a value.
            let unused_bits = KEY_BITS - bits_for(scaled.len()) * scaled.len() as u32;
            words.iter_mut().for_each(|word| *word = (*word & !MISSING) << unused_bits);
            tree.prefix(axes, &mut words)?;
        }
        Ok(Keys { words: words.into(), ties: None })
    }
}

fn scale_kinds(spec: &OrderSpec, sample: &Sample) -> Vec<ScaleKind> {
    (0..sample.axes.0.len()).map(|column| spec.scale_of(column)).collect()
}

fn scales(
    spec: &OrderSpec,
    sample: &Sample,
    axes: usize,
    fit: fn(ScaleKind, &RankedAxis) -> Scale,
) -> Result<Vec<Scale>> {
    let columns = sample.axes.columns().enumerate();
    let owners =
        columns.flat_map(|(i, (column, axes))| axes.map(move |_| (column, spec.scale_of(i))));
    let (mut scales, mut spans) = (Vec::new(), Vec::new());
    for ((column, kind), axis) in owners.zip(&sample.ranked[..axes]) {
        let scale = fit(kind, axis);
        if kind == ScaleKind::Isotropic {
            let span = scale.half_span(axis.array.data_type()).ok_or_else(|| {
                let name = column.name();
                let remedy = "give one scale for each column, and rank for that one";
                let scale = Setting::SCALE.to("isotropic");
                refusal!(
                    scale,
                    " compares distances, but {name:?} holds no plain numbers; {remedy}"
                )
            })?;
            spans.push((scales.len(), span));
        }
        scales.push(scale);
    }
    let widest = spans.iter().fold(f64::MIN_POSITIVE, |widest, &(_, span)| widest.max(span));
    spans.into_iter().for_each(|(axis, span)| scales[axis].shrink(span / widest));
    Ok(scales)
}

/// The bits of a cell on each of these many axes.
fn bits_for(axes: usize) -> u32 {
    (KEY_BITS / axes as u32).min(FINEST_BITS)
}

fn without_value(axis: &Axis) -> Vec<usize> {
    axis.present.as_ref().map_or(Vec::new(), |present| (!present.inner()).set_indices().collect())
}

/// `cells` gives those of an axis, for a number of bits.
pub(crate) fn curve_words(
    curve: CurveKind,
    axes: &[&Axis],
    rows: usize,
    cells: impl Fn(usize, u32) -> Result<Vec<u32>>,
) -> Result<Vec<u64>> {
    let curve = curve.cube(axes.len(), Some(bits_for(axes.len())))?;
    let (mut columns, mut missing) = (Vec::new(), Vec::new());
    for (number, axis) in axes.iter().enumerate() {
        let mut cells = cells(number, curve.bits())?;
        for row in without_value(axis) {
            // On one face of the grid, such rows still cluster by their other axes.
            cells[row] = 0;
            missing.push(row);
        }
        columns.push(cells);
    }
    let mut words = vec![0u64; rows];
    curve.encode_columns(&Vec::from_iter(columns.iter().map(Vec::as_slice)), &mut words)?;
    for row in missing {
        words[row] |= MISSING;
    }
    Ok(words)
}

/// A row without a value has the last cell of that axis.
fn lexical_words(
    axes: &[&Axis],
    rows: usize,
    cells: impl Fn(usize, u32) -> Result<Vec<u32>>,
) -> Result<Vec<u64>> {
    let (mut words, bits) = (vec![0u64; rows], bits_for(axes.len()));
    for (number, axis) in axes.iter().enumerate() {
        let mut cells = cells(number, bits)?;
        without_value(axis).into_iter().for_each(|row| cells[row] = (1 << bits) - 1);
        words
            .iter_mut()
            .zip(cells)
            .for_each(|(word, cell)| *word = *word << bits | u64::from(cell));
    }
    Ok(words)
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
            MISSING + u64::from(axis.is_null(row))
        }
    };
    Keys { words: ties.iter().enumerate().map(word).collect(), ties: Some(ties) }
}
