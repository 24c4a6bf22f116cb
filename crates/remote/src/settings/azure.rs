//! Azure's connection strings, which `object_store` does not read.

use super::layer::{Layer, Settings};
use crate::url::Provider;

pub fn resolve(layers: [Layer; 2]) -> Settings {
    let with_string = |mut layer: Layer| {
        let string = layer.take("connection_string").unwrap_or_default();
        [layer, connection(&string)]
    };
    Settings::of(layers.into_iter().flat_map(with_string))
}

fn connection(string: &str) -> Layer {
    let member = |wanted: &str| {
        let mut members = string.split(';').filter_map(|member| member.trim().split_once('='));
        members.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    };
    let usual_endpoint =
        member("AccountName").zip(member("EndpointSuffix")).map(|(account, end)| {
            format!(
                "{}://{account}.blob.{end}",
                member("DefaultEndpointsProtocol").unwrap_or("https")
            )
        });
    let settings = [
        ("account_name", member("AccountName")),
        ("account_key", member("AccountKey")),
        ("sas_token", member("SharedAccessSignature")),
        ("use_emulator", member("UseDevelopmentStorage")),
        ("endpoint", member("BlobEndpoint").or(usual_endpoint.as_deref())),
    ];
    let given = settings.into_iter().filter_map(|(name, value)| Some((name.into(), value?.into())));
    Layer::new(Provider::Azure, given)
}
