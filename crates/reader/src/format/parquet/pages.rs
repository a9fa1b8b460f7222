//! Walks the pages of a column chunk. A page's body is read only when it is asked for.
//!
//! The crate's page reader is slower, and fails on chunks of understated length.

use std::collections::VecDeque;

use parquet::basic::CompressionCodec;
use parquet::file::metadata::ColumnChunkMetaData;
use schema_profile_core::control::{Control, StopFlag, lock};
use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::bits::{Runs, reorder_bit_packed};
use super::codec;
use super::file::{ParquetFile, byte_range};
use super::floor::{LoadedPage, PageLog};
use super::header::{Header, encoding, page_kind};
use super::snappy_page::SnappyPage;
use super::thrift::Reader;
use super::window::{READ_AHEAD_BYTES, Window};
use crate::runtime::memory::{Buffer, Memory};

/// Headers may hold whole values as statistics.
const MAX_HEADER_BYTES: usize = 64 << 20;
/// The sizes of the Snappy pages that are decompressed two at a time. The second takes little of a thread's memory.
const PAIRED_BYTES: std::ops::Range<usize> = 16 << 10..4 << 20;
const MAX_PAIRED_SHARE: usize = 32;
/// How far a second page is looked for. Pages of indices lie between a dictionary and the plain pages.
const MAX_PEEKED_HEADERS: usize = 32;

pub struct Context<'a> {
    pub file: &'a ParquetFile,
    pub memory: &'a Memory,
    pub control: &'a Control,
    /// For the `floor` benchmark: where to note each page that is loaded, and this file's number.
    pub log: Option<(&'a PageLog, usize)>,
}

pub struct Pages {
    stop: StopFlag,
    log: Option<(PageLog, usize)>,
    codec: CompressionCodec,
    /// Of repetition, and of definition.
    max_levels: [i16; 2],
    memory: Memory,
    window: Window,
    next_start: u64,
    /// The chunk ends when this is 0, not at its stated length, which some writers understate.
    values_left: u64,
    /// Every plain page will be loaded, so the next one may be begun before it is asked for.
    pub loads_plain_pages: bool,
    peeked: VecDeque<Header>,
    begun: Option<SnappyPage>,
}

impl Pages {
    pub fn new(context: &Context, chunk: &ColumnChunkMetaData) -> Self {
        let range = byte_range(chunk);
        Self {
            stop: context.control.stop_flag(),
            log: context.log.map(|(log, file)| (log.clone(), file)),
            codec: chunk.compression_codec(),
            max_levels: [chunk.column_descr().max_rep_level(), chunk.column_descr().max_def_level()],
            memory: context.memory.clone(),
            window: Window::new(context.file.contents.clone(), range.end, context.memory),
            next_start: range.start,
            values_left: chunk.num_values() as u64,
            loads_plain_pages: false,
            peeked: VecDeque::new(),
            begun: None,
        }
    }

    pub fn next_header(&mut self) -> Outcome<Option<Header>> {
        self.stop.check()?;
        self.peeked.pop_front().map_or_else(|| self.read_header(), |header| Ok(Some(header)))
    }

    /// After a failure, the next call fails in the same way.
    fn read_header(&mut self) -> Outcome<Option<Header>> {
        if self.values_left == 0 {
            return Ok(None);
        }
        let available = (self.window.file.data_end - self.next_start) as usize;
        let mut wanted = 1;
        let header = loop {
            let bytes = self.window.read(self.next_start, wanted)?;
            let mut reader = Reader::at(bytes, 0);
            match Header::parse(&mut reader) {
                Err(Fault::Cut) if bytes.len() < available.min(MAX_HEADER_BYTES) => {
                    wanted = (4 * bytes.len() + 256).min(available)
                }
                parsed => break Header { body_start: self.next_start + reader.position as u64, ..parsed? },
            }
        };
        let end = header.body_start + header.stored_bytes as u64;
        ensure(end <= self.window.file.data_end, "a page lies outside the file")?;
        if header.is_data() {
            let left = self.values_left.checked_sub(header.values as u64);
            self.values_left = left.ok_or(Fault::Damaged("its pages hold more values than its footer says"))?;
        }
        self.next_start = end;
        Ok(Some(header))
    }

    /// Like `load`, for a data page.
    pub fn load_data(&mut self, header: &Header, into: &mut Buffer) -> Outcome<Sections> {
        self.load(header, into)?;
        Sections::of(into, header, self.max_levels)
    }

    /// Reads, verifies and decompresses the page of a header that has been given.
    pub fn load(&mut self, header: &Header, into: &mut Buffer) -> Outcome<()> {
        let is_plain = self.codec == CompressionCodec::UNCOMPRESSED || header.is_stored_plain;
        let stored_bytes = header.stored_bytes;
        let (plain_bytes, expanded_bytes) =
            if is_plain { (stored_bytes, stored_bytes) } else { (header.levels_length(), header.expanded_bytes) };
        if let Some((log, file)) = &self.log {
            let (file, start, codec) = (*file, header.body_start, self.codec);
            lock(log).push(LoadedPage { file, start, stored_bytes, plain_bytes, expanded_bytes, codec });
        }
        if self.is_paired(header) {
            return self.load_paired(header, into);
        }
        let output = into.resize(expanded_bytes)?;
        if is_plain && stored_bytes as u64 > READ_AHEAD_BYTES {
            self.window.file.bytes.read_at(header.body_start, output)?;
            return header.verify(output);
        }
        let stored = &self.window.read(header.body_start, stored_bytes)?[..stored_bytes];
        header.verify(stored)?;
        let (plain, output) = output.split_at_mut(plain_bytes);
        plain.copy_from_slice(&stored[..plain_bytes]);
        codec::expand(self.codec, &stored[plain_bytes..], output, &self.stop)
    }

    fn is_paired(&self, header: &Header) -> bool {
        self.loads_plain_pages
            && (self.codec == CompressionCodec::SNAPPY && !header.is_stored_plain)
            && (header.kind == page_kind::DICTIONARY || (header.is_data() && header.encoding == encoding::PLAIN))
            && PAIRED_BYTES.contains(&(header.expanded_bytes - header.levels_length()))
            && header.expanded_bytes.max(header.stored_bytes) <= self.memory.allowance() / MAX_PAIRED_SHARE
    }

    fn load_paired(&mut self, header: &Header, into: &mut Buffer) -> Outcome<()> {
        // Its room serves the next page.
        *into = self.memory.buffer();
        let begun = self.begun.take().filter(|page| page.header.body_start == header.body_start);
        let page = begun.map_or_else(|| SnappyPage::read(header, &mut self.window, &self.memory), Ok)?;
        // What is wrong with a later page is told when that is asked for.
        self.begun = self.peek_paired().and_then(|next| SnappyPage::read(&next, &mut self.window, &self.memory).ok());
        *into = page.finish(self.begun.as_mut())?;
        Ok(())
    }

    fn peek_paired(&mut self) -> Option<Header> {
        (0..MAX_PEEKED_HEADERS).find_map(|index| {
            if index == self.peeked.len() {
                let header = self.read_header().ok()??;
                self.peeked.push_back(header);
            }
            self.peeked.get(index).copied().filter(|header| self.is_paired(header))
        })
    }
}

/// Where the parts of a loaded data page lie.
pub struct Sections {
    pub repetitions: Runs,
    pub definitions: Runs,
    pub values_start: usize,
}

impl Sections {
    fn of(page: &mut [u8], header: &Header, max_levels: [i16; 2]) -> Outcome<Self> {
        let mut position = 0;
        let mut levels = |index: usize| {
            let width = i16::BITS - max_levels[index].leading_zeros();
            let is_v2 = header.kind == page_kind::DATA_V2;
            let is_bit_packed = !is_v2 && header.level_encodings[index] == encoding::BIT_PACKED;
            let mut reader = Reader::at(page, position);
            let length = match width {
                _ if is_v2 => header.level_bytes[index],
                0 => 0,
                _ if is_bit_packed => (header.values * width as usize).div_ceil(8),
                _ => reader.little_endian(4)? as usize,
            };
            reader.take(length)?;
            position = reader.position;
            let place = position - length..position;
            Ok::<_, Fault>(match width {
                0 => Runs::zeros(),
                _ if is_bit_packed => {
                    reorder_bit_packed(&mut page[place.clone()], width as usize);
                    Runs::packed(place, width)
                }
                _ => Runs::new(place, width),
            })
        };
        Ok(Self { repetitions: levels(0)?, definitions: levels(1)?, values_start: position })
    }
}
