//! An Iceberg schema, with its name mapping and its default values.

use std::collections::HashMap;

use arrow_array::ArrayRef;
use arrow_buffer::{NullBuffer, OffsetBuffer};
use schema_profile_core::convert::hex;
use schema_profile_core::error::{Result, excerpt};
use schema_profile_core::model::LogicalType::{self, *};
use schema_profile_core::model::scalar::Scalar;
use serde_json::Value;

use crate::batch::Batch;
use crate::table::log::{damaged, unsupported};
use crate::table::projection::{list, repeat, structure};
use crate::table::schema::{TableField, decimal};
use crate::table::values::{array_of, parse};

/// `mapping` has the names of the same fields in files without ids.
pub(super) fn read(schema: &Value, mapping: &Value, root: &str) -> Result<Vec<TableField>> {
    let fields = schema["fields"].as_array().ok_or_else(|| damaged(root, "a struct has no fields"))?;
    let mapping = &by_id(mapping);
    let field = |field: &Value| {
        let name = field["name"].as_str().ok_or_else(|| damaged(root, "a column has no name"))?;
        let typed = part(&field["id"], &field["type"], mapping, root)?;
        let default = Some(&field["initial-default"]).filter(|value| !value.is_null()).map(|value| {
            defaults(&[value], &typed)
                .ok_or_else(|| damaged(root, &format!("the default of \"{name}\" is not of its type")))
        });
        Ok(TableField {
            name: name.to_owned(),
            required: field["required"] == true,
            default: default.transpose()?,
            ..typed
        })
    };
    fields.iter().map(field).collect()
}

fn by_id(mapping: &Value) -> HashMap<Option<i64>, &Value> {
    mapping.as_array().into_iter().flatten().rev().map(|field| (field["field-id"].as_i64(), field)).collect()
}

fn part(id: &Value, kind: &Value, mapping: &HashMap<Option<i64>, &Value>, root: &str) -> Result<TableField> {
    let mapped = mapping.get(&id.as_i64()).copied().unwrap_or(&Value::Null);
    let (name, inner) = (kind.as_str().or(kind["type"].as_str()).unwrap_or_default(), &mapped["fields"]);
    let inside = |part_name| part(&kind[format!("{part_name}-id")], &kind[part_name], &by_id(inner), root);
    let typed = match name {
        "struct" => TableField::structure(read(kind, inner, root)?),
        "list" => TableField::list(inside("element")?),
        "map" => TableField::map(inside("key")?, inside("value")?),
        _ => TableField::leaf(
            primitive(name).ok_or_else(|| unsupported(root, &format!("the type \"{}\"", excerpt(name))))?,
        ),
    };
    let id = id.as_i64().and_then(|id| id.try_into().ok()).ok_or_else(|| damaged(root, "a field has no id"))?;
    let names = mapped["names"].as_array().into_iter().flatten().filter_map(Value::as_str);
    Ok(TableField { id: Some(id), goes_by_id: true, stored_names: names.map(str::to_owned).collect(), ..typed })
}

fn primitive(name: &str) -> Option<LogicalType> {
    Some(match name {
        "unknown" => Null,
        "boolean" => Boolean,
        "int" => LogicalType::signed(32),
        "long" => LogicalType::signed(64),
        "float" => Float,
        "double" => Double,
        "date" => Date,
        "time" => Time { digits: 6, zoned: false },
        "timestamp" | "timestamptz" => Timestamp { digits: 6, zoned: name.contains("tz") },
        "timestamp_ns" | "timestamptz_ns" => Timestamp { digits: 9, zoned: name.contains("tz") },
        "string" => Text,
        "uuid" => Uuid,
        "binary" => Binary,
        "variant" => Variant,
        _ if name.starts_with("geometry") => Geometry,
        _ if name.starts_with("geography") => Geography,
        _ if let Some(length) = name.strip_prefix("fixed[") => Fixed(length.strip_suffix(']')?.trim().parse().ok()?),
        _ => decimal(name)?,
    })
}

/// <https://iceberg.apache.org/spec/#json-single-value-serialization>
fn defaults(values: &[&Value], field: &TableField) -> Option<ArrayRef> {
    let nulls = NullBuffer::from_iter(values.iter().map(|value| !value.is_null()));
    // The items of each value, or of its member `key`, and where each value's end.
    let items = |key: Option<&str>, part: &TableField| {
        let lists =
            values.iter().map(|value| key.map_or(*value, |key| &value[key]).as_array().map_or(&[][..], |it| it));
        let items = defaults(&lists.clone().flatten().collect::<Vec<_>>(), part)?;
        Some((OffsetBuffer::from_lengths(lists.map(<[_]>::len)), Batch::column(items)))
    };
    let column = match &field.logical {
        List(_) => items(None, &field.parts[0]).map(|(offsets, items)| list(&offsets, items, Some(&nulls)))?,
        Map(..) => {
            let ((offsets, keys), (_, values)) =
                (items(Some("keys"), &field.parts[0])?, items(Some("values"), &field.parts[1])?);
            list(&offsets, structure(vec![keys, values], None).ok()?, Some(&nulls))
        }
        Struct(_) => {
            let member = |part: &TableField| {
                let given: Vec<_> = values.iter().map(|value| &value[part.id.unwrap_or(0).to_string()]).collect();
                if given.iter().all(|value| value.is_null()) {
                    return repeat(part.default.as_ref(), values.len()).ok();
                }
                defaults(&given, part).map(Batch::column)
            };
            structure(field.parts.iter().map(member).collect::<Option<_>>()?, Some(nulls))
        }
        logical => return leaves(values, logical),
    };
    Some(column.ok()?.1)
}

fn leaves(values: &[&Value], logical: &LogicalType) -> Option<ArrayRef> {
    let texts: Vec<_> =
        values.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect();
    let bytes: Vec<_> = texts.iter().map(|text| hex(text).ok().filter(|_| logical.is_binary())).collect();
    let scalar = |at: usize| match &bytes[at] {
        _ if values[at].is_null() => Some(None),
        Some(bytes) => Some(Some(Scalar::Bytes(bytes))),
        None => parse(&texts[at], logical).map(Some),
    };
    array_of(&(0..values.len()).map(scalar).collect::<Option<Vec<_>>>()?, logical)
}
