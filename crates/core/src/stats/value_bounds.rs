//! What measuring keeps of a column's values.

use serde::{Deserialize, Serialize};

use crate::model::scalar::{Counter, Scalar};
use crate::model::{Column, DayRange, Detail, LogicalType, length_class};

/// From this share of its type's limit, an integer nearly fills it.
pub const NEARLY_FULL_PERCENT: u128 = 80;

/// How far a column's values reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueBounds {
    /// Exact for a type that has a `max_length`; otherwise only its length class is.
    pub bytes: u64,
    pub chars: u64,
    pub days: Option<DayRange>,
    /// It may have an integer beyond ±2^53.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_large_integer: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_infinity: bool,
    /// The bits of the integer type that a value nearly fills, or 0. It means nothing for a nested column.
    #[serde(default)]
    pub nearly_filled_bits: u8,
}

impl ValueBounds {
    pub fn union(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.max(other.bytes),
            chars: self.chars.max(other.chars),
            days: DayRange::union(self.days, other.days),
            has_large_integer: self.has_large_integer | other.has_large_integer,
            has_infinity: self.has_infinity | other.has_infinity,
            nearly_filled_bits: self.nearly_filled_bits.max(other.nearly_filled_bits),
        }
    }

    pub fn covers(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The column whose `values` reach this far. `detail` has its type and its row count.
    pub fn column(self, name: &str, values: u64, detail: Detail) -> Column {
        let detail = Detail {
            max_length: (values > 0 && detail.logical_type.has_exact_length()).then_some(self.bytes),
            max_chars: (values > 0 && detail.logical_type.is_text()).then_some(self.chars),
            days: self.days.filter(|_| detail.logical_type.has_days()),
            fits_double: (detail.fits_double || detail.logical_type.has_wide_integers()) && !self.has_large_integer,
            has_infinity: self.has_infinity && !detail.logical_type.is_text(),
            null_count: detail.row_count.saturating_sub(values),
            ..detail
        };
        Column::measured(name.to_owned(), self.bytes, detail)
    }

    /// Takes in one value as it prints in the `target` type.
    pub fn observe(&mut self, value: Scalar, target: &LogicalType) {
        let mut printed = Counter::default();
        value.print(target, &mut printed);
        *self = self.union(Self {
            bytes: if target.has_exact_length() { printed.bytes } else { length_class(printed.bytes) },
            chars: if target.is_text() { printed.chars } else { 0 },
            days: value.day().filter(|_| target.has_days()).map(|day| DayRange(day, day)),
            has_large_integer: matches!(value, Scalar::Exact { unscaled, .. } if unscaled.unsigned_abs() > 1 << 53)
                && matches!(target, LogicalType::Int { .. }),
            has_infinity: matches!(value, Scalar::Infinity { .. }),
            nearly_filled_bits: match (value, target) {
                (Scalar::Exact { unscaled, .. }, &LogicalType::Int { bits, signed })
                    if Self::nearly_fills(unscaled, bits - u8::from(signed)) =>
                {
                    bits
                }
                _ => 0,
            },
        });
    }

    /// `bits` leaves out the sign.
    pub(crate) fn nearly_fills(integer: i128, bits: u8) -> bool {
        integer.unsigned_abs().saturating_mul(100) >= NEARLY_FULL_PERCENT << bits
    }
}
