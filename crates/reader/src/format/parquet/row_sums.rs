//! Adds what the entries of one leaf take to the lengths of their rows.

use schema_profile_core::fault::{Fault, Outcome, ensure};

/// The entries that are handled at a time.
pub const BATCH: usize = 512;
const MISMATCH: &str = "its pages do not match the rows that its footer says";

pub struct RowSums<'a> {
    rows: &'a mut [[u8; 4]],
    begun: usize,
}

impl<'a> RowSums<'a> {
    pub fn new(rows: &'a mut [[u8; 4]]) -> Self {
        Self { rows, begun: 0 }
    }

    /// Outside any list, each entry is a row.
    pub fn add_single(&mut self, lengths: &[u32]) -> Outcome<()> {
        let rows = self.rows[self.begun..].get_mut(..lengths.len()).ok_or(Fault::Damaged(MISMATCH))?;
        rows.iter_mut().zip(lengths).for_each(|(row, length)| add(row, (*length).into()));
        self.begun += lengths.len();
        Ok(())
    }

    /// A row's share is the difference between the running sums where it begins and where the next one does.
    pub fn add_repeated(&mut self, repetitions: &[u32], lengths: &[u32; BATCH]) -> Outcome<()> {
        ensure(self.begun > 0 || repetitions[0] == 0, MISMATCH)?;
        let (mut begun, mut sums, mut open) = (self.begun, [0; 64], 0);
        for (repetitions, lengths) in repetitions.chunks(64).zip(lengths.as_chunks::<64>().0) {
            let (mut sum, mut added) = (open, 0);
            for (before, length) in sums.iter_mut().zip(&lengths[..repetitions.len()]) {
                (*before, sum) = (sum, sum + u64::from(*length));
            }
            // As bits, so that finding the next row takes no branch.
            let mut starts = zeros(repetitions);
            while starts != 0 {
                let before = sums[starts.trailing_zeros() as usize % 64];
                if let Some(row) = self.rows.get_mut(begun.wrapping_sub(1)) {
                    add(row, before - added);
                }
                (begun, added, starts) = (begun + 1, before, starts & (starts - 1));
            }
            open = sum - added;
        }
        add(self.rows.get_mut(begun - 1).ok_or(Fault::Damaged(MISMATCH))?, open);
        self.begun = begun;
        Ok(())
    }

    pub fn finish(self) -> Outcome<()> {
        ensure(self.begun == self.rows.len(), "its pages hold fewer rows than its footer says")
    }
}

#[inline]
fn add(row: &mut [u8; 4], bytes: u64) {
    *row = u32::from_ne_bytes(*row).saturating_add(bytes.try_into().unwrap_or(u32::MAX)).to_ne_bytes();
}

/// A bit for each of up to 64 levels, which is set where that is 0.
fn zeros(levels: &[u32]) -> u64 {
    // It moves the lowest bit of each of eight bytes into the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; 64];
    flags.iter_mut().zip(levels).for_each(|(flag, level)| *flag = u8::from(*level == 0));
    let words = flags.as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56);
    words.rev().fold(0, |bits, byte| bits << 8 | byte)
}
