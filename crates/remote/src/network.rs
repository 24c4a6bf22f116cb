//! The threads that make requests, and waits that Ctrl-C can end.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use curvefold_base::{Result, Watch};
use futures_util::FutureExt;
use futures_util::future::RemoteHandle;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;
use tokio::time::timeout;

/// The most requests of one kind at a time.
pub const AT_ONCE: usize = 32;

pub struct Network {
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
    watch: Watch,
    /// Fetches take their turns in the order in which they were asked for.
    pub fetches: Arc<Semaphore>,
}

impl Network {
    pub fn start(threads: usize, watch: Watch) -> Result<Self> {
        // It fails only if an earlier job has installed it.
        #[allow(deprecated, reason = "ring lacks only the key exchanges against quantum computers")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let runtime = Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
        Ok(Self { runtime: Some(runtime), watch, fetches: Semaphore::new(AT_ONCE).into() })
    }

    fn runtime(&self) -> &Runtime {
        self.runtime.as_ref().expect("it is there until the end")
    }

    /// Dropping the handle stops the work.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> RemoteHandle<T> {
        let (work, handle) = work.remote_handle();
        self.runtime().spawn(work);
        handle
    }

    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        const CHECK: Duration = Duration::from_millis(50);
        self.runtime().block_on(async {
            let mut work = pin!(work);
            loop {
                self.watch.check()?;
                if let Ok(outcome) = timeout(CHECK, &mut work).await {
                    return Ok(outcome);
                }
            }
        })
    }

    /// For a request whose outcome must be known, even after Ctrl-C.
    pub fn see_through<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime().block_on(work)
    }

    /// For clearing up after a failure, when the store may well be out of reach.
    pub fn attempt(&self, work: impl Future) {
        const PATIENCE: Duration = Duration::from_secs(20);
        self.runtime().block_on(async { drop(timeout(PATIENCE, work).await) });
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        // A lookup of a name cannot be stopped, and is not worth waiting for.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
