//! A role's keys, from STS. object_store takes a role only with a token, and not with other keys.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use object_store::CredentialProvider;
use object_store::aws::{AwsAuthorizer, AwsCredential, AwsCredentialProvider};
use object_store::client::{HttpClient, HttpRequest};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use tokio::sync::Mutex;

use crate::store::remote::failure::element;
use crate::store::remote::setup::fits_header;

/// STS grants an hour.
const RENEW_AFTER: Duration = Duration::from_secs(45 * 60);
const RETRIES: u32 = 3;

type Attempt<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Debug)]
pub enum Proof {
    Keys(AwsCredentialProvider),
    /// Read for each request, since Kubernetes renews it.
    TokenFile(String),
}

#[derive(Debug)]
pub struct Role {
    pub client: HttpClient,
    pub url: String,
    pub region: String,
    pub arn: String,
    pub session: String,
    pub external_id: Option<String>,
    pub proof: Proof,
    pub held: Mutex<Option<(Instant, Arc<AwsCredential>)>>,
}

impl Role {
    async fn request(&self) -> Attempt<HttpRequest> {
        let (action, extra) = match &self.proof {
            Proof::Keys(_) => ("AssumeRole", self.external_id.clone().map(|id| ("ExternalId", id))),
            Proof::TokenFile(path) => {
                ("AssumeRoleWithWebIdentity", Some(("WebIdentityToken", std::fs::read_to_string(path)?)))
            }
        };
        let mut form = format!("Version=2011-06-15&Action={action}");
        for (name, value) in
            [("RoleArn", self.arn.clone()), ("RoleSessionName", self.session.clone())].into_iter().chain(extra)
        {
            form += &format!("&{name}={}", utf8_percent_encode(value.trim(), NON_ALPHANUMERIC));
        }
        let mut request = HttpRequest::new(form.into());
        *request.method_mut() = Method::POST;
        *request.uri_mut() = format!("{}/", self.url).parse()?;
        request.headers_mut().insert(CONTENT_TYPE, "application/x-www-form-urlencoded".parse()?);
        if let Proof::Keys(keys) = &self.proof {
            let keys = keys.get_credential().await?;
            AwsAuthorizer::new(&keys, "sts", &self.region).try_authorize(&mut request, None)?;
        }
        Ok(request)
    }

    async fn take(&self) -> Attempt<AwsCredential> {
        let request = self.request().await?;
        let mut reply = self.client.execute(request.clone()).await;
        for retry in 0..RETRIES {
            if reply.as_ref().is_ok_and(|reply| !reply.status().is_server_error()) {
                break;
            }
            tokio::time::sleep(Duration::from_millis(200 << retry)).await;
            reply = self.client.execute(request.clone()).await;
        }
        let bytes = reply?.into_body().bytes().await?;
        let xml = String::from_utf8_lossy(&bytes);
        let part = |name| element(&xml, name).map(str::trim).filter(|text| fits_header(text)).map(str::to_owned);
        match ["AccessKeyId", "SecretAccessKey", "SessionToken"].map(part) {
            [Some(key_id), Some(secret_key), token] => Ok(AwsCredential { key_id, secret_key, token }),
            _ => Err(xml.into_owned().into()),
        }
    }
}

#[async_trait]
impl CredentialProvider for Role {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut held = self.held.lock().await;
        if let Some((_, keys)) = held.as_ref().filter(|(taken, _)| taken.elapsed() < RENEW_AFTER) {
            return Ok(keys.clone());
        }
        let keys = self.take().await.map_err(|source| object_store::Error::Generic { store: "STS", source })?;
        Ok(held.insert((Instant::now(), Arc::new(keys))).1.clone())
    }
}
