//! Lets a caller follow a sort or a score, and stop it.

use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::threads::lock;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stage {
    #[default]
    Sampling,
    Reading,
    Writing,
}

type Listener = Box<dyn Fn(Stage, u64, u64) + Send + Sync>;

#[derive(Default)]
pub struct Watch {
    cancelled: Arc<AtomicBool>,
    listener: Option<Listener>,
    /// The stage, its rows done, and its rows in all.
    progress: Mutex<(Stage, u64, u64)>,
}

impl Watch {
    /// `listener` hears of the stage, its rows done and its rows in all, from any thread.
    pub fn with_listener(listener: impl Fn(Stage, u64, u64) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..Self::default() }
    }

    /// Makes the work end soon with [`Error::Interrupted`], leaving nothing behind.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Setting this flag does what [`cancel`](Self::cancel) does, and is safe in a signal handler.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.cancelled.clone()
    }

    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn start(&self, stage: Stage, rows: u64) {
        *lock(&self.progress) = (stage, 0, rows);
    }

    pub(crate) fn advance(&self, rows: u64) -> Result<()> {
        if let Some(listener) = &self.listener {
            let (stage, done, total) = &mut *lock(&self.progress);
            *done += rows;
            listener(*stage, *done, *total);
        }
        self.check()
    }
}
