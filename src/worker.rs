//! The work on files, which a child process does: whatever a file does to its reader, the backend goes on.

mod failure;

use std::io::{self, BufReader, BufWriter, ErrorKind, Write};

use schema_profile_core::error::{Error, Result, Warned};
use schema_profile_core::protocol::{self, Call, GREETING, Reply};
use schema_profile_core::source::{Batch, DataSet, FileRequest, Reject, RowRequest};
use schema_profile_core::stats::{CachedFiles, Measurement};

use crate::pg::worker::{Process, library_path};

const BUFFER_BYTES: usize = 64 << 10;
/// All that the pipe holds. Each further read would wait for the worker, which is filling it again.
const ROW_BUFFER_BYTES: usize = 1 << 20;

pub fn discover(root: FileRequest) -> Result<Vec<DataSet>> {
    ask(Call::Discover(root), CachedFiles::new(), Reply::discovered)
}

pub fn listing_digest(request: &FileRequest) -> Result<i64> {
    ask(Call::Digest(request.clone()), CachedFiles::new(), Reply::digest)
}

pub fn digest_files(request: &FileRequest) -> Result<Vec<String>> {
    ask(Call::DigestFiles(request.clone()), CachedFiles::new(), Reply::file_digests)
}

pub fn measure_files(request: &FileRequest, cached: CachedFiles) -> Result<Warned<Measurement>> {
    ask(Call::Measure(request.clone()), cached, Reply::measured)
}

fn ask<T>(call: Call, cached: CachedFiles, expected: fn(Reply) -> Option<T>) -> Result<T> {
    let mut worker = Worker::start(call, &cached)?;
    // The reply needs its room.
    drop(cached);
    expected(worker.reply()?).ok_or_else(|| worker.lost(ErrorKind::InvalidData.into()))
}

/// `consume` takes the batches, until it is given `None`.
pub fn read_rows<T>(
    request: RowRequest,
    cached: &CachedFiles,
    consume: impl FnOnce(&mut dyn FnMut() -> Result<Option<Batch>>) -> Result<T>,
) -> Result<Warned<(T, Vec<Reject>)>> {
    let mut worker = Some(Worker::start(Call::Rows(request), cached)?);
    let mut end = Warned { value: Vec::new(), warnings: Vec::new() };
    let value = consume(&mut || {
        let Some(running) = &mut worker else { return Ok(None) };
        match running.reply()? {
            Reply::Batch(batch) => return Ok(Some(batch)),
            Reply::EndOfRows(told) => (end, worker) = (told, None),
            _ => return Err(running.lost(ErrorKind::InvalidData.into())),
        }
        Ok(None)
    })?;
    Ok(Warned { value: (value, end.value), warnings: end.warnings })
}

struct Worker {
    process: BufReader<Process>,
    call: Call,
}

impl Worker {
    fn start(call: Call, cached: &CachedFiles) -> Result<Self> {
        let program = library_path().with_file_name("schema-profile");
        let process = Process::start(&program).map_err(|cause| failure::not_started(&program, &cause))?;
        let capacity = if matches!(call, Call::Rows(_)) { ROW_BUFFER_BYTES } else { BUFFER_BYTES };
        let mut worker = Self { process: BufReader::with_capacity(capacity, process), call };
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
