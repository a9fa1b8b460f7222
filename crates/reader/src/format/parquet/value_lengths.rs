//! How long a leaf's values are in JSON, found without printing most of them.

use schema_profile_core::fault::{Fault, Outcome};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::{ByteCounter, needs_json_escape};

use super::leaf::{Leaf, Physical};
use super::values::take_plain;
use crate::batch::array;

pub struct ValueLengths<'a> {
    leaf: &'a Leaf,
    target: &'a LogicalType,
    is_key: bool,
    /// Exact numbers with the same digits and sign are equally long. 0 until one has been printed.
    by_digits: [[u32; 2]; 21],
}

impl<'a> ValueLengths<'a> {
    pub fn new(leaf: &'a Leaf, target: &'a LogicalType, is_key: bool) -> Self {
        Self { leaf, target, is_key, by_digits: Default::default() }
    }

    pub fn printed(&self, value: &[u8]) -> Outcome<u32> {
        let mut printed = ByteCounter(0);
        if !matches!(self.leaf.meaning.logical, LogicalType::Null) {
            self.leaf.scalar(value)?.print_json(self.target, self.is_key, &mut printed);
        }
        Ok(printed.0.try_into().unwrap_or(u32::MAX))
    }

    /// Takes as many plain-encoded values off the front of `data` as there are `lengths`.
    pub fn fill(&mut self, data: &mut &[u8], lengths: &mut [u32]) -> Outcome<()> {
        use LogicalType::*;
        let own = &self.leaf.meaning.logical;
        let is_exact = matches!(own, Int { signed: true, .. } | Decimal { .. }) && *self.target != Double;
        match (self.leaf.physical, self.leaf.width) {
            (Physical::Int32, _) if is_exact => {
                self.numbers(data, 4, lengths, |at| i32::from_le_bytes(array(at, 0)).into())
            }
            (Physical::Int64, _) if is_exact => self.numbers(data, 8, lengths, |at| i64::from_le_bytes(array(at, 0))),
            (Physical::Fixed, Some(width @ ..=8)) if is_exact => self.numbers(data, width, lengths, |at| {
                let whole = at.first_chunk().copied();
                let word = whole.unwrap_or_else(|| std::array::from_fn(|byte| at.get(byte).copied().unwrap_or(0)));
                i64::from_be_bytes(word) >> (64 - 8 * width)
            }),
            (Physical::Bytes, _) if own.is_text() && *self.target != Binary && plain_texts(data, lengths)? => Ok(()),
            (_, width) => lengths.iter_mut().try_for_each(|length| {
                *length = self.printed(take_plain(data, width)?)?;
                Ok(())
            }),
        }
    }

    /// `number` is given the bytes from a value's first one on.
    fn numbers(
        &mut self,
        data: &mut &[u8],
        width: usize,
        lengths: &mut [u32],
        number: impl Fn(&[u8]) -> i64,
    ) -> Outcome<()> {
        let values = data.split_off(..width * lengths.len()).ok_or(Fault::Cut)?;
        for (index, length) in lengths.iter_mut().enumerate() {
            let rest = &values[index * width..];
            let number = number(rest);
            let (digits, sign) = (digits(number.unsigned_abs()), usize::from(number < 0));
            if self.by_digits[digits][sign] == 0 {
                self.by_digits[digits][sign] = self.printed(&rest[..width])?;
            }
            *length = self.by_digits[digits][sign];
        }
        Ok(())
    }
}

/// None for 0. Unlike `ilog10`, it has no branch that mixed sizes would defeat.
#[inline]
fn digits(number: u64) -> usize {
    const POWERS: [u64; 20] = {
        let (mut powers, mut at) = ([1; 20], 1);
        while at < powers.len() {
            powers[at] = 10 * powers[at - 1];
            at += 1;
        }
        powers
    };
    // 1233 / 4096 is just below the logarithm of 2.
    let at_least = ((number | 1).ilog2() as usize + 1) * 1233 / 4096;
    at_least + usize::from(number >= POWERS[at_least])
}

/// Measures texts by their prefixes. False, with nothing taken, if one of them needs an escape: then all their bytes
/// together have more such characters than the prefixes alone.
fn plain_texts(data: &mut &[u8], lengths: &mut [u32]) -> Outcome<bool> {
    let mut rest = *data;
    for length in &mut *lengths {
        *length = take_plain(&mut rest, None)?.len() as u32;
    }
    if count_escaped(&data[..data.len() - rest.len()]) != count_escaped(bytemuck::cast_slice(lengths)) {
        return Ok(false);
    }
    lengths.iter_mut().for_each(|length| *length += r#""""#.len() as u32);
    *data = rest;
    Ok(true)
}

/// In pieces whose counts fit a byte, so that it vectorizes well.
fn count_escaped(bytes: &[u8]) -> usize {
    let count =
        |piece: &[u8]| usize::from(piece.iter().fold(0, |count, byte| count + u8::from(needs_json_escape(*byte))));
    let (pieces, tail) = bytes.as_chunks::<128>();
    pieces.iter().map(|piece| count(piece)).sum::<usize>() + count(tail)
}

#[cfg(test)]
mod tests {
    #[test]
    fn digits_change_at_each_power_of_ten() {
        let edges = (1..20).map(|power| 10_u64.pow(power)).chain((1..64).map(|power| 1 << power));
        for number in edges.flat_map(|edge| [edge - 1, edge]).chain([u64::MAX]) {
            assert_eq!(super::digits(number), number.to_string().len(), "{number}");
        }
    }
}
