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

/// ASCII, so that any name can be stored in a database of any encoding.
pub fn to_ascii_json(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    if json.is_ascii() {
        return json;
    }
    let escape = |unit: u16| if unit < 0x80 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    json.encode_utf16().map(escape).collect()
}
