//! How a value of one type becomes one of another: one table for each target, which rebuilds, changes in place and
//! selecting loads share. A pair that it lacks is refused. No rule may depend on a connection's zone or formats.

pub(super) mod engines;
pub(super) mod servers;
pub(super) mod warehouses;

use Class::*;
use How::*;

use crate::model::LogicalType;

/// What a target stores a value as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Boolean,
    Integer,
    Decimal,
    Float,
    Double,
    Text,
    Binary,
    Date,
    Time,
    ZonedTime,
    /// Without a zone. Where it meets an instant, it is in UTC.
    Timestamp,
    Instant,
    Uuid,
    Interval,
    Document,
    Nested,
    /// A type from option `column_types` that is none of these.
    Unknown,
}

/// Templates take `{value}` and `{type}`, which for text is the unbounded one, since a cast would cut what the column
/// refuses. `{column_type}` is nullable. Each type is also a literal, as in `{type_text}`. `{exact}` is text that no
/// longer parses if the type would round or cut it, and `{bit}` is a boolean's text as '1' or '0'.
#[derive(Clone, Copy)]
pub enum How {
    /// The target's `cast`, which is also what its `ALTER` does.
    Cast,
    /// Another way to write what its `ALTER` does.
    Like(&'static str),
    /// Something that its `ALTER` would not do by itself.
    Sql(&'static str),
}

/// From any of the first classes to any of the second.
pub type Rule = (&'static [Class], &'static [Class], How);

pub struct Conversions {
    /// The first that suits applies. `WIDENINGS` come after them all.
    pub rules: &'static [&'static [Rule]],
    pub cast: &'static str,
    /// The type to cast text to, where not the widest.
    pub text: Option<&'static str>,
    /// Makes a `{type}` of a file's `{value}`, where it does not arrive as a column of its type would have it.
    pub read: fn(&LogicalType) -> Option<&'static str>,
    /// Whether `read` also applies inside nested values.
    pub reads_parts: bool,
    pub reshape: Option<Reshape>,
    /// Converts a nested `{value}` by the names of its fields, where it is not known which of them it has.
    pub by_name: Option<&'static str>,
    /// Statements for a target whose expressions cannot name the zone, or ask for all digits of a float.
    pub in_utc: Option<&'static str>,
    pub all_digits: Option<&'static str>,
}

impl Conversions {
    /// Only what keeps every value on any engine.
    pub const SAFE: Self = Self {
        rules: &[],
        cast: "CAST({value} AS {type})",
        text: None,
        read: |_| None,
        reads_parts: false,
        reshape: None,
        by_name: None,
        in_utc: None,
        all_digits: None,
    };

    pub fn find(&self, from: Class, to: Class) -> Option<How> {
        let mut rules = self.rules.iter().copied().flatten().chain(WIDENINGS);
        rules.find(|rule| rule.0.contains(&from) && rule.1.contains(&to)).map(|rule| rule.2)
    }
}

/// Rebuilds a nested `{value}` from its parts, as a `{type}`.
pub struct Reshape {
    /// From `{inner}`, its fields' values in order.
    pub structure: &'static str,
    /// The field `{name}`, or as a literal `{name_text}`.
    pub field: &'static str,
    /// The field at `{position}`, from 1, where its name does not find it.
    pub field_at: Option<&'static str>,
    /// In place of a value of `{type}` that is not there.
    pub missing: &'static str,
    /// With `{inner}` for each element, which is called `{item}`.
    pub list: Option<&'static str>,
    /// With `{inner}` for each value, which is the second template, and `{key_type}`.
    pub map: Option<(&'static str, &'static str)>,
    /// Whether every part must have its very type, since there is no cast for the whole.
    pub is_typed: bool,
    /// Whether an `ALTER` pairs fields by name.
    pub alters_by_name: bool,
}

const KEEP: How = Like("{value}");
const EXACT: How = Sql("CAST({exact} AS {type})");
const NUMBERS: &[Class] = &[Integer, Decimal, Float, Double];
const FLOATS: &[Class] = &[Float, Double];

/// Where the new type has fewer digits than the old, these are not asked: the value goes by way of text.
const WIDENINGS: &[Rule] = &[
    (&[Text], &[Text], KEEP),
    (&[Binary], &[Binary], KEEP),
    (&[Document], &[Document], KEEP),
    (NUMBERS, NUMBERS, Cast),
    (&[Integer, Decimal], &[Text], Cast),
    (&[Date, Timestamp], &[Timestamp], Cast),
    (&[Date], &[Date], Cast),
    (&[Boolean], &[Boolean], KEEP),
    (&[Uuid], &[Uuid], KEEP),
    (&[Instant], &[Instant], Cast),
    (&[Time], &[Time], Cast),
    (&[ZonedTime], &[ZonedTime], Cast),
    (&[Interval], &[Interval], Cast),
];

/// For a target whose casts write ISO 8601.
const PRINTED: &[Rule] = &[
    (&[Boolean], &[Text], Sql("CASE WHEN {value} THEN 'true' WHEN NOT {value} THEN 'false' END")),
    (&[Boolean], &[Integer, Decimal], Sql("CASE WHEN {value} THEN 1 WHEN NOT {value} THEN 0 END")),
    (&[Date, Time, ZonedTime, Timestamp, Uuid], &[Text], Cast),
];

/// For a target whose casts fail on text that they cannot read.
const PARSED: &[Rule] = &[
    (&[Text], &[Boolean], Sql("(CAST({bit} AS INTEGER) = 1)")),
    (&[Text], &[Integer, Decimal, Float, Double, Date, Time, Timestamp, Instant, Uuid], EXACT),
];

/// For a target that prints a float with all the digits that it takes to read it back.
const FLOAT_TEXT: Rule = (FLOATS, &[Text], Cast);

/// As PostgreSQL has it: https://www.postgresql.org/docs/current/functions-datetime.html#FUNCTIONS-DATETIME-ZONECONVERT
const AT_UTC: &[Rule] = &[
    (&[Timestamp], &[Instant], Sql("({value} AT TIME ZONE 'UTC')")),
    (&[Instant], &[Timestamp], Sql("({value} AT TIME ZONE 'UTC')")),
];

/// For a target with one type for both, which holds UTC.
const ONE_TIMESTAMP: Rule = (&[Date, Timestamp, Instant], &[Timestamp, Instant], Cast);
