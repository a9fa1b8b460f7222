//! The options of the text formats. Each overrides what would be detected.

use encoding_rs::Encoding;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{FileFormat, Reading};
use crate::error::{Error, Result};
use crate::options::Options;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextOptions {
    #[serde(with = "crate::protocol::fields::encoding")]
    pub encoding: Option<&'static Encoding>,
    pub day_first: Option<bool>,
    pub header: Option<bool>,
    pub delimiter: Option<u8>,
    pub quote: Option<u8>,
    /// Unquoted texts that stand for NULL, beside the empty one.
    pub nulls: Vec<String>,
    pub skip: Option<u64>,
    pub decimal_comma: Option<bool>,
    /// `Some(None)` says that there is none.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "given")]
    pub escape: Option<Option<u8>>,
    /// How many rows that do not parse are skipped.
    pub max_rejects: u64,
    pub keep_empty_rows: bool,
    /// Not an option of the user's: the decision that the profile has stored.
    pub earlier: Reading,
}

/// Tells a null from a missing key.
fn given<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Option<Option<u8>>, D::Error> {
    Option::deserialize(from).map(Some)
}

impl Default for TextOptions {
    fn default() -> Self {
        Self {
            encoding: None,
            day_first: None,
            header: None,
            delimiter: None,
            quote: Some(b'"'),
            nulls: Vec::new(),
            skip: None,
            decimal_comma: None,
            escape: None,
            max_rejects: 0,
            keep_empty_rows: false,
            earlier: Reading::default(),
        }
    }
}

impl TextOptions {
    pub fn read(options: &mut Options, format: FileFormat) -> Result<Self> {
        let mut read = Self::default();
        if format == FileFormat::Parquet {
            return Ok(read);
        }
        read.encoding = options.read(
            "encoding",
            "names such as \"utf-8\", \"utf-16le\", \"windows-1252\" and \"shift_jis\"",
            |value| {
                let name = value.as_str()?.to_lowercase();
                let name = name
                    .strip_prefix("win")
                    .filter(|rest| rest.starts_with("12"))
                    .map_or(name.clone(), |page| format!("windows-{page}"));
                Encoding::for_label_no_replacement(name.as_bytes())
            },
        )?;
        read.day_first = options.choice("date_order", &[("dmy", true), ("mdy", false)])?;
        read.max_rejects = options.read("max_rejects", "whole numbers from 0", Value::as_u64)?.unwrap_or(0);
        if format == FileFormat::Ndjson {
            return Ok(read);
        }
        let mark = |value: &Value| match value.as_str()?.as_bytes() {
            b"\\t" | b"tab" => Some(b'\t'),
            &[byte] if !matches!(byte, b'\n' | b'\r') => Some(byte),
            _ => None,
        };
        read.header = options.read("header", "true and false", Value::as_bool)?;
        read.delimiter = options.read("delimiter", "single ASCII characters", mark)?;
        let mut mark_or_none = |key| {
            let parse = |value: &Value| if value == "" { Some(None) } else { mark(value).map(Some) };
            options.read(key, "single ASCII characters, and \"\" for none", parse)
        };
        read.quote = mark_or_none("quote")?.unwrap_or(read.quote);
        read.escape = mark_or_none("escape")?;
        read.keep_empty_rows = options.flag("keep_empty_rows", false)?;
        let nulls = options.read("null", "strings, and arrays of strings", |value| {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .map(|text| text.as_str().map(str::to_owned))
                .collect()
        })?;
        read.nulls = nulls.unwrap_or_default();
        read.skip = options.read("skip", "whole numbers from 0", Value::as_u64)?;
        read.decimal_comma = options.choice("decimal_separator", &[(".", false), (",", true)])?;
        if read.delimiter.is_some() && read.delimiter == read.quote {
            return Err(Error::invalid("options \"delimiter\" and \"quote\" must differ")
                .with_hint("Set \"quote\" to \"\" for files without quoting."));
        }
        Ok(read)
    }
}
