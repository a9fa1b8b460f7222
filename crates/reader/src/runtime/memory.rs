//! Buffers that count against `memory_limit`, and that fail instead of aborting the process.

use std::cell::{Cell, RefCell};
use std::sync::{PoisonError, RwLock};

use schema_profile_core::fault::{Fault, Outcome};

const MAX_SPARE_BUFFERS: usize = 4;
const MAX_SPARE_BYTES: usize = 4 << 20;

/// Shares the limit between threads. Each works within an equal share; work that needs more waits
/// until it is alone, and starts over with the whole limit. No thread waits while holding memory.
pub(crate) struct Room {
    limit: usize,
    share: usize,
    turn: RwLock<()>,
}

impl Room {
    pub fn new(limit: usize, threads: usize) -> Self {
        Self { limit, share: limit / threads, turn: RwLock::new(()) }
    }

    pub fn run<T>(&self, memory: &Memory, mut work: impl FnMut() -> Outcome<T>) -> Outcome<T> {
        let shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        memory.reset(self.share, false);
        match work() {
            Err(Fault::NoRoom(bytes)) if bytes <= self.limit && self.share < self.limit => {
                drop(shared);
                let _alone = self.turn.write().unwrap_or_else(PoisonError::into_inner);
                memory.reset(self.limit, true);
                work()
            }
            outcome => outcome,
        }
    }
}

/// One thread's account, with a few buffers kept for reuse.
#[derive(Default)]
pub(crate) struct Memory {
    free: Cell<usize>,
    used: Cell<usize>,
    alone: Cell<bool>,
    spare: RefCell<Vec<Vec<u8>>>,
}

impl Memory {
    fn reset(&self, allowance: usize, alone: bool) {
        self.free.set(allowance);
        self.used.set(0);
        self.alone.set(alone);
    }

    /// Whether the other threads are waiting for this one.
    pub fn is_alone(&self) -> bool {
        self.alone.get()
    }

    /// Counts memory held elsewhere, until the current piece of work ends.
    pub fn charge(&self, bytes: usize) -> Outcome<()> {
        let used = self.used.get().saturating_add(bytes);
        self.free.set(self.free.get().checked_sub(bytes).ok_or(Fault::NoRoom(used))?);
        self.used.set(used);
        Ok(())
    }

    pub fn buffer(&self) -> Buffer<'_> {
        Buffer { memory: self, bytes: Vec::new(), length: 0, charged: 0 }
    }
}

pub(crate) struct Buffer<'m> {
    memory: &'m Memory,
    bytes: Vec<u8>,
    length: usize,
    charged: usize,
}

impl Buffer<'_> {
    /// Makes the buffer `length` bytes long. What it held is not kept.
    pub fn resize(&mut self, length: usize) -> Outcome<&mut [u8]> {
        self.length = 0;
        self.memory.charge(length.saturating_sub(self.charged))?;
        self.charged = self.charged.max(length);
        if self.bytes.is_empty() {
            self.bytes = self.memory.spare.borrow_mut().pop().unwrap_or_default();
        }
        if self.bytes.len() < length {
            self.bytes = Vec::new();
            // A little slack, since a chunk's pages are all about one size.
            self.bytes = zeroed(length + (length / 8).min(1 << 17))?;
        }
        self.length = length;
        Ok(&mut self.bytes[..length])
    }

    /// Like `resize`, and keeps the first `kept` bytes.
    pub fn regrow(&mut self, kept: usize, length: usize) -> Outcome<&mut [u8]> {
        if length > self.charged {
            let mut larger = self.memory.buffer();
            larger.resize(length.saturating_add(length / 4))?[..kept].copy_from_slice(&self.bytes[..kept]);
            *self = larger;
        }
        self.length = length;
        Ok(&mut self.bytes[..length])
    }
}

pub(crate) fn zeroed(length: usize) -> Outcome<Vec<u8>> {
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| Fault::NoRoom(length))
}

impl std::ops::Deref for Buffer<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        self.memory.free.set(self.memory.free.get() + self.charged);
        self.memory.used.set(self.memory.used.get().saturating_sub(self.charged));
        let mut spare = self.memory.spare.borrow_mut();
        if (1..=MAX_SPARE_BYTES).contains(&self.bytes.len()) && spare.len() < MAX_SPARE_BUFFERS {
            spare.push(std::mem::take(&mut self.bytes));
        }
    }
}
