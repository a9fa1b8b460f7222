//! Reads every value of a file, and assembles nested ones from their levels.

use std::{collections::VecDeque, fs::File, path::Path};

use num_bigint::BigInt;
use parquet::basic::{ConvertedType, Repetition};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{DataType, Int96};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescriptor, Type};
use schema_profile_core::model::LogicalType;

use super::types::{field_type, leaf_count, leaf_type, wraps_element};
use super::{NANOS_PER_DAY, Table, TableColumn, Value};

struct Slot {
    definition: i16,
    repetition: i16,
    value: Value,
}

type Leaf = VecDeque<Slot>;

pub fn read(path: &Path) -> Table {
    let reader = SerializedFileReader::new(File::open(path).unwrap()).unwrap();
    let schema = reader.metadata().file_metadata().schema_descr();
    let mut leaves: Vec<_> = schema.columns().iter().map(|_| Leaf::new()).collect();
    let mut rows = 0;
    for index in 0..reader.num_row_groups() {
        let group = reader.get_row_group(index).unwrap();
        rows += group.metadata().num_rows() as u64;
        for (index, leaf) in leaves.iter_mut().enumerate() {
            leaf.extend(read_chunk(group.get_column_reader(index).unwrap(), &schema.column(index)));
        }
    }

    let mut rest = &mut leaves[..];
    let columns = schema.root_schema().get_fields().iter().map(|field| {
        let leaves = rest.split_off_mut(..leaf_count(field)).unwrap();
        let values = (0..rows).map(|_| read_field(field, leaves, 0, 0));
        TableColumn {
            name: field.name().to_owned(),
            logical: field_type(field),
            // A bare repeated field is a required list.
            optional: field.get_basic_info().repetition() == Repetition::OPTIONAL,
            values: values.filter(|value| !matches!(value, Value::Null)).collect(),
        }
    });
    let table = Table { rows, columns: columns.collect() };
    assert!(leaves.iter().all(Leaf::is_empty), "values are left over");
    table
}

/// `definition` and `repetition` are the levels of the field's parent.
fn read_field(field: &Type, leaves: &mut [Leaf], definition: i16, repetition: i16) -> Value {
    let kind = field.get_basic_info().repetition();
    if kind == Repetition::REQUIRED {
        return read_content(field, leaves, definition, repetition);
    }
    if leaves[0][0].definition == definition {
        for leaf in leaves {
            leaf.pop_front();
        }
        return if kind == Repetition::OPTIONAL { Value::Null } else { Value::List(Vec::new()) };
    }
    if kind == Repetition::OPTIONAL {
        return read_content(field, leaves, definition + 1, repetition);
    }
    let mut items = Vec::new();
    while items.is_empty() || leaves[0].front().is_some_and(|next| next.repetition > repetition) {
        items.push(read_content(field, leaves, definition + 1, repetition + 1));
    }
    Value::List(items)
}

fn read_content(field: &Type, mut leaves: &mut [Leaf], definition: i16, repetition: i16) -> Value {
    if field.is_primitive() {
        return leaves[0].pop_front().unwrap().value;
    }
    let members = field.get_fields().iter().map(|child| {
        let leaves = leaves.split_off_mut(..leaf_count(child)).unwrap();
        (child.name().to_owned(), read_field(child, leaves, definition, repetition))
    });
    let group = Value::Struct(members.collect());
    let entries = |group| unwrap_all::<1>(group).into_iter().flat_map(children);
    match field.get_basic_info().converted_type() {
        ConvertedType::LIST if wraps_element(&field.get_fields()[0]) => {
            Value::List(entries(group).flat_map(unwrap_all::<1>).collect())
        }
        ConvertedType::LIST => Value::List(entries(group).collect()),
        ConvertedType::MAP => Value::Map(entries(group).map(|entry| unwrap_all::<2>(entry).into()).collect()),
        _ => group,
    }
}

fn children(value: Value) -> Vec<Value> {
    match value {
        Value::List(items) => items,
        Value::Struct(members) => members.into_iter().map(|member| member.1).collect(),
        other => panic!("{other:?} has no children"),
    }
}

fn unwrap_all<const N: usize>(group: Value) -> [Value; N] {
    children(group).try_into().unwrap()
}

fn read_chunk(reader: ColumnReader, column: &ColumnDescriptor) -> Vec<Slot> {
    let logical = &leaf_type(column.self_type());
    match reader {
        ColumnReader::BoolColumnReader(r) => slots(r, column, Value::Boolean),
        ColumnReader::Int32ColumnReader(r) => slots(r, column, |v| from_integer(v.into(), logical)),
        ColumnReader::Int64ColumnReader(r) => slots(r, column, |v| from_integer(v, logical)),
        ColumnReader::Int96ColumnReader(r) => slots(r, column, from_int96),
        ColumnReader::FloatColumnReader(r) => slots(r, column, Value::Float),
        ColumnReader::DoubleColumnReader(r) => slots(r, column, Value::Double),
        ColumnReader::ByteArrayColumnReader(r) => slots(r, column, |v| from_bytes(v.data(), logical)),
        ColumnReader::FixedLenByteArrayColumnReader(r) => slots(r, column, |v| from_bytes(v.data(), logical)),
    }
}

fn slots<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    convert: impl Fn(T::T) -> Value,
) -> Vec<Slot> {
    let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (_, _, count) =
        reader.read_records(usize::MAX, Some(&mut definitions), Some(&mut repetitions), &mut values).unwrap();
    // Levels that can only be zero are not stored.
    definitions.resize(count, 0);
    repetitions.resize(count, 0);
    let mut values = values.into_iter().map(convert);
    let slots = definitions.into_iter().zip(repetitions).map(|(definition, repetition)| {
        let value = if definition == column.max_def_level() { values.next().unwrap() } else { Value::Null };
        Slot { definition, repetition, value }
    });
    slots.collect()
}

fn from_integer(stored: i64, logical: &LogicalType) -> Value {
    let nanos = |digits: u8| i128::from(stored) * 10_i128.pow(9 - u32::from(digits));
    match *logical {
        LogicalType::Date => Value::Date { days: stored },
        LogicalType::Time { digits, .. } => Value::Time { nanos: nanos(digits) },
        LogicalType::Timestamp { digits, .. } => Value::Timestamp { nanos: nanos(digits) },
        LogicalType::Int { bits: 64, signed: false } => Value::Exact { unscaled: (stored as u64).into(), scale: 0 },
        LogicalType::Int { signed: false, .. } => Value::Exact { unscaled: (stored as u32).into(), scale: 0 },
        _ => Value::Exact { unscaled: stored.into(), scale: logical.scale() },
    }
}

fn from_int96(stored: Int96) -> Value {
    const JULIAN_EPOCH: i128 = 2_440_588;
    let [low, high, day] = [0, 1, 2].map(|index| i128::from(stored.data()[index]));
    Value::Timestamp { nanos: (day - JULIAN_EPOCH) * NANOS_PER_DAY + (high << 32) + low }
}

fn from_bytes(stored: &[u8], logical: &LogicalType) -> Value {
    let word = |at: usize| u32::from_le_bytes(stored[at..at + 4].try_into().unwrap());
    match *logical {
        LogicalType::Decimal { scale, .. } => Value::Exact { unscaled: BigInt::from_signed_bytes_be(stored), scale },
        LogicalType::Float16 => Value::Float(half::f16::from_le_bytes(stored.try_into().unwrap()).to_f32()),
        LogicalType::Uuid => Value::Uuid(u128::from_be_bytes(stored.try_into().unwrap())),
        LogicalType::Interval => Value::Interval { months: word(0), days: word(4), millis: word(8) },
        _ if logical.is_text() => Value::Text(stored.to_vec()),
        _ => Value::Binary(stored.to_vec()),
    }
}
