//! The file formats, a module each.

pub(crate) mod parquet;
pub(crate) mod text;
