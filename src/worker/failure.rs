//! The errors for a worker that does not start.

use std::io;
use std::path::Path;

use schema_profile_core::error::{Code, Error};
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
