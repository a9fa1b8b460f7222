//! An open Parquet file, with a footer that has been checked against the file.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::Encoding;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::file::statistics::Statistics;
use schema_profile_core::error::{Code, Error};
use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::codec;
use super::footer::Footer;
use super::leaf::{Leaf, Physical};
use super::schema::{Schema, SchemaOptions};
use crate::measure::Job;
use crate::runtime::memory::{Memory, zeroed};
use crate::store::ReadAt;

pub const MAX_FOOTER_BYTES: u64 = 256 << 20;
/// A file up to this size is read whole, in one call.
const WHOLE_FILE_BYTES: u64 = 256 << 10;
/// How much of a larger file's end is read first, in the hope that it holds the footer.
const FOOTER_GUESS_BYTES: u64 = 64 << 10;
const MAGIC: &[u8] = b"PAR1";
/// More than a real file holds, and little enough that sums over all files stay within a bigint.
const MAX_ROWS: u64 = 1 << 43;

pub struct ParquetFile {
    pub contents: Arc<Contents>,
    pub metadata: Arc<ParquetMetaData>,
    pub schema: Arc<Schema>,
    /// The sum over the row groups; the footer's own figure can be wrong.
    pub rows: u64,
}

/// A file's bytes, of which the end is in memory.
pub struct Contents {
    pub bytes: Box<dyn ReadAt>,
    /// The end of the file, footer included.
    pub tail: Vec<u8>,
    pub tail_start: u64,
    /// Where the pages end and the footer begins.
    pub data_end: u64,
}

impl ParquetFile {
    pub fn open(
        bytes: Box<dyn ReadAt>,
        path: &str,
        previous: Option<&Arc<Schema>>,
        job: &Job,
        memory: &Memory,
    ) -> Outcome<Self> {
        let size = bytes.size();
        let read_tail = |length: u64| {
            memory.charge(length as usize)?;
            let mut tail = zeroed(length as usize)?;
            bytes.read_at(size - length, &mut tail)?;
            Ok::<_, Fault>(tail)
        };
        let mut tail = read_tail(if size <= WHOLE_FILE_BYTES { size } else { FOOTER_GUESS_BYTES })?;
        let footer_bytes = match tail.last_chunk::<8>() {
            Some([.., b'P', b'A', b'R', b'E']) => return Err(encrypted(path)),
            Some(&[a, b, c, d, b'P', b'A', b'R', b'1']) => u64::from(u32::from_le_bytes([a, b, c, d])) + 8,
            _ => return Err(not_parquet(&*bytes, path)),
        };
        ensure(footer_bytes + MAGIC.len() as u64 <= size, "its footer is larger than the file")?;
        if footer_bytes > MAX_FOOTER_BYTES {
            let message = format!("the footer of file \"{path}\" is larger than {} MB", MAX_FOOTER_BYTES >> 20);
            return Err(Error::new(Code::Limit, message)
                .with_hint("Write the file with fewer, larger row groups.")
                .into());
        }
        if footer_bytes > tail.len() as u64 {
            tail = read_tail(footer_bytes)?;
        }

        let footer = Footer::skim(&tail[tail.len() - footer_bytes as usize..tail.len() - 8])?;
        if footer.is_encrypted {
            return Err(encrypted(path));
        }
        let options =
            SchemaOptions { binary_as_string: job.options.binary_as_string, has_field_ids: job.wants_field_ids };
        let (metadata, schema) = footer.decode(previous, size <= WHOLE_FILE_BYTES, options, memory)?;
        let mut chunks = metadata.row_groups().iter().flat_map(RowGroupMetaData::columns);
        if chunks.any(|chunk| chunk.file_path().is_some_and(|path| !path.is_empty())) {
            let error = Error::new(
                Code::Unsupported,
                format!("file \"{path}\" only describes data that is kept in other files"),
            );
            return Err(error.with_hint("Profile the data files themselves.").into());
        }
        let rows = metadata.row_groups().iter().fold(0, |rows, group| (group.num_rows() as u64).saturating_add(rows));
        let contents = Contents { tail_start: size - tail.len() as u64, data_end: size - footer_bytes, bytes, tail };
        let file = Self { contents: contents.into(), metadata: metadata.into(), schema, rows };
        file.check_chunks()?;
        Ok(file)
    }

    /// Most chunks are never read, so without this a file that has lost its pages would still be profiled.
    fn check_chunks(&self) -> Outcome<()> {
        ensure(self.rows <= MAX_ROWS, "it claims an impossible number of rows")?;
        for group in self.row_groups() {
            for (chunk, leaf) in group.columns().iter().zip(&self.schema.leaves) {
                let Range { start, end } = byte_range(chunk);
                let is_inside = start >= MAGIC.len() as u64 && end <= self.contents.data_end;
                ensure(is_inside, "a column chunk lies outside the file")?;
                let (values, rows) = (chunk.num_values(), group.num_rows());
                let is_whole = values == rows || (leaf.max_repetition > 0 && values > rows);
                ensure(is_whole, "a column chunk does not match its row count")?;
            }
        }
        Ok(())
    }

    /// The row groups that have rows. The chunks of an empty one may point anywhere.
    pub fn row_groups(&self) -> impl Iterator<Item = &RowGroupMetaData> {
        self.metadata.row_groups().iter().filter(|group| group.num_rows() > 0)
    }

    /// With commas between them.
    pub fn codec_names(&self) -> String {
        let chunks = self.metadata.row_groups().iter().flat_map(RowGroupMetaData::columns);
        let used = chunks.fold(0_u32, |used, chunk| used | 1 << chunk.compression_codec() as u32);
        let names = codec::NAMES.into_iter().enumerate().filter(|(id, _)| used >> id & 1 == 1);
        Vec::from_iter(names.map(|(_, name)| name)).join(",")
    }

    /// A chunk's statistics, if its writer is known to get them right.
    pub fn statistics<'a>(&self, chunk: &'a ColumnChunkMetaData) -> Option<&'a Statistics> {
        chunk.statistics().filter(|_| self.schema.writer.has_sound_statistics)
    }

    /// Whether a trusted writer says that no data page fell back from the dictionary.
    pub fn has_only_dictionary_pages(&self, chunk: &ColumnChunkMetaData) -> bool {
        let used = chunk.page_encoding_stats_mask().filter(|_| self.schema.writer.has_sound_statistics);
        used.is_some_and(|used| used.is_only(Encoding::RLE_DICTIONARY) || used.is_only(Encoding::PLAIN_DICTIONARY))
    }

    /// A chunk's least and greatest value, where the statistics can be trusted.
    pub fn bounds<'a>(&self, chunk: &'a ColumnChunkMetaData, leaf: &Leaf) -> Option<[&'a [u8]; 2]> {
        let is_ordered = match leaf.physical {
            Physical::Int32 | Physical::Int64 => true,
            Physical::Fixed => !self.schema.writer.misorders_byte_decimals,
            _ => false,
        };
        // Bounds mean nothing without a declared order, and writers disagree on that of the deprecated pair.
        self.metadata.file_metadata().column_orders().filter(|_| is_ordered)?;
        let statistics = self.statistics(chunk).filter(|statistics| !statistics.is_min_max_deprecated())?;
        let bounds = [statistics.min_bytes_opt()?, statistics.max_bytes_opt()?];
        // A bound that was cut short is not exact, and an infinite one says nothing about the finite values.
        bounds.iter().all(|bound| Some(bound.len()) == leaf.width && !leaf.is_infinite(bound)).then_some(bounds)
    }
}

/// Where a chunk's pages lie. The crate's own method takes an offset of 0 at its word, but writers mean "none".
pub fn byte_range(chunk: &ColumnChunkMetaData) -> Range<u64> {
    let offsets = [chunk.data_page_offset(), chunk.dictionary_page_offset().unwrap_or(0)];
    let start = offsets.into_iter().filter(|offset| *offset > 0).min().unwrap_or(0) as u64;
    start..start.saturating_add(chunk.compressed_size() as u64)
}

fn encrypted(path: &str) -> Fault {
    Error::new(Code::Unsupported, format!("file \"{path}\" is encrypted")).with_hint("Profile a decrypted copy.").into()
}

fn not_parquet(bytes: &dyn ReadAt, path: &str) -> Fault {
    let mut head = [0; 4];
    let error = if bytes.size() == 0 || (bytes.read_at(0, &mut head).is_ok() && head == MAGIC) {
        Error::new(Code::BadFile, format!("Parquet file \"{path}\" is truncated"))
            .with_detail("It does not end with a footer.")
            .with_hint("Wait until it has been written, or copy it again.")
    } else {
        Error::new(Code::BadFile, format!("file \"{path}\" is not a Parquet file")).with_hint(
            "Select the data files with a glob such as *.parquet, or give this one a name that starts with \"_\".",
        )
    };
    error.into()
}
