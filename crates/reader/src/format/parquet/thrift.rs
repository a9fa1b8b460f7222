//! Thrift's compact protocol, for page headers and for skimming footers. The `parquet` crate keeps its own private.

use schema_profile_core::fault::{Fault, Outcome, ensure};

pub const TRUE: u8 = 1;
pub const FALSE: u8 = 2;
pub const BYTE: u8 = 3;
pub const I16: u8 = 4;
pub const I32: u8 = 5;
pub const I64: u8 = 6;
pub const DOUBLE: u8 = 7;
pub const BINARY: u8 = 8;
pub const LIST: u8 = 9;
pub const SET: u8 = 10;
pub const MAP: u8 = 11;
pub const STRUCT: u8 = 12;
pub const UUID: u8 = 13;

const MAX_DEPTH: u8 = 32;
const MALFORMED: &str = "its metadata is malformed";

/// A position in a run of bytes.
#[derive(Clone)]
pub struct Reader<'a> {
    data: &'a [u8],
    pub position: usize,
}

impl<'a> Reader<'a> {
    pub fn at(data: &'a [u8], position: usize) -> Self {
        Self { data, position }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.data.get(self.position..).unwrap_or_default()
    }

    #[inline]
    pub fn byte(&mut self) -> Outcome<u8> {
        let Some(&byte) = self.data.get(self.position) else { return Err(Fault::Cut) };
        self.position += 1;
        Ok(byte)
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Outcome<&'a [u8]> {
        let Some(bytes) = self.rest().get(..length) else { return Err(Fault::Cut) };
        self.position += length;
        Ok(bytes)
    }

    /// An unsigned little-endian number of up to eight bytes.
    #[inline]
    pub fn little_endian(&mut self, width: usize) -> Outcome<u64> {
        Ok(self.take(width)?.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    #[inline]
    pub fn varint(&mut self) -> Outcome<u64> {
        let (mut number, mut shift) = (0, 0);
        while shift < 64 {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
            shift += 7;
        }
        Err(Fault::Damaged("a number in it is too long"))
    }

    #[inline]
    pub fn integer(&mut self) -> Outcome<i64> {
        self.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    #[inline]
    pub fn count(&mut self) -> Outcome<u64> {
        u64::try_from(self.integer()?).map_err(|_| Fault::Damaged("a size in its metadata is negative"))
    }

    #[inline]
    pub fn binary(&mut self) -> Outcome<&'a [u8]> {
        let length = self.varint()?;
        self.take(length as usize)
    }

    /// Calls `field` with the id and kind of each field of a struct. It must read the value, or `skip` it.
    #[inline]
    pub fn fields(&mut self, mut field: impl FnMut(&mut Self, i16, u8) -> Outcome<()>) -> Outcome<()> {
        let mut id = 0_i16;
        loop {
            let header = self.byte()?;
            if header == 0 {
                return Ok(());
            }
            id = if header >> 4 == 0 { self.integer()? as i16 } else { id.wrapping_add((header >> 4).into()) };
            field(self, id, header & 15)?;
        }
    }

    /// Calls `element` for each struct of a list.
    #[inline]
    pub fn structs(&mut self, mut element: impl FnMut(&mut Self) -> Outcome<()>) -> Outcome<()> {
        let (length, kind) = self.list_header()?;
        ensure(length == 0 || kind == STRUCT, MALFORMED)?;
        (0..length).try_for_each(|_| element(self))
    }

    #[inline]
    pub fn list_header(&mut self) -> Outcome<(u64, u8)> {
        let header = self.byte()?;
        Ok((if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() }, header & 15))
    }

    /// Skips a value, and gives its bytes.
    pub fn encoded(&mut self, kind: u8) -> Outcome<&'a [u8]> {
        let start = self.position;
        self.skip(kind).map(|()| &self.data[start..self.position])
    }

    #[inline]
    pub fn skip(&mut self, kind: u8) -> Outcome<()> {
        self.skip_field(kind, 0)
    }

    #[inline]
    fn skip_field(&mut self, kind: u8, depth: u8) -> Outcome<()> {
        match kind {
            TRUE | FALSE => Ok(()),
            I16 | I32 | I64 => self.varint().map(drop),
            BINARY => self.binary().map(drop),
            _ => self.skip_other(kind, depth + 1),
        }
    }

    /// Each element takes at least a byte, so a claimed length cannot outlast the data.
    fn skip_other(&mut self, kind: u8, depth: u8) -> Outcome<()> {
        ensure(depth < MAX_DEPTH, MALFORMED)?;
        let as_element = |kind| if kind == TRUE || kind == FALSE { BYTE } else { kind };
        match kind {
            BYTE => self.take(1).map(drop),
            DOUBLE => self.take(8).map(drop),
            UUID => self.take(16).map(drop),
            LIST | SET => {
                let (length, kind) = self.list_header()?;
                (0..length).try_for_each(|_| self.skip_field(as_element(kind), depth))
            }
            MAP => {
                let length = self.varint()?;
                let kinds = if length > 0 { self.byte()? } else { 0 };
                (0..length).try_for_each(|_| {
                    self.skip_field(as_element(kinds >> 4), depth)?;
                    self.skip_field(as_element(kinds & 15), depth)
                })
            }
            STRUCT => self.fields(|reader, _, kind| reader.skip_field(kind, depth)),
            _ => Err(Fault::Damaged(MALFORMED)),
        }
    }
}
