//! The expressions that turn a file's columns and folders into the table's values.

use super::batches::Batch;
use super::shape::Shape;
use super::{Job, is_same_name};
use crate::dialect::{Conversion, Reshape};
use crate::error::Result;
use crate::model::{LogicalType, pair_names, widen_small};
use crate::render::fields::arranged;
use crate::render::plan::TargetColumn;
use crate::render::requirement::TypeRequirement;
use crate::render::template::fill;
use crate::render::types::Mapper;
use crate::source::NULL_FOLDER;

/// The type that a value is to have.
pub(super) struct Destination<'a> {
    logical: &'a LogicalType,
    /// The type's name without the wrapper that makes it nullable, and with it.
    pub sql: String,
    column_type: String,
    is_text: bool,
    is_overridden: bool,
}

impl Job<'_> {
    pub(super) fn destination<'t>(&self, target: &'t TargetColumn) -> Destination<'t> {
        let mapped = Mapper::new(self.dialect).map(&target.requirement);
        let names_text = || ["CHAR", "TEXT", "STRING"].iter().any(|word| target.sql_type.to_uppercase().contains(word));
        let is_overridden = target.is_overridden;
        Destination {
            logical: &target.requirement.logical,
            sql: if is_overridden { target.sql_type.clone() } else { mapped.sql },
            column_type: target.sql_type.clone(),
            is_text: if is_overridden {
                !target.requirement.logical.is_nested() && names_text()
            } else {
                mapped.is_text
            },
            is_overridden,
        }
    }

    /// The columns that a batch fills, and what fills each. The others stay NULL.
    pub(super) fn select_list(&self, shape: &Shape, batch: &Batch, is_staged: bool) -> Result<(String, String)> {
        let quote = self.dialect.names.quote;
        let (mut targets, mut values) = (Vec::new(), Vec::new());
        for (target, position) in self.targets.iter().zip(&shape.positions) {
            let to = self.destination(target);
            let value = match *position {
                Some(position) => {
                    let column = self.file_column(shape, position, is_staged)?;
                    self.file_value(column, &shape.layout.columns[position].logical, &to)
                }
                None => self.folder_text(target, batch).map(|text| self.convert(text, &LogicalType::Text, &to)),
            };
            if let Some(value) = value {
                targets.push(quote.apply(&target.name));
                values.push(value);
            }
        }
        if targets.is_empty() {
            // The rows still count.
            let first = &self.targets[0];
            let missing = self.loader.reshape.as_ref().map(|reshape| self.missing(reshape, &first.requirement.logical));
            targets.push(quote.apply(&first.name));
            values.push(missing.unwrap_or_else(|| "NULL".to_owned()));
        }
        if self.loader.names_values {
            values.iter_mut().zip(&targets).for_each(|(value, target)| *value = format!("{value} AS {target}"));
        }
        Ok((targets.join(", "), values.join(", ")))
    }

    fn folder_text(&self, target: &TargetColumn, batch: &Batch) -> Option<String> {
        let (key, literal) = (&target.source_name, self.dialect.literal);
        let exact = batch.folders.iter().find(|folder| folder.key == *key);
        let folder = exact.or_else(|| batch.folders.iter().find(|folder| is_same_name(&folder.key, key)));
        match folder {
            _ if !self.is_partition(target) => None,
            Some(folder) => folder.text.as_ref().map(|text| literal.apply(text)),
            None => {
                let template = self.loader.folder_value.filter(|_| batch.reads_folders)?;
                let text = fill(template, &[("marker", &literal.apply(&format!("/{key}=")))]);
                Some(format!("NULLIF({text}, '{NULL_FOLDER}')"))
            }
        }
    }

    /// A column without values had no say in the table's type, and there may be no cast between the two. It goes
    /// by way of text all the same, since a later file may have values in it.
    fn file_value(&self, value: String, from: &LogicalType, to: &Destination) -> Option<String> {
        use LogicalType::{Null, Text};
        let has_no_say = *from == Null || widen_small(&[from, to.logical], false).is_none();
        if !has_no_say || to.is_text {
            return Some(self.convert(value, from, to));
        }
        if to.logical.is_nested() || *to.logical == LogicalType::Variant {
            return None;
        }
        let (requirement, mut mapper) = (TypeRequirement::inner(&Text), Mapper::new(self.dialect));
        let (sql, column_type) = (mapper.map(&requirement).sql, mapper.declare(&requirement, true));
        let text = Destination { logical: &Text, sql, column_type, is_text: true, is_overridden: false };
        Some(self.convert(self.convert(value, from, &text), &Text, to))
    }

    fn convert(&self, mut value: String, from: &LogicalType, to: &Destination) -> String {
        if let Some(duration) = self.duration_value(&value, from, to.logical).filter(|_| !to.is_overridden) {
            return duration;
        }
        let is_alike = match to.logical {
            _ if to.is_text => from.is_text(),
            _ if to.is_overridden => false,
            same if same == from => true,
            other => {
                (from.is_binary() && other.is_binary()) || (from.is_nested() && self.dialect.types.nested.is_none())
            }
        };
        if let Some(reshape) = self.loader.reshape.as_ref().filter(|_| from.is_nested() && !to.is_text) {
            value = self.reshaped(reshape, value, from, to.logical, 1);
        } else if let Some(in_order) = arranged(self.dialect, &value, from, to.logical) {
            value = in_order;
        }
        let standard = if is_alike { "{value}" } else { "CAST({value} AS {type})" };
        let conversion = Conversion { from, to: to.logical, is_text: to.is_text, is_overridden: to.is_overridden };
        let literal = |text| self.dialect.literal.apply(text);
        let values = [
            ("value", &*value),
            ("type", &to.sql),
            ("type_text", &literal(&to.sql)),
            ("column_type", &to.column_type),
            ("column_type_text", &literal(&to.column_type)),
        ];
        fill((self.loader.convert)(&conversion).unwrap_or(standard), &values)
    }

    /// Gives every struct the fields of `to` in their order, so that a cast may pair them by position.
    fn reshaped(&self, reshape: &Reshape, value: String, from: &LogicalType, to: &LogicalType, depth: usize) -> String {
        use LogicalType::*;
        let item = format!("item_{depth}");
        let each = |template, inner: String| fill(template, &[("value", &value), ("item", &item), ("inner", &inner)]);
        match (from, to) {
            _ if let Some(duration) = self.duration_value(&value, from, to) => duration,
            _ if from == to && !from.has_durations() => value,
            (Null, _) => self.missing(reshape, to),
            (List(from), List(to)) => each(reshape.list, self.reshaped(reshape, item.clone(), from, to, depth + 1)),
            (Map(_, from), Map(_, to)) => {
                let inner = fill(reshape.map_value, &[("item", &item)]);
                each(reshape.map, self.reshaped(reshape, inner, from, to, depth + 1))
            }
            (Struct(own), Struct(wanted)) => {
                let positions = pair_names(own.iter().map(|f| &*f.name), wanted.iter().map(|f| &*f.name));
                let fields = wanted.iter().zip(positions).map(|(wanted, position)| {
                    let Some(own) = position.map(|position| &own[position]) else {
                        return self.missing(reshape, &wanted.logical);
                    };
                    let (name, text) =
                        (self.dialect.names.quote.apply(&own.name), self.dialect.literal.apply(&own.name));
                    let field = fill(reshape.field, &[("value", &value), ("name", &name), ("name_text", &text)]);
                    self.reshaped(reshape, field, &own.logical, &wanted.logical, depth)
                });
                each(reshape.structure, fields.collect::<Vec<_>>().join(", "))
            }
            _ => value,
        }
    }

    fn missing(&self, reshape: &Reshape, logical: &LogicalType) -> String {
        let declared = Mapper::new(self.dialect).declare(&TypeRequirement::inner(logical), true);
        fill(reshape.missing, &[("type_text", &self.dialect.literal.apply(&declared))])
    }
}
