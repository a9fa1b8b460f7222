//! What a column of a table asks of a type: room for all that its declaration allows, and not only for its values.

use super::requirement::{TypeRequirement, Width};
use super::types::Mapper;
use crate::dialect::Dialect;
use crate::model::{ANY_DECIMAL, Column, LogicalType, MAX_DECIMAL_PRECISION};

/// Enough for any `interval`, in every `IntervalStyle`.
const INTERVAL_BYTES: u64 = 128;
/// What a `numeric` without precision keeps after the point, unless its values need another split.
const USUAL_SCALE: u32 = 18;

/// Whether it has PostgreSQL's own types: `NUMERIC` without precision, and arrays of any shape.
fn is_postgresql(dialect: &Dialect) -> bool {
    matches!(dialect.name, "postgresql" | "greenplum")
}

impl TypeRequirement {
    /// `bound` is the column at its widest. Without a declaration, nothing changes.
    pub(super) fn allow_for_declaration(&mut self, column: &Column, bound: &Column, dialect: &Dialect) {
        let (Some(declaration), Some(widest)) = (column.declaration(), &bound.detail) else { return };
        (self.is_of_table, self.is_empty) = (true, false);
        if declaration.is_any_number {
            self.allow_any_number(dialect);
        }
        if declaration.has_mixed_dimensions && !is_postgresql(dialect) {
            self.logical = LogicalType::Variant;
            self.caveat = Some("its arrays differ in their number of dimensions, so it becomes a document".to_owned());
        } else if let LogicalType::List(element) = &self.logical
            && !element.is_nested()
        {
            let nest = |inner: LogicalType, _| LogicalType::List(inner.into());
            self.logical = (1..declaration.dimensions).fold(self.logical.clone(), nest);
        }
        if self.logical == LogicalType::Interval {
            self.width = Width::Bytes(INTERVAL_BYTES);
        } else if self.logical.has_exact_length() {
            let declared = widest.declared_length.or(declaration.printed_length);
            let measured = widest.max_chars.or(widest.max_length).unwrap_or(0);
            self.width = declared.map_or(Width::Unbounded, |length| Width::Declared(length.max(measured)));
            // That today's values fit says nothing of tomorrow's.
            let types = &dialect.types;
            let capacity = types.binary.as_ref().filter(|_| self.logical.is_binary()).unwrap_or(&types.text).capacity;
            self.longest = self.longest.filter(|longest| *longest > capacity);
        }
    }

    /// The target's widest decimal, with the point where today's values fit.
    fn allow_any_number(&mut self, dialect: &Dialect) {
        let replace = |logical: &LogicalType, number: LogicalType| logical.map_leaves(&|_| number.clone());
        if is_postgresql(dialect) {
            self.logical = replace(&self.logical, ANY_DECIMAL);
            return;
        }
        let measured = self.logical.find(&LogicalType::exact_digits).map(|(_, digits)| digits);
        let (Some((whole, scale)), Some(rule)) = (measured, dialect.types.decimal.last()) else { return };
        let most = rule.precision.min(MAX_DECIMAL_PRECISION);
        let usual = USUAL_SCALE.min(most / 2).max(most.saturating_sub(rule.whole));
        let scale = usual.min(rule.scale).min(most.saturating_sub(whole)).max(scale);
        let whole = most.saturating_sub(scale).min(rule.whole).max(whole);
        self.logical = replace(&self.logical, LogicalType::Decimal { precision: whole + scale, scale });
        self.caveat = Some(format!(
            "its source takes numbers of any size, and it holds {whole} digits before the point and {scale} after it"
        ));
    }
}

/// The types that only the column of a table gets, since no file is loaded into them.
pub(super) fn table_type(requirement: &TypeRequirement, dialect: &Dialect) -> Option<String> {
    match &requirement.logical {
        _ if !requirement.is_of_table => None,
        LogicalType::Interval => {
            dialect.types.intervals.as_ref().filter(|it| it.seconds == it.months).map(|it| it.seconds.to_owned())
        }
        _ if !is_postgresql(dialect) => None,
        any if *any == ANY_DECIMAL => Some("NUMERIC".to_owned()),
        LogicalType::List(element) => {
            let element = TypeRequirement { is_of_table: true, ..TypeRequirement::inner(element) };
            Some(format!("{}[]", Mapper::new(dialect).map(&element).sql))
        }
        _ => None,
    }
}
