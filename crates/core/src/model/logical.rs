//! The platform-neutral type of a column.

use serde::{Deserialize, Serialize};

/// How deeply types may nest. It bounds every recursion over a type.
pub const MAX_NESTING: usize = 100;
pub const MAX_DECIMAL_PRECISION: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum LogicalType {
    Null,
    Boolean,
    Int {
        bits: u8,
        signed: bool,
    },
    Decimal {
        precision: u32,
        scale: u32,
    },
    Float16,
    Float,
    Double,
    Text,
    Enum,
    Json,
    Binary,
    Bson,
    Fixed(u32),
    Date,
    /// `digits` counts the fractional digits of a second.
    Time {
        digits: u8,
        zoned: bool,
    },
    Timestamp {
        digits: u8,
        zoned: bool,
    },
    /// Parquet's old timestamp, which does not say whether it is an instant.
    Int96,
    Uuid,
    Interval,
    /// A length of time, stored as a count of units of which a second has `10^digits`.
    Duration {
        digits: u8,
    },
    /// A count of months, which have no length in seconds.
    Months,
    Variant,
    Geometry,
    Geography,
    List(Box<LogicalType>),
    Map(Box<LogicalType>, Box<LogicalType>),
    Struct(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub logical: LogicalType,
}

impl LogicalType {
    pub const fn signed(bits: u8) -> Self {
        Self::Int { bits, signed: true }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text | Self::Enum | Self::Json)
    }

    pub fn is_binary(&self) -> bool {
        matches!(self, Self::Binary | Self::Bson | Self::Fixed(_))
    }

    pub fn is_nested(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(..) | Self::Struct(_))
    }

    pub fn is_duration(&self) -> bool {
        matches!(self, Self::Duration { .. } | Self::Months)
    }

    /// At any depth.
    pub fn has_durations(&self) -> bool {
        self.any(&Self::is_duration)
    }

    /// What a duration counts.
    pub fn unit_name(&self) -> &'static str {
        match self {
            Self::Duration { digits: 0 } => "seconds",
            Self::Duration { digits: 3 } => "milliseconds",
            Self::Duration { digits: 6 } => "microseconds",
            Self::Duration { .. } => "nanoseconds",
            _ => "months",
        }
    }

    /// Whether it has, at any depth, integers that may be too large for a double.
    pub fn has_wide_integers(&self) -> bool {
        self.any(&|logical| matches!(logical, Self::Int { bits: 64, .. }))
    }

    /// Whether the longest value is reported exactly, as `max_length`.
    pub fn has_exact_length(&self) -> bool {
        self.is_text()
            || self.is_binary()
            || self.is_nested()
            || matches!(self, Self::Variant | Self::Geometry | Self::Geography)
    }

    /// Whether values fall on calendar days, which not every target can hold.
    pub fn has_days(&self) -> bool {
        matches!(self, Self::Date | Self::Timestamp { .. } | Self::Int96)
    }

    /// The digits before and after the point that an exact number can have.
    pub fn exact_digits(&self) -> Option<(u32, u32)> {
        match *self {
            Self::Int { bits: 8, .. } => Some((3, 0)),
            Self::Int { bits: 16, .. } => Some((5, 0)),
            Self::Int { bits: 32, .. } => Some((10, 0)),
            Self::Int { signed, .. } => Some((if signed { 19 } else { 20 }, 0)),
            Self::Decimal { precision, scale } => Some((precision.saturating_sub(scale), scale)),
            _ => None,
        }
    }

    /// `column_precision`.
    pub fn precision(&self) -> Option<u32> {
        match *self {
            Self::Decimal { precision, .. } => Some(precision),
            Self::Int { bits: 64, signed: false } => Some(20),
            _ => None,
        }
    }

    /// `column_decimal_digits`.
    pub fn scale(&self) -> u32 {
        match *self {
            Self::Decimal { scale, .. } => scale,
            Self::Time { digits, .. } | Self::Timestamp { digits, .. } | Self::Duration { digits } => digits.into(),
            Self::Int96 => 6,
            _ => 0,
        }
    }

    /// The first type, this one or one inside it, of which `test` has something to say.
    pub fn find<T>(&self, test: &impl Fn(&Self) -> Option<T>) -> Option<(&Self, T)> {
        test(self).map(|found| (self, found)).or_else(|| match self {
            Self::List(element) => element.find(test),
            Self::Map(key, value) => key.find(test).or_else(|| value.find(test)),
            Self::Struct(fields) => fields.iter().find_map(|field| field.logical.find(test)),
            _ => None,
        })
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        self.find(&|logical| test(logical).then_some(())).is_some()
    }

    /// The same shape, with each type that is not nested replaced.
    pub fn map_leaves(&self, replace: &impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::List(element) => Self::List(element.map_leaves(replace).into()),
            Self::Map(key, value) => Self::Map(key.map_leaves(replace).into(), value.map_leaves(replace).into()),
            Self::Struct(fields) => {
                let field = |own: &Field| Field { name: own.name.clone(), logical: own.logical.map_leaves(replace) };
                Self::Struct(fields.iter().map(field).collect())
            }
            leaf => replace(leaf),
        }
    }

    /// The same type, with each duration replaced by the integer that stores it.
    pub fn without_durations(&self) -> Self {
        self.map_leaves(&|leaf| match leaf {
            Self::Duration { .. } => Self::signed(64),
            Self::Months => Self::signed(32),
            other => other.clone(),
        })
    }

    /// The narrowest type without unsigned integers that holds every value of this one.
    pub fn without_unsigned(&self) -> Self {
        match *self {
            Self::Int { bits: 64, signed: false } => Self::Decimal { precision: 20, scale: 0 },
            Self::Int { bits, signed: false } => Self::signed(bits * 2),
            _ => self.clone(),
        }
    }
}
