//! DELTA_BINARY_PACKED: integers, and the lengths in the two delta encodings of byte arrays.

use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::bits::unpack;
use super::thrift::Reader;

#[derive(Clone, Default)]
pub struct Deltas {
    miniblocks: usize,
    miniblock_values: usize,
    /// Values not yet given, the first one included.
    left: u64,
    last: i64,
    has_begun: bool,
    /// Where the next miniblock, or the next block, begins.
    position: usize,
    min_delta: i64,
    /// The bit widths of the block's remaining miniblocks.
    widths: std::ops::Range<usize>,
    width: u32,
    bit: usize,
    left_in_miniblock: usize,
}

impl Deltas {
    pub fn new(data: &[u8], start: usize) -> Outcome<Self> {
        let mut reader = Reader::at(data, start);
        let (block_values, miniblocks, left) = (reader.varint()?, reader.varint()?, reader.varint()?);
        let miniblock_values = block_values.checked_div(miniblocks).unwrap_or(0);
        ensure(
            block_values <= u32::MAX.into() && miniblock_values > 0 && miniblock_values % 8 == 0,
            "a delta-encoded page is malformed",
        )?;
        let last = reader.integer()?;
        Ok(Self {
            miniblocks: miniblocks as usize,
            miniblock_values: miniblock_values as usize,
            left,
            last,
            position: reader.position,
            ..Self::default()
        })
    }

    fn start_miniblock(&mut self, data: &[u8]) -> Outcome<()> {
        if self.widths.is_empty() {
            let mut reader = Reader::at(data, self.position);
            self.min_delta = reader.integer()?;
            reader.take(self.miniblocks)?;
            self.position = reader.position;
            self.widths = self.position - self.miniblocks..self.position;
        }
        self.width = data[self.widths.start].into();
        self.widths.start += 1;
        self.bit = self.position * 8;
        self.left_in_miniblock = (self.miniblock_values as u64).min(self.left) as usize;
        let used_bits = self.left_in_miniblock * self.width as usize;
        ensure(self.width <= 64 && self.bit + used_bits <= data.len() * 8, "a delta-encoded page is malformed")?;
        self.position = (self.position + self.miniblock_values / 8 * self.width as usize).min(data.len());
        Ok(())
    }

    #[inline]
    pub fn next(&mut self, data: &[u8]) -> Outcome<i64> {
        if self.left == 0 {
            return Err(Fault::Cut);
        }
        if self.has_begun {
            if self.left_in_miniblock == 0 {
                self.start_miniblock(data)?;
            }
            self.last = self.last.wrapping_add(self.min_delta).wrapping_add(unpack(data, self.bit, self.width) as i64);
            self.bit += self.width as usize;
            self.left_in_miniblock -= 1;
        }
        self.has_begun = true;
        self.left -= 1;
        Ok(self.last)
    }

    pub fn next_length(&mut self, data: &[u8]) -> Outcome<usize> {
        usize::try_from(self.next(data)? as i32).map_err(|_| Fault::Damaged("a value has a negative length"))
    }

    /// Where whatever follows these numbers begins.
    pub fn end(&self, data: &[u8]) -> Outcome<usize> {
        let mut rest = Self { left: self.left.saturating_sub(1), ..self.clone() };
        while rest.left > 0 {
            rest.start_miniblock(data)?;
            rest.left -= rest.left_in_miniblock as u64;
        }
        Ok(rest.position)
    }
}
