//! Runs long work so that Ctrl-C stops it.
//!
//! Python handles signals only on its main thread, and only when asked. So the work gets a thread
//! of its own, and the caller's thread keeps asking.

use std::ffi::CString;
use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use curvefold_base::{Error, Kind, Message, Result, Watch};
use curvefold_table::threads::{at_most, in_pool};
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
    run_served(py, |_, ()| Ok(()), |_, watch| in_pool(at_most(threads), || work(watch)))
}

/// Puts a question to the caller's thread, and waits for the answer.
pub type Ask<Q, A> = Box<dyn Fn(Q) -> Result<A> + Send + Sync>;

/// Also lets the work ask `serve`. That runs on the caller's thread, since what it uses, such as a
/// database's cursor, may be bound to that.
pub fn run_served<T: Send, Q: Send + 'static, A: Send + 'static>(
    py: Python<'_>,
    mut serve: impl FnMut(Python<'_>, Q) -> PyResult<A> + Send,
    work: impl FnOnce(Ask<Q, A>, &Watch) -> Result<T> + Send,
) -> PyResult<T> {
    let watch = &Watch::default();
    let outcome = py.detach(|| {
        thread::scope(|scope| {
            let (ask, asked) = mpsc::channel::<(Q, mpsc::Sender<A>)>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _dropped_at_the_end = ask.clone();
                let stopped = || Error::new(Kind::Interrupted, Message::default());
                let answer = move |question| {
                    let (give, given) = mpsc::channel();
                    ask.send((question, give))
                        .ok()
                        .and_then(|()| given.recv().ok())
                        .ok_or_else(stopped)
                };
                work(Box::new(answer), watch)
            })?;
            loop {
                let served = match asked.recv_timeout(SIGNAL_CHECK) {
                    Ok((question, give)) => Python::attach(|py| serve(py, question))
                        .map(|answer| drop(give.send(answer))),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals()),
                    Err(RecvTimeoutError::Disconnected) => break,
                };
                if let Err(raised) = served {
                    watch.cancel();
                    drop(asked);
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
