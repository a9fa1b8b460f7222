//! The right to create the profile of a name, held to the end of the transaction.
//!
//! The lock table is small and shared by the whole server. So a transaction keeps a lock for each of its first names,
//! and then one lock for all further ones, which makes other creators wait.

use std::cell::Cell;

use pgrx::pg_sys;

const MAX_SINGLE_LOCKS: u32 = 32;
/// In place of a name's hash. `setup_profile_storage` takes 0.
const ALL_NAMES: i32 = 1;

thread_local! {
    /// When the transaction began, and how many names it has locked.
    static LOCKED: Cell<(pg_sys::TimestampTz, u32)> = const { Cell::new((0, 0)) };
}

/// `space` and `key` are those of `pg_advisory_xact_lock`.
pub fn acquire(space: i32, key: i32) {
    // SAFETY: reads the backend's transaction state.
    let began = unsafe { pg_sys::GetCurrentTransactionStartTimestamp() };
    let earlier = Some(LOCKED.get()).filter(|locked| locked.0 == began).map_or(0, |locked| locked.1);
    LOCKED.set((began, earlier.saturating_add(1)));
    let (name, all) = (Advisory::new(space, key), Advisory::new(space, ALL_NAMES));
    if earlier < MAX_SINGLE_LOCKS {
        // The first wait keeps this name free for a holder of all names, which would otherwise deadlock on it.
        all.wait(pg_sys::ShareLock);
        name.hold(pg_sys::ExclusiveLock);
        all.wait(pg_sys::ShareLock);
    } else {
        all.hold(pg_sys::ExclusiveLock);
        name.wait(pg_sys::ExclusiveLock);
    }
}

struct Advisory(pg_sys::LOCKTAG);

impl Advisory {
    fn new(space: i32, key: i32) -> Self {
        Self(pg_sys::LOCKTAG {
            // SAFETY: set once, when the backend starts.
            locktag_field1: unsafe { pg_sys::MyDatabaseId }.to_u32(),
            locktag_field2: space as u32,
            locktag_field3: key as u32,
            locktag_field4: 2,
            locktag_type: pg_sys::LockTagType::LOCKTAG_ADVISORY as u8,
            locktag_lockmethodid: pg_sys::USER_LOCKMETHOD as u8,
        })
    }

    fn hold(&self, mode: u32) {
        // SAFETY: the tag is whole, and the transaction's end releases the lock.
        unsafe { pg_sys::LockAcquire(&self.0, mode as pg_sys::LOCKMODE, false, false) };
    }

    /// Waits until no other transaction holds it, and keeps nothing.
    fn wait(&self, mode: u32) {
        self.hold(mode);
        // SAFETY: releases what the line above took.
        unsafe { pg_sys::LockRelease(&self.0, mode as pg_sys::LOCKMODE, false) };
    }
}
