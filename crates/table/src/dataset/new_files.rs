//! Data files that no version of the table has yet. No reader looks at them until one does.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Mutex;

use curvefold_base::threads::lock;
use curvefold_base::{InFile, Result};
use curvefold_remote::{Place, Stores, Upload, is_url};

use super::commit::Output;
use super::uploads::Latest;
use crate::store::paths::parent;
use crate::store::{NamedFile, sync_folder};

/// Dropping them deletes them, unless they are to be kept.
#[derive(Default)]
pub struct NewFiles {
    paths: Mutex<Vec<PathBuf>>,
    uploads: Mutex<Vec<Upload>>,
    places: Vec<Place>,
}

impl NewFiles {
    pub fn create(&self, path: PathBuf, stores: &Stores) -> Result<Output<'_>> {
        if is_url(&path) {
            return Latest::start(&self.uploads, stores.to_write(&path)?);
        }
        let file = fs::create_dir_all(parent(&path))
            .and_then(|()| File::create_new(&path))
            .in_file(&path)?;
        lock(&self.paths).push(path.clone());
        Ok(Box::new(NamedFile { file, name: path }))
    }

    /// Makes them last, as they must before a commit names them.
    pub fn finish(&mut self) -> Result<()> {
        for path in &*lock(&self.paths) {
            let synced = File::options().write(true).open(path).and_then(|file| file.sync_all());
            synced.and_then(|()| sync_folder(parent(path))).in_file(path)?;
        }
        let mut uploads = lock(&self.uploads);
        Latest::await_all(&mut uploads)?;
        self.places = uploads.iter().map(|upload| upload.place.clone()).collect();
        Upload::publish_all(&mut uploads)
    }

    pub fn keep(mut self) {
        lock(&self.paths).clear();
        self.places.clear();
    }
}

impl Drop for NewFiles {
    fn drop(&mut self) {
        // What stays is in no version, and goes with the table's next vacuum.
        lock(&self.paths).iter().for_each(|path| drop(fs::remove_file(path)));
        Upload::abort_all(&mut lock(&self.uploads));
        Place::try_to_delete(&self.places);
    }
}
