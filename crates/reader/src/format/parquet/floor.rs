//! For the benchmarks: the least that measuring could take, which is to read and decompress the pages that it needs.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use parquet::basic::CompressionCodec;
use schema_profile_core::control::{Control, StopFlag, lock};
use schema_profile_core::error::Result;
use schema_profile_core::fault::Outcome;
use schema_profile_core::source::{FileRequest, Host};
use schema_profile_core::stats::SharedStats;

use super::codec::{self, UNREADABLE};
use super::snappy::Decoder;
use crate::measure::Job;
use crate::table::Listing;

/// Pages closer than this are read together, up to the greater size.
const GAP_BYTES: u64 = 16 << 10;
const READ_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy)]
pub(crate) struct LoadedPage {
    pub file: usize,
    pub start: u64,
    pub stored_bytes: usize,
    /// The levels of a version 2 page, or all of a page that is not compressed.
    pub plain_bytes: usize,
    pub expanded_bytes: usize,
    pub codec: CompressionCodec,
}

pub(crate) type PageLog = Arc<Mutex<Vec<LoadedPage>>>;

/// The pages that measuring a source loads, grouped into reads.
pub struct NeededPages<'a> {
    listing: Listing,
    host: &'a Host,
    reads: Vec<Vec<LoadedPage>>,
}

impl<'a> NeededPages<'a> {
    pub fn find(request: &'a FileRequest) -> Result<Self> {
        let (host, control) = (&request.host, &Control::default());
        let (listing, log) = (Listing::new(request, control)?, PageLog::default());
        let job = Job::new(request, &listing, control);
        let files: Vec<_> = (0..listing.files.len()).collect();
        super::scan(&job, &files, &SharedStats::new(files.len(), false, host.memory_limit), Some(&log))?;

        let (mut pages, mut reads) = (std::mem::take(&mut *lock(&log)), Vec::<Vec<LoadedPage>>::new());
        pages.sort_unstable_by_key(|page| (page.file, page.start));
        for page in pages {
            match reads.last_mut().filter(|read| read[0].file == page.file) {
                Some(read) if page.start < (end(read) + GAP_BYTES).min(read[0].start + READ_BYTES) => read.push(page),
                _ => reads.push(vec![page]),
            }
        }
        Ok(Self { listing, host, reads })
    }

    /// As stored, and as decompressed.
    pub fn bytes(&self) -> (usize, usize) {
        let pages = self.reads.iter().flatten();
        pages.fold((0, 0), |(stored, expanded), page| (stored + page.stored_bytes, expanded + page.expanded_bytes))
    }

    pub fn read_and_decompress(&self) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = || self.serve(&next).map_err(|fault| fault.about("a page", self.host.memory_limit));
        std::thread::scope(|scope| {
            let others: Vec<_> = (1..self.host.max_threads).map(|_| scope.spawn(work)).collect();
            work().and(others.into_iter().try_for_each(|other| other.join().expect("no thread panics")))
        })
    }

    /// Takes two reads at a time, so that their Snappy pages can take turns as they do in measuring.
    fn serve(&self, next: &AtomicUsize) -> Outcome<()> {
        let (mut stored, mut expanded, mut open) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()], None);
        while let Some(reads) = self.reads.chunks(2).nth(next.fetch_add(1, Relaxed)) {
            let mut bodies = Vec::new();
            for (read, stored) in reads.iter().zip(&mut stored) {
                let LoadedPage { file, start, .. } = read[0];
                let (_, bytes) = match open.take().filter(|(index, _)| *index == file) {
                    Some(same) => open.insert(same),
                    None => open.insert((file, self.listing.open(&self.listing.files[file])?)),
                };
                bytes.read_at(start, front(stored, (end(read) - start) as usize))?;
                let compressed = read.iter().filter(|page| page.plain_bytes < page.expanded_bytes);
                let stored = &**stored;
                bodies.extend(
                    compressed.map(|page| {
                        (page, &stored[(page.start - start) as usize..][page.plain_bytes..page.stored_bytes])
                    }),
                );
            }
            bodies.sort_by_key(|(page, _)| std::cmp::Reverse(page.expanded_bytes));
            bodies.chunks(2).try_for_each(|pair| expand(pair, &mut expanded))?;
        }
        Ok(())
    }
}

fn expand(pair: &[(&LoadedPage, &[u8])], buffers: &mut [Vec<u8>; 2]) -> Outcome<()> {
    let mut decoders = Vec::new();
    for ((page, input), buffer) in pair.iter().zip(buffers) {
        let output = front(buffer, page.expanded_bytes - page.plain_bytes);
        match page.codec {
            CompressionCodec::SNAPPY => decoders.push(Decoder::new(input, output).ok_or(UNREADABLE)?),
            codec => codec::expand(codec, input, output, &StopFlag::default())?,
        }
    }
    if let [one, other] = &mut decoders[..] {
        one.advance_with(other);
    }
    decoders.iter_mut().try_for_each(|decoder| decoder.advance(u32::MAX as usize).map(drop).ok_or(UNREADABLE))
}

fn end(read: &[LoadedPage]) -> u64 {
    read.last().map_or(0, |last| last.start + last.stored_bytes as u64)
}

fn front(buffer: &mut Vec<u8>, length: usize) -> &mut [u8] {
    buffer.resize(buffer.len().max(length), 0);
    &mut buffer[..length]
}
