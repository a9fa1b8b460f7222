//! The proleptic Gregorian calendar. Files hold years far beyond what date crates accept.

const DAYS_PER_ERA: i64 = 146_097;
/// From 0000-03-01, where a leap day ends the year, to 1970-01-01.
const EPOCH_SHIFT: i64 = 719_468;

pub const SECONDS_PER_DAY: i64 = 86_400;

/// Days since 1970-01-01.
#[inline]
pub const fn day_number(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 1 - EPOCH_SHIFT
}

/// Year, month and day.
pub fn civil(days: i64) -> (i64, i64, i64) {
    let mut year = ((days + EPOCH_SHIFT) * 400).div_euclid(DAYS_PER_ERA) + 1;
    while day_number(year, 3, 1) > days {
        year -= 1;
    }
    let day_of_year = days - day_number(year, 3, 1);
    let month = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * month + 2) / 5 + 1;
    if month < 10 { (year, month + 3, day) } else { (year + 1, month - 9, day) }
}

/// The first day of the Gregorian calendar.
pub const GREGORIAN_START: i64 = day_number(1582, 10, 15);

/// The day that has the date which the Julian calendar gives to `days`, for days before the Gregorian began.
/// A leap day that only the Julian calendar has becomes 1 March.
#[inline]
pub fn rebase_julian(days: i64) -> i64 {
    const DAYS_PER_LEAP_CYCLE: i64 = 4 * 365 + 1;
    if days >= GREGORIAN_START {
        return days;
    }
    // The Julian 0000-03-01 came two days before the Gregorian.
    let since_march = days + EPOCH_SHIFT + 2;
    let year = (4 * since_march + 3).div_euclid(DAYS_PER_LEAP_CYCLE);
    day_number(year, 3, 1) + since_march - (year * DAYS_PER_LEAP_CYCLE).div_euclid(4)
}

/// The day number of a date that exists.
#[inline]
pub fn checked_day_number(year: i64, month: i64, day: i64) -> Option<i64> {
    const MOST_DAYS: [i64; 13] = [0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let is_leap = || year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let most = *MOST_DAYS.get(usize::try_from(month).ok()?)?;
    ((1..=most).contains(&day) && (day != 29 || month != 2 || is_leap())).then(|| day_number(year, month, day))
}

/// Reads exactly `YYYY-MM-DD`.
#[inline]
pub fn parse_date(text: &str) -> Option<i64> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text.as_bytes() else { return None };
    let digits = [y1, y2, y3, y4, m1, m2, d1, d2].map(|byte| byte.wrapping_sub(b'0'));
    let number = |digits: &[u8]| digits.iter().fold(0, |number, digit| number * 10 + i64::from(*digit));
    let year = Some(number(&digits[..4])).filter(|year| *year > 0 && digits.iter().all(|digit| *digit < 10))?;
    checked_day_number(year, number(&digits[4..6]), number(&digits[6..]))
}

/// Microseconds since 1970 in ISO 8601 and UTC, kept within the years that every reader takes.
pub fn format_instant(micros: i64) -> String {
    const DAY: i64 = SECONDS_PER_DAY * 1_000_000;
    let micros = micros.clamp(day_number(1, 1, 1) * DAY, day_number(9999, 12, 31) * DAY);
    let ((year, month, day), time) = (civil(micros.div_euclid(DAY)), micros.rem_euclid(DAY));
    let [hour, minute, second] = [time / 3_600_000_000, time / 60_000_000 % 60, time / 1_000_000 % 60];
    let fraction = format!(".{:06}", time % 1_000_000);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}Z")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_days_and_round_trips() {
        assert_eq!(civil(0), (1970, 1, 1));
        assert_eq!(civil(-719_162), (1, 1, 1));
        assert_eq!(civil(i32::MAX.into()), (5_881_580, 7, 11));
        assert_eq!(parse_date("2024-02-29"), Some(19_782));
        assert_eq!(parse_date("2023-02-29"), None);
        for days in -800_000..800_000 {
            let (year, month, day) = civil(days);
            assert!((1..=12).contains(&month) && (1..=31).contains(&day));
            assert_eq!(day_number(year, month, day), days);
        }
    }
}
