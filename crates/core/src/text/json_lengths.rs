//! How long JSON values are once they are printed in their column's type.

use std::collections::HashMap;

use crate::model::LogicalType;
use crate::model::scalar::{ByteCounter, Counter, Escaped, Output, print_json_string};
use crate::stats::ValueBounds;
use crate::text::json::{Invalid, Scanner, Token};
use crate::text::values::{Number, Style, Value, parse_stamp};

const NULL_BYTES: u64 = 4;

/// A type, prepared for looking up its fields.
pub enum Shape {
    Scalar(LogicalType),
    List(Box<Shape>),
    Map(Box<Shape>),
    Struct {
        fields: Named<Shape>,
        /// The length where every field is null.
        empty_bytes: u64,
    },
}

/// Finds a key as it is spelled, or else in any case.
pub struct Named<T> {
    pub entries: Vec<(String, T)>,
    positions: HashMap<String, usize>,
}

impl<T> Named<T> {
    pub fn new(entries: Vec<(String, T)>) -> Self {
        let names = || entries.iter().map(|(name, _)| name).zip(0..);
        let folded = names().map(|(name, position)| (name.to_lowercase(), position));
        let positions = folded.chain(names().map(|(name, position)| (name.clone(), position))).collect();
        Self { entries, positions }
    }

    /// Most objects have their keys in one order, so `next` is tried first, and then moved on.
    #[inline]
    pub fn position(&self, key: &str, next: &mut usize) -> Option<usize> {
        let position = match self.entries.get(*next) {
            Some((name, _)) if name == key => *next,
            _ => *self.positions.get(key).or_else(|| self.positions.get(&key.to_lowercase()))?,
        };
        *next = position + 1;
        Some(position)
    }
}

impl Shape {
    pub fn new(logical: &LogicalType) -> Self {
        match logical {
            LogicalType::List(element) => Self::List(Self::new(element).into()),
            LogicalType::Map(_, value) => Self::Map(Self::new(value).into()),
            LogicalType::Struct(fields) => {
                let mut names = ByteCounter(0);
                fields.iter().for_each(|field| print_json_string(field.name.as_bytes(), &mut names));
                let count = fields.len() as u64;
                let fields = fields.iter().map(|field| (field.name.clone(), Self::new(&field.logical)));
                Self::Struct {
                    fields: Named::new(fields.collect()),
                    empty_bytes: enclosed(count, names.0 + count * (1 + NULL_BYTES)),
                }
            }
            scalar => Self::Scalar(scalar.clone()),
        }
    }

    /// Takes in the next value as that of a whole column, which is nested or text.
    pub fn observe(&self, scanner: &mut Scanner, bounds: &mut ValueBounds) -> Result<(), Invalid> {
        match (self, scanner.token()?) {
            (_, Token::Null) => {}
            (Self::Scalar(target), token) if target.is_text() => {
                let mut printed = Counter::default();
                match token {
                    Token::String(text) => printed.put(text.text().as_bytes()),
                    _ => scanner.print(token, &mut printed)?,
                }
                (bounds.bytes, bounds.chars) = (bounds.bytes.max(printed.bytes), bounds.chars.max(printed.chars));
            }
            (_, token) => {
                bounds.bytes = bounds.bytes.max(self.length(scanner, token)?);
                bounds.has_large_integer = true;
            }
        }
        Ok(())
    }

    /// Most values need no printing to tell their length. Zero loses its sign.
    #[inline(always)]
    fn next_length(&self, scanner: &mut Scanner) -> Result<u64, Invalid> {
        match (self, scanner.token()?) {
            (_, Token::Null) => Ok(NULL_BYTES),
            (Self::Scalar(LogicalType::Text), Token::String(text)) => {
                let mut printed = ByteCounter(0);
                text.print(&mut printed);
                Ok(printed.0)
            }
            (Self::Scalar(LogicalType::Int { .. }), Token::Number(text)) if !text.starts_with("-0") => {
                Ok(text.len() as u64)
            }
            (Self::Scalar(LogicalType::Decimal { scale, .. }), Token::Number(text)) if !text.starts_with("-0") => {
                let whole = text.bytes().take_while(|byte| *byte != b'.').count() as u64;
                Ok(whole + u64::from(*scale > 0) + u64::from(*scale))
            }
            (_, token) => self.length(scanner, token),
        }
    }

    /// As compact JSON, with null for the fields that the value lacks.
    fn length(&self, scanner: &mut Scanner, token: Token) -> Result<u64, Invalid> {
        let (mut count, mut printed) = (0, ByteCounter(0));
        match (self, token) {
            (Self::List(element), Token::Array) => {
                scanner.elements(|scanner| {
                    count += 1;
                    element.next_length(scanner).map(|length| printed.0 += length)
                })?;
                return Ok(enclosed(count, printed.0));
            }
            (Self::Map(value), Token::Object) => {
                scanner.members(|scanner, key| {
                    count += 1;
                    key.print(&mut printed);
                    value.next_length(scanner).map(|length| printed.0 += 1 + length)
                })?;
                return Ok(enclosed(count, printed.0));
            }
            (Self::Struct { fields, empty_bytes }, Token::Object) => {
                let mut next = 0;
                scanner.members(|scanner, key| {
                    let Some(position) = fields.position(&key.text(), &mut next) else {
                        return scanner.value().map(drop);
                    };
                    count += 1;
                    fields.entries[position].1.next_length(scanner).map(|length| printed.0 += length)
                })?;
                return Ok((empty_bytes + printed.0).saturating_sub(count * NULL_BYTES));
            }
            (Self::Scalar(LogicalType::Text), _) => {
                printed.put(b"\"\"");
                scanner.print(token, &mut Escaped(&mut printed))?;
            }
            (Self::Scalar(target), Token::Number(text)) => {
                print(Value::Number(Number::of_json(text)), target, &mut printed)
            }
            (Self::Scalar(target), Token::String(text)) => {
                // Day and month are as long either way round.
                let text = text.text();
                let stamp = Style::BOTH.into_iter().find_map(|style| parse_stamp(text.trim(), style));
                stamp.into_iter().for_each(|stamp| print(stamp, target, &mut printed));
            }
            _ => scanner.print(token, &mut printed)?,
        }
        Ok(printed.0)
    }
}

fn print(value: Value, target: &LogicalType, out: &mut ByteCounter) {
    value.with_scalar(target, |scalar| scalar.print_json(target, false, out));
}

/// The length of `count` parts, with their commas and brackets.
fn enclosed(count: u64, bytes: u64) -> u64 {
    2 + count.saturating_sub(1) + bytes
}

/// Whether lengths measured in one type hold for a wider one.
pub fn prints_alike(own: &LogicalType, wider: &LogicalType) -> bool {
    use LogicalType::*;
    match (own, wider) {
        (Null, _) => true,
        (Int { .. } | Decimal { .. }, Int { .. } | Decimal { .. }) => own.scale() == wider.scale(),
        (Timestamp { zoned: own, .. }, Timestamp { zoned: wider, .. }) => own == wider,
        (List(own), List(wider)) | (Map(_, own), Map(_, wider)) => prints_alike(own, wider),
        (Struct(own), Struct(wider)) => {
            let by_name: HashMap<_, _> = wider.iter().map(|field| (&field.name, &field.logical)).collect();
            own.len() == wider.len()
                && own.iter().all(|own| by_name.get(&own.name).is_some_and(|wider| prints_alike(&own.logical, wider)))
        }
        _ => own == wider,
    }
}
