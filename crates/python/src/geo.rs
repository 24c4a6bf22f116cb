//! The keys of other systems. Blocks hold them as `u64`, and planar ones may be written as `u32`.

use curvefold::geo;
use curvefold::internal::{KeyType, in_row};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::block::{Block, after_rows, holds};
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
        let (py, key) = (point.py(), self.0.encode([x, y]).or_raise()?);
        Ok(Some(match self.0.scheme().key_type() {
            KeyType::U64 => key.into_bound_py_any(py)?,
            KeyType::I64 => key.cast_signed().into_bound_py_any(py)?,
            _ => self.write_key(key).or_raise()?.into_bound_py_any(py)?,
        }))
    }

    /// Takes a key's text, which for a number is in decimal.
    fn decode(&self, text: &str) -> PyResult<(f64, f64)> {
        let key = self.0.scheme().parse_key(text).or_raise()?;
        self.0.decode(key).map(Into::into).or_raise()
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
    fn write_key(&self, key: u64) -> Result<String, curvefold::Error> {
        let mut text = String::new();
        self.0.scheme().write_key(key, &mut text).map(|()| text)
    }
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
