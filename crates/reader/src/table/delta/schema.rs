//! A Delta table's schema, which is Spark's JSON with the column mapping in each field's metadata.

use schema_profile_core::error::{Result, excerpt};
use schema_profile_core::model::LogicalType::{self, *};
use serde_json::Value;

use crate::table::log::{damaged, unsupported};
use crate::table::schema::{TableField, decimal};

/// `mode` is that of the column mapping.
pub(super) fn read(schema: &Value, mode: &str, root: &str) -> Result<Vec<TableField>> {
    if !matches!(mode, "none" | "name" | "id") {
        return Err(unsupported(root, &format!("the column mapping mode \"{}\"", excerpt(mode))));
    }
    Reader { mode, root }.fields(schema)
}

struct Reader<'a> {
    mode: &'a str,
    root: &'a str,
}

impl Reader<'_> {
    fn fields(&self, structure: &Value) -> Result<Vec<TableField>> {
        let fields = structure["fields"].as_array().ok_or_else(|| damaged(self.root, "a struct has no fields"))?;
        fields.iter().map(|field| self.field(field)).collect()
    }

    fn field(&self, field: &Value) -> Result<TableField> {
        let (metadata, is_mapped) = (&field["metadata"], self.mode != "none");
        let stored_name = if is_mapped { &metadata["delta.columnMapping.physicalName"] } else { &field["name"] };
        let names = field["name"].as_str().zip(stored_name.as_str());
        let (name, stored_name) =
            names.ok_or_else(|| damaged(self.root, "a column lacks its name or its physical name"))?;
        for change in metadata["delta.typeChanges"].as_array().into_iter().flatten() {
            if !is_widening(&self.kind(&change["fromType"])?.logical, &self.kind(&change["toType"])?.logical) {
                let feature = format!("a change of type from {} to {}", change["fromType"], change["toType"]);
                return Err(unsupported(self.root, &format!("{feature}, in \"{}\"", excerpt(name))));
            }
        }
        Ok(TableField {
            name: name.to_owned(),
            id: metadata["delta.columnMapping.id"].as_i64().and_then(|id| id.try_into().ok()).filter(|_| is_mapped),
            required: field["nullable"] == false,
            goes_by_id: self.mode == "id",
            stored_names: vec![stored_name.to_owned()],
            ..self.kind(&field["type"])?
        })
    }

    fn kind(&self, kind: &Value) -> Result<TableField> {
        let name = kind.as_str().or(kind["type"].as_str()).unwrap_or_default();
        let logical = match name {
            "struct" => return Ok(TableField::structure(self.fields(kind)?)),
            "array" if kind.is_object() => return Ok(TableField::list(self.kind(&kind["elementType"])?)),
            "map" if kind.is_object() => {
                return Ok(TableField::map(self.kind(&kind["keyType"])?, self.kind(&kind["valueType"])?));
            }
            "udt" if kind.is_object() => return self.kind(&kind["sqlType"]),
            "void" => Null,
            "boolean" => Boolean,
            "byte" => LogicalType::signed(8),
            "short" => LogicalType::signed(16),
            "integer" => LogicalType::signed(32),
            "long" => LogicalType::signed(64),
            "float" => Float,
            "double" => Double,
            "string" => Text,
            "binary" => Binary,
            "date" => Date,
            "timestamp" => Timestamp { digits: 6, zoned: true },
            "timestamp_ntz" => Timestamp { digits: 6, zoned: false },
            "variant" => Variant,
            _ if name.starts_with("char(") || name.starts_with("varchar(") => Text,
            _ => decimal(name).ok_or_else(|| unsupported(self.root, &format!("the type \"{}\"", excerpt(name))))?,
        };
        Ok(TableField::leaf(logical))
    }
}

/// <https://github.com/delta-io/delta/blob/master/PROTOCOL.md#type-widening>
fn is_widening(from: &LogicalType, to: &LogicalType) -> bool {
    match (from, to) {
        (Int { bits, .. }, Int { bits: wider, .. }) => bits <= wider,
        (Int { bits: ..=32, .. } | Float, Double) | (Date, Timestamp { zoned: false, .. }) | (Null, _) => true,
        (Int { .. } | Decimal { .. }, Decimal { .. }) => {
            from.exact_digits().zip(to.exact_digits()).is_some_and(|(from, to)| from.0 <= to.0 && from.1 <= to.1)
        }
        _ => false,
    }
}
