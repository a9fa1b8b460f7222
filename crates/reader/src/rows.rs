//! Reading files into a declared schema. Rows come out in the binary format of PostgreSQL's COPY, so that the
//! backend has next to nothing left to do, and every value has been checked against its column.

mod writer;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Error, Result};
use schema_profile_core::source::{Batch, FileFormat, RowRequest};
pub(crate) use writer::RowWriter;

use crate::format::{parquet, text};
use crate::measure::Job;
use crate::table::{Listing, PartitionPath, locate};

/// Hands each batch to `emit`, in the order of the files, and gives the warnings.
pub fn read_rows(
    request: &RowRequest,
    control: &Control,
    emit: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<Vec<Error>> {
    let listing = Listing::new(&request.files, control)?;
    let job = Job::new(&request.files, &listing, control);
    control.expect(listing.files.len(), listing.files.iter().map(|file| file.size).sum());
    let mut writer = RowWriter::new(request, control, job.host.memory_limit, emit);
    let mut told = parquet::Told::default();
    for (index, file) in listing.files.iter().enumerate() {
        let partitions = match &job.options.profile_partitions {
            _ if !job.options.partitions => PartitionPath { path: String::new(), unknown: Vec::new() },
            Some(partitions) => locate(partitions, file),
            None => PartitionPath { path: file.relative_path().to_owned(), unknown: Vec::new() },
        };
        writer.begin_file(&file.path, partitions);
        match job.format {
            FileFormat::Parquet => parquet::read(&job, index, &mut writer, &mut told)?,
            FileFormat::Csv => text::read::csv(&job, index, &mut writer)?,
            FileFormat::Ndjson => text::read::ndjson(&job, index, &mut writer)?,
        }
        writer.flush()?;
    }
    Ok([listing.warnings.clone(), writer.warnings].concat())
}
