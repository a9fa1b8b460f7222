//! A request for a source's rows, and the batches that answer it.

use serde::{Deserialize, Serialize};

use super::FileRequest;
use crate::convert::Wire;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowRequest {
    pub files: FileRequest,
    pub wanted: Vec<Wanted>,
    pub undeclared: Undeclared,
}

/// A declared column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wanted {
    /// Its name in the files.
    pub name: String,
    /// That of a profile's column, which finds it in a lake table that has renamed it since.
    pub field_key: Option<String>,
    pub wire: Wire,
    /// For messages.
    pub type_name: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Value,
    /// A value that must not be NULL.
    Key,
    /// It takes the file's path below the source.
    FileName,
}

/// A row that option `max_rejects` has let be set aside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reject {
    /// Its position in the listing.
    pub file: usize,
    /// From 1, among the file's rows whether they parse or not.
    pub row: u64,
    /// `None` for a row that does not parse, whose `value` is then its text.
    pub column: Option<String>,
    pub value: Option<String>,
    pub reason: String,
}

impl Reject {
    pub const MAX_VALUE_BYTES: usize = 2000;

    /// The start of a long value.
    pub fn keep(value: &str) -> String {
        let (start, rest) = value.split_at(value.floor_char_boundary(Self::MAX_VALUE_BYTES));
        format!("{start}{}", if rest.is_empty() { "" } else { "..." })
    }
}

/// Consecutive rows of one file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Batch {
    #[serde(skip)]
    pub bytes: Vec<u8>,
    pub rows: u64,
    pub file: String,
    /// From 1.
    pub first_row: u64,
}

/// What becomes of a column that the files have and the declaration lacks.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Undeclared {
    Ignore,
    Warn,
    Refuse,
}

impl Undeclared {
    pub fn or_refuse(self, strict: bool) -> Self {
        if strict { Self::Refuse } else { self }
    }
}
