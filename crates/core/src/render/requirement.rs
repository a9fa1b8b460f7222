//! What a column asks of a type, whichever the target.

use crate::model::{Column, DayRange, LENGTH_CAP, LogicalType, Reading, widen};

#[derive(Clone, Debug)]
pub struct TypeRequirement {
    pub logical: LogicalType,
    pub reading: Reading,
    pub width: Width,
    /// The longest value in bytes, where it was measured.
    pub longest: Option<u64>,
    pub days: Days,
    pub has_infinity: bool,
    pub may_have_nulls: bool,
    /// It was measured, and has no value.
    pub is_empty: bool,
    pub estimated_whole_digits: Option<u32>,
    /// It allows for all that the column of a table may hold.
    pub is_of_table: bool,
    /// What it had to leave out of that. It completes `column "x": ...`.
    pub caveat: Option<String>,
}

/// The room that values take as text, or as bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Bytes(u64),
    Declared(u64),
    Unbounded,
}

#[derive(Clone, Copy, Debug)]
pub enum Days {
    Within(DayRange),
    NoValues,
    Unknown,
}

impl TypeRequirement {
    /// The type is the column's own; its size is that of `bound`, the column at its widest.
    pub fn of(column: &Column, bound: &Column, is_declared: bool) -> Self {
        let (logical, reading) = match &column.detail {
            Some(detail) => (detail.logical_type.clone(), Reading::Exact),
            None => column.read_legacy_type(),
        };
        let (detail, widest) = (column.detail.as_ref(), bound.detail.as_ref());
        let longest = detail.and(widest).and_then(|widest| widest.max_length);
        let width = match bound.length.filter(|length| *length > 0).map(|length| length as u64) {
            _ if is_declared && detail.is_some() && logical.has_exact_length() => {
                widest.and_then(|d| d.declared_length).map_or(Width::Unbounded, Width::Declared)
            }
            Some(length) if length < LENGTH_CAP || longest.is_some_and(|longest| longest <= length) => {
                Width::Bytes(length)
            }
            _ => Width::Unbounded,
        };
        let days = match detail.and(widest).and_then(|widest| widest.days) {
            Some(range) => Days::Within(range),
            None if detail.is_some_and(|detail| detail.null_count == detail.row_count) => Days::NoValues,
            None => Days::Unknown,
        };
        Self {
            logical,
            reading,
            width,
            longest,
            days,
            has_infinity: detail.and(widest).is_some_and(|widest| widest.has_infinity),
            may_have_nulls: detail.is_none_or(|detail| detail.null_count > 0),
            is_empty: !is_declared && detail.is_some_and(|detail| detail.null_count == detail.row_count),
            estimated_whole_digits: bound.estimated_whole_digits(),
            is_of_table: false,
            caveat: None,
        }
    }

    /// The same, in the type of `bound`.
    pub fn at_widest(&self, bound: &Column) -> Self {
        let is_estimate = bound.detail.is_none() && bound.estimated_whole_digits().is_some();
        Self {
            logical: bound.logical_type(),
            reading: if is_estimate { Reading::EstimatedPrecision } else { self.reading },
            ..self.clone()
        }
    }

    /// Keeps a decimal as wide as a table that was rendered from ELTMaestro's rows may have it.
    pub fn allow_for_estimate(&mut self, earlier: Option<u32>) {
        let (Some(whole), Some(_)) = (self.estimated_whole_digits.max(earlier), self.logical.precision()) else {
            return;
        };
        let estimate = LogicalType::Decimal { precision: whole, scale: 0 };
        if let Some(wider) = widen(&[&self.logical, &estimate], false).filter(|wider| *wider != self.logical) {
            (self.logical, self.reading) = (wider, Reading::EstimatedPrecision);
        }
    }

    /// Of the values inside a nested one, only the type is known.
    pub fn inner(logical: &LogicalType) -> Self {
        Self {
            logical: logical.clone(),
            reading: Reading::Exact,
            width: Width::Unbounded,
            longest: Some(0),
            days: Days::Unknown,
            has_infinity: false,
            may_have_nulls: true,
            is_empty: false,
            estimated_whole_digits: None,
            is_of_table: false,
            caveat: None,
        }
    }
}

impl Width {
    pub fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unbounded, _) | (_, Self::Unbounded) => Self::Unbounded,
            (Self::Bytes(a), Self::Bytes(b)) => Self::Bytes(a.max(b)),
            (Self::Bytes(a) | Self::Declared(a), Self::Bytes(b) | Self::Declared(b)) => Self::Declared(a.max(b)),
        }
    }
}

impl std::fmt::Display for Width {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bytes(size) | Self::Declared(size) => write!(f, "{size}"),
            Self::Unbounded => f.write_str("unbounded"),
        }
    }
}
