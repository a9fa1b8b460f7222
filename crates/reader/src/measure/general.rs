//! The general measurer: any column of any format, in any target type, from its Arrow batches.

use schema_profile_core::control::Control;
use schema_profile_core::error::Result;
use schema_profile_core::fault::Outcome;
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::Counter;
use schema_profile_core::stats::{ColumnStats, SharedStats, ValueBounds};

use super::Job;
use crate::batch::{Batch, Leaf, Meaning, Shape, Values};
use crate::format::{Header, Sink};
use crate::runtime::pool::{self, Work};

/// Raises `bounds` to the first `rows` values as they print in `target`, and counts those that are not null.
pub(crate) fn measure_values(
    values: &Values,
    rows: usize,
    target: &LogicalType,
    bounds: &mut ValueBounds,
    control: &Control,
) -> Outcome<u64> {
    let mut count = 0;
    for row in (0..rows).filter(|row| !values.is_null(*row)) {
        control.check()?;
        count += 1;
        if let Shape::Leaf(leaf) = &values.shape {
            // Text with no more bytes than the most characters so far raises nothing.
            let is_short =
                |text: &[u8]| leaf.meaning.logical.is_text() && (1..=bounds.chars).contains(&(text.len() as u64));
            if !leaf.bytes(row).is_some_and(is_short) {
                bounds.observe(leaf.scalar(row)?, target);
            }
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
    pool::run(&Scan { job, stats, is_wanted }, job, files, job.threads().min(files.len()))
}

/// For a file and a column.
type IsWanted<'a> = &'a (dyn Fn(usize, usize) -> bool + Sync);

struct Scan<'a> {
    is_wanted: IsWanted<'a>,
    job: &'a Job<'a>,
    stats: &'a SharedStats,
}

impl Work for Scan<'_> {
    type Worker = ();
    type Opened = ();

    fn open(&self, (): &mut (), file: usize) -> Result<Option<((), usize)>> {
        let mut meter = FileMeter { scan: self, file, header: Header::default(), rows: 0, columns: Vec::new() };
        self.job.read(file, &mut meter)?;
        let FileMeter { header, rows, columns, .. } = meter;
        let entered = self.stats.enter(file, &header.layout, rows, header.codecs.into_iter());
        entered.map_err(|fault| self.job.explain(fault, file, None))?;
        self.stats.record(file, &columns.into_iter().map(|(stats, _)| stats).collect::<Vec<_>>());
        self.stats.warn(file, header.warnings);
        Ok(None)
    }

    fn part(&self, (): &mut (), (): &(), _: usize) -> Result<()> {
        Ok(())
    }
}

struct FileMeter<'a> {
    scan: &'a Scan<'a>,
    file: usize,
    header: Header,
    rows: u64,
    /// Each with its target type.
    columns: Vec<(ColumnStats, LogicalType)>,
}

impl Sink for FileMeter<'_> {
    fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>> {
        let targets = self.scan.stats.targets(self.file, &header.layout);
        let start = |column| ColumnStats { column, values: 0, value_bounds: ValueBounds::default() };
        let targets = targets.iter().enumerate().filter(|(column, _)| (self.scan.is_wanted)(self.file, *column));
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
