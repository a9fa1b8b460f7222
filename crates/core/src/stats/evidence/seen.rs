//! The kind of a column's values, and how far they reach in each of the two styles.

use serde::{Deserialize, Serialize};

use crate::model::calendar::{SECONDS_PER_DAY, parse_date};
use crate::model::scalar::{ByteCounter, Scalar};
use crate::model::{DayRange, LogicalType, MAX_DECIMAL_PRECISION, MIN_LENGTH, length_class};
use crate::stats::ValueBounds;
use crate::text::numbers::{self, Digits};
use crate::text::values::{Number, Value};

/// Past this, most targets have no decimal, and a double is the better guess where it holds the values.
const USUAL_PRECISION: u32 = 38;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Seen {
    #[default]
    Nothing,
    Booleans,
    Numbers([Numbers; 2]),
    Stamps(Stamps),
    /// Times of day, which beside a duration are durations too, and the longest as it prints.
    Clocks {
        is_duration: bool,
        bytes: u64,
    },
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u32, u32, u32, u16)", into = "(u32, u32, u32, u16)")]
pub(super) struct Numbers {
    whole_digits: u32,
    /// The same with the sign.
    whole_width: u32,
    scale: u32,
    /// What at least one of them is or has.
    traits: u16,
}

const PAST_32_BITS: u16 = 1;
const PAST_64_BITS: u16 = 2;
const NEEDS_DOUBLE: u16 = 4;
const EXCEEDS_DOUBLE: u16 = 8;
/// As a double it prints longer than the least length class.
const LONG_DOUBLE: u16 = 16;
const GROUPED_FRACTION: u16 = 32;
const NO_ADDRESS: u16 = 64;
/// Whatever has `PAST_32_BITS` has this too, so that `covers` need not ask for it. The same holds for 64 bits.
const NEARLY_FILLS_32_BITS: u16 = 128;
const NEARLY_FILLS_64_BITS: u16 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "([Option<DayRange>; 2], [u8; 3])", into = "([Option<DayRange>; 2], [u8; 3])")]
pub(super) struct Stamps {
    days: [Option<DayRange>; 2],
    has_time: bool,
    has_nanos: bool,
    is_zoned: bool,
}

impl Seen {
    /// Takes in an integer, a plain decimal or an ISO date that follows others of its kind, which is most values.
    /// False for what needs a closer look. `has_point` says that a decimal point is no news.
    #[inline(always)]
    pub fn add_plain(&mut self, text: &str, has_point: bool) -> bool {
        match self {
            Self::Text => true,
            Self::Numbers([first, second]) => numbers::plain_digits(text.as_bytes()).is_some_and(|digits| {
                if has_point {
                    first.covers(digits)
                } else {
                    digits.scale == 0 && first.covers(digits) && second.covers(digits)
                }
            }),
            Self::Stamps(Stamps { days: [Some(first), Some(second)], is_zoned: false, .. }) => {
                parse_date(text).is_some_and(|day| first.0.max(second.0) <= day && day <= first.1.min(second.1))
            }
            _ => false,
        }
    }

    /// `value` is `text` as read in the style at this index.
    pub fn add(&mut self, style: usize, value: Value, text: &str) {
        if let Self::Nothing = self
            && let Value::Number(_) | Value::NotFinite(_) = value
        {
            *self = Self::Numbers(Default::default());
        }
        match (&mut *self, value) {
            (Self::Numbers(seen), Value::Number(number)) => seen[style].add(number, text),
            (Self::Numbers(seen), Value::NotFinite(_)) => seen[style].traits |= NEEDS_DOUBLE | NO_ADDRESS,
            (_, Value::Stamp(stamp)) => {
                let (day, mut days) = (stamp.seconds.div_euclid(SECONDS_PER_DAY), [None; 2]);
                days[style] = Some(DayRange(day, day));
                let has_nanos = stamp.nanos % 1000 != 0;
                self.merge(&Self::Stamps(Stamps {
                    days,
                    has_time: stamp.has_time,
                    has_nanos,
                    is_zoned: stamp.is_zoned,
                }));
            }
            (_, Value::Boolean(_)) => self.merge(&Self::Booleans),
            _ => *self = Self::Text,
        }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        match (&mut *self, other) {
            (_, Self::Nothing) | (Self::Booleans, Self::Booleans) => {}
            (Self::Nothing, _) => *self = *other,
            (Self::Numbers(own), Self::Numbers(other)) => *own = [0, 1].map(|style| own[style].union(other[style])),
            (Self::Stamps(own), Self::Stamps(other)) if own.is_zoned == other.is_zoned => {
                own.days = [0, 1].map(|style| DayRange::union(own.days[style], other.days[style]));
                own.has_time |= other.has_time;
                own.has_nanos |= other.has_nanos;
            }
            (Self::Clocks { is_duration, bytes }, Self::Clocks { is_duration: other_is, bytes: other_bytes }) => {
                (*is_duration, *bytes) = (*is_duration | other_is, *other_bytes.max(bytes));
            }
            _ => *self = Self::Text,
        }
    }

    /// `None` for text.
    pub fn logical_type(&self, style: usize) -> Option<LogicalType> {
        match self {
            Self::Nothing => Some(LogicalType::Null),
            Self::Booleans => Some(LogicalType::Boolean),
            Self::Stamps(Stamps { has_time: false, .. }) => Some(LogicalType::Date),
            Self::Stamps(seen) => {
                Some(LogicalType::Timestamp { digits: if seen.has_nanos { 9 } else { 6 }, zoned: seen.is_zoned })
            }
            Self::Clocks { is_duration: false, .. } => Some(LogicalType::Time { digits: 6, zoned: false }),
            Self::Clocks { .. } => Some(LogicalType::Duration { digits: 6 }),
            Self::Numbers(seen) => seen[style].logical_type(),
            Self::Text => None,
        }
    }

    /// For a `target` that is not text.
    pub fn value_bounds(&self, target: &LogicalType, style: usize) -> Option<ValueBounds> {
        let (bytes, days) = match (self, target) {
            (Self::Booleans, LogicalType::Boolean) => (5, None),
            (Self::Stamps(seen), LogicalType::Date) => (10, seen.days[style]),
            (Self::Stamps(seen), LogicalType::Timestamp { .. }) => (19, seen.days[style]),
            (Self::Clocks { bytes, .. }, LogicalType::Time { .. } | LogicalType::Duration { .. }) => (*bytes, None),
            (Self::Numbers(seen), LogicalType::Double) => (MIN_LENGTH + u64::from(seen[style].has(LONG_DOUBLE)), None),
            (Self::Numbers(seen), LogicalType::Int { .. } | LogicalType::Decimal { .. }) => {
                (u64::from(seen[style].whole_width) + u64::from(target.scale() > 0) + u64::from(target.scale()), None)
            }
            _ => return None,
        };
        let has_large_integer = bytes > 15 && target.exact_digits().is_some();
        let nearly_filled_bits = match (self, target) {
            (Self::Numbers(seen), LogicalType::Int { bits: 32, .. }) if seen[style].has(NEARLY_FILLS_32_BITS) => 32,
            (Self::Numbers(seen), LogicalType::Int { bits: 64, .. }) if seen[style].has(NEARLY_FILLS_64_BITS) => 64,
            _ => 0,
        };
        Some(ValueBounds {
            bytes: length_class(bytes),
            days,
            has_large_integer,
            nearly_filled_bits,
            ..ValueBounds::default()
        })
    }
}

impl Numbers {
    pub fn are_addresses(&self) -> bool {
        !self.has(NO_ADDRESS)
    }

    pub fn has_grouped_fraction(&self) -> bool {
        self.has(GROUPED_FRACTION)
    }

    pub fn has_fraction(&self) -> bool {
        self.scale > 0
    }

    #[inline]
    fn has(&self, traits: u16) -> bool {
        self.traits & traits == traits
    }

    /// Whether no plain number with these digits could add anything.
    #[inline(always)]
    fn covers(&self, Digits { is_negative, whole, scale }: Digits) -> bool {
        let is_within =
            (whole <= self.whole_digits) & (whole + u32::from(is_negative) <= self.whole_width) & (scale <= self.scale);
        let digits = whole + scale;
        let has_traits = || {
            let possible = [
                (whole > 9 && self.scale == 0, PAST_32_BITS),
                (whole > 18 && self.scale == 0, PAST_64_BITS),
                (digits + u32::from(is_negative) > 12, LONG_DOUBLE),
                (digits > 15, EXCEEDS_DOUBLE),
            ];
            possible.into_iter().all(|(may_have, it)| !may_have || self.has(it))
        };
        is_within && self.has(NO_ADDRESS) && (digits <= 9 || has_traits())
    }

    fn add(&mut self, number: Number, text: &str) {
        let (whole_digits, scale) = (number.whole_digits, number.fraction.len() as u32);
        let integer = if whole_digits > 9 && scale == 0 { number.unscaled().unwrap_or(i128::MAX) } else { 0 };
        let bits = 129 - (integer ^ (integer >> 127)).leading_zeros();
        let traits = [
            (bits > 32, PAST_32_BITS),
            (bits > 64, PAST_64_BITS),
            (ValueBounds::nearly_fills(integer, 31), NEARLY_FILLS_32_BITS),
            (ValueBounds::nearly_fills(integer, 63), NEARLY_FILLS_64_BITS),
            (number.exponent.is_some(), NEEDS_DOUBLE),
            (!self.has(EXCEEDS_DOUBLE) && !number.fits_double(), EXCEEDS_DOUBLE),
            (!self.has(LONG_DOUBLE) && is_long_double(number), LONG_DOUBLE),
            (scale > 0 && number.is_grouped(), GROUPED_FRACTION),
            (!self.has(NO_ADDRESS) && !numbers::is_address(text), NO_ADDRESS),
        ];
        let traits = traits.into_iter().fold(0, |all, (has, it)| if has { all | it } else { all });
        let whole_width = whole_digits + u32::from(number.is_negative);
        *self = self.union(Self { whole_digits, whole_width, scale, traits });
    }

    fn union(self, other: Self) -> Self {
        Self {
            whole_digits: self.whole_digits.max(other.whole_digits),
            whole_width: self.whole_width.max(other.whole_width),
            scale: self.scale.max(other.scale),
            traits: self.traits | other.traits,
        }
    }

    fn logical_type(&self) -> Option<LogicalType> {
        let (precision, scale) = (self.whole_digits.saturating_add(self.scale), self.scale);
        if !self.has(EXCEEDS_DOUBLE) && (self.has(NEEDS_DOUBLE) || (precision > USUAL_PRECISION && scale > 0)) {
            Some(LogicalType::Double)
        } else if self.has(NEEDS_DOUBLE) || precision > MAX_DECIMAL_PRECISION {
            None
        } else if scale == 0 && !self.has(PAST_64_BITS) {
            Some(LogicalType::signed(if self.has(PAST_32_BITS) { 64 } else { 32 }))
        } else {
            Some(LogicalType::Decimal { precision, scale })
        }
    }
}

fn is_long_double(number: Number) -> bool {
    // A point and `E10` add four characters to the sign and the digits.
    let width = u64::from(number.is_negative) + u64::from(number.whole_digits) + number.fraction.len() as u64;
    (number.exponent.is_some() || width + 4 > MIN_LENGTH) && {
        let mut printed = ByteCounter(0);
        Scalar::Double(number.to_double()).print(&LogicalType::Double, &mut printed);
        printed.0 > MIN_LENGTH
    }
}

impl From<(u32, u32, u32, u16)> for Numbers {
    fn from((whole_digits, whole_width, scale, traits): (u32, u32, u32, u16)) -> Self {
        Self { whole_digits, whole_width, scale, traits }
    }
}

impl From<Numbers> for (u32, u32, u32, u16) {
    fn from(seen: Numbers) -> Self {
        (seen.whole_digits, seen.whole_width, seen.scale, seen.traits)
    }
}

impl From<([Option<DayRange>; 2], [u8; 3])> for Stamps {
    fn from((days, flags): ([Option<DayRange>; 2], [u8; 3])) -> Self {
        let [has_time, has_nanos, is_zoned] = flags.map(|flag| flag != 0);
        Self { days, has_time, has_nanos, is_zoned }
    }
}

impl From<Stamps> for ([Option<DayRange>; 2], [u8; 3]) {
    fn from(seen: Stamps) -> Self {
        (seen.days, [seen.has_time, seen.has_nanos, seen.is_zoned].map(u8::from))
    }
}
