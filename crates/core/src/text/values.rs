//! What a piece of text stands for.

use super::dates::{self, Stamp};
use super::numbers;
pub use super::numbers::Number;
use crate::model::LogicalType;
use crate::model::calendar::SECONDS_PER_DAY;
use crate::model::scalar::Scalar;
use crate::source::Form;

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

impl From<Form> for Style {
    fn from(form: Form) -> Self {
        Self::BOTH[form.index()]
    }
}

/// What a form is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Numbers,
    Dates,
}

impl Topic {
    /// In the order of `Style::BOTH`.
    pub fn forms(self) -> [Form; 2] {
        match self {
            Self::Numbers => [Form::DecimalPoint, Form::DecimalComma],
            Self::Dates => [Form::Mdy, Form::Dmy],
        }
    }

    /// For a value that can be read in two ways.
    pub fn hint(self) -> &'static str {
        match self {
            Self::Numbers => "Set option \"decimal_separator\" to \".\" or \",\".",
            Self::Dates => "Set option \"date_order\" to \"dmy\" or \"mdy\".",
        }
    }
}

/// Text that the two styles read differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Date,
    /// Such as `1.234`.
    Point,
    /// Such as `1,234`.
    Comma,
}

impl Doubt {
    pub fn topic(self) -> Topic {
        if self == Self::Date { Topic::Dates } else { Topic::Numbers }
    }
}

/// What a value whose reading depends on the form says about its column's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    Only(Form),
    Either(Doubt),
}

impl Clue {
    pub fn topic(self) -> Topic {
        match self {
            Self::Only(form) => form.topic(),
            Self::Either(doubt) => doubt.topic(),
        }
    }

    /// The form of a value that has no column to go by.
    pub fn usual_form(self, day_first: Option<bool>) -> Option<Form> {
        match self {
            Self::Only(form) => Some(form),
            Self::Either(Doubt::Date) => day_first.map(|day_first| Topic::Dates.forms()[usize::from(day_first)]),
            Self::Either(Doubt::Point) => Some(Form::DecimalPoint),
            Self::Either(Doubt::Comma) => None,
        }
    }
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
    /// Whether it is plain that the other style makes the same of the `text` that this was read from.
    #[inline]
    pub fn is_alike_in_both_styles(&self, text: &str) -> bool {
        match self {
            Self::Boolean(_) | Self::NotFinite(_) => true,
            Self::Number(number) => number.fraction.is_empty() && !number.is_grouped(),
            Self::Stamp(_) => text.bytes().take(4).all(|byte| byte.is_ascii_digit()),
        }
    }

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
