//! The least and the greatest value of a column by the footer, which spares measuring a large file's numbers and days.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Decimal128Array, Int64Array};
use orc_rust::proto::{ColumnStatistics, Footer};
use schema_profile_core::model::LogicalType::{self, *};
use schema_profile_core::model::calendar::GREGORIAN_START;

/// With the number of values. For a type whose values all have one length class, any that stand for them.
/// `is_in_utc` says whether the file's clock times are.
pub(super) fn extremes(
    footer: &Footer,
    column: u32,
    logical: &LogicalType,
    is_in_utc: impl Fn() -> bool,
) -> Option<(u64, ArrayRef)> {
    // Apache's libraries name their version since 1.6.11. Earlier ones wrote wrong figures for decimals.
    footer.software_version.as_ref().filter(|_| footer.writer() <= 1)?;
    let own: &ColumnStatistics = footer.statistics.get(column as usize)?;
    let count = own.number_of_values.filter(|count| (1..=footer.number_of_rows()).contains(count))?;
    let integers = |pair: [i64; 2]| Arc::new(Int64Array::from(pair.to_vec()));
    let array: ArrayRef = match *logical {
        Boolean => Arc::new(BooleanArray::from(vec![false, true])),
        Int { .. } => own.int_statistics.as_ref().and_then(|it| Some(integers([it.minimum?, it.maximum?])))?,
        Decimal { precision, scale } => {
            let figures = own.decimal_statistics.as_ref()?;
            let pair = vec![unscaled(figures.minimum(), scale)?, unscaled(figures.maximum(), scale)?];
            Arc::new(Decimal128Array::from(pair).with_precision_and_scale(precision as u8, scale as i8).ok()?)
        }
        Date => {
            let figures = own.date_statistics.as_ref()?;
            let least = figures.minimum.map(i64::from).filter(|day| *day >= GREGORIAN_START)?;
            integers([least, figures.maximum?.into()])
        }
        // Milliseconds tell the day. Writers round them differently before 1970.
        Timestamp { digits, .. } => {
            let figures = own.timestamp_statistics.as_ref().filter(|it| it.minimum_utc() > 0 && is_in_utc())?;
            let count = |millis: i64| millis.checked_mul(10_i64.pow(u32::from(digits) - 3));
            integers([count(figures.minimum_utc?)?, count(figures.maximum_utc?)?])
        }
        _ => return None,
    };
    Some((count, array))
}

fn unscaled(text: &str, scale: u32) -> Option<i128> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let zeros = scale.checked_sub(fraction.len().try_into().ok()?)?;
    format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(10_i128.pow(zeros))
}
