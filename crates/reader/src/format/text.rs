//! CSV, NDJSON and JSON. Their types come from every row, so measuring begins with a survey of the whole file.

mod chunks;
mod compression;
pub(crate) mod csv;
mod decode;
mod detect;
mod dialect;
mod drafts;
pub(crate) mod encoding;
pub(crate) mod forms;
mod hadoop;
mod headers;
mod json;
pub(crate) mod ndjson;
pub(crate) mod notes;
pub(crate) mod read;
mod records;
pub(crate) mod rejects;
pub(crate) mod remembered;
pub(crate) mod sample;
mod splitter;
pub(crate) mod starts;
mod table;
pub(crate) mod totals;

use std::sync::Arc;

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::fault::Outcome;
use schema_profile_core::source::{FileFormat, TextOptions};
use schema_profile_core::stats::{Evidence, Layout, LayoutColumn, SharedStats, TextLayout};

use super::{Format, Sink};
use crate::measure::Job;
use crate::runtime::pool::{self, Work};

pub(crate) struct Csv;

impl Format for Csv {
    fn prepare(&self, job: &Job) -> Result<()> {
        let needs_all = job.listing.files.len() > 1 && job.options.limit.is_none();
        if needs_all { job.dialects.whole(job).map(drop) } else { Ok(()) }
    }

    fn read(&self, job: &Job, file: usize, sink: &mut dyn Sink) -> Outcome<()> {
        Ok(read::csv(&Input::new(job, file, 1), sink)?)
    }

    fn measure(&self, job: &Job, files: &[usize], stats: &SharedStats) -> Result<()> {
        self.prepare(job)?;
        scan(job, files, stats)
    }
}

/// Also format `json`, which differs only in how its text is cut into records.
pub(crate) struct Ndjson;

impl Format for Ndjson {
    fn read(&self, job: &Job, file: usize, sink: &mut dyn Sink) -> Outcome<()> {
        Ok(read::ndjson(&Input::new(job, file, 1), sink)?)
    }

    fn measure(&self, job: &Job, files: &[usize], stats: &SharedStats) -> Result<()> {
        scan(job, files, stats)
    }
}

/// The start of a file's text, whatever its compression and encoding.
pub(crate) fn start(job: &Job, file: usize) -> Result<String> {
    let (input, mut text) = (Input::new(job, file, 1), Vec::new());
    let read = decode::Decoded::open(&input)?.append_to(&mut text, 1);
    // Reading tells of damage further on.
    if text.is_empty() { read.map(|_| String::new()) } else { Ok(String::from_utf8_lossy(&text).into_owned()) }
}

fn scan(job: &Job, files: &[usize], shared_stats: &SharedStats) -> Result<()> {
    let threads = job.threads().min(files.len());
    pool::run(&Scan { job, shared_stats, threads }, job, files, threads)
}

/// One file, which can be read from its start as often as needed.
pub(crate) struct Input<'a> {
    pub job: &'a Job<'a>,
    pub file: usize,
    /// The longest record that this thread's share of memory allows.
    pub max_record_bytes: usize,
}

impl<'a> Input<'a> {
    pub fn new(job: &'a Job<'a>, file: usize, threads: usize) -> Self {
        // A record is held as text, and once more as it is taken apart.
        Self { job, file, max_record_bytes: (job.host.memory_limit / threads / 4).min(1 << 30) }
    }

    pub fn path(&self) -> &'a str {
        &self.job.listing.files[self.file].path
    }

    fn options(&self) -> &'a TextOptions {
        &self.job.options.text
    }

    pub fn refusal(&self, reason: &str, hint: &str) -> Error {
        Error::new(Code::BadFile, format!("could not read file \"{}\": {reason}", self.path())).with_hint(hint)
    }

    fn malformed(&self, line: u64, reason: &str, hint: &str) -> Error {
        Error::new(Code::BadFile, format!("could not read file \"{}\" at line {line}: {reason}", self.path()))
            .with_hint(hint)
    }

    fn too_long(&self, line: u64) -> Error {
        let row = if self.job.format == FileFormat::Json { "the row at " } else { "" };
        Error::new(
            Code::Limit,
            format!("{row}line {line} of file \"{}\" is longer than {} bytes", self.path(), self.max_record_bytes),
        )
        .with_detail("A row may take a quarter of one thread's share of schema_profile.memory_limit.")
        .with_hint(match self.job.format {
            FileFormat::Json => {
                "An object is one row, even if it only wraps an array: jq .data takes the array out. If the row is \
                 right, raise the setting or use fewer threads."
            }
            FileFormat::Ndjson => {
                "For an array, use the format \"json\". If the row is right, raise the setting or use fewer threads."
            }
            _ => "Look for a quote that is never closed. If the row is right, raise the setting or use fewer threads.",
        })
    }
}

/// What a first pass over a file finds.
#[derive(Default)]
pub(crate) struct Survey {
    /// The source decides their types, and the lengths follow.
    pub columns: Vec<(String, Evidence)>,
    pub rows: u64,
    pub compression: &'static str,
    pub warnings: Vec<Error>,
    /// What only the format knows of it.
    pub text: Option<TextLayout>,
}

impl Survey {
    pub fn record(self, input: &Input, stats: &SharedStats) -> Result<()> {
        let Input { job, file, .. } = *input;
        // Beside other files, or in a sync, whose profile has the columns, an empty one just adds no rows.
        if self.columns.is_empty() && job.listing.files.len() == 1 && job.options.syncing.is_none() {
            let hint = match job.format {
                FileFormat::Ndjson | FileFormat::Json => {
                    "It has no object with a key. Check that the export has finished."
                }
                _ => "Check that the export has finished, and that option \"skip\" leaves some rows.",
            };
            return Err(Error::new(Code::BadFile, format!("file \"{}\" has no columns", input.path())).with_hint(hint));
        }
        let text = self.text.map(|text| {
            Box::new(TextLayout {
                compression: self.compression.to_owned(),
                encoding: job.encodings.name_of(file).filter(|name| name != encoding_rs::UTF_8.name()),
                has_rejects: job.notes_of(file).is_some_and(|notes| notes.rejects.count() > 0),
                spellings: self.columns.iter().map(|(_, evidence)| evidence.spelling()).collect(),
                ..text
            })
        });
        let (columns, evidence) =
            self.columns.into_iter().map(|(name, evidence)| (LayoutColumn::undecided(name), Some(evidence))).unzip();
        let layout = Arc::new(Layout { columns, text, ..Layout::default() });
        let entered = stats.enter_with_evidence(file, &layout, self.rows, self.compression, evidence);
        entered.map_err(|fault| job.explain(fault, file, None))?;
        stats.warn(file, self.warnings);
        Ok(())
    }
}

struct Scan<'a> {
    job: &'a Job<'a>,
    shared_stats: &'a SharedStats,
    threads: usize,
}

impl Work for Scan<'_> {
    type Worker = ();
    type Opened = ();

    fn open(&self, (): &mut (), file: usize) -> Result<Option<((), usize)>> {
        let input = Input::new(self.job, file, self.threads);
        let is_csv = self.job.format == FileFormat::Csv;
        if let Some((layout, targets)) = self.shared_stats.retargeted(file).filter(|_| !is_csv) {
            return ndjson::measure(&input, &layout, &targets, self.shared_stats).map(|()| None);
        }
        let survey = if is_csv { csv::survey(&input)? } else { ndjson::survey(&input)? };
        survey.record(&input, self.shared_stats)?;
        Ok(None)
    }

    fn part(&self, (): &mut (), (): &(), _: usize) -> Result<()> {
        Ok(())
    }
}
