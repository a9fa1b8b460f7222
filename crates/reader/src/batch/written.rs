//! Columns of a text format, whose values have no type until one is declared: a struct of a `Kind` and the text.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, StringBuilder, UInt8Builder};
use arrow_array::cast::AsArray;
use arrow_array::types::UInt8Type;
use arrow_array::{Array, ArrayRef, StringArray, StructArray};
use arrow_schema::{DataType, Field};
use schema_profile_core::convert::{Cell, Wire};
use schema_profile_core::model::scalar::{Scalar, print_json_string};

/// A name that no file is likely to give a struct's field.
const KIND: &str = "schema_profile.kind";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The row lacks the column, so a folder may give its value.
    Missing,
    Null,
    /// A field of CSV.
    Field,
    /// The rest come from JSON.
    String,
    Number,
    Array,
    Other,
}

const KINDS: [Kind; 7] = [Kind::Missing, Kind::Null, Kind::Field, Kind::String, Kind::Number, Kind::Array, Kind::Other];

pub(crate) struct WrittenBuilder(UInt8Builder, StringBuilder);

impl WrittenBuilder {
    pub fn new() -> Self {
        Self(UInt8Builder::with_capacity(0), StringBuilder::with_capacity(0, 0))
    }

    /// Gives the length of the text.
    #[inline]
    pub fn push(&mut self, kind: Kind, text: &str) -> usize {
        self.0.append_value(kind as u8);
        self.1.append_value(text);
        text.len()
    }

    pub fn finish(&mut self) -> ArrayRef {
        let next = StringBuilder::with_capacity(self.1.len(), self.1.values_slice().len().min(1 << 18));
        let fields = vec![Field::new(KIND, DataType::UInt8, false), Field::new("text", DataType::Utf8, false)];
        let columns: Vec<ArrayRef> =
            vec![Arc::new(self.0.finish()), Arc::new(std::mem::replace(&mut self.1, next).finish())];
        Arc::new(StructArray::new(fields.into(), columns, None))
    }
}

pub(crate) struct Written<'a>(&'a [u8], &'a StringArray);

impl<'a> Written<'a> {
    pub fn of(array: &'a dyn Array) -> Option<Self> {
        let array = array.as_struct_opt()?;
        let kinds = array.column_by_name(KIND)?.as_primitive_opt::<UInt8Type>()?;
        Some(Self(kinds.values(), array.columns().get(1)?.as_string_opt()?))
    }

    #[inline]
    pub fn kind(&self, row: usize) -> Kind {
        KINDS[usize::from(self.0[row])]
    }

    #[inline]
    pub fn text(&self, row: usize) -> Option<&'a str> {
        (!matches!(self.kind(row), Kind::Missing | Kind::Null)).then(|| self.1.value(row))
    }

    /// The value as a column of type `wire` takes it.
    #[inline]
    pub fn cell<'c>(&'c self, row: usize, wire: &Wire, held: &'c mut Vec<u8>) -> Option<Cell<'c>> {
        let text = self.text(row)?;
        let holds_json = || {
            text.trim_start().starts_with(['{', '['])
                && serde_json::from_str::<&serde_json::value::RawValue>(text).is_ok()
        };
        Some(match self.kind(row) {
            Kind::Field if !matches!(wire, Wire::Text(_) | Wire::Bytes) && text.trim().is_empty() => return None,
            Kind::Field => Cell::Written(text),
            Kind::String if matches!(wire, Wire::Json { .. }) && !holds_json() => {
                held.clear();
                print_json_string(text.as_bytes(), held);
                Cell::Json(held)
            }
            Kind::String | Kind::Array => Cell::Scalar(Scalar::Text(text.as_bytes())),
            _ => Cell::Json(text.as_bytes()),
        })
    }
}
