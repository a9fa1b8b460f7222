//! Short cuts for the common pairs of a stored and a declared type. They take only values that plainly fit, and
//! leave the rest, and so every error, to the converter.

use schema_profile_core::convert::{EPOCH_DAY, Wire};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::calendar::{SECONDS_PER_DAY, day_number};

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
            (Self::Text(most), _) => {
                let text =
                    leaf.bytes(row).filter(|text| text.len() as u64 <= most && out.len() + text.len() <= limit)?;
                // A fold, unlike `all`, is vectorised.
                let is_ascii = text.iter().fold(true, |is_ascii, byte| is_ascii & (byte.wrapping_sub(1) < 0x7F));
                is_ascii.then(|| put(text, out))?
            }
            _ => return None,
        }
        Some(())
    }
}

#[inline(always)]
fn put(value: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(&(value.len() as i32).to_be_bytes());
    out.extend_from_slice(value);
}
