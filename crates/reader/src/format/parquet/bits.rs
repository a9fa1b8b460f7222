//! The mix of repeated and bit-packed runs that holds levels and dictionary indices.
//!
//! The `parquet` crate has no public decoder for it, only whole column readers; see `flat` for what those cost.

use std::ops::Range;

use schema_profile_core::fault::{Fault, Outcome};

use super::thrift::Reader;
use crate::batch::array;

/// The `width` bits, up to 56, from `bit` on. Bits past the end read as zero.
#[inline]
fn unpack(data: &[u8], bit: usize, width: u32) -> u64 {
    let rest = data.get(bit / 8..).unwrap_or_default();
    let word = match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    word >> (bit % 8) & ((1 << width) - 1)
}

/// Fills `values` with numbers of `width` bits, up to 32, from `bit` on.
fn unpack_all(data: &[u8], mut bit: usize, width: usize, values: &mut [u32]) {
    // Eight values take whole bytes, so each eight lie at the same places.
    let places: [_; 8] = std::array::from_fn(|index| bit % 8 + index * width);
    let (mask, mut done) = ((1_u64 << width) - 1, 0);
    for group in values.as_chunks_mut::<8>().0 {
        let Some(bytes) = data.get(bit / 8..).and_then(<[u8]>::first_chunk::<40>) else { break };
        let word = |at: usize| u64::from_le_bytes(array(bytes, at % 32));
        *group = match width {
            1 => std::array::from_fn(|at| u32::from((word(0) >> (bit % 8)) as u32 & 1 << at != 0)),
            ..8 => places.map(|place| (word(0) >> (place % 64) & mask) as u32),
            _ => places.map(|place| (word(place / 8) >> (place % 8) & mask) as u32),
        };
        (bit, done) = (bit + 8 * width, done + 8);
    }
    for (index, value) in values[done..].iter_mut().enumerate() {
        *value = unpack(data, bit + index * width, width as u32) as u32;
    }
}

/// The deprecated BIT_PACKED encoding of levels puts the highest bit first. The crate reads it, as we read all else,
/// from the lowest bit, so the bits are put in that order.
pub fn reorder_bit_packed(levels: &mut [u8], width: usize) {
    let stored = levels.to_vec();
    levels.fill(0);
    for bit in 0..stored.len() * 8 / width * width {
        let from = bit / width * width + (width - 1 - bit % width);
        levels[bit / 8] |= (stored[from / 8] >> (7 - from % 8) & 1) << (bit % 8);
    }
}

/// Keeps positions and no slice, so each call is given the page.
#[derive(Clone, Default)]
pub struct Runs {
    /// What follows the current run.
    unread: Range<usize>,
    width: u32,
    left: usize,
    /// The value of a repeated run; `None` in a packed one.
    repeated: Option<u32>,
    bit: usize,
}

impl Runs {
    pub fn new(place: Range<usize>, width: u32) -> Self {
        Self { unread: place, width, ..Self::default() }
    }

    pub fn zeros() -> Self {
        Self { left: usize::MAX, repeated: Some(0), ..Self::default() }
    }

    /// One packed run without a header, which fills `place`.
    pub fn packed(place: Range<usize>, width: u32) -> Self {
        Self { width, left: place.len() * 8 / width as usize, bit: place.start * 8, ..Self::default() }
    }

    fn start_run(&mut self, data: &[u8]) -> Outcome<()> {
        let mut reader = Reader::at(data.get(..self.unread.end).ok_or(Fault::Cut)?, self.unread.start);
        while self.left == 0 {
            let header = reader.varint()?;
            let count = (header >> 1).min(u32::MAX.into()) as usize;
            if header & 1 == 0 || self.width == 0 {
                self.left = if header & 1 == 0 { count } else { count * 8 };
                self.repeated = Some(reader.little_endian(self.width.div_ceil(8) as usize)? as u32);
            } else {
                // The last group may stop short of its padding.
                let bytes = (count * self.width as usize).min(reader.rest().len());
                (self.left, self.repeated, self.bit) = (bytes * 8 / self.width as usize, None, reader.position * 8);
                reader.position += bytes;
            }
        }
        self.unread.start = reader.position;
        Ok(())
    }

    /// The next value, and how many times it was taken, up to `most`.
    #[inline]
    pub fn next_run(&mut self, data: &[u8], most: usize) -> Outcome<(u32, usize)> {
        if self.left == 0 {
            self.start_run(data)?;
        }
        if let Some(value) = self.repeated {
            let count = self.left.min(most);
            self.left -= count;
            return Ok((value, count));
        }
        let value = unpack(data, self.bit, self.width);
        (self.left, self.bit) = (self.left - 1, self.bit + self.width as usize);
        Ok((value as u32, 1))
    }

    /// The next values, as many as fit.
    pub fn fill(&mut self, data: &[u8], mut values: &mut [u32]) -> Outcome<()> {
        while !values.is_empty() {
            if self.left == 0 {
                self.start_run(data)?;
            }
            let count = self.left.min(values.len());
            match self.repeated {
                Some(value) => values[..count].fill(value),
                None => unpack_all(data, self.bit, self.width as usize, &mut values[..count]),
            }
            (self.left, self.bit) = (self.left - count, self.bit + count * self.width as usize);
            values = &mut values[count..];
        }
        Ok(())
    }

    /// Passes over the next `count` values, if they are one run of `value`.
    pub fn skip_run(&mut self, data: &[u8], value: u32, count: usize) -> Outcome<bool> {
        if self.left == 0 {
            self.start_run(data)?;
        }
        let is_run = self.repeated == Some(value) && self.left >= count;
        self.left -= if is_run { count } else { 0 };
        Ok(is_run)
    }

    /// How many of the next `count` values equal `level`.
    pub fn count_equal(&mut self, data: &[u8], level: u32, mut count: usize) -> Outcome<usize> {
        let mut equal = 0;
        while count > 0 {
            if self.left > 0 && self.repeated.is_none() && (self.width, level) == (1, 1) {
                let bits = self.left.min(count).min(56);
                equal += unpack(data, self.bit, bits as u32).count_ones() as usize;
                (self.left, self.bit, count) = (self.left - bits, self.bit + bits, count - bits);
            } else {
                let (value, times) = self.next_run(data, count)?;
                equal += if value == level { times } else { 0 };
                count -= times;
            }
        }
        Ok(equal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_unpack_as_single_values_do() {
        let data: Vec<u8> = (0..200_u32).map(|n| (n * n * 31 + n) as u8).collect();
        for (width, bit) in (1..=32).flat_map(|width| (0..9).map(move |bit| (width, bit))) {
            let mut values = [0; 61];
            unpack_all(&data, bit, width, &mut values);
            assert_eq!(values, std::array::from_fn(|at| unpack(&data, bit + at * width, width as u32) as u32));
        }
    }

    /// The numbers 0 to 7 in three bits each, as the format's specification spells them.
    #[test]
    fn both_bit_orders_decode() {
        let mut bit_packed = [0x05, 0x39, 0x77];
        reorder_bit_packed(&mut bit_packed, 3);
        let cases = [(Runs::new(0..4, 3), &[0x03, 0x88, 0xC6, 0xFA][..]), (Runs::packed(0..3, 3), &bit_packed)];
        for (mut runs, data) in cases {
            let values: Vec<_> = (0..8).map(|_| runs.next_run(data, 1).unwrap().0).collect();
            assert_eq!(values, [0, 1, 2, 3, 4, 5, 6, 7]);
            assert!(runs.next_run(data, 1).is_err());
        }
    }
}
