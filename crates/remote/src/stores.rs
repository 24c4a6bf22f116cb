//! A job's way to the stores. It starts no thread until it meets a URL.

use std::path::Path;
use std::sync::{Arc, Mutex};

use curvefold_base::threads::lock;
use curvefold_base::{InFile, Result, Watch, usage};

use crate::client::{Client, WebConnector};
use crate::failure::Access;
use crate::place::Place;
use crate::settings::{StoreOptions, resolve};
use crate::shared::{Room, Shared};
use crate::url::{Provider, Url, shown};

#[derive(Clone)]
pub struct Stores {
    options: StoreOptions,
    room: Room,
    threads: usize,
    watch: Arc<Watch>,
    web: WebConnector,
    started: Arc<Mutex<Started>>,
}

#[derive(Default)]
struct Started {
    shared: Option<Arc<Shared>>,
    clients: Vec<(String, Access, Arc<Client>)>,
}

/// For a job that meets no URL.
impl Default for Stores {
    fn default() -> Self {
        Self::new(&StoreOptions::default(), Room::within(0), 1, &Watch::default())
    }
}

impl Stores {
    pub fn new(options: &StoreOptions, room: Room, threads: usize, watch: &Watch) -> Self {
        let (options, watch) = (options.clone(), watch.without_progress().into());
        let (web, started) = Default::default();
        Self { options, room, threads, watch, web, started }
    }

    pub fn to_read(&self, url: &Path) -> Result<Place> {
        self.place(url, Access::Read).in_file(&shown(url))
    }

    pub fn to_write(&self, url: &Path) -> Result<Place> {
        self.place(url, Access::Write).in_file(&shown(url))
    }

    fn place(&self, path: &Path, access: Access) -> Result<Place> {
        let url = Url::parse(path)?;
        if url.provider == Provider::Web && access == Access::Write {
            return Err(usage!(
                "it can only be read; write to s3://, gs://, az:// or a local path"
            ));
        }
        let Started { shared, clients } = &mut *lock(&self.started);
        let shared = match shared {
            Some(shared) => shared,
            none => {
                let watch = self.watch.without_progress();
                none.insert(Shared::start(self.room, self.threads, watch)?.into())
            }
        };
        let known = clients.iter().find(|(root, own, _)| *root == url.root && *own == access);
        let client = match known {
            Some((.., client)) => client.clone(),
            None => {
                let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
                    Some((name.into_string().ok()?, value.into_string().ok()?))
                };
                let environment = std::env::vars_os().filter_map(text).collect();
                let anonymous = self.options.anonymous && access == Access::Read;
                let settings = resolve(url.provider, &self.options, &environment, anonymous)?;
                let client = Client::connect(&url, &settings, access, &self.web, &shared.network)?;
                clients.push((url.root, access, client.into()));
                clients[clients.len() - 1].2.clone()
            }
        };
        Ok(Place { name: shown(path), key: url.key, client, shared: shared.clone() })
    }
}
