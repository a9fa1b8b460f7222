//! What every vendor's client is built from.

use std::io::ErrorKind;
use std::time::Duration;

use object_store::{BackoffConfig, ClientOptions, CredentialProvider, RetryConfig};
use schema_profile_core::error::{Code, Error, Result};
use tokio::runtime::{Builder, Runtime};

use super::Vendor;
use super::failure::{error_code, network_fault};
use super::transport::Connector;

pub struct Setup {
    vendor: Vendor,
    pub connector: Connector,
    pub runtime: Runtime,
}

impl Setup {
    pub fn new(vendor: Vendor) -> Result<Self> {
        // Fails only when an earlier call has installed it.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds much faster than aws-lc")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build().map_err(|cause| {
            Error::new(Code::Io, format!("could not set up the {} client: {cause}", vendor.name()))
                .with_hint("The server needs room for more threads.")
        })?;
        Ok(Self { vendor, connector: Connector::default(), runtime })
    }

    pub fn options(&self, endpoint: Option<&str>) -> ClientOptions {
        ClientOptions::new()
            .with_connect_timeout(Duration::from_secs(3))
            .with_read_timeout(Duration::from_secs(15))
            .with_timeout(Duration::from_secs(300))
            .with_allow_http(endpoint.is_some_and(|url| url.starts_with("http://")))
    }

    /// The time ends the retries, and not their number.
    pub fn retry(&self) -> RetryConfig {
        let backoff =
            BackoffConfig { init_backoff: Duration::from_millis(100), max_backoff: Duration::from_secs(2), base: 2.0 };
        RetryConfig { backoff, max_retries: 200, retry_timeout: Duration::from_secs(20) }
    }

    /// The cause is left out, since it can quote a key that could not be parsed.
    pub fn unusable(&self, signing: &str) -> Error {
        Error::new(Code::NotReady, format!("could not set up the {} client", self.vendor.name()))
            .with_detail(signing)
            .with_hint(
                "Check that the keys are complete and well formed. The server needs the system's CA certificates.",
            )
    }

    /// Asks for the keys once, so that a failure to get them is not taken for the bucket's.
    pub fn try_keys<T>(&self, keys: &dyn CredentialProvider<Credential = T>, signing: &str) -> Result<()> {
        let Err(cause) = self.runtime.block_on(keys.get_credential()) else { return Ok(()) };
        let (code, reason) = match network_fault(&cause) {
            Some(_) => (Code::Io, "their service could not be reached"),
            None => (Code::Privilege, "they were not granted"),
        };
        let answer = error_code(&cause.to_string()).map(|code| format!("The answer was {code}. ")).unwrap_or_default();
        Err(Error::new(code, format!("could not get {} keys: {reason}", self.vendor.name()))
            .with_detail(format!("{answer}{signing}"))
            .with_hint("Check the role or identity, who may take it, and the network."))
    }
}

/// The first of these environment variables that is set.
pub fn variable(names: &[&str]) -> Option<String> {
    let mut values = names.iter().filter_map(|name| Some(std::env::var(name).ok()?.trim().to_owned()));
    values.find(|value| !value.is_empty())
}

/// The text of the file that the variable `name` names, or else of the one at `usual` in the home folder, if any.
pub fn vendor_file(noun: &str, name: &str, usual: &str) -> Result<Option<(String, String)>> {
    let named = variable(&[name]);
    let Some(path) = named.clone().or_else(|| Some(format!("{}/{usual}", variable(&["HOME"])?))) else {
        return Ok(None);
    };
    match std::fs::read_to_string(&path) {
        Ok(text) => Ok(Some((path, text))),
        // A server that was started by another user may have kept that user's HOME.
        Err(cause) if named.is_none() && cause.kind() != ErrorKind::InvalidData => Ok(None),
        Err(cause) => Err(Error::io(&format!("read {noun}"), &path, &cause)),
    }
}

/// A server's URL, without a closing slash.
pub fn endpoint(text: &str, setting: &str) -> Result<String> {
    let is_plain =
        text.len() <= 1024 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/.-_[]".contains(&byte));
    let url = reqwest::Url::parse(text).ok().filter(|url| is_plain && matches!(url.scheme(), "http" | "https"));
    url.map(|url| url.as_str().trim_end_matches('/').to_owned()).ok_or_else(|| {
        Error::invalid(format!("invalid value for {setting}"))
            .with_hint("Give a URL such as https://storage.example.com:9000, without keys or a bucket.")
    })
}

pub fn fits_header(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_graphic())
}

/// `setting` is the one that would let the machine's own identity stand in.
pub fn unsigned(keys: &str, setting: &str) -> String {
    format!("The server has no {keys}, so the request was unsigned. The setting schema_profile.{setting} is off.")
}
