//! One version of an object, to be read at any position.

use std::fmt;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use curvefold_base::threads::lock;
use curvefold_base::{Error, InFile, Result};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use object_store::{ObjectMeta, ObjectStoreExt};

use crate::cache::{Part, Version};
use crate::network::AT_ONCE;
use crate::place::Place;

/// An object, and some of its ranges.
pub type Stored<'a> = (&'a Object, Vec<Range<u64>>);

#[derive(Clone)]
pub struct Object(Arc<Inner>);

struct Inner {
    place: Place,
    version: Arc<Version>,
    has_ranges: bool,
    failure: OnceLock<Error>,
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name().fmt(f)
    }
}

impl Object {
    fn new(place: Place, meta: ObjectMeta, has_ranges: bool) -> Self {
        let version = Version::new(place.store().clone(), meta).into();
        Self(Inner { place, version, has_ranges, failure: OnceLock::new() }.into())
    }

    /// One that a table's log lists with this size. Such a file is never replaced.
    pub fn immutable(place: Place, size: u64) -> Self {
        let (location, last_modified) = (place.key.clone(), Default::default());
        Self::new(
            place,
            ObjectMeta { location, last_modified, size, e_tag: None, version: None },
            true,
        )
    }

    /// The object at each place, if there is one.
    pub fn find(places: &[Place]) -> Result<Vec<Option<Self>>> {
        let find = async |place: &Place| {
            if place.is_folder() {
                return Ok(None);
            }
            let found = place.meta().await.map_err(|failure| place.explain(&failure))?;
            Ok(found.map(|(meta, has_ranges)| Self::new(place.clone(), meta, has_ranges)))
        };
        let Some(first) = places.first() else { return Ok(Vec::new()) };
        first.shared.network.wait(stream::iter(places).map(find).buffered(AT_ONCE).try_collect())?
    }

    /// Those at any depth below a folder, ascending.
    pub fn list(folder: &Place) -> Result<Vec<Self>> {
        let object = |meta: ObjectMeta| Self::new(folder.at(meta.location.clone()), meta, true);
        Ok(folder.below(usize::MAX)?.into_iter().map(object).collect())
    }

    pub fn name(&self) -> &Path {
        &self.0.place.name
    }

    pub fn bytes(&self) -> u64 {
        self.0.version.meta.size
    }

    /// If not, its server gives only the whole, for [`copy_to`](Self::copy_to).
    pub fn has_ranges(&self) -> bool {
        self.0.has_ranges
    }

    pub fn copy_to(&self, out: &mut impl Write) -> Result<()> {
        let Inner { place, version, .. } = &*self.0;
        let reply = place.wait(place.store().get(&place.key))?;
        if !version.is(&reply.meta) {
            return Err(Error::changed()).in_file(self.name());
        }
        let mut body = reply.into_stream();
        while let Some(bytes) = place.wait(body.try_next())? {
            out.write_all(&bytes)?;
        }
        Ok(())
    }

    /// Decoders pass on little of an error, so the whole of it is kept as the [`failure`](Self::failure).
    pub fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        self.read(buffer, position).in_file(self.name()).map_err(|error| {
            self.0.failure.get_or_init(|| error);
            io::Error::other("it could not be fetched")
        })
    }

    pub fn read_from(&self, position: u64) -> impl io::Read + Send + use<> {
        Reader(self.clone(), position)
    }

    fn read(&self, buffer: &mut [u8], position: u64) -> Result<usize> {
        let Inner { place, version, failure, .. } = &*self.0;
        if let Some(failure) = failure.get() {
            return Err(failure.clone());
        } else if buffer.is_empty() || position >= self.bytes() {
            return Ok(0);
        }
        let (wanted, network) = (position..position + buffer.len() as u64, &place.shared.network);
        let (start, mut fetch) = lock(&place.shared.cache).piece(version, wanted, network);
        let outcome = (&mut fetch).now_or_never().map_or_else(|| network.wait(fetch), Ok)?;
        let piece =
            outcome.map_err(|failure| place.explain(&failure))?.ok_or_else(Error::changed)?;
        let rest = piece.get((position - start) as usize..).unwrap_or_default();
        let count = rest.len().min(buffer.len());
        buffer[..count].copy_from_slice(&rest[..count]);
        // A body that ends early must not pass for the end of the object.
        if count == 0 { Err(Error::changed()) } else { Ok(count) }
    }

    pub fn failure(&self) -> Option<&Error> {
        self.0.failure.get()
    }
}

struct Reader(Object, u64);

impl io::Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}

/// Tells of a pass that is to start. Each part is ranges that are read side by side, and the parts
/// are read in turn.
pub fn read_ahead<'a>(parts: impl IntoIterator<Item = Stored<'a>>) {
    let mut parts = parts.into_iter().peekable();
    if let Some(&(first, _)) = parts.peek() {
        let parts = parts.map(within_object).collect();
        lock(&first.0.place.shared.cache).plan(parts);
    }
}

/// The same for `readers` that each take the first task that is left, and read its parts in turn.
pub fn read_tasks_ahead(tasks: Vec<Vec<Stored>>, readers: usize) {
    if let Some(&(first, _)) = tasks.iter().flatten().next() {
        let tasks = tasks.into_iter().map(|parts| parts.into_iter().map(within_object).collect());
        lock(&first.0.place.shared.cache).plan_tasks(tasks, readers);
    }
}

/// A damaged footer may state anything.
fn within_object((object, mut ranges): Stored) -> Part {
    ranges.iter_mut().for_each(|range| range.end = range.end.min(object.bytes()));
    ranges.retain(|range| !range.is_empty());
    (object.0.version.clone(), ranges)
}

pub fn check_unchanged(objects: &[&Object]) -> Result<()> {
    let check = async |object: &&Object| {
        let Inner { place, version, .. } = &*object.0;
        match place.meta().await.map_err(|failure| place.explain(&failure))? {
            Some((now, _)) if version.is(&now) => Ok(()),
            _ => Err(Error::changed()).in_file(object.name()),
        }
    };
    let Some(first) = objects.first() else { return Ok(()) };
    let checks = stream::iter(objects).map(check).buffered(AT_ONCE);
    first.0.place.shared.network.wait(checks.try_collect())?
}
