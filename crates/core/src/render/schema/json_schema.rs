//! A JSON Schema for one row: https://json-schema.org/draft/2020-12/json-schema-validation

use serde_json::Value;

use super::Described;
use super::node::Node;
use crate::control::cancel_point;
use crate::model::LogicalType;

/// JSON has no number for these, so they are written as strings.
const NOT_FINITE: &str = "^(NaN|-?Infinity)$";

pub(super) fn render(name: &str, columns: &[Described]) -> Node {
    let properties = columns.iter().fold(Node::object(), |properties, column| {
        let schema = schema(&column.logical, column.nullable, column.labels);
        properties
            .with(column.name, schema.with_some("maxLength", column.length).with_some("description", column.comment))
    });
    Node::object()
        .with("$schema", "https://json-schema.org/draft/2020-12/schema")
        .with("title", name)
        .with("type", "object")
        .with("properties", properties)
        .with("required", Node::list(columns.iter().filter(|column| !column.nullable).map(|column| column.name)))
}

fn schema(logical: &LogicalType, nullable: bool, labels: &[String]) -> Node {
    use LogicalType::*;
    cancel_point();
    let any_of = |names: &[&str]| match (names, nullable) {
        ([only], false) => Node::object().with("type", *only),
        _ => Node::object().with("type", Node::list(names.iter().copied().chain(nullable.then_some("null")))),
    };
    let of = |name: &str| any_of(&[name]);
    match logical {
        Null | Variant => Node::object(),
        Boolean => of("boolean"),
        Int { bits, signed: true } => {
            of("integer").with("minimum", i64::MIN >> (64 - bits)).with("maximum", i64::MAX >> (64 - bits))
        }
        Int { bits, .. } => of("integer").with("minimum", 0_u64).with("maximum", u64::MAX >> (64 - bits)),
        Decimal { precision, scale } => {
            // Inclusive, since a validator may round the greatest value to a double.
            let limit = 10_i64.checked_pow(precision.saturating_sub(*scale));
            of("number").with_some("minimum", limit.map(|limit| -limit)).with_some("maximum", limit)
        }
        Float16 | Float | Double => any_of(&["number", "string"]).with("pattern", NOT_FINITE),
        Text if !labels.is_empty() => {
            let values = labels.iter().map(|label| Value::from(&**label)).chain(nullable.then_some(Value::Null));
            of("string").with("enum", Node::list(values))
        }
        // The formats "time" and "date-time" need an offset.
        Text | Enum | Time { .. } | Timestamp { zoned: false, .. } | Int96 => of("string"),
        Interval | Duration { .. } | Months => of("string"),
        Json => of("string").with("contentMediaType", "application/json"),
        Binary | Bson | Fixed(_) | Geometry | Geography => of("string").with("contentEncoding", "base64"),
        Date => of("string").with("format", "date"),
        Timestamp { .. } => of("string").with("format", "date-time"),
        Uuid => of("string").with("format", "uuid"),
        List(element) => of("array").with("items", schema(element, true, labels)),
        Map(_, value) => of("object").with("additionalProperties", schema(value, true, &[])),
        Struct(fields) => {
            let properties = fields.iter().map(|field| (field.name.clone(), schema(&field.logical, true, &[])));
            of("object").with("properties", Node::Object(properties.collect()))
        }
    }
}
