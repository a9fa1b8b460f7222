//! The server's S3 keys. Nothing here can be printed, except where they came from.

use std::io::ErrorKind;

use schema_profile_core::error::{Code, Error, Result};

const NAMES: [&str; 3] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

pub struct Keys {
    pub id: String,
    pub secret: String,
    pub token: Option<String>,
    pub origin: String,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Keys {
    pub fn find() -> Result<Option<Self>> {
        if let Some(keys) = Self::from(NAMES.map(variable), "the server's environment".to_owned())? {
            return Ok(Some(keys));
        }
        let named = variable("AWS_SHARED_CREDENTIALS_FILE");
        let Some(path) = named.clone().or_else(|| Some(variable("HOME")? + "/.aws/credentials")) else {
            return Ok(None);
        };
        let text = match std::fs::read_to_string(&path) {
            Ok(text) => text,
            // A server that was started by another user may have kept that user's HOME.
            Err(cause) if named.is_none() && cause.kind() != ErrorKind::InvalidData => return Ok(None),
            Err(cause) => return Err(Error::io("read AWS credentials file", &path, &cause)),
        };
        let profile = variable("AWS_PROFILE").unwrap_or_else(|| "default".to_owned());
        let values = NAMES.map(|name| entry(&text, &profile, name));
        Self::from(values, format!("profile \"{profile}\" of the server's AWS credentials file"))
    }

    fn from(values: [Option<String>; 3], origin: String) -> Result<Option<Self>> {
        let fit_a_header = values.iter().flatten().all(|value| value.bytes().all(|byte| byte.is_ascii_graphic()));
        match values {
            [None, None, _] => Ok(None),
            [Some(id), Some(secret), token] if fit_a_header => Ok(Some(Self { id, secret, token, origin })),
            _ => Err(Error::new(Code::NotReady, format!("the S3 keys in {origin} are incomplete or malformed"))
                .with_hint("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, in ASCII and without spaces.")),
        }
    }
}

fn entry(text: &str, profile: &str, name: &str) -> Option<String> {
    let is_heading = |line: &str| line.strip_prefix('[').and_then(|rest| rest.split(']').next()) == Some(profile);
    let section = text.trim_start_matches('\u{feff}').lines().map(str::trim).skip_while(|line| !is_heading(line));
    let mut pairs = section.skip(1).take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
