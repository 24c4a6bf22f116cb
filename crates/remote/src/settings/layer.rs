//! Settings from one source, and how those of several sources combine.

use std::collections::BTreeMap;

use curvefold_base::{Result, usage};
use object_store::ClientConfigKey;
use object_store::aws::AmazonS3ConfigKey;
use object_store::azure::AzureConfigKey;
use object_store::gcp::GoogleConfigKey;
use reqwest::Url;

use crate::url::Provider;

pub type Environment = BTreeMap<String, String>;

/// The one name of a setting, of the many that it may be given by.
pub fn canonical(provider: Provider, name: &str) -> Option<String> {
    fn known<K: std::str::FromStr + AsRef<str>>(name: &str) -> Option<String> {
        name.parse::<K>().ok().map(|key| key.as_ref().into())
    }
    let name = name.to_lowercase();
    match (provider, &*name) {
        (_, "max_retries") => Some(name),
        (Provider::S3, "aws_profile" | "profile") => Some("aws_profile".into()),
        (Provider::S3, "aws_ec2_metadata_disabled") => Some(name),
        (Provider::S3, "aws_ec2_metadata_service_endpoint") => {
            canonical(provider, "metadata_endpoint")
        }
        (Provider::S3, _) => known::<AmazonS3ConfigKey>(&name),
        (Provider::Azure, "azure_storage_connection_string" | "connection_string") => {
            Some("connection_string".into())
        }
        (Provider::Azure, "azure_storage_account") => canonical(provider, "account_name"),
        (Provider::Azure, "azure_storage_key") => canonical(provider, "account_key"),
        (Provider::Azure, _) => known::<AzureConfigKey>(&name),
        (Provider::Gcs, _) => known::<GoogleConfigKey>(&name),
        (Provider::Web, _) => known::<ClientConfigKey>(&name),
    }
}

fn is_credential(name: &str) -> bool {
    const PARTS: [&str; 9] = [
        "access_key",
        "account_key",
        "client_",
        "credentials",
        "role_",
        "sas_",
        "secret",
        "service_account",
        "token",
    ];
    PARTS.iter().any(|part| name.contains(part))
}

pub struct Layer {
    provider: Provider,
    values: BTreeMap<String, String>,
}

/// All the sources together.
pub type Settings = Layer;

impl Layer {
    /// Other providers' settings and empty values are left out.
    pub fn new(provider: Provider, pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut layer = Self { provider, values: BTreeMap::new() };
        pairs.into_iter().for_each(|(name, value)| layer.set(&name, &value));
        // The library prefers these two settings, which must not let a later source win.
        for (from, to) in [("aws_endpoint_url_s3", "endpoint"), ("aws_default_region", "region")] {
            if let Some(value) = layer.take(from)
                && (to == "endpoint" || layer.get(to).is_none())
            {
                layer.set(to, &value);
            }
        }
        layer
    }

    /// The first source wins. Credentials all come from one, as a key and a token belong together.
    pub fn of(layers: impl IntoIterator<Item = Self>) -> Self {
        let combined = layers.into_iter().reduce(|mut first, later| {
            let has_credentials = first.has_credentials();
            for (name, value) in later.values {
                if !(has_credentials && is_credential(&name)) {
                    first.values.entry(name).or_insert(value);
                }
            }
            first
        });
        combined.expect("there is a source")
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(&canonical(self.provider, name)?).map(String::as_str)
    }

    pub fn is_on(&self, name: &str) -> bool {
        let on = ["true", "1", "on", "yes", "y"];
        self.get(name).is_some_and(|value| on.contains(&&*value.to_lowercase()))
    }

    pub fn set(&mut self, name: &str, value: &str) {
        // A file of secrets may leave a line end behind.
        let value = value.trim();
        let name = canonical(self.provider, name).filter(|_| !value.is_empty());
        self.values.extend(name.map(|name| (name, value.into())));
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.values.remove(&canonical(self.provider, name)?)
    }

    pub fn has_credentials(&self) -> bool {
        self.values.keys().any(|name| is_credential(name))
    }

    /// The library would panic at these.
    pub fn checked(self) -> Result<Self> {
        for (name, value) in &self.values {
            let is_url =
                |text: &str| Url::parse(text).is_ok_and(|url| url.scheme().starts_with("http"));
            let (name, is_word) =
                (name.to_uppercase(), value.bytes().all(|c| c.is_ascii_graphic()));
            if (name.ends_with("_ENDPOINT") && !name.contains("_USE_")
                || name.ends_with("BASE_URL"))
                && !(is_word && is_url(value))
            {
                return Err(usage!(
                    "the store's endpoint must be a URL that starts with https:// or http://"
                ));
            } else if !is_word
                && ["REGION", "KEY_ID", "TOKEN", "ACCOUNT_NAME"]
                    .iter()
                    .any(|end| name.ends_with(end))
            {
                return Err(usage!("{name} has a space or a special character in it"));
            }
        }
        Ok(self)
    }

    /// By the library's type of key.
    pub fn parsed<K: std::str::FromStr>(&self) -> impl Iterator<Item = (K, &str)> {
        self.values.iter().filter_map(|(name, value)| Some((name.parse().ok()?, &**value)))
    }

    /// The values that no message may show.
    pub fn secrets(&self) -> Vec<String> {
        let is_secret = |name: &str| {
            ["key", "secret", "token"].iter().any(|part| name.contains(part))
                && !name.ends_with("_file")
        };
        self.values.iter().filter(|(name, _)| is_secret(name)).map(|(_, one)| one.clone()).collect()
    }
}
