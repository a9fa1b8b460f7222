//! The general measurer: any column of any format, in any target type, from its Arrow batches.

use std::sync::Mutex;

use schema_profile_core::control::{Control, lock};
use schema_profile_core::error::Result;
use schema_profile_core::fault::Outcome;
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::Counter;
use schema_profile_core::stats::{ColumnStats, SharedStats, ValueBounds};

use super::{Job, columnar};
use crate::batch::{Batch, Leaf, Meaning, Shape, Values};
use crate::format::{self, Header, Parts, Sink};
use crate::runtime::pool::{self, Work};

/// A file up to this size is not worth sharing between threads.
const SMALL_FILE_BYTES: u64 = 1 << 20;

/// Raises `bounds` to the first `rows` values as they print in `target`, and counts those that are not null.
pub(crate) fn measure_values(
    values: &Values,
    rows: usize,
    target: &LogicalType,
    bounds: &mut ValueBounds,
    control: &Control,
) -> Outcome<u64> {
    if let Shape::Leaf(leaf) = &values.shape {
        control.check()?;
        let nulls = values.nulls.filter(|nulls| nulls.null_count() > 0).map(|nulls| nulls.slice(0, rows));
        let is_measured = match &nulls {
            Some(nulls) => columnar::measure(leaf, nulls.valid_indices(), target, bounds)?,
            None => columnar::measure(leaf, 0..rows, target, bounds)?,
        };
        if is_measured {
            return Ok((rows - nulls.map_or(0, |nulls| nulls.null_count())) as u64);
        }
    }
    let mut count = 0;
    for row in (0..rows).filter(|row| !values.is_null(*row)) {
        control.check()?;
        count += 1;
        if let Shape::Leaf(leaf) = &values.shape {
            bounds.observe(leaf.scalar(row)?, target);
            continue;
        }
        let mut printed = Counter::default();
        values.print_json(row, control, &mut printed)?;
        bounds.bytes = bounds.bytes.max(printed.bytes);
        if target.is_text() {
            bounds.chars = bounds.chars.max(printed.chars);
        } else if target.is_nested() {
            values.for_each_leaf(row, &mut |leaf, at| observe_inside(leaf, at, bounds))?;
        }
    }
    Ok(count)
}

/// What a nested value's length does not tell: large integers, infinities, and days in Spark's legacy calendar.
pub(crate) fn observe_inside(leaf: &Leaf, row: usize, bounds: &mut ValueBounds) -> Outcome<()> {
    let Meaning { logical, is_julian, may_be_infinite } = &leaf.meaning;
    if logical.has_wide_integers() || *may_be_infinite || (*is_julian && *logical != LogicalType::Date) {
        let bytes = bounds.bytes;
        bounds.observe(leaf.scalar(row)?, logical);
        bounds.bytes = bytes;
    }
    Ok(())
}

pub(crate) fn measure_files(job: &Job, files: &[usize], stats: &SharedStats) -> Result<()> {
    measure_columns(job, files, &|_, _| true, stats)
}

/// Of each file, only the columns that are wanted.
pub(crate) fn measure_columns(job: &Job, files: &[usize], is_wanted: IsWanted, stats: &SharedStats) -> Result<()> {
    let has_large = files.iter().any(|file| is_large(job, *file));
    let threads = if has_large { job.threads() } else { job.threads().min(files.len()) };
    pool::run(&Scan { job, stats, is_wanted }, job, files, threads)
}

fn is_large(job: &Job, file: usize) -> bool {
    job.listing.files[file].size > SMALL_FILE_BYTES
}

/// For a file and a column.
type IsWanted<'a> = &'a (dyn Fn(usize, usize) -> bool + Sync);

struct Scan<'a> {
    is_wanted: IsWanted<'a>,
    job: &'a Job<'a>,
    stats: &'a SharedStats,
}

/// A file that threads share. Its rows are known, and so it is entered, only when its last part is done.
struct Shared<'a> {
    file: usize,
    parts: Box<dyn Parts + 'a>,
    /// The columns that need not be read, in order.
    answered: Vec<usize>,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    parts: usize,
    rows: u64,
    columns: Vec<ColumnStats>,
}

impl<'a> Work for Scan<'a> {
    type Worker = ();
    type Opened = Shared<'a>;

    fn open(&self, (): &mut (), file: usize) -> Result<Option<(Shared<'a>, usize)>> {
        let split = if is_large(self.job, file) { format::of(self.job.format).split(self.job, file) } else { Ok(None) };
        if let Some(parts) = split.map_err(|fault| self.job.explain(fault, file, None))?
            && let count @ 1.. = parts.count()
        {
            let columns = self.answer(file, &*parts).map_err(|fault| self.job.explain(fault, file, None))?;
            let answered = columns.iter().map(|stats| stats.column).collect();
            return Ok(Some((
                Shared { file, parts, answered, found: Found { columns, ..Found::default() }.into() },
                count,
            )));
        }
        let mut meter = self.meter(file, &|_| true);
        self.job.read(file, &mut meter)?;
        let columns = Vec::from_iter(meter.columns.into_iter().map(|(stats, _)| stats));
        self.enter(file, meter.header, meter.rows, &columns).map(|()| None)
    }

    fn part(&self, (): &mut (), Shared { file, parts, answered, found }: &Shared, part: usize) -> Result<()> {
        let columns = parts.columns(part);
        let is_own = |column| columns.contains(&column) && answered.binary_search(&column).is_err();
        let mut meter = self.meter(*file, &is_own);
        parts.read(part, &mut meter).map_err(|fault| self.job.explain(fault, *file, None))?;
        let found = &mut *lock(found);
        found.parts += 1;
        found.rows += if columns.start == 0 { meter.rows } else { 0 };
        found.columns.extend(meter.columns.into_iter().map(|(stats, _)| stats));
        if found.parts == parts.count() { self.enter(*file, meter.header, found.rows, &found.columns) } else { Ok(()) }
    }
}

impl Scan<'_> {
    /// The figures that a file gives without its rows.
    fn answer(&self, file: usize, parts: &dyn Parts) -> Outcome<Vec<ColumnStats>> {
        let (layout, mut found) = (parts.header().layout, Vec::new());
        for (column, target) in self.stats.targets(file, &layout).iter().enumerate() {
            let own = &layout.columns[column].logical;
            if target.as_ref() == Some(own)
                && (self.is_wanted)(file, column)
                && let Some((values, extremes)) = parts.extremes(column)
            {
                let (rows, mut value_bounds) = (extremes.len(), ValueBounds::default());
                let batch = Batch::new(vec![Batch::column(extremes)], rows);
                measure_values(&batch.values(0, own, own)?, rows, own, &mut value_bounds, self.job.control)?;
                found.push(ColumnStats { column, values, value_bounds });
            }
        }
        Ok(found)
    }

    fn meter<'a>(&'a self, file: usize, is_own: &'a dyn Fn(usize) -> bool) -> FileMeter<'a> {
        FileMeter { scan: self, file, is_own, header: Header::default(), rows: 0, columns: Vec::new() }
    }

    fn enter(&self, file: usize, header: Header, rows: u64, columns: &[ColumnStats]) -> Result<()> {
        let entered = self.stats.enter(file, &header.layout, rows, &header.codecs);
        entered.map_err(|fault| self.job.explain(fault, file, None))?;
        self.stats.record(file, columns);
        self.stats.warn(file, header.warnings);
        Ok(())
    }
}

struct FileMeter<'a> {
    scan: &'a Scan<'a>,
    file: usize,
    /// Whether a column is this meter's, and no other's.
    is_own: &'a dyn Fn(usize) -> bool,
    header: Header,
    rows: u64,
    /// Each with its target type.
    columns: Vec<(ColumnStats, LogicalType)>,
}

impl Sink for FileMeter<'_> {
    fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>> {
        let targets = self.scan.stats.targets(self.file, &header.layout);
        let start = |column| ColumnStats { column, values: 0, value_bounds: ValueBounds::default() };
        let is_wanted = |column| (self.is_own)(column) && (self.scan.is_wanted)(self.file, column);
        let targets = targets.iter().enumerate().filter(|(column, _)| is_wanted(*column));
        self.columns = targets.filter_map(|(column, target)| Some((start(column), target.clone()?))).collect();
        self.header = header;
        Ok(self.columns.iter().map(|(stats, _)| Some(stats.column)).collect())
    }

    fn take(&mut self, batch: Batch) -> Outcome<()> {
        let (rows, job) = (batch.records.num_rows(), self.scan.job);
        self.rows += rows as u64;
        for (index, (stats, target)) in self.columns.iter_mut().enumerate() {
            let own = &self.header.layout.columns[stats.column];
            stats.values += batch
                .values(index, &own.logical, target)
                .and_then(|values| measure_values(&values, rows, target, &mut stats.value_bounds, job.control))
                .map_err(|fault| job.explain(fault, self.file, Some(&own.name)))?;
        }
        Ok(())
    }
}
