//! From a data file's columns to the table's: by field id or stored name, at every depth, and in the table's types.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, NullArray, StructArray, UInt32Array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, FieldRef};
use schema_profile_core::error::{Code, Error};
use schema_profile_core::fault::{Outcome, malformed};
use schema_profile_core::model::LogicalType::{self, *};
use schema_profile_core::stats::{FieldIds, LayoutColumn};

use super::schema::TableField;
use super::values::array_of;
use crate::batch::{Batch, children};

pub(crate) type Column = (FieldRef, ArrayRef);

/// A column of a file, or a part of one.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub name: &'a str,
    pub logical: &'a LogicalType,
    ids: Option<&'a FieldIds>,
}

impl<'a> Stored<'a> {
    pub fn of(column: &'a LayoutColumn) -> Self {
        Self { name: &column.name, logical: &column.logical, ids: Some(&column.ids) }
    }

    pub fn id(self) -> Option<i32> {
        self.ids?.id
    }

    fn parts(self) -> Vec<Self> {
        let named = match self.logical {
            List(element) => vec![("element", &**element)],
            Map(key, value) => vec![("key", &**key), ("value", value)],
            Struct(fields) => fields.iter().map(|field| (&*field.name, &field.logical)).collect(),
            _ => Vec::new(),
        };
        let part = |(at, (name, logical))| Self { name, logical, ids: self.ids.and_then(|ids| ids.parts.get(at)) };
        named.into_iter().enumerate().map(part).collect()
    }
}

/// For each of a table's fields, its position among those that a file has in the same place.
pub(crate) fn locate(fields: &[TableField], stored: &[Stored]) -> Vec<Option<usize>> {
    let by_id: HashMap<_, _> = stored.iter().enumerate().filter_map(|(at, own)| Some((own.id()?, at))).collect();
    let by_name: HashMap<_, _> = stored.iter().enumerate().map(|(at, own)| (own.name, at)).collect();
    let find = |field: &TableField| {
        if field.goes_by_id && !by_id.is_empty() {
            return by_id.get(&field.id?).copied();
        }
        // Spark, which most tables come from, matches names whatever their case.
        let is_taken = |own: &Stored| fields.iter().any(|other| other.stored_names.iter().any(|name| name == own.name));
        let similar =
            |name: &String| stored.iter().position(|own| own.name.eq_ignore_ascii_case(name) && !is_taken(own));
        let mut names = field.stored_names.iter();
        names.clone().find_map(|name| by_name.get(&**name).copied()).or_else(|| names.find_map(similar))
    };
    fields.iter().map(find).collect()
}

/// Whether what measuring finds in the stored type holds for the table's.
pub(crate) fn measures_alike(own: Stored, field: &TableField) -> bool {
    match (own.logical, &field.logical) {
        (Timestamp { .. } | Int96, Timestamp { .. }) => true,
        (Int { .. }, Int { .. }) | (Decimal { .. }, Decimal { .. }) => is_stored_alike(own.logical, &field.logical),
        _ => *own.logical == field.logical && has_same_parts(own, field),
    }
}

/// Equal names may still be other fields: two were swapped, or one was dropped and added again.
fn has_same_parts(own: Stored, field: &TableField) -> bool {
    let parts = own.parts();
    (!matches!(own.logical, Struct(_)) || locate(&field.parts, &parts).into_iter().eq((0..parts.len()).map(Some)))
        && parts.iter().zip(&field.parts).all(|(own, field)| has_same_parts(*own, field))
}

/// Whether the stored integers or bytes can be read as the table's type just as they are.
fn is_stored_alike(own: &LogicalType, table: &LogicalType) -> bool {
    match (own, table) {
        // A writer need not annotate a small integer.
        (Int { bits, signed: true }, Int { bits: wider, .. }) => *bits <= (*wider).max(32),
        (Decimal { precision, scale }, Decimal { precision: wider, scale: same }) => {
            precision <= wider && scale == same
        }
        (Timestamp { digits, .. }, Timestamp { digits: same, .. })
        | (Time { digits, .. }, Time { digits: same, .. }) => digits == same,
        (Text | Enum | Json | Binary, Text) | (Text | Binary | Fixed(_) | Uuid, Binary) => true,
        // Iceberg's ORC files have these as plain bytes and integers.
        (Binary, Fixed(_) | Uuid | Geometry | Geography) | (Int { bits: 64, signed: true }, Time { .. }) => true,
        (Fixed(16), Uuid) | (Uuid, Fixed(16)) => true,
        _ => own == table,
    }
}

fn is_convertible(own: &LogicalType, table: &LogicalType) -> bool {
    matches!(
        (own, table),
        (Int { .. } | Decimal { .. }, Int { .. } | Decimal { .. })
            | (Int { .. } | Float | Float16, Double)
            | (Float16, Float)
            | (Date | Timestamp { .. } | Int96, Timestamp { .. })
            | (Time { .. }, Time { .. })
    )
}

/// `rows` times the one value of `constant`, or NULL.
pub(crate) fn repeat(constant: Option<&ArrayRef>, rows: usize) -> Outcome<Column> {
    let Some(constant) = constant else { return Ok(Batch::column(Arc::new(NullArray::new(rows)))) };
    Ok(Batch::column(arrow_select::take::take(constant, &UInt32Array::from(vec![0; rows]), None).map_err(malformed)?))
}

/// The values of a file's column as those of the table's `field`. `path` is the file's.
pub(crate) fn project(column: Column, own: Stored, field: &TableField, path: &str) -> Outcome<Column> {
    let (array, parts) = (&column.1, own.parts());
    let members = |array: &StructArray, positions: Vec<Option<usize>>| {
        let stored = children(array, &parts.iter().map(|part| (part.name, part.logical)).collect::<Vec<_>>());
        let member = |(position, field): (Option<usize>, &TableField)| match position.map(|at| (at, stored[at])) {
            Some((at, Some(child))) => {
                project((array.fields()[child].clone(), array.column(child).clone()), parts[at], field, path)
            }
            Some(_) => repeat(None, array.len()),
            None => repeat(field.default.as_ref(), array.len()),
        };
        let members = positions.into_iter().zip(&field.parts).map(member).collect::<Outcome<_>>()?;
        structure(members, array.nulls().cloned())
    };
    match (array.data_type(), own.logical, &field.logical) {
        (DataType::Null, ..) | (_, Null, _) | (.., Null) => repeat(None, array.len()),
        (DataType::List(element), List(_), List(_)) => {
            let values = (element.clone(), array.as_list::<i32>().values().clone());
            list(array.as_list().offsets(), project(values, parts[0], &field.parts[0], path)?, array.nulls())
        }
        (DataType::List(_), Map(..), Map(..)) => {
            let entries = members(array.as_list::<i32>().values().as_struct(), vec![Some(0), Some(1)])?;
            list(array.as_list().offsets(), entries, array.nulls())
        }
        (DataType::Map(..), Map(..), Map(..)) => {
            list(array.as_map().offsets(), members(array.as_map().entries(), vec![Some(0), Some(1)])?, array.nulls())
        }
        (DataType::Struct(_), Struct(_), Struct(_)) => members(array.as_struct(), locate(&field.parts, &parts)),
        // Spark wrote variants before Parquet had an annotation for them.
        (_, Struct(_), Variant) if parts.iter().all(|part| matches!(part.name, "metadata" | "value")) => Ok(column),
        (_, own, table) if !own.is_nested() && is_stored_alike(own, table) => Ok(column),
        (_, own, table) => {
            let converted = if is_convertible(own, table) { convert(column, own, table)? } else { None };
            converted.ok_or_else(|| {
                let message = format!("file \"{path}\" has {own} where its table has {table}, in \"{}\"", field.name);
                let hint = "The file does not suit the table's schema. Write it again with the table's own writer.";
                Error::new(Code::BadFile, message).with_hint(hint).into()
            })
        }
    }
}

fn convert(column: Column, own: &LogicalType, table: &LogicalType) -> Outcome<Option<Column>> {
    let rows = column.1.len();
    let batch = Batch::new(vec![column], rows);
    let values = batch.values(0, own, own)?;
    let scalars = (0..rows).map(|row| values.scalar(row)).collect::<Outcome<Vec<_>>>()?;
    Ok(array_of(&scalars, table).map(Batch::column))
}

/// A map is a list of structs.
pub(super) fn list(offsets: &OffsetBuffer<i32>, element: Column, nulls: Option<&NullBuffer>) -> Outcome<Column> {
    let list = ListArray::try_new(nullable(&element.0), offsets.clone(), element.1, nulls.cloned());
    Ok(Batch::column(Arc::new(list.map_err(malformed)?)))
}

pub(super) fn structure(members: Vec<Column>, nulls: Option<NullBuffer>) -> Outcome<Column> {
    let (fields, arrays): (Vec<_>, _) = members.into_iter().map(|(field, array)| (nullable(&field), array)).unzip();
    Ok(Batch::column(Arc::new(StructArray::try_new(fields.into(), arrays, nulls).map_err(malformed)?)))
}

fn nullable(field: &FieldRef) -> FieldRef {
    Arc::new(field.as_ref().clone().with_nullable(true))
}
