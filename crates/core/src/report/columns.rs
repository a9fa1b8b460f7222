//! A profile's columns, and how much of its length each uses.

use super::html::grouped;
use crate::diff::describe_type;
use crate::model::{Column, LENGTH_CAP, LogicalType};

/// From this share of its length on, a column is marked as about to outgrow it.
const NEARLY_FULL_PERCENT: u64 = 85;

pub(super) struct ColumnRow<'a> {
    pub name: &'a str,
    pub data_type: String,
    /// The paths of its nested fields, one to a line.
    pub fields: String,
    pub is_partition: bool,
    pub nulls: Option<String>,
    pub room: Room,
}

/// How much of its `column_length` a column uses.
pub(super) enum Room {
    /// Its type, not its length, sizes it.
    ByType,
    Unknown(u64),
    Empty(u64),
    Used {
        longest: u64,
        length: u64,
        percent: u64,
    },
}

impl<'a> ColumnRow<'a> {
    pub fn new(column: &'a Column, is_declared: bool) -> Self {
        let nulls = column.detail.as_ref().filter(|_| !is_declared).map(|it| match (it.null_count, it.nullable) {
            (0, true) => "none".to_owned(),
            (0, false) => "required".to_owned(),
            (count, _) => grouped(count),
        });
        let mut fields = Vec::new();
        list_fields(&column.logical_type(), &column.name, &mut fields);
        Self {
            name: &column.name,
            data_type: describe_type(column),
            fields: fields.join("\n"),
            is_partition: column.detail.as_ref().is_some_and(|detail| detail.is_partition),
            nulls,
            room: Room::of(column, is_declared),
        }
    }
}

/// Spelled as changes spell them.
fn list_fields(logical: &LogicalType, path: &str, paths: &mut Vec<String>) {
    match logical {
        LogicalType::List(element) => list_fields(element, &format!("{path}[]"), paths),
        LogicalType::Map(_, value) => list_fields(value, &format!("{path}{{}}"), paths),
        LogicalType::Struct(fields) => {
            for field in fields {
                let path = format!("{path}.{}", field.name);
                paths.push(path.clone());
                list_fields(&field.logical, &path, paths);
            }
        }
        _ => {}
    }
}

impl Room {
    pub fn of(column: &Column, is_declared: bool) -> Self {
        let length = column.length.unwrap_or(0).max(0) as u64;
        let detail = column.detail.as_ref().filter(|_| !is_declared);
        match detail.map(|detail| (detail.max_length, detail.null_count == detail.row_count)) {
            _ if !column.logical_type().has_exact_length() => Self::ByType,
            Some((Some(longest), _)) => {
                Self::Used { longest, length, percent: (longest * 100).checked_div(length).unwrap_or(100).min(100) }
            }
            Some((None, true)) => Self::Empty(length),
            _ => Self::Unknown(column.detail.as_ref().and_then(|detail| detail.declared_length).unwrap_or(length)),
        }
    }

    pub fn is_nearly_full(&self) -> bool {
        matches!(self, Self::Used { percent: NEARLY_FULL_PERCENT.., .. }) && !self.is_past_cap()
    }

    pub fn is_past_cap(&self) -> bool {
        matches!(self, Self::Used { longest, .. } if *longest > LENGTH_CAP)
    }
}
