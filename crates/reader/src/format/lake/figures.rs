//! A lake table's figures from those of its bare files, which spares reading rows: from Parquet's page walk, and from
//! what was remembered under an earlier schema.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use schema_profile_core::error::Result;
use schema_profile_core::fault::Outcome;
use schema_profile_core::source::FileFormat;
use schema_profile_core::stats::{CachedFile, ColumnStats, FileStats, Layout, LayoutColumn, SharedStats, ValueBounds};

use super::{plain, snapshot, view};
use crate::batch::Batch;
use crate::format::Format;
use crate::format::parquet::Parquet;
use crate::measure::{Job, general};
use crate::table::projection::{Stored, measures_alike, repeat};

pub(super) fn measure(job: &Job, files: &[usize], stats: &SharedStats) -> Result<()> {
    let table = snapshot(job);
    // Files with one layout share their figures, so they must also take the same columns from the log.
    let (mut bare, mut by_rows) = (BTreeMap::<Vec<_>, Vec<_>>::new(), Vec::new());
    for (&file, data) in files.iter().map(|file| (file, &table.files[*file])) {
        match data.format == FileFormat::Parquet && !data.has_deletes() {
            true => bare.entry(data.partition.iter().map(|(column, _)| *column).collect()).or_default().push(file),
            false => by_rows.push(file),
        }
    }
    // For the bare files that have such: the columns that measure otherwise in the table's type.
    let mut unlike = HashMap::<_, Vec<_>>::new();
    for files in bare.into_values() {
        let walked = SharedStats::new(table.files.len(), job.options.keep_files, job.host.memory_limit);
        Parquet.measure(job, &files, &walked)?;
        let walked = walked.close();
        for file in files {
            let (facts, own, figures) = (&walked.files[file], walked.layout_stats(file), walked.figures(file));
            let (rows, figures) = (facts.rows, Vec::from_iter(figures.iter()));
            let ((layout, positions), explain) =
                (view(job, file, &own.layout)?, |fault| job.explain(fault, file, None));
            stats.enter(file, &layout, rows, facts.codecs.as_deref().unwrap_or_default()).map_err(explain)?;
            let mut found = Vec::new();
            for (column, position) in positions.into_iter().enumerate() {
                let (values, value_bounds) = match position {
                    None => of_constant(job, file, column, rows).map_err(explain)?,
                    Some(at) if !measures_alike(Stored::of(&own.layout.columns[at]), &table.fields[column]) => {
                        unlike.entry(file).or_default().push(column);
                        continue;
                    }
                    Some(at) => figures[at],
                };
                found.push(ColumnStats { column, values, value_bounds });
            }
            stats.record(file, &found);
        }
    }
    by_rows.extend(unlike.keys());
    by_rows.sort_unstable();
    let is_wanted = |file, column| unlike.get(&file).is_none_or(|columns| columns.binary_search(&column).is_ok());
    general::measure_columns(job, &by_rows, &is_wanted, stats)
}

/// How many values a column has in a file that does not hold it, and how far they reach.
fn of_constant(job: &Job, file: usize, column: usize, rows: u64) -> Outcome<(u64, ValueBounds)> {
    let (table, mut bounds) = (snapshot(job), ValueBounds::default());
    let (batch, logical) =
        (Batch::new(vec![repeat(table.constant(file, column), 1)?], 1), &table.fields[column].logical);
    let count = general::measure_values(&batch.values(0, logical, logical)?, 1, logical, &mut bounds, job.control)?;
    Ok((count * rows, if rows > 0 { bounds } else { ValueBounds::default() }))
}

/// What was remembered of a file, in the table's columns as they are now. `None` if it has to be read again.
pub(crate) fn adapt_cached(
    job: &Job,
    file: usize,
    CachedFile { layout, rows, stats }: &CachedFile,
) -> Option<CachedFile> {
    let (table, mut columns, mut kept) = (snapshot(job), Vec::new(), 0);
    let plain = layout.plain.as_ref().and_then(|stored| plain::still(job, file, stored));
    if layout.columns == table.layout.columns && plain.is_some() == layout.plain.is_some() {
        return Some(CachedFile { layout: layout.clone(), rows: *rows, stats: stats.clone() });
    }
    let stored = Vec::from_iter(stats.columns.iter());
    let identity = |column: &'_ LayoutColumn| column.ids.id.ok_or_else(|| column.name.clone());
    let earlier: HashMap<_, _> = layout.columns.iter().enumerate().map(|(at, column)| (identity(column), at)).collect();
    for (position, column) in table.layout.columns.iter().enumerate() {
        let Some((was, figures)) = earlier.get(&identity(column)).map(|at| (&layout.columns[*at], stored.get(*at)))
        else {
            // A column that comes back may be among those that the file has all the same.
            columns.push(of_constant(job, file, position, *rows).ok().filter(|_| !layout.has_dropped_columns)?);
            continue;
        };
        let is_wider = !was.logical.is_nested() && measures_alike(Stored::of(was), &table.fields[position]);
        columns.push(*figures.filter(|_| is_wider || (&was.logical, &was.ids) == (&column.logical, &column.ids))?);
        kept += 1;
    }
    let layout = Layout {
        columns: table.layout.columns.clone(),
        has_dropped_columns: layout.has_dropped_columns || kept < layout.columns.len(),
        plain,
        ..Layout::clone(layout)
    };
    Some(CachedFile {
        layout: Arc::new(layout),
        rows: *rows,
        stats: FileStats { columns: columns.into_iter().collect(), ..stats.clone() },
    })
}
