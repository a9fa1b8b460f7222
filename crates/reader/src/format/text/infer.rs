//! The narrowest type that holds every value of a column of text.

use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::model::calendar::SECONDS_PER_DAY;
use schema_profile_core::model::scalar::count_chars;
use schema_profile_core::model::{DayRange, LogicalType, MAX_DECIMAL_PRECISION, length_class};
use schema_profile_core::stats::ValueBounds;
use schema_profile_core::text::values::{Style, Value};

use super::text_reason::TextReason;
use super::{Input, Surveyed};

/// Past this, most targets have no decimal, and a double is the better guess where it holds the values.
const USUAL_PRECISION: u32 = 38;
/// With more values than this that are plainly text, so is the column, and the rest need no parsing.
const MAX_STRAYS: u64 = 20;

/// The values so far, under one style.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Seen {
    #[default]
    Nothing,
    Booleans,
    Numbers(Numbers),
    Stamps(Stamps),
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Numbers {
    whole_digits: u32,
    /// The same with the sign.
    whole_width: u32,
    scale: u32,
    integer_bits: u32,
    needs_double: bool,
    exceeds_double: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Stamps {
    days: DayRange,
    has_time: bool,
    has_nanos: bool,
    is_zoned: bool,
}

impl Seen {
    #[inline]
    fn add(&mut self, value: Option<Value>) {
        match (&mut *self, value) {
            (Self::Nothing | Self::Booleans, Some(Value::Boolean(_))) => *self = Self::Booleans,
            (Self::Nothing, Some(Value::Number(_) | Value::NotFinite(_))) => {
                *self = Self::Numbers(Numbers::default());
                self.add(value);
            }
            (Self::Numbers(seen), Some(Value::NotFinite(_))) => seen.needs_double = true,
            (Self::Numbers(seen), Some(Value::Number(number))) => {
                seen.whole_digits = seen.whole_digits.max(number.whole_digits);
                seen.whole_width = seen.whole_width.max(number.whole_digits + u32::from(number.is_negative));
                seen.scale = seen.scale.max(number.fraction.len() as u32);
                seen.needs_double |= number.exponent.is_some();
                seen.exceeds_double = seen.exceeds_double || !number.fits_double();
                if number.whole_digits > 9 && seen.scale == 0 {
                    let bits =
                        number.unscaled().map_or(128, |integer| 129 - (integer ^ (integer >> 127)).leading_zeros());
                    seen.integer_bits = seen.integer_bits.max(bits);
                }
            }
            (Self::Nothing | Self::Stamps(_), Some(Value::Stamp(stamp))) => {
                let day = stamp.seconds.div_euclid(SECONDS_PER_DAY);
                let new = Stamps {
                    days: DayRange(day, day),
                    has_time: stamp.has_time,
                    has_nanos: stamp.nanos % 1000 != 0,
                    is_zoned: stamp.is_zoned,
                };
                *self = match *self {
                    Self::Stamps(old) if old.is_zoned != new.is_zoned => Self::Text,
                    Self::Stamps(old) => Self::Stamps(Stamps {
                        days: DayRange(old.days.0.min(day), old.days.1.max(day)),
                        has_time: old.has_time || new.has_time,
                        has_nanos: old.has_nanos || new.has_nanos,
                        ..old
                    }),
                    _ => Self::Stamps(new),
                };
            }
            _ => *self = Self::Text,
        }
    }

    /// The type, and the extent where it follows from what was seen. `None` for text.
    fn infer_type(self) -> Option<(LogicalType, Option<ValueBounds>)> {
        let printed = |bytes: u32, days| {
            Some(ValueBounds {
                bytes: length_class(bytes.into()),
                days,
                has_large_integer: bytes > 15,
                ..ValueBounds::default()
            })
        };
        Some(match self {
            Self::Nothing => (LogicalType::Null, Some(ValueBounds::default())),
            Self::Booleans => (LogicalType::Boolean, printed(5, None)),
            Self::Stamps(Stamps { days, has_time: false, .. }) => (LogicalType::Date, printed(10, Some(days))),
            Self::Stamps(seen) => (
                LogicalType::Timestamp { digits: if seen.has_nanos { 9 } else { 6 }, zoned: seen.is_zoned },
                printed(19, Some(seen.days)),
            ),
            Self::Numbers(seen) => match seen.whole_digits + seen.scale {
                precision
                    if !seen.exceeds_double
                        && (seen.needs_double || (precision > USUAL_PRECISION && seen.scale > 0)) =>
                {
                    (LogicalType::Double, None)
                }
                precision if seen.needs_double || precision > MAX_DECIMAL_PRECISION => return None,
                _ if seen.scale == 0 && seen.integer_bits <= 64 => (
                    LogicalType::signed(if seen.integer_bits <= 32 { 32 } else { 64 }),
                    printed(seen.whole_width, None),
                ),
                precision => (
                    LogicalType::Decimal { precision, scale: seen.scale },
                    printed(seen.whole_width + u32::from(seen.scale > 0) + seen.scale, None),
                ),
            },
            Self::Text => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct Inference {
    pub values: u64,
    seen: [Seen; 2],
    as_text: ValueBounds,
    /// The first value that the two styles read differently, and its line.
    ambiguous: Option<(String, u64)>,
    /// The first value that kept the column from having a type, and its line.
    text_reason: Option<(TextReason, String, u64)>,
    strays: u64,
    /// Words such as N/A.
    nulls: u64,
}

/// What the options, or else the file's other columns, say about each open question.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    pub decimal_comma: Option<bool>,
    pub day_first: Option<bool>,
}

impl Inference {
    #[inline]
    pub fn add<'a>(&mut self, text: &'a str, line: u64, parse: impl Fn(&'a str, Style) -> Option<Value<'a>>) {
        self.add_as_text(text);
        if self.seen == [Seen::Text; 2] {
            return;
        }
        let text = text.trim_matches([' ', '\t', '\u{A0}']);
        let read = |index: usize| if self.seen[index] == Seen::Text { None } else { parse(text, Style::BOTH[index]) };
        let first = read(0);
        // Without a mark, and with the year first, there is nothing to read differently.
        let is_plain = first.is_some()
            && (text.as_bytes().get(4) == Some(&b'-') || text.bytes().all(|byte| byte.is_ascii_digit()));
        let second = if is_plain { first } else { read(1) };
        match (first, second) {
            (None, None) if self.strays < MAX_STRAYS => {
                if let Some(kind) = TextReason::of(text) {
                    self.strays += u64::from(kind == TextReason::Stray);
                    self.nulls += u64::from(kind == TextReason::NullWord);
                    self.text_reason.get_or_insert_with(|| (kind, excerpt(text).to_string(), line));
                    return;
                }
            }
            (Some(Value::NotFinite(_)), _) => {}
            (Some(first), Some(second)) if first != second && self.ambiguous.is_none() => {
                self.ambiguous = Some((text.to_owned(), line))
            }
            _ => {}
        }
        self.seen[0].add(first);
        self.seen[1].add(second);
    }

    /// A value whose kind is beyond doubt; `None` for one that only text can hold.
    pub fn add_certain(&mut self, text: &str, value: Option<Value>) {
        self.add_as_text(text);
        self.seen.iter_mut().for_each(|seen| seen.add(value));
    }

    #[inline]
    fn add_as_text(&mut self, text: &str) {
        self.values += 1;
        self.as_text.bytes = self.as_text.bytes.max(text.len() as u64);
        if text.len() as u64 > self.as_text.chars {
            self.as_text.chars = self.as_text.chars.max(count_chars(text.as_bytes()));
        }
    }

    /// Settles the open questions with the columns that can be read only one way, where those agree.
    pub fn evidence<'a>(columns: impl Iterator<Item = &'a Self> + Clone) -> Evidence {
        let verdict = |is_kind: fn(&Seen) -> bool| {
            let mut votes = columns
                .clone()
                .filter(|column| column.strays == 0 && column.seen.contains(&Seen::Text))
                .filter_map(|column| column.seen.iter().position(is_kind));
            votes.next().filter(|first| votes.all(|vote| vote == *first)).map(|style| style == 1)
        };
        Evidence {
            decimal_comma: verdict(|seen| matches!(seen, Seen::Numbers(_))),
            day_first: verdict(|seen| matches!(seen, Seen::Stamps(_))),
        }
    }

    /// `point_is_usual` says that `1.234` needs no evidence to be read with a decimal point.
    pub fn infer_type(
        &self,
        name: &str,
        input: &Input,
        evidence: Evidence,
        point_is_usual: bool,
        warnings: &mut Vec<Error>,
    ) -> Result<Surveyed> {
        let is_dates = self.seen.iter().any(|seen| matches!(seen, Seen::Stamps(_)));
        let (given, found) = if is_dates {
            (input.options().day_first, evidence.day_first)
        } else {
            (input.options().decimal_comma, evidence.decimal_comma)
        };
        let second_style = match (given, self.seen.map(|seen| seen != Seen::Text), &self.ambiguous) {
            (Some(given), ..) => given,
            (None, [true, true], Some((text, line))) if self.text_reason.is_none() => {
                let usual = (!is_dates && point_is_usual && text.contains('.')).then_some(false);
                found.or(usual).ok_or_else(|| {
                    let hint = if is_dates {
                        "Set option \"date_order\" to \"dmy\" or \"mdy\"."
                    } else {
                        "Set option \"decimal_separator\" to \".\" or \",\"."
                    };
                    input.malformed(
                        *line,
                        &format!(
                            "\"{}\" in column \"{name}\" can be read in two ways, and so can the rest of the column",
                            excerpt(text)
                        ),
                        hint,
                    )
                })?
            }
            (None, [first, _], _) => !first,
        };
        let mut typed = self.seen[usize::from(second_style)].infer_type();
        if let Some((kind, text, line)) = &self.text_reason {
            // Most of the values that say anything must have a type, or nearly so.
            if typed.take().is_some() && self.values - self.nulls > 2 * self.strays {
                let path = input.path();
                let describe = |value: &str| {
                    format!(
                        "column \"{name}\" of file \"{path}\" is text only because of values such as {value} at line {line}"
                    )
                };
                warnings.push(Error::quoting(Code::TypeConflict, text, describe).with_hint(kind.hint()));
            }
        }
        let (logical, value_bounds) = typed.unwrap_or((LogicalType::Text, Some(self.as_text)));
        Ok(Surveyed {
            name: name.to_owned(),
            logical,
            style: Style::BOTH[usize::from(second_style)],
            values: self.values,
            value_bounds,
        })
    }
}
