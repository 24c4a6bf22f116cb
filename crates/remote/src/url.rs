//! The parts of a URL. As in the stores' own tools, a key is taken as typed, with no `%` decoded.

use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result, usage};
use object_store::path::Path as Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    S3,
    Gcs,
    Azure,
    Web,
}

pub struct Url {
    pub provider: Provider,
    /// The scheme and the bucket. On the web it is the whole URL, whose signature may cover all of it.
    pub root: String,
    pub key: Key,
}

fn split(path: &Path) -> Option<(&str, &str)> {
    let is_scheme = |text: &str| text.len() > 1 && text.bytes().all(|c| c.is_ascii_alphanumeric());
    path.to_str()?.split_once("://").filter(|(scheme, _)| is_scheme(scheme))
}

pub fn is_url(path: &Path) -> bool {
    split(path).is_some()
}

/// The same for every spelling of an object's or a folder's URL. It is no URL itself.
pub fn canonical(path: &Path) -> Option<PathBuf> {
    let (scheme, rest) = split(path)?;
    let (host, key) = rest.split_once('/').unwrap_or((rest, ""));
    let bucket = host.split('@').next()?;
    Some(format!("{:?}/{bucket}/{key}", provider(scheme)?).into())
}

/// The path, or the URL without its query and password, which may be secret.
pub fn shown(path: &Path) -> PathBuf {
    let Some((scheme, rest)) = split(path) else { return path.into() };
    let is_web = provider(scheme) == Some(Provider::Web);
    // A key may have a question mark too.
    let is_query = |text: &str| text.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
    let rest = match rest.split_once('?') {
        Some((before, query)) if is_web || is_query(query) => before,
        _ => rest,
    };
    // A secret key may hold a slash, and so its colon tells it from the name of an object.
    let host = rest.split('/').next().unwrap_or_default();
    let has_port = || host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let has_user = if host.contains('@') {
        is_web || host.contains(':')
    } else {
        host.contains(':') && !has_port()
    };
    let user_end = host.rfind('@').or(rest.find('@')).filter(|_| has_user);
    let rest = user_end.map_or(rest, |end| &rest[end + 1..]);
    format!("{scheme}://{rest}").into()
}

fn provider(scheme: &str) -> Option<Provider> {
    match &*scheme.to_lowercase() {
        "s3" | "s3a" => Some(Provider::S3),
        "gs" | "gcs" => Some(Provider::Gcs),
        "az" | "azure" | "abfs" | "abfss" => Some(Provider::Azure),
        "https" | "http" => Some(Provider::Web),
        _ => None,
    }
}

impl Url {
    pub fn parse(path: &Path) -> Result<Self> {
        Self::from_parts(path).in_file(&shown(path))
    }

    fn from_parts(path: &Path) -> Result<Self> {
        let (scheme, rest) = split(path).unwrap_or_default();
        let provider = provider(scheme).ok_or_else(|| {
            usage!(
                "give a plain local path, or a URL that starts with s3://, gs://, az:// or https://"
            )
        })?;
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        if provider == Provider::Web {
            return Ok(Self { provider, root: format!("{scheme}://{rest}"), key: Key::default() });
        } else if shown(path).as_os_str() != path.as_os_str() {
            return Err(usage!("a store's keys and settings go in the environment, not the URL"));
        } else if bucket.is_empty()
            || !bucket.bytes().all(|c| c.is_ascii_alphanumeric() || b"-._@".contains(&c))
        {
            return Err(usage!(
                "after :// comes a bucket's name, of letters, digits, dots and hyphens"
            ));
        }
        let scheme = if provider == Provider::Gcs { "gs".into() } else { scheme.to_lowercase() };
        let key = Key::parse(key).map_err(|cause| usage!("it cannot name an object: {cause}"))?;
        Ok(Self { provider, root: format!("{scheme}://{bucket}"), key })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_all_but_the_secrets() {
        for (typed, name) in [
            ("https://host/a.csv?X-Amz-Signature=abc", "https://host/a.csv"),
            ("https://me:abc@host:8080/a@b.csv?abc", "https://host:8080/a@b.csv"),
            ("https://me:a@bc@host/a@b.csv", "https://host/a@b.csv"),
            ("https://abc@host/a.csv", "https://host/a.csv"),
            ("https://host:8080/a@b.csv", "https://host:8080/a@b.csv"),
            ("s3://id:a/bc@bucket/a.csv", "s3://bucket/a.csv"),
            ("az://box/a.csv?sig=abc", "az://box/a.csv"),
            ("s3://bucket/why? 5%/k=v/a@b.csv", "s3://bucket/why? 5%/k=v/a@b.csv"),
            ("abfss://box@me.dfs.core.windows.net/a", "abfss://box@me.dfs.core.windows.net/a"),
            ("local/a?b=c", "local/a?b=c"),
        ] {
            assert_eq!(shown(Path::new(typed)).as_os_str(), name);
        }
    }
}
