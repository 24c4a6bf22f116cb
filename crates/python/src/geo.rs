//! The keys of other systems. Every block holds them as `u64`.

use curvefold::geo::{self, KeyType};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::block::Block;
use crate::errors::OrRaise;
use crate::whole::{pair, whole};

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

    fn encode_block(&self, block: Block) -> PyResult<()> {
        block.run(|columns, keys| self.0.encode_columns([columns[0], columns[1]], keys[0]))
    }

    fn decode_block(&self, block: Block) -> PyResult<()> {
        block.run(|keys, columns| {
            let (xs, ys) = columns.split_at_mut(1);
            self.0.decode_columns(keys[0], [xs[0], ys[0]])
        })
    }

    fn write_keys(&self, py: Python<'_>, keys: Vec<u64>) -> PyResult<Vec<String>> {
        let write = |key| {
            let mut text = String::new();
            self.0.scheme().write_key(key, &mut text).map(|()| text)
        };
        py.detach(|| keys.into_iter().map(write).collect::<Result<_, _>>()).or_raise()
    }

    fn parse_keys(&self, texts: Vec<Bound<PyAny>>, first_row: usize) -> PyResult<Vec<u64>> {
        let parse = |(row, text): (usize, Bound<PyAny>)| {
            let text: PyBackedStr = text.extract().map_err(|_| {
                PyTypeError::new_err(format!("row {row}: key {text:?} is not text, as others are"))
            })?;
            self.0.scheme().parse_key(&text).map_err(|error| error.in_row(row)).or_raise()
        };
        (first_row..).zip(texts).map(parse).collect()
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
