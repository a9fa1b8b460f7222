//! A file's columns, as its reader declares them.

use serde::{Deserialize, Serialize};

use super::caution::Caution;
use crate::model::{Detail, Identity, LogicalType};

/// The top-level columns of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layout {
    pub columns: Vec<LayoutColumn>,
    /// Paths of the fields whose annotation was not understood.
    pub unknown_annotations: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<Caution>,
    /// Some of its dates or timestamps are in Spark's legacy calendar.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_legacy_calendar: bool,
    /// In a lake table, whose columns these are: the file also holds others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_dropped_columns: bool,
    /// In a lake table: the file's own layout, if it and the names of its folders give the table's rows without the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plain: Option<Box<Layout>>,
    /// Of a measured file of CSV or JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Box<super::TextLayout>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LayoutColumn {
    pub name: String,
    pub logical: LogicalType,
    pub required: bool,
    /// The type that it is stored in, for a column of the null type or of one that only its writer's metadata reveals.
    /// A load by position has to match it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub physical: Option<LogicalType>,
    /// Empty outside a lake table.
    #[serde(default, skip_serializing_if = "FieldIds::is_empty")]
    pub ids: FieldIds,
    /// `Detail::field_key`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_key: Option<String>,
}

/// The field id of a value, and those of its parts: a struct's fields, a list's element, or a map's key and value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FieldIds {
    pub id: Option<i32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<FieldIds>,
}

impl FieldIds {
    /// Without any id it is the default, whatever the parts.
    pub fn new(id: Option<i32>, parts: Vec<Self>) -> Self {
        Some(Self { id, parts }).filter(|ids| !ids.is_empty()).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.id.is_none() && self.parts.iter().all(Self::is_empty)
    }
}

impl LayoutColumn {
    pub fn optional(name: String, logical: LogicalType) -> Self {
        Self { name, logical, required: false, physical: None, ids: FieldIds::default(), field_key: None }
    }

    /// What is known of it in `rows` rows before they are read.
    pub fn detail(&self, rows: u64) -> Detail {
        let (nullable, field_id, field_key) = (!self.required, self.ids.id, self.field_key.clone());
        Detail { nullable, field_id, field_key, row_count: rows, ..Detail::of(self.logical.clone()) }
    }

    pub fn identity(&self) -> Identity<'_> {
        Identity { name: &self.name, key: self.field_key.as_deref(), has_id: self.ids.id.is_some() }
    }

    /// A column that gives evidence in place of a type, so that files with the same names share a layout.
    pub fn undecided(name: String) -> Self {
        Self::optional(name, LogicalType::Null)
    }
}
