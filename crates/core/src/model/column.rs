//! A column as the legacy row holds it, with the details that only measuring can add.

use serde::{Deserialize, Serialize};

use super::{Identity, JdbcType, LogicalType};

pub const MIN_LENGTH: u64 = 16;
/// ELTMaestro's largest `column_length`. Longer values hide behind it.
pub const LENGTH_CAP: u64 = 65532;

/// PostgreSQL's limit for an array.
pub const MAX_DIMENSIONS: u8 = 6;

/// ELTMaestro's rounding of a measured length.
pub fn length_class(bytes: u64) -> u64 {
    bytes.clamp(MIN_LENGTH, LENGTH_CAP).next_power_of_two().min(LENGTH_CAP)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// `<java.sql.Types id>|<name>`, or whatever else a writer stored.
    pub data_type: String,
    pub length: Option<i64>,
    pub scale: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
    /// Unknown for a row that ELTMaestro or plain DML wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    pub logical_type: LogicalType,
    pub nullable: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partition: bool,
    /// A partition column that no file holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_in_folders: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_length: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_chars: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared_length: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub days: Option<DayRange>,
    /// The type comes from a declaration, so it holds even without values.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_declared: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimated_whole_digits: Option<u32>,
    /// It has had 64-bit integers, and all are known to lie within ±2^53, where a double holds each exactly.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fits_double: bool,
    /// A partition column that is text only for its leading zeros.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_padded_integer: bool,
    /// It has infinite dates or timestamps, which `days` leaves out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_infinity: bool,
    /// What a lake table knows the column by, whatever its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_id: Option<i32>,
    /// The same across all tables, whose ids each start at 1: the table's own id, and how it stores the column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_key: Option<String>,
    /// Its place in its table's primary key, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_position: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Only a column of a table has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declaration: Option<Box<Declaration>>,
    pub null_count: u64,
    pub row_count: u64,
}

/// What a table's column may hold, beyond what `logical_type` and `declared_length` say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Declaration {
    /// Of an array: the most that it is declared with or has. Otherwise 0.
    pub dimensions: u8,
    /// Some of its arrays have fewer.
    pub has_mixed_dimensions: bool,
    /// A `numeric` without precision, or an array of them. `logical_type` has the digits of its values.
    pub is_any_number: bool,
    /// The most characters that a type such as `bit(8)` or an enum prints in.
    pub printed_length: Option<u64>,
    /// Of an enum, or an array of them, in their order.
    pub labels: Vec<String>,
}

/// The first and last day of a column's dates or timestamps, counted from 1970-01-01.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DayRange(pub i64, pub i64);

impl DayRange {
    pub fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.zip(b).map(|(a, b)| Self(a.0.min(b.0), a.1.max(b.1))).or(a).or(b)
    }
}

impl Detail {
    /// A nullable column of which nothing has been seen yet.
    pub fn of(logical_type: LogicalType) -> Self {
        Self {
            logical_type,
            nullable: true,
            is_partition: false,
            only_in_folders: false,
            max_length: None,
            max_chars: None,
            declared_length: None,
            days: None,
            is_declared: false,
            estimated_whole_digits: None,
            fits_double: false,
            is_padded_integer: false,
            has_infinity: false,
            field_id: None,
            field_key: None,
            key_position: None,
            comment: None,
            declaration: None,
            null_count: 0,
            row_count: 0,
        }
    }

    /// Whether a double holds every integer in it, as far as is known.
    pub fn has_only_small_integers(&self) -> bool {
        self.fits_double || !self.logical_type.has_wide_integers()
    }
}

impl Column {
    /// A measured column whose longest value prints in `printed_bytes`.
    pub fn measured(name: String, printed_bytes: u64, detail: Detail) -> Self {
        Self {
            name,
            data_type: JdbcType::of(&detail.logical_type).to_string(),
            length: Some(length_class(printed_bytes) as i64),
            scale: Some(detail.logical_type.scale() as i32),
            expression: None,
            detail: Some(detail),
        }
    }

    /// The measured type, or else what the legacy row implies.
    pub fn logical_type(&self) -> LogicalType {
        match &self.detail {
            Some(detail) => detail.logical_type.clone(),
            None => self.read_legacy_type().0,
        }
    }

    /// Whether both would be stored as the same legacy row.
    pub fn same_row(&self, other: &Self) -> bool {
        (&self.name, &self.data_type, self.length, self.scale)
            == (&other.name, &other.data_type, other.length, other.scale)
    }

    pub fn is_only_in_folders(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.only_in_folders)
    }

    pub fn field_key(&self) -> Option<&str> {
        self.detail.as_ref()?.field_key.as_deref()
    }

    pub fn declaration(&self) -> Option<&Declaration> {
        self.detail.as_ref()?.declaration.as_deref()
    }

    pub fn comment(&self) -> Option<&str> {
        self.detail.as_ref()?.comment.as_deref()
    }

    pub fn identity(&self) -> Identity<'_> {
        let has_id = self.detail.as_ref().is_some_and(|detail| detail.field_id.is_some());
        Identity { name: &self.name, key: self.field_key(), has_id }
    }

    pub fn nullable(&self) -> Option<bool> {
        self.detail.as_ref().map(|detail| detail.nullable)
    }
}

#[cfg(test)]
mod tests {
    use super::length_class;

    #[test]
    fn lengths_round_as_the_engine_rounds_them() {
        let classes = [0, 16, 17, 32, 33, 32768, 32769, 65532, 70000, u64::MAX].map(length_class);
        assert_eq!(classes, [16, 16, 32, 32, 64, 32768, 65532, 65532, 65532, 65532]);
    }
}
