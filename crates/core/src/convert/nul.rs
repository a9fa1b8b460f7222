//! The NUL character, which PostgreSQL's text cannot hold.

use serde::{Deserialize, Serialize};

use super::{Cell, Wire};
use crate::error::Result;
use crate::model::scalar::Scalar;
use crate::options::Options;

const JSON_ESCAPE: &[u8] = b"\\u0000";

/// What becomes of a NUL character when rows are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Nul {
    #[default]
    Error,
    Strip,
    Replace,
}

impl Nul {
    pub fn read(options: &mut Options) -> Result<Self> {
        let choices = [("error", Self::Error), ("strip", Self::Strip), ("replace", Self::Replace)];
        Ok(options.choice("nul", &choices)?.unwrap_or_default())
    }

    /// The cell without its NULs, in `held`. `None` if it has none, or if they are binary data to a column of `wire`.
    pub fn remove<'a>(self, cell: Cell, wire: &Wire, held: &'a mut Vec<u8>) -> Option<Cell<'a>> {
        let is_json = matches!(wire, Wire::Json { .. } | Wire::Array { .. });
        let mut rest = match (cell, wire) {
            (_, Wire::Bytes) => return None,
            (Cell::Written(text), _) => text.as_bytes(),
            (Cell::Scalar(Scalar::Text(bytes)) | Cell::Json(bytes), _) if *wire != Wire::Uuid => bytes,
            (Cell::Scalar(Scalar::Bytes(bytes)), Wire::Text(_) | Wire::Input) => bytes,
            _ => return None,
        };
        if matches!(wire, Wire::Array { element, .. } if **element == Wire::Bytes)
            || !(rest.contains(&0) || (is_json && rest.windows(JSON_ESCAPE.len()).any(|bytes| bytes == JSON_ESCAPE)))
        {
            return None;
        }
        let substitute = if self == Self::Replace { "\u{FFFD}" } else { "" }.as_bytes();
        while !rest.is_empty() {
            let (length, kept) = match rest {
                [0, ..] => (1, substitute),
                _ if is_json && rest.starts_with(JSON_ESCAPE) => (JSON_ESCAPE.len(), substitute),
                // An escaped backslash starts no escape.
                [b'\\', b'\\', ..] => (2, &rest[..2]),
                _ => (1, &rest[..1]),
            };
            held.extend_from_slice(kept);
            rest = &rest[length..];
        }
        Some(match cell {
            Cell::Written(_) => Cell::Written(str::from_utf8(held).ok()?),
            Cell::Json(_) => Cell::Json(held),
            _ => Cell::Scalar(Scalar::Text(held)),
        })
    }
}
