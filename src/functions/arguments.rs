//! Arguments arrive as `Option`s, so that NULL is an error that names them instead of a silent no-op.

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::options::Options;

use crate::pg::datum::{Jsonb, Text};

const MAX_SHORT_MEGABYTES: usize = 1;
/// A list of the most columns that a source may have.
const MAX_TEXT_MEGABYTES: usize = 16;
/// An exported profile of as many.
const MAX_DOCUMENT_MEGABYTES: usize = 128;

pub fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| {
        Error::new(Code::NullArgument, format!("argument \"{name}\" must not be null"))
            .with_hint(format!("Pass a value for {name}."))
    })
}

fn within(megabytes: usize, text: String, name: &str) -> Result<String> {
    if text.len() > megabytes << 20 {
        return Err(Error::new(Code::Limit, format!("argument \"{name}\" is larger than {megabytes} MB"))
            .with_hint("Check that the arguments are in the right order, or split the work into several calls."));
    }
    Ok(text)
}

pub fn text(value: Option<Text>, name: &str) -> Result<String> {
    within(MAX_TEXT_MEGABYTES, required(value, name)?.0, name)
}

pub fn document(value: Option<Jsonb>, name: &str) -> Result<String> {
    within(MAX_DOCUMENT_MEGABYTES, required(value, name)?.0, name)
}

pub fn short_json(value: Option<Jsonb>, name: &str) -> Result<String> {
    within(MAX_SHORT_MEGABYTES, required(value, name)?.0, name)
}

/// An argument that stands just before `options`, where callers tend to put those.
pub fn before_options(value: Option<Text>, name: &str) -> Result<Option<String>> {
    match value {
        Some(Text(text)) if text.trim_start().starts_with('{') => {
            Err(Error::invalid(format!("argument \"{name}\" cannot be JSON"))
                .with_hint("Pass options by name: options => '{...}'."))
        }
        value => value.map(|text| within(MAX_SHORT_MEGABYTES, text.0, name)).transpose(),
    }
}

pub fn format(value: Option<Text>) -> Result<String> {
    required(before_options(value, "format")?, "format")
}

pub fn options(value: Option<Jsonb>) -> Result<Options> {
    Options::parse(&short_json(value, "options")?)
}
