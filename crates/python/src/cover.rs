//! `Shape`, and the `Cover` of one.

use curvefold::geo::Scheme;
use curvefold::{Curve, KeyRange};
use curvefold_shapes::predicate::{Column, check_width};
use curvefold_shapes::{Stored, StoredRange, not_a_polygon, read_polygons};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::{IntoException, OrRaise};
use crate::whole::whole;

#[pyclass(frozen, module = "curvefold._native")]
pub struct Shape(pub curvefold::Shape);

#[pymethods]
impl Shape {
    #[staticmethod]
    fn circle(center: Vec<f64>, radius: f64) -> PyResult<Self> {
        curvefold::Shape::circle(&center, radius).map(Self).or_raise()
    }

    #[staticmethod]
    fn near(center: [f64; 2], meters: f64) -> PyResult<Self> {
        curvefold::Shape::near(center, meters).map(Self).or_raise()
    }

    #[staticmethod]
    fn rectangle(lo: [f64; 2], hi: [f64; 2], wrap: bool) -> PyResult<Self> {
        let make =
            if wrap { curvefold::Shape::wrapping_rectangle } else { curvefold::Shape::rectangle };
        make(lo, hi).map(Self).or_raise()
    }

    #[staticmethod]
    fn parse(py: Python<'_>, text: &str) -> PyResult<Self> {
        py.detach(|| read_polygons(text)).map(Self).or_raise()
    }

    /// Takes the kind and the coordinates of each geometry, as `__geo_interface__` has them.
    #[staticmethod]
    fn polygons(py: Python<'_>, geometries: Vec<(String, Bound<PyAny>)>) -> PyResult<Self> {
        let mut polygons = Vec::new();
        for (kind, coordinates) in geometries {
            match kind.as_str() {
                "Polygon" => polygons.push(rings(&coordinates)?),
                "MultiPolygon" => polygons.extend(each(&coordinates, rings)?),
                _ => return Err(not_a_polygon(&kind).into_exception()),
            }
        }
        py.detach(|| curvefold::Shape::multipolygon(&polygons)).map(Self).or_raise()
    }

    /// As GeoJSON's multipolygon has them, if the shape is polygons.
    fn coordinates(&self) -> Option<Vec<Vec<&[[f64; 2]]>>> {
        self.0.polygons()
    }
}

fn rings(polygon: &Bound<PyAny>) -> PyResult<Vec<Vec<[f64; 2]>>> {
    let point = |point: &Bound<PyAny>| match [0, 1].map(|axis| point.get_item(axis)) {
        [Ok(x), Ok(y)] => Ok([x.extract()?, y.extract()?]),
        _ => Err(PyValueError::new_err("a polygon must be a list of rings, each a list of [x, y]")),
    };
    each(polygon, |ring| each(ring, point))
}

fn each<T>(items: &Bound<PyAny>, read: impl Fn(&Bound<PyAny>) -> PyResult<T>) -> PyResult<Vec<T>> {
    items.try_iter()?.map(|item| read(&item?)).collect()
}

#[pyclass(frozen, module = "curvefold._native")]
pub struct Cover {
    ranges: Vec<StoredRange>,
    /// The curve of the keys, unless they are a scheme's.
    curve: Option<Curve>,
}

type Found<K> = Result<Vec<KeyRange<K>>, curvefold::Error>;

impl Cover {
    pub fn on_curve(
        curve: Curve,
        max_ranges: &Bound<PyAny>,
        find: impl FnOnce(usize) -> Found<u128> + Send,
    ) -> PyResult<Self> {
        let ranges = detached(max_ranges, find)?.into_iter().map(Into::into).collect();
        Ok(Self { ranges, curve: Some(curve) })
    }

    pub fn in_scheme(
        scheme: Scheme,
        max_ranges: &Bound<PyAny>,
        find: impl FnOnce(usize) -> Found<u64> + Send,
    ) -> PyResult<Self> {
        let ranges = StoredRange::all_of(scheme, &detached(max_ranges, find)?).or_raise()?;
        Ok(Self { ranges, curve: None })
    }
}

/// `None` asks for the exact ranges, as a cap that nothing reaches does.
pub fn detached<K: Send>(
    max_ranges: &Bound<PyAny>,
    find: impl FnOnce(usize) -> Found<K> + Send,
) -> PyResult<Vec<KeyRange<K>>> {
    let cap = if max_ranges.is_none() { usize::MAX } else { whole("max_ranges", max_ranges)? };
    max_ranges.py().detach(|| find(cap)).or_raise()
}

#[pymethods]
impl Cover {
    fn ranges<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let tuple = |StoredRange { start, end, is_inside }: &StoredRange| {
            (to_python(py, start)?, to_python(py, end)?, *is_inside).into_bound_py_any(py)
        };
        self.ranges.iter().map(tuple).collect()
    }

    fn sql(&self, column: &str, dialect: &str) -> PyResult<String> {
        self.curve.as_ref().map_or(Ok(()), check_width).or_raise()?;
        let dialect = dialect.parse().map_err(PyValueError::new_err)?;
        Ok(Column::new(column, dialect).or_raise()?.in_any_of(&self.ranges).to_string())
    }
}

pub fn to_python<'py>(py: Python<'py>, key: &Stored) -> PyResult<Bound<'py, PyAny>> {
    match key {
        Stored::Unsigned(key) => match u64::try_from(*key) {
            // The stable ABI takes several calls to make an integer of 128 bits.
            Ok(narrow) => narrow.into_bound_py_any(py),
            Err(_) => key.into_bound_py_any(py),
        },
        Stored::Signed(key) => key.into_bound_py_any(py),
        Stored::Text(key) => key.into_bound_py_any(py),
    }
}
