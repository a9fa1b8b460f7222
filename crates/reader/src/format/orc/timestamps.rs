//! Timestamps: seconds since 2015 began in the writer's zone, and nanoseconds.
//!
//! The crate panics on a zone that it does not know, and misreads the negative nanoseconds that pyarrow writes
//! before 1970.

use std::sync::Arc;

use arrow_array::{ArrayRef, Decimal128Array, Int64Array};
use arrow_buffer::NullBuffer;
use chrono::{DateTime, Offset, TimeZone};
use chrono_tz::{OffsetComponents, Tz};
use schema_profile_core::error::excerpt;
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::calendar::{SECONDS_PER_DAY, civil, day_number};

const NANOS_PER_SECOND: i64 = 1_000_000_000;
const EPOCH: i64 = start_of(2015);

const fn start_of(year: i64) -> i64 {
    day_number(year, 1, 1) * SECONDS_PER_DAY
}

pub(super) enum Zone {
    /// Its offset never changes.
    Fixed(i64),
    Named {
        rules: Tz,
        is_javas: bool,
    },
    Unknown(String),
}

impl Zone {
    pub fn new(name: Option<String>, is_javas: bool) -> Self {
        let name = name.unwrap_or_default();
        if let Some(offset) = fixed_offset(&name) {
            return Self::Fixed(offset);
        }
        // The most used of Java's own short names.
        let full_name = match &*name {
            "PST" => "America/Los_Angeles",
            "CST" => "America/Chicago",
            "JST" => "Asia/Tokyo",
            "IST" => "Asia/Kolkata",
            "CTT" => "Asia/Shanghai",
            "ECT" => "Europe/Paris",
            name => name,
        };
        full_name.parse().map_or(Self::Unknown(name), |rules| Self::Named { rules, is_javas })
    }

    #[inline]
    fn offset(&self, instant: i64) -> i64 {
        let (rules, is_javas) = match self {
            Self::Named { rules, is_javas } => (rules, *is_javas),
            Self::Fixed(offset) => return *offset,
            Self::Unknown(_) => return 0,
        };
        let at = |instant| {
            rules.offset_from_utc_datetime(&DateTime::from_timestamp(instant, 0).unwrap_or_default().naive_utc())
        };
        // Java knows no history before 1900, and takes today's standard time.
        if is_javas && instant < start_of(1900) {
            return at(start_of(2037)).base_utc_offset().num_seconds();
        }
        at(within_rules(instant)).fix().local_minus_utc().into()
    }
}

/// The zones' rules end with 2099. A later year repeats an earlier one with the same calendar.
fn within_rules(instant: i64) -> i64 {
    if instant < start_of(2099) {
        return instant.max(start_of(1700));
    }
    let calendar = |year| (day_number(year, 1, 1) % 7, start_of(year + 1) - start_of(year));
    let (year, ..) = civil(instant / SECONDS_PER_DAY);
    instant - start_of(year) + start_of((2070..2098).find(|twin| calendar(*twin) == calendar(year)).unwrap_or(2070))
}

/// UTC under its names, and Java's `GMT+05:30`.
fn fixed_offset(name: &str) -> Option<i64> {
    let name = name.strip_prefix("Etc/").filter(|rest| rest.len() == 3).unwrap_or(name);
    let offset = ["GMT", "UTC"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let sign = match offset.bytes().next() {
        None => return Some(0),
        Some(b'+') => 1,
        Some(b'-') => -1,
        _ => return None,
    };
    let (hours, minutes) = offset[1..].split_once(':')?;
    Some(sign * (i64::from(hours.parse::<u8>().ok()?) * 3600 + i64::from(minutes.parse::<u8>().ok()?) * 60))
}

/// From the stored `seconds`, and the nanoseconds since 1970 that the crate has made of each `whole` value.
pub(super) fn convert(
    seconds: &[i64],
    whole: &[i128],
    nulls: Option<NullBuffer>,
    logical: &LogicalType,
    zone: &Zone,
) -> Outcome<ArrayRef> {
    let zone = if matches!(logical, LogicalType::Timestamp { zoned: true, .. }) { &Zone::Fixed(0) } else { zone };
    if let Zone::Unknown(name) = zone {
        return Err(Fault::UnsupportedNamed(format!("the unrecognized time zone \"{}\"", excerpt(name))));
    }
    let epoch = EPOCH - zone.offset(EPOCH - zone.offset(EPOCH));
    let mut all = vec![0_i128; seconds.len()];
    for row in (0..seconds.len()).filter(|row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(*row))) {
        let nanos = stored_nanos(seconds[row], whole[row]);
        ensure(seconds[row].unsigned_abs() < 1 << 44 && nanos.abs() < NANOS_PER_SECOND, "a timestamp is out of range")?;
        // Writers round the seconds toward zero, by their milliseconds.
        let instant = seconds[row] + epoch - i64::from(seconds[row] + epoch < 0 && nanos > 999_999);
        all[row] = i128::from(instant + zone.offset(instant)) * i128::from(NANOS_PER_SECOND) + i128::from(nanos);
    }
    if all.iter().any(|nanos| i64::try_from(*nanos).is_err()) {
        return Ok(Arc::new(Decimal128Array::new(all.into(), nulls)));
    }
    let counts = all.into_iter().map(|nanos| nanos as i64);
    let counts =
        if logical.scale() == 6 { counts.map(|nanos| nanos.div_euclid(1000)).collect() } else { counts.collect() };
    Ok(Arc::new(Int64Array::new(counts, nulls)))
}

/// Undoes the crate's own rounding. It has shifted three bits out of the stored number without keeping the sign.
#[inline]
fn stored_nanos(seconds: i64, whole: i128) -> i64 {
    let instant = seconds.wrapping_add(EPOCH);
    let rest = whole - i128::from(instant) * i128::from(NANOS_PER_SECOND);
    let was_rounded = instant < 0 && !(0..=999_999).contains(&rest);
    (rest as i64).wrapping_add(if was_rounded { NANOS_PER_SECOND } else { 0 }) << 3 >> 3
}
