//! How one file of text was read, which another engine has to be told.

use serde::{Deserialize, Serialize};

use crate::text::spelling::Spelling;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct TextLayout {
    pub compression: String,
    /// A WHATWG name. `None` for UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    pub has_byte_order_mark: bool,
    pub has_rejects: bool,
    /// In NDJSON, it spells a key in several cases.
    pub has_mixed_keys: bool,
    /// One for each column.
    pub spellings: Vec<Spelling>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub csv: Option<CsvLayout>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct CsvLayout {
    pub delimiter: String,
    pub quote: Option<char>,
    pub escape: Option<char>,
    /// That of the line before its rows, or else of its first row.
    pub line_end: String,
    /// The fields of a row, with those of unused columns at the end.
    pub width: usize,
    /// The lines above the header, or else above the rows.
    pub title_lines: u64,
    /// 0 without a header.
    pub header_lines: u64,
    /// A blank follows every delimiter.
    pub is_padded: bool,
    /// Every field is quoted, so quotes do not keep a field from being NULL.
    pub quotes_all: bool,
    /// Option `null`.
    pub nulls: Vec<String>,
    /// One of them stands in quotes, where it is text.
    pub has_quoted_null: bool,
    pub keeps_empty_rows: bool,
    /// Rows without a value were skipped.
    pub has_empty_rows: bool,
}
