//! The `schema-profile` command: the SQL functions' workflow, on profiles that are kept in memory and in files.

mod arguments;
mod child;
mod commands;
mod input;
mod messages;
mod output;
mod profile_file;
mod remote;
mod session;
mod worker;

use std::process::ExitCode;

use clap::Parser;
use schema_profile_core::error::{Code, Error};
use schema_profile_reader::runtime::STACK_BYTES;

use arguments::Arguments;

const REFUSED: u8 = 1;
/// clap exits with the same status for a wrong argument.
const FAILED: u8 = 2;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == "worker") {
        worker::run();
    }
    let arguments = Arguments::parse();
    messages::report_panics();
    let work = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        let answer = commands::run(arguments)?;
        output::print(&answer.text).map(|()| answer.refusal)
    });
    match work.map(|thread| thread.join()) {
        Ok(Ok(Ok(None))) => return ExitCode::SUCCESS,
        Ok(Ok(Ok(Some(refusal)))) => {
            messages::tell("refused", &refusal);
            return ExitCode::from(REFUSED);
        }
        Ok(Ok(Err(error))) => messages::tell("error", &error),
        Ok(Err(_reported_panic)) => {}
        Err(cause) => messages::tell("error", &Error::new(Code::Limit, format!("could not start a thread: {cause}"))),
    }
    ExitCode::from(FAILED)
}
