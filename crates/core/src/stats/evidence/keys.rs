//! Whether the keys of the objects at one path are data, which makes them a map.
//!
//! Each count only grows as rows are added. So the answer does not depend on how rows are split, and the keys can be
//! forgotten as soon as it is yes.

use crate::text::dates;

/// Numbers, dates and UUIDs.
const MAX_VALUE_KEYS: usize = 100;
/// Keys with a digit that occur in a small object. A wide struct has `col1` to `col5000` too, but all at once.
const MAX_SCATTERED_KEYS: usize = 1000;
const MAX_KEYS: usize = 10_000;
/// The most keys of a small object.
pub(super) const SMALL_OBJECT: usize = 100;

#[derive(Clone, Debug, Default)]
pub(super) struct KeyCounts {
    all: usize,
    values: usize,
    pub scattered: usize,
}

impl KeyCounts {
    pub fn add(&mut self, key: &str) {
        let is_uuid = key.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && key.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
        let is_number =
            has_digit(key) && key.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.' | b'/' | b':'));
        let is_value = is_uuid || is_number || dates::parse(key, true).is_some();
        (self.all, self.values) = (self.all + 1, self.values + usize::from(is_value));
    }

    pub fn are_data(&self) -> bool {
        self.values > MAX_VALUE_KEYS || self.scattered > MAX_SCATTERED_KEYS || self.all > MAX_KEYS
    }
}

pub(super) fn has_digit(key: &str) -> bool {
    key.bytes().any(|byte| byte.is_ascii_digit())
}
