//! `s3://bucket/key`. The key is taken as it is written, without percent-decoding.

use object_store::path::Path;
use schema_profile_core::error::{Error, Result, excerpt};

pub const SCHEME: &str = "s3://";
const MAX_KEY_BYTES: usize = 8192;
const SECRET_PARAMETERS: [&str; 7] = ["x-amz-", "access", "secret", "signature", "token", "credential", "password"];

pub struct Location<'a> {
    pub url: &'a str,
    pub bucket: &'a str,
    pub key: &'a str,
}

impl<'a> Location<'a> {
    /// A URL that may hold keys is not repeated in the error.
    pub fn parse(url: &'a str) -> Result<Self> {
        let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        if bucket.contains('@') || (bucket.contains(':') && rest.contains('@')) || has_secret_parameter(rest) {
            return Err(Error::invalid("a source must not hold keys").with_hint(
                "Give s3://bucket/path alone. Keys come from the server's environment or its AWS credentials file.",
            ));
        }
        if !url.starts_with(SCHEME) {
            return Err(Error::invalid("invalid path: only URLs that start with s3:// can be read")
                .with_hint("Give s3://bucket/path, or an absolute path on the database server."));
        }
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        if !(1..=255).contains(&bucket.len()) || bucket.starts_with('.') || !bucket.bytes().all(is_name) {
            return Err(Error::invalid("invalid S3 bucket name").with_hint(
                "Give s3://bucket/path. A server's address belongs in the setting schema_profile.s3_endpoint.",
            ));
        }
        if key.len() > MAX_KEY_BYTES || key.starts_with('/') || Path::parse(key).is_err() {
            return Err(Error::invalid(format!("invalid path \"{}\"", excerpt(url)))
                .with_hint("An S3 path cannot hold \"//\", control characters, or a part that is \".\" or \"..\"."));
        }
        Ok(Self { url, bucket, key })
    }
}

/// A question mark alone is a wildcard.
fn has_secret_parameter(url: &str) -> bool {
    let query = url.split_once('?').map_or("", |(_, query)| query).to_lowercase();
    let mut names = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.0));
    names.any(|name| !name.contains('/') && SECRET_PARAMETERS.iter().any(|word| name.contains(word)))
}
