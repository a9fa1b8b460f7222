//! Reading files into a declared schema. Rows come out in the binary format of PostgreSQL's COPY, so that the
//! backend has next to nothing left to do, and every value has been checked against its column.

mod columns;
mod direct;
mod sinks;
mod writer;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Error, Result};
use schema_profile_core::source::{Batch, Reading, RowRequest};
use sinks::Output;
use writer::RowWriter;

use crate::measure::Job;
use crate::runtime::pool::guarded;
use crate::table::{Listing, PartitionPath, locate};

/// Hands each batch to `emit`, in the order of the files, and gives the warnings.
pub fn read_rows(
    request: &RowRequest,
    control: &Control,
    emit: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<Vec<Error>> {
    let listing = Listing::new(&request.files, control)?;
    let job = Job::new(&request.files, &listing, control);
    crate::format::of(job.format).prepare(&job)?;
    control.expect(listing.files.len(), listing.files.iter().map(|file| file.size).sum());
    let mut output = Output { writer: RowWriter::new(request, control), emit };
    for (index, file) in listing.files.iter().enumerate() {
        if output.writer.rows_left == 0 {
            break;
        }
        let partitions = match &job.options.profile_partitions {
            _ if !job.options.partitions || listing.snapshot.is_some() => {
                PartitionPath { path: String::new(), unknown: Vec::new() }
            }
            Some(partitions) => locate(partitions, file),
            None => PartitionPath { path: file.relative_path().to_owned(), unknown: Vec::new() },
        };
        output.writer.begin_file(&file.path, partitions);
        let read = guarded(&job, index, || job.read(index, &mut output));
        // Past the limit nothing is an error.
        if output.writer.rows_left > 0 {
            read?;
        }
        output.writer.flush(output.emit)?;
    }
    let (encoding, other_encoding) = job.encodings.decide(&job);
    let guessed = Reading { encoding: encoding.filter(|_| job.encodings.is_guessed(&job)), ..Reading::default() };
    let warnings = listing.warnings.iter().cloned().chain(output.writer.columns.warnings);
    Ok(warnings.chain(job.noted()?).chain(other_encoding).chain(guessed.notice()).collect())
}
