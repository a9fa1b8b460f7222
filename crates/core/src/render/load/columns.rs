//! How a select refers to a column of the files.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Job;
use super::shape::Shape;
use crate::error::{Code, Error, Result, excerpt};
use crate::model::LogicalType;
use crate::render::template::fill;
use crate::stats::{Layout, LayoutColumn};

impl Job<'_> {
    /// The column's value, in the type that the files have for it.
    pub(super) fn file_column(&self, shape: &Shape, position: usize, is_staged: bool) -> Result<String> {
        let column = match is_staged {
            true => self.dialect.names.quote.apply(&shape.mirror[position].name),
            false => self.unstaged_column(shape, position)?,
        };
        let is_instant = matches!(shape.layout.columns[position].logical, LogicalType::Timestamp { zoned: true, .. });
        Ok(match self.loader.instant {
            Some(template) if is_instant => fill(template, &[("value", &column)]),
            _ => column,
        })
    }

    fn unstaged_column(&self, shape: &Shape, position: usize) -> Result<String> {
        let (names, own) = (&self.dialect.names, &shape.layout.columns[position]);
        let refusal = || {
            let message = format!("{} cannot refer to the files' column \"{}\"", self.dialect.name, excerpt(&own.name));
            Error::new(Code::Unsupported, message).with_hint("Write the files with another name for it.")
        };
        // https://docs.cloud.google.com/bigquery/docs/loading-data-cloud-storage-parquet
        if self.loader.name_map.is_some() && has_name(own, &|name| name.contains('.')) {
            return Err(refusal().with_detail("It loads no column or field with a period in its name."));
        }
        let name = &*self.name_as_read(&own.name);
        let is_unspeakable = self.loader.value.contains("{column}")
            && (name.is_empty()
                || (self.loader.reader.is_some() && shape.mirror[position].name != name)
                || names.column.forbidden_sequences.iter().any(|sequence| name.contains(sequence)));
        if !(shape.is_repeated[position]
            || is_unspeakable
            || name.contains('\0')
            || self.loader.own_columns.contains(&name))
        {
            let spellings = [("column", &*names.quote.apply(name)), ("column_text", &self.dialect.literal.apply(name))];
            return Ok(fill(self.loader.value, &spellings));
        }
        Ok(fill(self.loader.value_at.ok_or_else(refusal)?, &[("position", &(position + 1).to_string())]))
    }

    fn name_as_read<'n>(&self, name: &'n str) -> Cow<'n, str> {
        match self.loader.name_map {
            Some(_) => name.replace(|c| !(self.dialect.names.column.allows)(c), "_").into(),
            None => name.into(),
        }
    }

    /// For each column, whether the target takes its name for that of an earlier one.
    pub(super) fn repeats(&self, layout: &Layout) -> Vec<bool> {
        let mut seen = HashSet::with_capacity(layout.columns.len());
        let names = layout.columns.iter().map(|column| self.name_as_read(&column.name));
        names
            .map(|name| !seen.insert(if self.dialect.names.ignores_case { name.to_lowercase().into() } else { name }))
            .collect()
    }

    /// The option that has names replaced, if some name needs it.
    pub(super) fn name_map(&self, layout: &Layout) -> Option<&'static str> {
        let is_replaced = |name: &str| self.name_as_read(name) != name;
        self.loader.name_map.filter(|_| layout.columns.iter().any(|column| has_name(column, &is_replaced)))
    }
}

/// Whether the column's name, or that of a field in it, passes the test.
fn has_name(column: &LayoutColumn, test: &impl Fn(&str) -> bool) -> bool {
    let has_field = |logical: &LogicalType| matches!(logical, LogicalType::Struct(fields) if fields.iter().any(|field| test(&field.name)));
    test(&column.name) || column.logical.any(&has_field)
}
