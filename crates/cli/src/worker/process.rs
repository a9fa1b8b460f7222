//! The worker's own process: what it sheds of its parent, its limits, and its last words.
#![allow(unsafe_code, reason = "these system calls have no safe form in std")]

use std::cell::Cell;
use std::fs::{self, File};
use std::io::Cursor;
use std::os::fd::FromRawFd;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use libc::c_int;
use schema_profile_core::protocol::Status;

const CRASHES: [c_int; 5] = [libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGSEGV];

thread_local! {
    /// 0 until the thread turns to a file.
    static THREAD_NUMBER: Cell<u32> = const { Cell::new(0) };
}

/// Drops the descriptors and signal settings that a backend passes on, and gives standard input and output.
/// It must be the first thing that the process does.
pub fn isolate() -> (File, File) {
    let names = fs::read_dir("/dev/fd").into_iter().flatten().flatten().map(|entry| entry.file_name());
    let inherited: Vec<c_int> = names.filter_map(|name| name.to_str()?.parse().ok()).filter(|fd| *fd > 2).collect();
    // SAFETY: nothing in this process owns a descriptor yet, and a zeroed `sigaction` is a valid one.
    let pipes = unsafe {
        for descriptor in inherited {
            libc::close(descriptor);
        }
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigemptyset(&mut action.sa_mask);
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        for signal in (1..32).filter(|signal| *signal != libc::SIGPIPE) {
            action.sa_sigaction =
                if CRASHES.contains(&signal) { on_crash as *const () as usize } else { libc::SIG_DFL };
            libc::sigaction(signal, &action, null_mut());
        }
        libc::sigprocmask(libc::SIG_SETMASK, &action.sa_mask, null_mut());
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        (File::from_raw_fd(0), File::from_raw_fd(1))
    };
    // Linux, when it runs out of memory, then kills this process rather than one of the server's.
    drop(fs::write("/proc/self/oom_score_adj", "1000"));
    pipes
}

/// Allows `room` more bytes, and as many again as are held now, for a result that repeats the list of files.
/// Only Linux enforces this limit.
pub fn cap_memory(room: usize) {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let held = status.split_once("VmData:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse::<u64>().ok());
    let Some(held_kb) = held else { return };
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls are given a whole `rlimit`.
    unsafe {
        libc::getrlimit(libc::RLIMIT_DATA, &mut limit);
        limit.rlim_cur = limit.rlim_max.min(2 * (held_kb << 10) + room as u64);
        libc::setrlimit(libc::RLIMIT_DATA, &limit);
    }
}

pub fn thread_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    if THREAD_NUMBER.get() == 0 {
        THREAD_NUMBER.set(NEXT.fetch_add(1, Relaxed));
    }
    THREAD_NUMBER.get()
}

/// Runs on the thread at fault, which tells its file from those that other threads have open. It allocates nothing.
extern "C" fn on_crash(signal: c_int) {
    let mut line = Cursor::new([0; 32]);
    drop(Status::Crashing(THREAD_NUMBER.get()).write(&mut line));
    // SAFETY: calls that a signal handler may make. The signal has its default action again.
    unsafe {
        libc::write(2, line.get_ref().as_ptr().cast(), line.position() as usize);
        // Linux hands a core to a collecting program whatever RLIMIT_CORE says.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::raise(signal);
    }
}

pub fn input_stirs_within(milliseconds: c_int) -> bool {
    // SAFETY: one whole `pollfd`.
    unsafe { libc::poll(&mut libc::pollfd { fd: 0, events: libc::POLLIN, revents: 0 }, 1, milliseconds) > 0 }
}

/// At once: exit handlers would run under the feet of the other threads.
pub fn exit(status: c_int) -> ! {
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(status) }
}
