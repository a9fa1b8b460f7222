//! Has a worker read the files, as the extension does, so that a file that crashes its reader is an ordinary error.

use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio};

use indicatif::{ProgressBar, ProgressStyle};
use schema_profile_core::error::{Error, Result, Warned};
use schema_profile_core::protocol::{self, Call, GREETING, Reply, StatusLog};
use schema_profile_core::source::{Batch, DataSet, FileRequest, Reject, RowRequest};
use schema_profile_core::stats::{CachedFiles, Measurement};

pub fn discover(root: FileRequest) -> Result<Vec<DataSet>> {
    ask(&Call::Discover(root), &CachedFiles::new(), Reply::discovered)
}

pub fn listing_digest(request: FileRequest) -> Result<i64> {
    ask(&Call::Digest(request), &CachedFiles::new(), Reply::digest)
}

pub fn digest_files(request: FileRequest) -> Result<Vec<String>> {
    ask(&Call::DigestFiles(request), &CachedFiles::new(), Reply::file_digests)
}

pub fn measure_files(request: FileRequest, cached: &CachedFiles) -> Result<Warned<Measurement>> {
    ask(&Call::Measure(request), cached, Reply::measured)
}

/// Gives the rows that were set aside.
pub fn read_rows(
    request: RowRequest,
    cached: &CachedFiles,
    take: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<Warned<Vec<Reject>>> {
    let end = |reply| if let Reply::EndOfRows(rejects) = reply { Some(rejects) } else { None };
    ask_with_batches(&Call::Rows(request), cached, take, end)
}

fn ask<T>(call: &Call, cached: &CachedFiles, expected: fn(Reply) -> Option<T>) -> Result<T> {
    ask_with_batches(call, cached, &mut |_| Ok(()), expected)
}

fn ask_with_batches<T>(
    call: &Call,
    cached: &CachedFiles,
    take: &mut dyn FnMut(Batch) -> Result<()>,
    expected: fn(Reply) -> Option<T>,
) -> Result<T> {
    let start = |program| {
        let mut command = Command::new(program);
        command.arg("worker").env_remove("RUST_BACKTRACE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    };
    let mut child =
        std::env::current_exe().and_then(start).map_err(|cause| Error::io("start", "schema-profile worker", &cause))?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((input, output), statuses) = pipes.expect("all three are piped");
    let watcher = std::thread::spawn(|| show_progress(statuses));
    let reply = exchange(input, output, call, cached, take);
    let (exit, log) = (child.wait().ok(), watcher.join().unwrap_or_default());
    let lost = |cause| protocol::lost(&cause, exit, &log, &call.files().source);
    match reply.map_err(lost)? {
        Reply::Failed(error) => Err(error),
        reply => expected(reply).ok_or_else(|| lost(ErrorKind::InvalidData.into())),
    }
}

/// Closes the pipes, which ends the worker.
fn exchange(
    input: ChildStdin,
    output: ChildStdout,
    call: &Call,
    cached: &CachedFiles,
    take: &mut dyn FnMut(Batch) -> Result<()>,
) -> io::Result<Reply> {
    let (mut input, mut output) = (BufWriter::new(input), BufReader::new(output));
    protocol::read_greeting(&mut output)?;
    input.write_all(GREETING.as_bytes())?;
    protocol::write_call(&mut input, call, cached)?;
    loop {
        match protocol::read_reply(&mut output)? {
            Reply::Batch(batch) => {
                if let Err(error) = take(batch) {
                    return Ok(Reply::Failed(error));
                }
            }
            last => return Ok(last),
        }
    }
}

/// Until the worker has gone. indicatif hides the bar where standard error is not a terminal.
fn show_progress(mut statuses: ChildStderr) -> StatusLog {
    let style = ProgressStyle::with_template("{bar:30} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(1).with_style(style);
    bar.set_message("listing files");
    let (mut log, mut buffer) = (StatusLog::default(), [0; 1 << 16]);
    while let Ok(length @ 1..) = statuses.read(&mut buffer) {
        log.push(&buffer[..length]);
        if !log.progress.is_empty() {
            let (done, total) = log.bytes;
            bar.set_length(total.max(1));
            bar.set_position(done);
            bar.set_message(log.progress.clone());
        }
    }
    bar.finish_and_clear();
    log
}
