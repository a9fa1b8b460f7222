//! The server's S3 keys. Nothing here can be printed, except where they came from.

use std::sync::Arc;

use object_store::StaticCredentialProvider;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key, AwsCredential, AwsCredentialProvider};
use object_store::client::HttpConnector;
use schema_profile_core::error::{Code, Error, Result};

use super::Profiles;
use super::role::{Proof, Role};
use crate::store::remote::setup::{Setup, endpoint, fits_header, variable};

const NAMES: [&str; 3] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
const ENVIRONMENT: &str = "the server's environment";
const MAX_CHAINED_ROLES: usize = 8;

pub struct Finder<'a> {
    pub profiles: &'a Profiles,
    pub region: &'a str,
    pub may_ask_instance: bool,
    pub setup: &'a Setup,
}

impl Finder<'_> {
    /// The keys, and where they come from.
    pub fn find(&self) -> Result<Option<(AwsCredentialProvider, String)>> {
        if let Some(keys) = fixed(NAMES.map(|name| variable(&[name])), ENVIRONMENT)? {
            return Ok(Some((keys, ENVIRONMENT.to_owned())));
        }
        if let Some(keys) = self.of_profile(&self.profiles.current, 0)? {
            return Ok(Some((keys, origin(&self.profiles.current))));
        }
        if let Some((arn, file)) = variable(&["AWS_ROLE_ARN"]).zip(variable(&["AWS_WEB_IDENTITY_TOKEN_FILE"])) {
            let keys = self.role(arn, token_file(file)?, variable(&["AWS_ROLE_SESSION_NAME"]), None)?;
            return Ok(Some((keys, "the role in AWS_ROLE_ARN".to_owned())));
        }
        Ok(self.of_instance()?.map(|keys| (keys, "the role of the instance or container".to_owned())))
    }

    fn of_profile(&self, profile: &str, depth: usize) -> Result<Option<AwsCredentialProvider>> {
        let entry = |name: &str| self.profiles.entry(profile, name);
        let own = || fixed(NAMES.map(entry), &origin(profile));
        let Some(arn) = entry("role_arn") else { return own() };
        let source = match (entry("source_profile"), entry("credential_source").as_deref()) {
            (Some(source), _) if source != profile && depth < MAX_CHAINED_ROLES => self.of_profile(&source, depth + 1),
            (None, Some("Ec2InstanceMetadata" | "EcsContainer")) => self.of_instance(),
            _ => own(),
        }?;
        let proof = match (entry("web_identity_token_file"), source) {
            (Some(file), _) => token_file(file)?,
            (None, Some(keys)) => Proof::Keys(keys),
            (None, None) => {
                return Err(Error::new(Code::NotReady, format!("the role in {} has no keys to take it with", origin(profile)))
                    .with_hint("Give it a source_profile that has keys, or a web_identity_token_file. The role of an instance needs schema_profile.s3_instance_role."));
            }
        };
        self.role(arn, proof, entry("role_session_name"), entry("external_id")).map(Some)
    }

    fn role(
        &self,
        arn: String,
        proof: Proof,
        session: Option<String>,
        external_id: Option<String>,
    ) -> Result<AwsCredentialProvider> {
        let url = variable(&["AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"]);
        let url = url.unwrap_or_else(|| format!("https://sts.{}.amazonaws.com", self.region));
        let url = endpoint(&url, "AWS_ENDPOINT_URL_STS")?;
        let client = self.setup.connector.connect(&self.setup.options(Some(&url)));
        Ok(Arc::new(Role {
            client: client.map_err(|_| self.setup.unusable("The keys were to come from a role."))?,
            url,
            region: self.region.to_owned(),
            arn,
            session: session.unwrap_or_else(|| "schema_profile".to_owned()),
            external_id,
            proof,
            held: Default::default(),
        }))
    }

    /// From the metadata service of ECS, of EKS Pod Identity, or of EC2.
    fn of_instance(&self) -> Result<Option<AwsCredentialProvider>> {
        if !self.may_ask_instance {
            return Ok(None);
        }
        let mut builder = AmazonS3Builder::new().with_bucket_name("unused").with_retry(self.setup.retry());
        for (key, name) in [
            (Key::ContainerCredentialsRelativeUri, "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"),
            (Key::ContainerCredentialsFullUri, "AWS_CONTAINER_CREDENTIALS_FULL_URI"),
            (Key::ContainerAuthorizationTokenFile, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
            (Key::MetadataEndpoint, "AWS_EC2_METADATA_SERVICE_ENDPOINT"),
        ] {
            builder = variable(&[name]).into_iter().fold(builder, |builder, value| builder.with_config(key, value));
        }
        let store = builder.with_http_connector(self.setup.connector.clone()).build();
        let store = store.map_err(|_| self.setup.unusable("The keys were to come from the instance's role."))?;
        Ok(Some(store.credentials().clone()))
    }
}

fn origin(profile: &str) -> String {
    format!("profile \"{profile}\" of the server's AWS credentials file or config file")
}

fn token_file(path: String) -> Result<Proof> {
    std::fs::File::open(&path).map_err(|cause| Error::io("read web identity token file", &path, &cause))?;
    Ok(Proof::TokenFile(path))
}

fn fixed(values: [Option<String>; 3], origin: &str) -> Result<Option<AwsCredentialProvider>> {
    let are_plain = values.iter().flatten().all(|value| fits_header(value));
    match values {
        [None, None, _] => Ok(None),
        [Some(key_id), Some(secret_key), token] if are_plain => {
            Ok(Some(Arc::new(StaticCredentialProvider::new(AwsCredential { key_id, secret_key, token }))))
        }
        _ => Err(Error::new(Code::NotReady, format!("the S3 keys in {origin} are incomplete or malformed"))
            .with_hint("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, in ASCII and without spaces.")),
    }
}
