//! What a piece of text stands for: a number, a date, a JSON value.

pub mod dates;
pub mod json;
pub mod json_lengths;
pub mod numbers;
pub mod spelling;
pub mod text_reason;
pub mod values;
