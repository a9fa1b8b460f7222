//! An Avro record: https://avro.apache.org/docs/1.12.0/specification/

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::node::Node;
use super::{Described, Problems};
use crate::control::cancel_point;
use crate::model::LogicalType;

/// No record, enum or fixed may be called so.
const TYPE_NAMES: [&str; 15] = [
    "null", "boolean", "int", "long", "float", "double", "bytes", "string", "record", "enum", "array", "map", "fixed",
    "union", "error",
];

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Hands out valid names, each once.
struct Names {
    taken: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl Names {
    fn besides<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self { taken: taken.into_iter().map(str::to_owned).collect(), last_numbers: HashMap::new() }
    }

    fn like(&mut self, wanted: &str) -> String {
        let mut stem: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !is_name(&stem) {
            stem.insert(0, '_');
        }
        let (number, mut name) = (self.last_numbers.entry(stem.clone()).or_insert(1), stem.clone());
        while !self.taken.insert(name.clone()) {
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// The start of each field. A valid name is never given up to the replacement of another.
fn fields(originals: &[&str]) -> Vec<Node> {
    let (mut names, mut kept) = (Names::besides(originals.iter().copied().filter(|it| is_name(it))), HashSet::new());
    let field = |&original: &&str| match is_name(original) && kept.insert(original.to_owned()) {
        true => Node::object().with("name", original),
        false => Node::object().with("name", names.like(original)).with("original_name", original),
    };
    originals.iter().map(field).collect()
}

pub(super) fn render(name: &str, columns: &[Described], problems: &mut Problems) -> Node {
    let mut types = Names::besides(TYPE_NAMES);
    let own_name = types.like(name);
    let starts = fields(&columns.iter().map(|column| column.name).collect::<Vec<_>>());
    let fields = columns.iter().zip(starts).map(|(column, start)| {
        let mut writer = Writer { column, types: &mut types, problems };
        writer.field(start, column.name, &column.logical, column.nullable).with_some("doc", column.comment)
    });
    Node::object()
        .with("type", "record")
        .with("name", &*own_name)
        .with_some("original_name", (own_name != name).then_some(name))
        .with("fields", Node::list(fields))
}

struct Writer<'a> {
    column: &'a Described<'a>,
    types: &'a mut Names,
    problems: &'a mut Problems,
}

impl Writer<'_> {
    fn field(&mut self, start: Node, name: &str, logical: &LogicalType, nullable: bool) -> Node {
        match nullable {
            true => start.with("type", self.optional(name, logical)).with("default", Value::Null),
            false => start.with("type", self.required(name, logical)),
        }
    }

    fn optional(&mut self, name: &str, logical: &LogicalType) -> Node {
        Node::List(vec!["null".into(), self.required(name, logical)])
    }

    fn named(&mut self, kind: &str, name: &str) -> Node {
        Node::object().with("type", kind).with("name", self.types.like(name))
    }

    fn text_instead(&mut self, logical: &LogicalType) -> Node {
        self.problems.note(self.column.name, &format!("Avro has no type for {logical}, so it becomes a string"));
        "string".into()
    }

    /// `name` is for the types that need one.
    fn required(&mut self, name: &str, logical: &LogicalType) -> Node {
        use LogicalType::*;
        cancel_point();
        let of = |base: &str| Node::object().with("type", base);
        let marked = |base: &str, mark: &str| of(base).with("logicalType", mark);
        let labels = self.column.labels;
        match logical {
            Text if !labels.is_empty() && labels.iter().all(|label| is_name(label)) => {
                self.named("enum", name).with("symbols", Node::list(labels.iter().cloned()))
            }
            Null | Text | Enum | Json | Variant => "string".into(),
            Boolean => "boolean".into(),
            Int { signed: false, .. } => self.required(name, &logical.without_unsigned()),
            Int { bits: 64, .. } => "long".into(),
            Int { .. } => "int".into(),
            Decimal { precision, scale } => {
                marked("bytes", "decimal").with("precision", *precision).with("scale", *scale)
            }
            Float16 | Float => "float".into(),
            Double => "double".into(),
            Binary | Bson | Geometry | Geography => "bytes".into(),
            Fixed(size) => self.named("fixed", name).with("size", *size),
            Date => marked("int", "date"),
            // PostgreSQL's have an offset, and a sign and microseconds, which those of files lack.
            Time { zoned: true, .. } | Interval if self.column.is_of_table => self.text_instead(logical),
            Time { digits: ..=3, .. } => marked("int", "time-millis"),
            Time { digits: ..=6, .. } => marked("long", "time-micros"),
            Time { .. } => self.text_instead(logical),
            Timestamp { digits, zoned } => {
                let unit = ["millis", "micros", "nanos"][usize::from(digits.saturating_sub(1) / 3).min(2)];
                marked("long", &format!("{}timestamp-{unit}", if *zoned { "" } else { "local-" }))
            }
            Int96 => marked("long", "local-timestamp-micros"),
            Uuid => marked("string", "uuid"),
            Interval => self.named("fixed", name).with("size", 12_u32).with("logicalType", "duration"),
            Duration { .. } => of("long").with("unit", logical.unit_name()),
            Months => of("int").with("unit", logical.unit_name()),
            List(element) => of("array").with("items", self.optional(name, element)),
            Map(key, value) if key.is_text() => of("map").with("values", self.optional(name, value)),
            // The keys of Avro's own maps are strings.
            Map(key, value) => {
                let entry = self.named("record", name);
                let parts = [("key", key, false), ("value", value, true)].map(|(part, logical, nullable)| {
                    self.field(Node::object().with("name", part), part, logical, nullable)
                });
                of("array").with("items", entry.with("fields", Node::list(parts)))
            }
            Struct(members) => {
                let record = self.named("record", name);
                let starts = fields(&members.iter().map(|member| &*member.name).collect::<Vec<_>>());
                let fields =
                    members.iter().zip(starts).map(|(it, start)| self.field(start, &it.name, &it.logical, true));
                record.with("fields", Node::list(fields))
            }
        }
    }
}
