//! One call's connection to a bucket, and the threads that serve it.

use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::{BackoffConfig, ClientOptions, RetryConfig};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::S3Settings;
use tokio::runtime::{Builder, Runtime};

use super::keys::{Keys, variable};
use super::spans::Cache;

pub struct Client {
    pub(super) store: AmazonS3,
    pub(super) region: String,
    /// How requests are signed, as a sentence for errors.
    pub(super) signing: String,
    pub(super) cache: Cache,
    /// Dropping it ends its tasks and joins its threads, so no task may own a `Client`.
    pub(super) runtime: Runtime,
}

impl Client {
    pub fn new(bucket: &str, settings: &S3Settings, threads: usize, memory: usize) -> Result<Self> {
        // Fails only when an earlier call has installed it.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds much faster than aws-lc")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let region = region(settings)?;
        let options = ClientOptions::new()
            .with_connect_timeout(Duration::from_secs(3))
            .with_read_timeout(Duration::from_secs(15))
            .with_timeout(Duration::from_secs(300));
        let backoff =
            BackoffConfig { init_backoff: Duration::from_millis(100), max_backoff: Duration::from_secs(1), base: 2.0 };
        let mut builder = AmazonS3Builder::new()
            .with_bucket_name(bucket)
            .with_region(&region)
            .with_client_options(options)
            .with_retry(RetryConfig { backoff, max_retries: 4, retry_timeout: Duration::from_secs(20) });
        if !settings.endpoint.is_empty() {
            let url = endpoint(&settings.endpoint)?;
            builder = builder.with_allow_http(url.scheme() == "http").with_endpoint(url);
        }
        let (builder, signing) = sign(builder, settings)?;
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(Code::Io, format!("could not set up the S3 client: {cause}"))
                .with_hint("The server needs the system's CA certificates, and room for more threads.")
        };
        Ok(Self {
            store: builder.build().map_err(|cause| failed(&cause))?,
            region,
            signing,
            cache: Cache::new(threads, memory),
            runtime: Builder::new_multi_thread()
                .worker_threads(2)
                .enable_all()
                .build()
                .map_err(|cause| failed(&cause))?,
        })
    }

    pub fn cache_bytes(&self) -> usize {
        self.cache.most_bytes()
    }

    pub(super) fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }
}

fn sign(builder: AmazonS3Builder, settings: &S3Settings) -> Result<(AmazonS3Builder, String)> {
    Ok(match Keys::find()? {
        Some(Keys { id, secret, token, origin }) => {
            let builder = builder.with_access_key_id(id).with_secret_access_key(secret);
            (token.into_iter().fold(builder, AmazonS3Builder::with_token), format!("The keys came from {origin}."))
        }
        None if settings.instance_role => (builder, "The keys were to come from the instance's role.".to_owned()),
        // Without this, object_store would ask the instance metadata service.
        None => (builder.with_skip_signature(true), "The server has no keys, so the request was unsigned.".to_owned()),
    })
}

fn region(settings: &S3Settings) -> Result<String> {
    let set = Some(settings.region.clone()).filter(|region| !region.is_empty());
    let region = set.or_else(|| variable("AWS_REGION")).unwrap_or_else(|| "us-east-1".to_owned());
    if region.len() <= 63 && region.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
        return Ok(region);
    }
    Err(Error::invalid("invalid S3 region").with_hint("Set schema_profile.s3_region to a name such as eu-west-1."))
}

fn endpoint(text: &str) -> Result<reqwest::Url> {
    let is_plain =
        text.len() <= 1024 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/.-_[]".contains(&byte));
    let url = reqwest::Url::parse(text).ok().filter(|url| is_plain && matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        Error::invalid("invalid value for schema_profile.s3_endpoint")
            .with_hint("Give a URL such as https://storage.example.com:9000, without keys or a bucket.")
    })
}
