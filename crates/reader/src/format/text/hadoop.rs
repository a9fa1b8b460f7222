//! Hadoop's files of LZ4 and Snappy: blocks, each behind its expanded size, of parts, each behind its stored size.

use std::io::{self, BufRead, Read};
use std::ops::Range;

/// Hadoop's parts are 256 kB unless it is set otherwise.
const MAX_PART_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub(super) enum Codec {
    Lz4,
    Snappy,
}

impl Codec {
    /// The format has no mark, but no text begins like two small sizes.
    pub fn of(start: &[u8], extension: &str) -> Option<Self> {
        match (start, extension) {
            ([0, ..], "lz4") => Some(Self::Lz4),
            ([0, ..], "snappy") => Some(Self::Snappy),
            (_, "lzo_deflate") | ([0, 0, 0xFE, 0xFF, ..], _) => None,
            ([0, a @ 0..=4, b, c, 0, 0..=4, _, _, part @ ..], _) => {
                let expanded = u32::from_be_bytes([0, *a, *b, *c]) as usize;
                Some(if snap::raw::decompress_len(part) == Ok(expanded) { Self::Snappy } else { Self::Lz4 })
            }
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Lz4 => "lz4",
            Self::Snappy => "snappy",
        }
    }
}

pub(super) struct Blocks<R> {
    stored: R,
    codec: Codec,
    /// What the block's further parts expand to.
    left: usize,
    part: Vec<u8>,
    expanded: Vec<u8>,
    unread: Range<usize>,
}

impl<R: BufRead> Blocks<R> {
    pub fn new(stored: R, codec: Codec) -> Self {
        Self { stored, codec, left: 0, part: Vec::new(), expanded: Vec::new(), unread: 0..0 }
    }

    fn size(&mut self) -> io::Result<usize> {
        let mut size = [0; 4];
        self.stored.read_exact(&mut size)?;
        Ok(u32::from_be_bytes(size) as usize)
    }

    fn expand_part(&mut self) -> io::Result<usize> {
        let (stored, room) = (self.size()?, self.left.min(MAX_PART_BYTES));
        if stored > MAX_PART_BYTES {
            return Err(io::Error::other("a block claims more than 16 MB"));
        }
        self.part.resize(stored, 0);
        self.stored.read_exact(&mut self.part)?;
        self.expanded.resize(self.expanded.len().max(room), 0);
        let into = &mut self.expanded[..room];
        match self.codec {
            Codec::Lz4 => lz4_flex::block::decompress_into(&self.part, into).map_err(io::Error::other),
            Codec::Snappy => Ok(snap::raw::Decoder::new().decompress(&self.part, into)?),
        }
    }
}

impl<R: BufRead> Read for Blocks<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            if self.left > 0 {
                self.unread = 0..self.expand_part()?;
                self.left -= self.unread.end;
            } else if self.stored.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.left = self.size()?;
            }
        }
        let read = (&self.expanded[self.unread.clone()]).read(into)?;
        self.unread.start += read;
        Ok(read)
    }
}
