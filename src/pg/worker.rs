//! The worker's process and its pipes. While it waits on them, the backend notices a cancel and reports progress.

use std::ffi::{CStr, OsStr, c_int};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use pgrx::pg_sys;
use schema_profile_core::control::lock;
use schema_profile_core::protocol::StatusLog;

use super::report::notice;

/// How often standard error is emptied.
const DRAIN_EVERY_MS: std::ffi::c_long = 20;
const PROGRESS_EVERY: Duration = Duration::from_secs(5);
const TASK_PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// The workers that have not been waited for. A trigger may start one while another runs.
static CHILDREN: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// It is killed and waited for when it is dropped, or when the backend exits.
pub struct Process {
    id: u32,
    exit: Option<ExitStatus>,
    input: ChildStdin,
    output: ChildStdout,
    errors: ChildStderr,
    pub log: StatusLog,
    progress: Progress,
}

impl Process {
    pub fn start(program: &Path) -> io::Result<Self> {
        static AT_EXIT: Once = Once::new();
        // SAFETY: the callback lives as long as the library, which is never unloaded.
        AT_EXIT.call_once(|| unsafe { pg_sys::on_proc_exit(Some(end_all), pg_sys::Datum::null()) });
        // In a group of its own, since a cancel signals the backend's whole group. With no `pre_exec`, nothing is forked.
        let mut child = Command::new(program)
            .arg("worker")
            .env_remove("RUST_BACKTRACE")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (id, pipes) = (child.id(), (child.stdin.take(), child.stdout.take(), child.stderr.take()));
        lock(&CHILDREN).push(child);
        let (Some(input), Some(output), Some(errors)) = pipes else { unreachable!("all three are piped") };
        for pipe in [input.as_raw_fd(), output.as_raw_fd(), errors.as_raw_fd()] {
            // SAFETY: the descriptors are open. A pipe that cannot grow is only slower.
            unsafe {
                libc::fcntl(pipe, libc::F_SETFL, libc::O_NONBLOCK);
                #[cfg(target_os = "linux")]
                libc::fcntl(pipe, libc::F_SETPIPE_SZ, if pipe == input.as_raw_fd() { 256 << 10 } else { 1 << 20 });
            }
        }
        Ok(Self { id, exit: None, input, output, errors, log: StatusLog::default(), progress: Progress::default() })
    }

    /// A worker that has died already keeps its own status.
    pub fn end(&mut self) -> Option<ExitStatus> {
        let child = lock(&CHILDREN).extract_if(.., |child| child.id() == self.id).next();
        self.exit = self.exit.or(child.and_then(kill_and_wait));
        self.drain();
        self.exit
    }

    fn drain(&mut self) {
        let mut bytes = [0; 16 << 10];
        while let Ok(length @ 1..) = self.errors.read(&mut bytes) {
            self.log.push(&bytes[..length]);
            if length < bytes.len() {
                break;
            }
        }
    }

    /// Repeats `attempt` until `pipe` is ready for it.
    fn when_ready(
        &mut self,
        pipe: RawFd,
        ready: u32,
        mut attempt: impl FnMut(&mut Self) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            // A `BufWriter` writes once more when a cancel unwinds through it.
            if std::thread::panicking() {
                return Err(ErrorKind::BrokenPipe.into());
            }
            pgrx::check_for_interrupts!();
            self.drain();
            self.progress.tell(|| self.log.progress.clone());
            match attempt(self) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                result => return result,
            }
            let events = (ready | pg_sys::WL_LATCH_SET | pg_sys::WL_TIMEOUT | pg_sys::WL_EXIT_ON_PM_DEATH) as c_int;
            // SAFETY: the backend's own latch, and an open descriptor.
            unsafe {
                pg_sys::WaitLatchOrSocket(pg_sys::MyLatch, events, pipe, DRAIN_EVERY_MS, pg_sys::PG_WAIT_EXTENSION);
                pg_sys::ResetLatch(pg_sys::MyLatch);
            }
        }
    }
}

impl Read for Process {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.when_ready(self.output.as_raw_fd(), pg_sys::WL_SOCKET_READABLE, |process| process.output.read(into))
    }
}

impl Write for Process {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.when_ready(self.input.as_raw_fd(), pg_sys::WL_SOCKET_WRITEABLE, |process| process.input.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn kill_and_wait(mut child: Child) -> Option<ExitStatus> {
    drop(child.kill());
    child.wait().ok()
}

/// Termination exits without unwinding.
extern "C-unwind" fn end_all(_code: c_int, _argument: pg_sys::Datum) {
    for child in lock(&CHILDREN).drain(..) {
        kill_and_wait(child);
    }
}

/// Where this library was loaded from, which need not be `$libdir`.
pub fn library_path() -> PathBuf {
    // SAFETY: the address is in this library, so `dladdr` fills in its name, which lasts while it is loaded.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        assert_ne!(libc::dladdr(library_path as *const _, &mut found), 0);
        OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()).into()
    }
}

/// Raises the error of a cancel or a timeout.
pub fn check_for_cancel() {
    pgrx::check_for_interrupts!();
}

/// A NOTICE every five seconds, or the `progress` of a background task.
pub struct Progress(Instant);

impl Default for Progress {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Progress {
    pub fn tell(&mut self, message: impl FnOnce() -> String) {
        let task = super::background::own_task();
        if self.0.elapsed() >= if task.is_some() { TASK_PROGRESS_EVERY } else { PROGRESS_EVERY } {
            match task {
                Some(task) => task.set_progress(&message()),
                None => notice(message()),
            }
            self.0 = Instant::now();
        }
    }
}
