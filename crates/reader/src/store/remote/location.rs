//! `scheme://bucket/key`. The key is taken as it is written, without percent-decoding.

use object_store::path::Path;
use schema_profile_core::error::{Error, Result, excerpt};

const MAX_KEY_BYTES: usize = 8192;
const SECRET_PARAMETERS: [&str; 8] =
    ["x-amz-", "x-goog-", "access", "secret", "signature", "token", "credential", "password"];
/// What follows an account's name in Azure's own hosts. No other host is ever taken from a URL.
const AZURE_HOSTS: [&str; 2] = [".dfs.core.windows.net", ".blob.core.windows.net"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    S3,
    Azure,
    Gcs,
}

impl Vendor {
    fn of(scheme: &str) -> Option<Self> {
        match scheme {
            "s3" | "s3a" | "s3n" => Some(Self::S3),
            "az" | "abfs" | "abfss" => Some(Self::Azure),
            "gs" => Some(Self::Gcs),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::S3 => "S3",
            Self::Azure => "Azure",
            Self::Gcs => "GCS",
        }
    }

    /// Where a user says which server to ask.
    pub fn endpoint_setting(self) -> &'static str {
        match self {
            Self::S3 => "schema_profile.s3_endpoint",
            Self::Azure => "AZURE_STORAGE_ENDPOINT",
            Self::Gcs => "STORAGE_EMULATOR_HOST",
        }
    }

    fn forms(self) -> &'static str {
        match self {
            Self::S3 => "s3://bucket/path",
            Self::Azure => "az://container/path or abfss://container@account.dfs.core.windows.net/path",
            Self::Gcs => "gs://bucket/path",
        }
    }
}

/// A URL in one form for all of its vendor's schemes, and ending in a slash. `None` for any other text.
pub fn comparable(url: &str) -> Option<(Vendor, String)> {
    let (scheme, rest) = url.split_once("://")?;
    Some((Vendor::of(scheme)?, format!("{}/", rest.trim_end_matches('/'))))
}

pub struct Location<'a> {
    pub url: &'a str,
    pub vendor: Vendor,
    /// The URL up to its key, without the slash.
    pub root: &'a str,
    pub bucket: &'a str,
    /// Azure's storage account, where the URL names it.
    pub account: Option<&'a str>,
    pub key: &'a str,
}

impl<'a> Location<'a> {
    /// A URL that may hold keys is not repeated in the error.
    pub fn parse(url: &'a str) -> Result<Self> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (authority, key) = rest.split_once('/').unwrap_or((rest, ""));
        let vendor = Vendor::of(scheme);
        let has_user = authority.contains('@') && vendor != Some(Vendor::Azure);
        if has_user || (authority.contains(':') && rest.contains('@')) || has_secret_parameter(rest) {
            return Err(Error::invalid("a source must not hold keys").with_hint(format!(
                "Give {} alone. Keys come from the server's environment or the vendor's credentials file.",
                vendor.unwrap_or(Vendor::S3).forms()
            )));
        }
        let Some(vendor) = vendor else {
            return Err(Error::invalid(
                "invalid path: only URLs that start with s3://, s3a://, az://, abfss:// or gs:// can be read",
            )
            .with_hint("Give such a URL, or an absolute path on the database server."));
        };
        let invalid = |what: &str| {
            let (forms, setting) = (vendor.forms(), vendor.endpoint_setting());
            Error::invalid(format!("invalid {} {what}", vendor.name()))
                .with_hint(format!("Give {forms}. A server's address belongs in {setting}."))
        };
        let (bucket, account) = match authority.split_once('@') {
            Some((container, host)) => (container, Some(account_of(host).ok_or_else(|| invalid("host"))?)),
            None => (authority, None),
        };
        // Azure's own containers are named like `$web`.
        let (noun, marks) = if vendor == Vendor::Azure { ("container name", "$-_") } else { ("bucket name", ".-_") };
        let is_name = |letter: char| letter.is_ascii_alphanumeric() || marks.contains(letter);
        if !(1..=255).contains(&bucket.len()) || bucket.starts_with('.') || !bucket.chars().all(is_name) {
            return Err(invalid(noun));
        }
        // Azure takes a backslash for a slash.
        let steps_back = vendor == Vendor::Azure && key.split(['/', '\\']).any(|part| part == "..");
        if steps_back || key.len() > MAX_KEY_BYTES || key.starts_with('/') || Path::parse(key).is_err() {
            return Err(Error::invalid(format!("invalid path \"{}\"", excerpt(url))).with_hint(
                "An object's path cannot hold \"//\", control characters, or a part that is \".\" or \"..\".",
            ));
        }
        let root = &url[..url.len() - rest.len() + authority.len()];
        Ok(Self { url, vendor, root, bucket, account, key })
    }
}

fn account_of(host: &str) -> Option<&str> {
    AZURE_HOSTS.iter().find_map(|ending| host.strip_suffix(ending)).filter(|name| is_account(name))
}

pub fn is_account(name: &str) -> bool {
    (3..=24).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

/// A question mark alone is a wildcard.
fn has_secret_parameter(url: &str) -> bool {
    let query = url.split_once('?').map_or("", |(_, query)| query).to_lowercase();
    let mut names = query.split(['&', '?']).filter_map(|pair| Some(pair.split_once('=')?.0));
    names.any(|name| name == "sig" || (!name.contains('/') && SECRET_PARAMETERS.iter().any(|word| name.contains(word))))
}
