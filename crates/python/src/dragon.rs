//! `Dragon`, and the count of squares.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use curvefold::dragon::{self, Turn};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::block::Block;
use crate::errors::OrRaise;
use crate::whole::{pair, whole};

type Point = (i64, i64);

#[pyclass(frozen, module = "curvefold._native")]
pub struct Dragon(dragon::Dragon);

#[pymethods]
impl Dragon {
    #[new]
    fn new(
        start: &Bound<PyAny>,
        direction: &Bound<PyAny>,
        generation: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let direction = whole("the direction", direction)?;
        let generation = whole("the generation", generation)?;
        dragon::Dragon::new(generation, pair(start)?, direction).map(Self).or_raise()
    }

    fn steps(&self) -> u64 {
        self.0.steps()
    }

    fn vertex(&self, step: &Bound<PyAny>) -> PyResult<Point> {
        self.0.vertex(whole("the step", step)?).map(Point::from).or_raise()
    }

    fn heading(&self, step: &Bound<PyAny>) -> PyResult<u8> {
        self.0.heading(whole("the step", step)?).or_raise()
    }

    fn turn(&self, step: &Bound<PyAny>) -> PyResult<i8> {
        self.0.turn(whole("the step", step)?).map(change_of_direction).or_raise()
    }

    fn bounding_box(&self) -> (Point, Point) {
        self.0.bounding_box().map(Point::from).into()
    }

    fn steps_at(&self, point: &Bound<PyAny>) -> PyResult<Vec<u64>> {
        Ok(self.0.steps_at(pair(point)?).collect())
    }

    fn step_between(&self, a: &Bound<PyAny>, b: &Bound<PyAny>) -> PyResult<Option<u64>> {
        self.0.step_between(pair(a)?, pair(b)?).or_raise()
    }

    fn vertices_block(&self, block: Block) -> PyResult<()> {
        block.run(|steps, points| self.0.vertices_at(steps[0], points[0].as_chunks_mut().0))
    }

    fn headings_block(&self, block: Block) -> PyResult<()> {
        block.run(|steps, headings| self.0.headings_at(steps[0], headings[0]))
    }

    fn turns_block(&self, block: Block) -> PyResult<()> {
        block.run(|steps, changes| {
            let mut turns = vec![None; changes[0].len()];
            self.0.turns_at(steps[0], &mut turns)?;
            changes[0].iter_mut().zip(turns).for_each(|(to, turn)| *to = change_of_direction(turn));
            Ok(())
        })
    }
}

fn change_of_direction(turn: Option<Turn>) -> i8 {
    turn.map_or(0, |turn| if turn == Turn::Left { 1 } else { -1 })
}

/// The count cannot be cancelled, and takes seconds at its limit. So it runs on a thread of its
/// own, which Ctrl-C leaves to finish unheard.
#[pyfunction]
pub fn count_squares(py: Python<'_>, dragons: Vec<PyRef<Dragon>>) -> PyResult<u64> {
    let dragons: Vec<_> = dragons.iter().map(|dragon| dragon.0).collect();
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(dragon::count_squares(&dragons)))?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(Duration::from_millis(20)) {
                Ok(count) => return count.or_raise(),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                Err(error) => return Err(PyRuntimeError::new_err(error.to_string())),
            }
        }
    })
}
