//! From keywords, whose types Python has checked, to the table crate's options.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use bytesize::ByteSize;
use curvefold_cli::for_python::csv_options;
use curvefold_table::sort::Options;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::{from_value, json};

use super::keywords::InKeywords;

/// The columns, the curve and the scales: all that decides the order.
#[derive(FromPyObject)]
pub struct Order(Vec<String>, String, Vec<String>);

impl Order {
    pub fn options(self) -> PyResult<Options> {
        let Self(by, curve, scales) = self;
        let curve = from_value(json!(curve.to_lowercase()))
            .map_err(|_| refusal("curve", &curve, r#"give "hilbert" or "morton""#))?;
        let scales = scales.iter().map(|scale| {
            from_value(json!(scale.to_lowercase()))
                .map_err(|_| refusal("scale", scale, r#"give "rank" or "linear""#))
        });
        let scales = scales.collect::<PyResult<_>>()?;
        let options = Options { by, curve, scales, ..Options::default() };
        options.check().in_keywords()?;
        Ok(options)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct FileOptions {
    row_group_size: u64,
    rows_per_file: Option<u64>,
    compression: Option<String>,
    memory: Option<String>,
    temp_dir: Option<PathBuf>,
    threads: Option<usize>,
    no_bbox: bool,
    force: bool,
    no_header: bool,
    /// The other keywords about CSV, each with a value as its flag takes it.
    csv: Vec<(String, String)>,
}

impl FileOptions {
    pub fn with(self, order: Order) -> PyResult<Options> {
        Ok(Options {
            row_group_size: self.row_group_size,
            rows_per_file: self.rows_per_file,
            compression: parsed("compression", self.compression)?,
            memory: parsed::<ByteSize>("memory", self.memory)?.map(|size| size.as_u64()),
            threads: self.threads,
            temp_dir: self.temp_dir.unwrap_or_else(std::env::temp_dir),
            csv: curvefold_table::csv::Options { no_header: self.no_header, ..csv(&self.csv)? },
            add_bbox: !self.no_bbox,
            force: self.force,
            ..order.options()?
        })
    }
}

fn csv(keywords: &[(String, String)]) -> PyResult<curvefold_table::csv::Options> {
    let mut flags = Vec::new();
    let mut options = Default::default();
    // One at a time, so that a refusal is known to be about the last.
    for (keyword, value) in keywords {
        flags.push(format!("--{keyword}={value}"));
        options = csv_options(&flags).map_err(|why| refusal(keyword, value, why))?;
    }
    Ok(options)
}

fn parsed<T: FromStr<Err: Display>>(keyword: &str, text: Option<String>) -> PyResult<Option<T>> {
    text.map(|text| text.parse().map_err(|why| refusal(keyword, &text, why))).transpose()
}

fn refusal(keyword: &str, value: &str, why: impl Display) -> PyErr {
    PyValueError::new_err(format!("`{keyword}` cannot be {value:?}: {why}"))
}
