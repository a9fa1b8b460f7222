//! The work on files, which a child process does: whatever a file does to its reader, the backend goes on.

mod failure;

use std::io::{self, BufReader, BufWriter, ErrorKind, Write};

use schema_profile_core::error::{Error, Result, Warned};
use schema_profile_core::protocol::{self, Call, GREETING, Reply};
use schema_profile_core::source::{Batch, DataSet, FileRequest, RowRequest};
use schema_profile_core::stats::{CachedFiles, Measurement};

use crate::pg::worker::{Process, library_path};

const BUFFER_BYTES: usize = 64 << 10;

pub fn discover(root: FileRequest) -> Result<Vec<DataSet>> {
    let mut worker = Worker::start(Call::Discover(root), &CachedFiles::new())?;
    match worker.reply()? {
        Reply::Discovered(found) => Ok(found),
        _ => Err(worker.lost(ErrorKind::InvalidData.into())),
    }
}

pub fn listing_digest(request: &FileRequest) -> Result<i64> {
    let mut worker = Worker::start(Call::Digest(request.clone()), &CachedFiles::new())?;
    match worker.reply()? {
        Reply::Digest(digest) => Ok(digest),
        _ => Err(worker.lost(ErrorKind::InvalidData.into())),
    }
}

pub fn measure_files(request: &FileRequest, cached: &CachedFiles) -> Result<Warned<Measurement>> {
    let mut worker = Worker::start(Call::Measure(request.clone()), cached)?;
    match worker.reply()? {
        Reply::Measured(measured) => Ok(measured),
        _ => Err(worker.lost(ErrorKind::InvalidData.into())),
    }
}

/// `consume` takes the batches, until it is given `None`.
pub fn read_rows<T>(
    request: &RowRequest,
    consume: impl FnOnce(&mut dyn FnMut() -> Result<Option<Batch>>) -> Result<T>,
) -> Result<Warned<T>> {
    let mut worker = Some(Worker::start(Call::Rows(request.clone()), &CachedFiles::new())?);
    let mut warnings = Vec::new();
    let value = consume(&mut || {
        let Some(running) = &mut worker else { return Ok(None) };
        match running.reply()? {
            Reply::Batch(batch) => return Ok(Some(batch)),
            Reply::EndOfRows(told) => (warnings, worker) = (told, None),
            _ => return Err(running.lost(ErrorKind::InvalidData.into())),
        }
        Ok(None)
    })?;
    Ok(Warned { value, warnings })
}

struct Worker {
    process: BufReader<Process>,
    call: Call,
}

impl Worker {
    fn start(call: Call, cached: &CachedFiles) -> Result<Self> {
        let program = library_path().with_file_name("schema-profile");
        let process = Process::start(&program).map_err(|cause| failure::not_started(&program, &cause))?;
        let mut worker = Self { process: BufReader::with_capacity(BUFFER_BYTES, process), call };
        let greeting = protocol::read_greeting(&mut worker.process).map_err(|cause| worker.lost(cause))?;
        if greeting != GREETING {
            let process = worker.process.get_mut();
            return Err(match process.end() {
                Some(exit) if greeting.is_empty() && exit.code().is_none() => worker.lost(ErrorKind::BrokenPipe.into()),
                _ => failure::other_release(&program, &greeting, &process.log),
            });
        }
        let sent = {
            let mut input = BufWriter::with_capacity(BUFFER_BYTES, worker.process.get_mut());
            input.write_all(GREETING.as_bytes()).and_then(|()| protocol::write_call(&mut input, &worker.call, cached))
        };
        sent.map_err(|cause| worker.lost(cause))?;
        Ok(worker)
    }

    fn reply(&mut self) -> Result<Reply> {
        match protocol::read_reply(&mut self.process) {
            Ok(Reply::Failed(error)) => Err(error),
            Ok(reply) => Ok(reply),
            Err(cause) => Err(self.lost(cause)),
        }
    }

    fn lost(&mut self, cause: io::Error) -> Error {
        let process = self.process.get_mut();
        protocol::lost(&cause, process.end(), &process.log, &self.call.files().source)
    }
}
