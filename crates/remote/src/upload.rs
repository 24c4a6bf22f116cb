//! An object that is sent in parts while it is written, and appears only when it is published.

use std::io::{self, Write};

use curvefold_base::{Error, Kind, Result, refusal};
use futures_util::future::{AbortHandle, Abortable, RemoteHandle};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use object_store::{MultipartUpload, ObjectStoreExt};
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::failure::Failure;
use crate::network::AT_ONCE;
use crate::place::Place;

/// Dropping it unpublished aborts it, so that the store keeps none of its parts.
pub struct Upload {
    pub place: Place,
    part: Vec<u8>,
    parts: usize,
    queue: Option<UnboundedSender<(Vec<u8>, OwnedSemaphorePermit)>>,
    sending: Option<(RemoteHandle<Sent>, AbortHandle)>,
    sent: Sent,
}

/// The upload, unless it could not be started or has ended; and what stopped its parts.
type Sent = (Option<Box<dyn MultipartUpload>>, Option<Failure>);

impl Upload {
    pub fn new(place: Place) -> Self {
        let (part, queue, sending, sent) = Default::default();
        Self { place, part, parts: 0, queue, sending, sent }
    }

    /// S3 takes 10,000 parts, and some of its likes only parts of one size. So they grow late.
    fn part_bytes(&self) -> usize {
        self.place.shared.room.part_bytes() << (self.parts.saturating_sub(4000) / 1000).min(8)
    }

    fn start(&mut self) {
        let (queue, mut parts) = unbounded_channel::<(Vec<u8>, _)>();
        let (store, key) = (self.place.store().clone(), self.place.key.clone());
        let (stop, stopped) = AbortHandle::new_pair();
        let sending = self.place.shared.network.spawn(async move {
            let mut upload = match store.put_multipart(&key).await {
                Ok(upload) => upload,
                Err(failure) => return (None, Some(failure)),
            };
            let requests = stream::poll_fn(|context| parts.poll_recv(context))
                .map(|(part, permit)| upload.put_part(part.into()).inspect(move |_| drop(permit)));
            let all = requests.buffer_unordered(AT_ONCE).try_collect::<()>();
            let failure = Abortable::new(all, stopped).await.ok().and_then(Result::err);
            (Some(upload), failure)
        });
        (self.queue, self.sending) = (Some(queue), Some((sending, stop)));
    }

    fn send_part(&mut self) -> Result<()> {
        if self.parts == 0 {
            self.start();
        }
        let shared = &self.place.shared;
        let permit = shared.network.wait(shared.parts.clone().acquire_owned())??;
        self.parts += 1;
        let part = (std::mem::take(&mut self.part), permit);
        match self.queue.as_ref().is_some_and(|queue| queue.send(part).is_ok()) {
            true => Ok(()),
            false => self.await_parts().and(Err(refusal!("the upload has ended"))),
        }
    }

    /// Sends the rest in the background. Nothing more can be written, and nothing shows yet.
    pub fn close(&mut self) -> Result<()> {
        if self.parts == 0 || !self.part.is_empty() {
            self.send_part()?;
        }
        self.queue = None;
        Ok(())
    }

    /// Tells of a failure so far, without waiting.
    pub fn check(&mut self) -> Result<()> {
        if let Some(sent) = self.sending.as_mut().and_then(|(sending, _)| sending.now_or_never()) {
            (self.sent, self.sending) = (sent, None);
        }
        self.sent.1.as_ref().map_or(Ok(()), |failure| Err(self.place.explain(failure)))
    }

    pub fn await_parts(&mut self) -> Result<()> {
        if let Some((sending, _)) = &mut self.sending {
            self.sent = self.place.shared.network.wait(sending)?;
            self.sending = None;
        }
        self.check()
    }

    /// Gives false if it may replace no object and one is there. `last_check` runs once the parts
    /// have arrived, so that little can happen after it.
    pub fn publish(
        mut self,
        may_replace: bool,
        last_check: impl FnOnce() -> Result<()>,
    ) -> Result<bool> {
        if self.parts == 0 {
            return last_check()
                .and_then(|()| self.place.put(std::mem::take(&mut self.part), may_replace));
        }
        self.close().and_then(|()| self.await_parts()).and_then(|()| last_check())?;
        if !may_replace && self.place.exists()? {
            return Ok(false);
        }
        Self::publish_all(std::slice::from_mut(&mut self)).map(|()| true)
    }

    /// Their parts must have arrived. After a failure, any of them may have appeared.
    pub fn publish_all(uploads: &mut [Self]) -> Result<()> {
        let Some(shared) = uploads.first().map(|first| first.place.shared.clone()) else {
            return Ok(());
        };
        let complete = async |upload: &mut Self| {
            let parts = upload.sent.0.as_mut().expect("its parts have arrived");
            parts.complete().await.map_err(|failure| upload.place.explain(&failure))?;
            upload.sent.0 = None;
            Ok(())
        };
        // All are seen to their end, so that none appears after the clearing up.
        let outcomes = stream::iter(uploads).map(complete).buffer_unordered(AT_ONCE);
        shared.network.see_through(outcomes.collect::<Vec<_>>()).into_iter().collect()
    }

    pub fn abort_all(uploads: &mut [Self]) {
        let Some(shared) = uploads.first().map(|first| first.place.shared.clone()) else { return };
        let abort = |upload: &mut Self| {
            let (sending, parts) = (upload.sending.take(), upload.sent.0.take());
            sending.iter().for_each(|(_, stop)| stop.abort());
            async move {
                let parts = if let Some((sending, _)) = sending { sending.await.0 } else { parts };
                parts?.abort().await.ok()
            }
        };
        let requests = Vec::from_iter(uploads.iter_mut().map(abort));
        shared.network.attempt(stream::iter(requests).buffer_unordered(AT_ONCE).count());
    }

    /// No remedy for a failed write names a setting.
    fn cannot_write(&self, error: &Error) -> io::Error {
        let kind = if let Kind::Io(kind, _) = error.kind { kind } else { io::ErrorKind::Other };
        let cause = error.message.spelt(|_| String::new());
        io::Error::new(kind, format!("cannot write {}: {cause}", self.place.name.display()))
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.part.len() == self.part_bytes() {
            self.send_part().map_err(|error| self.cannot_write(&error))?;
        }
        let room = self.part_bytes() - self.part.len();
        let taken = &bytes[..bytes.len().min(room)];
        self.part.reserve_exact(room);
        self.part.extend_from_slice(taken);
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        Self::abort_all(std::slice::from_mut(self));
    }
}
