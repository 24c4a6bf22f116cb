//! The threads that a job may use.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// Runs `work` in a pool of its own, so that whatever it does in parallel keeps to `threads`.
pub fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::Data(format!("cannot start threads: {cause}")))?.install(work)
}

/// A panic in another thread is already on its way to the caller, so poison adds nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
