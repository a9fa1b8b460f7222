//! What one file holds, kept so that changes can be traced to files, and so that it need not be read again.

use std::sync::Arc;

use super::MeasureOptions;
use super::merge::Merge;
use super::recall::{Figures, Remembered, Stamper};
use super::tally::{Book, Extent, Layout, Ledger};
use crate::control::Control;
use crate::diff::{Change, Version, diff};
use crate::error::{Error, Result};
use crate::model::{Column, Detail, LogicalType, grow};
use crate::source::{Listing, SourceFile, partition_values};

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
pub(super) fn all(book: &Book, listing: &Listing, stamper: &Stamper) -> Vec<FileRecord> {
    let records = listing.files.iter().zip(&book.files).enumerate().map(|(index, (file, facts))| {
        let tally = &book.tallies[facts.tally];
        let figures = Figures {
            columns: tally.columns.iter().map(|column| (column.values, column.extent)).collect(),
            codecs: tally.codecs.iter().cloned().collect(),
            widened: Vec::new(),
            warnings: book.warnings.get(&index).into_iter().flatten().map(Error::without_value).collect(),
        };
        let (stamp, is_settled) = (stamper.stamp(file), listing.is_settled(file));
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
                    Detail {
                        row_count: self.rows,
                        only_in_folders: true,
                        is_padded_integer: logical.is_text() && folder.may_be_integer(),
                        ..Detail::of(logical)
                    },
                ));
            }
        }
        columns
    }
}

/// The columns of some of a measurement's files. Lengths in a merged type count only where the measurement took them.
pub fn merge_records(records: &[&FileRecord], options: &MeasureOptions, control: &Control) -> Result<Vec<Column>> {
    let remembered = |file: usize| {
        let FileRecord { layout, rows, figures, .. } = records[file];
        Remembered { layout: layout.clone(), rows: *rows, figures: figures.clone() }
    };
    let ledger = Ledger::new(records.len(), true, usize::MAX);
    for file in 0..records.len() {
        ledger.seed(file, &remembered(file));
    }
    let (mut book, files) = (ledger.close(), records.iter().map(|record| record.file.clone()).collect::<Vec<_>>());
    let merge = Merge::settle(&book, &files, options, control)?;
    for file in merge.retarget(&mut book) {
        book.seed_widened(file, &remembered(file));
    }
    Ok(merge.columns(&book))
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
