//! Reading files into a declared schema. Rows come out in the binary format of PostgreSQL's COPY, so that the
//! backend has next to nothing left to do, and every value has been checked against its column.

mod columns;
mod direct;
mod rejects;
mod sinks;
mod writer;

use rejects::Rejected;
use schema_profile_core::control::Control;
use schema_profile_core::error::{Result, Warned};
use schema_profile_core::source::{Batch, Reading, Reject, RowRequest};
use schema_profile_core::stats::{CacheKeys, CachedFiles};
use sinks::Output;
use writer::RowWriter;

use crate::measure::Job;
use crate::runtime::pool::guarded;
use crate::table::{Listing, PartitionPath, locate};

/// Hands each batch to `emit`, in the order of the files, and gives the rows that were set aside.
pub fn read_rows(
    request: &RowRequest,
    known: &CachedFiles,
    control: &Control,
    emit: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<Warned<Vec<Reject>>> {
    let listing = Listing::new(&request.files, control)?;
    let keeps_rejects = request.files.options.text.max_rejects > 0;
    let job = Job { keeps_rejects, ..Job::new(&request.files, &listing, control) };
    job.recall_starts(known, &CacheKeys::new(&request.files, job.format))?;
    crate::format::of(job.format).prepare(&job)?;
    let (chosen, mut rejected) = (request.files.chosen(listing.files.len()), Rejected::default());
    control.expect(chosen.len(), chosen.iter().map(|file| listing.files[*file].size).sum());
    let mut output = Output { writer: RowWriter::new(request, control), emit };
    for (turn, &index) in chosen.iter().enumerate() {
        if output.writer.rows_left == 0 {
            break;
        } else if job.options.limit.is_none() {
            listing.look_ahead(&chosen, turn);
        }
        let file = &listing.files[index];
        let partitions = match &job.options.profile_partitions {
            _ if !job.options.partitions || listing.snapshot.is_some() => {
                PartitionPath { path: String::new(), unknown: Vec::new() }
            }
            Some(partitions) => locate(partitions, file),
            None => PartitionPath { path: file.relative_path().to_owned(), unknown: Vec::new() },
        };
        output.writer.begin_file(file, partitions);
        output.writer.rejects_left = rejected.room(&job);
        let read = guarded(&job, index, || job.read(index, &mut output));
        // Past the limit nothing is an error.
        if output.writer.rows_left > 0 {
            read?;
        }
        output.writer.flush(output.emit)?;
        rejected.add(&job, index, std::mem::take(&mut output.writer.misfits))?;
    }
    let (encoding, other_encoding) = job.encodings.decide(&job);
    let guessed = Reading { encoding: encoding.filter(|_| job.encodings.is_guessed(&job)), ..Reading::default() };
    let warnings = listing.warnings.iter().cloned().chain(output.writer.columns.warnings);
    let warnings = warnings.chain(job.noted(true)?).chain(rejected.warnings()).chain(other_encoding);
    Ok(Warned { warnings: warnings.chain(guessed.notice()).collect(), value: rejected.rejects })
}
