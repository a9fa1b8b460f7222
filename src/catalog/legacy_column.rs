//! A row of `t_sql_profile_column`.

use std::hash::{DefaultHasher, Hash, Hasher};

use schema_profile_core::diff::Version;
use schema_profile_core::model::Column;

use super::encoding;
use crate::pg::spi::Row;

/// As stored: the texts are in base64.
#[derive(Clone, Hash)]
pub struct LegacyColumn {
    pub order: i64,
    pub name: String,
    pub data_type: String,
    pub expression: Option<String>,
    pub length: Option<i64>,
    pub scale: Option<i64>,
}

impl LegacyColumn {
    pub(super) fn read(row: &Row) -> Self {
        Self {
            name: row.text(0).unwrap_or_default(),
            data_type: row.text(1).unwrap_or_default(),
            expression: row.text(2),
            length: row.get(3),
            scale: row.get::<i32>(4).map(i64::from),
            order: row.get(5).unwrap_or_default(),
        }
    }

    pub(super) fn decode(self) -> Column {
        Column {
            name: encoding::decode(self.name),
            data_type: encoding::decode(self.data_type),
            expression: self.expression.map(encoding::decode),
            length: self.length,
            scale: self.scale.and_then(|scale| scale.try_into().ok()),
            detail: None,
        }
    }

    pub(super) fn is_end_mark(&self) -> bool {
        // Only names that start with "e" or "E" are worth decoding.
        self.name.trim_ascii_start().starts_with(['Z', 'R'])
            && encoding::try_decode(&self.name).is_some_and(|name| Version::is_end_mark(&name))
    }

    /// If another build hashes otherwise, that only costs one full comparison.
    fn fingerprint(&self) -> i64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish() as i64
    }

    pub(super) fn fingerprint_of(rows: &[Self]) -> i64 {
        rows.iter().fold(0, |sum, row| sum.wrapping_add(row.fingerprint()))
    }
}
