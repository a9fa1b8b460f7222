//! S3, or a store that speaks its protocol.

mod keys;
mod profiles;
mod role;

use std::sync::Arc;

use keys::Finder;
use object_store::aws::AmazonS3Builder;
use profiles::Profiles;
use schema_profile_core::error::{Error, Result};
use schema_profile_core::source::RemoteSettings;

use super::Location;
use super::client::Connection;
use super::setup::{Setup, endpoint, unsigned, variable};

pub fn connect(location: &Location, settings: &RemoteSettings, setup: &Setup) -> Result<Connection> {
    let profiles = Profiles::read()?;
    let chosen = |setting: &String, variables: &[&str], entry: &str| {
        let set = Some(setting.clone()).filter(|value| !value.is_empty());
        set.or_else(|| variable(variables)).or_else(|| profiles.entry(&profiles.current, entry))
    };
    let region = chosen(&settings.s3_region, &["AWS_REGION", "AWS_DEFAULT_REGION"], "region");
    let region = region.unwrap_or_else(|| "us-east-1".to_owned());
    if !is_region(&region) {
        return Err(
            Error::invalid("invalid S3 region").with_hint("Set schema_profile.s3_region to a name such as eu-west-1.")
        );
    }
    let url = chosen(&settings.s3_endpoint, &["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"], "endpoint_url");
    let origin = if settings.s3_endpoint.is_empty() { "AWS_ENDPOINT_URL" } else { location.vendor.endpoint_setting() };
    let url = url.map(|url| endpoint(&url, origin)).transpose()?;
    let builder = AmazonS3Builder::new()
        .with_bucket_name(location.bucket)
        .with_region(&region)
        .with_client_options(setup.options(url.as_deref()))
        .with_retry(setup.retry())
        .with_http_connector(setup.connector.clone());
    let builder = url.into_iter().fold(builder, AmazonS3Builder::with_endpoint);
    let finder = Finder { profiles: &profiles, region: &region, may_ask_instance: settings.s3_instance_role, setup };
    let (builder, signing) = match finder.find()? {
        Some((keys, origin)) => {
            let signing = format!("The keys came from {origin}.");
            setup.try_keys(&*keys, &signing)?;
            (builder.with_credentials(keys), signing)
        }
        // Without this, object_store would ask the instance metadata service.
        None => (builder.with_skip_signature(true), unsigned("keys", "s3_instance_role") + &profiles.passed_over()),
    };
    let store = builder.build().map_err(|_| setup.unusable(&signing))?;
    Ok(Connection { store: Arc::new(store), signing, region: Some(region) })
}

pub fn is_region(name: &str) -> bool {
    (1..=63).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
