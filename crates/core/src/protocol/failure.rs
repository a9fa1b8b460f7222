//! The error for a worker that does not finish.

use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV};

use super::StatusLog;
use crate::error::{Code, Error, excerpt};

/// `cause` is what went wrong on the pipes, and `exit` how the worker ended.
pub fn lost(cause: &io::Error, exit: Option<ExitStatus>, log: &StatusLog, source: &str) -> Error {
    let (files, printed) = (Vec::from_iter(log.files()), log.printed());
    let subject = match files[..] {
        [] => format!("\"{}\"", excerpt(source)),
        _ => format!("file \"{}\"", files.join("\" or \"")),
    };
    let has_died = matches!(cause.kind(), ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe);
    let (code, reason, hint) = match exit.and_then(|exit| exit.signal()) {
        _ if cause.kind() == ErrorKind::OutOfMemory => {
            (Code::Limit, "out of memory", "The server is short of memory. Take fewer files at a time.")
        }
        _ if !has_died => (Code::Internal, "the worker's reply is invalid", "Install schema_profile again."),
        // Rust's words before it aborts, and the system's.
        _ if printed.contains("memory allocation of") || printed.contains("out of memory") => (
            Code::Limit,
            "the worker ran out of memory",
            "Raise schema_profile.memory_limit, unless the file is damaged and claims a size that it does not have.",
        ),
        Some(SIGABRT | SIGBUS | SIGFPE | SIGILL | SIGSEGV) if files.is_empty() => {
            (Code::Internal, "the worker crashed", "This is a bug in schema_profile.")
        }
        Some(SIGABRT | SIGBUS | SIGFPE | SIGILL | SIGSEGV) => (
            Code::BadFile,
            "the worker crashed",
            "The file is probably damaged. Write it again, or move it out of the source.",
        ),
        Some(SIGKILL) => (
            Code::Limit,
            "the worker was killed",
            "If the system ran out of memory, lower schema_profile.memory_limit. Then run the call again.",
        ),
        _ => (Code::Io, "the worker ended early", "Run the call again."),
    };
    let how = exit.filter(|_| has_died).map_or_else(|| cause.to_string(), |exit| exit.to_string());
    let printed = if printed.is_empty() { printed } else { format!(" It printed: {printed}") };
    Error::new(code, format!("could not read {subject}: {reason}"))
        .with_detail(format!("The worker process ended ({how}).{printed}"))
        .with_hint(hint)
}
