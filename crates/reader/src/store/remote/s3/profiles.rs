//! The profiles in AWS's credentials and config files.

use schema_profile_core::error::{Code, Result};

use crate::store::remote::setup::{variable, vendor_file};

pub struct Profiles {
    pub current: String,
    credentials: String,
    config: String,
}

impl Profiles {
    pub fn read() -> Result<Self> {
        // As in AWS's own tools, a config file need not exist; nor need the other, where the environment has keys.
        let read = |noun, name, usual, is_optional| match vendor_file(noun, name, usual) {
            Err(error) if is_optional && error.code == Code::MissingFile => Ok(String::new()),
            file => file.map(|file| file.map(|(_, text)| text).unwrap_or_default()),
        };
        let has_keys = variable(&["AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY_TOKEN_FILE"]).is_some();
        Ok(Self {
            current: variable(&["AWS_PROFILE"]).unwrap_or_else(|| "default".to_owned()),
            credentials: read("AWS credentials file", "AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials", has_keys)?,
            config: read("AWS config file", "AWS_CONFIG_FILE", ".aws/config", true)?,
        })
    }

    pub fn entry(&self, profile: &str, name: &str) -> Option<String> {
        entry(&self.credentials, &[profile], name)
            .or_else(|| entry(&self.config, &["profile", profile], name))
            .or_else(|| entry(&self.config, &[profile], name).filter(|_| profile == "default"))
    }

    /// A sentence on a way to get keys that the current profile names in vain, or nothing.
    pub fn passed_over(&self) -> String {
        let ways = ["credential_process", "sso_session", "sso_start_url"];
        let way = ways.into_iter().find(|way| self.entry(&self.current, way).is_some());
        way.map(|way| format!(" Profile \"{}\" has {way}, which is not supported.", self.current)).unwrap_or_default()
    }
}

fn entry(text: &str, heading: &[&str], name: &str) -> Option<String> {
    let is_heading = |line: &str| {
        let words = line.trim().strip_prefix('[').and_then(|rest| rest.split(']').next());
        words.is_some_and(|words| words.split_whitespace().eq(heading.iter().flat_map(|it| it.split_whitespace())))
    };
    let section = text.trim_start_matches('\u{feff}').lines().skip_while(|line| !is_heading(line)).skip(1);
    let pairs = section.take_while(|line| !line.trim().starts_with('[')).filter_map(|line| line.split_once('='));
    // What is indented further than the first entry belongs to one service.
    let indent = |key: &str| key.len() - key.trim_start().len();
    let mut pairs = pairs.filter(|(key, _)| !key.trim().starts_with(['#', ';'])).peekable();
    let depth = indent(pairs.peek()?.0);
    let (_, value) = pairs.find(|(key, _)| indent(key) <= depth && key.trim().eq_ignore_ascii_case(name))?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
