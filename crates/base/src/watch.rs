//! Lets a caller follow a job, hear its remarks, and stop it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::error::{Error, Kind, Result};
use crate::message;
use crate::message::Message;
use crate::threads::lock;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stage {
    /// Reading footers, or finding the types of CSV. It counts bytes, and the others rows.
    #[default]
    Opening,
    /// Reading the columns whose types depend on their values.
    Typing,
    Sampling,
    Reading,
    Writing,
}

/// What a job says besides its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    /// How the input was read, where that was not the usual way.
    Note,
    /// What the user may not have meant.
    Warning,
}

type Listener = Box<dyn Fn(Stage, u64, u64) + Send + Sync>;

#[derive(Default)]
pub struct Watch {
    cancelled: Arc<AtomicBool>,
    listener: Option<Listener>,
    /// The stage, how much of it is done, and how much there is.
    progress: Mutex<(Stage, u64, u64)>,
    remarks: Arc<Mutex<Vec<(Remark, Message)>>>,
}

impl Watch {
    /// `listener` hears of the stage, how much is done and how much there is, from any thread.
    pub fn with_listener(listener: impl Fn(Stage, u64, u64) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..Self::default() }
    }

    /// For work beside other work: it shares the remarks and the cancelling, and tells no progress.
    pub fn without_progress(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), remarks: self.remarks.clone(), ..Self::default() }
    }

    /// Makes the work end soon with [`Kind::Interrupted`], leaving nothing behind.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Setting this flag does what [`cancel`](Self::cancel) does, and is safe in a signal handler.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.cancelled.clone()
    }

    pub fn check(&self) -> Result<()> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new(Kind::Interrupted, message!("interrupted"))),
            false => Ok(()),
        }
    }

    pub fn start(&self, stage: Stage, total: u64) {
        *lock(&self.progress) = (stage, 0, total);
    }

    pub fn advance(&self, more: u64) -> Result<()> {
        if let Some(listener) = &self.listener {
            let (stage, done, total) = &mut *lock(&self.progress);
            *done += more;
            listener(*stage, *done, *total);
        }
        self.check()
    }

    pub fn note(&self, note: Message) {
        self.remark((Remark::Note, note));
    }

    pub fn warn(&self, warning: Message) {
        self.remark((Remark::Warning, warning));
    }

    /// Thousands of files may each have the same thing to say, so only the first notes are kept.
    fn remark(&self, mut remark: (Remark, Message)) {
        const MOST_NOTES: usize = 30;
        let mut remarks = lock(&self.remarks);
        if remark.0 == Remark::Note && remarks.len() >= MOST_NOTES && !remarks.contains(&remark) {
            remark.1 = message!("further notes are left out");
        }
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }

    pub fn remarks(&self) -> Vec<(Remark, Message)> {
        lock(&self.remarks).clone()
    }
}
