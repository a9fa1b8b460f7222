//! The shared memory of one task. It carries the request to the background worker, where no SQL can change it, and
//! shows progress that the task's transaction could not. It ends with the worker, so a task without it is not running.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU8, AtomicU32, AtomicU64};

use pgrx::pg_sys::{self, Oid};

/// Tells these segments from all others. It changes with the layout of `Header`.
const MAGIC: u64 = u64::from_be_bytes(*b"sp_task1");
const PROGRESS_BYTES: usize = 256;

#[derive(Clone, Copy)]
pub enum Phase {
    Starting,
    Queued,
    Running,
    /// Too late for a cancel.
    Ending,
    CancelledInQueue,
    CancelledInRun,
}

/// The request follows it. What is not atomic is written before any other process knows the segment.
#[repr(C)]
pub struct Header {
    magic: AtomicU64,
    pub database: Oid,
    /// The role that the caller logged in as. `role` may be one that cannot log in.
    pub login: Oid,
    pub role: Oid,
    /// The caller's transaction, or its savepoint's.
    pub transaction: pg_sys::TransactionId,
    request_bytes: usize,
    pub task_id: AtomicI64,
    pub process: AtomicI32,
    phase: AtomicU8,
    /// Odd while the progress is being written.
    writes: AtomicU32,
    progress: [AtomicU8; PROGRESS_BYTES],
}

pub struct TaskMemory {
    segment: *mut pg_sys::dsm_segment,
    detaches: bool,
}

impl TaskMemory {
    /// For a task of the current role and transaction.
    pub fn create(request: &[u8]) -> Self {
        // SAFETY: the segment is aligned, and has room for the header and the request. A failure raises an error.
        unsafe {
            let segment = pg_sys::dsm_create(size_of::<Header>() + request.len(), 0);
            let header = pg_sys::dsm_segment_address(segment).cast::<Header>();
            header.write(Header {
                magic: MAGIC.into(),
                database: pg_sys::MyDatabaseId,
                login: pg_sys::GetAuthenticatedUserId(),
                role: pg_sys::GetUserId(),
                transaction: pg_sys::GetCurrentTransactionId(),
                request_bytes: request.len(),
                task_id: 0.into(),
                process: 0.into(),
                phase: (Phase::Starting as u8).into(),
                writes: 0.into(),
                progress: [const { AtomicU8::new(0) }; PROGRESS_BYTES],
            });
            header.add(1).cast::<u8>().copy_from_nonoverlapping(request.as_ptr(), request.len());
            Self { segment, detaches: true }
        }
    }

    /// `handle` may be any number. Outside a transaction, the memory stays mapped until it is dropped.
    pub(super) fn attach(handle: u32) -> Option<Self> {
        // SAFETY: a segment is only taken for a task's after its size and its first bytes are checked.
        unsafe {
            let mapped = pg_sys::dsm_find_mapping(handle);
            let segment = if mapped.is_null() { pg_sys::dsm_attach(handle) } else { mapped };
            let memory = (!segment.is_null()).then(|| Self { segment, detaches: mapped.is_null() })?;
            let is_a_task = pg_sys::dsm_segment_map_length(segment) >= size_of::<Header>()
                && (*pg_sys::dsm_segment_address(segment).cast::<AtomicU64>()).load(SeqCst) == MAGIC;
            is_a_task.then_some(memory)
        }
    }

    /// The memory of a live task of this database. Both numbers come from a row that users can edit.
    pub fn find(handle: i64, task_id: i64) -> Option<Self> {
        // SAFETY: set once, when the backend starts.
        let database = unsafe { pg_sys::MyDatabaseId };
        Self::attach(handle.try_into().ok()?)
            .filter(|memory| memory.database == database && memory.task_id.load(SeqCst) == task_id)
    }

    pub fn handle(&self) -> u32 {
        // SAFETY: the segment is attached.
        unsafe { pg_sys::dsm_segment_handle(self.segment) }
    }

    pub fn request(&self) -> &[u8] {
        // SAFETY: `create` wrote this many bytes after the header, and nothing changes them.
        unsafe {
            let header = pg_sys::dsm_segment_address(self.segment).cast::<Header>();
            std::slice::from_raw_parts(header.add(1).cast(), self.request_bytes)
        }
    }
}

impl std::ops::Deref for TaskMemory {
    type Target = Header;

    fn deref(&self) -> &Header {
        // SAFETY: the segment is attached, and begins with a header.
        unsafe { &*pg_sys::dsm_segment_address(self.segment).cast() }
    }
}

impl Drop for TaskMemory {
    fn drop(&mut self) {
        // After an error, the abort detaches it.
        if self.detaches && !std::thread::panicking() {
            // SAFETY: this value attached the segment, and no reference into it is left.
            unsafe { pg_sys::dsm_detach(self.segment) };
        }
    }
}

impl Header {
    pub fn id(&self) -> i64 {
        self.task_id.load(SeqCst)
    }

    pub fn is(&self, phase: Phase) -> bool {
        self.phase.load(SeqCst) == phase as u8
    }

    /// Whether it was in phase `from`. So of a cancel and a commit, only one wins.
    pub fn advance(&self, from: Phase, to: Phase) -> bool {
        self.phase.compare_exchange(from as u8, to as u8, SeqCst, SeqCst).is_ok()
    }

    pub fn belongs_to_current_role(&self) -> bool {
        // SAFETY: a cache look-up by id.
        unsafe { pg_sys::has_privs_of_role(pg_sys::GetUserId(), self.role) }
    }

    /// Whether the task will now end as cancelled.
    pub fn cancel(&self) -> bool {
        if self.advance(Phase::Queued, Phase::CancelledInQueue) || self.is(Phase::CancelledInQueue) {
            return true;
        }
        self.advance(Phase::Running, Phase::CancelledInRun);
        let is_cancelled = self.is(Phase::CancelledInRun);
        if is_cancelled {
            // SAFETY: the worker wrote its id before it left `Starting`. This is what `pg_cancel_backend` sends.
            unsafe { libc::kill(self.process.load(SeqCst), libc::SIGINT) };
        }
        is_cancelled
    }

    /// Only the worker writes. With nothing to say, the last text stays.
    pub fn set_progress(&self, text: &str) {
        if text.is_empty() {
            return;
        }
        let bytes = text[..text.floor_char_boundary(PROGRESS_BYTES)].bytes().chain(std::iter::repeat(0));
        self.writes.fetch_add(1, SeqCst);
        self.progress.iter().zip(bytes).for_each(|(place, byte)| place.store(byte, SeqCst));
        self.writes.fetch_add(1, SeqCst);
    }

    pub fn progress(&self) -> Option<String> {
        loop {
            let before = self.writes.load(SeqCst);
            let bytes: Vec<_> = self.progress.iter().map(|it| it.load(SeqCst)).take_while(|byte| *byte != 0).collect();
            if before.is_multiple_of(2) && self.writes.load(SeqCst) == before {
                return String::from_utf8(bytes).ok().filter(|text| !text.is_empty());
            }
            pgrx::check_for_interrupts!();
            std::thread::yield_now();
        }
    }
}
