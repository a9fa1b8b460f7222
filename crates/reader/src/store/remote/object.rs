//! Ranged reads of one object, as it was when it was listed.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use schema_profile_core::error::Result;
use schema_profile_core::source::SourceFile;

use super::client::Client;
use super::failure::changed;
use super::spans::Slot;
use crate::store::ReadAt;

const SPANS_AHEAD: usize = 2;
/// The most that one request outside the spans holds in memory.
const PIECE_BYTES: u64 = 4 << 20;

struct Span {
    range: Range<u64>,
    was_cached: AtomicBool,
}

pub struct Object {
    client: Arc<Client>,
    number: usize,
    file: SourceFile,
    /// Where it was fetched before it was opened.
    whole: Option<Slot>,
    spans: OnceLock<Vec<Span>>,
    /// The spans before this one have been asked for, or passed over.
    asked: AtomicUsize,
}

impl Object {
    pub fn new(client: Arc<Client>, file: &SourceFile) -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let (number, whole) = (OPENED.fetch_add(1, Relaxed), client.ahead.take(file));
        Self { client, number, file: file.clone(), whole, spans: OnceLock::new(), asked: AtomicUsize::new(0) }
    }

    fn slot(&self, span: &Span) -> Option<Slot> {
        self.client.cache.slot((self.number, span.range.start), &span.was_cached)
    }

    fn fetch_ahead(&self, spans: &[Span], next: usize) {
        let end = spans.len().min(next + SPANS_AHEAD);
        for span in spans.iter().take(end).skip(self.asked.fetch_max(end, Relaxed).max(next)) {
            if let Some(slot) = self.slot(span) {
                self.client.fetch_into(slot, &self.file, span.range.clone());
            }
        }
    }

    /// The range that is fetched for a read at `offset`, and where its bytes arrive.
    fn source(&self, offset: u64, length: u64) -> (Range<u64>, Slot) {
        if let Some(whole) = self.whole.as_ref().filter(|_| offset < self.file.size) {
            return (0..self.file.size, whole.clone());
        }
        let spans = self.spans.get().map_or(&[][..], Vec::as_slice);
        let index = spans.partition_point(|span| span.range.end <= offset);
        let span = spans.get(index).filter(|span| span.range.start <= offset);
        let cached = span.and_then(|span| Some((span.range.clone(), self.slot(span)?)));
        let cached = cached.inspect(|_| self.fetch_ahead(spans, index + 1));
        cached.unwrap_or_else(|| (offset..offset + PIECE_BYTES.min(length), Arc::default()))
    }

    /// Fills the front of `into` from one span or one request, and says how much that was.
    fn read_some(&self, offset: u64, into: &mut [u8]) -> Result<usize> {
        let (range, slot) = self.source(offset, into.len() as u64);
        let fetched = self.client.wait(slot.get_or_init(|| self.client.fetch(&self.file, range.clone())));
        let bytes = fetched.as_ref().map_err(|cause| self.client.explain("read", &self.file.path, cause))?;
        if bytes.len() as u64 != range.end - range.start {
            return Err(changed(&self.file.path));
        }
        let bytes = &bytes[(offset - range.start) as usize..];
        let length = bytes.len().min(into.len());
        into[..length].copy_from_slice(&bytes[..length]);
        Ok(length)
    }
}

impl ReadAt for Object {
    fn size(&self) -> u64 {
        self.file.size
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        let mut done = 0;
        while done < into.len() {
            done += self.read_some(offset + done as u64, &mut into[done..])?;
        }
        Ok(())
    }

    fn expect_reads(&self, ranges: &dyn Fn() -> Vec<Range<u64>>) {
        let span = |range| Span { range, was_cached: AtomicBool::new(false) };
        self.spans.get_or_init(|| self.client.cache.plan(ranges()).into_iter().map(span).collect());
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        self.client.cache.forget(self.number);
    }
}
