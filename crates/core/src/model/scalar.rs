//! Single values, and how they print: as Spark casts them to a string, and as compact JSON.

use base64::{Engine, prelude::BASE64_STANDARD};
use num_bigint::{BigInt, Sign};

use super::LogicalType;
use super::calendar::{SECONDS_PER_DAY, civil};

/// Where printed text goes.
pub trait Output {
    fn put(&mut self, bytes: &[u8]);
}

impl Output for Vec<u8> {
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

impl Output for &mut dyn Output {
    fn put(&mut self, bytes: &[u8]) {
        (**self).put(bytes);
    }
}

/// Counts text instead of keeping it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counter {
    pub bytes: u64,
    pub chars: u64,
}

impl Output for Counter {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        self.chars += count_chars(bytes);
    }
}

/// The same, where characters do not matter.
pub struct ByteCounter(pub u64);

impl Output for ByteCounter {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.0 += bytes.len() as u64;
    }
}

/// Counts the bytes that begin a character, so that invalid UTF-8 is measured too.
#[inline]
pub fn count_chars(bytes: &[u8]) -> u64 {
    const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
    let (words, tail) = bytes.as_chunks::<8>();
    let continuing_in = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word);
        ((word & !(word << 1) & HIGH_BITS) >> 7).wrapping_mul(HIGH_BITS >> 7) >> 56
    };
    let continuing =
        words.iter().map(continuing_in).sum::<u64>() + tail.iter().filter(|byte| *byte & 0xC0 == 0x80).count() as u64;
    bytes.len() as u64 - continuing
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    Boolean(bool),
    /// An integer, or a decimal's digits.
    Exact {
        unscaled: i128,
        scale: u32,
    },
    /// The same past 128 bits, in big-endian two's complement.
    WideExact {
        unscaled: &'a [u8],
        scale: u32,
    },
    Float(f32),
    Double(f64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    Date(i64),
    Time {
        seconds: i64,
        nanos: u32,
    },
    Timestamp {
        seconds: i64,
        nanos: u32,
    },
    Uuid([u8; 16]),
    Interval {
        months: u32,
        days: u32,
        millis: u32,
    },
    /// A count of units of which a second has `10^digits`.
    Duration {
        count: i64,
        digits: u8,
    },
    Months(i32),
    /// A date or timestamp after all others, or before them.
    Infinity {
        is_negative: bool,
    },
}

impl Scalar<'_> {
    pub fn integer(value: impl Into<i128>) -> Self {
        Self::Exact { unscaled: value.into(), scale: 0 }
    }

    /// Splits a count of units, of which a second has `10^digits`, into seconds and nanoseconds.
    pub fn split_seconds(count: i64, digits: u8) -> (i64, u32) {
        let per_second = 10_i64.pow(digits.into());
        (count.div_euclid(per_second), (count.rem_euclid(per_second) * (1_000_000_000 / per_second)) as u32)
    }

    pub fn day(&self) -> Option<i64> {
        match *self {
            Self::Date(days) => Some(days),
            Self::Timestamp { seconds, .. } => Some(seconds.div_euclid(SECONDS_PER_DAY)),
            _ => None,
        }
    }

    /// The same value in a wider type. A decimal gains its zeros when it prints.
    fn widened(self, target: &LogicalType) -> Self {
        match (self, target) {
            (Self::Exact { unscaled, scale: 0 }, LogicalType::Double) => Self::Double(unscaled as f64),
            (Self::Float(value), LogicalType::Double) => Self::Double(value.into()),
            (Self::Date(days), LogicalType::Timestamp { .. }) => {
                Self::Timestamp { seconds: days * SECONDS_PER_DAY, nanos: 0 }
            }
            (Self::Text(bytes), LogicalType::Binary) => Self::Bytes(bytes),
            _ => self,
        }
    }

    /// Prints the value as one of the `target` type.
    pub fn print(self, target: &LogicalType, out: &mut impl Output) {
        let shown_scale = if let LogicalType::Decimal { scale, .. } = target { *scale } else { 0 };
        match self.widened(target) {
            Self::Boolean(value) => out.put(if value { b"true" } else { b"false" }),
            Self::Exact { unscaled, scale } => {
                let mut buffer = itoa::Buffer::new();
                let digits = match u64::try_from(unscaled.unsigned_abs()) {
                    Ok(small) => buffer.format(small),
                    Err(_) => buffer.format(unscaled.unsigned_abs()),
                };
                print_decimal(unscaled < 0, digits, scale, shown_scale, out);
            }
            Self::WideExact { unscaled, scale } => {
                let value = BigInt::from_signed_bytes_be(unscaled);
                print_decimal(value.sign() == Sign::Minus, &value.magnitude().to_string(), scale, shown_scale, out);
            }
            Self::Float(value) => print_float(zmij::Buffer::new().format(value), out),
            Self::Double(value) => print_float(zmij::Buffer::new().format(value), out),
            Self::Text(bytes) | Self::Bytes(bytes) => out.put(bytes),
            Self::Date(days) => print_date(days, out),
            Self::Time { seconds, nanos } => print_clock(seconds, nanos, out),
            Self::Timestamp { seconds, nanos } => {
                print_date(seconds.div_euclid(SECONDS_PER_DAY), out);
                out.put(b" ");
                print_clock(seconds.rem_euclid(SECONDS_PER_DAY), nanos, out);
            }
            Self::Uuid(bytes) => {
                for (index, byte) in bytes.into_iter().enumerate() {
                    out.put(if matches!(index, 4 | 6 | 8 | 10) { b"-" } else { b"" });
                    out.put(&hex(byte));
                }
            }
            Self::Interval { months, days, millis } => {
                out.put(format!("P{months}M{days}DT{}", millis / 1000).as_bytes());
                print_fraction(millis % 1000 * 1_000_000, out);
                out.put(b"S");
            }
            Self::Duration { count, digits } => print_duration(count, digits, out),
            Self::Months(months) => out.put(format!("P{months}M").as_bytes()),
            Self::Infinity { is_negative } => out.put(if is_negative { b"-infinity" } else { b"infinity" }),
        }
    }

    /// Prints the value as JSON. A map's key is always a string.
    pub fn print_json(self, target: &LogicalType, is_key: bool, out: &mut impl Output) {
        let value = self.widened(target);
        let is_bare = match value {
            Self::Text(bytes) => return print_json_string(bytes, out),
            Self::Boolean(_) | Self::Exact { .. } | Self::WideExact { .. } => true,
            Self::Float(number) => number.is_finite(),
            Self::Double(number) => number.is_finite(),
            _ => false,
        };
        if is_bare && !is_key {
            return value.print(target, out);
        }
        out.put(b"\"");
        if let Self::Bytes(bytes) = value {
            let mut encoded = [0; 256];
            for piece in bytes.chunks(192) {
                let length = BASE64_STANDARD.encode_slice(piece, &mut encoded).unwrap_or(0);
                out.put(&encoded[..length]);
            }
        } else {
            value.print(target, out);
        }
        // Without it, whoever casts the text reads it in the session's zone.
        if let (Self::Timestamp { .. }, LogicalType::Timestamp { zoned: true, .. }) = (value, target) {
            out.put(b"+00:00");
        }
        out.put(b"\"");
    }
}

pub fn print_json_string(text: &[u8], out: &mut impl Output) {
    out.put(b"\"");
    escape_json(text, out);
    out.put(b"\"");
}

/// Writes what it is given as the inside of a JSON string.
pub struct Escaped<'a>(pub &'a mut dyn Output);

impl Output for Escaped<'_> {
    fn put(&mut self, bytes: &[u8]) {
        escape_json(bytes, self.0);
    }
}

#[inline]
pub fn needs_json_escape(byte: u8) -> bool {
    (byte < 0x20) | (byte == b'"') | (byte == b'\\')
}

/// Looks at eight bytes at a time. Never wrongly false.
#[inline]
fn may_need_escapes(text: &[u8]) -> bool {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let has_byte_below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7) != 0;
    let has_special = |word: &[u8; 8]| {
        let word = u64::from_ne_bytes(*word);
        let has = |byte: u8| has_byte_below(word ^ (ONES * u64::from(byte)), 1);
        has_byte_below(word, 0x20) | has(b'"') | has(b'\\')
    };
    text.last_chunk().is_none_or(|last| has_special(last) || text.as_chunks().0.iter().any(has_special))
}

fn escape_json(text: &[u8], out: &mut (impl Output + ?Sized)) {
    if !may_need_escapes(text) {
        return out.put(text);
    }
    let mut rest = text;
    while let Some(at) = rest.iter().position(|byte| needs_json_escape(*byte)) {
        out.put(&rest[..at]);
        match rest[at] {
            0x08 => out.put(b"\\b"),
            0x0C => out.put(b"\\f"),
            b'\n' => out.put(b"\\n"),
            b'\r' => out.put(b"\\r"),
            b'\t' => out.put(b"\\t"),
            control @ ..0x20 => out.put(&[b'\\', b'u', b'0', b'0', hex(control)[0], hex(control)[1]]),
            other => out.put(&[b'\\', other]),
        }
        rest = &rest[at + 1..];
    }
    out.put(rest);
}

fn hex(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|nibble| b"0123456789abcdef"[usize::from(nibble)])
}

fn zeros(count: usize, out: &mut impl Output) {
    (0..count).for_each(|_| out.put(b"0"));
}

fn padded(number: u64, width: usize, out: &mut impl Output) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number);
    zeros(width.saturating_sub(digits.len()), out);
    out.put(digits.as_bytes());
}

fn print_decimal(negative: bool, digits: &str, scale: u32, shown_scale: u32, out: &mut impl Output) {
    let (whole, fraction) = digits.as_bytes().split_at(digits.len().saturating_sub(scale as usize));
    out.put(if negative { b"-" } else { b"" });
    out.put(if whole.is_empty() { b"0" } else { whole });
    if scale.max(shown_scale) > 0 {
        out.put(b".");
        zeros(scale as usize - fraction.len(), out);
        out.put(fraction);
        zeros(shown_scale.saturating_sub(scale) as usize, out);
    }
}

/// Rewrites the shortest digits that round-trip in Java's notation: plain from 0.001 up to 10^7, else `1.5E-9`.
fn print_float(shortest: &str, out: &mut impl Output) {
    let magnitude = shortest.trim_start_matches('-');
    out.put(&shortest.as_bytes()[..shortest.len() - magnitude.len()]);
    match magnitude {
        "inf" => return out.put(b"Infinity"),
        "NaN" | "0.0" => return out.put(magnitude.as_bytes()),
        _ => {}
    }
    let (mantissa, shift) = magnitude.split_once('e').map_or((magnitude, 0), |(m, e)| (m, e.parse().unwrap_or(0)));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut buffer = [b'0'; 32];
    buffer[..whole.len()].copy_from_slice(whole.as_bytes());
    buffer[whole.len()..][..fraction.len()].copy_from_slice(fraction.as_bytes());
    let first = buffer.iter().position(|digit| *digit != b'0').unwrap_or(0);
    let end = buffer.iter().rposition(|digit| *digit != b'0').unwrap_or(0) + 1;
    let exponent: i32 = whole.len() as i32 - 1 - first as i32 + shift;

    if (-3..0).contains(&exponent) {
        out.put(&b"0.00"[..(1 - exponent) as usize]);
        return out.put(&buffer[first..end]);
    }
    let is_plain = (0..7).contains(&exponent);
    let point = first + 1 + if is_plain { exponent as usize } else { 0 };
    out.put(&buffer[first..point]);
    out.put(b".");
    out.put(&buffer[point..end.max(point + 1)]);
    if !is_plain {
        out.put(b"E");
        out.put(itoa::Buffer::new().format(exponent).as_bytes());
    }
}

fn print_date(days: i64, out: &mut impl Output) {
    let (year, month, day) = civil(days);
    out.put(match year {
        ..0 => b"-",
        10_000.. => b"+",
        _ => b"",
    });
    padded(year.unsigned_abs(), 4, out);
    for part in [month, day] {
        out.put(&[b'-', b'0' + (part / 10) as u8, b'0' + (part % 10) as u8]);
    }
}

fn print_clock(seconds: i64, nanos: u32, out: &mut impl Output) {
    out.put(if seconds < 0 { b"-" } else { b"" });
    let seconds = seconds.unsigned_abs();
    padded(seconds / 3600, 2, out);
    for part in [seconds / 60 % 60, seconds % 60] {
        out.put(&[b':', b'0' + (part / 10) as u8, b'0' + (part % 10) as u8]);
    }
    print_fraction(nanos, out);
}

/// ISO 8601, as `PT1H30M0.5S`. Each part has the sign, and none is so large that a reader's float would round it.
fn print_duration(count: i64, digits: u8, out: &mut impl Output) {
    let per_second = 10_u64.pow(digits.into());
    let (seconds, fraction) = (count.unsigned_abs() / per_second, count.unsigned_abs() % per_second);
    let sign: &[u8] = if count < 0 { b"-" } else { b"" };
    out.put(b"PT");
    for (number, unit) in [(seconds / 3600, b"H"), (seconds / 60 % 60, b"M")].into_iter().filter(|part| part.0 > 0) {
        out.put(sign);
        padded(number, 1, out);
        out.put(unit);
    }
    if count == 0 || (seconds % 60, fraction) != (0, 0) {
        out.put(sign);
        padded(seconds % 60, 1, out);
        print_fraction((fraction * (1_000_000_000 / per_second)) as u32, out);
        out.put(b"S");
    }
}

fn print_fraction(nanos: u32, out: &mut impl Output) {
    if nanos > 0 {
        out.put(b".");
        out.put(&itoa::Buffer::new().format(1_000_000_000 + nanos).trim_end_matches('0').as_bytes()[1..]);
    }
}

impl std::fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = Vec::new();
        self.print(&LogicalType::Text, &mut text);
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

/// Whether a float is written with these digits, given without the zeros around them.
pub fn prints_as<F: std::fmt::LowerExp + zmij::Float + Copy>(float: F, significant: &str) -> bool {
    let agrees = |printed: &str| {
        let digits: String = printed.chars().take_while(|c| *c != 'e').filter(char::is_ascii_digit).collect();
        digits.trim_matches('0') == significant
    };
    // At a power of two, the shortest digits that identify a float need not be the nearest ones.
    agrees(zmij::Buffer::new().format(float)) || agrees(&format!("{float:.*e}", significant.len().saturating_sub(1)))
}

#[cfg(test)]
mod tests {
    use super::Scalar::{self, *};

    #[test]
    fn a_character_is_escaped_wherever_it_stands() {
        for character in ('\0'..='\u{7F}').chain(['é', '😀']) {
            for (before, after) in (0..18).flat_map(|before| (0..10).map(move |after| (before, after))) {
                let (text, mut printed) =
                    (format!("{}{character}{}", "a".repeat(before), "é".repeat(after)), Vec::new());
                super::print_json_string(text.as_bytes(), &mut printed);
                assert_eq!(printed, serde_json::to_vec(&text).unwrap());
            }
        }
    }

    #[test]
    fn values_print_as_spark_prints_them() {
        let cases = [
            (Double(-0.0), "-0.0"),
            (Double(100.0), "100.0"),
            (Double(9_999_999.0), "9999999.0"),
            (Double(1e7), "1.0E7"),
            (Double(0.001), "0.001"),
            (Double(0.25), "0.25"),
            (Double(1.2345e-4), "1.2345E-4"),
            (Double(0.1 + 0.2), "0.30000000000000004"),
            (Double(-f64::MIN_POSITIVE), "-2.2250738585072014E-308"),
            (Double(f64::NEG_INFINITY), "-Infinity"),
            (Double(-f64::NAN), "NaN"),
            (Float(f32::MAX), "3.4028235E38"),
            (Exact { unscaled: -50, scale: 2 }, "-0.50"),
            (Exact { unscaled: 0, scale: 7 }, "0.0000000"),
            (WideExact { unscaled: &[0xFF, 0x00], scale: 1 }, "-25.6"),
            (Scalar::integer(i64::MIN), "-9223372036854775808"),
            (Date(2_932_897), "+10000-01-01"),
            (Date(-719_893), "-0001-01-01"),
            (Timestamp { seconds: -1, nanos: 120_000_000 }, "1969-12-31 23:59:59.12"),
            (Time { seconds: 3661, nanos: 1 }, "01:01:01.000000001"),
        ];
        for (value, expected) in cases {
            assert_eq!(value.to_string(), expected);
        }
    }
}
