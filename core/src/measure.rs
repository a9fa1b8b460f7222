//! From files to a profile's columns.

mod fault;
mod memory;
mod merge;
mod parquet;
mod pool;
mod record;
mod rows;
mod tally;
mod text;

use crate::control::Control;
use crate::error::{Error, Result, Warned};
use crate::model::Column;
use crate::options::Options;
use crate::source::{Access, Listing, Selection};
use merge::Merge;
pub use pool::STACK_BYTES;
pub use record::{FileRecord, diff_files, trace_to_files};
pub use rows::ColumnMeter;
use tally::{Book, Ledger};
pub use tally::{Layout, LayoutColumn};
pub use text::TextOptions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    Parquet,
    Csv,
    Ndjson,
}

impl FileFormat {
    /// An empty file with one of these endings is damaged. An empty text file has no rows, and can be skipped.
    fn endings(self) -> &'static [&'static str] {
        if self == Self::Parquet { &[".parquet", ".parq", ".pq"] } else { &[] }
    }
}

#[derive(Clone, Debug)]
pub struct MeasureOptions {
    pub partitions: bool,
    pub binary_as_string: bool,
    pub case_sensitive: bool,
    /// Microseconds since 1970.
    pub modified_after: Option<i64>,
    pub threads: Option<u32>,
    pub text: TextOptions,
    /// Not an option of the user's: whether to keep what each file holds.
    pub keep_files: bool,
}

impl Default for MeasureOptions {
    fn default() -> Self {
        Self {
            partitions: true,
            binary_as_string: false,
            case_sensitive: false,
            modified_after: None,
            threads: None,
            text: TextOptions::default(),
            keep_files: false,
        }
    }
}

impl MeasureOptions {
    /// `parse_time` gives microseconds since 1970; the caller knows the time zone.
    pub fn read(
        options: &mut Options,
        format: FileFormat,
        parse_time: impl FnOnce(&str) -> Option<i64>,
    ) -> Result<Self> {
        let default = Self::default();
        Ok(Self {
            partitions: options.flag("partitions", default.partitions)?,
            binary_as_string: format == FileFormat::Parquet
                && options.flag("binary_as_string", default.binary_as_string)?,
            case_sensitive: options.flag("case_sensitive", default.case_sensitive)?,
            modified_after: options.read("modified_after", "timestamps, such as \"2024-01-31 08:00+00\"", |value| {
                parse_time(value.as_str()?)
            })?,
            threads: options.positive("threads")?,
            text: TextOptions::read(options, format)?,
            keep_files: false,
        })
    }
}

/// What the server grants a job.
#[derive(Clone, Debug)]
pub struct Host {
    pub access: Access,
    pub max_threads: usize,
    pub memory_limit: usize,
}

impl Host {
    pub fn unrestricted(max_threads: usize) -> Self {
        Self { access: Access::new(true, ""), max_threads, memory_limit: 1 << 30 }
    }
}

#[derive(Clone, Debug)]
pub struct Measurement {
    pub columns: Vec<Column>,
    /// The codecs met, in alphabetical order.
    pub compression: Vec<&'static str>,
    /// In path order; empty without `keep_files`.
    pub files: Vec<FileRecord>,
}

/// What every reader of a format is given.
pub(crate) struct Job<'a> {
    format: FileFormat,
    listing: &'a Listing<'a>,
    options: &'a MeasureOptions,
    host: &'a Host,
    control: &'a Control,
}

impl Job<'_> {
    fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.options.threads.map_or_else(cores, |asked| asked as usize).min(self.host.max_threads).max(1)
    }

    /// Gives the warnings about single files.
    fn scan(&self, files: &[usize], ledger: &Ledger) -> Result<Vec<Error>> {
        match self.format {
            FileFormat::Parquet => parquet::scan(self, files, ledger).map(|()| Vec::new()),
            FileFormat::Csv | FileFormat::Ndjson => text::scan(self, files, ledger),
        }
    }
}

pub fn measure_files(
    source: &str,
    format: FileFormat,
    options: &MeasureOptions,
    host: &Host,
    control: &Control,
) -> Result<Warned<Measurement>> {
    let selection = Selection { endings: format.endings(), modified_after: options.modified_after };
    let listing = Listing::new(source, &selection, &host.access, control)?;
    let job = Job { format, listing: &listing, options, host, control };

    // Each file is measured in its own types. Only a column that then prints differently in the merged
    // type is read a second time, so uniform files take one pass.
    let ledger = Ledger::new(listing.files.len(), options.keep_files);
    let mut warnings = job.scan(&(0..listing.files.len()).collect::<Vec<_>>(), &ledger)?;
    let mut book = ledger.close();
    let files = if options.keep_files { records(&book, &listing) } else { Vec::new() };
    let merge = Merge::settle(&book, &listing.files, options)?;
    let stale = merge.retarget(&mut book);
    if !stale.is_empty() {
        let ledger = Ledger::reopen(book);
        job.scan(&stale, &ledger)?;
        book = ledger.close();
    }
    let value = Measurement { columns: merge.columns(&book), compression: book.codecs.into_iter().collect(), files };
    warnings.extend(merge.warnings);
    Ok(Warned { value, warnings })
}

fn records(book: &Book, listing: &Listing) -> Vec<FileRecord> {
    let records = listing.files.iter().zip(&book.files).map(|(file, facts)| {
        let tally = &book.tallies[facts.tally];
        let columns = tally.columns.iter().map(|column| (column.values, column.extent)).collect();
        FileRecord { file: file.clone(), rows: facts.rows, layout: tally.layout.clone(), columns }
    });
    records.collect()
}
