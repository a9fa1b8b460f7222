//! How the values of a column depart from the spelling that every engine reads.

use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

use super::values::Value;

/// A set of departures. The bits are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Spelling(u16);

impl Spelling {
    pub const PLAIN: Self = Self(0);
    /// Blanks around the value.
    pub const PADDED: Self = Self(1);
    /// Marks between thousands.
    pub const GROUPED: Self = Self(2);
    /// A date that is not `YYYY-MM-DD`.
    pub const LOOSE_DATE: Self = Self(4);
    pub const MONTH_NAME: Self = Self(8);
    /// A time that is not `HH:MM:SS`, with a point before its fraction.
    pub const LOOSE_TIME: Self = Self(16);
    /// AM or PM.
    pub const HALF_DAY: Self = Self(32);
    /// Nothing between quotes.
    pub const EMPTY_TEXT: Self = Self(64);
    /// U+2212.
    pub const MINUS_SIGN: Self = Self(128);
    /// The objects inside spell a key in several cases.
    pub const MIXED_KEYS: Self = Self(256);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::PLAIN }
    }

    /// `value` was read from `text`.
    #[inline]
    pub fn of(text: &str, value: &Value) -> Self {
        match value {
            Value::Number(number) => {
                Self::GROUPED.when(number.is_grouped()) | Self::MINUS_SIGN.when(text.starts_with('\u{2212}'))
            }
            Value::Stamp(stamp) => Self::of_stamp(text.as_bytes(), stamp.has_time),
            Value::Boolean(_) | Value::NotFinite(_) => Self::PLAIN,
        }
    }

    fn of_stamp(text: &[u8], has_time: bool) -> Self {
        let is = |at: usize, byte: u8| text.get(at) == Some(&byte);
        let is_iso =
            is(4, b'-') && is(7, b'-') && [0, 3, 9].iter().all(|at| text.get(*at).is_some_and(u8::is_ascii_digit));
        let has_name = || text.iter().take(6).any(u8::is_ascii_alphabetic);
        let date = if is_iso { Self::PLAIN } else { Self::LOOSE_DATE | Self::MONTH_NAME.when(has_name()) };
        if !has_time {
            return date;
        }
        let is_half_day = text.windows(2).skip(10).any(|pair| matches!(pair, [b'a' | b'A' | b'p' | b'P', b'm' | b'M']));
        let is_plain = is_iso && is(13, b':') && is(16, b':') && !is(10, b',') && !is(19, b',');
        date | Self::HALF_DAY.when(is_half_day) | Self::LOOSE_TIME.when(!is_plain)
    }
}

impl BitOr for Spelling {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Spelling {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
