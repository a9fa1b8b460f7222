//! The JSON that comes from outside: whole profiles, and figures that another engine measured.

mod document;
mod document_column;
mod fields;
mod measurements;

pub use document::{Document, Heading};
pub use measurements::Measurements;

/// A terabyte, which no value reaches.
const LONGEST_VALUE: i64 = 1 << 40;
