//! The connection to one bucket, or to one URL on the web.

use std::io::ErrorKind;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use curvefold_base::{Error, Kind, Result, refusal};
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::client::{HttpClient, HttpConnector, ReqwestConnector};
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::http::HttpBuilder;
use object_store::{BackoffConfig, ClientOptions, CredentialProvider, ObjectStore, RetryConfig};

use crate::failure::{Access, Explainer, Failure, no_credentials};
use crate::network::Network;
use crate::settings::Settings;
use crate::url::{Provider, Url};

pub struct Client {
    pub store: Arc<dyn ObjectStore>,
    pub explainer: Explainer,
}

/// Lets all URLs on the web share their connections, and one copy of the system's certificates.
#[derive(Clone, Debug, Default)]
pub struct WebConnector(Arc<OnceLock<HttpClient>>);

impl HttpConnector for WebConnector {
    fn connect(&self, options: &ClientOptions) -> Result<HttpClient, Failure> {
        if let Some(client) = self.0.get() {
            return Ok(client.clone());
        }
        let client = ReqwestConnector::default().connect(options)?;
        Ok(self.0.get_or_init(|| client).clone())
    }
}

fn retries(max_retries: usize) -> RetryConfig {
    let backoff = BackoffConfig { max_backoff: Duration::from_secs(4), ..BackoffConfig::default() };
    RetryConfig { backoff, max_retries, retry_timeout: Duration::from_secs(600) }
}

impl Client {
    pub fn connect(
        url: &Url,
        settings: &Settings,
        access: Access,
        web: &WebConnector,
        network: &Network,
    ) -> Result<Self> {
        let most = settings.get("max_retries").and_then(|text| text.parse().ok()).unwrap_or(8);
        let (provider, is_anonymous) = (url.provider, settings.is_on("skip_signature"));
        let explainer = Explainer { provider, access, is_anonymous, secrets: settings.secrets() };
        let explain = |failure: Failure| match failure.to_string() {
            text if text.contains("Account must be specified") => {
                refusal!("the storage account is unknown; set AZURE_STORAGE_ACCOUNT_NAME")
            }
            text if text.contains("Access Key") => {
                refusal!("the account's key is not Base64; copy it again")
            }
            _ => explainer.explain(&failure),
        };
        // Plain HTTP is used only where the user's URL or endpoint says so. A slow link is no
        // fault, and so only silence times out.
        let options = ClientOptions::new()
            .with_allow_http(true)
            .with_timeout_disabled()
            .with_read_timeout(Duration::from_secs(120));
        macro_rules! configured {
            ($builder:ty, $retries:expr) => {{
                let builder = <$builder>::new().with_url(&url.root).with_retry(retries($retries));
                let builder = builder.with_client_options(options.clone());
                settings.parsed().fold(builder, |all, (key, value)| all.with_config(key, value))
            }};
        }
        // Away from a cloud, the search for the machine's own credentials must give up soon.
        macro_rules! signed_in {
            ($builder:ty) => {{
                let mut builder = configured!($builder, most);
                if !is_anonymous && !settings.has_credentials() {
                    let brief = configured!($builder, 1).build().map_err(explain)?;
                    check_credentials(&**brief.credentials(), provider, network)?;
                    builder = builder.with_credentials(brief.credentials().clone());
                }
                Arc::new(builder.build().map_err(explain)?)
            }};
        }
        let store: Arc<dyn ObjectStore> = match provider {
            Provider::S3 => signed_in!(AmazonS3Builder),
            Provider::Gcs => signed_in!(GoogleCloudStorageBuilder),
            Provider::Azure => signed_in!(MicrosoftAzureBuilder),
            Provider::Web => {
                let builder = configured!(HttpBuilder, most).with_http_connector(web.clone());
                Arc::new(builder.build().map_err(explain)?)
            }
        };
        Ok(Self { store, explainer })
    }
}

fn check_credentials<T>(
    source: &dyn CredentialProvider<Credential = T>,
    provider: Provider,
    network: &Network,
) -> Result<()> {
    network.wait(source.get_credential())?.map(drop).map_err(|_| {
        Error::new(Kind::Io(ErrorKind::PermissionDenied, None), no_credentials(provider))
    })
}
