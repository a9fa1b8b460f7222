//! Page headers. The `parquet` crate tells a page's size and encoding only once it has decompressed the page.

use schema_profile_core::fault::{Outcome, ensure};

use super::thrift::{FALSE, I32, Reader, STRUCT};

pub mod page_kind {
    pub const DATA: i64 = 0;
    pub const DICTIONARY: i64 = 2;
    pub const DATA_V2: i64 = 3;
}

pub mod encoding {
    pub const PLAIN: i64 = 0;
    pub const PLAIN_DICTIONARY: i64 = 2;
    pub const RLE: i64 = 3;
    pub const BIT_PACKED: i64 = 4;
    pub const RLE_DICTIONARY: i64 = 8;
}

pub fn is_dictionary_encoding(id: i64) -> bool {
    matches!(id, encoding::PLAIN_DICTIONARY | encoding::RLE_DICTIONARY)
}

#[derive(Clone, Copy, Default)]
pub struct Header {
    /// In the file, which only the walk over the pages knows.
    pub body_start: u64,
    pub kind: i64,
    pub expanded_bytes: usize,
    pub stored_bytes: usize,
    pub checksum: Option<u32>,
    /// Nulls included.
    pub values: usize,
    /// Only version 2 states it.
    pub nulls: usize,
    pub encoding: i64,
    /// Version 1: how repetition and definition levels are encoded.
    pub level_encodings: [i64; 2],
    /// Version 2: how long they are. They precede the values, and are never compressed.
    pub level_bytes: [usize; 2],
    pub is_stored_plain: bool,
}

impl Header {
    pub fn parse(reader: &mut Reader) -> Outcome<Self> {
        let mut header = Self { kind: -1, ..Self::default() };
        reader.fields(|reader, id, kind| {
            match (id, kind) {
                (1, I32) => header.kind = reader.integer()?,
                (2, I32) => header.expanded_bytes = size(reader)?,
                (3, I32) => header.stored_bytes = size(reader)?,
                (4, I32) => header.checksum = Some(reader.integer()? as u32),
                (5 | 7 | 8, STRUCT) => header.parse_details(reader, id == 8)?,
                _ => reader.skip(kind)?,
            }
            Ok(())
        })?;
        let levels = header.levels_length();
        ensure(
            header.kind >= 0 && levels <= header.stored_bytes.min(header.expanded_bytes),
            "a page header is malformed",
        )?;
        Ok(header)
    }

    fn parse_details(&mut self, reader: &mut Reader, is_v2: bool) -> Outcome<()> {
        reader.fields(|reader, id, kind| {
            match (id, kind, is_v2) {
                (1, I32, _) => self.values = size(reader)?,
                (2, I32, true) => self.nulls = size(reader)?,
                (2, I32, false) | (4, I32, true) => self.encoding = reader.integer()?,
                (3, I32, false) => self.level_encodings[1] = reader.integer()?,
                (4, I32, false) => self.level_encodings[0] = reader.integer()?,
                (5, I32, true) => self.level_bytes[1] = size(reader)?,
                (6, I32, true) => self.level_bytes[0] = size(reader)?,
                (7, FALSE, true) => self.is_stored_plain = true,
                _ => reader.skip(kind)?,
            }
            Ok(())
        })
    }

    pub fn levels_length(&self) -> usize {
        self.level_bytes[0] + self.level_bytes[1]
    }

    pub fn verify(&self, stored: &[u8]) -> Outcome<()> {
        ensure(self.checksum.is_none_or(|sum| sum == crc32fast::hash(stored)), "a page does not match its checksum")
    }

    pub fn is_data(&self) -> bool {
        matches!(self.kind, page_kind::DATA | page_kind::DATA_V2)
    }
}

fn size(reader: &mut Reader) -> Outcome<usize> {
    let size = reader.count()?;
    ensure(size <= i32::MAX as u64, "a page header is malformed")?;
    Ok(size as usize)
}
