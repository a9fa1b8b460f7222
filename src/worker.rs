//! The work on files, done off the backend's thread.

use schema_profile_core::error::{Result, Warned};
use schema_profile_core::source::{Batch, FileRequest, RowRequest};
use schema_profile_core::stats::{CachedFiles, Measurement};
use schema_profile_reader as reader;

use crate::pg::worker;

pub fn listing_digest(request: &FileRequest) -> Result<i64> {
    worker::run(|control| reader::listing_digest(request, control))
}

pub fn measure_files(request: &FileRequest, cached: &CachedFiles) -> Result<Warned<Measurement>> {
    worker::run(|control| reader::measure_files(request, cached, control))
}

/// `consume` takes the batches on this thread, until it is given `None`.
pub fn read_rows<T>(
    request: &RowRequest,
    consume: impl FnOnce(&mut dyn FnMut() -> Result<Option<Batch>>) -> Result<T>,
) -> Result<Warned<T>> {
    let (warnings, value) =
        worker::stream(|control, emit| reader::read_rows(request, control, emit), |batch| batch.bytes.len(), consume)?;
    Ok(Warned { value, warnings })
}
