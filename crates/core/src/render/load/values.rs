//! The expressions that turn a file's columns and folders into the table's values.

use super::batches::Batch;
use super::shape::Shape;
use super::{Job, is_same_name};
use crate::dialect::Class;
use crate::error::{Error, Result};
use crate::model::{LogicalType, widen_small};
use crate::render::convert::{Converter, Stored};
use crate::render::plan::TargetColumn;
use crate::render::template::fill;
use crate::source::NULL_FOLDER;

impl Job<'_> {
    /// The type that a value is to have.
    pub(super) fn destination(&self, target: &TargetColumn) -> Stored {
        Stored::of_column(self.dialect, target)
    }

    /// The columns that a batch fills, and what fills each. The others stay NULL.
    pub(super) fn select_list(&self, shape: &Shape, batch: &Batch, is_staged: bool) -> Result<(String, String)> {
        let quote = self.dialect.names.quote;
        let (mut targets, mut values) = (Vec::new(), Vec::new());
        for (target, position) in self.targets.iter().zip(&shape.positions) {
            let value = match *position {
                Some(position) => {
                    let column = self.file_column(shape, position, is_staged)?;
                    self.file_value(column, &shape.layout.columns[position].logical, target)?
                }
                None => self.folder_value(target, batch)?,
            };
            if let Some(value) = value {
                targets.push(quote.apply(&target.name));
                values.push(value);
            }
        }
        if targets.is_empty() {
            // The rows still count.
            let first = &self.targets[0];
            targets.push(quote.apply(&first.name));
            values.push(Converter::new(self.dialect).missing(&self.destination(first)));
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

    fn folder_value(&self, target: &TargetColumn, batch: &Batch) -> Result<Option<String>> {
        let Some(text) = self.folder_text(target, batch) else { return Ok(None) };
        // A folder that is spelled out was measured. One that the target finds in a path may be new.
        let is_measured = batch.folders.iter().any(|folder| is_same_name(&folder.key, &target.source_name));
        let converter = Converter { is_measured, ..Converter::new(self.dialect) };
        let (from, to) = (converter.stored(&LogicalType::Text), self.destination(target));
        let converted = converter.convert(&text, &from, &to).ok_or_else(|| refusal(&converter, target, &from, &to))?;
        Ok(Some(converted.sql))
    }

    /// A column without values had no say in the table's type, and there may be no cast between the two. It goes
    /// by way of text all the same, since a later file may have values in it.
    fn file_value(&self, value: String, from: &LogicalType, target: &TargetColumn) -> Result<Option<String>> {
        let durations = |count: &str, from: &LogicalType, to: &LogicalType| self.duration_value(count, from, to);
        let converter = Converter { dialect: self.dialect, files: Some(&durations), is_measured: true };
        let (from, to) = (converter.stored(from), self.destination(target));
        if from.logical == LogicalType::Null || widen_small(&[&from.logical, &to.logical], false).is_none() {
            let converter = Converter { is_measured: false, ..converter };
            let is_nested = (to.logical.is_nested() || to.logical == LogicalType::Variant) && to.class != Class::Text;
            let converted = converter.by_way_of_text(&value, &from, &to).filter(|_| !is_nested);
            if converted.is_some() || to.class != Class::Text {
                return Ok(converted.map(|converted| converted.sql));
            }
        }
        let converted = converter.convert(&value, &from, &to).ok_or_else(|| refusal(&converter, target, &from, &to))?;
        Ok(Some(converted.sql))
    }
}

fn refusal(converter: &Converter, target: &TargetColumn, from: &Stored, to: &Stored) -> Error {
    converter.refusal(&target.source_name, from, to).with_hint(match to.is_chosen {
        true => "Choose another type for it in option \"column_types\".",
        false => {
            "Write the files with the table's type, and with fields that the target can name, in the table's order."
        }
    })
}
