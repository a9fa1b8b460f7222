//! Ranged reads of one object, as it was when it was listed.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use object_store::GetOptions;
use object_store::path::Path;
use schema_profile_core::error::Result;
use schema_profile_core::source::SourceFile;

use super::client::{Bucket, Client};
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
    spans: OnceLock<Vec<Span>>,
    /// The spans before this one have been asked for, or passed over.
    asked: AtomicUsize,
}

impl Object {
    pub fn new(client: Arc<Client>, file: &SourceFile) -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let number = OPENED.fetch_add(1, Relaxed);
        Self { client, number, file: file.clone(), spans: OnceLock::new(), asked: AtomicUsize::new(0) }
    }

    fn fetch(&self, range: Range<u64>) -> impl Future<Output = object_store::Result<Vec<u8>>> + use<> {
        let key = self.file.path.splitn(4, '/').nth(3).unwrap_or_default();
        get(self.client.connection.store.clone(), key.to_owned(), self.file.etag.clone(), range)
    }

    fn slot(&self, span: &Span) -> Option<Slot> {
        self.client.cache.slot((self.number, span.range.start), &span.was_cached)
    }

    fn fetch_ahead(&self, spans: &[Span], next: usize) {
        let end = spans.len().min(next + SPANS_AHEAD);
        for span in spans.iter().take(end).skip(self.asked.fetch_max(end, Relaxed).max(next)) {
            let Some(slot) = self.slot(span) else { continue };
            let fetch = self.fetch(span.range.clone());
            self.client.setup.runtime.spawn(async move {
                slot.get_or_init(|| fetch).await;
            });
        }
    }

    /// Fills the front of `into` from one span or one request, and says how much that was.
    fn read_some(&self, offset: u64, into: &mut [u8]) -> Result<usize> {
        let spans = self.spans.get().map_or(&[][..], Vec::as_slice);
        let index = spans.partition_point(|span| span.range.end <= offset);
        let span = spans.get(index).filter(|span| span.range.start <= offset);
        let (range, slot) = match span.and_then(|span| Some((span.range.clone(), self.slot(span)?))) {
            Some(cached) => {
                self.fetch_ahead(spans, index + 1);
                cached
            }
            None => (offset..offset + PIECE_BYTES.min(into.len() as u64), Arc::default()),
        };
        let fetched = self.client.wait(slot.get_or_init(|| self.fetch(range.clone())));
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

async fn get(
    store: Arc<dyn Bucket>,
    key: String,
    etag: Option<String>,
    range: Range<u64>,
) -> object_store::Result<Vec<u8>> {
    let options = GetOptions { if_match: etag, range: Some(range.into()), ..Default::default() };
    Ok(store.get_opts(&Path::parse(key)?, options).await?.bytes().await?.into())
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
