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
