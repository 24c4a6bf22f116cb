//! The keys of other systems. Blocks hold them as `u64`, and planar ones may be written as `u32`.

use std::collections::BTreeSet;

use curvefold::geo;
use curvefold::internal::{KeyType, in_row};
use curvefold_shapes::Stored;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::block::{Block, after_rows, holds};
use crate::cover::{Cover, Shape, to_python};
use crate::errors::OrRaise;
use crate::plain::plain_floats;
use crate::whole::{pair, whole};

const STAGED_KEYS: usize = 2048;

#[pyclass(frozen, module = "curvefold._native")]
pub struct Codec(geo::Codec);

#[pymethods]
impl Codec {
    #[new]
    fn new(scheme: &str, level: &Bound<PyAny>, bounds: Option<[(f64, f64); 2]>) -> PyResult<Self> {
        let level = if level.is_none() { None } else { Some(whole("the level", level)?) };
        geo::Codec::new(scheme.parse().or_raise()?, level, bounds).map(Self).or_raise()
    }

    fn level(&self) -> u32 {
        self.0.level()
    }

    fn bounds(&self) -> [(f64, f64); 2] {
        self.0.bounds()
    }

    fn is_planar(&self) -> bool {
        self.0.scheme().is_planar()
    }

    fn is_text(&self) -> bool {
        self.0.scheme().key_type() == KeyType::Text
    }

    fn fits_int64(&self) -> bool {
        self.0.scheme().key_type() == KeyType::I64
    }

    fn encode<'py>(&self, point: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let Some(&[x, y]) = plain_floats(point).as_deref() else { return Ok(None) };
        self.stored(point.py(), self.0.encode([x, y]).or_raise()?).map(Some)
    }

    /// This and the next four take a key's text, which for a number is in decimal.
    fn decode(&self, text: &str) -> PyResult<(f64, f64)> {
        self.0.decode(self.key(text)?).map(Into::into).or_raise()
    }

    fn parent<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.0.parent(self.key(text)?).or_raise()?.map(|key| self.stored(py, key)).transpose()
    }

    fn children<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.in_order(py, self.0.children(self.key(text)?).or_raise()?)
    }

    fn neighbors<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.in_order(py, self.0.neighbors(self.key(text)?).or_raise()?)
    }

    fn cell_bounds(&self, text: &str) -> PyResult<[(f64, f64); 2]> {
        self.0.cell_bounds(self.key(text)?).or_raise()
    }

    fn cover(&self, shape: &Shape, max_ranges: &Bound<PyAny>) -> PyResult<Cover> {
        Cover::in_scheme(self.0.scheme(), max_ranges, |cap| self.0.cover(&shape.0, cap))
    }

    fn encode_block(&self, block: Block) -> PyResult<()> {
        if !holds::<u32>(block.output()?) {
            return block.run(|xy, keys| self.0.encode_columns([xy[0], xy[1]], keys[0]));
        }
        block.run::<f64, u32>(|xy, keys| {
            let mut staged = [0; STAGED_KEYS];
            for (start, keys) in (0..).step_by(STAGED_KEYS).zip(keys[0].chunks_mut(STAGED_KEYS)) {
                let (rows, staged) = (start..start + keys.len(), &mut staged[..keys.len()]);
                let columns = [&xy[0][rows.clone()], &xy[1][rows]];
                self.0.encode_columns(columns, staged).map_err(|error| after_rows(start, error))?;
                keys.iter_mut().zip(staged).for_each(|(key, staged)| *key = *staged as u32);
            }
            Ok(())
        })
    }

    fn decode_block(&self, block: Block) -> PyResult<()> {
        block.run(|keys, columns| {
            let (xs, ys) = columns.split_at_mut(1);
            self.0.decode_columns(keys[0], [xs[0], ys[0]])
        })
    }

    fn write_keys(&self, py: Python<'_>, keys: Vec<u64>) -> PyResult<Vec<String>> {
        let texts = keys.into_iter().map(|key| self.write_key(key));
        py.detach(|| texts.collect::<Result<_, _>>()).or_raise()
    }

    fn parse_keys(&self, texts: Vec<Bound<PyAny>>, first_row: usize) -> PyResult<Vec<u64>> {
        let parse = |(row, text): (usize, Bound<PyAny>)| {
            let text: PyBackedStr = text.extract().map_err(|_| {
                PyTypeError::new_err(format!("row {row}: key {text:?} is not text, as others are"))
            })?;
            self.0.scheme().parse_key(&text).map_err(|error| in_row(error, row)).or_raise()
        };
        (first_row..).zip(texts).map(parse).collect()
    }
}

impl Codec {
    fn key(&self, text: &str) -> PyResult<u64> {
        self.0.scheme().parse_key(text).or_raise()
    }

    fn stored<'py>(&self, py: Python<'py>, key: u64) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &Stored::of(self.0.scheme(), key).or_raise()?)
    }

    /// Sorted as Python sorts them, which for quadkeys and signed ids is not as the library does.
    fn in_order<'py>(&self, py: Python<'py>, keys: Vec<u64>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let stored = keys.into_iter().map(|key| Stored::of(self.0.scheme(), key));
        let sorted = stored.collect::<Result<BTreeSet<_>, _>>().or_raise()?;
        sorted.iter().map(|key| to_python(py, key)).collect()
    }

    fn write_key(&self, key: u64) -> Result<String, curvefold::Error> {
        let mut text = String::new();
        self.0.scheme().write_key(key, &mut text).map(|()| text)
    }
}

#[pyfunction]
pub fn distance(start: [f64; 2], end: [f64; 2]) -> PyResult<f64> {
    geo::distance(start, end).or_raise()
}

#[pyfunction]
pub fn tile_id(zoom: &Bound<PyAny>, tile: &Bound<PyAny>) -> PyResult<u64> {
    geo::tile_id(whole("the zoom", zoom)?, pair(tile)?).or_raise()
}

#[pyfunction]
pub fn tile_from_id(id: &Bound<PyAny>) -> PyResult<(u32, (u32, u32))> {
    let (zoom, tile) = geo::tile_from_id(whole("the id", id)?).or_raise()?;
    Ok((zoom, tile.into()))
}
