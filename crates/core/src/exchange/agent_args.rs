//! `agent_arg_data`: `key=value;...`, with `%`, `;` and `=` percent-encoded in the values.

use std::fmt;

use percent_encoding::percent_decode_str;

use crate::error::Result;
use crate::options::Options;
use crate::source::{FileFormat, Reading};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct AgentArgs {
    pub file_format: Option<String>,
    pub compression: Option<String>,
    pub role: Option<String>,
    pub source: Option<String>,
    /// JSON.
    pub options: Option<String>,
    pub reading: Reading,
}

impl AgentArgs {
    /// `Parquet`, as ELTMaestro writes it.
    pub fn spell_format(name: &str) -> String {
        name[..1].to_uppercase() + &name[1..]
    }

    /// The options that the profile was saved with.
    pub fn saved_options(&self) -> Result<Options> {
        self.options.as_deref().map_or_else(|| Ok(Options::default()), Options::parse)
    }

    /// Whether both have the same files read in the same way.
    pub fn reads_as(&self, other: &Self) -> bool {
        (&self.file_format, &self.source, &self.options) == (&other.file_format, &other.source, &other.options)
    }

    /// The decision that files of a format have to agree with. `auto` is expected to find the same format again.
    pub fn reading_of(&self, format: &str) -> Reading {
        let is_same_format = self.file_format.as_deref().is_some_and(|own| own.eq_ignore_ascii_case(format));
        if is_same_format || format == FileFormat::Auto.name() { self.reading.clone() } else { Reading::default() }
    }

    pub fn parse(stored: &str) -> Self {
        let value = |key: &str| {
            let (_, value) =
                stored.split(';').filter_map(|pair| pair.split_once('=')).find(|pair| pair.0.trim() == key)?;
            Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
        };
        Self {
            file_format: value("fileFormat"),
            compression: value("compression"),
            role: value("role"),
            source: value("source"),
            options: value("options"),
            reading: value("reading").and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
        }
    }
}

impl fmt::Display for AgentArgs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reading = (!self.reading.is_empty()).then(|| super::to_ascii_json(&self.reading));
        let pairs = [
            ("fileFormat", &self.file_format),
            ("compression", &self.compression),
            ("role", &self.role),
            ("source", &self.source),
            ("options", &self.options),
            ("reading", &reading),
        ];
        let escape = |value: &String| value.replace('%', "%25").replace(';', "%3B").replace('=', "%3D");
        let pairs: Vec<_> =
            pairs.iter().filter_map(|(key, value)| Some(format!("{key}={}", escape(value.as_ref()?)))).collect();
        f.write_str(&pairs.join(";"))
    }
}
