//! What follows from `created_by`.

use super::version;

/// Writers whose statistics of a flat column are right, each from this version on. Polars is not among them: it has
/// multiplied null counts by the number of pages, and let nulls into bounds.
const TRUSTED: [(&str, (u32, u32)); 6] = [
    ("parquet-cpp-arrow version ", (4, 0)),
    ("parquet-cpp version ", (1, 5)),
    ("parquet-mr version ", (1, 10)),
    ("parquet-rs version ", (40, 0)),
    ("DuckDB version v", (1, 0)),
    ("ClickHouse version ", (25, 0)),
];

#[derive(Clone, Copy, Default)]
pub struct Writer {
    pub has_sound_statistics: bool,
    /// parquet-cpp before Arrow 4 compared decimal bytes wrongly (PARQUET-1655).
    pub misorders_byte_decimals: bool,
    /// DuckDB stores an infinite date or timestamp as the largest integer, or its negative.
    pub writes_infinities: bool,
}

impl Writer {
    pub fn named(name: &str) -> Self {
        let is_from = |(prefix, first)| name.strip_prefix(prefix).and_then(version).is_some_and(|own| own >= first);
        Self {
            has_sound_statistics: TRUSTED.into_iter().any(is_from),
            misorders_byte_decimals: name.starts_with("parquet-cpp version"),
            writes_infinities: name.starts_with("DuckDB"),
        }
    }
}
