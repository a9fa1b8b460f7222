//! What a piece of text stands for.

use super::dates::{self, Stamp};
use super::numbers;
pub use super::numbers::Number;
use crate::model::LogicalType;
use crate::model::calendar::SECONDS_PER_DAY;
use crate::model::scalar::Scalar;

/// The two things that a value alone may leave open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub decimal_comma: bool,
    pub day_first: bool,
}

impl Style {
    /// A column holds numbers or dates, never both, so two styles cover every reading of it.
    pub const BOTH: [Self; 2] =
        [Self { decimal_comma: false, day_first: false }, Self { decimal_comma: true, day_first: true }];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Boolean(bool),
    Number(Number<'a>),
    NotFinite(f64),
    Stamp(Stamp),
}

#[inline]
pub fn parse(text: &str, style: Style) -> Option<Value<'_>> {
    if let Some(number) = numbers::parse(text, style.decimal_comma) {
        return Some(Value::Number(number));
    }
    parse_stamp(text, style).or(match text {
        "true" | "True" | "TRUE" => Some(Value::Boolean(true)),
        "false" | "False" | "FALSE" => Some(Value::Boolean(false)),
        "NaN" | "nan" => Some(Value::NotFinite(f64::NAN)),
        "Infinity" | "inf" | "Inf" => Some(Value::NotFinite(f64::INFINITY)),
        "-Infinity" | "-inf" | "-Inf" => Some(Value::NotFinite(f64::NEG_INFINITY)),
        _ => None,
    })
}

pub fn parse_stamp(text: &str, style: Style) -> Option<Value<'_>> {
    dates::parse(text, style.day_first).map(Value::Stamp)
}

impl Value<'_> {
    /// Hands over the value as a scalar that is on its way into the `target` type.
    pub fn with_scalar<T>(self, target: &LogicalType, consume: impl FnOnce(Scalar) -> T) -> T {
        let scalar = match self {
            Self::Boolean(value) => Scalar::Boolean(value),
            Self::NotFinite(value) => Scalar::Double(value),
            Self::Stamp(Stamp { seconds, has_time: false, .. }) => Scalar::Date(seconds.div_euclid(SECONDS_PER_DAY)),
            Self::Stamp(Stamp { seconds, nanos, .. }) => Scalar::Timestamp { seconds, nanos },
            Self::Number(number) if number.exponent.is_some() || *target == LogicalType::Double => {
                Scalar::Double(number.to_double())
            }
            Self::Number(number) => {
                let scale = number.fraction.len() as u32;
                let Some(unscaled) = number.unscaled() else {
                    let digits: num_bigint::BigInt = number.plain().replace('.', "").parse().unwrap_or_default();
                    return consume(Scalar::WideExact { unscaled: &digits.to_signed_bytes_be(), scale });
                };
                Scalar::Exact { unscaled, scale }
            }
        };
        consume(scalar)
    }
}
