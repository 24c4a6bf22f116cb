//! An object, or a folder of objects, as the output.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use curvefold_base::threads::lock;
use curvefold_base::{Error, InFile, Kind, Result, Watch, message};
use curvefold_remote::{Place, Upload};

use super::commit::{Commit, Output};
use super::folder::part_name;
use super::listing::Listing;
use super::{managed, unfinished};
use crate::format::Format;
use crate::store::already_exists;

/// It takes a single file.
pub struct ObjectCommit {
    upload: Mutex<Upload>,
    force: bool,
}

impl ObjectCommit {
    pub fn new(place: Place, force: bool) -> Result<Self> {
        let is_denied =
            |error: &Error| matches!(error.kind, Kind::Io(io::ErrorKind::PermissionDenied, _));
        match place.exists() {
            Ok(true) if !force => return Err(already_exists(&place.name)),
            Ok(true) => managed::refuse_replacing_object(&place)?,
            // The right to write may come without the right to read.
            Err(error) if !(force && is_denied(&error)) => return Err(error),
            _ => {}
        }
        Ok(Self { upload: Upload::new(place).into(), force })
    }
}

impl Write for &ObjectCommit {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.upload).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Commit for ObjectCommit {
    fn create(&self, _: &Path) -> Result<Output<'_>> {
        Ok(Box::new(self))
    }

    fn finish(self: Box<Self>, inputs: &Listing, watch: &Watch) -> Result<Vec<PathBuf>> {
        let upload = self.upload.into_inner()?;
        let name = upload.place.name.clone();
        match upload
            .publish(self.force, || watch.check().and_then(|()| inputs.check_unchanged()))?
        {
            true => Ok(vec![name]),
            false => Err(already_exists(&name)),
        }
    }
}

/// A store cannot swap folders, so this writes only where there is nothing. The files are sent as
/// they are made, and all appear at the end.
pub struct PrefixCommit {
    place: Place,
    format: Format,
    uploads: Mutex<Vec<Upload>>,
}

/// Writes to the last of the uploads.
pub(super) struct Latest<'a>(&'a Mutex<Vec<Upload>>);

impl<'a> Latest<'a> {
    /// The one before goes on in the background.
    pub fn start(all: &'a Mutex<Vec<Upload>>, place: Place) -> Result<Output<'a>> {
        let mut uploads = lock(all);
        uploads.last_mut().map(Upload::close).transpose()?;
        uploads.iter_mut().rev().take(64).try_for_each(Upload::check)?;
        uploads.push(Upload::new(place));
        Ok(Box::new(Self(all)))
    }

    pub fn await_all(uploads: &mut [Upload]) -> Result<()> {
        uploads.last_mut().map(Upload::close).transpose()?;
        uploads.iter_mut().try_for_each(Upload::await_parts)
    }
}

impl PrefixCommit {
    pub fn new(place: Place, format: Format) -> Result<Self> {
        let commit = Self { place, format, uploads: Mutex::default() };
        commit.check_empty(None).map(|()| commit)
    }

    fn check_empty(&self, but_for: Option<&Place>) -> Result<()> {
        let names = self.place.first_names(2)?;
        let other = names.iter().find(|&name| but_for.is_none_or(|ours| ours.name != *name));
        other.map_or(Ok(()), |other| self.occupied(other))
    }

    fn occupied(&self, by: &Path) -> Result<()> {
        let message = message!(
            "it already holds ",
            by.display(),
            ", and a folder in a store is written only where there is nothing; choose another, or \
             empty it"
        );
        Err(Error::new(Kind::Io(io::ErrorKind::AlreadyExists, None), message))
            .in_file(&self.place.name)
    }
}

impl Write for Latest<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(self.0).last_mut().expect("it was made with one").write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Commit for PrefixCommit {
    fn create(&self, partition: &Path) -> Result<Output<'_>> {
        let name = partition.join(part_name(self.format, lock(&self.uploads).len()));
        Latest::start(&self.uploads, self.place.join(&name)?)
    }

    fn finish(self: Box<Self>, inputs: &Listing, watch: &Watch) -> Result<Vec<PathBuf>> {
        let mut uploads = lock(&self.uploads);
        Latest::await_all(&mut uploads)?;
        watch.check().and_then(|()| inputs.check_unchanged())?;

        let success = self.place.join(Path::new("_SUCCESS"))?;
        let claim = [self.place.join(Path::new(unfinished::CLAIM))?];
        // Of two sorts into one folder, only one gets past this.
        if !claim[0].put(fastrand::u128(..).to_string().into(), false)? {
            self.occupied(&claim[0].name)?;
        }
        self.check_empty(Some(&claim[0])).inspect_err(|_| Place::try_to_delete(&claim))?;
        let files = Vec::from_iter(uploads.iter().map(|upload| upload.place.clone()));
        let published =
            Upload::publish_all(&mut uploads).inspect_err(|_| Place::try_to_delete(&files));
        Place::try_to_delete(&claim);
        published?;
        success.put(Vec::new(), true).inspect_err(|_| {
            Place::try_to_delete(std::slice::from_ref(&success));
            Place::try_to_delete(&files);
        })?;
        Ok(files.into_iter().map(|place| place.name).collect())
    }
}

impl Drop for PrefixCommit {
    fn drop(&mut self) {
        Upload::abort_all(&mut lock(&self.uploads));
    }
}
