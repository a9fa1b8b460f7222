//! Parquet. The `parquet` crate reads footers, schemas and rows.
//!
//! Measuring has a faster way, the page walk (`flat` and `nested`). It takes what it can from the footer, and reads
//! plain and dictionary pages without building arrays. Any other column goes to the general measurer.
//! docs/benchmarks.md compares each hand-written piece with the crate's.

mod bits;
mod chunks;
mod codec;
mod delta;
mod file;
mod flat;
mod floor;
mod footer;
mod header;
mod leaf;
mod metadata;
mod nested;
mod pages;
mod plain_schema;
mod probe;
mod read;
mod repair;
mod row_lengths;
mod row_sums;
mod schema;
mod snappy;
mod snappy_page;
mod thrift;
mod value_lengths;
mod values;
mod window;

use std::ops::Range;
use std::sync::Arc;

use schema_profile_core::error::{Error, Result};
use schema_profile_core::fault::{Fault, Outcome};
use schema_profile_core::stats::{ColumnStats, SharedStats, Targets};

use super::{Format, Sink};
use crate::measure::Job;
use crate::runtime::memory::{Memory, Room};
use crate::runtime::pool::{self, Work};
use file::{ParquetFile, byte_range};
pub use floor::NeededPages;
use floor::PageLog;
pub(crate) use metadata::LegacyCalendar;
use pages::Context;
use schema::{Schema, Shape};

/// The page walk's way of leaving a column to the general measurer.
const NO_FAST_PATH: Fault = Fault::Unsupported("what the page walk does not read");
/// A file up to this size is not worth sharing between threads.
const SMALL_FILE_BYTES: u64 = 1 << 20;

pub(crate) struct Parquet;

impl Format for Parquet {
    fn read(&self, job: &Job, file: usize, sink: &mut dyn Sink) -> Outcome<()> {
        read::read(job, file, sink)
    }

    fn measure(&self, job: &Job, files: &[usize], stats: &SharedStats) -> Result<()> {
        scan(job, files, stats, None)
    }
}

fn scan(job: &Job, files: &[usize], shared_stats: &SharedStats, log: Option<&PageLog>) -> Result<()> {
    let is_tiny = matches!(files, [only] if job.listing.files[*only].size <= SMALL_FILE_BYTES);
    let threads = if is_tiny { 1 } else { job.threads() };
    let room = Room::new(job.host.memory_limit - job.listing.cache_bytes(), threads);
    pool::run(&Scan { job, shared_stats, room, log }, job, files, threads)
}

struct Scan<'a> {
    job: &'a Job<'a>,
    shared_stats: &'a SharedStats,
    room: Room,
    log: Option<&'a PageLog>,
}

#[derive(Default)]
struct Worker {
    memory: Memory,
    /// The last schema met. The next file most likely has the same.
    last: Option<Arc<Schema>>,
}

struct Opened {
    index: usize,
    file: ParquetFile,
    targets: Targets,
}

impl Work for Scan<'_> {
    type Worker = Worker;
    type Opened = Opened;

    fn open(&self, worker: &mut Worker, index: usize) -> Result<Option<(Opened, usize)>> {
        let Worker { memory, last } = worker;
        let listed = &self.job.listing.files[index];
        let mut column = None;
        let outcome = self.room.run(memory, || {
            column = None;
            let file =
                ParquetFile::open(self.job.listing.open(listed)?, &listed.path, last.as_ref(), self.job, memory)?;
            *last = Some(file.schema.clone());
            let targets = self.shared_stats.enter(index, &file.schema.layout, file.rows, &file.codec_names())?;
            let (groups, columns) = (file.metadata.num_row_groups(), targets.len());
            file.contents.bytes.expect_reads(&|| likely_reads(&file, &targets));
            let opened = Opened { index, file, targets };
            if listed.size > SMALL_FILE_BYTES && !memory.is_alone() {
                return Ok(Some((opened, groups * columns)));
            }
            self.measure(&opened, 0..groups, 0..columns, memory, &mut column)?;
            self.job.control.advance(listed.size);
            Ok(None)
        });
        outcome.map_err(|fault| self.explain(fault, index, column))
    }

    fn part(&self, worker: &mut Worker, opened: &Opened, part: usize) -> Result<()> {
        let Worker { memory, .. } = worker;
        let columns = opened.targets.len();
        let (group, column) = (part / columns, part % columns);
        let mut failed = None;
        let outcome =
            self.room.run(memory, || self.measure(opened, group..group + 1, column..column + 1, memory, &mut failed));
        self.job.control.advance(
            self.job.listing.files[opened.index].size / (opened.file.metadata.num_row_groups() * columns) as u64,
        );
        outcome.map_err(|fault| self.explain(fault, opened.index, failed))
    }
}

/// The chunks that the footer does not answer for.
fn likely_reads(file: &ParquetFile, targets: &Targets) -> Vec<Range<u64>> {
    let mut ranges = Vec::new();
    for group in file.row_groups() {
        for (node, target) in file.schema.columns.iter().zip(targets.iter()) {
            let is_read = target.as_ref().is_some_and(|target| match node.shape {
                Shape::Empty => false,
                Shape::Leaf => flat::needs_pages(file, group, node.leaves.start, target),
                _ => true,
            });
            let chunks = group.columns()[node.leaves.clone()].iter().map(byte_range);
            ranges.extend(chunks.filter(|range| is_read && range.start < file.contents.tail_start));
        }
    }
    ranges
}

impl Scan<'_> {
    /// Records nothing unless all of it succeeds, so it can start over with more memory.
    fn measure(
        &self,
        opened: &Opened,
        groups: Range<usize>,
        columns: Range<usize>,
        memory: &Memory,
        failed_column: &mut Option<String>,
    ) -> Outcome<()> {
        let log = self.log.map(|log| (log, opened.index));
        let context = Context { file: &opened.file, memory, control: self.job.control, log };
        let mut stats = self.shared_stats.begin(opened.index, columns);
        for group in opened.file.metadata.row_groups()[groups].iter().filter(|group| group.num_rows() > 0) {
            for ColumnStats { column, values, value_bounds } in &mut stats {
                let Some(target) = &opened.targets[*column] else { continue };
                let node = &opened.file.schema.columns[*column];
                let found = match node.shape {
                    Shape::Empty => Ok(0),
                    Shape::Leaf => flat::measure(&context, group, node.leaves.start, target, value_bounds),
                    _ => nested::measure(&context, group, node, target, value_bounds),
                };
                let found = match found {
                    Err(Fault::Unsupported(_)) => read::measure_column(&context, group, node, target, value_bounds),
                    found => found,
                };
                *values += found.inspect_err(|_| *failed_column = Some(node.name.clone()))?;
            }
        }
        self.shared_stats.record(opened.index, &stats);
        Ok(())
    }

    fn explain(&self, fault: Fault, file: usize, column: Option<String>) -> Error {
        let column = column.map(|name| format!("column \"{name}\" of ")).unwrap_or_default();
        fault.about(&format!("{column}file \"{}\"", self.job.listing.files[file].path), self.job.host.memory_limit)
    }
}
