//! ALP: floats stored as scaled integers, in vectors that each list their exceptions.

use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::bits::unpack;
use super::thrift::Reader;

const MALFORMED: &str = "an ALP-encoded page is malformed";
/// Literals, since a computed 1/10^n is not always the constant that the writer used.
const TENTHS: [f64; 19] = [
    1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17,
    1e-18,
];

pub struct Alp {
    width: usize,
    vector_values: usize,
    left: usize,
    position: usize,
    /// The current vector, in the plain encoding.
    vector: Vec<u8>,
    taken: usize,
}

impl Alp {
    pub fn new(data: &[u8], start: usize, width: usize) -> Outcome<Self> {
        let mut reader = Reader::at(data, start);
        let &[0, 0, log_size @ 3..=15] = reader.take(3)? else { return Err(Fault::Damaged(MALFORMED)) };
        let (vector_values, left) = (1 << log_size, reader.little_endian(4)? as usize);
        // The vectors follow one another, so their offsets are not needed.
        reader.take(left.div_ceil(vector_values) * 4)?;
        Ok(Self { width, vector_values, left, position: reader.position, vector: Vec::new(), taken: 0 })
    }

    pub fn next(&mut self, data: &[u8]) -> Outcome<&[u8]> {
        if self.taken == self.vector.len() {
            self.decode_vector(data)?;
        }
        self.taken += self.width;
        Ok(&self.vector[self.taken - self.width..self.taken])
    }

    fn decode_vector(&mut self, data: &[u8]) -> Outcome<()> {
        let count = self.left.min(self.vector_values);
        let mut reader = Reader::at(data, self.position);
        let (exponent, factor, exceptions) = (reader.byte()?, reader.byte()?, reader.little_endian(2)? as usize);
        let (base, bits) = (reader.little_endian(self.width)?, u32::from(reader.byte()?));
        ensure(count > 0 && factor <= exponent && exponent <= 18 && bits <= 64, MALFORMED)?;
        let packed = reader.take((count * bits as usize).div_ceil(8))?;
        let (up, down) = (10_u64.pow(factor.into()) as f64, TENTHS[usize::from(exponent)]);

        self.vector.clear();
        for index in 0..count {
            let scaled = base.wrapping_add(unpack(packed, index * bits as usize, bits));
            match self.width {
                4 => self.vector.extend((scaled as i32 as f32 * up as f32 * down as f32).to_le_bytes()),
                _ => self.vector.extend((scaled as i64 as f64 * up * down).to_le_bytes()),
            }
        }
        for place in reader.take(2 * exceptions)?.as_chunks::<2>().0 {
            let slot = self.vector.chunks_exact_mut(self.width).nth(u16::from_le_bytes(*place).into());
            slot.ok_or(Fault::Damaged(MALFORMED))?.copy_from_slice(reader.take(self.width)?);
        }
        (self.left, self.position, self.taken) = (self.left - count, reader.position, 0);
        Ok(())
    }
}
