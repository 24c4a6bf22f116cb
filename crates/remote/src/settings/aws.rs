//! What the AWS tools read and `object_store` does not: profiles, and the ban on instance metadata.

use std::io;
use std::path::{Path, PathBuf};

use curvefold_base::{Error, InFile, Kind, Result, message, refusal};
use ini::{Ini, ParseOption};

use super::layer::{Environment, Layer, Settings};
use crate::failure::no_credentials;
use crate::url::Provider;

type Profile = Vec<(String, String)>;

/// Credentials come from the options, a profile that those name, the environment, `AWS_PROFILE` or
/// the default profile, and last from the machine's role.
pub fn resolve([options, variables]: [Layer; 2], environment: &Environment) -> Result<Settings> {
    let (stated, is_anonymous) = (
        options.get("profile").is_some(),
        [&options, &variables].iter().any(|layer| layer.is_on("skip_signature")),
    );
    let name = options.get("profile").or(variables.get("profile")).map(str::to_owned);
    let needs_keys =
        !(is_anonymous || options.has_credentials() || !stated && variables.has_credentials());
    let profile = match (read_profile(name.as_deref().unwrap_or("default"), environment), &name) {
        (Ok(None), Some(name)) if needs_keys => {
            return Err(refusal!("the AWS credentials and config files have no profile {name:?}"));
        }
        (Err(error), _) if needs_keys => return Err(error),
        (profile, _) => profile.ok().flatten().unwrap_or_default(),
    };
    let is_indirect = |key: &&String| {
        key.starts_with("sso_") || ["role_arn", "credential_process"].contains(&key.as_str())
    };
    if let Some(key) = profile.iter().map(|(key, _)| key).find(is_indirect).filter(|_| needs_keys) {
        let name = name.as_deref().unwrap_or("default");
        return Err(refusal!(
            "the AWS profile {name:?} gets its keys through {key}, which only the AWS tools can \
             do; put the keys in the environment with `aws configure export-credentials`"
        ));
    }
    const READ: [&str; 5] = [
        "aws_access_key_id",
        "aws_secret_access_key",
        "aws_session_token",
        "region",
        "endpoint_url",
    ];
    let profile = profile.into_iter().filter(|(key, _)| READ.contains(&key.as_str()));
    let profile = Layer::new(Provider::S3, profile);
    let settings = Settings::of(if stated {
        [options, profile, variables]
    } else {
        [options, variables, profile]
    });
    if !is_anonymous && asks_the_machine(&settings) && settings.is_on("aws_ec2_metadata_disabled") {
        let kind = Kind::Io(io::ErrorKind::PermissionDenied, None);
        return Err(Error::new(kind, message!(no_credentials(Provider::S3))));
    }
    Ok(settings)
}

/// Whether the library would turn to the instance metadata service.
fn asks_the_machine(settings: &Settings) -> bool {
    const SOURCES: [&[&str]; 5] = [
        &["access_key_id"],
        &["secret_access_key"],
        &["web_identity_token_file", "role_arn"],
        &["container_credentials_relative_uri"],
        &["container_credentials_full_uri", "container_authorization_token_file"],
    ];
    !SOURCES.iter().any(|source| source.iter().all(|name| settings.get(name).is_some()))
}

/// Its entries in the config file, and then those in the credentials file, which win.
fn read_profile(name: &str, environment: &Environment) -> Result<Option<Profile>> {
    let home = environment.get("HOME").or(environment.get("USERPROFILE"));
    let path = |variable: &str, file: &str| match environment.get(variable) {
        Some(path) => Some(PathBuf::from(path)),
        None => Some(Path::new(home?).join(".aws").join(file)),
    };
    let in_config = if name == "default" { name.into() } else { format!("profile {name}") };
    let mut profile = None::<Profile>;
    for (path, section) in [
        (path("AWS_CONFIG_FILE", "config"), &*in_config),
        (path("AWS_SHARED_CREDENTIALS_FILE", "credentials"), name),
    ] {
        let Some(path) = path.filter(|path| path.is_file()) else { continue };
        let as_typed = ParseOption { enabled_escape: false, ..ParseOption::default() };
        let file = Ini::load_from_file_opt(&path, as_typed).in_file(&path)?;
        for entries in file.section_all(Some(section)) {
            let entries = entries.iter().map(|(key, value)| (key.to_lowercase(), value.into()));
            profile.get_or_insert_default().extend(entries);
        }
    }
    Ok(profile)
}
