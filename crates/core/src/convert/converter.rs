//! From a value in a file to the binary form of a declared type, without changing the value.

use super::numeric::write_numeric;
use super::{Wire, arrays, parse};
use crate::error::{Code, excerpt};
use crate::model::LogicalType;
use crate::model::calendar::{SECONDS_PER_DAY, day_number};
use crate::model::scalar::{Scalar, count_chars, prints_as};
use crate::pg_text::has_duplicate_keys;
use crate::source::Form;
use crate::text::values::Clue;

/// PostgreSQL counts days from 2000. Its dates and timestamps begin at `FIRST_DAY`, and end on different days.
pub const EPOCH_DAY: i64 = day_number(2000, 1, 1);
const FIRST_DAY: i64 = day_number(-4713, 11, 24);
const DATE_END: i64 = day_number(5_874_898, 1, 1);
const TIMESTAMP_END: i64 = day_number(294_277, 1, 1);

#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Scalar(Scalar<'a>),
    /// The text of a value of any type, as in CSV.
    Written(&'a str),
    /// A nested value.
    Json(&'a [u8]),
}

pub struct Misfit {
    pub code: Code,
    pub reason: String,
}

pub type Fit<T> = Result<T, Misfit>;

#[cold]
pub fn misfit<T>(code: Code, reason: &str) -> Fit<T> {
    Err(Misfit { code, reason: reason.to_owned() })
}

pub fn out_of_range<T>() -> Fit<T> {
    misfit(Code::OutOfRange, "it is out of range")
}

pub fn rounded<T>() -> Fit<T> {
    misfit(Code::OutOfRange, "it would be rounded")
}

pub fn wrong_kind<T>() -> Fit<T> {
    misfit(Code::InvalidText, "it is not a value of that type")
}

impl Cell<'_> {
    fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Scalar(Scalar::Text(bytes) | Scalar::Bytes(bytes)) | Self::Json(bytes) => Some(bytes),
            Self::Written(text) => Some(text.as_bytes()),
            Self::Scalar(_) => None,
        }
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.bytes().map_or(0, <[u8]>::len)
    }

    pub fn excerpt(&self) -> String {
        excerpt(&self.start(1000))
    }

    /// The value as text, cut after some `bytes`.
    pub fn start(&self, bytes: usize) -> String {
        match (self.bytes(), self) {
            (None, Self::Scalar(value)) => value.to_string(),
            (own, _) => String::from_utf8_lossy(own.map_or(&[], |own| &own[..own.len().min(bytes)])).into_owned(),
        }
    }
}

pub struct Converter<'a> {
    pub out: &'a mut Vec<u8>,
    pub has_cut_digits: bool,
    pub choose_form: &'a mut dyn FnMut(Clue) -> Option<Form>,
}

impl Converter<'_> {
    /// Writes a field of COPY: its length, which is -1 for NULL, and then the value.
    #[inline]
    pub fn write_field(&mut self, cell: Option<Cell>, wire: &Wire) -> Fit<()> {
        let start = self.out.len() + 4;
        self.out.extend_from_slice(&(-1_i32).to_be_bytes());
        if let Some(cell) = cell {
            self.write(cell, wire)?;
            let length = (self.out.len() - start) as i32;
            self.out[start - 4..start].copy_from_slice(&length.to_be_bytes());
        }
        Ok(())
    }

    #[inline]
    pub fn write(&mut self, cell: Cell, wire: &Wire) -> Fit<()> {
        match (wire, cell) {
            // PostgreSQL's input for an interval would round nanoseconds with no warning.
            (Wire::Input, Cell::Scalar(Scalar::Duration { count, digits: 9 })) => {
                self.has_cut_digits |= count % 1000 != 0;
                self.write(Cell::Scalar(Scalar::Duration { count: count / 1000, digits: 6 }), wire)
            }
            (Wire::Text(_) | Wire::Input, _) => {
                self.write_text(cell, if let Wire::Text(most) = wire { *most } else { None })
            }
            (Wire::Json { is_binary }, _) => self.write_json(cell, *is_binary),
            (Wire::Bytes, Cell::Written(text)) if text.starts_with("\\x") => {
                parse::hex(&text[2..]).map(|bytes| self.out.extend(bytes))
            }
            (Wire::Bytes | Wire::Uuid, Cell::Scalar(Scalar::Uuid(bytes))) => self.put(&bytes),
            (Wire::Uuid, Cell::Scalar(Scalar::Bytes(bytes))) if bytes.len() == 16 => self.put(bytes),
            (Wire::Bytes, _) => cell.bytes().map_or_else(wrong_kind, |bytes| self.put(bytes)),
            (_, Cell::Scalar(Scalar::Text(bytes) | Scalar::Bytes(bytes)) | Cell::Json(bytes)) => {
                self.write_parsed(utf8(bytes)?, wire, matches!(cell, Cell::Json(_)))
            }
            (_, Cell::Written(text)) => self.write_parsed(text, wire, false),
            (_, Cell::Scalar(value)) => self.write_scalar(value, wire),
        }
    }

    #[inline]
    fn put(&mut self, bytes: &[u8]) -> Fit<()> {
        self.out.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn write_text(&mut self, cell: Cell, most: Option<u64>) -> Fit<()> {
        let start = self.out.len();
        match (cell.bytes(), cell) {
            (None, Cell::Scalar(value)) => value.print(&LogicalType::Text, self.out),
            (bytes, _) => self.out.extend_from_slice(bytes.unwrap_or_default()),
        }
        let text = &self.out[start..];
        if text.iter().fold(false, |is_odd, byte| is_odd | (byte.wrapping_sub(1) >= 0x7F)) {
            utf8(text)?;
        }
        match most {
            Some(most) if text.len() as u64 > most && count_chars(text) > most => {
                misfit(Code::DoesNotFit, "it is too long")
            }
            _ => Ok(()),
        }
    }

    /// Text has to hold JSON. Any other scalar becomes the JSON for it.
    fn write_json(&mut self, cell: Cell, is_binary: bool) -> Fit<()> {
        const JSONB_VERSION: u8 = 1;
        self.out.extend(is_binary.then_some(JSONB_VERSION));
        let start = self.out.len();
        match cell {
            Cell::Scalar(value) if !matches!(value, Scalar::Text(_)) => {
                value.print_json(&LogicalType::Variant, false, self.out)
            }
            _ => self.out.extend_from_slice(cell.bytes().unwrap_or_default()),
        }
        let json = utf8(&self.out[start..])?;
        if !matches!(cell, Cell::Json(_)) && serde_json::from_str::<&serde_json::value::RawValue>(json).is_err() {
            return misfit(Code::InvalidText, "it is not JSON");
        }
        if is_binary && json.contains("\\u0000") && json.replace("\\\\", "").contains("\\u0000") {
            return misfit(Code::InvalidCharacter, "it holds a NUL character");
        }
        if is_binary && has_duplicate_keys(json) {
            return misfit(Code::InvalidText, "it has a key twice, which json can hold and jsonb cannot");
        }
        Ok(())
    }

    fn write_parsed(&mut self, text: &str, wire: &Wire, is_nested: bool) -> Fit<()> {
        let text = text.trim();
        match wire {
            Wire::Array { element, element_type } => arrays::write(self, text, element, *element_type, is_nested),
            Wire::Uuid => parse::hex(&text.trim_matches(['{', '}']).replace('-', ""))
                .and_then(|bytes| if bytes.len() == 16 { self.put(&bytes) } else { wrong_kind() }),
            Wire::Date if let Some(sign) = parse::infinity(text) => {
                self.put(&if sign { i32::MAX } else { i32::MIN }.to_be_bytes())
            }
            Wire::Timestamp(_) if let Some(sign) = parse::infinity(text) => {
                self.put(&if sign { i64::MAX } else { i64::MIN }.to_be_bytes())
            }
            _ => parse::with_value(text, wire, self.choose_form, |value| {
                value.map_or_else(wrong_kind, |value| write_plain(value, wire, self.out, &mut self.has_cut_digits))
            }),
        }
    }

    #[inline]
    fn write_scalar(&mut self, value: Scalar, wire: &Wire) -> Fit<()> {
        write_plain(value, wire, self.out, &mut self.has_cut_digits)
    }
}

fn utf8(bytes: &[u8]) -> Fit<&str> {
    match std::str::from_utf8(bytes) {
        Ok(text) if text.contains('\0') => misfit(Code::InvalidCharacter, "it holds a NUL character"),
        Ok(text) => Ok(text),
        Err(_) => misfit(Code::InvalidCharacter, "it is not valid UTF-8"),
    }
}

/// Booleans, numbers, dates and times.
#[inline]
fn write_plain(value: Scalar, wire: &Wire, out: &mut Vec<u8>, has_cut_digits: &mut bool) -> Fit<()> {
    let mut micros = |seconds: i64, nanos: u32, digits: u32| {
        *has_cut_digits |= !nanos.is_multiple_of(1000);
        if (nanos / 1000).is_multiple_of(10_u32.pow(6 - digits)) {
            Ok((seconds * 1_000_000 + i64::from(nanos / 1000)).to_be_bytes())
        } else {
            rounded()
        }
    };
    let within = |day: i64, end: i64| {
        if (FIRST_DAY..end).contains(&day) {
            Ok(day - EPOCH_DAY)
        } else {
            misfit(Code::DateOutOfRange, "it is out of range")
        }
    };
    match (wire, value) {
        (Wire::Date, Scalar::Infinity { is_negative }) => {
            out.extend(if is_negative { i32::MIN } else { i32::MAX }.to_be_bytes())
        }
        (Wire::Timestamp(_), Scalar::Infinity { is_negative }) => {
            out.extend(if is_negative { i64::MIN } else { i64::MAX }.to_be_bytes())
        }
        (Wire::Integer(_) | Wire::Numeric(_) | Wire::Real | Wire::Double, Scalar::Duration { count, .. }) => {
            return write_plain(Scalar::integer(count), wire, out, has_cut_digits);
        }
        (Wire::Integer(_) | Wire::Numeric(_) | Wire::Real | Wire::Double, Scalar::Months(count)) => {
            return write_plain(Scalar::integer(count), wire, out, has_cut_digits);
        }
        (Wire::Boolean, Scalar::Boolean(flag)) => out.push(flag.into()),
        (Wire::Boolean, Scalar::Exact { unscaled: bit @ (0 | 1), scale: 0 }) => out.push(bit as u8),
        (Wire::Integer(bytes), _) => {
            let integer = integer(value)?;
            if !matches!(integer >> (8 * bytes - 1), 0 | -1) {
                return out_of_range();
            }
            out.extend_from_slice(&integer.to_be_bytes()[16 - bytes..]);
        }
        (Wire::Numeric(limits), _) => write_numeric(value, *limits, out)?,
        (Wire::Real, Scalar::Float(number)) => out.extend(number.to_be_bytes()),
        (Wire::Real, Scalar::Double(number)) if number.is_nan() || f64::from(number as f32) == number => {
            out.extend((number as f32).to_be_bytes())
        }
        (Wire::Real, Scalar::Double(_)) => return rounded(),
        (Wire::Real, _) => out.extend(nearest::<f32>(value)?.to_be_bytes()),
        (Wire::Double, Scalar::Float(number)) => out.extend(f64::from(number).to_be_bytes()),
        (Wire::Double, Scalar::Double(number)) => out.extend(number.to_be_bytes()),
        (Wire::Double, _) => out.extend(nearest::<f64>(value)?.to_be_bytes()),
        (Wire::Date, Scalar::Timestamp { seconds, nanos }) if (seconds % SECONDS_PER_DAY, nanos) != (0, 0) => {
            return misfit(Code::OutOfRange, "it has a time of day");
        }
        (Wire::Date, _) => {
            out.extend((within(value.day().map_or_else(wrong_kind, Ok)?, DATE_END)? as i32).to_be_bytes())
        }
        (Wire::Time(digits), Scalar::Time { seconds, nanos })
            if seconds >= 0 && (seconds, nanos) <= (SECONDS_PER_DAY, 0) =>
        {
            out.extend(micros(seconds, nanos, *digits)?)
        }
        (Wire::Time(_), Scalar::Time { .. }) => return misfit(Code::DateOutOfRange, "it is out of range"),
        (Wire::Timestamp(digits), Scalar::Date(day)) => {
            out.extend(micros(within(day, TIMESTAMP_END)? * SECONDS_PER_DAY, 0, *digits)?)
        }
        (Wire::Timestamp(digits), Scalar::Timestamp { seconds, nanos }) => {
            within(seconds.div_euclid(SECONDS_PER_DAY), TIMESTAMP_END)?;
            out.extend(micros(seconds - EPOCH_DAY * SECONDS_PER_DAY, nanos, *digits)?);
        }
        _ => return wrong_kind(),
    }
    Ok(())
}

#[inline]
fn integer(value: Scalar) -> Fit<i128> {
    match value {
        Scalar::Exact { unscaled, scale: 0 } => Ok(unscaled),
        Scalar::Boolean(flag) => Ok(flag.into()),
        Scalar::Float(number) => integer(Scalar::Double(number.into())),
        Scalar::Double(number) if number.fract() == 0.0 => Ok(number as i128),
        Scalar::Double(number) => {
            if number.is_finite() {
                rounded()
            } else {
                out_of_range()
            }
        }
        Scalar::Exact { .. } | Scalar::WideExact { .. } => {
            let text = value.to_string();
            let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
            if fraction.bytes().all(|digit| digit == b'0') {
                whole.parse().or_else(|_| out_of_range())
            } else {
                rounded()
            }
        }
        _ => wrong_kind(),
    }
}

/// The float that gives the exact number back when it is printed to as many digits.
fn nearest<F: std::str::FromStr + std::fmt::LowerExp + zmij::Float + Copy>(value: Scalar) -> Fit<F> {
    if !matches!(value, Scalar::Exact { .. } | Scalar::WideExact { .. }) {
        return wrong_kind();
    }
    let text = value.to_string();
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let significant = digits.trim_matches('0');
    let float: F = text.parse().or_else(|_| out_of_range())?;
    if significant.is_empty() || prints_as(float, significant) { Ok(float) } else { rounded() }
}
