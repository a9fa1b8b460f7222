//! The errors for a worker that does not start, or does not finish.

use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV};
use schema_profile_core::error::{Code, Error, excerpt};
use schema_profile_core::protocol::{GREETING, StatusLog};

const INSTALL: &str = "Install schema_profile again: its package, its tarball and \"make install\" each put the worker beside the library.";

pub fn not_started(program: &Path, cause: &io::Error) -> Error {
    let message = Error::io("start worker", program.display(), cause).message.clone();
    match cause.raw_os_error() {
        Some(libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE) => {
            Error::new(Code::Limit, message).with_hint("The server is short of processes, open files or memory.")
        }
        _ => Error::new(Code::NotReady, message).with_hint(INSTALL),
    }
}

pub fn other_release(program: &Path, greeting: &str, log: &StatusLog) -> Error {
    let said = if greeting.is_empty() { log.printed() } else { greeting.trim().to_owned() };
    Error::new(Code::NotReady, format!("worker \"{}\" is not of the same release as the library", program.display()))
        .with_detail(format!("The library needs \"{}\", and the worker says \"{said}\".", GREETING.trim()))
        .with_hint(format!(
            "After an upgrade, reconnect, or restart a server that preloads the library. Otherwise: {INSTALL}"
        ))
}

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
        _ if !has_died => (Code::Internal, "the worker's reply is invalid", INSTALL),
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
