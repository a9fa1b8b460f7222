//! Spark's `StructType` as JSON, with the types of dialect `spark`: https://spark.apache.org/docs/latest/sql-ref-datatypes.html

use super::node::Node;
use super::{Described, Problems};
use crate::control::cancel_point;
use crate::model::LogicalType;

pub(super) fn render(columns: &[Described], problems: &mut Problems) -> Node {
    structure(columns.iter().map(|column| {
        let data_type = data_type(&column.logical, &mut |problem| problems.note(column.name, problem));
        field(column.name, data_type, column.nullable, column.comment)
    }))
}

fn structure(fields: impl Iterator<Item = Node>) -> Node {
    Node::object().with("type", "struct").with("fields", Node::list(fields))
}

fn field(name: &str, data_type: Node, nullable: bool, comment: Option<&str>) -> Node {
    let metadata = Node::object().with_some("comment", comment);
    Node::object().with("name", name).with("type", data_type).with("nullable", nullable).with("metadata", metadata)
}

fn data_type(logical: &LogicalType, warn: &mut dyn FnMut(&str)) -> Node {
    use LogicalType::*;
    cancel_point();
    if matches!(logical, Timestamp { digits: 7.., .. } | Duration { digits: 7.. }) {
        warn(&format!("Spark keeps 6 of its {} fractional digits of a second", logical.scale()));
    }
    let name = match logical {
        Null | Text | Enum | Json => "string",
        Boolean => "boolean",
        Int { signed: false, .. } => return data_type(&logical.without_unsigned(), warn),
        Int { bits: 8, .. } => "byte",
        Int { bits: 16, .. } => "short",
        Int { bits: 32, .. } => "integer",
        Int { .. } => "long",
        Decimal { precision: ..=38, .. } => return logical.to_string().into(),
        Float16 | Float => "float",
        Double => "double",
        Binary | Bson | Fixed(_) | Geometry | Geography => "binary",
        Date => "date",
        Timestamp { zoned: false, .. } => "timestamp_ntz",
        Timestamp { .. } | Int96 => "timestamp",
        Duration { .. } => "interval day to second",
        Months => "interval year to month",
        Variant => "variant",
        Decimal { .. } | Time { .. } | Uuid | Interval => {
            warn(&format!("Spark has no type for {logical}, so it becomes a string"));
            "string"
        }
        List(element) => {
            let array = Node::object().with("type", "array");
            return array.with("elementType", data_type(element, warn)).with("containsNull", true);
        }
        Map(key, value) => {
            let map = Node::object().with("type", "map").with("keyType", data_type(key, warn));
            return map.with("valueType", data_type(value, warn)).with("valueContainsNull", true);
        }
        Struct(fields) => {
            return structure(fields.iter().map(|it| field(&it.name, data_type(&it.logical, warn), true, None)));
        }
    };
    name.into()
}
