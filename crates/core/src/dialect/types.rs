//! The vocabulary for a dialect's types. Where a dialect has none for something, it falls back to text.

use super::Unit;
use crate::model::DayRange;
use crate::model::calendar::day_number;

pub struct Types {
    pub boolean: &'static str,
    /// For 8, 16, 32 and 64 bits.
    pub signed: [&'static str; 4],
    pub unsigned: Option<[&'static str; 4]>,
    pub float: &'static str,
    pub double: &'static str,
    /// In each list, the first that fits is taken.
    pub decimal: &'static [Decimal],
    pub text: Sized,
    pub binary: Option<Sized>,
    /// For fixed-length bytes, with `{n}` and the largest n, where the binary type would lose their trailing zeros.
    pub fixed: Option<(&'static str, u32)>,
    pub date: Clock,
    pub time: &'static [Clock],
    pub zoned_time: &'static [Clock],
    pub timestamp: &'static [Clock],
    pub zoned_timestamp: &'static [Clock],
    /// Whether the target reads Parquet's INT96 as an instant.
    pub int96_is_zoned: bool,
    /// Whether its dates and timestamps can be infinite.
    pub has_infinity: bool,
    /// Without them, a duration is the count of its unit.
    pub intervals: Option<Intervals>,
    pub uuid: Option<&'static str>,
    /// For any JSON value.
    pub document: Option<Document>,
    /// Without it, nested values are documents.
    pub nested: Option<Nested>,
}

/// The types for durations, and how a load makes them of a file's `{value}`.
pub struct Intervals {
    /// It keeps microseconds.
    pub seconds: &'static str,
    pub months: &'static str,
    /// With `{micros}`, the value in microseconds.
    pub from_micros: &'static str,
    pub from_months: &'static str,
    /// Divides by 1000, towards zero.
    pub thousandth: &'static str,
}

/// With `{p}` and `{s}`.
pub struct Decimal {
    pub template: &'static str,
    pub precision: u32,
    pub scale: u32,
    /// The most digits before the point.
    pub whole: u32,
}

impl Decimal {
    pub const fn up_to(template: &'static str, precision: u32, scale: u32) -> Self {
        Self { template, precision, scale, whole: precision }
    }
}

pub struct Sized {
    /// A template with `{n}`, and the largest n.
    pub bounded: Option<(&'static str, u64)>,
    /// What n and `capacity` count.
    pub unit: Unit,
    pub widest: &'static str,
    pub capacity: u64,
}

impl Sized {
    pub const fn unbounded(widest: &'static str) -> Self {
        Self { bounded: None, unit: Unit::Bytes, widest, capacity: u64::MAX }
    }
}

/// A date, time or timestamp type, with `{digits}` where it takes them.
#[derive(Clone, Copy)]
pub struct Clock {
    pub template: &'static str,
    pub digits: u8,
    pub days: DayRange,
    /// These complete the warnings about its range, and about digits that it lacks.
    pub range_note: &'static str,
    pub digits_note: &'static str,
}

impl Clock {
    /// With the years 1 to 9999.
    pub const fn new(template: &'static str, digits: u8) -> Self {
        Self { template, digits, days: DayRange(0, 0), range_note: "", digits_note: "" }.years(1, 9999)
    }

    pub const fn years(self, first: i64, last: i64) -> Self {
        Self { days: DayRange(day_number(first, 1, 1), day_number(last, 12, 31)), ..self }
    }

    /// With the whole days that 64 bits of nanoseconds reach.
    pub const fn nanosecond_range(self) -> Self {
        Self { days: DayRange(day_number(1677, 9, 22), day_number(2262, 4, 10)), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Document {
    pub name: &'static str,
    /// In bytes.
    pub capacity: u64,
}

pub struct Nested {
    /// With `{element}`.
    pub list: &'static str,
    /// With `{key}` and `{value}`.
    pub map: &'static str,
    /// With `{fields}`, each a `field` with `{name}` and `{type}`.
    pub structure: &'static str,
    pub field: &'static str,
    /// Lists named `a.x` and `a.y` would have to be of one length in every row.
    pub groups_dotted_lists: bool,
}
