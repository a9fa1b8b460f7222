//! The slow, obvious profile: read every value with the parquet crate, print it, and count.
//!
//! It shares only the type vocabulary and `widen` with the product.

mod print;
mod read;
mod types;

use num_bigint::BigInt;
use schema_profile_core::model::{LogicalType, widen, widen_small};

pub use print::double_text;
pub use read::read;
pub use types::leaf_count;

const NANOS_PER_DAY: i128 = 86_400_000_000_000;

#[derive(Debug)]
pub enum Value {
    Null,
    Boolean(bool),
    Exact { unscaled: BigInt, scale: u32 },
    Float(f32),
    Double(f64),
    Text(Vec<u8>),
    Binary(Vec<u8>),
    Uuid(u128),
    Date { days: i64 },
    Time { nanos: i128 },
    Timestamp { nanos: i128 },
    Interval { months: u32, days: u32, millis: u32 },
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Struct(Vec<(String, Value)>),
}

/// A whole file in memory.
pub struct Table {
    rows: u64,
    columns: Vec<TableColumn>,
}

struct TableColumn {
    name: String,
    logical: LogicalType,
    optional: bool,
    /// Without the nulls.
    values: Vec<Value>,
}

#[derive(Debug, PartialEq)]
pub struct Figures {
    pub name: String,
    pub logical_type: LogicalType,
    pub length: u64,
    pub max_length: Option<u64>,
    pub max_chars: Option<u64>,
    pub days: Option<(i64, i64)>,
    pub nullable: bool,
    pub null_count: u64,
    pub row_count: u64,
}

pub struct Profile {
    pub columns: Vec<Figures>,
    /// Columns whose values became text for want of a lossless type. Each earns one warning.
    pub conflicts: usize,
}

pub fn profile(tables: &[&Table]) -> Profile {
    let all = || tables.iter().flat_map(|table| &table.columns);
    let mut profile = Profile { columns: Vec::new(), conflicts: 0 };
    for first in all() {
        if profile.columns.iter().any(|done| done.name.eq_ignore_ascii_case(&first.name)) {
            continue;
        }
        let parts: Vec<_> = all().filter(|column| column.name.eq_ignore_ascii_case(&first.name)).collect();
        let merged = merged_type(&parts);
        profile.conflicts += usize::from(merged.is_none() && parts.iter().any(|part| !part.values.is_empty()));
        profile.columns.push(figures(tables, &parts, merged));
    }
    profile
}

fn merged_type(parts: &[&TableColumn]) -> Option<LogicalType> {
    let all_empty = parts.iter().all(|part| part.values.is_empty());
    let deciding = parts.iter().filter(|part| all_empty || !part.values.is_empty());
    let types: Vec<_> = deciding.map(|part| &part.logical).collect();
    let has_large = parts.iter().any(|part| part.values.iter().any(|value| has_large_integer(value, &part.logical)));
    if has_large { widen(&types, false) } else { widen_small(&types, false) }
}

fn has_large_integer(value: &Value, logical: &LogicalType) -> bool {
    match (value, logical) {
        (Value::Exact { unscaled, .. }, LogicalType::Int { .. }) => *unscaled.magnitude() > (1_u64 << 53).into(),
        (Value::List(items), LogicalType::List(element)) => items.iter().any(|item| has_large_integer(item, element)),
        (Value::Map(entries), LogicalType::Map(keys, values)) => {
            entries.iter().any(|(key, value)| has_large_integer(key, keys) || has_large_integer(value, values))
        }
        (Value::Struct(members), LogicalType::Struct(fields)) => {
            members.iter().zip(fields).any(|(member, field)| has_large_integer(&member.1, &field.logical))
        }
        _ => false,
    }
}

fn figures(tables: &[&Table], parts: &[&TableColumn], merged: Option<LogicalType>) -> Figures {
    let mut texts = Vec::new();
    for part in parts {
        let shown_as = merged.as_ref().unwrap_or(&part.logical);
        texts.extend(part.values.iter().map(|value| print::text(value, shown_as)));
    }
    let bytes = texts.iter().map(|text| text.len() as u64).max();
    let chars = texts.iter().map(|text| count_chars(text)).max();
    let days = || parts.iter().flat_map(|part| &part.values).filter_map(day);
    let row_count = tables.iter().map(|table| table.rows).sum();
    let logical = merged.unwrap_or(LogicalType::Text);
    Figures {
        name: parts[0].name.clone(),
        length: bytes.unwrap_or(0).next_power_of_two().clamp(16, 65532),
        max_length: bytes.filter(|_| logical.is_text() || logical.is_binary() || logical.is_nested()),
        max_chars: chars.filter(|_| logical.is_text()),
        days: days().min().zip(days().max()).filter(|_| logical.has_days()),
        nullable: parts.len() < tables.len() || parts.iter().any(|part| part.optional),
        null_count: row_count - texts.len() as u64,
        row_count,
        logical_type: logical,
    }
}

/// Every byte but a continuation byte begins a character, also in invalid UTF-8.
fn count_chars(text: &[u8]) -> u64 {
    text.iter().filter(|byte| !(0x80..0xC0).contains(*byte)).count() as u64
}

fn day(value: &Value) -> Option<i64> {
    match value {
        Value::Date { days } => Some(*days),
        Value::Timestamp { nanos } => Some(nanos.div_euclid(NANOS_PER_DAY) as i64),
        _ => None,
    }
}
