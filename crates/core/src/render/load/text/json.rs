//! The parts of a statement that reads NDJSON.

use super::groups::Contents;
use super::scalars::Scalar;
use super::{Parts, TargetColumn, TextJob};
use crate::dialect::text::{JsonLoader, JsonNested};
use crate::error::{Result, excerpt};
use crate::model::{Field, LogicalType};
use crate::render::requirement::TypeRequirement;
use crate::render::template::fill;
use crate::render::types::Mapper;
use crate::text::spelling::Spelling;

/// An expression repeats that of its parent, so it grows fast with its depth.
const MAX_VALUE_BYTES: usize = 1 << 20;

/// What the values inside one column share.
struct Inside<'a> {
    json: &'a JsonLoader,
    nested: &'a JsonNested,
    spelling: Spelling,
    file: &'a str,
}

impl TextJob<'_> {
    pub(super) fn json_parts(
        &self,
        json: &JsonLoader,
        contents: &Contents,
        spellings: &[Spelling],
        file: &str,
    ) -> Result<Parts> {
        let column_name = |field: &Field| if json.folds_keys { field.name.to_lowercase() } else { field.name.clone() };
        let name = |field: &Field| self.dialect.names.quote.apply(&column_name(field));
        let mut fields: Vec<_> =
            contents.fields.iter().map(|field| (name(field), self.loader.text_type.to_owned())).collect();
        let (mut values, twins) = (Vec::new(), twins(&contents.fields));
        for ((target, position), spelling) in self.targets.iter().zip(&contents.positions).zip(spellings) {
            let Some((position, own)) = position.map(|position| (position, &contents.fields[position])) else {
                values.push(None);
                continue;
            };
            let value = json.row.map_or_else(|| name(own), |row| self.member(json, row, own, twins[position]));
            values.push(Some(match &json.nested {
                Some(nested) if self.keeps_structure(target) => {
                    fields[position].1 = self.text_shape(&own.logical);
                    let inside = Inside { json, nested, spelling: *spelling, file };
                    self.nested(&inside, value, &own.logical, &target.requirement.logical, &target.source_name, 1)?
                }
                _ if own.logical.is_nested() && !self.is_text(target) => fill(json.document, &[("value", &value)]),
                _ => self.column_value(target, fill(json.text, &[("value", &value)]), *spelling),
            }));
        }
        Ok(Parts {
            statements: json.statements,
            values,
            fields,
            filter: Vec::new(),
            header_check: None,
            more: Vec::new(),
        })
    }

    fn keeps_structure(&self, target: &TargetColumn) -> bool {
        let is_document = self.dialect.types.document.as_ref().is_some_and(|document| document.name == target.sql_type);
        target.requirement.logical.is_nested() && !is_document && !self.is_text(target)
    }

    /// The type with text in place of every scalar.
    fn text_shape(&self, logical: &LogicalType) -> String {
        let shape = logical.map_leaves(&|_| LogicalType::Text);
        Mapper::new(self.dialect).declare(&TypeRequirement::inner(&shape), true)
    }

    fn member(&self, json: &JsonLoader, object: &str, field: &Field, has_twin: bool) -> String {
        let (name, literal) = (&field.name, self.dialect.literal);
        let values = [
            ("value", object),
            ("name", &self.dialect.names.quote.apply(name)),
            ("name_text", &literal.apply(name)),
            ("lower_text", &literal.apply(&name.to_lowercase())),
        ];
        fill(json.member_in_any_case.filter(|_| !has_twin).unwrap_or(json.member), &values)
    }

    /// `own` is `wanted` as the files spell it.
    fn nested(
        &self,
        inside: &Inside,
        value: String,
        own: &LogicalType,
        wanted: &LogicalType,
        path: &str,
        depth: usize,
    ) -> Result<String> {
        use LogicalType::*;
        let item = format!("item_{depth}");
        let refusal = |fault: &str| self.refusal(inside.file, &format!("{fault} in \"{}\"", excerpt(path)));
        let below = |value, own, wanted, step: &str| {
            self.nested(inside, value, own, wanted, &format!("{}{step}", excerpt(path)), depth + 1)
        };
        if value.len() > MAX_VALUE_BYTES / 16 {
            return Err(refusal("too deep a nesting"));
        }
        let (template, inner) = match (own, wanted) {
            (List(own), List(wanted)) => (inside.nested.list, below(item.clone(), own, wanted, "[]")?),
            (Map(_, own), Map(_, wanted)) => {
                (inside.nested.map.ok_or_else(|| refusal("a map"))?, below(item.clone(), own, wanted, "{}")?)
            }
            (Struct(own), Struct(wanted)) => {
                let mut inner = String::new();
                for ((own, wanted), has_twin) in own.iter().zip(wanted).zip(twins(own)) {
                    let member = self.member(inside.json, &value, own, has_twin);
                    let built = below(member, &own.logical, &wanted.logical, &format!(".{}", wanted.name))?;
                    let (name, text) =
                        (self.dialect.names.quote.apply(&wanted.name), self.dialect.literal.apply(&wanted.name));
                    inner += if inner.is_empty() { "" } else { ", " };
                    inner += &fill(inside.nested.field, &[("name", &name), ("name_text", &text), ("inner", &built)]);
                    if inner.len() > 16 * MAX_VALUE_BYTES {
                        return Err(refusal("too many fields"));
                    }
                }
                (inside.nested.structure, inner)
            }
            _ => {
                let mapped = Mapper::new(self.dialect).map(&TypeRequirement::inner(wanted));
                let sql_type = (!mapped.is_text).then_some(&*mapped.sql);
                let scalar = Scalar {
                    path,
                    logical: wanted,
                    sql_type,
                    spelling: inside.spelling,
                    form: self.form(path, wanted),
                };
                return Ok(self.text(fill(inside.json.text, &[("value", &value)])).converted(&scalar));
            }
        };
        Ok(fill(template, &[("value", &value), ("item", &item), ("inner", &inner)]))
    }
}

/// For each field, whether another differs from it only in case.
fn twins(fields: &[Field]) -> Vec<bool> {
    let mut counts = std::collections::HashMap::<String, usize>::new();
    fields.iter().for_each(|field| *counts.entry(field.name.to_lowercase()).or_default() += 1);
    fields.iter().map(|field| counts[&field.name.to_lowercase()] > 1).collect()
}
