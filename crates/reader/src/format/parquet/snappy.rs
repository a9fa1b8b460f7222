//! Snappy's block format. With the `snap` crate, measuring takes 18% to 36% longer: it branches on whether a literal
//! or a copy comes next, which is hard to predict. This takes both through the same instructions.

use std::hint::select_unpredictable;

use super::thrift::Reader;

/// Every short element is copied as this many bytes or half as many, and the next one overwrites the excess.
const PIECE: usize = 32;
const LITERAL: u8 = 0;

/// A literal or a copy, as its first byte describes it.
#[derive(Clone, Copy)]
struct Element {
    length: u8,
    /// A copy's distance is `high`, plus the bits of `mask` in the next two bytes.
    mask: u16,
    high: u16,
    /// A smaller distance takes the slow way: the element is long, overlaps itself, or has more bytes to it.
    least: u16,
}

const ELEMENTS: [Element; 256] = {
    let mut all = [Element { length: 0, mask: 0, high: 0, least: 1 }; 256];
    let mut tag = 0;
    while tag < 256 {
        let (length, short_length) = (tag as u8 / 4 + 1, tag as u8 / 4 % 8 + 4);
        match tag % 4 {
            0 if length as usize <= PIECE => all[tag] = Element { length, mask: 0, high: 0, least: 0 },
            1 => {
                let high = (tag as u16 >> 5) << 8;
                all[tag] = Element { length: short_length, mask: 0xFF, high, least: short_length as u16 }
            }
            2 if length as usize <= PIECE => all[tag] = Element { length, mask: 0xFFFF, high: 0, least: length as u16 },
            _ => {}
        }
        tag += 1;
    }
    all
};

pub struct Decoder<'a> {
    input: &'a [u8],
    output: &'a mut [u8],
    read: usize,
    written: usize,
}

impl<'a> Decoder<'a> {
    /// `None` unless the block says that it fills `output`.
    pub fn new(input: &'a [u8], output: &'a mut [u8]) -> Option<Self> {
        let mut reader = Reader::at(input, 0);
        let fits = reader.varint().ok()? == output.len() as u64;
        fits.then_some(Self { input, output, read: reader.position, written: 0 })
    }

    /// Decodes about `amount` more bytes. True once the block is complete, and `None` if it is damaged.
    pub fn advance(&mut self, amount: usize) -> Option<bool> {
        let end = self.output.len().min(self.written + amount);
        while self.written < end {
            self.short_elements(end);
            if self.written < end {
                self.any_element()?;
            }
        }
        let is_full = self.written == self.output.len();
        (!is_full || self.read == self.input.len()).then_some(is_full)
    }

    #[inline(never)]
    fn short_elements(&mut self, end: usize) {
        let (input, output) = (self.input, &mut self.output[..end]);
        let (mut read, mut written) = (self.read, self.written);
        let (Some(last_read), Some(last_written)) = (input.len().checked_sub(PIECE + 1), end.checked_sub(PIECE)) else {
            return;
        };
        while read <= last_read && written <= last_written {
            let Some([tag, after @ ..]) = input[read..].first_chunk::<{ PIECE + 1 }>() else { break };
            let element = &ELEMENTS[usize::from(*tag)];
            let distance = u16::from_le_bytes([after[0], after[1]]) & element.mask | element.high;
            let (true, Some(from)) = (distance >= element.least, written.checked_sub(distance.into())) else { break };
            let Some(earlier) = output[from..].first_chunk::<PIECE>() else { break };
            let source = select_unpredictable(tag % 4 == LITERAL, after, earlier);
            match source.first_chunk::<{ PIECE / 2 }>().filter(|half| usize::from(element.length) <= half.len()) {
                Some(&half) => output[written..][..half.len()].copy_from_slice(&half),
                None => {
                    let whole = *source;
                    output[written..][..PIECE].copy_from_slice(&whole);
                }
            }
            written += usize::from(element.length);
            // From the tag itself, since the next element waits for this.
            let tag = usize::from(*tag);
            read = select_unpredictable(tag % 4 == 0, (read + 2) + tag / 4, (read + 1) + tag % 4);
        }
        (self.read, self.written) = (read, written);
    }

    #[inline]
    fn any_element(&mut self) -> Option<()> {
        let mut reader = Reader::at(self.input, self.read);
        let tag = reader.byte().ok()?;
        let upper = usize::from(tag / 4);
        let mut number = |width| reader.little_endian(width).ok().map(|number| number as usize);
        let (length, distance) = match tag % 4 {
            LITERAL => (if upper < 60 { upper } else { number(upper - 59)? } + 1, None),
            1 => (upper % 8 + 4, Some((upper / 8) << 8 | number(1)?)),
            2 => (upper + 1, Some(number(2)?)),
            _ => (upper + 1, Some(number(4)?)),
        };
        let (start, end) = (self.written, self.written + length);
        let output = self.output.get_mut(..end)?;
        match distance {
            None => output[start..].copy_from_slice(reader.take(length).ok()?),
            Some(distance) => {
                let (from, mut filled) = (start.checked_sub(distance).filter(|_| distance > 0)?, start);
                // A copy that overlaps itself repeats, so each round can take twice as much.
                while filled < end {
                    let count = (filled - from).min(end - filled);
                    output.copy_within(from..from + count, filled);
                    filled += count;
                }
            }
        }
        (self.read, self.written) = (reader.position, end);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng, rngs::StdRng};

    use super::Decoder;

    fn decode(block: &[u8], length: usize, amount: usize) -> Option<Vec<u8>> {
        let mut output = vec![0xAA; length];
        let mut decoder = Decoder::new(block, &mut output)?;
        while !decoder.advance(amount)? {}
        Some(output)
    }

    /// Fresh bytes and repeats, of all lengths and distances.
    fn sample(rng: &mut StdRng) -> Vec<u8> {
        let (mut bytes, length) = (vec![0], 1 << rng.random_range(1..14));
        while bytes.len() < length {
            let (longest, furthest) = (1 << rng.random_range(0..9), bytes.len().min(1 << rng.random_range(0..13)));
            let (distance, is_fresh) = (rng.random_range(1..=furthest), rng.random_bool(0.4));
            for _ in 0..rng.random_range(1..=longest) {
                bytes.push(if is_fresh { rng.random() } else { bytes[bytes.len() - distance] });
            }
        }
        bytes
    }

    #[test]
    fn sound_and_damaged_blocks_give_what_the_snap_crate_gives() {
        let mut refused = 0;
        for seed in 0..600 {
            let rng = &mut StdRng::seed_from_u64(seed);
            let (plain, amount) = (sample(rng), 1 << rng.random_range(0..16));
            let mut block = snap::raw::Encoder::new().compress_vec(&plain).unwrap();
            assert_eq!(decode(&block, plain.len(), amount).as_ref(), Some(&plain), "seed {seed}");
            for _ in 0..4 {
                let at = rng.random_range(2..block.len());
                block[at] ^= 1 << rng.random_range(0..8);
                let expected = snap::raw::Decoder::new().decompress_vec(&block).ok();
                refused += usize::from(expected.is_none());
                assert_eq!(decode(&block, plain.len(), amount), expected, "seed {seed}");
            }
        }
        assert!(refused > 200);
    }

    /// The usual encoders never write one.
    #[test]
    fn a_copy_may_have_a_four_byte_distance() {
        assert_eq!(decode(&[7, 0x04, b'a', b'b', 0x13, 2, 0, 0, 0], 7, 100).unwrap(), b"abababa");
    }
}
