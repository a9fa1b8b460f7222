//! The file formats: a module each, behind one trait.

mod avro;
pub(crate) mod lake;
mod orc;
pub(crate) mod parquet;
pub(crate) mod recognize;
pub(crate) mod text;
pub(crate) mod tree;
mod xlsx;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use schema_profile_core::error::{Error, Result};
use schema_profile_core::fault::Outcome;
use schema_profile_core::source::{self, FileFormat};
use schema_profile_core::stats::{Layout, SharedStats};

use crate::batch::Batch;
use crate::measure::{Job, general};

pub(crate) fn of(format: FileFormat) -> &'static dyn Format {
    match format {
        FileFormat::Parquet => &parquet::Parquet,
        FileFormat::Csv => &text::Csv,
        FileFormat::Ndjson | FileFormat::Json => &text::Ndjson,

        FileFormat::Avro => &avro::Avro,
        FileFormat::Orc => &orc::Orc,

        FileFormat::Xlsx => &xlsx::Xlsx,

        FileFormat::Delta | FileFormat::Iceberg => &lake::Lake,
        FileFormat::Auto => unreachable!("a listing has the format that was found"),
    }
}

/// `file` and `files` are positions in the job's listing.
pub(crate) trait Format {
    /// Decides what holds for all files, before the rows of any are read.
    fn prepare(&self, _: &Job) -> Result<()> {
        Ok(())
    }

    /// Shows the file's header to `sink`, and then gives it the rows in order, in batches of bounded size.
    fn read(&self, job: &Job, file: usize, sink: &mut dyn Sink) -> Outcome<()>;

    /// Opens a file for several threads to measure, in a format that allows it.
    fn split<'a>(&self, _: &'a Job<'a>, _file: usize) -> Outcome<Option<Box<dyn Parts + 'a>>> {
        Ok(None)
    }

    /// A format overrides this where it has a faster way, or where its types come from its values.
    fn measure(&self, job: &Job, files: &[usize], stats: &SharedStats) -> Result<()> {
        general::measure_files(job, files, stats)
    }
}

/// An open file whose parts together hold each value once, in no order.
pub(crate) trait Parts: Send + Sync {
    fn header(&self) -> Header;

    fn count(&self) -> usize;

    /// The columns that a part is for. Other parts have the same rows for the rest.
    fn columns(&self, _part: usize) -> Range<usize> {
        0..usize::MAX
    }

    /// Where the file tells without its rows: how many values a column has, and some that reach as far in its type.
    fn extremes(&self, _column: usize) -> Option<(u64, ArrayRef)> {
        None
    }

    /// As `Format::read`, for the rows of one part.
    fn read(&self, part: usize, sink: &mut dyn Sink) -> Outcome<()>;
}

/// What takes a file's rows: the writer of COPY data, or the general measurer.
pub(crate) trait Sink {
    /// Says what the batches are to hold: for each of their columns, a position in the layout.
    /// Where it is `None`, the column is all null.
    fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>>;

    fn take(&mut self, batch: Batch) -> Outcome<()>;

    /// How many more rows it takes. After the last, `take` fails.
    fn rows_left(&self) -> u64 {
        u64::MAX
    }

    /// What the first of a job's rows settles for the others must not be settled by a draft.
    fn is_draft(&self) -> bool {
        false
    }

    /// A copy as it is now, to take later rows of the file on another thread.
    fn draft<'s>(&self) -> Option<Box<dyn Draft + 's>>
    where
        Self: 's,
    {
        None
    }

    /// Takes what a draft has made of the next rows. False if it must be given the rows themselves.
    fn adopt(&mut self, _drafted: Vec<source::Batch>) -> Result<bool> {
        Ok(false)
    }
}

/// A sink that does not know which rows come before its own, and so can give no error or warning that counts.
pub(crate) trait Draft: Sink + Send + Sync {
    /// What it has made since the last call. `None` if there was something to warn of.
    fn finish(&mut self) -> Option<Vec<source::Batch>>;
}

/// What a file says before its rows.
#[derive(Default)]
pub(crate) struct Header {
    pub layout: Arc<Layout>,
    /// With commas between them.
    pub codecs: String,
    pub warnings: Vec<Error>,
    /// The file does not name its columns, and the layout calls them `column1`, `column2` and so on.
    pub is_unnamed: bool,
    /// How many of the last columns have neither a name nor a value, so that nobody need declare them.
    pub unused: usize,
    /// Where the names may really be a row of data, the error to give if none of them is wanted.
    pub if_none_wanted: Option<Error>,
}
