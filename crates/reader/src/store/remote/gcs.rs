//! Google Cloud Storage, through its XML interface.

use std::sync::Arc;

use object_store::StaticCredentialProvider;
use object_store::gcp::{GcpCredential, GoogleCloudStorageBuilder};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::RemoteSettings;

use super::Location;
use super::client::Connection;
use super::setup::{Setup, endpoint, unsigned, variable, vendor_file};

const GOOGLE: &str = "https://storage.googleapis.com";
const GCLOUD_FILE: &str = ".config/gcloud/application_default_credentials.json";

pub fn connect(location: &Location, settings: &RemoteSettings, setup: &Setup) -> Result<Connection> {
    let setting = location.vendor.endpoint_setting();
    let url = variable(&[setting]).map(|url| if url.contains("://") { url } else { format!("http://{url}") });
    // Always given, since a key's file can name another.
    let url = endpoint(url.as_deref().unwrap_or(GOOGLE), setting)?;
    let builder = GoogleCloudStorageBuilder::new()
        .with_bucket_name(location.bucket)
        .with_base_url(&url)
        .with_client_options(setup.options(Some(&url)))
        .with_retry(setup.retry())
        .with_http_connector(setup.connector.clone());
    let (builder, signing) =
        match vendor_file("Google credentials file", "GOOGLE_APPLICATION_CREDENTIALS", GCLOUD_FILE)? {
            Some((path, text)) => {
                ensure_supported(&text)?;
                let signing = "The keys came from the server's Google credentials file.";
                (builder.with_application_credentials(path), signing.to_owned())
            }
            None if settings.gcs_instance_role => {
                (builder, "The keys came from the instance's service account.".to_owned())
            }
            None => {
                // Without a provider, object_store would make one for the metadata service.
                let none = Arc::new(StaticCredentialProvider::new(GcpCredential { bearer: String::new() }));
                (builder.with_credentials(none).with_skip_signature(true), unsigned("GCS keys", "gcs_instance_role"))
            }
        };
    let store = builder.build().map_err(|_| setup.unusable(&signing))?;
    setup.try_keys(&**store.credentials(), &signing)?;
    Ok(Connection { store: Arc::new(store), signing, region: None })
}

fn ensure_supported(file: &str) -> Result<()> {
    let file: serde_json::Value = serde_json::from_str(file).unwrap_or_default();
    if matches!(file["type"].as_str(), Some("service_account" | "authorized_user")) {
        return Ok(());
    }
    Err(Error::new(Code::NotReady, "the server's Google credentials file is malformed or of an unsupported type")
        .with_hint("Give a service account's JSON key, or the file of \"gcloud auth application-default login\"."))
}
