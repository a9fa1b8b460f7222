//! The formats of sources that are files, and the options that only some of them take.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileFormat {
    /// Whichever of the others the source turns out to be in.
    Auto,
    Parquet,
    Csv,
    Ndjson,
    Json,
    Avro,
    Orc,
    Xlsx,
    Delta,
    Iceberg,
}

use FileFormat::*;

/// A table's folder may be given as `parquet`, so the lake formats and Parquet take each other's options.
const OPTIONS: [(&[&str], &[FileFormat]); 7] = [
    (&["binary_as_string"], &[Parquet, Avro, Orc, Delta, Iceberg]),
    (&["snapshot"], &[Parquet, Delta, Iceberg]),
    (&["encoding"], &[Csv, Ndjson, Json]),
    (&["date_order"], &[Csv, Ndjson, Json, Xlsx]),
    (&["delimiter", "quote", "escape", "decimal_separator"], &[Csv]),
    (&["header", "skip", "null", "keep_empty_rows"], &[Csv, Xlsx]),
    (&["sheet"], &[Xlsx]),
];

impl FileFormat {
    pub const ALL: [Self; 10] = [Auto, Parquet, Csv, Ndjson, Json, Avro, Orc, Xlsx, Delta, Iceberg];

    pub fn name(self) -> &'static str {
        match self {
            Auto => "auto",
            Parquet => "parquet",
            Csv => "csv",
            Ndjson => "ndjson",
            Json => "json",
            Avro => "avro",
            Orc => "orc",
            Xlsx => "xlsx",
            Delta => "delta",
            Iceberg => "iceberg",
        }
    }

    pub fn is_lake_table(self) -> bool {
        matches!(self, Delta | Iceberg)
    }

    /// The options that other formats take, and this one does not.
    pub fn foreign_options(self) -> Vec<&'static str> {
        let foreign = OPTIONS.iter().filter(|(_, formats)| self != Auto && !formats.contains(&self));
        foreign.flat_map(|(keys, _)| keys.iter().copied()).collect()
    }

    pub(super) fn is_specific_option(key: &str) -> bool {
        OPTIONS.iter().any(|(keys, _)| keys.contains(&key))
    }
}
