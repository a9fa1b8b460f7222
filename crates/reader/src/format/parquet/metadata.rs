//! What a writer says about its values in the footer, beside the Parquet schema.

mod arrow;
mod pandas;
mod spark;
mod writer;

use std::collections::HashMap;

use parquet::file::metadata::KeyValue;
use schema_profile_core::model::LogicalType;
use schema_profile_core::stats::Caution;
pub use spark::LegacyCalendar;
pub use writer::Writer;

/// A longer value of a footer's key is not parsed.
const MAX_VALUE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Metadata {
    /// By the names of top-level columns.
    pub columns: HashMap<String, Meaning>,
    pub calendar: LegacyCalendar,
    pub cautions: Vec<Caution>,
}

/// What a column is to its writer.
#[derive(Default)]
pub struct Meaning {
    /// For each leaf in depth-first order, a type that Parquet may have no annotation for.
    pub leaves: Vec<Option<LogicalType>>,
    /// An extension type in it that none of ours stands for.
    pub extension: Option<String>,
}

impl Metadata {
    pub fn read(pairs: &[KeyValue]) -> Self {
        type Parser = fn(&[u8], &mut Metadata) -> Option<()>;
        let parsers: [(&str, Parser); 3] = [
            ("ARROW:schema", arrow::read),
            ("org.apache.spark.sql.parquet.row.metadata", spark::read),
            ("pandas", pandas::read),
        ];
        let mut metadata = Self { calendar: LegacyCalendar::of(pairs), ..Self::default() };
        for (key, parse) in parsers {
            if value(pairs, key)
                .is_some_and(|text| text.len() > MAX_VALUE_BYTES || parse(text.as_bytes(), &mut metadata).is_none())
            {
                metadata.cautions.push(Caution::UnreadableKey(key.to_owned()));
            }
        }
        metadata
    }

    /// A file that passed through several writers has the keys of each, and the first to say something counts.
    fn note(&mut self, column: &str, meaning: Meaning) {
        if meaning.extension.is_some() || meaning.leaves.iter().any(Option::is_some) {
            self.columns.entry(column.to_owned()).or_insert(meaning);
        }
    }
}

fn value<'a>(pairs: &'a [KeyValue], key: &str) -> Option<&'a str> {
    pairs.iter().find(|pair| pair.key == key).map(|pair| pair.value.as_deref().unwrap_or_default())
}

/// The type of a leaf that the Parquet schema calls `stored`, if it can be what its writer `meant`.
pub fn refine(stored: &LogicalType, meant: &LogicalType) -> Option<LogicalType> {
    use LogicalType::*;
    match (stored, meant) {
        (Int { bits: 64, signed: true }, Duration { .. } | Timestamp { .. })
        | (Int { bits: 32, signed: true }, Months | Time { .. })
        | (Fixed(16), Uuid) => Some(meant.clone()),
        // fastparquet stores a timedelta as a time of day.
        (Time { digits: digits @ 6.., .. }, Duration { .. }) => Some(Duration { digits: *digits }),
        _ => None,
    }
}

/// The first two numbers of a version such as `1.17.0`.
fn version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
