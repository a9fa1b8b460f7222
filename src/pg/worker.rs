//! Runs long work off the backend's thread, which stays free to notice a cancel and to report progress.

use std::mem::MaybeUninit;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use pgrx::pg_sys;
use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::measure::STACK_BYTES;

use super::report::notice;

const POLL: Duration = Duration::from_millis(20);
const PROGRESS_EVERY: Duration = Duration::from_secs(5);

/// `work` must not call PostgreSQL. It has ended, with all its threads, by the time this returns or raises.
pub fn run<T: Send>(work: impl FnOnce(&Control) -> Result<T> + Send) -> Result<T> {
    let control = &Control::default();
    let outcome = std::thread::scope(|scope| {
        let _stop = StopOnExit(control);
        let (sender, receiver) = mpsc::channel();
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = without_signals(|| builder.spawn_scoped(scope, move || drop(sender.send(work(control)))))
            .map_err(|cause| {
                Error::new(Code::Limit, format!("could not start a worker thread: {cause}"))
                    .with_hint("The server is short of processes or memory.")
            })?;
        let mut reported = Instant::now();
        let outcome = loop {
            match receiver.recv_timeout(POLL) {
                Ok(outcome) => break outcome,
                Err(RecvTimeoutError::Disconnected) => break Err(Error::new(Code::Internal, "a worker thread failed")),
                // Termination exits without unwinding, so the threads have to be gone first.
                Err(RecvTimeoutError::Timeout) if is_terminating() => control.stop(),
                Err(RecvTimeoutError::Timeout) => {
                    pgrx::check_for_interrupts!();
                    if reported.elapsed() >= PROGRESS_EVERY {
                        notice(control.progress());
                        reported = Instant::now();
                    }
                }
            }
        };
        drop(thread.join());
        outcome
    });
    pgrx::check_for_interrupts!();
    outcome
}

/// A cancel unwinds through the scope, which waits for its threads.
struct StopOnExit<'a>(&'a Control);

impl Drop for StopOnExit<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

fn is_terminating() -> bool {
    // SAFETY: a flag that a signal handler sets on this thread.
    unsafe { (&raw const pg_sys::ProcDiePending).read_volatile() != 0 }
}

/// Threads inherit the mask, so PostgreSQL's signal handlers only ever run on the backend's own.
fn without_signals<T>(spawn: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        let spawned = spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut());
        spawned
    }
}
