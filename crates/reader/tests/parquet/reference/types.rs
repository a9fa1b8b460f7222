//! The logical type that a Parquet schema declares.

use parquet::basic::{ConvertedType, LogicalType as Annotation, Repetition, TimeUnit, Type as Physical};
use parquet::schema::types::Type;
use schema_profile_core::model::{Field, LogicalType};

pub fn leaf_count(field: &Type) -> usize {
    if field.is_primitive() { 1 } else { field.get_fields().iter().map(|child| leaf_count(child)).sum() }
}

pub fn field_type(field: &Type) -> LogicalType {
    match field.get_basic_info().repetition() {
        Repetition::REPEATED => LogicalType::List(Box::new(content_type(field))),
        _ => content_type(field),
    }
}

/// Whether a list's repeated field only wraps the element. In the old two-level form it is the element.
pub fn wraps_element(repeated: &Type) -> bool {
    let is_single = |child: &Type| child.get_basic_info().repetition() != Repetition::REPEATED;
    repeated.is_group() && repeated.name() != "array" && matches!(repeated.get_fields(), [only] if is_single(only))
}

fn content_type(field: &Type) -> LogicalType {
    if field.is_primitive() {
        return leaf_type(field);
    }
    let children = field.get_fields();
    let grandchild = |index: usize| Box::new(field_type(&children[0].get_fields()[index]));
    match field.get_basic_info().converted_type() {
        ConvertedType::LIST if wraps_element(&children[0]) => LogicalType::List(grandchild(0)),
        ConvertedType::LIST => field_type(&children[0]),
        ConvertedType::MAP => LogicalType::Map(grandchild(0), grandchild(1)),
        _ => LogicalType::Struct(
            children.iter().map(|child| Field { name: child.name().to_owned(), logical: field_type(child) }).collect(),
        ),
    }
}

pub fn leaf_type(leaf: &Type) -> LogicalType {
    let Type::PrimitiveType { basic_info, physical_type, type_length, scale, precision } = leaf else {
        panic!("{} is a group", leaf.name());
    };
    let digits = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 3,
        TimeUnit::MICROS => 6,
        TimeUnit::NANOS => 9,
    };
    match basic_info.logical_type_ref() {
        Some(Annotation::Unknown) => LogicalType::Null,
        Some(Annotation::Integer(int)) => LogicalType::Int { bits: int.bit_width as u8, signed: int.is_signed },
        Some(Annotation::Decimal(_)) => LogicalType::Decimal { precision: *precision as u32, scale: *scale as u32 },
        Some(Annotation::Float16) => LogicalType::Float16,
        Some(Annotation::String) => LogicalType::Text,
        Some(Annotation::Enum) => LogicalType::Enum,
        Some(Annotation::Json) => LogicalType::Json,
        Some(Annotation::Bson) => LogicalType::Bson,
        Some(Annotation::Uuid) => LogicalType::Uuid,
        Some(Annotation::Date) => LogicalType::Date,
        // Every Parquet time is a plain TIME, whatever its UTC flag says.
        Some(Annotation::Time(t)) => LogicalType::Time { digits: digits(&t.unit), zoned: false },
        Some(Annotation::Timestamp(t)) => {
            LogicalType::Timestamp { digits: digits(&t.unit), zoned: t.is_adjusted_to_u_t_c }
        }
        Some(other) => panic!("the reference does not know {other:?}"),
        None if basic_info.converted_type() == ConvertedType::INTERVAL => LogicalType::Interval,
        None => match physical_type {
            Physical::BOOLEAN => LogicalType::Boolean,
            Physical::INT32 => LogicalType::signed(32),
            Physical::INT64 => LogicalType::signed(64),
            Physical::INT96 => LogicalType::Int96,
            Physical::FLOAT => LogicalType::Float,
            Physical::DOUBLE => LogicalType::Double,
            Physical::BYTE_ARRAY => LogicalType::Binary,
            Physical::FIXED_LEN_BYTE_ARRAY => LogicalType::Fixed(*type_length as u32),
        },
    }
}
