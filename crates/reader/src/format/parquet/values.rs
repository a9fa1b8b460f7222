//! Plain values and dictionaries: the two encodings that the page walk reads itself.

use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::bits::Runs;
use super::header::Header;
use super::leaf::Leaf;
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
