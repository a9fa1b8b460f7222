//! A cell's value, as the text that CSV would have for it and the kind that CSV would lose.

use std::borrow::Cow;

use calamine::{DataRef, ExcelDateTime};
use schema_profile_core::model::calendar::{SECONDS_PER_DAY, day_number};
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::stats::Evidence;
use schema_profile_core::text::values::{Style, parse_stamp};

use crate::batch::written;

const MILLIS_PER_DAY: i64 = SECONDS_PER_DAY * 1000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    /// Text without a character, which formulas give for "nothing".
    Blank,
    Number,
    Boolean,
    Stamp,
    Time,
    Duration,
    /// A number in a date's format that is no day of the calendar.
    NoDate,
    /// Such as `#N/A`.
    Error,
    /// A formula whose result the writer did not store.
    Formula,
}

pub(super) struct Cell<'a> {
    pub kind: Kind,
    pub text: Cow<'a, str>,
}

impl<'a> Cell<'a> {
    pub fn new(value: DataRef<'a>, has_formula: bool, has_1904_epoch: bool) -> Option<Self> {
        let (kind, text) = match value {
            DataRef::Empty => return has_formula.then_some(Self { kind: Kind::Formula, text: "".into() }),
            DataRef::SharedString(text) => (Kind::Text, text.into()),
            DataRef::String(text) => (Kind::Text, text.into()),
            DataRef::Bool(value) => (Kind::Boolean, if value { "true" } else { "false" }.into()),
            DataRef::Int(number) => (Kind::Number, number.to_string().into()),
            DataRef::Float(number) => of_number(number, Kind::Number),
            DataRef::DateTime(serial) => of_serial(serial, has_1904_epoch),
            DataRef::DateTimeIso(text) => of_iso(text),
            DataRef::DurationIso(text) => (Kind::Duration, text.into()),
            DataRef::Error(error) => (Kind::Error, error.to_string().into()),
        };
        Some(Self { kind: if text.is_empty() { Kind::Blank } else { kind }, text })
    }

    pub fn add_to(&self, column: &mut Evidence, row: u64) {
        match self.kind {
            Kind::Text | Kind::Stamp => column.add_text(&self.text, row),
            Kind::Blank => column.add_blank(),
            Kind::Number | Kind::NoDate => column.add_number(&self.text),
            Kind::Boolean => column.add_boolean(self.text == "true"),
            Kind::Time | Kind::Duration => column.add_clock(&self.text, self.kind == Kind::Duration),
            Kind::Error | Kind::Formula => {}
        }
    }

    pub fn written_kind(&self) -> written::Kind {
        match self.kind {
            Kind::Text | Kind::Stamp | Kind::Time | Kind::Duration => written::Kind::String,
            Kind::Blank => written::Kind::Field,
            Kind::Number | Kind::NoDate => written::Kind::Number,
            Kind::Boolean => written::Kind::Other,
            Kind::Error | Kind::Formula => written::Kind::Null,
        }
    }
}

/// The shortest digits that give the double back are those that were typed.
fn of_number(number: f64, kind: Kind) -> (Kind, Cow<'static, str>) {
    match number.abs() {
        0.0 => (kind, "0".into()),
        1e-10..1e19 => (kind, number.to_string().into()),
        _ if number.is_finite() => (kind, format!("{number:e}").into()),
        _ => (Kind::Error, "#NUM!".into()),
    }
}

/// Excel keeps milliseconds. Further digits are the noise of a fraction of a day.
fn of_serial(serial: ExcelDateTime, has_1904_epoch: bool) -> (Kind, Cow<'static, str>) {
    let no_date = || of_number(serial.as_f64(), Kind::NoDate);
    if !(-1e7..1e7).contains(&serial.as_f64()) {
        return no_date();
    }
    let millis = (serial.as_f64() * MILLIS_PER_DAY as f64).round() as i64;
    let (days, of_day) = (millis.div_euclid(MILLIS_PER_DAY), millis.rem_euclid(MILLIS_PER_DAY));
    let (seconds, nanos) = (of_day / 1000, (of_day % 1000) as u32 * 1_000_000);
    let printed = |kind, value: Scalar| (kind, value.to_string().into());
    let epoch = match days {
        _ if serial.is_duration() => {
            return printed(Kind::Duration, Scalar::Duration { count: millis * 1000, digits: 6 });
        }
        0 => return printed(Kind::Time, Scalar::Time { seconds, nanos }),
        _ if has_1904_epoch => day_number(1904, 1, 1),
        // Excel counts a 29 February 1900, which never was.
        1..60 => day_number(1899, 12, 31),
        60 => return no_date(),
        _ => day_number(1899, 12, 30),
    };
    match epoch + days {
        day if !(day_number(1, 1, 1)..day_number(10_000, 1, 1)).contains(&day) => no_date(),
        day if of_day == 0 => printed(Kind::Stamp, Scalar::Date(day)),
        day => printed(Kind::Stamp, Scalar::Timestamp { seconds: day * SECONDS_PER_DAY + seconds, nanos }),
    }
}

/// Strict workbooks write dates and times out.
fn of_iso(text: String) -> (Kind, Cow<'static, str>) {
    let is_stamp = |text: &str| parse_stamp(text, Style::BOTH[0]).is_some();
    if is_stamp(&text) {
        (Kind::Stamp, text.trim_end_matches("T00:00:00").replace('T', " ").into())
    } else {
        (if is_stamp(&format!("1970-01-01 {text}")) { Kind::Time } else { Kind::Text }, text.into())
    }
}
