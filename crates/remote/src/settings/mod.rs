//! Endpoints and credentials, as a function of the environment and the options. It makes no request.

mod aws;
mod azure;
mod layer;
#[cfg(test)]
mod tests;

use curvefold_base::{Result, Setting, usage};

pub use self::layer::Settings;
use self::layer::{Environment, Layer, canonical};
use crate::url::Provider;

/// It has no `Debug`, as it holds secrets.
#[derive(Clone, Default)]
pub struct StoreOptions {
    /// Whether inputs are read without credentials.
    pub anonymous: bool,
    /// By the names that `object_store` gives them. They come before the environment's.
    pub settings: Vec<(String, String)>,
    /// Those that a table's catalog gave, which come between the two.
    pub of_table: Vec<(String, String)>,
}

impl StoreOptions {
    pub fn is_known(name: &str) -> bool {
        [Provider::S3, Provider::Gcs, Provider::Azure]
            .iter()
            .any(|&any| canonical(any, name).is_some())
    }
}

pub fn resolve(
    provider: Provider,
    StoreOptions { settings: options, of_table, .. }: &StoreOptions,
    environment: &Environment,
    anonymous: bool,
) -> Result<Settings> {
    if let Some(name) =
        options.iter().map(|(name, _)| name).find(|name| !StoreOptions::is_known(name))
    {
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
    let stated = Layer::of([options, of_table].map(|pairs| Layer::new(provider, pairs.clone())));
    let mut layers = [stated, Layer::new(provider, own)];
    if anonymous {
        layers[0].set("skip_signature", "true");
    }
    match provider {
        Provider::S3 => aws::resolve(layers, environment),
        Provider::Azure => Ok(azure::resolve(layers)),
        _ => Ok(Settings::of(layers)),
    }?
    .checked()
}
