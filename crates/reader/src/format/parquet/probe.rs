//! What to look for in a flat column's values, and when to stop looking.

use schema_profile_core::fault::{Fault, Outcome};
use schema_profile_core::model::scalar::{Scalar, count_chars};
use schema_profile_core::model::{DayRange, LogicalType, MIN_LENGTH};
use schema_profile_core::stats::ValueBounds;

use super::leaf::{Leaf, Physical};
use super::values::take_plain;
use crate::batch::{array, int96_micros};
use crate::measure::columnar::is_surely_short;

/// The length class above `MIN_LENGTH`. No double, date or timestamp prints longer.
const SECOND_CLASS: u64 = 32;

pub trait Probe {
    fn observe(&self, value: &[u8], value_bounds: &mut ValueBounds) -> Outcome<()>;

    /// Takes `count` plain-encoded values off the front of `data`.
    fn observe_plain(&self, data: &mut &[u8], count: usize, value_bounds: &mut ValueBounds) -> Outcome<()>;

    /// Whether no further value could raise the bounds.
    fn is_final(&self, _value_bounds: &ValueBounds) -> bool {
        false
    }

    /// Whether it is never final.
    fn needs_all(&self) -> bool;
}

fn take_words<'a, const N: usize>(data: &mut &'a [u8], count: usize) -> Outcome<&'a [[u8; N]]> {
    Ok(data.split_off(..count * N).ok_or(Fault::Cut)?.as_chunks().0)
}

/// Text and binary: a walk over length prefixes, which looks into a value only if it could hold more
/// characters than any before it.
pub struct Lengths {
    pub counts_chars: bool,
}

impl Probe for Lengths {
    #[inline]
    fn observe(&self, value: &[u8], value_bounds: &mut ValueBounds) -> Outcome<()> {
        let length = value.len() as u64;
        value_bounds.bytes = value_bounds.bytes.max(length);
        if self.counts_chars && length > value_bounds.chars {
            value_bounds.chars = value_bounds.chars.max(count_chars(value));
        }
        Ok(())
    }

    fn observe_plain(&self, data: &mut &[u8], count: usize, value_bounds: &mut ValueBounds) -> Outcome<()> {
        let harmless_length = |value_bounds: &ValueBounds| {
            (if self.counts_chars { value_bounds.chars } else { value_bounds.bytes }) as usize
        };
        let (mut rest, mut harmless) = (*data, harmless_length(value_bounds));
        for _ in 0..count {
            let value = take_plain(&mut rest, None)?;
            if value.len() > harmless {
                self.observe(value, value_bounds)?;
                harmless = harmless_length(value_bounds);
            }
        }
        *data = rest;
        Ok(())
    }

    fn needs_all(&self) -> bool {
        true
    }
}

/// Doubles: all that matters is whether one prints longer than 16.
pub struct Doubles;

impl Probe for Doubles {
    #[inline]
    fn observe(&self, value: &[u8], value_bounds: &mut ValueBounds) -> Outcome<()> {
        let value = f64::from_le_bytes(array(value, 0));
        value_bounds.bytes = value_bounds.bytes.max(MIN_LENGTH);
        if !self.is_final(value_bounds) && !is_surely_short(value) {
            value_bounds.observe(Scalar::Double(value), &LogicalType::Double);
        }
        Ok(())
    }

    fn observe_plain(&self, data: &mut &[u8], count: usize, value_bounds: &mut ValueBounds) -> Outcome<()> {
        for batch in take_words::<8>(data, count)?.chunks(64) {
            if self.is_final(value_bounds) {
                break;
            }
            if !batch.iter().fold(true, |short, word| short & is_surely_short(f64::from_le_bytes(*word))) {
                batch.iter().try_for_each(|word| self.observe(word, value_bounds))?;
            }
        }
        Ok(())
    }

    fn is_final(&self, value_bounds: &ValueBounds) -> bool {
        value_bounds.bytes >= SECOND_CLASS
    }

    fn needs_all(&self) -> bool {
        false
    }
}

/// Every other type: prints the values, or only the least and the greatest where those print longest.
pub struct Printed<'a> {
    pub leaf: &'a Leaf,
    pub target: &'a LogicalType,
}

impl Printed<'_> {
    /// The length, or the length class, that all values of the type share, if they do.
    pub fn only_length(&self) -> Option<u64> {
        use LogicalType::*;
        match (&self.leaf.meaning.logical, self.target) {
            (Uuid, _) => Some(36),
            (Fixed(width), Fixed(_) | Binary) => Some((*width).into()),
            (_, Text) => None,
            // Only its values say whether the type is nearly full.
            (own @ Int { .. }, target) if own == target => None,
            (Boolean | Int { bits: ..=32, .. }, Boolean | Int { .. } | Double)
            | (_, Float16 | Float | Months | Time { digits: ..=6, .. }) => Some(MIN_LENGTH),
            (own, Decimal { scale, .. }) => {
                let longest = 1 + own.exact_digits()?.0.max(1) + u32::from(*scale > 0) + scale;
                (u64::from(longest) <= MIN_LENGTH).then_some(MIN_LENGTH)
            }
            _ => None,
        }
        .filter(|_| !self.target.is_text())
    }

    /// Whether the least and the greatest value settle the bounds.
    pub fn follows_order(&self) -> bool {
        match self.leaf.meaning.logical {
            // 10^15 prints shorter as a double than its neighbours do.
            LogicalType::Int { bits: 64, .. } if *self.target == LogicalType::Double => false,
            LogicalType::Int { .. } | LogicalType::Decimal { .. } | LogicalType::Date => true,
            LogicalType::Timestamp { .. } => !self.target.is_text(),
            _ => false,
        }
    }

    fn observe_extremes<const N: usize>(
        &self,
        words: &[[u8; N]],
        key: impl Fn(&[u8; N]) -> i64,
        value_bounds: &mut ValueBounds,
    ) -> Outcome<()> {
        let Some(first) = words.first() else { return Ok(()) };
        let mut extremes = [(key(first), first); 2];
        for word in words {
            match key(word) {
                least if least < extremes[0].0 => extremes[0] = (least, word),
                greatest if greatest > extremes[1].0 => extremes[1] = (greatest, word),
                _ => {}
            }
        }
        if extremes.iter().any(|(_, word)| self.leaf.is_infinite(*word)) {
            return words.iter().try_for_each(|word| self.observe(word, value_bounds));
        }
        extremes.into_iter().try_for_each(|(_, word)| self.observe(word, value_bounds))
    }
}

impl Probe for Printed<'_> {
    #[inline]
    fn observe(&self, value: &[u8], value_bounds: &mut ValueBounds) -> Outcome<()> {
        match self.leaf.scalar(value)? {
            stamp @ Scalar::Timestamp { .. } if self.target.has_days() => {
                value_bounds.bytes = SECOND_CLASS;
                value_bounds.days = DayRange::union(value_bounds.days, stamp.day().map(|day| DayRange(day, day)));
            }
            Scalar::Infinity { .. } if matches!(self.target, LogicalType::Timestamp { .. }) => {
                (value_bounds.bytes, value_bounds.has_infinity) = (SECOND_CLASS, true);
            }
            scalar => value_bounds.observe(scalar, self.target),
        }
        Ok(())
    }

    fn observe_plain(&self, data: &mut &[u8], count: usize, value_bounds: &mut ValueBounds) -> Outcome<()> {
        let is_signed =
            self.follows_order() && !matches!(self.leaf.meaning.logical, LogicalType::Int { signed: false, .. });
        match self.leaf.physical {
            Physical::Int32 if is_signed => {
                self.observe_extremes(take_words(data, count)?, |word| i32::from_le_bytes(*word).into(), value_bounds)
            }
            Physical::Int64 if is_signed => {
                self.observe_extremes(take_words(data, count)?, |word| i64::from_le_bytes(*word), value_bounds)
            }
            Physical::Int96 if self.target.has_days() => {
                self.observe_extremes(take_words(data, count)?, int96_micros, value_bounds)
            }
            _ => (0..count).try_for_each(|_| self.observe(take_plain(data, self.leaf.width)?, value_bounds)),
        }
    }

    fn is_final(&self, value_bounds: &ValueBounds) -> bool {
        value_bounds.bytes >= SECOND_CLASS
            && match self.target {
                LogicalType::Int { .. } => value_bounds.has_large_integer && value_bounds.nearly_filled_bits > 0,
                // The longest is `PT-2562047788015215H-30M-8S`.
                other => matches!(other, LogicalType::Double | LogicalType::Time { .. } | LogicalType::Duration { .. }),
            }
    }

    fn needs_all(&self) -> bool {
        self.target.has_days() || self.target.has_exact_length()
    }
}
