//! The footer's types as our tree, with what Spark and Iceberg add in their attributes.

use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{CalendarKind, Footer, Type};
use schema_profile_core::fault::{Fault, Outcome, ensure, ensure_name_fits};
use schema_profile_core::model::{LogicalType, MAX_NESTING};

use crate::format::tree::{MAX_BRANCHES, MAX_TYPES, Node, Shape};
use crate::measure::Job;

const INVALID: &str = "its schema is not valid";

/// With their positions among the types. A file of anything but structs has the one column `value`.
pub(super) fn columns(footer: &Footer, job: &Job) -> Outcome<(Vec<Node>, Vec<u32>)> {
    if footer.types.len() > MAX_TYPES {
        return Err(Fault::PastLimit("types in its schema", MAX_TYPES));
    }
    let is_julian = match footer.calendar() {
        // Iceberg writes Gregorian days, and leaves the footer at Java's default.
        _ if footer.types.iter().any(|own| attribute(own, "iceberg.id").is_some()) => false,
        CalendarKind::UnknownCalendar => is_from_java(footer),
        calendar => calendar == CalendarKind::JulianGregorian,
    };
    let root = Builder { types: &footer.types, job, is_julian, next: 0 }.node(0, 0)?;
    Ok(match root.shape {
        Shape::Struct(columns) if footer.types[0].kind() == Kind::Struct => (columns, footer.types[0].subtypes.clone()),
        _ => (vec![Node { name: "value".into(), ..root }], vec![0]),
    })
}

/// Hive and Spark write with Apache's Java library.
pub(super) fn is_from_java(footer: &Footer) -> bool {
    footer.writer() == 0
}

struct Builder<'a> {
    types: &'a [Type],
    job: &'a Job<'a>,
    is_julian: bool,
    /// Types are listed in the order of this walk, so none is met twice.
    next: u32,
}

impl Builder<'_> {
    fn node(&mut self, position: u32, depth: usize) -> Outcome<Node> {
        if depth > MAX_NESTING {
            return Err(Fault::PastLimit("levels of nesting", MAX_NESTING));
        }
        let own = self.types.get(position as usize).filter(|_| position == self.next).ok_or(Fault::Damaged(INVALID))?;
        self.next += 1;
        let kind = Kind::try_from(own.kind.unwrap_or(0)).map_err(|_| Fault::Unsupported("an unrecognized type"))?;
        let mut parts = own.subtypes.iter().map(|part| self.node(*part, depth + 1)).collect::<Outcome<Vec<_>>>()?;
        let shape = match (kind, parts.len()) {
            (Kind::List, 1) => Shape::List(parts.remove(0).into()),
            (Kind::Map, 2) => Node::map(parts.remove(0), parts.remove(0)).shape,
            (Kind::Struct, 0) if depth > 0 => return Err(Fault::Unsupported("a struct without fields")),
            (Kind::Struct, count) if count == own.field_names.len() => {
                own.field_names.iter().try_for_each(|name| ensure_name_fits(name.len()))?;
                named(parts, own.field_names.iter().cloned())
            }
            (Kind::Union, 1..=MAX_BRANCHES) => named(parts, (0..).map(|index| format!("member{index}"))),
            (Kind::Union, 1..) => return Err(Fault::PastLimit("branches in a union", MAX_BRANCHES)),
            (_, 0) => match self.leaf(own)? {
                logical if self.is_julian && is_of_calendar(kind) => Shape::Julian(logical),
                logical => Shape::Leaf(logical),
            },
            _ => return Err(Fault::Damaged(INVALID)),
        };
        let id = attribute(own, "iceberg.id").filter(|_| self.job.wants_field_ids).and_then(|id| id.parse().ok());
        Ok(Node { id, is_required: attribute(own, "iceberg.required") == Some("true"), ..Node::new(shape) })
    }

    fn leaf(&self, own: &Type) -> Outcome<LogicalType> {
        use LogicalType::*;
        let spark = attribute(own, "spark.sql.catalyst.type").unwrap_or_default();
        let iceberg = |key| attribute(own, key).unwrap_or_default();
        let has_micros = spark == "timestamp" || iceberg("iceberg.timestamp-unit") == "MICROS";
        let digits = if has_micros { 6 } else { 9 };
        Ok(match own.kind() {
            Kind::Boolean => Boolean,
            Kind::Byte => LogicalType::signed(8),
            Kind::Short => LogicalType::signed(16),
            Kind::Int if spark.starts_with("interval ") => Months,
            Kind::Int => LogicalType::signed(32),
            Kind::Long if spark.starts_with("interval ") => Duration { digits: 6 },
            Kind::Long if spark == "timestamp_ntz" => Timestamp { digits: 6, zoned: false },
            Kind::Long if iceberg("iceberg.long-type") == "TIME" => Time { digits: 6, zoned: false },
            Kind::Long => LogicalType::signed(64),
            Kind::Float => Float,
            Kind::Double => Double,
            Kind::String | Kind::Varchar | Kind::Char => Text,
            Kind::Binary if iceberg("iceberg.binary-type") == "UUID" => Uuid,
            Kind::Binary if self.job.options.binary_as_string => Text,
            Kind::Binary => Binary,
            Kind::Decimal if own.precision() == 0 => return Err(Fault::Unsupported("decimals without a precision")),
            Kind::Decimal => {
                ensure(own.precision() <= 38 && own.scale() <= own.precision(), INVALID)?;
                Decimal { precision: own.precision(), scale: own.scale() }
            }
            Kind::Date => Date,
            Kind::Timestamp => Timestamp { digits, zoned: false },
            Kind::TimestampInstant => Timestamp { digits, zoned: true },
            Kind::List | Kind::Map | Kind::Struct | Kind::Union => return Err(Fault::Damaged(INVALID)),
        })
    }
}

fn is_of_calendar(kind: Kind) -> bool {
    matches!(kind, Kind::Date | Kind::Timestamp | Kind::TimestampInstant)
}

fn named(parts: Vec<Node>, names: impl Iterator<Item = String>) -> Shape {
    Shape::Struct(parts.into_iter().zip(names).map(|(part, name)| Node { name, ..part }).collect())
}

fn attribute<'a>(own: &'a Type, key: &str) -> Option<&'a str> {
    own.attributes.iter().find(|pair| pair.key() == key).map(|pair| pair.value())
}
