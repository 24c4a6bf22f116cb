//! From keywords, whose types Python has checked, to the table crate's options.

use std::fmt::Display;
use std::path::PathBuf;

use bytesize::ByteSize;
use curvefold::internal::CurveKind;
use curvefold_csv::options::{Options, decimal_mark, delimiter, quote, stated_type};
use curvefold_order::{Caps, OrderSpec};
use curvefold_table::jobs::{QueryOptions, SortOptions, StoreOptions};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::OrRaise;

/// The columns, the curve and the scales: all that decides the order.
#[derive(FromPyObject)]
pub struct Order(Vec<String>, String, Vec<String>);

impl Order {
    pub fn spec(self) -> PyResult<OrderSpec> {
        let Self(by, curve, scales) = self;
        let scales = scales.iter().map(|scale| parsed("scale", scale, str::parse));
        let (curve, scales) = (cube_curve(&curve)?, scales.collect::<PyResult<_>>()?);
        let spec = OrderSpec { by, curve, scales, queries: None };
        spec.check().map(|()| spec).or_raise()
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Queries {
    files: Vec<PathBuf>,
    scripts: Vec<String>,
    conditions: Vec<String>,
    table: Option<String>,
    sql_column: Option<String>,
}

impl Queries {
    pub fn options(self) -> QueryOptions {
        let Self { files, scripts, conditions, table, sql_column } = self;
        QueryOptions { files, scripts, conditions, table, sql_column }
    }
}

pub fn cube_curve(name: &str) -> PyResult<CurveKind> {
    let cubes = CurveKind::ALL.into_iter().filter(|kind| kind.fills_cube());
    let names = Vec::from_iter(cubes.map(|kind| format!("{:?}", kind.name()))).join(" or ");
    parsed("curve", name, |name| {
        CurveKind::named(name).filter(|kind| kind.fills_cube()).ok_or(format!("give {names}"))
    })
}

/// The curve's name as `Curve`'s constructor spells it.
#[pyfunction]
pub fn cube_curve_name(name: &str) -> PyResult<&'static str> {
    cube_curve(name).map(CurveKind::name)
}

/// Whether to read without credentials, the storage options, and those of a table object.
#[derive(FromPyObject)]
pub struct Stores(bool, Vec<(String, String)>, Vec<(String, String)>);

impl Stores {
    pub fn options(self) -> StoreOptions {
        StoreOptions { anonymous: self.0, settings: self.1, of_table: self.2 }
    }
}

#[pyfunction]
pub fn is_store_setting(name: &str) -> bool {
    StoreOptions::is_known(name)
}

/// What `sort` and `optimize` share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct LayoutOptions {
    row_group_size: u64,
    rows_per_file: Option<u64>,
    file_size: Option<String>,
    compression: Option<String>,
    parquet_version: String,
    memory: Option<String>,
    temp_dir: Option<PathBuf>,
    threads: Option<usize>,
    no_bbox: bool,
}

impl LayoutOptions {
    pub fn with(self, order: OrderSpec) -> PyResult<SortOptions> {
        let size = |keyword, text: Option<String>| {
            text.map(|text| parsed(keyword, &text, str::parse).map(|size: ByteSize| size.as_u64()))
        };
        let file_bytes = size("file_size", self.file_size).transpose()?;
        Ok(SortOptions {
            order,
            caps: Caps {
                group_rows: self.row_group_size,
                file_rows: self.rows_per_file,
                file_bytes,
            },
            compression: self
                .compression
                .map(|text| parsed("compression", &text, str::parse))
                .transpose()?,
            memory: size("memory", self.memory).transpose()?,
            parquet_version: parsed("parquet_version", &self.parquet_version, str::parse)?,
            threads: self.threads,
            temp_dir: self.temp_dir,
            no_bbox: self.no_bbox,
            ..SortOptions::default()
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct FileOptions {
    layout: LayoutOptions,
    stores: Stores,
    geometry: Vec<String>,
    crs: Option<PathBuf>,
    quote: Option<String>,
    force: bool,
    no_header: bool,
    delimiter: Option<String>,
    decimal: Option<String>,
    encoding: Option<String>,
    /// Each is `COLUMN=TYPE`.
    types: Vec<String>,
}

impl FileOptions {
    pub fn with(self, order: Order, plot: Option<PathBuf>) -> PyResult<SortOptions> {
        let csv = Options {
            delimiter: self
                .delimiter
                .map(|text| parsed("delimiter", &text, delimiter))
                .transpose()?,
            decimal: self.decimal.map(|text| parsed("decimal", &text, decimal_mark)).transpose()?,
            quote: self.quote.map(|text| parsed("quote", &text, quote)).transpose()?,
            encoding: self.encoding,
            no_header: self.no_header,
            types: self
                .types
                .iter()
                .map(|text| parsed("type", text, stated_type))
                .collect::<PyResult<_>>()?,
            ..Options::default()
        };
        Ok(SortOptions {
            geometry: self.geometry,
            crs: self.crs,
            csv,
            plot,
            force: self.force,
            stores: self.stores.options(),
            ..self.layout.with(order.spec()?)?
        })
    }
}

pub fn parsed<T, E: Display>(
    keyword: &str,
    text: &str,
    parse: impl Fn(&str) -> Result<T, E>,
) -> PyResult<T> {
    parse(text)
        .map_err(|why| PyValueError::new_err(format!("`{keyword}` cannot be {text:?}: {why}")))
}
