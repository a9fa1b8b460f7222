//! Buffers that count against `memory_limit`, so that too large a page is an error that names its column and size.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use schema_profile_core::control::lock;
use schema_profile_core::fault::{Fault, Outcome};

const MAX_SPARE_BUFFERS: usize = 8;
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

/// One thread's account. A clone is the same account, so that a buffer can be handed to a crate that wants to own it.
#[derive(Clone, Default)]
pub(crate) struct Memory(Arc<Mutex<Account>>);

#[derive(Default)]
struct Account {
    allowance: usize,
    used: usize,
    is_alone: bool,
    /// Freed buffers, kept for reuse.
    spare: Vec<Vec<u8>>,
}

impl Account {
    /// The smallest that is long enough, or else the largest, so that their number stays as it is.
    fn take_spare(&mut self, length: usize) -> Vec<u8> {
        let distance = |place: &usize| (self.spare[*place].len() < length, self.spare[*place].len().abs_diff(length));
        (0..self.spare.len()).min_by_key(distance).map(|place| self.spare.swap_remove(place)).unwrap_or_default()
    }
}

impl Memory {
    fn reset(&self, allowance: usize, is_alone: bool) {
        let account = &mut *lock(&self.0);
        (account.allowance, account.used, account.is_alone) = (allowance, 0, is_alone);
    }

    /// Whether the other threads are waiting for this one.
    pub fn is_alone(&self) -> bool {
        lock(&self.0).is_alone
    }

    pub fn allowance(&self) -> usize {
        lock(&self.0).allowance
    }

    /// Counts memory held elsewhere, until the current piece of work ends.
    pub fn charge(&self, bytes: usize) -> Outcome<()> {
        let mut account = lock(&self.0);
        let used = account.used.saturating_add(bytes);
        if used > account.allowance {
            return Err(Fault::NoRoom(used));
        }
        account.used = used;
        Ok(())
    }

    pub fn buffer(&self) -> Buffer {
        Buffer { memory: self.clone(), bytes: Vec::new(), length: 0, charged: 0 }
    }
}

pub(crate) struct Buffer {
    memory: Memory,
    bytes: Vec<u8>,
    length: usize,
    charged: usize,
}

impl Buffer {
    /// Makes the buffer `length` bytes long. What it held is not kept.
    pub fn resize(&mut self, length: usize) -> Outcome<&mut [u8]> {
        self.length = 0;
        if length > self.charged {
            self.memory.charge(length - self.charged)?;
            self.charged = length;
            if self.bytes.is_empty() {
                self.bytes = lock(&self.memory.0).take_spare(length);
            }
        }
        if self.bytes.len() < length {
            self.bytes = Vec::new();
            // A little slack, since a chunk's pages are all about one size.
            self.bytes = zeroed(length + (length / 8).min(1 << 17))?;
        }
        self.length = length;
        Ok(&mut self.bytes[..length])
    }
}

pub(crate) fn zeroed(length: usize) -> Outcome<Vec<u8>> {
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| Fault::NoRoom(length))
}

impl std::ops::Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl std::ops::DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.length]
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.charged > 0 {
            let mut account = lock(&self.memory.0);
            account.used = account.used.saturating_sub(self.charged);
            if self.bytes.len() <= MAX_SPARE_BYTES && account.spare.len() < MAX_SPARE_BUFFERS {
                account.spare.push(std::mem::take(&mut self.bytes));
            }
        }
    }
}
