//! Azure Blob Storage, which also serves the files of Data Lake Storage.

use std::sync::Arc;

use object_store::azure::{AzureConfigKey as Key, MicrosoftAzureBuilder};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::RemoteSettings;

use super::Location;
use super::client::Connection;
use super::location::is_account;
use super::setup::{Setup, endpoint, unsigned, variable};

const CONNECTION_STRING: &str = "AZURE_STORAGE_CONNECTION_STRING";

/// What the environment says of one storage account.
#[derive(Default)]
struct Account {
    name: Option<String>,
    key: Option<String>,
    sas: Option<String>,
    endpoint: Option<String>,
}

impl Account {
    /// A connection string is never mixed with the other variables, which may be another account's.
    fn from_environment() -> Self {
        let Some(text) = variable(&[CONNECTION_STRING]) else {
            return Self {
                name: variable(&["AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"]),
                key: variable(&["AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_ACCESS_KEY"]),
                sas: variable(&["AZURE_STORAGE_SAS_TOKEN", "AZURE_STORAGE_SAS_KEY"]),
                endpoint: variable(&["AZURE_STORAGE_ENDPOINT"]),
            };
        };
        let part = |name: &str| {
            let mut pairs = text.split(';').filter_map(|pair| pair.split_once('='));
            pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim().to_owned())
        };
        let endpoint = part("BlobEndpoint");
        let name = part("AccountName").or_else(|| {
            let host = endpoint.as_ref()?.split_once("://")?.1;
            Some(host.split_once(".blob.")?.0.to_owned())
        });
        let endpoint =
            endpoint.or_else(|| Some(format!("https://{}.blob.{}", name.as_ref()?, part("EndpointSuffix")?)));
        Self { name, key: part("AccountKey"), sas: part("SharedAccessSignature"), endpoint }
    }

    /// One account's key or token never goes to another.
    fn named(name: Option<&str>) -> Result<(String, Self)> {
        let own = Self::from_environment();
        let is_other = name.zip(own.name.as_deref()).is_some_and(|(name, own)| name != own);
        let name = name.or(own.name.as_deref()).filter(|name| is_account(name)).map(str::to_owned);
        // A token is sent as it is, so it has to say whose it is.
        let is_stray = own.sas.is_some() && own.name.is_none() && own.endpoint.is_none();
        let Some(name) = name.filter(|_| !is_stray) else {
            return Err(Error::new(Code::NotReady, "no valid Azure storage account is named")
                .with_hint(format!("Set AZURE_STORAGE_ACCOUNT or {CONNECTION_STRING} in the server's environment.")));
        };
        if is_other
            && own.endpoint.as_ref().is_some_and(|url| !url.trim_end_matches('/').ends_with(".core.windows.net"))
        {
            return Err(Error::invalid(format!("the Azure endpoint does not serve account \"{name}\""))
                .with_hint("Name the account that the endpoint in the server's environment belongs to."));
        }
        Ok((name, if is_other { Self::default() } else { own }))
    }
}

pub fn connect(location: &Location, settings: &RemoteSettings, setup: &Setup) -> Result<Connection> {
    let (name, account) = Account::named(location.account)?;
    let url = account.endpoint.as_ref().map(|url| endpoint(url, location.vendor.endpoint_setting())).transpose()?;
    let builder = MicrosoftAzureBuilder::new()
        .with_account(&name)
        .with_container_name(location.bucket)
        .with_client_options(setup.options(url.as_deref()))
        .with_retry(setup.retry())
        .with_http_connector(setup.connector.clone());
    let mut builder = url.into_iter().fold(builder, MicrosoftAzureBuilder::with_endpoint);
    let (client, tenant) = (variable(&["AZURE_CLIENT_ID"]), variable(&["AZURE_TENANT_ID"]));
    let of_application = |name| variable(&[name]).filter(|_| client.is_some() && tenant.is_some());
    let ways = [
        (Key::AccessKey, account.key, "access_key", "an account key"),
        (Key::SasKey, account.sas, "sas_token", "a SAS token"),
        (Key::ClientSecret, of_application("AZURE_CLIENT_SECRET"), "client_secret", "a client secret"),
        (
            Key::FederatedTokenFile,
            of_application("AZURE_FEDERATED_TOKEN_FILE"),
            "workload_identity",
            "a workload identity",
        ),
    ];
    for (key, value) in [
        (Key::ClientId, client),
        (Key::AuthorityId, tenant),
        (Key::AuthorityHost, variable(&["AZURE_AUTHORITY_HOST"]).map(|url| url.trim_end_matches('/').to_owned())),
        (Key::MsiEndpoint, variable(&["IDENTITY_ENDPOINT"])),
    ] {
        builder = value.into_iter().fold(builder, |builder, value| builder.with_config(key, value));
    }
    // Naming the kind keeps object_store from falling back to the metadata service.
    let way = ways.into_iter().find_map(|(key, value, kind, noun)| Some((key, value?, kind, noun)));
    let is_signed = way.is_some() || settings.azure_instance_role;
    let (builder, signing) = match way {
        Some((key, value, kind, noun)) => (
            builder.with_config(key, value).with_credential_type(kind),
            format!("The keys came from {noun} in the server's environment."),
        ),
        None if is_signed => {
            (builder.with_credential_type("managed_identity"), "The keys came from the managed identity.".to_owned())
        }
        None => (builder.with_skip_signature(true), unsigned("Azure keys for it", "azure_instance_role")),
    };
    let signing = format!("The account was {name}. {signing}");
    let store = builder.build().map_err(|_| setup.unusable(&signing))?;
    if is_signed {
        setup.try_keys(&**store.credentials(), &signing)?;
    }
    Ok(Connection { store: Arc::new(store), signing, region: None })
}
