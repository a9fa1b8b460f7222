//! The text that PostgreSQL's input functions take, read far enough to tell whether they keep a value whole.

mod interval;
mod json;
mod literal;

use std::ffi::CStr;

pub use interval::{has_stray_marks, is_whole_interval};
pub use json::has_duplicate_keys;
pub use literal::{ArrayText, MAX_DIMENSIONS, multirange_bounds, record_fields};

/// The settings that decide how values are read from text and printed.
/// Each value is spelled as `SHOW` gives it, so that a setting that has it already costs one look-up.
pub const TEXT_FORMS: [(&CStr, &CStr); 11] = [
    (c"array_nulls", c"on"),
    (c"bytea_output", c"hex"),
    (c"DateStyle", c"ISO, MDY"),
    (c"extra_float_digits", c"1"),
    (c"IntervalStyle", c"postgres"),
    (c"lc_monetary", c"C"),
    (c"quote_all_identifiers", c"off"),
    (c"standard_conforming_strings", c"on"),
    (c"TimeZone", c"UTC"),
    (c"timezone_abbreviations", c"Default"),
    (c"xmloption", c"content"),
];

/// The words and numbers of a text, without their order, case, punctuation and the zeros that end a fraction.
pub fn words(text: &str) -> Vec<String> {
    let plain = |word: &str| {
        let is_fraction = word.contains('.') && !word.contains(char::is_alphabetic);
        if is_fraction { word.trim_end_matches('0').trim_end_matches('.') } else { word }.to_lowercase()
    };
    let parts = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-'));
    let mut words: Vec<_> = parts.filter(|word| !word.is_empty()).map(plain).collect();
    words.sort_unstable();
    words
}
