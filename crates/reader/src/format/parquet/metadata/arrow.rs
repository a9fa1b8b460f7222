//! `ARROW:schema`: an Arrow IPC message in base64.

use arrow_ipc::{DateUnit, Field, TimeUnit, Type};
use base64::{Engine, prelude::BASE64_STANDARD};
use flatbuffers::VerifierOptions;
use schema_profile_core::error::excerpt;
use schema_profile_core::model::{LogicalType, MAX_NESTING};

use super::{Meaning, Metadata};

pub fn read(encoded: &[u8], metadata: &mut Metadata) -> Option<()> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    // The message follows its length, which since Arrow 0.15 follows a marker.
    let message = bytes.strip_prefix(&[0xFF; 4]).unwrap_or(&bytes).get(4..)?;
    // Tables may be shared, so a short message could stand for a huge schema.
    let limits = VerifierOptions {
        max_depth: MAX_NESTING + 8,
        max_tables: message.len(),
        max_apparent_size: 16 * message.len(),
        ..VerifierOptions::default()
    };
    let schema = arrow_ipc::root_as_message_with_opts(&limits, message).ok()?.header_as_schema()?;
    for field in schema.fields().into_iter().flatten() {
        let mut meaning = Meaning::default();
        add_leaves(field, &mut meaning);
        metadata.note(field.name().unwrap_or_default(), meaning);
    }
    Some(())
}

fn add_leaves(field: Field, meaning: &mut Meaning) {
    let mut pairs = field.custom_metadata().into_iter().flatten();
    match pairs.find(|pair| pair.key() == Some("ARROW:extension:name")).and_then(|pair| pair.value()) {
        Some("arrow.uuid") => return meaning.leaves.push(Some(LogicalType::Uuid)),
        // Their stored values are the whole of them.
        None | Some("arrow.json" | "arrow.parquet.variant" | "parquet.variant" | "geoarrow.wkb") => {}
        Some(name) => _ = meaning.extension.get_or_insert_with(|| excerpt(name)),
    }
    match field.children().filter(|children| !children.is_empty()) {
        Some(children) => children.iter().for_each(|child| add_leaves(child, meaning)),
        None => meaning.leaves.push(leaf_type(field)),
    }
}

/// The types that some writer stores as bare integers.
fn leaf_type(field: Field) -> Option<LogicalType> {
    let digits = |unit: TimeUnit| matches!(unit.0, 0..=3).then(|| 3 * unit.0 as u8);
    match field.type_type() {
        Type::Duration => Some(LogicalType::Duration { digits: digits(field.type_as_duration()?.unit())? }),
        Type::Timestamp => {
            let stamp = field.type_as_timestamp()?;
            let zoned = stamp.timezone().is_some_and(|zone| !zone.is_empty());
            Some(LogicalType::Timestamp { digits: digits(stamp.unit())?, zoned })
        }
        Type::Time if field.type_as_time()?.unit() == TimeUnit::SECOND => {
            Some(LogicalType::Time { digits: 0, zoned: false })
        }
        // Nothing holds a Date64 to whole days.
        Type::Date if field.type_as_date()?.unit() == DateUnit::MILLISECOND => {
            Some(LogicalType::Timestamp { digits: 3, zoned: false })
        }
        _ => None,
    }
}
