//! Random types, and the ways in which a Parquet schema can spell one.

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType as Annotation, Repetition, TimeUnit, Type as Physical};
use parquet::schema::types::{Type, TypePtr};
use rand::{Rng, rngs::StdRng};
use schema_profile_core::model::{Field, LogicalType};

use super::pick;

pub const LEAF_TYPES: &str = "null boolean int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float double \
    string enum json binary bson fixed(3) fixed(17) uuid interval date int96 time(ms) time(us,utc) time(ns) \
    timestamp(ms) timestamp(ms,utc) timestamp(us) timestamp(us,utc) timestamp(ns) timestamp(ns,utc) \
    decimal(9,2) decimal(14,14) decimal(15,0) decimal(15,3) decimal(18,4) decimal(38,10) decimal(76,20)";

pub fn random_type(rng: &mut StdRng, depth: u32) -> LogicalType {
    if depth == 0 || rng.random_bool(0.5) {
        return random_leaf(rng);
    }
    match rng.random_range(0..3) {
        0 => LogicalType::List(Box::new(random_type(rng, depth - 1))),
        1 => {
            let key = Some(random_leaf(rng)).filter(|key| *key != LogicalType::Null).unwrap_or(LogicalType::Text);
            LogicalType::Map(Box::new(key), Box::new(random_type(rng, depth - 1)))
        }
        _ => {
            let names = &["a", "größe", "say \"x\""][..rng.random_range(1..=3)];
            let fields = names.iter().map(|name| Field { name: (*name).into(), logical: random_type(rng, depth - 1) });
            LogicalType::Struct(fields.collect())
        }
    }
}

fn random_leaf(rng: &mut StdRng) -> LogicalType {
    match rng.random_range(0..10) {
        0 | 1 => LogicalType::Text,
        2 => LogicalType::Double,
        3 => {
            let most = pick(rng, &[9, 18, 38, 76]);
            let precision = rng.random_range(1..=most);
            LogicalType::Decimal { precision, scale: rng.random_range(0..=precision) }
        }
        _ => pick(rng, &LEAF_TYPES.split(' ').collect::<Vec<_>>()).parse().unwrap(),
    }
}

/// Spells a field, and appends the types of its leaves to `leaves`.
pub fn field(rng: &mut StdRng, name: &str, logical: &LogicalType, leaves: &mut Vec<LogicalType>) -> TypePtr {
    match logical {
        LogicalType::List(element) if can_repeat(element) && rng.random_bool(0.15) => {
            node(rng, name, element, Repetition::REPEATED, leaves)
        }
        _ if *logical != LogicalType::Null && rng.random_bool(0.3) => {
            node(rng, name, logical, Repetition::REQUIRED, leaves)
        }
        _ => node(rng, name, logical, Repetition::OPTIONAL, leaves),
    }
}

/// Whether old writers could store a list of these by repeating the element itself.
fn can_repeat(element: &LogicalType) -> bool {
    !matches!(element, LogicalType::Null | LogicalType::List(_) | LogicalType::Map(..))
}

fn node(
    rng: &mut StdRng,
    name: &str,
    logical: &LogicalType,
    repetition: Repetition,
    leaves: &mut Vec<LogicalType>,
) -> TypePtr {
    let (annotation, children) = match logical {
        LogicalType::List(element) if can_repeat(element) && rng.random_bool(0.15) => {
            (Some(Annotation::List), vec![node(rng, "array", element, Repetition::REPEATED, leaves)])
        }
        LogicalType::List(element) => {
            let element = field(rng, "element", element, leaves);
            (Some(Annotation::List), vec![group("list", Repetition::REPEATED, None, vec![element])])
        }
        LogicalType::Map(key, value) => {
            let entry = vec![node(rng, "key", key, Repetition::REQUIRED, leaves), field(rng, "value", value, leaves)];
            (Some(Annotation::Map), vec![group("key_value", Repetition::REPEATED, None, entry)])
        }
        LogicalType::Struct(fields) => (None, fields.iter().map(|f| field(rng, &f.name, &f.logical, leaves)).collect()),
        _ => {
            leaves.push(logical.clone());
            return leaf(rng, name, logical, repetition);
        }
    };
    group(name, repetition, annotation, children)
}

fn group(name: &str, repetition: Repetition, annotation: Option<Annotation>, children: Vec<TypePtr>) -> TypePtr {
    let builder = Type::group_type_builder(name).with_repetition(repetition).with_logical_type(annotation);
    Arc::new(builder.with_fields(children).build().unwrap())
}

fn leaf(rng: &mut StdRng, name: &str, logical: &LogicalType, repetition: Repetition) -> TypePtr {
    let (physical, width) = storage(rng, logical);
    let builder = Type::primitive_type_builder(name, physical)
        .with_repetition(repetition)
        .with_length(width)
        .with_logical_type(annotation(logical));
    let builder = match *logical {
        LogicalType::Decimal { precision, scale } => builder.with_precision(precision as i32).with_scale(scale as i32),
        LogicalType::Interval => builder.with_converted_type(ConvertedType::INTERVAL),
        _ => builder,
    };
    Arc::new(builder.build().unwrap())
}

/// The physical type, and its width where that is fixed.
fn storage(rng: &mut StdRng, logical: &LogicalType) -> (Physical, i32) {
    use LogicalType::*;
    let fixed = |width: u32| (Physical::FIXED_LEN_BYTE_ARRAY, width as i32);
    let physical = match *logical {
        Boolean => Physical::BOOLEAN,
        Null | Int { bits: ..=32, .. } | Date | Time { digits: 3, .. } => Physical::INT32,
        Int { .. } | Time { .. } | Timestamp { .. } => Physical::INT64,
        Int96 => Physical::INT96,
        Float => Physical::FLOAT,
        Double => Physical::DOUBLE,
        Float16 => return fixed(2),
        Interval => return fixed(12),
        Uuid => return fixed(16),
        Fixed(width) => return fixed(width),
        Decimal { precision, .. } => match rng.random_range(0..4) {
            0 if precision <= 9 => Physical::INT32,
            0 | 1 if precision <= 18 => Physical::INT64,
            2 => Physical::BYTE_ARRAY,
            _ => {
                let needed = ((f64::from(precision) * 10_f64.log2() + 1.0) / 8.0).ceil() as u32;
                return fixed(needed.next_multiple_of(pick(rng, &[1, 16])));
            }
        },
        _ => Physical::BYTE_ARRAY,
    };
    (physical, -1)
}

fn annotation(logical: &LogicalType) -> Option<Annotation> {
    let unit = |digits| match digits {
        3 => TimeUnit::MILLIS,
        6 => TimeUnit::MICROS,
        _ => TimeUnit::NANOS,
    };
    Some(match *logical {
        LogicalType::Null => Annotation::Unknown,
        LogicalType::Int { bits: 32.., signed: true } => return None,
        LogicalType::Int { bits, signed } => Annotation::integer(bits as i8, signed),
        LogicalType::Decimal { precision, scale } => Annotation::decimal(scale as i32, precision as i32),
        LogicalType::Float16 => Annotation::Float16,
        LogicalType::Text => Annotation::String,
        LogicalType::Enum => Annotation::Enum,
        LogicalType::Json => Annotation::Json,
        LogicalType::Bson => Annotation::Bson,
        LogicalType::Uuid => Annotation::Uuid,
        LogicalType::Date => Annotation::Date,
        LogicalType::Time { digits, zoned } => Annotation::time(zoned, unit(digits)),
        LogicalType::Timestamp { digits, zoned } => Annotation::timestamp(zoned, unit(digits)),
        _ => return None,
    })
}
