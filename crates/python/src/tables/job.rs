//! Runs long work so that Ctrl-C stops it.
//!
//! Python handles signals only on its main thread, and only when asked. So the work gets a thread
//! of its own, and the caller's thread keeps asking.

use std::ffi::CString;
use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use curvefold_base::{Result, Watch};
use curvefold_table::threads::{cores, in_pool};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

use crate::errors::{OrRaise, as_keyword};

const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// Returns only once `work` has ended, and so has removed what it had begun.
///
/// The work gets a new pool, as Rayon's global one would have no threads after a fork.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(&Watch) -> Result<T> + Send,
) -> PyResult<T> {
    let threads = threads.unwrap_or(usize::MAX).min(cores());
    watched(py, |watch| in_pool(threads, || work(watch)))
}

fn watched<T: Send>(py: Python<'_>, work: impl FnOnce(&Watch) -> Result<T> + Send) -> PyResult<T> {
    let watch = &Watch::default();
    let outcome = py.detach(|| {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _dropped_at_the_end = running;
                work(watch)
            })?;
            while ended.recv_timeout(SIGNAL_CHECK) == Err(RecvTimeoutError::Timeout) {
                if let Err(raised) = Python::attach(|py| py.check_signals()) {
                    watch.cancel();
                    drop(worker.join());
                    return Err(raised);
                }
            }
            Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    });
    for warning in watch.take_warnings() {
        // Level 2 is the caller of the package's own function.
        PyErr::warn(
            py,
            &py.get_type::<PyUserWarning>(),
            &CString::new(warning.spelt(as_keyword))?,
            2,
        )?;
    }
    outcome?.or_raise()
}
