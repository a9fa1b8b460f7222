//! Runs long work off the backend's thread, which stays free to notice a cancel and to report progress.

use std::mem::MaybeUninit;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use pgrx::pg_sys;
use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_reader::runtime::STACK_BYTES;

use super::report::notice;

const POLL: Duration = Duration::from_millis(20);
const PROGRESS_EVERY: Duration = Duration::from_secs(5);

/// The places for items that wait for the backend. More would only take memory.
const QUEUE_LENGTH: usize = 4;
/// An item takes one more place for each time that it is this large.
const PLACE_BYTES: usize = 512 << 10;

/// `work` must not call PostgreSQL. It has ended, with all its threads, by the time this returns or raises.
pub fn run<T: Send>(work: impl FnOnce(&Control) -> Result<T> + Send) -> Result<T> {
    stream(|control, _: &mut dyn FnMut(()) -> Result<()>| work(control), |()| 0, |next| next())
        .map(|(result, _)| result)
}

/// The same for work that emits items as it goes. `consume` takes them on this thread, until it is given `None`.
pub fn stream<I: Send, T: Send, U>(
    work: impl FnOnce(&Control, &mut dyn FnMut(I) -> Result<()>) -> Result<T> + Send,
    bytes: fn(&I) -> usize,
    consume: impl FnOnce(&mut dyn FnMut() -> Result<Option<I>>) -> Result<U>,
) -> Result<(T, U)> {
    let control = &Control::default();
    let outcome = std::thread::scope(|scope| {
        let _stop = StopOnExit(control);
        let (sender, receiver) = mpsc::sync_channel(QUEUE_LENGTH);
        let work = move || {
            work(control, &mut |item| {
                // After an item that overfills the queue, the work waits until the backend is done with it.
                let further_places = (bytes(&item) / PLACE_BYTES).min(QUEUE_LENGTH + 1);
                let mut places = std::iter::once(Some(item)).chain((0..further_places).map(|_| None));
                places
                    .try_for_each(|place| sender.send(place))
                    .map_err(|_| Error::new(Code::Cancelled, "canceling statement"))
            })
        };
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let mut thread = Some(without_signals(|| builder.spawn_scoped(scope, work)).map_err(|cause| {
            Error::new(Code::Limit, format!("could not start a worker thread: {cause}"))
                .with_hint("The server is short of processes or memory.")
        })?);
        let (mut progress, mut result) = (Progress::default(), None);
        let failed = || Error::new(Code::Internal, "a worker thread failed");
        let consumed = consume(&mut || loop {
            // Termination exits without unwinding, so the threads have to be gone first.
            if is_terminating() {
                control.stop();
            } else {
                pgrx::check_for_interrupts!();
                progress.tell(|| control.progress());
            }
            match receiver.recv_timeout(POLL) {
                Ok(Some(item)) => return Ok(Some(item)),
                Ok(None) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    if let Some(thread) = thread.take() {
                        result = Some(thread.join().map_err(|_| failed())??);
                    }
                    return Ok(None);
                }
            }
        })?;
        Ok((result.ok_or_else(failed)?, consumed))
    });
    pgrx::check_for_interrupts!();
    outcome
}

/// Raises the error of a cancel or a timeout. Only for the backend's thread.
pub fn check_for_cancel() {
    pgrx::check_for_interrupts!();
}

/// A NOTICE every five seconds.
pub struct Progress(Instant);

impl Default for Progress {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Progress {
    pub fn tell(&mut self, message: impl FnOnce() -> String) {
        if self.0.elapsed() >= PROGRESS_EVERY {
            notice(message());
            self.0 = Instant::now();
        }
    }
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
