//! How values are spelled in the tables: base64 in the legacy ones, ASCII JSON in ours.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use schema_profile_core::error::{Code, Error, Result};

use crate::pg::datum;
pub use schema_profile_core::exchange::to_ascii_json as to_json;
use serde::de::DeserializeOwned;

/// As lenient as PostgreSQL's `decode`, which the old views used.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// On one line, as Java's basic encoder writes it.
pub fn encode(plain: &str) -> String {
    BASE64.encode(plain)
}

pub fn unwrap(stored: &str) -> String {
    stored.replace(|c: char| c.is_ascii_whitespace(), "")
}

pub fn try_decode(stored: &str) -> Option<String> {
    String::from_utf8(BASE64.decode(stored).or_else(|_| BASE64.decode(unwrap(stored))).ok()?).ok()
}

/// What does not decode stays as it is stored.
pub fn decode(stored: String) -> String {
    try_decode(&stored).unwrap_or(stored)
}

/// As the views show it: what the database's text cannot hold also stays as it is stored.
pub fn shown(stored: String) -> String {
    try_decode(&stored).filter(|plain| datum::is_representable(plain)).unwrap_or(stored)
}

/// The ways in which encoders break the same base64 into lines. Asking for each lets a plain index answer.
pub fn spellings(stored: &str) -> Vec<String> {
    let line = unwrap(stored);
    let mut spellings = vec![stored.to_owned()];
    for (width, ending) in [usize::MAX, 76, 64].into_iter().flat_map(|width| [(width, "\n"), (width, "\r\n")]) {
        let lines: Vec<_> = line.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
        spellings.extend([lines.join(ending), lines.join(ending) + ending]);
    }
    spellings.sort_unstable();
    spellings.dedup();
    spellings
}

pub fn from_json<T: DeserializeOwned + Default>(stored: Option<String>, profile_id: i64) -> Result<T> {
    stored.map_or(Ok(T::default()), |json| serde_json::from_str(&json)).map_err(|cause| {
        Error::new(Code::NotReady, format!("the side tables hold invalid data for profile {profile_id}: {cause}"))
            .with_hint("Only schema_profile should write them. Drop the profile and save it again.")
    })
}
