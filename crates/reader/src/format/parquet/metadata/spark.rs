//! Spark's keys: its own schema as JSON, and the calendar that it wrote in.

use parquet::file::metadata::KeyValue;
use schema_profile_core::error::excerpt;
use schema_profile_core::model::LogicalType;
use serde_json::Value;

use super::{Meaning, Metadata, value, version};

/// Which values count their days in the Julian calendar before 15 October 1582.
#[derive(Default)]
pub struct LegacyCalendar {
    dates: bool,
    int96: bool,
    /// The writer's time zone, if it is not known to be UTC.
    pub zone: Option<String>,
}

impl LegacyCalendar {
    /// Spark 2 knew no other calendar, and Spark 3.0 none for INT96.
    pub fn of(pairs: &[KeyValue]) -> Self {
        let text = |key| value(pairs, key);
        let is_before = |first| text("org.apache.spark.version").and_then(version).is_some_and(|v| v < first);
        Self {
            dates: is_before((3, 0)) || text("org.apache.spark.legacyDateTime").is_some(),
            int96: is_before((3, 1)) || text("org.apache.spark.legacyINT96").is_some(),
            zone: match text("org.apache.spark.timeZone") {
                Some("UTC" | "Etc/UTC" | "GMT" | "Etc/GMT" | "Z" | "+00:00") => None,
                Some(zone) => Some(format!("time zone \"{}\"", excerpt(zone))),
                None => Some("a time zone that it did not record".to_owned()),
            },
        }
    }

    pub fn applies_to(&self, logical: &LogicalType) -> bool {
        match logical {
            LogicalType::Date | LogicalType::Timestamp { digits: 3 | 6, zoned: true } => self.dates,
            LogicalType::Int96 => self.int96,
            _ => false,
        }
    }
}

pub fn read(json: &[u8], metadata: &mut Metadata) -> Option<()> {
    // Intervals are all that Parquet's schema lacks, and most files have none.
    if memchr::memmem::find(json, b"\"interval ").is_none() {
        return Some(());
    }
    let schema: Value = serde_json::from_slice(json).ok()?;
    for field in schema["fields"].as_array()? {
        let mut meaning = Meaning::default();
        add_leaves(&field["type"], &mut meaning.leaves);
        metadata.note(field["name"].as_str()?, meaning);
    }
    Some(())
}

/// The JSON parser bounds the depth.
fn add_leaves(spark_type: &Value, leaves: &mut Vec<Option<LogicalType>>) {
    if let Some(name) = spark_type.as_str() {
        leaves.push(name.strip_prefix("interval ").map(|fields| match fields {
            "year" | "month" | "year to month" => LogicalType::Months,
            _ => LogicalType::Duration { digits: 6 },
        }));
        return;
    }
    let fields = spark_type["fields"].as_array().into_iter().flatten().map(|field| &field["type"]);
    let parts = ["elementType", "keyType", "valueType", "sqlType"].into_iter().filter_map(|key| spark_type.get(key));
    fields.chain(parts).for_each(|part| add_leaves(part, leaves));
}
