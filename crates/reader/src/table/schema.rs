//! A lake table's columns, as its log declares them.

use arrow_array::ArrayRef;
use schema_profile_core::model::{Field, LogicalType};
use schema_profile_core::stats::{FieldIds, LayoutColumn};

#[derive(Clone)]
pub(crate) struct TableField {
    pub name: String,
    pub id: Option<i32>,
    pub logical: LogicalType,
    pub required: bool,
    /// A struct's fields, a list's element, or a map's key and value.
    pub parts: Vec<TableField>,
    /// A file that has field ids holds it under `id`.
    pub goes_by_id: bool,
    /// What any other file may call it.
    pub stored_names: Vec<String>,
    /// Its one value in the files that were written before it was added.
    pub default: Option<ArrayRef>,
}

impl TableField {
    pub fn leaf(logical: LogicalType) -> Self {
        let (name, id, required, parts, goes_by_id, stored_names, default) = Default::default();
        Self { name, id, logical, required, parts, goes_by_id, stored_names, default }
    }

    pub fn list(element: Self) -> Self {
        let list = Self::leaf(LogicalType::List(element.logical.clone().into()));
        Self { parts: vec![element], ..list }
    }

    pub fn map(key: Self, value: Self) -> Self {
        let map = Self::leaf(LogicalType::Map(key.logical.clone().into(), value.logical.clone().into()));
        Self { parts: vec![key, value], ..map }
    }

    pub fn structure(parts: Vec<Self>) -> Self {
        let fields = parts.iter().map(|part| Field { name: part.name.clone(), logical: part.logical.clone() });
        // As in a file, a struct without fields can hold nothing.
        let logical = if parts.is_empty() { LogicalType::Null } else { LogicalType::Struct(fields.collect()) };
        Self { parts, ..Self::leaf(logical) }
    }

    pub fn column(&self) -> LayoutColumn {
        LayoutColumn {
            required: self.required && self.logical != LogicalType::Null,
            ids: self.ids(),
            ..LayoutColumn::optional(self.name.clone(), self.logical.clone())
        }
    }

    fn ids(&self) -> FieldIds {
        FieldIds::new(self.id, self.parts.iter().map(Self::ids).collect())
    }
}

/// `decimal(10, 2)`, as both table formats spell it.
pub(super) fn decimal(name: &str) -> Option<LogicalType> {
    let (precision, scale) = name.strip_prefix("decimal(")?.strip_suffix(')')?.split_once(',')?;
    let (precision, scale) = (precision.trim().parse().ok()?, scale.trim().parse().ok()?);
    ((1..=38).contains(&precision) && scale <= precision).then_some(LogicalType::Decimal { precision, scale })
}
