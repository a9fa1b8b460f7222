//! Snappy's block format. The `snap` crate branches on whether a literal or a copy comes next, which is hard to
//! predict. This takes both through the same instructions. Each element then only waits for the length of the one
//! before, and two blocks that take turns fill each other's waits.

use std::hint::select_unpredictable;

use super::thrift::Reader;

/// Every short element is copied as this many bytes, a half or a quarter, and the next one overwrites the excess.
const PIECE: usize = 64;
/// Longer literals have further bytes for their length.
const MAX_SHORT_LITERAL: u8 = 60;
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
            0 if length <= MAX_SHORT_LITERAL => all[tag] = Element { length, mask: 0, high: 0, least: 0 },
            1 => {
                let high = (tag as u16 >> 5) << 8;
                all[tag] = Element { length: short_length, mask: 0xFF, high, least: short_length as u16 }
            }
            2 => all[tag] = Element { length, mask: 0xFFFF, high: 0, least: length as u16 },
            _ => {}
        }
        tag += 1;
    }
    all
};

/// How many bytes of a block have been read, and how many written.
#[derive(Clone, Copy)]
pub struct Progress {
    read: usize,
    written: usize,
}

pub struct Decoder<'a> {
    input: &'a [u8],
    output: &'a mut [u8],
    pub at: Progress,
}

/// `None`, with no progress, near either end and for an element that takes the slow way.
#[inline(always)]
fn short_element(input: &[u8], output: &mut [u8], Progress { read, written }: Progress) -> Option<Progress> {
    if read > input.len().checked_sub(PIECE + 1)? || written > output.len().checked_sub(PIECE)? {
        return None;
    }
    let [tag, after @ ..] = input[read..].first_chunk::<{ PIECE + 1 }>()?;
    let element = &ELEMENTS[usize::from(*tag)];
    let distance = u16::from_le_bytes([after[0], after[1]]) & element.mask | element.high;
    if distance < element.least {
        return None;
    }
    let earlier = output[written.checked_sub(distance.into())?..].first_chunk::<PIECE>()?;
    let source = select_unpredictable(tag % 4 == LITERAL, after, earlier);
    match element.length {
        ..=16 => write_piece(*source.first_chunk::<16>()?, &mut output[written..]),
        17..=32 => write_piece(*source.first_chunk::<32>()?, &mut output[written..]),
        _ => write_piece(*source, &mut output[written..]),
    }
    // From the tag itself, since the next element waits for this.
    let tag = usize::from(*tag);
    let read = select_unpredictable(tag % 4 == 0, (read + 2) + tag / 4, (read + 1) + tag % 4);
    Some(Progress { read, written: written + usize::from(element.length) })
}

/// With its length known when compiling, the copy is a few instructions and no call.
#[inline(always)]
fn write_piece<const LENGTH: usize>(piece: [u8; LENGTH], output: &mut [u8]) {
    output[..LENGTH].copy_from_slice(&piece);
}

impl<'a> Decoder<'a> {
    /// `None` unless the block says that it fills `output`.
    pub fn new(input: &'a [u8], output: &'a mut [u8]) -> Option<Self> {
        let mut reader = Reader::at(input, 0);
        let fits = reader.varint().ok()? == output.len() as u64;
        fits.then_some(Self { input, output, at: Progress { read: reader.position, written: 0 } })
    }

    /// Goes on where an earlier decoder of the same block and output stopped.
    pub fn resume(input: &'a [u8], output: &'a mut [u8], at: Progress) -> Self {
        Self { input, output, at }
    }

    /// Decodes about `amount` more bytes. True once the block is complete, and `None` if it is damaged.
    pub fn advance(&mut self, amount: usize) -> Option<bool> {
        let end = self.output.len().min(self.at.written + amount);
        while self.at.written < end {
            self.short_elements(end);
            if self.at.written < end {
                self.any_element()?;
            }
        }
        let is_full = self.at.written == self.output.len();
        (!is_full || self.at.read == self.input.len()).then_some(is_full)
    }

    /// Decodes both until one ends or is damaged. `advance` then tells which.
    pub fn advance_with(&mut self, other: &mut Decoder) {
        while if self.short_elements_with(other) { self.any_element() } else { other.any_element() }.is_some() {}
    }

    #[inline(never)]
    fn short_elements(&mut self, end: usize) {
        let (input, output, mut at) = (self.input, &mut self.output[..end], self.at);
        while let Some(next) = short_element(input, output, at) {
            at = next;
        }
        self.at = at;
    }

    /// True if it is this decoder that has stopped, and not the other.
    #[inline(never)]
    fn short_elements_with(&mut self, other: &mut Decoder) -> bool {
        let (input, output, mut at) = (self.input, &mut *self.output, self.at);
        let (other_input, other_output, mut other_at) = (other.input, &mut *other.output, other.at);
        // Known here, it need not be asked in the loop.
        if other_input.len() <= PIECE || other_output.len() < PIECE {
            return false;
        }
        let is_own = loop {
            let Some(next) = short_element(input, output, at) else { break true };
            at = next;
            let Some(next) = short_element(other_input, other_output, other_at) else { break false };
            other_at = next;
        };
        (self.at, other.at) = (at, other_at);
        is_own
    }

    /// `None`, with no progress, for damage and after the last one.
    #[inline]
    fn any_element(&mut self) -> Option<()> {
        let mut reader = Reader::at(self.input, self.at.read);
        let tag = reader.byte().ok()?;
        let upper = usize::from(tag / 4);
        let mut number = |width| reader.little_endian(width).ok().map(|number| number as usize);
        let (length, distance) = match tag % 4 {
            LITERAL => (if upper < 60 { upper } else { number(upper - 59)? } + 1, None),
            1 => (upper % 8 + 4, Some((upper / 8) << 8 | number(1)?)),
            2 => (upper + 1, Some(number(2)?)),
            _ => (upper + 1, Some(number(4)?)),
        };
        let (start, end) = (self.at.written, self.at.written + length);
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
        self.at = Progress { read: reader.position, written: end };
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng, rngs::StdRng};

    use super::Decoder;

    /// Alone, and as each of two that take turns.
    fn decode(block: &[u8], length: usize, amount: usize) -> Option<Vec<u8>> {
        let partner = sample(&mut StdRng::seed_from_u64(length as u64));
        let partners_block = snap::raw::Encoder::new().compress_vec(&partner).unwrap();
        let [alone, first, second] = [0, 1, 2].map(|turn| {
            let (mut output, mut partners_output) = (vec![0xAA; length], vec![0xAA; partner.len()]);
            let mut decoder = Decoder::new(block, &mut output)?;
            let mut other = Decoder::new(&partners_block, &mut partners_output).unwrap();
            match turn {
                1 => decoder.advance_with(&mut other),
                2 => other.advance_with(&mut decoder),
                _ => {}
            }
            assert_eq!((other.advance(partner.len()), &partners_output), (Some(true), &partner));
            while !decoder.advance(amount)? {}
            Some(output)
        });
        assert_eq!((&alone, &alone), (&first, &second));
        alone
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
