//! A contract in the Open Data Contract Standard: https://bitol-io.github.io/open-data-contract-standard/

use super::node::Node;
use super::{Described, Problems, SchemaOptions};
use crate::control::cancel_point;
use crate::error::Result;
use crate::model::{LogicalType, Profile};
use crate::render::plan::render_columns;

pub(super) fn render(
    profile: &Profile,
    version: i32,
    name: &str,
    columns: &[Described],
    options: &SchemaOptions,
    problems: &mut Problems,
) -> Result<Node> {
    let mut targets = Vec::new();
    if let Some(dialect) = options.dialect {
        let rendered = render_columns(profile, dialect, &options.rendering)?;
        problems.0.extend(rendered.warnings);
        targets = rendered.value;
    }
    let mut partitions = 1_u32..;
    let properties = columns.iter().enumerate().map(|(index, column)| {
        let target = targets.get(index);
        let start = Node::object()
            .with("name", column.name)
            .with_some("physicalName", target.map(|target| &*target.name).filter(|name| *name != column.name))
            .with_some("description", column.comment)
            .with("physicalType", target.map_or_else(|| column.logical.to_string(), |target| target.sql_type.clone()))
            .with("required", !column.nullable)
            .with_some("primaryKey", column.key_position.map(|_| true))
            .with_some("primaryKeyPosition", column.key_position)
            .with_some("partitioned", column.is_partition.then_some(true))
            .with_some("partitionKeyPosition", column.is_partition.then(|| partitions.next()).flatten());
        typed(start, &column.logical, column.length, column.labels)
    });
    let table = Node::object()
        .with("name", name)
        .with("logicalType", "object")
        .with("physicalType", "table")
        .with("properties", Node::list(properties));
    Ok(Node::object()
        .with("apiVersion", "v3.2.0")
        .with("kind", "DataContract")
        .with("id", &*profile.name)
        .with("name", name)
        .with("version", format!("{version}.0.0"))
        .with("status", "draft")
        .with("schema", Node::list([table])))
}

/// `property`, with what its type adds.
fn typed(property: Node, logical: &LogicalType, length: Option<u64>, labels: &[String]) -> Node {
    use LogicalType::*;
    cancel_point();
    let inner = |start: Node, logical: &LogicalType| {
        typed(
            start.with_some("physicalType", (!logical.is_nested()).then(|| logical.to_string())),
            logical,
            None,
            labels,
        )
    };
    let format = |format: &str| Some(Node::object().with("format", format));
    let (name, options) = match logical {
        Null | Text | Enum | Json => ("string", length.map(|length| Node::object().with("maxLength", length))),
        Boolean => ("boolean", None),
        Int { bits, signed } => ("integer", format(&format!("{}{bits}", if *signed { 'i' } else { 'u' }))),
        Decimal { .. } => ("number", None),
        Float16 | Float => ("number", format("f32")),
        Double => ("number", format("f64")),
        Binary | Bson | Fixed(_) | Geometry | Geography => ("string", format("binary")),
        Uuid => ("string", format("uuid")),
        Interval | Duration { .. } | Months => ("string", None),
        Date => ("date", None),
        Time { zoned, .. } => ("time", Some(Node::object().with("timezone", *zoned))),
        Timestamp { zoned, .. } => ("timestamp", Some(Node::object().with("timezone", *zoned))),
        Int96 => ("timestamp", None),
        Variant | Struct(_) => ("object", None),
        List(_) => ("array", None),
        Map(..) => ("map", None),
    };
    let property = property.with("logicalType", name).with_some("logicalTypeOptions", options);
    match logical {
        Text if !labels.is_empty() => {
            property.with("enum", Node::list(labels.iter().map(|label| Node::object().with("value", &**label))))
        }
        List(element) => property.with("items", inner(Node::object(), element)),
        Map(key, value) => {
            let parts = Node::object().with("key", inner(Node::object(), key));
            property.with("map", parts.with("value", inner(Node::object(), value)))
        }
        Struct(fields) => {
            let fields = fields.iter().map(|field| inner(Node::object().with("name", &*field.name), &field.logical));
            property.with("properties", Node::list(fields))
        }
        _ => property,
    }
}
