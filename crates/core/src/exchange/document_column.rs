//! A column of an exported profile.

use serde_json::{Value, json};

use super::LONGEST_VALUE;
use super::fields::Fields;
use crate::control::cancel_point;
use crate::error::Result;
use crate::model::{
    Column, DayRange, Declaration, Detail, JdbcType, LENGTH_CAP, MAX_COLUMNS, MAX_DECIMAL_PRECISION, MAX_DIMENSIONS,
};

/// The greatest day number, which is as far as 64 bits of seconds reach.
const FURTHEST_DAY: i64 = 1 << 47;
const MOST_DIGITS: i64 = 2 * MAX_DECIMAL_PRECISION as i64;

pub(super) fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

pub(super) fn write_column(column: &Column) -> Value {
    cancel_point();
    let measured = |detail: &Detail| {
        without_nulls(json!({
            "logical_type": detail.logical_type,
            "nullable": detail.nullable,
            "null_count": detail.null_count,
            "row_count": detail.row_count,
            "max_length": detail.max_length,
            "max_chars": detail.max_chars,
            "declared_length": detail.declared_length,
            "first_day": detail.days.map(|days| days.0),
            "last_day": detail.days.map(|days| days.1),
            "estimated_whole_digits": detail.estimated_whole_digits,
            "is_partition": detail.is_partition.then_some(true),
            "only_in_folders": detail.only_in_folders.then_some(true),
            "fits_double": detail.fits_double.then_some(true),
            "is_padded_integer": detail.is_padded_integer.then_some(true),
            "has_infinity": detail.has_infinity.then_some(true),
            "field_id": detail.field_id,
            "field_key": detail.field_key,
            "is_declared": detail.is_declared.then_some(true),
            "key_position": detail.key_position,
            "comment": detail.comment,
            "declaration": detail.declaration.as_deref().map(write_declaration),
        }))
    };
    without_nulls(json!({
        "name": column.name,
        "type": column.data_type,
        "length": column.length,
        "scale": column.scale,
        "expression": column.expression,
        "measured": column.detail.as_ref().map(measured),
    }))
}

pub(super) fn read_column((name, mut fields): (String, Fields)) -> Result<Column> {
    cancel_point();
    let column = Column {
        name,
        data_type: fields.text("type")?.ok_or_else(|| fields.missing("type"))?,
        // Drivers report -1 for an unknown length, and Oracle's a negative scale.
        length: fields.number("length", -1..=LONGEST_VALUE)?,
        scale: fields.number("scale", -MOST_DIGITS..=MOST_DIGITS)?.map(|scale| scale as i32),
        expression: fields.text("expression")?,
        detail: fields.object("measured")?.map(read_detail).transpose()?,
    };
    fields.finish()?;
    if let Some(Detail { logical_type, max_length, .. }) = &column.detail {
        let label = JdbcType::of(logical_type).to_string();
        fields.ensure(column.data_type == label, &format!("\"type\" must be \"{label}\" to match \"logical_type\""))?;
        let least = max_length.unwrap_or(0).clamp(1, LENGTH_CAP) as i64;
        fields.ensure(column.length >= Some(least), &format!("\"length\" must be at least {least}"))?;
    }
    Ok(column)
}

fn read_detail(mut fields: Fields) -> Result<Detail> {
    let logical_type = fields
        .read("logical_type", "types such as int64, decimal(10,2) and list<string>", |value| {
            value.as_str()?.parse().ok()
        })?
        .ok_or_else(|| fields.missing("logical_type"))?;
    let row_count = fields.count("row_count", i64::MAX)?.unwrap_or(0);
    let first_day = fields.number("first_day", -FURTHEST_DAY..=FURTHEST_DAY)?;
    let last_day = fields.number("last_day", first_day.unwrap_or(-FURTHEST_DAY)..=FURTHEST_DAY)?;
    let detail = Detail {
        nullable: fields.flag("nullable")?.unwrap_or(true),
        null_count: fields.count("null_count", row_count as i64)?.unwrap_or(0),
        row_count,
        max_length: fields.count("max_length", LONGEST_VALUE)?,
        max_chars: fields.count("max_chars", LONGEST_VALUE)?,
        declared_length: fields.number("declared_length", 1..=LONGEST_VALUE)?.map(|length| length as u64),
        days: first_day.zip(last_day).map(|(first, last)| DayRange(first, last)),
        estimated_whole_digits: fields.count("estimated_whole_digits", MOST_DIGITS)?.map(|digits| digits as u32),
        is_partition: fields.flag("is_partition")?.unwrap_or(false),
        only_in_folders: fields.flag("only_in_folders")?.unwrap_or(false),
        is_declared: fields.flag("is_declared")?.unwrap_or(false),
        fits_double: fields.flag("fits_double")?.unwrap_or(false),
        is_padded_integer: fields.flag("is_padded_integer")?.unwrap_or(false),
        has_infinity: fields.flag("has_infinity")?.unwrap_or(false),
        field_id: fields.number("field_id", i32::MIN.into()..=i32::MAX.into())?.map(|id| id as i32),
        field_key: fields.text("field_key")?,
        key_position: fields.number("key_position", 1..=MAX_COLUMNS as i64)?.map(|position| position as u32),
        comment: fields.text("comment")?,
        declaration: fields.object("declaration")?.map(read_declaration).transpose()?.map(Box::new),
        logical_type,
    };
    fields.finish()?;
    fields.ensure(first_day.is_some() == last_day.is_some(), "only one of \"first_day\" and \"last_day\" is given")?;
    fields.ensure(detail.nullable || detail.null_count == 0, "there are nulls although \"nullable\" is false")?;
    Ok(detail)
}

fn write_declaration(declaration: &Declaration) -> Value {
    without_nulls(json!({
        "dimensions": (declaration.dimensions > 0).then_some(declaration.dimensions),
        "has_mixed_dimensions": declaration.has_mixed_dimensions.then_some(true),
        "is_any_number": declaration.is_any_number.then_some(true),
        "printed_length": declaration.printed_length,
        "labels": (!declaration.labels.is_empty()).then_some(&declaration.labels),
    }))
}

fn read_declaration(mut fields: Fields) -> Result<Declaration> {
    let labels = fields.read("labels", "arrays of different strings", |value| {
        let labels: Vec<String> = serde_json::from_value(value.clone()).ok()?;
        let count = labels.iter().collect::<std::collections::HashSet<_>>().len();
        (count == labels.len()).then_some(labels)
    })?;
    let declaration = Declaration {
        dimensions: fields.count("dimensions", MAX_DIMENSIONS.into())?.unwrap_or(0) as u8,
        has_mixed_dimensions: fields.flag("has_mixed_dimensions")?.unwrap_or(false),
        is_any_number: fields.flag("is_any_number")?.unwrap_or(false),
        printed_length: fields.number("printed_length", 1..=LONGEST_VALUE)?.map(|length| length as u64),
        labels: labels.unwrap_or_default(),
    };
    fields.finish()?;
    Ok(declaration)
}
