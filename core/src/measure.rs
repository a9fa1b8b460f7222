//! From files to a profile's columns.

mod caution;
mod fault;
mod memory;
mod merge;
mod parquet;
mod pool;
mod read;
mod recall;
mod record;
mod rows;
mod tally;
mod text;

use crate::control::Control;
use crate::error::{Error, Result, Warned};
use crate::model::Column;
use crate::options::Options;
pub use crate::source::Host;
use crate::source::{Listing, ProfilePartitions, Selection};
use merge::Merge;
pub use parquet::NeededPages;
pub use pool::STACK_BYTES;
pub use read::{Batch, Nul, Reading, Undeclared, Wanted, Wire, convert_text, read_files};
use recall::Stamper;
pub use recall::{Figures, Remembered, RememberedFiles, Summary, digest, reading_digest};
pub use record::{FileRecord, diff_files, merge_records, trace_to_files};
pub use rows::ColumnMeter;
use tally::Ledger;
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

    fn list<'a>(
        self,
        source: &str,
        options: &MeasureOptions,
        host: &'a Host,
        control: &Control,
    ) -> Result<Listing<'a>> {
        let selection =
            Selection { endings: self.endings(), modified_after: options.modified_after, raw_files: options.raw_files };
        Listing::new(source, &selection, host, control)
    }
}

#[derive(Clone, Debug)]
pub struct MeasureOptions {
    pub partitions: bool,
    pub binary_as_string: bool,
    pub case_sensitive: bool,
    /// Reads a lake table's folder as plain files.
    pub raw_files: bool,
    /// Microseconds since 1970.
    pub modified_after: Option<i64>,
    pub threads: Option<u32>,
    pub text: TextOptions,
    /// Only the functions that read rows have this option.
    pub nul: Nul,
    /// Not an option of the user's: whether to keep what each file holds.
    pub keep_files: bool,
    /// Nor is this: the partitions of the profile that another source's rows are loaded for.
    pub profile_partitions: Option<ProfilePartitions>,
}

impl Default for MeasureOptions {
    fn default() -> Self {
        Self {
            partitions: true,
            binary_as_string: false,
            case_sensitive: false,
            raw_files: false,
            modified_after: None,
            threads: None,
            text: TextOptions::default(),
            nul: Nul::Error,
            keep_files: false,
            profile_partitions: None,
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
            raw_files: options.flag("raw_files", default.raw_files)?,
            modified_after: options.read("modified_after", "timestamps, such as \"2024-01-31 08:00+00\"", |value| {
                parse_time(value.as_str()?)
            })?,
            threads: options.positive("threads")?,
            text: TextOptions::read(options, format)?,
            nul: default.nul,
            keep_files: false,
            profile_partitions: None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Measurement {
    pub columns: Vec<Column>,
    /// The codecs met, in alphabetical order.
    pub compression: Vec<String>,
    /// In path order; empty without `keep_files`.
    pub files: Vec<FileRecord>,
    /// Only with `keep_files`, and where no file is too young to be remembered.
    pub summary: Option<Summary>,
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
        // Threads that read from S3 mostly wait.
        let default = || if self.listing.is_remote() { self.host.max_threads } else { cores() };
        self.options.threads.map_or_else(default, |asked| asked as usize).min(self.host.max_threads).max(1)
    }

    fn scan(&self, files: &[usize], ledger: &Ledger) -> Result<()> {
        match self.format {
            _ if files.is_empty() => Ok(()),
            FileFormat::Parquet => parquet::scan(self, files, ledger, None),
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
    measure(source, format, options, &RememberedFiles::new(), host, control)
}

/// Gives what `measure_files` gives with `keep_files`, and reads only the files that are not `known`.
pub fn measure_changed_files(
    source: &str,
    format: FileFormat,
    options: &MeasureOptions,
    known: &RememberedFiles,
    host: &Host,
    control: &Control,
) -> Result<Warned<Measurement>> {
    measure(source, format, &MeasureOptions { keep_files: true, ..options.clone() }, known, host, control)
}

/// The digest of the `Summary` that measuring would give now.
pub fn listing_digest(
    source: &str,
    format: FileFormat,
    options: &MeasureOptions,
    host: &Host,
    control: &Control,
) -> Result<i64> {
    let listing = format.list(source, options, host, control)?;
    Ok(Stamper::new(source, format, options).stamp_all(&listing.files))
}

fn measure(
    source: &str,
    format: FileFormat,
    options: &MeasureOptions,
    known: &RememberedFiles,
    host: &Host,
    control: &Control,
) -> Result<Warned<Measurement>> {
    let stamper = Stamper::new(source, format, options);
    let listing = format.list(source, options, host, control)?;
    let job = Job { format, listing: &listing, options, host, control };
    let recall = |file: usize| known.get(&stamper.stamp(&listing.files[file]));

    // Each file is measured in its own types. Only a column that then prints differently in the merged
    // type is read a second time, so uniform files take one pass.
    let ledger = Ledger::new(listing.files.len(), options.keep_files, host.memory_limit);
    let is_unread = |file: &usize| known.is_empty() || !recall(*file).is_some_and(|known| ledger.seed(*file, known));
    job.scan(&(0..listing.files.len()).filter(is_unread).collect::<Vec<_>>(), &ledger)?;
    let mut book = ledger.close();
    let mut files = if options.keep_files { record::all(&book, &listing, &stamper) } else { Vec::new() };
    let merge = Merge::settle(&book, &listing.files, options, control)?;
    let mut stale = merge.retarget(&mut book);
    stale.retain(|file| !recall(*file).is_some_and(|known| book.seed_widened(*file, known)));
    let ledger = Ledger::reopen(book);
    job.scan(&stale, &ledger)?;
    let book = ledger.close();
    for (file, record) in files.iter_mut().enumerate() {
        record.figures.widened = book.widened(file);
    }

    let (columns, compression): (_, Vec<_>) = (merge.columns(&book), book.codecs.iter().cloned().collect());
    let warnings: Vec<_> =
        listing.warnings.iter().cloned().chain(book.first_warnings()).chain(merge.warnings).collect();
    let summary = (options.keep_files && files.iter().all(|record| record.is_settled)).then(|| Summary {
        digest: stamper.stamp_all(&listing.files),
        columns: columns.clone(),
        compression: compression.clone(),
        warnings: warnings.iter().map(Error::without_value).collect(),
    });
    Ok(Warned { value: Measurement { columns, compression, files, summary }, warnings })
}
