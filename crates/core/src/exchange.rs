//! Text that others may have written: whole profiles, figures that another engine measured, and a profile's arguments.

mod agent_args;
mod document;
mod document_column;
mod fields;
mod measurements;

pub use agent_args::AgentArgs;
pub use document::{Document, Heading};
pub use measurements::Measurements;

/// A terabyte, which no value reaches.
const LONGEST_VALUE: i64 = 1 << 40;
