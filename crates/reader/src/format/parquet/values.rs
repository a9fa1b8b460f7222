//! The values of a page in any encoding, one at a time, each as the plain encoding would store it.

use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::alp::Alp;
use super::bits::Runs;
use super::delta::Deltas;
use super::header::{Header, encoding, is_dictionary_encoding};
use super::leaf::{Leaf, Physical};
use super::pages::Pages;
use super::thrift::Reader;
use crate::runtime::memory::{Buffer, Memory};

pub const MISSING_ENTRY: &str = "a value is missing from its dictionary";

/// Takes one plain-encoded value off the front of `data`.
#[inline]
pub fn take_plain<'a>(data: &mut &'a [u8], width: Option<usize>) -> Outcome<&'a [u8]> {
    let (length, rest) = match (width, data.split_first_chunk()) {
        (Some(width), _) => (width, *data),
        (None, Some((prefix, rest))) => (u32::from_le_bytes(*prefix) as usize, rest),
        (None, None) => return Err(Fault::Cut),
    };
    let Some((value, rest)) = rest.split_at_checked(length) else { return Err(Fault::Cut) };
    *data = rest;
    Ok(value)
}

pub struct Dictionary {
    pub page: Buffer,
    pub entries: usize,
    width: Option<usize>,
    /// Where each entry begins, as four bytes, for entries of varying length.
    offsets: Buffer,
}

impl Dictionary {
    pub fn empty(memory: &Memory, leaf: &Leaf) -> Self {
        Self { page: memory.buffer(), entries: 0, width: leaf.width, offsets: memory.buffer() }
    }

    pub fn load(&mut self, pages: &mut Pages, header: &Header) -> Outcome<()> {
        pages.load(header, &mut self.page)?;
        self.entries = header.values;
        ensure(self.entries <= self.page.len() / self.width.unwrap_or(4), "a dictionary is shorter than it claims")
    }

    /// Prepares for `entry`.
    pub fn index(&mut self) -> Outcome<()> {
        if self.width.is_none() {
            let mut rest = &*self.page;
            for offset in self.offsets.resize(4 * self.entries)?.as_chunks_mut().0 {
                *offset = ((self.page.len() - rest.len()) as u32).to_le_bytes();
                take_plain(&mut rest, None)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn entry(&self, index: u32) -> Outcome<&[u8]> {
        let index = index as usize;
        ensure(index < self.entries, MISSING_ENTRY)?;
        let start = match self.width {
            Some(width) => index * width,
            None => u32::from_le_bytes(self.offsets.as_chunks().0[index]) as usize,
        };
        take_plain(&mut &self.page[start..], self.width)
    }
}

/// The dictionary indices of a page whose values begin at `start`.
pub fn indices(page: &[u8], start: usize) -> Outcome<Runs> {
    let width = Reader::at(page, start).byte()?;
    ensure(width <= 32, "its dictionary indices are too wide")?;
    Ok(Runs::new(start + 1..page.len(), width.into()))
}

enum Decoder {
    Plain { position: usize },
    Bits { bit: usize },
    BooleanRuns(Runs),
    Indices(Runs),
    Integers(Deltas),
    Lengths { lengths: Deltas, position: usize },
    Prefixes { prefixes: Deltas, suffixes: Deltas, position: usize },
    Split { position: usize, stream_end: usize, stride: usize },
    Alp(Alp),
}

pub struct Values {
    decoder: Decoder,
    width: Option<usize>,
    /// A value that the page does not hold in one piece.
    assembled: Buffer,
    word: [u8; 8],
}

impl Values {
    pub fn new(memory: &Memory, leaf: &Leaf) -> Self {
        Self { decoder: Decoder::Plain { position: 0 }, width: leaf.width, assembled: memory.buffer(), word: [0; 8] }
    }

    /// Turns to a page that has at least one value.
    pub fn start(&mut self, page: &[u8], start: usize, id: i64, leaf: &Leaf) -> Outcome<()> {
        use Physical::*;
        self.assembled.resize(0)?;
        self.decoder = match (id, leaf.physical, leaf.width) {
            (encoding::PLAIN, Boolean, _) => Decoder::Bits { bit: start * 8 },
            (encoding::PLAIN, ..) => Decoder::Plain { position: start },
            _ if is_dictionary_encoding(id) => Decoder::Indices(indices(page, start)?),
            (encoding::RLE, Boolean, _) => Decoder::BooleanRuns(Runs::new(start + 4..page.len(), 1)),
            (encoding::DELTA_BINARY_PACKED, Int32 | Int64, _) => Decoder::Integers(Deltas::new(page, start)?),
            (encoding::DELTA_LENGTH_BYTE_ARRAY, Bytes, _) => {
                let lengths = Deltas::new(page, start)?;
                Decoder::Lengths { position: lengths.end(page)?, lengths }
            }
            (encoding::DELTA_BYTE_ARRAY, Bytes | Fixed, _) => {
                let prefixes = Deltas::new(page, start)?;
                let suffixes = Deltas::new(page, prefixes.end(page)?)?;
                Decoder::Prefixes { position: suffixes.end(page)?, prefixes, suffixes }
            }
            (encoding::BYTE_STREAM_SPLIT, _, Some(width)) => {
                let stride = (page.len() - start) / width;
                Decoder::Split { position: start, stream_end: start + stride, stride }
            }
            (encoding::ALP, Float | Double, Some(width)) => Decoder::Alp(Alp::new(page, start, width)?),
            (..=encoding::ALP, ..) => return Err(Fault::Damaged("a page's encoding does not suit its type")),
            _ => return Err(Fault::Unsupported("an unrecognized encoding")),
        };
        Ok(())
    }

    #[inline]
    pub fn next<'a>(&'a mut self, page: &'a [u8], dictionary: &'a Dictionary) -> Outcome<&'a [u8]> {
        let take = |position: &mut usize, width| {
            let mut rest = page.get(*position..).unwrap_or_default();
            let value = take_plain(&mut rest, width)?;
            *position = page.len() - rest.len();
            Ok(value)
        };
        match &mut self.decoder {
            Decoder::Plain { position } => take(position, self.width),
            Decoder::Indices(runs) => dictionary.entry(runs.next(page)?),
            Decoder::Bits { bit } => {
                self.word[0] = Reader::at(page, *bit / 8).byte()? >> (*bit % 8) & 1;
                *bit += 1;
                Ok(&self.word[..1])
            }
            Decoder::BooleanRuns(runs) => {
                self.word[0] = runs.next(page)? as u8;
                Ok(&self.word[..1])
            }
            Decoder::Integers(deltas) => {
                self.word = deltas.next(page)?.to_le_bytes();
                Ok(&self.word[..self.width.unwrap_or(8)])
            }
            Decoder::Lengths { lengths, position } => take(position, Some(lengths.next_length(page)?)),
            Decoder::Prefixes { prefixes, suffixes, position } => {
                let (kept, suffix) = (prefixes.next_length(page)?, take(position, Some(suffixes.next_length(page)?))?);
                let length = kept + suffix.len();
                ensure(
                    kept <= self.assembled.len() && self.width.is_none_or(|width| width == length),
                    "a delta-encoded page is malformed",
                )?;
                self.assembled.regrow(kept, length)?[kept..].copy_from_slice(suffix);
                Ok(&self.assembled)
            }
            Decoder::Split { position, stream_end, stride } => {
                ensure(position < stream_end, "a page is shorter than it claims")?;
                for (stream, byte) in self.assembled.regrow(0, self.width.unwrap_or(0))?.iter_mut().enumerate() {
                    *byte = page[*position + stream * *stride];
                }
                *position += 1;
                Ok(&self.assembled)
            }
            Decoder::Alp(alp) => alp.next(page),
        }
    }
}
