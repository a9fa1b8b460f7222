//! Reading files into a declared schema. Rows come out in the binary format of PostgreSQL's COPY, so that the
//! backend has next to nothing left to do, and every value has been checked against its column.

mod arrays;
mod convert;
mod nul;
mod numeric;
mod parse;
mod wire;
mod writer;

use super::{FileFormat, Host, Job, MeasureOptions, parquet, text};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::source::PartitionPath;
pub(crate) use convert::Cell;
use convert::Converter;
pub use nul::Nul;
pub(crate) use parse::Doubt;
pub use wire::Wire;
pub(crate) use writer::RowWriter;

/// A declared column.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// Its name in the files.
    pub name: String,
    pub wire: Wire,
    /// For messages.
    pub type_name: String,
}

/// Consecutive rows of one file.
pub struct Batch {
    pub bytes: Vec<u8>,
    pub rows: u64,
    pub file: String,
    /// From 1.
    pub first_row: u64,
}

/// What becomes of a column that the files have and the declaration lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Undeclared {
    Ignore,
    Warn,
    Refuse,
}

pub struct Reading<'a> {
    pub source: &'a str,
    pub format: FileFormat,
    pub options: &'a MeasureOptions,
    pub wanted: &'a [Wanted],
    pub undeclared: Undeclared,
}

/// Hands each batch to `emit`, in the order of the files, and gives the warnings.
pub fn read_files(
    reading: &Reading,
    host: &Host,
    control: &Control,
    emit: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<Vec<Error>> {
    let listing = reading.format.list(reading.source, reading.options, host, control)?;
    let job = Job { format: reading.format, listing: &listing, options: reading.options, host, control };
    control.expect(listing.files.len(), listing.files.iter().map(|file| file.size).sum());
    let mut writer = RowWriter::new(reading, control, host.memory_limit, emit);
    let mut told = parquet::Told::default();
    for (index, file) in listing.files.iter().enumerate() {
        let partitions = match &reading.options.profile_partitions {
            _ if !reading.options.partitions => PartitionPath { path: String::new(), unknown: Vec::new() },
            Some(partitions) => partitions.locate(file),
            None => PartitionPath { path: file.relative_path().to_owned(), unknown: Vec::new() },
        };
        writer.begin_file(&file.path, partitions);
        match reading.format {
            FileFormat::Parquet => parquet::read(&job, index, &mut writer, &mut told)?,
            FileFormat::Csv => text::read::csv(&job, index, &mut writer)?,
            FileFormat::Ndjson => text::read::ndjson(&job, index, &mut writer)?,
        }
        writer.flush()?;
    }
    Ok([listing.warnings.clone(), writer.warnings].concat())
}

/// Converts one value, given as text, as reading a file would; but no digit may be lost. `Err` has the reason.
pub fn convert_text(text: &str, wire: &Wire) -> std::result::Result<Vec<u8>, String> {
    let (mut bytes, control) = (Vec::new(), &Control::default());
    let mut converter =
        Converter { out: &mut bytes, control, has_cut_digits: false, settle: &mut |doubt| doubt.usual_style(None) };
    converter.write(Cell::Written(text), wire).map_err(|misfit| misfit.reason)?;
    if converter.has_cut_digits { Err("it has digits below a microsecond".to_owned()) } else { Ok(bytes) }
}
