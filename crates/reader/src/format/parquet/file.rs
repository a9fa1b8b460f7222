//! An open Parquet file, with a footer that has been checked against the file.

use std::sync::Arc;

use schema_profile_core::error::{Code, Error};
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::source::MeasureOptions;

use super::codec;
use super::footer::{self, Chunk, RowGroup};
use super::leaf::{Leaf, Physical};
use super::schema::Schema;
use crate::runtime::memory::{Memory, zeroed};
use crate::store::ReadAt;

pub const MAX_FOOTER_BYTES: u64 = 256 << 20;
/// A file up to this size is read whole, in one call.
const WHOLE_FILE_BYTES: u64 = 256 << 10;
const FOOTER_GUESS_BYTES: u64 = 64 << 10;
const MAGIC: &[u8] = b"PAR1";
/// More than a real file holds, and little enough that sums over all files stay within a bigint.
const MAX_ROWS: u64 = 1 << 43;

pub struct ParquetFile {
    pub bytes: Box<dyn ReadAt>,
    /// The end of the file, footer included.
    pub tail: Vec<u8>,
    pub tail_start: u64,
    /// Where the pages end and the footer begins.
    pub data_end: u64,
    pub schema: Arc<Schema>,
    pub row_groups: Vec<RowGroup>,
    /// The sum over the row groups; the footer's own figure can be wrong.
    pub rows: u64,
    has_column_orders: bool,
    misorders_byte_decimals: bool,
}

impl ParquetFile {
    pub fn open(
        bytes: Box<dyn ReadAt>,
        path: &str,
        known: Option<&Arc<Schema>>,
        options: &MeasureOptions,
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

        let footer = footer::parse(&tail, tail.len() - footer_bytes as usize, known, options.binary_as_string, memory)?;
        if footer.is_encrypted {
            return Err(encrypted(path));
        }
        if footer.has_external_chunks {
            let error = Error::new(
                Code::Unsupported,
                format!("file \"{path}\" only describes data that is kept in other files"),
            );
            return Err(error.with_hint("Profile the data files themselves.").into());
        }
        let file = Self {
            tail_start: size - tail.len() as u64,
            data_end: size - footer_bytes,
            schema: footer.schema.ok_or(Fault::Damaged("it has no schema"))?,
            rows: footer.row_groups.iter().fold(0, |rows, group| group.rows.saturating_add(rows)),
            row_groups: footer.row_groups,
            has_column_orders: footer.has_column_orders,
            misorders_byte_decimals: footer.writer.misorders_byte_decimals,
            bytes,
            tail,
        };
        file.check_chunks()?;
        Ok(file)
    }

    /// Most chunks are never read, so this is all that stands between a gutted file and a profile.
    fn check_chunks(&self) -> Outcome<()> {
        ensure(self.rows <= MAX_ROWS, "it claims an impossible number of rows")?;
        for group in self.row_groups.iter().filter(|group| group.rows > 0) {
            ensure(group.chunks.len() == self.schema.leaves.len(), "a row group does not match the schema")?;
            for (chunk, leaf) in group.chunks.iter().zip(&self.schema.leaves) {
                let is_inside =
                    chunk.start >= MAGIC.len() as u64 && chunk.start.saturating_add(chunk.length) <= self.data_end;
                ensure(is_inside, "a column chunk lies outside the file")?;
                ensure(
                    chunk.values == group.rows || (leaf.max_repetition > 0 && chunk.values > group.rows),
                    "a column chunk does not match its row count",
                )?;
            }
        }
        Ok(())
    }

    pub fn codec_names(&self) -> impl Iterator<Item = &'static str> {
        let chunks = self.row_groups.iter().flat_map(|group| &group.chunks);
        let used = chunks.fold(0_u32, |used, chunk| used | 1 << (chunk.codec & 31));
        codec::NAMES.into_iter().enumerate().filter(move |(id, _)| used >> id & 1 == 1).map(|(_, name)| name)
    }

    /// A chunk's least and greatest value, where the statistics can be trusted.
    pub fn bounds(&self, chunk: &Chunk, leaf: &Leaf) -> Option<[&[u8]; 2]> {
        let is_ordered = match leaf.physical {
            Physical::Int32 | Physical::Int64 => true,
            Physical::Fixed => !self.misorders_byte_decimals,
            _ => false,
        };
        let places = chunk.bounds.clone().filter(|_| is_ordered && self.has_column_orders)?;
        let bounds = places.map(|place| &self.tail[place.start as usize..place.end as usize]);
        // An infinite bound says nothing about the finite values.
        bounds.iter().all(|bound| Some(bound.len()) == leaf.width && !leaf.is_infinite(bound)).then_some(bounds)
    }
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
