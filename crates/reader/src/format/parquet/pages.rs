//! Walks the pages of a column chunk. A page's body is read only when it is asked for.
//!
//! With the crate's page reader, measuring takes 15% to 130% longer. It also fails on chunks of understated length.

use std::sync::Arc;

use parquet::basic::CompressionCodec;
use parquet::file::metadata::ColumnChunkMetaData;
use schema_profile_core::control::{Control, StopFlag, lock};
use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::bits::{Runs, reorder_bit_packed};
use super::codec;
use super::file::{Contents, ParquetFile, byte_range};
use super::floor::{LoadedPage, PageLog};
use super::header::{Header, encoding, page_kind};
use super::thrift::Reader;
use crate::runtime::memory::{Buffer, Memory};

/// Read past what is needed, to catch the next header or the next small pages.
const READ_AHEAD_BYTES: u64 = 16 << 10;
/// Headers may hold whole values as statistics.
const MAX_HEADER_BYTES: usize = 64 << 20;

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
    window: Window,
    body_start: u64,
    next_start: u64,
    /// The chunk ends when this is 0, not at its stated length, which some writers understate.
    values_left: u64,
}

impl Pages {
    pub fn new(context: &Context, chunk: &ColumnChunkMetaData) -> Self {
        let (file, range) = (context.file.contents.clone(), byte_range(chunk));
        Self {
            stop: context.control.stop_flag(),
            log: context.log.map(|(log, file)| (log.clone(), file)),
            codec: chunk.compression_codec(),
            max_levels: [chunk.column_descr().max_rep_level(), chunk.column_descr().max_def_level()],
            window: Window { file, buffer: context.memory.buffer(), start: 0, chunk_end: range.end },
            body_start: 0,
            next_start: range.start,
            values_left: chunk.num_values() as u64,
        }
    }

    pub fn next_header(&mut self) -> Outcome<Option<Header>> {
        if self.values_left == 0 {
            return Ok(None);
        }
        self.stop.check()?;
        let available = (self.window.file.data_end - self.next_start) as usize;
        let mut wanted = 1;
        let (header, length) = loop {
            let bytes = self.window.read(self.next_start, wanted)?;
            let mut reader = Reader::at(bytes, 0);
            match Header::parse(&mut reader) {
                Err(Fault::Cut) if bytes.len() < available.min(MAX_HEADER_BYTES) => {
                    wanted = (4 * bytes.len() + 256).min(available)
                }
                parsed => break (parsed?, reader.position),
            }
        };
        self.body_start = self.next_start + length as u64;
        self.next_start = self.body_start + header.stored_bytes as u64;
        ensure(self.next_start <= self.window.file.data_end, "a page lies outside the file")?;
        if header.is_data() {
            let left = self.values_left.checked_sub(header.values as u64);
            self.values_left = left.ok_or(Fault::Damaged("its pages hold more values than its footer says"))?;
        }
        Ok(Some(header))
    }

    /// Like `load`, for a data page.
    pub fn load_data(&mut self, header: &Header, into: &mut Buffer) -> Outcome<Sections> {
        self.load(header, into)?;
        Sections::of(into, header, self.max_levels)
    }

    /// Reads, verifies and decompresses the page whose header came last.
    pub fn load(&mut self, header: &Header, into: &mut Buffer) -> Outcome<()> {
        let is_plain = self.codec == CompressionCodec::UNCOMPRESSED || header.is_stored_plain;
        let stored_bytes = header.stored_bytes;
        let (plain_bytes, expanded_bytes) = if is_plain {
            (stored_bytes, stored_bytes)
        } else {
            (header.level_bytes.iter().sum(), header.expanded_bytes)
        };
        if let Some((log, file)) = &self.log {
            let (file, start, codec) = (*file, self.body_start, self.codec);
            lock(log).push(LoadedPage { file, start, stored_bytes, plain_bytes, expanded_bytes, codec });
        }
        let verify = |stored: &[u8]| {
            ensure(
                header.checksum.is_none_or(|sum| sum == crc32fast::hash(stored)),
                "a page does not match its checksum",
            )
        };
        let output = into.resize(expanded_bytes)?;
        if is_plain && stored_bytes as u64 > READ_AHEAD_BYTES {
            self.window.file.bytes.read_at(self.body_start, output)?;
            return verify(output);
        }
        let stored = &self.window.read(self.body_start, stored_bytes)?[..stored_bytes];
        verify(stored)?;
        let (plain, output) = output.split_at_mut(plain_bytes);
        plain.copy_from_slice(&stored[..plain_bytes]);
        codec::expand(self.codec, &stored[plain_bytes..], output, &self.stop)
    }
}

/// The bytes of the file that were read last.
struct Window {
    file: Arc<Contents>,
    buffer: Buffer,
    start: u64,
    chunk_end: u64,
}

impl Window {
    /// At least `length` bytes from `offset` on.
    fn read(&mut self, offset: u64, length: usize) -> Outcome<&[u8]> {
        let (file, end) = (&*self.file, offset + length as u64);
        if end > file.data_end {
            return Err(Fault::Cut);
        }
        if offset >= file.tail_start {
            return Ok(&file.tail[(offset - file.tail_start) as usize..(file.data_end - file.tail_start) as usize]);
        }
        if offset < self.start || end > self.start + self.buffer.len() as u64 {
            let end = end.max((end + READ_AHEAD_BYTES).min(self.chunk_end));
            self.start = offset;
            file.bytes.read_at(offset, self.buffer.resize((end - offset) as usize)?)?;
        }
        Ok(&self.buffer[(offset - self.start) as usize..])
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
