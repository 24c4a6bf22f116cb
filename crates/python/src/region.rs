//! `Region`, and its ranges as `(start, end, is_inside)`.

use curvefold::KeyRange;
use pyo3::prelude::*;

use crate::cover::{Cover, detached};
use crate::errors::OrRaise;
use crate::whole::whole;

type Range = (u128, u128, bool);

#[pyclass(frozen, module = "curvefold._native")]
pub struct Region(pub curvefold::Region, pub curvefold::Curve);

#[pymethods]
impl Region {
    fn ranges(&self, max_ranges: &Bound<PyAny>) -> PyResult<Vec<Range>> {
        Ok(detached(max_ranges, |cap| self.0.ranges(cap))?.into_iter().map(to_tuple).collect())
    }

    fn cover(&self, max_ranges: &Bound<PyAny>) -> PyResult<Cover> {
        Cover::on_curve(self.1, max_ranges, |cap| self.0.ranges(cap))
    }

    fn exact_ranges(&self) -> PyResult<ExactRanges> {
        self.0.exact_ranges().map(ExactRanges).or_raise()
    }

    fn next_key(&self, key: &Bound<PyAny>) -> PyResult<Option<u128>> {
        self.0.next_key(whole("the key", key)?).or_raise()
    }
}

#[pyclass(module = "curvefold._native")]
pub struct ExactRanges(curvefold::ExactRanges<u128>);

#[pymethods]
impl ExactRanges {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&mut self) -> Option<Range> {
        self.0.next().map(to_tuple)
    }
}

fn to_tuple(range: KeyRange<u128>) -> Range {
    (range.start(), range.end(), range.is_inside())
}
