//! Stopping long work: a flag and a progress figure for worker threads, and cancel points for the caller's own.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Code, Error, Result};

thread_local! {
    static CANCEL_CHECK: Cell<Option<fn()>> = const { Cell::new(None) };
}

/// From now on, this thread calls `check` at each cancel point. It stops the work by unwinding.
pub fn check_cancels_with(check: fn()) {
    CANCEL_CHECK.set(Some(check));
}

/// For the loops over columns and files in diffs and rendering, which run on the caller's thread.
#[inline]
pub fn cancel_point() {
    if let Some(check) = CANCEL_CHECK.get() {
        check();
    }
}

type FileListener = Box<dyn Fn(Option<&str>) + Send + Sync>;

#[derive(Default)]
pub struct Control {
    on_file: Option<FileListener>,
    stopped: StopFlag,
    total_bytes: AtomicU64,
    done_bytes: AtomicU64,
    total_files: AtomicU64,
}

/// For what cannot borrow the `Control`.
#[derive(Clone, Debug, Default)]
pub struct StopFlag(Arc<AtomicBool>);

impl StopFlag {
    pub fn check(&self) -> Result<()> {
        if self.0.load(Relaxed) {
            return Err(Error::new(Code::Cancelled, "canceling statement"));
        }
        Ok(())
    }
}

impl Control {
    /// `on_file` is called by each thread that turns to a file, or to none.
    pub fn telling(on_file: impl Fn(Option<&str>) + Send + Sync + 'static) -> Self {
        Self { on_file: Some(Box::new(on_file)), ..Self::default() }
    }

    pub fn turn_to(&self, file: Option<&str>) {
        if let Some(on_file) = &self.on_file {
            on_file(file);
        }
    }

    pub fn stop(&self) {
        self.stopped.0.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<()> {
        self.stopped.check()
    }

    pub fn stop_flag(&self) -> StopFlag {
        self.stopped.clone()
    }

    pub fn expect(&self, files: usize, bytes: u64) {
        self.total_files.store(files as u64, Relaxed);
        self.total_bytes.store(bytes, Relaxed);
        self.done_bytes.store(0, Relaxed);
    }

    pub fn advance(&self, bytes: u64) {
        self.done_bytes.fetch_add(bytes, Relaxed);
    }

    /// The bytes that have been read, and those expected in all.
    pub fn bytes(&self) -> (u64, u64) {
        (self.done_bytes.load(Relaxed), self.total_bytes.load(Relaxed))
    }

    /// One line for a NOTICE.
    pub fn progress(&self) -> String {
        let (done, total) = self.bytes();
        match self.total_files.load(Relaxed) {
            0 => "listing files".to_owned(),
            files => format!(
                "read {}% of {} MB in {files} {}",
                (done as f64 * 100.0 / total.max(1) as f64).min(100.0) as u32,
                total.div_ceil(1 << 20),
                if files == 1 { "file" } else { "files" },
            ),
        }
    }
}

/// A panic while the lock was held has been reported by then.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
