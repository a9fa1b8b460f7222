//! Keeps the errors that PostgreSQL raises whole on their way through Rust.
//!
//! pgrx turns such an error into a panic that holds only its message, detail, hint and, if it is a known one, its code.
//! So an error context callback copies each error as it is raised, and the copy is thrown in place of pgrx's version.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::ManuallyDrop;
use std::panic::AssertUnwindSafe;

use pgrx::pg_sys::panic::CaughtError;
use pgrx::pg_sys::{self, ErrorContextCallback, ErrorData, MemoryContext};
use pgrx::{PgTryBuilder, pg_guard};

/// A handler in users' code may catch further errors before it raises the first again, which runs no callback.
const KEPT_ERRORS: usize = 16;
/// A message may quote a large value, so those before the newest are bounded by bytes too.
const KEPT_MESSAGE_BYTES: usize = 1 << 20;

/// An error with all its fields, in a memory context of its own. Its context ends where it was caught.
pub struct WholeError {
    data: *mut ErrorData,
    memory: MemoryContext,
}

impl Drop for WholeError {
    fn drop(&mut self) {
        // SAFETY: the context is this error's alone, and its parent is that of a caller.
        unsafe { pg_sys::MemoryContextDelete(self.memory) };
    }
}

struct Recorder {
    memory: MemoryContext,
    errors: RefCell<VecDeque<WholeError>>,
}

/// Runs `work`. If it fails, gives what pgrx caught, and the whole error if PostgreSQL raised it.
/// Nothing is rolled back, so the caller must raise an error in turn.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Box<(CaughtError, Option<WholeError>)>> {
    // SAFETY: the callback and its recorder are taken off the stack before they end, since no panic gets past here.
    let (outcome, recorder) = unsafe {
        let recorder = Recorder { memory: pg_sys::CurrentMemoryContext, errors: RefCell::default() };
        let previous = pg_sys::error_context_stack;
        let arg = (&raw const recorder).cast_mut().cast();
        let mut callback = ErrorContextCallback { previous, callback: Some(record), arg };
        pg_sys::error_context_stack = &raw mut callback;
        let outcome =
            PgTryBuilder::new(AssertUnwindSafe(|| Ok(work()))).catch_others(|caught| Err(Box::new(caught))).execute();
        pg_sys::error_context_stack = previous;
        (outcome, recorder)
    };
    outcome.map_err(|caught| {
        let is_it = |error: &WholeError| {
            matches!(&*caught, CaughtError::PostgresError(report)
                if String::from_utf8_lossy(error.message()) == report.message())
        };
        let whole = recorder.errors.into_inner().into_iter().rfind(is_it);
        Box::new((*caught, whole))
    })
}

#[pg_guard]
unsafe extern "C-unwind" fn record(recorder: *mut c_void) {
    // SAFETY: `catch` registered its recorder, and PostgreSQL is building a report, which must be copied out of its own memory.
    unsafe {
        let (recorder, outer) = (&*recorder.cast::<Recorder>(), pg_sys::CurrentMemoryContext);
        let memory =
            pg_sys::AllocSetContextCreateInternal(recorder.memory, c"schema_profile error".as_ptr(), 0, 1024, 8192);
        pg_sys::CurrentMemoryContext = memory;
        let report = WholeError { data: pg_sys::CopyErrorData(), memory };
        pg_sys::CurrentMemoryContext = outer;
        if (*report.data).elevel == pg_sys::PGERROR as i32 {
            let mut errors = recorder.errors.borrow_mut();
            while errors.len() == KEPT_ERRORS
                || errors.iter().map(|error| error.message().len()).sum::<usize>() > KEPT_MESSAGE_BYTES
            {
                errors.pop_front();
            }
            errors.push_back(report);
        }
    }
}

/// Texts are in the database's encoding.
impl WholeError {
    pub fn message(&self) -> &[u8] {
        // SAFETY: the field lives as long as the error.
        unsafe { bytes((*self.data).message) }
    }

    pub fn code(&self) -> i32 {
        // SAFETY: the data lives as long as the error.
        unsafe { (*self.data).sqlerrcode }
    }

    pub fn detail(&self) -> &[u8] {
        // SAFETY: the field lives as long as the error.
        unsafe { bytes((*self.data).detail) }
    }

    pub fn hint(&self) -> &[u8] {
        // SAFETY: the field lives as long as the error.
        unsafe { bytes((*self.data).hint) }
    }

    pub fn context(&self) -> &[u8] {
        // SAFETY: the field lives as long as the error.
        unsafe { bytes((*self.data).context) }
    }

    pub fn set_message(&mut self, text: Vec<u8>) {
        // SAFETY: the copy lives as long as the error.
        unsafe { (*self.data).message = self.copy(text) };
    }

    pub fn set_context(&mut self, text: Vec<u8>) {
        // SAFETY: the copy lives as long as the error.
        unsafe { (*self.data).context = self.copy(text) };
    }

    pub fn or_hint(&mut self, hint: &str) {
        // SAFETY: the copy lives as long as the error.
        unsafe {
            if (*self.data).hint.is_null() {
                (*self.data).hint = self.copy(hint.into());
            }
        }
    }

    fn copy(&self, text: Vec<u8>) -> *mut c_char {
        let text = CString::new(text).unwrap_or_default();
        // SAFETY: the context exists, and the string ends in NUL.
        unsafe { pg_sys::MemoryContextStrdup(self.memory, text.as_ptr()) }
    }

    /// PostgreSQL goes on pointing into the error, so its memory is left to the abort.
    fn leak(self) -> *mut ErrorData {
        ManuallyDrop::new(self).data
    }

    /// Raises it again, for an outer `catch`.
    pub fn raise(self) -> ! {
        // SAFETY: it is a copy of a report at level ERROR.
        unsafe { pg_sys::ThrowErrorData(self.leak()) };
        unreachable!("raising an error does not return")
    }

    /// Raises it out of a function that PostgreSQL called. The function's guard reports `caught` once every Rust frame
    /// has unwound, and the callback that is left here puts this error in its place.
    pub fn hand_back(self, caught: CaughtError) -> ! {
        // SAFETY: the entry lives until the abort, and whoever catches the error resets the stack.
        unsafe {
            let entry = pg_sys::MemoryContextAlloc(self.memory, size_of::<ErrorContextCallback>()).cast();
            let previous = pg_sys::error_context_stack;
            std::ptr::write(entry, ErrorContextCallback { previous, callback: Some(replace), arg: self.leak().cast() });
            pg_sys::error_context_stack = entry;
        }
        caught.rethrow()
    }
}

/// Has no guard, and calls the function that has none: the error has to leave by PostgreSQL's own jump.
unsafe extern "C-unwind" fn replace(error: *mut c_void) {
    unsafe extern "C-unwind" {
        fn ThrowErrorData(error: *mut ErrorData);
    }
    // SAFETY: `hand_back` left this entry on top, and the frame holds nothing to drop.
    unsafe {
        pg_sys::error_context_stack = (*pg_sys::error_context_stack).previous;
        pg_sys::FlushErrorState();
        ThrowErrorData(error.cast());
    }
}

/// # Safety
/// `text` is null, or a string that lives for `'a`.
unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: as the caller promises.
    if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}
