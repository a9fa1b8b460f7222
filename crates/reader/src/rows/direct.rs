//! Short cuts for the common pairs of a stored and a declared type. They take only values that plainly fit, and
//! leave the rest, and so every error, to the converter.

use schema_profile_core::convert::{EPOCH_DAY, Wire};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::calendar::{SECONDS_PER_DAY, day_number, parse_date};

use crate::batch::{Leaf, Shape, Storage, Values};

/// Days that need no rebasing, are no infinity, and lie within PostgreSQL's range.
const PLAIN_DAYS: std::ops::Range<i64> = day_number(1600, 1, 1)..day_number(10_000, 1, 1);
const MICROS_PER_DAY: i64 = SECONDS_PER_DAY * 1_000_000;

#[derive(Clone, Copy)]
pub(super) enum Direct {
    /// The stored bits are the value.
    Same,
    Date,
    /// With the microseconds in a unit.
    Timestamp(i64),
    /// With the most characters.
    Text(u64),
}

impl Direct {
    pub fn choose(values: &Values, wire: &Wire) -> Option<Self> {
        use LogicalType::*;
        let Shape::Leaf(leaf) = &values.shape else { return None };
        Some(match (&leaf.storage, &leaf.meaning.logical, wire) {
            (Storage::Int32(_), Int { signed: true, .. }, Wire::Integer(4))
            | (Storage::Int64(_), Int { signed: true, .. }, Wire::Integer(8))
            | (_, Float, Wire::Real)
            | (_, Double, Wire::Double)
            | (_, Boolean, Wire::Boolean) => Self::Same,
            (_, Date, Wire::Date) => Self::Date,
            (_, Timestamp { digits: digits @ ..=6, .. }, Wire::Timestamp(kept)) if u32::from(*digits) <= *kept => {
                Self::Timestamp(10_i64.pow(6 - u32::from(*digits)))
            }
            (_, Text | Enum | Json, Wire::Text(most)) => Self::Text(most.unwrap_or(u64::MAX)),
            _ => return None,
        })
    }

    /// Appends the field, unless it is not plain or would take `out` past `limit` bytes.
    #[inline]
    pub fn write(self, leaf: &Leaf, row: usize, limit: usize, out: &mut Vec<u8>) -> Option<()> {
        match (self, &leaf.storage) {
            (Self::Same, Storage::Boolean(array)) => put(&[array.value(row).into()], out),
            (Self::Same, Storage::Int32(values)) => put(&values[row].to_be_bytes(), out),
            (Self::Same, Storage::Int64(values)) => put(&values[row].to_be_bytes(), out),
            (Self::Same, Storage::Float(values)) => put(&values[row].to_be_bytes(), out),
            (Self::Same, Storage::Double(values)) => put(&values[row].to_be_bytes(), out),
            (Self::Date, Storage::Int32(days)) if PLAIN_DAYS.contains(&days[row].into()) => {
                put(&(days[row] - EPOCH_DAY as i32).to_be_bytes(), out)
            }
            (Self::Timestamp(unit), Storage::Int64(counts)) => {
                let micros = counts[row].checked_mul(unit).filter(|at| PLAIN_DAYS.contains(&(at / MICROS_PER_DAY)))?;
                put(&(micros - EPOCH_DAY * MICROS_PER_DAY).to_be_bytes(), out)
            }
            (Self::Text(most), _) => put_ascii(leaf.bytes(row)?, most, limit, out)?,
            _ => return None,
        }
        Some(())
    }
}

/// `Direct::write` for the text of a value in CSV or NDJSON.
#[inline]
pub(super) fn write_text(text: &str, wire: &Wire, limit: usize, out: &mut Vec<u8>) -> Option<()> {
    match wire {
        Wire::Text(most) => put_ascii(text.as_bytes(), most.unwrap_or(u64::MAX), limit, out)?,
        Wire::Integer(2) => put(&text.parse::<i16>().ok()?.to_be_bytes(), out),
        Wire::Integer(4) => put(&text.parse::<i32>().ok()?.to_be_bytes(), out),
        Wire::Integer(8) => put(&text.parse::<i64>().ok()?.to_be_bytes(), out),
        Wire::Date => put(&((parse_date(text)? - EPOCH_DAY) as i32).to_be_bytes(), out),
        _ => return None,
    }
    Some(())
}

#[inline]
fn put_ascii(text: &[u8], most_chars: u64, limit: usize, out: &mut Vec<u8>) -> Option<()> {
    let fits = text.len() as u64 <= most_chars && out.len() + text.len() <= limit;
    // A fold, unlike `all`, is vectorised. NUL wraps around, and so is left out.
    (fits && text.iter().fold(true, |is_ascii, byte| is_ascii & (byte.wrapping_sub(1) < 0x7F))).then(|| put(text, out))
}

#[inline(always)]
fn put(value: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(&(value.len() as i32).to_be_bytes());
    out.extend_from_slice(value);
}

#[cfg(test)]
mod tests {
    use schema_profile_core::convert::convert_text;

    use super::*;

    #[test]
    fn a_short_cut_for_text_writes_what_the_converter_writes() {
        let texts = "|0|-0|+007|-007|+|1 |1.0|32767|32768|-2147483648|20240229|9223372036854775807|9223372036854775808|\
            2024-02-29|2023-02-29|2024-13-01|2024-00-10|+024-01-01|2024-+1-01|0000-01-01|0001-01-01|9999-12-31|é|a\0|\x7F";
        let wires = [Wire::Integer(2), Wire::Integer(4), Wire::Integer(8), Wire::Date, Wire::Text(Some(3))];
        for wire in wires {
            let mut taken = 0;
            for text in texts.split('|') {
                let mut out = Vec::new();
                if write_text(text, &wire, 100, &mut out).is_some() {
                    assert_eq!(convert_text(text, &wire).as_deref(), Ok(&out[4..]), "{text:?} as {wire:?}");
                    taken += 1;
                } else {
                    assert!(out.is_empty());
                }
            }
            assert!(taken >= 3, "{wire:?}");
        }
    }
}
