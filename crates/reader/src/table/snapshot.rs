//! One state of a lake table: its columns, its live files, and what its log adds to each.

use std::sync::Arc;

use arrow_array::ArrayRef;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::fault::Fault;
use schema_profile_core::model::{Column, MAX_COLUMNS};
use schema_profile_core::source::{FileFormat, SourceFile};
use schema_profile_core::stats::{Layout, LayoutColumn, ValueBounds};

use super::deletes::{Deletes, Vector};
use super::schema::TableField;

pub(crate) struct Snapshot {
    /// Delta's version, or Iceberg's metadata file.
    pub name: String,
    pub fields: Vec<TableField>,
    pub layout: Arc<Layout>,
    /// The positions of the columns that the table is now partitioned by, as they are.
    pub partitioned_by: Vec<usize>,
    /// In the order of the listing.
    pub files: Vec<DataFile>,
    /// Without it, files that have no field ids cannot be matched to the columns.
    pub has_stored_names: bool,
}

pub(crate) struct DataFile {
    pub format: FileFormat,
    /// Single values, each with its column's position.
    pub partition: Arc<[(usize, ArrayRef)]>,
    pub vector: Option<Vector>,
    pub deletes: Deletes,
}

/// What a log says, before it becomes a listing.
pub(super) struct State {
    pub name: String,
    /// For each of the `fields`, its `Detail::field_key`.
    pub field_keys: Vec<String>,
    pub fields: Vec<TableField>,
    pub partitioned_by: Vec<usize>,
    pub has_stored_names: bool,
    pub files: Vec<(SourceFile, DataFile)>,
    pub warnings: Vec<Error>,
}

impl State {
    pub fn split(mut self, root: &str) -> Result<(Vec<SourceFile>, Snapshot, Vec<Error>)> {
        if count_fields(&self.fields) > MAX_COLUMNS {
            return Err(Fault::PastLimit("columns", MAX_COLUMNS).about(&format!("table \"{root}\""), 0));
        }
        self.files.sort_unstable_by(|a, b| a.0.path.cmp(&b.0.path));
        if let Some([(twice, _), _]) = self.files.array_windows().find(|[a, b]| a.0.path == b.0.path) {
            return Err(Error::new(Code::BadFile, format!("table \"{root}\" has file \"{}\" twice", twice.path))
                .with_hint("Its rows would be doubled. Rewrite the table's files with its own engine."));
        }
        let (mut listed, files): (Vec<_>, _) = self.files.into_iter().unzip();
        listed.iter_mut().for_each(|file| file.below = if file.path.starts_with(root) { root.len() } else { 0 });
        let Self { name, field_keys, fields, partitioned_by, has_stored_names, warnings, .. } = self;
        let column = |(field, key): (&TableField, _)| LayoutColumn { field_key: Some(key), ..field.column() };
        let layout =
            Layout { columns: fields.iter().zip(field_keys).map(column).collect(), ..Layout::default() }.into();
        Ok((listed, Snapshot { name, fields, layout, partitioned_by, files, has_stored_names }, warnings))
    }
}

/// Only those that hold values themselves.
fn count_fields(fields: &[TableField]) -> usize {
    fields.iter().map(|field| count_fields(&field.parts).max(1)).sum()
}

impl Snapshot {
    /// The `measured` columns with what only the log knows. A table without files still has its columns.
    pub fn describe(&self, mut measured: Vec<Column>) -> Vec<Column> {
        if self.files.is_empty() {
            let columns = self.layout.columns.iter();
            measured = columns.map(|column| ValueBounds::default().column(&column.name, 0, column.detail(0))).collect();
        }
        for (position, detail) in measured.iter_mut().filter_map(|column| column.detail.as_mut()).enumerate() {
            (detail.is_partition, detail.is_declared) = (self.partitioned_by.contains(&position), true);
        }
        measured
    }

    /// A column's one value in a file that does not hold it. `None` for NULL.
    pub fn constant(&self, file: usize, column: usize) -> Option<&ArrayRef> {
        self.files[file].partition_value(column).or(self.fields[column].default.as_ref())
    }
}

impl DataFile {
    pub fn partition_value(&self, column: usize) -> Option<&ArrayRef> {
        self.partition.iter().find(|(position, _)| *position == column).map(|(_, value)| value)
    }

    pub fn has_deletes(&self) -> bool {
        self.vector.is_some() || self.deletes.digest().is_some()
    }
}
