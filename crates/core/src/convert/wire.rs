//! A PostgreSQL type, as far as writing its binary form needs to know it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wire {
    Boolean,
    /// Of 2, 4 or 8 bytes.
    Integer(usize),
    Real,
    Double,
    /// With its precision and scale, if it has any.
    Numeric(Option<(i32, i32)>),
    /// With the most characters, if it has a limit.
    Text(Option<u64>),
    Bytes,
    Date,
    /// With their fractional digits. Timestamps without a zone are in UTC.
    Time(u32),
    Timestamp(u32),
    Uuid,
    Json {
        is_binary: bool,
    },
    Array {
        element: Box<Wire>,
        element_type: u32,
    },
    /// Any other type. The field is text, for the type's own input function.
    Input,
}
