//! What one file holds, kept so that changes can be traced to files, and so that it need not be read again.

use std::sync::Arc;

use super::recall::{Figures, Stamper};
use super::tally::{Book, Extent, Layout};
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
    pub figures: Figures,
    /// Stands for this state of the file, read with these options.
    pub stamp: i64,
    /// False for a file so young that it could change and keep its stamp.
    pub is_settled: bool,
}

/// From a book with a tally for each file, after the first pass.
pub(super) fn all(book: &Book, files: &[SourceFile], stamper: &Stamper) -> Vec<FileRecord> {
    let records = files.iter().zip(&book.files).enumerate().map(|(index, (file, facts))| {
        let tally = &book.tallies[facts.tally];
        let figures = Figures {
            columns: tally.columns.iter().map(|column| (column.values, column.extent)).collect(),
            codecs: tally.codecs.iter().cloned().collect(),
            widened: Vec::new(),
            warnings: book.warnings.get(&index).cloned().unwrap_or_default(),
        };
        let (stamp, is_settled) = (stamper.stamp(file), stamper.is_settled(file));
        FileRecord { file: file.clone(), rows: facts.rows, layout: tally.layout.clone(), figures, stamp, is_settled }
    });
    records.collect()
}

impl FileRecord {
    /// The profile of this file alone.
    pub fn columns(&self, with_partitions: bool) -> Vec<Column> {
        let own = self.layout.columns.iter().zip(&self.figures.columns).map(|(column, (values, extent))| {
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
