//! Endpoints and credentials, as a function of the environment and the options. It makes no request.

mod aws;
mod azure;
mod layer;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use curvefold_base::{Result, Setting, usage};

pub use self::layer::Settings;
use self::layer::{Layer, canonical};
use crate::url::Provider;

pub type Environment = BTreeMap<String, String>;

/// It has no `Debug`, as it holds secrets.
#[derive(Clone, Default)]
pub struct StoreOptions {
    /// Whether inputs are read without credentials.
    pub anonymous: bool,
    /// By the names that `object_store` gives them. They come before the environment's.
    pub settings: Vec<(String, String)>,
}

pub fn resolve(
    provider: Provider,
    options: &[(String, String)],
    environment: &Environment,
    anonymous: bool,
) -> Result<Settings> {
    const PROVIDERS: [Provider; 3] = [Provider::S3, Provider::Gcs, Provider::Azure];
    let is_unknown = |name: &&String| PROVIDERS.iter().all(|&any| canonical(any, name).is_none());
    if let Some(name) = options.iter().map(|(name, _)| name).find(is_unknown) {
        return Err(usage!(Setting::STORAGE_OPTIONS, " has {name:?}, which no store knows"));
    }
    let prefix = match provider {
        Provider::S3 => "AWS_",
        Provider::Gcs => "GOOGLE_",
        Provider::Azure => "AZURE_",
        Provider::Web => return Ok(Settings::of([Layer::new(provider, options.to_vec())])),
    };
    let own = environment.iter().filter(|(name, _)| name.starts_with(prefix));
    let own = own.map(|(name, value)| (name.clone(), value.clone()));
    let mut layers = [Layer::new(provider, options.to_vec()), Layer::new(provider, own)];
    if anonymous {
        layers[0].set("skip_signature", "true");
    }
    match provider {
        Provider::S3 => aws::resolve(layers, environment),
        Provider::Azure => Ok(azure::resolve(layers)),
        _ => Ok(Settings::of(layers)),
    }
}
