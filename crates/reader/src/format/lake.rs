//! A Delta or Iceberg table as a format: the rows of each live file, in the table's columns, less those deleted.

mod figures;
mod plain;

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray};
use roaring::RoaringTreemap;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::fault::{Outcome, malformed};
use schema_profile_core::stats::{Caution, Layout, SharedStats};

pub(crate) use self::figures::adapt_cached;
use super::{Format, Header, Sink};
use crate::batch::Batch;
use crate::measure::Job;
use crate::table::deletes::DeletedKeys;
use crate::table::log::Log;
use crate::table::projection::{Column, Stored, locate, project, repeat};
use crate::table::schema::TableField;
use crate::table::snapshot::Snapshot;

pub(crate) struct Lake;

impl Format for Lake {
    fn read(&self, job: &Job, file: usize, sink: &mut dyn Sink) -> Outcome<()> {
        let (table, log) = (snapshot(job), Log { listing: job.listing, host: job.host, control: job.control });
        let data = &table.files[file];
        let (mut positions, keys) = data.deletes.load(log)?;
        if let Some(vector) = &data.vector {
            positions = vector.load(log, &job.listing.files[file].path)?;
        }
        job.control.turn_to(Some(&job.listing.files[file].path));
        let (stored, sources) = Default::default();
        let mut rows = Rows { job, file, sink, positions, keys, next_position: 0, stored, sources };
        super::of(data.format).read(job, file, &mut rows)
    }

    fn measure(&self, job: &Job, files: &[usize], stats: &SharedStats) -> Result<()> {
        figures::measure(job, files, stats)
    }
}

fn snapshot<'a>(job: &Job<'a>) -> &'a Snapshot {
    job.listing.snapshot.as_ref().expect("a lake table's listing has its snapshot")
}

/// The table's layout as one file has it, and each column's position among the file's own.
fn view(job: &Job, file: usize, stored: &Layout) -> Result<(Arc<Layout>, Vec<Option<usize>>)> {
    let (table, own) = (snapshot(job), Vec::from_iter(stored.columns.iter().map(Stored::of)));
    let has_ids = own.iter().any(|column| column.id().is_some());
    if !has_ids && !table.has_stored_names {
        let path = &job.listing.files[file].path;
        return Err(Error::new(
            Code::BadFile,
            format!("file \"{path}\" has no field ids, and its table no name mapping"),
        )
        .with_hint("Set the table's property \"schema.name-mapping.default\", or rewrite the file."));
    }
    let mut positions = locate(&table.fields, &own);
    let has_dropped_columns = positions.iter().flatten().count() < own.len();
    // A partition value gives way only to a column that is found by its id.
    for (column, _) in table.files[file].partition.iter().filter(|(at, _)| !(has_ids && table.fields[*at].goes_by_id)) {
        positions[*column] = None;
    }
    let mut layout = table.layout.clone();
    if has_dropped_columns || stored.has_legacy_calendar {
        let renamed = |caution: &Caution| {
            let Caution::LegacyZone { column, zone } = caution else { return None };
            let at = positions.iter().position(|at| at.is_some_and(|at| own[at].name == column))?;
            Some(Caution::LegacyZone { column: table.fields[at].name.clone(), zone: zone.clone() })
        };
        let layout = Arc::make_mut(&mut layout);
        (layout.has_dropped_columns, layout.has_legacy_calendar) = (has_dropped_columns, stored.has_legacy_calendar);
        layout.cautions = stored.cautions.iter().filter_map(renamed).collect();
    }
    if job.options.keep_files
        && let Some(own) = plain::layout(job, file, stored, &positions)
    {
        Arc::make_mut(&mut layout).plain = Some(own);
    }
    Ok((layout, positions))
}

/// Stands between a data file's reader and the sink that wants the table's rows.
struct Rows<'a> {
    job: &'a Job<'a>,
    file: usize,
    sink: &'a mut dyn Sink,
    positions: RoaringTreemap,
    keys: Vec<&'a DeletedKeys>,
    next_position: u64,
    stored: Arc<Layout>,
    /// For each column that is read: first those of the `keys`, then the sink's.
    sources: Vec<Source<'a>>,
}

enum Source<'a> {
    /// At this position of the file's layout.
    File(usize, &'a TableField),
    Constant(Option<&'a ArrayRef>),
}

impl Sink for Rows<'_> {
    fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>> {
        let (table, file) = (snapshot(self.job), self.file);
        let (layout, positions) = view(self.job, file, &header.layout)?;
        self.stored = header.layout.clone();
        let own = Vec::from_iter(header.layout.columns.iter().map(Stored::of));
        for fields in self.keys.iter().map(|deleted| &deleted.key.columns) {
            self.sources.extend(locate(fields, &own).into_iter().zip(fields).map(|(position, field)| {
                let column = table.fields.iter().position(|column| column.id == field.id);
                let constant = column.and_then(|at| table.files[file].partition_value(at)).or(field.default.as_ref());
                position.map_or(Source::Constant(constant), |at| Source::File(at, field))
            }));
        }
        let wanted = self.sink.choose(Header { layout, ..header })?;
        self.sources.extend(wanted.into_iter().map(|column| match column.map(|at| (at, positions[at])) {
            Some((column, Some(position))) => Source::File(position, &table.fields[column]),
            Some((column, None)) => Source::Constant(table.constant(file, column)),
            None => Source::Constant(None),
        }));
        Ok(self.sources.iter().map(|source| if let Source::File(at, _) = source { Some(*at) } else { None }).collect())
    }

    fn take(&mut self, batch: Batch) -> Outcome<()> {
        let (first, all_rows) = (self.next_position, batch.records.num_rows());
        self.next_position += all_rows as u64;
        let mut is_live: Vec<_> = (first..self.next_position).map(|row| !self.positions.contains(row)).collect();
        let (sequence, mut next) = (snapshot(self.job).files[self.file].deletes.sequence, 0..self.sources.len());
        for DeletedKeys { key, values } in &self.keys {
            let columns = next.by_ref().take(key.columns.len()).map(|at| self.column(at, batch.column_at(at)));
            key.for_each_value(columns.collect::<Outcome<_>>()?, self.job.control, |row, value| {
                is_live[row] &= values.get(value).is_none_or(|deleted| *deleted <= sequence);
                Ok(())
            })?;
        }
        let is_live = BooleanArray::from(is_live);
        let (rows, filter) =
            (is_live.true_count(), arrow_select::filter::FilterBuilder::new(&is_live).optimize().build());
        let live = |at| {
            let (field, array) = batch.column_at(at);
            self.column(at, (field, filter.filter(&array).map_err(malformed)?))
        };
        let columns = next.map(live).collect::<Outcome<_>>()?;
        if rows > 0 { self.sink.take(Batch::new(columns, rows)) } else { Ok(()) }
    }

    fn rows_left(&self) -> u64 {
        // Batches as small as a limit would make slow work of many deleted rows.
        if self.positions.is_empty() && self.keys.is_empty() { self.sink.rows_left() } else { u64::MAX }
    }
}

impl Rows<'_> {
    fn column(&self, index: usize, read: Column) -> Outcome<Column> {
        match self.sources[index] {
            Source::File(at, field) => {
                project(read, Stored::of(&self.stored.columns[at]), field, &self.job.listing.files[self.file].path)
            }
            Source::Constant(value) => repeat(value, read.1.len()),
        }
    }
}
