//! Small objects, fetched whole before they are opened.

use std::collections::HashMap;
use std::sync::Mutex;

use schema_profile_core::control::lock;
use schema_profile_core::source::SourceFile;

use super::client::Client;
use super::spans::Slot;
use crate::store::FILES_AHEAD;

/// Every format reads all of an object up to this size, so no byte is fetched in vain.
const MAX_OBJECT_BYTES: usize = 256 << 10;

pub struct Ahead {
    max_object_bytes: usize,
    /// By path.
    slots: Mutex<HashMap<String, Slot>>,
}

impl Ahead {
    /// Takes at most a sixteenth of `memory_limit`.
    pub fn new(memory_limit: usize) -> Self {
        Self {
            max_object_bytes: (memory_limit / 16 / (2 * FILES_AHEAD)).min(MAX_OBJECT_BYTES),
            slots: Mutex::default(),
        }
    }

    /// As many again may belong to threads that are about to open them.
    pub fn most_bytes(&self) -> usize {
        2 * FILES_AHEAD * self.max_object_bytes
    }

    pub fn start(&self, client: &Client, file: &SourceFile) {
        let mut slots = lock(&self.slots);
        if (1..=self.max_object_bytes as u64).contains(&file.size) && slots.len() < 2 * FILES_AHEAD {
            client.fetch_into(slots.entry(file.path.clone()).or_default().clone(), file, 0..file.size);
        }
    }

    pub fn take(&self, file: &SourceFile) -> Option<Slot> {
        lock(&self.slots).remove(&file.path)
    }
}
