//! Arguments arrive as `Option`s, so that NULL is an error that names them instead of a silent no-op.

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::options::Options;

use crate::pg::datum::{Jsonb, Text};

const MAX_OPTIONS_BYTES: usize = 1 << 20;

pub fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| {
        Error::new(Code::NullArgument, format!("argument \"{name}\" must not be null"))
            .with_hint(format!("Pass a value for {name}."))
    })
}

pub fn text(value: Option<Text>, name: &str) -> Result<String> {
    required(value, name).map(|text| text.0)
}

/// An argument that stands just before `options`, where callers tend to put those.
pub fn before_options(value: Option<Text>, name: &str) -> Result<Option<String>> {
    match value {
        Some(Text(text)) if text.trim_start().starts_with('{') => {
            Err(Error::invalid(format!("argument \"{name}\" cannot be JSON"))
                .with_hint("Pass options by name: options => '{...}'."))
        }
        value => Ok(value.map(|text| text.0)),
    }
}

pub fn format(value: Option<Text>) -> Result<String> {
    required(before_options(value, "format")?, "format")
}

pub fn options(value: Option<Jsonb>) -> Result<Options> {
    let Jsonb(text) = required(value, "options")?;
    if text.len() > MAX_OPTIONS_BYTES {
        return Err(Error::new(Code::Limit, "options are larger than 1 MB")
            .with_hint("Pass only the options that differ from their defaults."));
    }
    Options::parse(&text)
}
