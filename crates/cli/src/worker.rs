//! `schema-profile worker`: answers one call of the extension or the command, on standard input and output.

mod process;

use std::cell::RefCell;
use std::io::{self, BufReader, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;
use std::thread;

use schema_profile_core::control::Control;
use schema_profile_core::error::Result;
use schema_profile_core::protocol::{self, Call, FileSender, GREETING, Reply, Status};
use schema_profile_core::source::Host;
use schema_profile_core::stats::CachedFiles;
use schema_profile_reader as reader;
use schema_profile_reader::runtime::STACK_BYTES;

const BUFFER_BYTES: usize = 64 << 10;
/// For a source of the most files allowed, until it is known what its list takes.
const LISTING_BYTES: usize = 1 << 30;
/// For what no limit counts: codecs, connections, and the allocator's own waste.
const SPARE_BYTES: usize = 64 << 20;

pub fn run() -> ! {
    let (input, output) = process::isolate();
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, output);
    or_exit(output.write_all(GREETING.as_bytes()).and_then(|()| output.flush()));
    match or_exit(protocol::read_greeting(&mut input)).as_str() {
        GREETING => {}
        "" => process::exit(0),
        _ => fail("the worker serves only the extension of its own release"),
    }
    let (call, cached) = or_exit(protocol::read_call(&mut input));

    let room = room(&call.files().host);
    process::cap_memory(room + LISTING_BYTES);
    let listed = Once::new();
    let control = Control::telling(move |file| {
        listed.call_once(|| process::cap_memory(room));
        tell_file(file);
    });
    let work = || {
        let last = answer(&call, &cached, &control, &mut output).unwrap_or_else(Reply::Failed);
        or_exit(protocol::write_reply(&mut output, &last).and_then(|()| output.flush()));
        process::exit(0)
    };
    thread::scope(|scope| {
        let work = || catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| std::process::abort());
        or_exit(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped::<_, ()>(scope, work));
        // The caller says no more, so its pipe stirs only when it is gone.
        while !process::input_stirs_within(200) {
            let (done, total) = control.bytes();
            tell(&Status::Bytes(done, total));
            tell(&Status::Progress(control.progress()));
        }
        process::exit(0)
    })
}

fn answer(call: &Call, cached: &CachedFiles, control: &Control, output: &mut dyn Write) -> Result<Reply> {
    Ok(match call {
        Call::Discover(request) => Reply::Discovered(reader::discover(request, control)?),
        Call::Digest(request) => Reply::Digest(reader::listing_digest(request, control)?),
        Call::DigestFiles(request) => Reply::FileDigests(reader::digest_files(request, control)?),
        Call::Measure(request) => {
            let mut files = FileSender::default();
            let keep = &mut |record| or_exit(files.send(output, &record));
            Reply::Measured(reader::measure_files(request, cached, control, keep)?)
        }
        Call::Rows(request) => Reply::EndOfRows(reader::read_rows(request, cached, control, &mut |batch| {
            or_exit(protocol::write_reply(output, &Reply::Batch(batch)));
            Ok(())
        })?),
    })
}

/// `memory_limit` holds once for what is being decoded, and once for the figures that are kept.
fn room(host: &Host) -> usize {
    2 * host.memory_limit + host.max_threads * STACK_BYTES + SPARE_BYTES
}

/// Only when it changes: a wide file has thousands of parts, and each line wakes the caller.
fn tell_file(file: Option<&str>) {
    thread_local!(static TOLD: RefCell<Option<String>> = const { RefCell::new(None) });
    TOLD.with_borrow_mut(|told| {
        if told.as_deref() != file {
            *told = file.map(Into::into);
            tell(&Status::Reading(process::thread_number(), file.map(Into::into)));
        }
    });
}

fn tell(status: &Status) {
    // In one write, so that nothing else that is printed can split it.
    let mut line = Vec::with_capacity(256);
    or_exit(status.write(&mut line).and_then(|()| io::stderr().write_all(&line)));
}

/// A closed pipe is no failure: a postmaster that adopts an orphan would take any other status for a backend's crash.
fn or_exit<T>(result: io::Result<T>) -> T {
    result.unwrap_or_else(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe | io::ErrorKind::UnexpectedEof => process::exit(0),
        _ => fail(cause),
    })
}

fn fail(reason: impl std::fmt::Display) -> ! {
    drop(writeln!(io::stderr(), "{reason}"));
    process::exit(1)
}
