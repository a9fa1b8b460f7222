//! What one file holds, kept so that changes can be traced to files.

use std::sync::Arc;

use super::tally::{Extent, Layout};
use crate::control::Control;
use crate::diff::{Change, Version, diff};
use crate::error::Result;
use crate::model::{Column, Detail, LogicalType, grow};
use crate::source::{SourceFile, partition_values};

#[derive(Clone, Debug)]
pub struct FileRecord {
    pub file: SourceFile,
    pub rows: u64,
    pub layout: Arc<Layout>,
    /// For each column of the layout: how many values it has, and how far they reach.
    pub(super) columns: Vec<(u64, Extent)>,
}

impl FileRecord {
    /// The profile of this file alone.
    pub fn columns(&self, with_partitions: bool) -> Vec<Column> {
        let own = self.layout.columns.iter().zip(&self.columns).map(|(column, (values, extent))| {
            extent.column(
                &column.name,
                *values,
                Detail { nullable: !column.required, row_count: self.rows, ..Detail::of(column.logical.clone()) },
            )
        });
        let mut columns: Vec<_> = own.collect();
        for folder in partition_values(self.file.relative_path()).iter().filter(|_| with_partitions) {
            if !columns.iter().any(|column| column.name.eq_ignore_ascii_case(&folder.key)) {
                let (typed, mut extent) = (folder.typed(), Extent::default());
                typed.iter().for_each(|(logical, value)| extent.observe(*value, logical));
                let (values, logical) = typed.map_or((0, LogicalType::Null), |(logical, _)| (self.rows, logical));
                columns.push(extent.column(
                    &folder.key,
                    values,
                    Detail { row_count: self.rows, ..Detail::of(logical) },
                ));
            }
        }
        columns
    }
}

/// The changes from file to file, as if each were saved in turn.
pub fn diff_files(files: &[FileRecord], with_partitions: bool, control: &Control) -> Result<Vec<Change>> {
    let (mut version, mut changes) = (Version::default(), Vec::new());
    for record in files {
        control.check()?;
        let step = version.step(&grow(&version.bounds, &record.columns(with_partitions)), false);
        changes.extend(
            step.changes.into_iter().map(|change| Change { first_file: Some(record.file.path.clone()), ..change }),
        );
        version = step.version;
    }
    Ok(changes)
}

/// Gives each change since `before` the first file that shows it by itself.
pub fn trace_to_files(changes: &mut [Change], before: &Version, files: &[FileRecord], control: &Control) -> Result<()> {
    for record in files {
        if changes.iter().all(|change| change.first_file.is_some()) {
            break;
        }
        control.check()?;
        let shown = diff(&before.columns, &grow(&before.bounds, &record.columns(true)), &before.departed, &[])?;
        let shown: std::collections::HashSet<_> =
            shown.iter().map(|change| (change.column_name.to_lowercase(), change.kind.label())).collect();
        for change in changes
            .iter_mut()
            .filter(|change| shown.contains(&(change.column_name.to_lowercase(), change.kind.label())))
        {
            change.first_file.get_or_insert_with(|| record.file.path.clone());
        }
    }
    Ok(())
}
