//! What one file holds, kept so that changes can be traced to files, and so that it need not be read again.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::file_cache::{CacheKeys, CachedFile, FileDetails, FileStats};
use super::merge::Merge;
use super::{Layout, SharedStats, SourceStats, ValueBounds};
use crate::control::cancel_point;
use crate::diff::{Change, Version, diff};
use crate::error::{Error, Result};
use crate::model::{Column, Detail, LogicalType, grow};
use crate::source::{MeasureOptions, SourceFile};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRecord {
    pub file: SourceFile,
    pub rows: u64,
    #[serde(skip)]
    pub layout: Arc<Layout>,
    pub stats: FileStats,
    /// Stands for this state of the file, read with these options.
    pub cache_key: i64,
    /// False for a file so young that it could change and keep its cache key.
    pub is_settled: bool,
}

impl FileRecord {
    /// One for each file of a measured source that keeps them, made as it is asked for. A column that gave evidence
    /// has the type of its file's values.
    pub fn of_all(
        mut source: SourceStats,
        merge: &Merge,
        files: &[SourceFile],
        keys: &CacheKeys,
    ) -> impl Iterator<Item = Self> {
        let (merged, mut layouts) = (merge.positions(&source), HashSet::<Arc<Layout>>::new());
        files.iter().enumerate().map(move |(index, file)| {
            let (facts, mut layout) = (source.files[index].clone(), source.layout_stats(index).layout.clone());
            let mut columns = source.figures(index);
            let details = FileDetails {
                codecs: facts.codecs.as_deref().unwrap_or_default().into(),
                widened: source.widened(index),
                evidence: std::mem::take(&mut source.layouts[facts.layout_stats].evidence),
                warnings: source.warnings.get(&index).into_iter().flatten().map(Error::without_value).collect(),
                ..FileDetails::default()
            };
            if !details.evidence.is_empty() {
                let own = Arc::make_mut(&mut layout).columns.iter_mut().zip(columns.iter());
                let told = details.evidence.iter().zip(&merged[facts.layout_stats]);
                let decided = own.zip(told).map(|((column, mut figures), (evidence, position))| {
                    if let Some(own) = evidence.as_ref().and_then(|evidence| merge.own_column(*position, evidence)) {
                        (column.logical, figures) = own;
                    }
                    figures
                });
                columns = decided.collect();
                layouts.insert(layout.clone());
                layout = layouts.get(&layout).expect("it or its twin is there").clone();
            }
            let (stats, cache_key) = (FileStats { columns, details: details.into() }, keys.cache_key(file));
            Self { file: file.clone(), rows: facts.rows, layout, stats, cache_key, is_settled: false }
        })
    }

    pub fn modified_ns(&self) -> i64 {
        self.file.modified.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    pub fn cached(&self) -> CachedFile {
        CachedFile { layout: self.layout.clone(), rows: self.rows, stats: self.stats.clone() }
    }

    /// The profile of this file alone.
    pub fn columns(&self, with_partitions: bool) -> Vec<Column> {
        let own = self.layout.columns.iter().zip(self.stats.columns.iter()).map(|(column, (values, value_bounds))| {
            value_bounds.column(&column.name, values, column.detail(self.rows))
        });
        let mut columns: Vec<_> = own.collect();
        for folder in self.file.folder_values().iter().filter(|_| with_partitions) {
            if !columns.iter().any(|column| column.name.eq_ignore_ascii_case(&folder.key)) {
                let (typed, mut value_bounds) = (folder.typed(), ValueBounds::default());
                typed.iter().for_each(|(logical, value)| value_bounds.observe(*value, logical));
                let (values, logical) = typed.map_or((0, LogicalType::Null), |(logical, _)| (self.rows, logical));
                columns.push(value_bounds.column(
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
pub fn merge_records(records: &[&FileRecord], options: &MeasureOptions) -> Result<Vec<Column>> {
    let shared_stats = SharedStats::new(records.len(), true, usize::MAX);
    for (file, record) in records.iter().enumerate() {
        shared_stats.seed(file, &record.cached());
    }
    let (mut source_stats, files) =
        (shared_stats.close(), records.iter().map(|record| record.file.clone()).collect::<Vec<_>>());
    let merge = Merge::new(&source_stats, &files, options)?;
    for file in merge.retarget(&mut source_stats) {
        source_stats.seed_widened(file, &records[file].cached());
    }
    Ok(merge.columns(&source_stats))
}

/// The changes from file to file, as if each were saved in turn.
pub fn diff_files(files: &[FileRecord], with_partitions: bool) -> Vec<Change> {
    let (mut version, mut changes) = (Version::default(), Vec::new());
    for record in files {
        cancel_point();
        let step = version.step(&grow(&version.bounds, &record.columns(with_partitions)), false);
        changes.extend(
            step.changes.into_iter().map(|change| Change { first_file: Some(record.file.path.clone()), ..change }),
        );
        version = step.version;
    }
    changes
}

/// Gives each change since `before` the first file that shows it by itself.
pub fn trace_to_files(changes: &mut [Change], before: &Version, files: &[FileRecord]) -> Result<()> {
    for record in files {
        if changes.iter().all(|change| change.first_file.is_some()) {
            break;
        }
        cancel_point();
        let shown = diff(&before.columns, &grow(&before.bounds, &record.columns(true)), &before.departed, &[])?;
        let shown: HashSet<_> =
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
