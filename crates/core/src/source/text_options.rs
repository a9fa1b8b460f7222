//! The options of the text formats. Each overrides what would be detected.

use encoding_rs::Encoding;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Form, Reading};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::text::values::Topic;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TextOptions {
    #[serde(with = "crate::protocol::fields::encoding")]
    pub encoding: Option<&'static Encoding>,
    pub day_first: Option<bool>,
    pub header: Option<bool>,
    /// Option `header` is "first": the first file names the columns of all.
    pub has_one_header: bool,
    /// Never empty.
    pub delimiter: Option<String>,
    /// `Some(None)` says that there is none.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "given")]
    pub quote: Option<Option<u8>>,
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

impl TextOptions {
    /// The form that an option binds every column to.
    pub fn form(&self, topic: Topic) -> Option<Form> {
        let is_second = if topic == Topic::Dates { self.day_first } else { self.decimal_comma };
        is_second.map(|is_second| topic.forms()[usize::from(is_second)])
    }

    pub fn read(options: &mut Options) -> Result<Self> {
        let mut read = Self::default();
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
        let mark = |value: &Value| match value.as_str()?.as_bytes() {
            b"\\t" | b"tab" => Some(b'\t'),
            &[byte] if !matches!(byte, b'\n' | b'\r') => Some(byte),
            _ => None,
        };
        let header = |value: &Value| if value == "first" { Some(None) } else { value.as_bool().map(Some) };
        let header = options.read("header", "true, false and \"first\"", header)?;
        (read.header, read.has_one_header) = (header.flatten(), header == Some(None));
        read.delimiter =
            options.read("delimiter", "single characters, and marks such as \"||\" of up to 16 bytes", |value| {
                let text =
                    value.as_str().filter(|text| (1..=16).contains(&text.len()) && !text.contains(['\n', '\r']))?;
                // A word such as "comma" is a mistake.
                let is_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric());
                mark(value).map(|byte| char::from(byte).into()).or((!is_word).then(|| text.to_owned()))
            })?;
        let mut mark_or_none = |key| {
            let parse = |value: &Value| if value == "" { Some(None) } else { mark(value).map(Some) };
            options.read(key, "single ASCII characters, and \"\" for none", parse)
        };
        read.quote = mark_or_none("quote")?;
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
        let is_in_delimiter =
            |mark: Option<u8>| read.delimiter.iter().flat_map(|text| text.bytes()).any(|byte| Some(byte) == mark);
        if is_in_delimiter(read.escape.flatten()) {
            return Err(Error::invalid("options \"delimiter\" and \"escape\" must differ")
                .with_hint("Set \"escape\" to \"\" for files without escapes."));
        }
        if is_in_delimiter(read.quote.unwrap_or(Some(b'"'))) {
            return Err(Error::invalid("options \"delimiter\" and \"quote\" must differ")
                .with_hint("Set \"quote\" to \"\" for files without quoting."));
        }
        Ok(read)
    }
}
