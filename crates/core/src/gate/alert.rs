//! Something about the new files that a person should know. It never quotes a value.

use crate::diff::{Change, Kind, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlertKind {
    ColumnMissing,
    NullsRose,
    RowsFell,
    NearlyFull,
}

#[derive(Clone, Debug)]
pub struct Alert {
    /// For a nested field, its path.
    pub column_name: Option<String>,
    pub kind: AlertKind,
    pub detail: String,
    pub first_file: String,
}

impl AlertKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::ColumnMissing => "column_missing",
            Self::NullsRose => "nulls_rose",
            Self::RowsFell => "rows_fell",
            Self::NearlyFull => "nearly_full",
        }
    }

    pub fn severity(self) -> Severity {
        if self == Self::ColumnMissing { Severity::Breaking } else { Severity::Info }
    }
}

impl Alert {
    /// A column that no file has any more is `dropped`, and need not be told twice.
    pub fn beyond<'a>(alerts: &'a [Self], changes: &[Change]) -> Vec<&'a Self> {
        let dropped = changes.iter().filter(|change| change.kind == Kind::Dropped);
        let dropped: std::collections::HashSet<_> = dropped.map(|change| change.column_name.to_lowercase()).collect();
        let is_told = |alert: &Self| alert.column_name.as_ref().is_some_and(|it| dropped.contains(&it.to_lowercase()));
        alerts.iter().filter(|alert| !is_told(alert)).collect()
    }
}

impl std::fmt::Display for Alert {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(name) = &self.column_name {
            write!(f, "Column \"{name}\": ")?;
        }
        write!(f, "{} in file \"{}\". {}", self.kind.label(), self.first_file, self.detail)
    }
}
