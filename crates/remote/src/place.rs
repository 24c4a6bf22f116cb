//! A name in a store, which may be an object's, a folder's or not in use.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use curvefold_base::{Error, InFile, Kind, Result, message};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::path::Path as Key;
use object_store::{GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode};

use crate::client::Client;
use crate::failure::{Failure, lacks_bucket, status};
use crate::network::AT_ONCE;
use crate::shared::Shared;
use crate::url::Provider;

#[derive(Clone)]
pub struct Place {
    /// Its URL, without secrets.
    pub name: PathBuf,
    pub(crate) key: Key,
    pub(crate) client: Arc<Client>,
    pub(crate) shared: Arc<Shared>,
}

impl Place {
    /// Whether it is on a web server, which lists no folders.
    pub fn is_on_the_web(&self) -> bool {
        self.client.explainer.provider == Provider::Web
    }

    /// Whether the URL itself says so: it ends in `/`, or has only a bucket.
    pub fn is_folder(&self) -> bool {
        !self.is_on_the_web() && (self.key.is_root() || self.name.to_string_lossy().ends_with('/'))
    }

    pub fn join(&self, below: &Path) -> Result<Self> {
        let below = Vec::from_iter(below.iter().map(|name| name.to_string_lossy())).join("/");
        Ok(self.at(Key::parse(format!("{}/{below}", self.key)).in_file(&self.name)?))
    }

    /// `None` for a bucket.
    pub fn parent(&self) -> Option<Self> {
        self.key.parent().map(|key| self.at(key))
    }

    /// Itself, or the nearest folder above it whose name fails the test.
    pub fn up_from(&self, test: impl Fn(&std::ffi::OsStr) -> bool) -> Self {
        let is_inner = self.key.filename().is_some_and(|name| test(name.as_ref()));
        self.parent().filter(|_| is_inner).map_or_else(|| self.clone(), |above| above.up_from(test))
    }

    /// Another key of the same bucket.
    pub(crate) fn at(&self, key: Key) -> Self {
        let name = self.name.to_string_lossy();
        let bucket = Vec::from_iter(name.splitn(4, '/').take(3)).join("/");
        Self { name: format!("{bucket}/{key}").into(), key, ..self.clone() }
    }

    pub(crate) fn store(&self) -> &Arc<dyn ObjectStore> {
        &self.client.store
    }

    pub(crate) fn explain(&self, failure: &Failure) -> Error {
        Error { file: Some(self.name.clone()), ..self.client.explainer.explain(failure) }
    }

    pub(crate) fn wait<T>(&self, request: impl Future<Output = Result<T, Failure>>) -> Result<T> {
        self.shared.network.wait(request)?.map_err(|failure| self.explain(&failure))
    }

    pub fn not_found(&self) -> Error {
        let remedy = match self.key.as_ref().contains('*') {
            true => "curvefold does not expand *, so name the objects or their folder",
            false => "check the URL",
        };
        let missing = message!("there is no such object or folder; {remedy}");
        Error {
            file: Some(self.name.clone()),
            ..Error::new(Kind::Io(ErrorKind::NotFound, None), missing)
        }
    }

    /// It asks for a byte, as a signed URL allows no HEAD, and a HEAD's failure has no cause in it.
    pub(crate) async fn meta(&self) -> Result<Option<(ObjectMeta, bool)>, Failure> {
        let first_byte = GetOptions::new().with_range(Some(0..1));
        let (store, key) = (self.store(), &self.key);
        match store.get_opts(key, first_byte).await {
            Ok(reply) => Ok(Some((reply.meta, true))),
            Err(missing @ Failure::NotFound { .. }) if !lacks_bucket(&missing) => Ok(None),
            Err(empty) if status(&empty) == Some(416) => Ok(Some((store.head(key).await?, true))),
            Err(Failure::NotSupported { .. }) => Ok(Some((store.get(key).await?.meta, false))),
            Err(failure) => Err(failure),
        }
    }

    pub fn exists(&self) -> Result<bool> {
        Ok(self.wait(self.meta())?.is_some())
    }

    /// Up to `most` of the objects at any depth below it, ascending.
    pub(crate) fn below(&self, most: usize) -> Result<Vec<ObjectMeta>> {
        // Some tools mark a folder with an empty object of its name.
        let all = self.store().list(Some(&self.key));
        let all = all.try_filter(|meta| std::future::ready(meta.location != self.key));
        let mut found: Vec<_> = self.wait(all.take(most).try_collect())?;
        found.sort_unstable_by(|a, b| a.location.cmp(&b.location));
        Ok(found)
    }

    /// The URLs of the first few objects below it.
    pub fn first_names(&self, most: usize) -> Result<Vec<PathBuf>> {
        Ok(self.below(most)?.into_iter().map(|meta| self.at(meta.location).name).collect())
    }

    /// The URL and size of each object in its folder, or below that, whose key comes after its own.
    pub fn siblings_after(&self) -> Result<Vec<(PathBuf, u64)>> {
        let folder = if self.is_folder() { Some(self.key.clone()) } else { self.key.parent() };
        let all = self.store().list_with_offset(folder.as_ref(), &self.key);
        self.wait(all.map_ok(|meta| (self.at(meta.location).name, meta.size)).try_collect())
    }

    /// All of a small object, if there is one.
    pub fn get(&self) -> Result<Option<Vec<u8>>> {
        self.wait(async {
            match self.store().get(&self.key).await {
                Err(missing @ Failure::NotFound { .. }) if !lacks_bucket(&missing) => Ok(None),
                reply => Ok(Some(reply?.bytes().await?.into())),
            }
        })
    }

    /// Writes an object in one request. Gives false if it may replace none and another is there.
    pub fn put(&self, bytes: Vec<u8>, may_replace: bool) -> Result<bool> {
        let mode = if may_replace { PutMode::Overwrite } else { PutMode::Create };
        let bytes = Bytes::from(bytes);
        let request = self.store().put_opts(&self.key, bytes.clone().into(), mode.into());
        match self.shared.network.see_through(request) {
            // After a lost reply the request is sent again, and then meets its own object.
            Err(Failure::AlreadyExists { .. }) => {
                let is_as_long = self
                    .wait(self.meta())?
                    .is_some_and(|(meta, _)| meta.size == bytes.len() as u64);
                Ok(is_as_long && self.get()?.is_some_and(|there| there == bytes))
            }
            outcome => outcome.map(|_| true).map_err(|failure| self.explain(&failure)),
        }
    }

    /// As far as the store lets it.
    pub fn try_to_delete(places: &[Self]) {
        let requests = stream::iter(places).map(|place| place.store().delete(&place.key));
        if let Some(first) = places.first() {
            first.shared.network.attempt(requests.buffer_unordered(AT_ONCE).count());
        }
    }
}
