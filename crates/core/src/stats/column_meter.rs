//! Measuring values that arrive one by one with a declared type, as those of a table or a query do.

use super::ValueBounds;
use crate::error::{Code, Error};
use crate::model::scalar::{Scalar, count_chars};
use crate::model::{ANY_DECIMAL, Column, Declaration, DeclaredType, Detail, LogicalType, MAX_DIMENSIONS, length_class};

/// What a table says of a column besides its type.
#[derive(Clone)]
pub struct TableColumn {
    pub not_null: bool,
    pub key_position: Option<u32>,
    pub comment: Option<String>,
    pub declaration: Declaration,
}

pub struct ColumnMeter {
    name: String,
    declared: DeclaredType,
    in_table: Option<TableColumn>,
    /// Of the arrays that have an element: the fewest and the most dimensions.
    dimensions: (u8, u8),
    values: u64,
    value_bounds: ValueBounds,
    /// Of decimals: the most digits before the point, the same with the sign, and the most after it.
    digits: (u32, u32, u32),
    has_infinities: bool,
}

impl ColumnMeter {
    pub fn new(name: String, declared: DeclaredType, in_table: Option<TableColumn>) -> Self {
        Self {
            name,
            declared,
            in_table,
            dimensions: (MAX_DIMENSIONS, 0),
            values: 0,
            value_bounds: ValueBounds::default(),
            digits: (1, 1, 0),
            has_infinities: false,
        }
    }

    pub fn logical_type(&self) -> &LogicalType {
        &self.declared.logical
    }

    pub fn add(&mut self, value: Scalar) {
        self.values += 1;
        match value {
            Scalar::Text(bytes) if self.declared.logical.is_text() => {
                self.value_bounds.bytes = self.value_bounds.bytes.max(bytes.len() as u64);
                if bytes.len() as u64 > self.value_bounds.chars {
                    self.value_bounds.chars = self.value_bounds.chars.max(count_chars(bytes));
                }
            }
            value => self.value_bounds.observe(value, &self.declared.logical),
        }
    }

    /// A decimal in plain notation, or NaN or an infinity.
    pub fn add_decimal(&mut self, text: &str) {
        self.values += 1;
        self.note_digits(text);
    }

    fn note_digits(&mut self, text: &str) {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        match whole.trim_start_matches('-') {
            digits if digits.starts_with(|c: char| c.is_ascii_digit()) => {
                self.digits = (
                    self.digits.0.max(digits.len() as u32),
                    self.digits.1.max(whole.len() as u32),
                    self.digits.2.max(fraction.len() as u32),
                );
            }
            _ => self.has_infinities = true,
        }
    }

    /// JSON, of which the blanks between values do not count.
    pub fn add_json(&mut self, json: &str) {
        let (mut is_string, mut is_escaped) = (false, false);
        let counts = |byte: &u8| {
            let was_escaped = std::mem::replace(&mut is_escaped, false);
            match byte {
                b'\\' if is_string => is_escaped = !was_escaped,
                b'"' if !was_escaped => is_string = !is_string,
                _ => {}
            }
            is_string || !byte.is_ascii_whitespace()
        };
        self.values += 1;
        self.value_bounds.has_large_integer = true;
        self.value_bounds.bytes = self.value_bounds.bytes.max(json.bytes().filter(counts).count() as u64);
        // Brackets may be a document's own.
        if self.declared.logical.is_nested()
            && !self.declared.logical.any(&|it| *it == LogicalType::Variant)
            && json != "[]"
        {
            let depth = json.bytes().take(MAX_DIMENSIONS.into()).take_while(|byte| *byte == b'[').count() as u8;
            self.dimensions = (self.dimensions.0.min(depth), self.dimensions.1.max(depth));
        }
        if self.declared.logical.any(&|logical| *logical == ANY_DECIMAL) {
            json.split(['[', ']', ',', '"'])
                .filter(|number| !matches!(*number, "" | "null"))
                .for_each(|number| self.note_digits(number));
        }
    }

    /// A date or timestamp that stands for infinity.
    pub fn add_infinity(&mut self) {
        self.values += 1;
        self.has_infinities = true;
    }

    pub fn finish(mut self, rows: u64, warnings: &mut Vec<Error>) -> Column {
        let (whole, whole_width, scale) = self.digits;
        let printed = u64::from(whole_width + u32::from(scale > 0) + scale);
        let is_numeric = self.declared.logical == ANY_DECIMAL;
        let declaration = self.in_table.as_ref().map(|column| {
            let dimensions = column.declaration.dimensions.max(self.dimensions.1);
            Box::new(Declaration {
                dimensions,
                has_mixed_dimensions: self.dimensions.0 < dimensions,
                is_any_number: self.declared.logical.any(&|logical| *logical == ANY_DECIMAL),
                ..column.declaration.clone()
            })
        });
        let logical = sized_by_values(self.declared.logical, &LogicalType::Decimal { precision: whole + scale, scale });
        if let LogicalType::Decimal { scale, .. } = logical {
            self.value_bounds.bytes =
                length_class(u64::from(whole_width + u32::from(scale > 0) + scale) * u64::from(self.values > 0));
        }
        if logical.is_text() {
            self.value_bounds.chars = self.value_bounds.chars.max(if is_numeric { printed } else { 0 });
            self.value_bounds.bytes = self.value_bounds.bytes.max(self.value_bounds.chars);
        }
        if self.has_infinities {
            let message =
                format!("column \"{}\" holds NaN or infinity, which its type cannot hold on most targets", self.name);
            warnings
                .push(Error::new(Code::DoesNotFit, message).with_hint("Profile a query that turns them into NULL."));
        }
        let detail = Detail {
            nullable: self.in_table.as_ref().is_none_or(|column| !column.not_null),
            key_position: self.in_table.as_ref().and_then(|column| column.key_position),
            comment: self.in_table.and_then(|column| column.comment),
            declaration,
            declared_length: self.declared.length,
            is_declared: true,
            row_count: rows,
            ..Detail::of(logical)
        };
        self.value_bounds.column(&self.name, self.values, detail)
    }
}

/// A `numeric` without precision takes that of its values, and is text where that is past all bounds.
fn sized_by_values(declared: LogicalType, measured: &LogicalType) -> LogicalType {
    match declared {
        LogicalType::List(element) => LogicalType::List(sized_by_values(*element, measured).into()),
        any if any == ANY_DECIMAL && measured.precision() > any.precision() => LogicalType::Text,
        any if any == ANY_DECIMAL => measured.clone(),
        other => other,
    }
}
