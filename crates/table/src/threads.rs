//! The threads that a job may use.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use curvefold_base::{Result, refusal};
use rayon::prelude::*;

/// The cores that this process may use, which in a container are fewer than the machine's.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// What a caller asked for, but no more than the cores.
pub fn at_most(threads: Option<usize>) -> usize {
    threads.unwrap_or(usize::MAX).min(cores())
}

/// Runs `work` in a pool of its own, so that whatever it does in parallel keeps to `threads`.
pub fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| refusal!("cannot start threads: {cause}"))?.install(work)
}

/// Runs the numbered tasks in the current pool, and no more than `at_once` of them at a time.
pub(crate) fn run_each(
    tasks: usize,
    at_once: usize,
    run: impl Fn(usize) -> Result<()> + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    (0..at_once).into_par_iter().with_max_len(1).try_for_each(|_| {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let outcome = claims.take_while(|&task| task < tasks).try_for_each(&run);
        // After a failure, the other threads find nothing left to do.
        outcome.inspect_err(|_| next.store(tasks, Relaxed))
    })
}
