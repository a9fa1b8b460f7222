//! A file's schema, as our tree and as the plain schema that the crate decodes by.
//!
//! The plain one has the same encoding and no logical types. The crate would drop field ids, take Iceberg's local
//! timestamps for instants, and refuse a whole file for one decimal of 77 digits or one string that is not UTF-8.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::BinaryViewArray;
use schema_profile_core::fault::{Fault, Outcome, ensure, ensure_name_fits};
use schema_profile_core::model::{LogicalType, MAX_DECIMAL_PRECISION, MAX_NESTING};
use serde_json::{Value, json};

use crate::format::parquet::LegacyCalendar;
use crate::format::tree::{MAX_BRANCHES, MAX_TYPES, Node, Shape, json_fault};

const INVALID: Fault = Fault::Damaged("its schema is not valid");

pub(super) struct Schema {
    pub columns: Vec<Node>,
    pub plain: String,
    /// About how many bytes a row takes in arrays, even if it is all null.
    pub row_bytes: usize,
    /// Some array's items take no bytes, so that a short block can claim any number of them.
    pub has_empty_items: bool,
}

#[derive(Clone)]
struct Parsed {
    node: Node,
    plain: Value,
    size: Size,
}

#[derive(Clone, Copy, Default)]
struct Size {
    depth: usize,
    /// Its values take bytes in the file.
    is_stored: bool,
}

pub(super) struct Parser<'a> {
    binary_as_string: bool,
    has_field_ids: bool,
    calendar: &'a LegacyCalendar,
    /// By full name, with the `types` and `bytes` that each use adds. `None` while it is being defined.
    named: HashMap<String, Option<(Parsed, usize, usize)>>,
    plain_names: usize,
    types: usize,
    bytes: usize,
    has_empty_items: bool,
}

impl<'a> Parser<'a> {
    pub fn new(binary_as_string: bool, has_field_ids: bool, calendar: &'a LegacyCalendar) -> Self {
        let (named, plain_names, types, bytes, has_empty_items) = Default::default();
        Self { binary_as_string, has_field_ids, calendar, named, plain_names, types, bytes, has_empty_items }
    }

    /// A file of anything but records has the one column `value`.
    pub fn parse(mut self, json: &[u8]) -> Outcome<Schema> {
        let Parsed { node, plain, .. } = self.any(&serde_json::from_slice(json).map_err(json_fault)?, "")?;
        let (columns, plain) = match node.shape {
            Shape::Struct(fields) if plain.is_object() => (fields, plain),
            _ => (vec![Node { name: "value".into(), ..node }], self.plain_record(vec![plain])),
        };
        let plain = plain.to_string();
        // The crate has the same limit of depth, and this one is deeper.
        serde_json::from_str::<Value>(&plain).map_err(json_fault)?;
        Ok(Schema { columns, plain, row_bytes: self.bytes, has_empty_items: self.has_empty_items })
    }

    fn any(&mut self, schema: &Value, space: &str) -> Outcome<Parsed> {
        self.count(1, 8)?;
        let kind = if schema.is_object() { &schema["type"] } else { schema };
        let parsed = match kind {
            Value::Array(branches) => self.union(branches, space)?,
            Value::Object(_) => self.any(kind, space)?,
            Value::String(kind) => match &**kind {
                "null" | "boolean" | "int" | "long" | "float" | "double" => self.leaf(kind, schema, json!(kind)),
                "bytes" | "string" => self.leaf(kind, schema, json!("bytes")),
                "array" | "map" if schema.is_object() => self.collection(kind, schema, space)?,
                "record" | "error" | "enum" | "fixed" if schema.is_object() => self.define(kind, schema, space)?,
                name => self.refer(name, space)?,
            },
            _ => return Err(INVALID),
        };
        if parsed.size.depth > MAX_NESTING {
            return Err(Fault::PastLimit("levels of nesting", MAX_NESTING));
        }
        Ok(parsed)
    }

    fn count(&mut self, types: usize, bytes: usize) -> Outcome<()> {
        (self.types, self.bytes) = (self.types + types, self.bytes.saturating_add(bytes));
        if self.types > MAX_TYPES { Err(Fault::PastLimit("types in its schema", MAX_TYPES)) } else { Ok(()) }
    }

    fn refer(&mut self, name: &str, space: &str) -> Outcome<Parsed> {
        let found = self.named.get(&format!("{space}.{name}")).or_else(|| self.named.get(name));
        let found = found.or_else(|| self.named.get(&format!(".{name}"))).ok_or(INVALID)?;
        let (parsed, types, bytes) = found.clone().ok_or(Fault::Unsupported("a recursive schema"))?;
        self.count(types, bytes)?;
        Ok(parsed)
    }

    fn define(&mut self, kind: &str, schema: &Value, space: &str) -> Outcome<Parsed> {
        let name = schema["name"].as_str().unwrap_or_default();
        let (space, name) = name.rsplit_once('.').unwrap_or((schema["namespace"].as_str().unwrap_or(space), name));
        ensure_name_fits(space.len())?;
        let (full_name, types, bytes) = (format!("{space}.{name}"), self.types, self.bytes);
        self.named.insert(full_name.clone(), None);
        let parsed = match kind {
            "enum" => {
                let symbols = schema["symbols"].as_array().ok_or(INVALID)?.iter().map(Value::as_str);
                let symbols = BinaryViewArray::from_iter_values(symbols.collect::<Option<Vec<_>>>().ok_or(INVALID)?);
                Parsed { node: Node::new(Shape::Enum(Arc::new(symbols))), ..self.leaf("int", schema, json!("int")) }
            }
            "fixed" => {
                let size = integer(&schema["size"]).filter(|size| *size >= 0).ok_or(INVALID)?;
                self.count(0, size as usize)?;
                let plain = json!({"type": "fixed", "name": self.plain_name(), "size": size});
                self.leaf(kind, schema, if size > 0 { plain } else { json!("null") })
            }
            _ => self.record(schema["fields"].as_array().ok_or(INVALID)?, space)?,
        };
        let plain = parsed.plain.get("name").unwrap_or(&parsed.plain).clone();
        let reference = Parsed { node: parsed.node.clone(), plain, size: parsed.size };
        self.named.insert(full_name, Some((reference, self.types - types, self.bytes - bytes)));
        Ok(parsed)
    }

    fn record(&mut self, fields: &[Value], space: &str) -> Outcome<Parsed> {
        let (mut nodes, mut plains, mut size) = (Vec::new(), Vec::new(), Size::default());
        for field in fields {
            // Iceberg keeps here a name that Avro does not allow.
            let name = field["iceberg-field-name"].as_str().or(field["name"].as_str()).ok_or(INVALID)?;
            ensure_name_fits(name.len())?;
            self.count(0, name.len())?;
            let part = self.any(&field["type"], space)?;
            nodes.push(Node { name: name.to_owned(), id: self.id(&field["field-id"]), ..part.node });
            plains.push(part.plain);
            size = Size { depth: size.depth.max(part.size.depth + 1), is_stored: size.is_stored | part.size.is_stored };
        }
        Ok(Parsed { node: Node::new(Shape::Struct(nodes)), plain: self.plain_record(plains), size })
    }

    fn collection(&mut self, kind: &str, schema: &Value, space: &str) -> Outcome<Parsed> {
        let (node, items, size) = if kind == "map" {
            let Parsed { node, plain, size } = self.any(&schema["values"], space)?;
            let key = Node { id: self.id(&schema["key-id"]), ..Node::new(Shape::Leaf(LogicalType::Text)) };
            let map = Node::map(key, Node { id: self.id(&schema["value-id"]), ..node });
            (map, self.plain_record(vec![json!("bytes"), plain]), size)
        } else {
            let Parsed { node, plain, size } = self.any(&schema["items"], space)?;
            self.has_empty_items |= !size.is_stored;
            // Iceberg's map whose keys are not text.
            let is_map =
                schema["logicalType"] == "map" && matches!(&node.shape, Shape::Struct(pair) if pair.len() == 2);
            let element = Node { name: "element".into(), id: self.id(&schema["element-id"]), ..node }.into();
            (Node::new(if is_map { Shape::Map(element) } else { Shape::List(element) }), plain, size)
        };
        let size = Size { depth: size.depth + 1, is_stored: true };
        Ok(Parsed { node, plain: json!({"type": "array", "items": items}), size })
    }

    fn union(&mut self, branches: &[Value], space: &str) -> Outcome<Parsed> {
        if branches.len() > MAX_BRANCHES {
            return Err(Fault::PastLimit("branches in a union", MAX_BRANCHES));
        }
        let mut parts = branches.iter().map(|branch| self.any(branch, space)).collect::<Outcome<Vec<_>>>()?;
        ensure(!parts.iter().any(|part| part.plain.is_array()), "its schema has a union directly in a union")?;
        let depth = parts.iter().map(|part| part.size.depth).max().ok_or(INVALID)?;
        if let [first, second] = &parts[..]
            && first.node.is_null() != second.node.is_null()
        {
            let is_null_first = first.node.is_null();
            let Parsed { node, plain, .. } = parts.swap_remove(is_null_first.into());
            let plain = Value::from_iter(if is_null_first { ["null".into(), plain] } else { [plain, "null".into()] });
            let node = Node { is_required: false, ..node };
            return Ok(Parsed { node, plain, size: Size { depth, is_stored: true } });
        }
        // Branches of one plain type are allowed only as records of different names.
        let (nodes, plains): (_, Vec<_>) =
            parts.into_iter().map(|part| (part.node, self.plain_record(vec![part.plain]))).unzip();
        Ok(Parsed { node: Node::union(nodes), plain: plains.into(), size: Size { depth: depth + 1, is_stored: true } })
    }

    fn leaf(&mut self, kind: &str, schema: &Value, plain: Value) -> Parsed {
        let shape = match logical_type(kind, schema) {
            _ if plain == "null" => Shape::Leaf(LogicalType::Null),
            LogicalType::Uuid if kind == "string" => Shape::UuidText,
            LogicalType::Binary if self.binary_as_string => Shape::Leaf(LogicalType::Text),
            logical if self.calendar.applies_to(&logical) => Shape::Julian(logical),
            logical => Shape::Leaf(logical),
        };
        // The crate fails on a null inside a list or a record. An empty record is encoded alike.
        let size = Size { depth: 0, is_stored: plain != "null" };
        Parsed {
            node: Node::new(shape),
            size,
            plain: if size.is_stored { plain } else { self.plain_record(Vec::new()) },
        }
    }

    fn id(&self, id: &Value) -> Option<i32> {
        integer(id).filter(|_| self.has_field_ids)
    }

    fn plain_name(&mut self) -> String {
        self.plain_names += 1;
        format!("t{}", self.plain_names)
    }

    fn plain_record(&mut self, types: Vec<Value>) -> Value {
        let field = |(at, plain)| Value::from_iter([("name", format!("f{at}").into()), ("type", plain)]);
        let fields = types.into_iter().enumerate().map(field).collect();
        Value::from_iter([
            ("type", "record".into()),
            ("name", self.plain_name().into()),
            ("fields", Value::Array(fields)),
        ])
    }
}

/// Some writers quote their numbers.
fn integer(value: &Value) -> Option<i32> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())?.try_into().ok()
}

/// As the specification asks, an annotation that is unknown or does not suit its type is ignored.
fn logical_type(kind: &str, schema: &Value) -> LogicalType {
    use LogicalType::*;
    let (size, precision) = (integer(&schema["size"]).unwrap_or(0), integer(&schema["precision"]).unwrap_or(0));
    let scale = integer(&schema["scale"]).unwrap_or(0);
    let is_decimal = (1..=MAX_DECIMAL_PRECISION as i32).contains(&precision) && (0..=precision).contains(&scale);
    let is_interval = schema["spark.sql.catalyst.type"].as_str().is_some_and(|name| name.starts_with("interval "));
    let zoned = schema["adjust-to-utc"] != false && schema["adjust-to-utc"] != "false";
    match (kind, schema["logicalType"].as_str().unwrap_or_default()) {
        ("bytes" | "fixed", "decimal") if is_decimal => Decimal { precision: precision as u32, scale: scale as u32 },
        ("string", "uuid") => Uuid,
        ("fixed", "uuid") if size == 16 => Uuid,
        ("fixed", "duration") if size == 12 => Interval,
        ("int", "date") => Date,
        ("int", "time-millis") => Time { digits: 3, zoned: false },
        ("long", "time-micros") => Time { digits: 6, zoned: false },
        ("long", "timestamp-millis") => Timestamp { digits: 3, zoned },
        ("long", "timestamp-micros") => Timestamp { digits: 6, zoned },
        ("long", "timestamp-nanos") => Timestamp { digits: 9, zoned },
        ("long", "local-timestamp-millis") => Timestamp { digits: 3, zoned: false },
        ("long", "local-timestamp-micros") => Timestamp { digits: 6, zoned: false },
        ("long", "local-timestamp-nanos") => Timestamp { digits: 9, zoned: false },
        ("int", _) if is_interval => Months,
        ("long", _) if is_interval => Duration { digits: 6 },
        ("int", _) => LogicalType::signed(32),
        ("long", _) => LogicalType::signed(64),
        ("boolean", _) => Boolean,
        ("float", _) => Float,
        ("double", _) => Double,
        ("string", _) => Text,
        ("bytes", _) => Binary,
        ("fixed", _) => Fixed(size as u32),
        _ => Null,
    }
}
