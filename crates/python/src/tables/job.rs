//! Runs long work so that Ctrl-C stops it.
//!
//! Python handles signals only on its main thread, and only when asked. So the work gets a thread
//! of its own, and the caller's thread keeps asking.

use std::ffi::CString;
use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use arrow_array::RecordBatch;
use curvefold_base::{Error, Kind, Message, Result, Watch};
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
    run_fed(py, |_| Ok(None), |_, watch| in_pool(threads, || work(watch)))
}

type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

/// Also gives the work what `next` yields, as it asks. That runs on the caller's thread, since a
/// producer such as a database cursor may be bound to it.
pub fn run_fed<T: Send>(
    py: Python<'_>,
    mut next: impl FnMut(Python<'_>) -> PyResult<Option<RecordBatch>> + Send,
    work: impl FnOnce(Batches, &Watch) -> Result<T> + Send,
) -> PyResult<T> {
    let watch = &Watch::default();
    let outcome = py.detach(|| {
        thread::scope(|scope| {
            let ((ask, asked), (give, given)) = (mpsc::channel(), mpsc::channel());
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _dropped_at_the_end = ask.clone();
                let stopped = || Error::new(Kind::Interrupted, Message::default());
                let batch = move || {
                    ask.send(())
                        .ok()
                        .and_then(|()| given.recv().ok())
                        .ok_or_else(stopped)
                        .transpose()
                };
                work(Box::new(std::iter::from_fn(batch)), watch)
            })?;
            loop {
                let served = match asked.recv_timeout(SIGNAL_CHECK) {
                    Ok(()) => Python::attach(&mut next).map(|batch| drop(give.send(batch))),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals()),
                    Err(RecvTimeoutError::Disconnected) => break,
                };
                if let Err(raised) = served {
                    watch.cancel();
                    drop(give);
                    drop(worker.join());
                    return Err(raised);
                }
            }
            Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    });
    for (_, warning) in watch.remarks() {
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
