//! Ranged reads of one object, as it was when it was listed.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use object_store::aws::AmazonS3;
use object_store::path::Path;
use object_store::{GetOptions, ObjectStore};
use schema_profile_core::error::Result;
use schema_profile_core::source::SourceFile;

use super::failure::changed;
use super::{Client, SCHEME};
use crate::store::ReadAt;

const SPANS_AHEAD: usize = 2;
/// The most that one request outside the spans holds in memory.
const PIECE_BYTES: u64 = 4 << 20;

pub struct Object {
    client: Arc<Client>,
    number: usize,
    file: SourceFile,
    spans: OnceLock<Vec<Range<u64>>>,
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
        let key = self.file.path[SCHEME.len()..].split_once('/').map_or("", |(_, key)| key);
        get(self.client.store.clone(), key.to_owned(), self.file.etag.clone(), range)
    }

    fn fetch_ahead(&self, spans: &[Range<u64>], next: usize) {
        let end = spans.len().min(next + SPANS_AHEAD);
        for span in spans.iter().take(end).skip(self.asked.fetch_max(end, Relaxed).max(next)) {
            let (slot, fetch) = (self.client.cache.slot((self.number, span.start)), self.fetch(span.clone()));
            self.client.runtime.spawn(async move {
                slot.get_or_init(|| fetch).await;
            });
        }
    }

    /// Fills the front of `into` from one span or one request, and says how much that was.
    fn read_some(&self, offset: u64, into: &mut [u8]) -> Result<usize> {
        let spans = self.spans.get().map_or(&[][..], Vec::as_slice);
        let index = spans.partition_point(|span| span.end <= offset);
        let (range, slot) = match spans.get(index).filter(|span| span.start <= offset) {
            Some(span) => {
                let slot = self.client.cache.slot((self.number, span.start));
                self.fetch_ahead(spans, index + 1);
                (span.clone(), slot)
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

async fn get(store: AmazonS3, key: String, etag: Option<String>, range: Range<u64>) -> object_store::Result<Vec<u8>> {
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
        self.spans.get_or_init(|| self.client.cache.plan(ranges()));
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        self.client.cache.forget(self.number);
    }
}
