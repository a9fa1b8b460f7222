//! Nested values, part by part. Every struct gets the new type's fields in their order, so a cast may pair by position.

use super::{Converted, Converter, Stored};
use crate::dialect::Dialect;
use crate::model::LogicalType::{self, List, Map, Null, Struct};
use crate::model::{Field, pair_names};
use crate::render::names::Namer;
use crate::render::template::fill;

/// A nested value or a part of one, before the cast of the whole.
struct Part {
    /// `None` if the target cannot take it apart.
    sql: Option<String>,
    /// A cast converts its leaves rightly.
    is_plain: bool,
    /// Pairing its fields by position is pairing them by name.
    is_aligned: bool,
}

impl Converter<'_> {
    pub(super) fn nested(&self, value: &str, from: &Stored, to: &Stored, depth: usize) -> Option<Converted> {
        if self.is_ready(&from.logical, &to.logical) {
            return Some(Converted { sql: value.to_owned(), is_plain: true });
        }
        let (reshape, part) = (self.table().reshape.as_ref(), self.parts(value, from, to, depth + 1)?);
        let sql = part.sql.or_else(|| (part.is_plain && part.is_aligned).then(|| value.to_owned()))?;
        let is_typed = reshape.is_some_and(|reshape| reshape.is_typed);
        Some(Converted {
            sql: if is_typed { sql } else { self.apply(self.table().cast, &sql, to) },
            is_plain: part.is_plain && (part.is_aligned || reshape.is_some_and(|reshape| reshape.alters_by_name)),
        })
    }

    fn is_ready(&self, from: &LogicalType, to: &LogicalType) -> bool {
        let needs_reading = |part: &LogicalType| {
            part.is_duration()
                || self.read(part, 1).is_some()
                || renames_fields(self.dialect, part)
                || (*part == Null && self.table().reshape.as_ref().is_some_and(|reshape| reshape.is_typed))
        };
        from == to && !(self.files.is_some() && from.any(&needs_reading))
    }

    fn part(&self, value: &str, from: &LogicalType, to: &LogicalType, depth: usize) -> Option<Part> {
        let leaf = |sql, is_plain| Some(Part { sql: Some(sql), is_plain, is_aligned: true });
        if self.is_ready(from, to) {
            return leaf(value.to_owned(), true);
        }
        let (from, to) = (self.stored(from), self.stored(to));
        if from.logical == Null {
            return leaf(self.missing(&to), !to.logical.is_nested());
        }
        if from.class == to.class && to.class == crate::dialect::Class::Nested {
            return self.parts(value, &from, &to, depth);
        }
        let Converted { sql, is_plain } = self.at_depth(value, &from, &to, depth)?;
        let is_typed = self.table().reshape.as_ref().is_some_and(|reshape| reshape.is_typed);
        leaf(if is_plain && !is_typed { value.to_owned() } else { sql }, is_plain)
    }

    fn parts(&self, value: &str, from: &Stored, to: &Stored, depth: usize) -> Option<Part> {
        let (reshape, item) = (self.table().reshape.as_ref(), format!("item_{depth}"));
        let whole = |template: Option<&str>, inner: Part, key_type: &str| {
            let sql = template.zip(inner.sql).map(|(template, inner)| {
                let values =
                    [("value", value), ("item", &item), ("inner", &inner), ("type", &to.sql), ("key_type", key_type)];
                fill(template, &values)
            });
            let is_castable = inner.is_plain && inner.is_aligned;
            Some(Part { sql: sql.or_else(|| is_castable.then(|| value.to_owned())), ..inner })
        };
        match (&from.logical, &to.logical) {
            (List(own), List(wanted)) => {
                whole(reshape.and_then(|reshape| reshape.list), self.part(&item, own, wanted, depth + 1)?, "")
            }
            (Map(own_key, own), Map(key, wanted)) => {
                let map = reshape.and_then(|reshape| reshape.map);
                let entry = fill(map.map_or("", |map| map.1), &[("item", &item)]);
                // Keys are left to the cast. The load warns of durations in them.
                let of_table = Converter { files: None, ..*self };
                of_table.part("", own_key, key, depth).filter(|keys| keys.is_plain && keys.is_aligned)?;
                whole(map.map(|map| map.0), self.part(&entry, own, wanted, depth + 1)?, &self.stored(key).sql)
            }
            (Struct(own), Struct(wanted)) => {
                whole(reshape.map(|reshape| reshape.structure), self.fields(value, own, wanted, depth)?, "")
            }
            _ => None,
        }
    }

    fn fields(&self, value: &str, own: &[Field], wanted: &[Field], depth: usize) -> Option<Part> {
        let positions = pair_names(own.iter().map(|field| &*field.name), wanted.iter().map(|field| &*field.name));
        let (names, new_names) = (field_names(self.dialect, own), field_names(self.dialect, wanted));
        let is_by_position = self.files.is_some() && own.iter().zip(&names).any(|(field, name)| field.name != *name);
        let mut is_aligned = positions.iter().copied().eq((0..own.len()).map(Some));
        let (mut values, mut is_plain) = (Vec::new(), true);
        for ((wanted, new_name), position) in wanted.iter().zip(&new_names).zip(positions) {
            let Some(at) = position else {
                values.push(Some(self.missing(&self.stored(&wanted.logical))));
                continue;
            };
            let template = self.table().reshape.as_ref().and_then(|reshape| match is_by_position {
                true => reshape.field_at,
                false => Some(reshape.field),
            });
            let (name, text) = (self.dialect.names.quote.apply(&names[at]), self.dialect.literal.apply(&names[at]));
            let spellings =
                [("value", value), ("name", &name), ("name_text", &text), ("position", &(at + 1).to_string())];
            let part =
                self.part(&fill(template.unwrap_or(""), &spellings), &own[at].logical, &wanted.logical, depth)?;
            is_plain &= part.is_plain && (names[at] == *new_name || self.dialect.names.ignores_case) && !is_by_position;
            is_aligned &= part.is_aligned;
            values.push(part.sql.filter(|_| template.is_some()));
        }
        let values: Option<Vec<_>> = values.into_iter().collect();
        Some(Part { sql: values.map(|values| values.join(", ")), is_plain, is_aligned })
    }
}

/// The names that a table has for them.
fn field_names(dialect: &Dialect, fields: &[Field]) -> Vec<String> {
    let (rules, mut namer) = (dialect.create.field_names.unwrap_or(dialect.names.column), Namer::new(&dialect.names));
    fields.iter().map(|field| namer.assign(&field.name, field.name.clone(), &rules).name).collect()
}

fn renames_fields(dialect: &Dialect, logical: &LogicalType) -> bool {
    matches!(logical, Struct(fields) if !fields.iter().map(|field| &field.name).eq(&field_names(dialect, fields)))
}

/// The type to read a file's value in, if it has a field that the target cannot name. That struct goes without names.
pub(in crate::render) fn unnamed_type(dialect: &Dialect, logical: &LogicalType) -> Option<String> {
    let nested = dialect.types.nested.as_ref().filter(|_| logical.any(&|part| renames_fields(dialect, part)))?;
    let part = |part| unnamed_type(dialect, part).unwrap_or_else(|| Stored::inner(dialect, part).column_type);
    Some(match logical {
        List(element) => fill(nested.list, &[("element", &part(element))]),
        Map(key, value) => fill(nested.map, &[("key", &Stored::inner(dialect, key).sql), ("value", &part(value))]),
        Struct(fields) => {
            let is_unnamed = renames_fields(dialect, logical);
            let fields = fields.iter().map(|field| match is_unnamed {
                true => part(&field.logical),
                false => {
                    let name = dialect.names.quote.apply(&field.name);
                    fill(nested.field, &[("name", &name), ("type", &part(&field.logical))])
                }
            });
            fill(nested.structure, &[("fields", &fields.collect::<Vec<_>>().join(", "))])
        }
        _ => return None,
    })
}
