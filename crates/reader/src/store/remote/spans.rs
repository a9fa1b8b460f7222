//! Spans: neighbouring ranges that are fetched in one request, and the cache that holds them.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::OnceCell;

const MAX_SPAN_BYTES: usize = 4 << 20;
/// Fetching a gap this small costs less than another request.
const MAX_GAP_BYTES: u64 = 32 << 10;
const SPANS_PER_THREAD: usize = 4;

/// Filled by whoever asks first; the others wait for it.
pub type Slot = Arc<OnceCell<object_store::Result<Vec<u8>>>>;

/// An open object's number, and where a span of it starts.
type Key = (usize, u64);

pub struct Cache {
    span_bytes: usize,
    capacity: usize,
    /// The one used longest ago comes first.
    slots: Mutex<VecDeque<(Key, Slot)>>,
}

impl Cache {
    /// Takes at most a quarter of `memory_limit`.
    pub fn new(threads: usize, memory_limit: usize) -> Self {
        let capacity = SPANS_PER_THREAD * threads.max(1);
        Self { span_bytes: (memory_limit / 4 / capacity).clamp(1, MAX_SPAN_BYTES), capacity, slots: Mutex::default() }
    }

    pub fn most_bytes(&self) -> usize {
        self.span_bytes * self.capacity
    }

    /// Spans that cover `ranges`, in order and apart. None where they would be too small to save requests.
    pub fn plan(&self, mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
        let most = self.span_bytes as u64;
        let mut spans: Vec<Range<u64>> = Vec::new();
        if most < MAX_GAP_BYTES {
            return spans;
        }
        ranges.sort_unstable_by_key(|range| range.start);
        for Range { mut start, end } in ranges {
            if let Some(last) = spans.last_mut() {
                if start <= last.end + MAX_GAP_BYTES && end <= last.start + most {
                    last.end = last.end.max(end);
                }
                start = start.max(last.end);
            }
            spans.extend((start..end).step_by(self.span_bytes).map(|start| start..end.min(start + most)));
        }
        spans
    }

    /// `None` for a span that was pushed out. Where the columns being read outnumber the slots, each of their pages would
    /// otherwise cost a whole span.
    pub fn slot(&self, key: Key, was_cached: &AtomicBool) -> Option<Slot> {
        let mut slots = self.lock();
        let held = slots.iter().position(|(held, _)| *held == key).and_then(|place| slots.remove(place));
        let slot = held.map(|(_, slot)| slot).or_else(|| (!was_cached.swap(true, Relaxed)).then(Slot::default))?;
        if slots.len() == self.capacity {
            slots.pop_front();
        }
        slots.push_back((key, slot.clone()));
        Some(slot)
    }

    pub fn forget(&self, object: usize) {
        self.lock().retain(|((held, _), _)| *held != object);
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(Key, Slot)>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
